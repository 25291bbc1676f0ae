//! Signs fixtures with a key that is no secret: its factors are the two largest primes below 2²⁵⁶.
//!
//! No console accepts it. discdig does when it is given [`setting`].

use crypto_bigint::modular::{FixedMontyForm, FixedMontyParams};
use crypto_bigint::{NonZero, Odd, U512};
use md5::{Digest, Md5};

/// `(2²⁵⁶ − a)(2²⁵⁶ − b)`.
fn product(a: u32, b: u32) -> U512 {
    let below = |distance| U512::ONE.shl(256).wrapping_sub(&U512::from_u32(distance));
    below(a).wrapping_mul(&below(b))
}

fn modulus() -> U512 {
    product(189, 357)
}

/// The key and value for `--set` that make the test key known.
pub fn setting() -> (&'static str, String) {
    ("public-key", format!("{:x}", modulus()))
}

/// The signature of `bytes`.
pub fn sign(bytes: &[u8]) -> Vec<u8> {
    let md5_prefix = b"\x00\x30\x20\x30\x0C\x06\x08\x2A\x86\x48\x86\xF7\x0D\x02\x05\x05\x00\x04\x10";
    let message = [&[0, 1][..], &[0xFF; 27], md5_prefix, &Md5::digest(bytes)].concat();
    let totient = NonZero::new(product(190, 358)).expect("a product of positive numbers");
    let exponent = U512::from_u32(65537).invert_mod(&totient).expect("65537 does not divide the totient");
    let params = FixedMontyParams::new_vartime(Odd::new(modulus()).expect("a product of odd primes"));
    let signature = FixedMontyForm::new(&U512::from_be_slice(&message), &params).pow_vartime(&exponent);
    signature.retrieve().to_be_bytes().to_vec()
}

/// `bytes`, and then their signature.
pub fn signed(bytes: &[u8]) -> Vec<u8> {
    [bytes, &sign(bytes)].concat()
}
