//! tri-Ace's own LZ77, in the three dialects that are SLZ's methods 1 to 3.
//!
//! A flag unit announces one item for each of its bits, lowest first: 1 is a literal and 0 a token. A token
//! has a distance in its low 12 bits and a length in its top 4.

use discdig_core::{Cursor, Error, Result};

use super::{OVERSHOOT, Unpacked, repeat};

/// The longest run of method 2.
const LONGEST: usize = 0xFF + 19;
/// What the end marker and its flags can leave unread.
const SPARE_INPUT: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Bytes,
    BytesWithRuns,
    Halfwords,
}

/// The first `wanted` bytes of a stream that unpacks to `size`.
pub(crate) fn unpack(dialect: Dialect, packed: &[u8], size: usize, wanted: usize) -> Result<Unpacked> {
    let unit = if dialect == Dialect::Halfwords { 2 } else { 1 };
    let mut input = Cursor::new(packed);
    let mut output = vec![0; wanted + LONGEST + OVERSHOOT];
    // A marker bit above the flags tells when they are used up.
    let (mut at, mut flags) = (0, 1u32);
    while at < wanted {
        if flags == 1 {
            flags = if unit == 2 {
                0x1_0000 | u32::from(input.le_u16()?)
            } else {
                0x100 | u32::from(input.u8()?)
            };
        }
        if flags & 1 == 1 {
            output[at] = input.u8()?;
            if unit == 2 {
                output[at + 1] = input.u8()?;
            }
            at += unit;
        } else {
            at += token(dialect, &mut input, &mut output, at)?;
        }
        flags >>= 1;
    }
    output.truncate(wanted);
    let has_spare = wanted == size && input.rest().len() > SPARE_INPUT;
    Ok(Unpacked {
        bytes: output,
        oddity: has_spare.then_some("packed bytes are left after the output is complete"),
    })
}

/// Carries out one token, and returns how many bytes it made.
#[inline]
fn token(dialect: Dialect, input: &mut Cursor<'_>, output: &mut [u8], at: usize) -> Result<usize> {
    let offset = input.position() as u64;
    let token = usize::from(input.le_u16()?);
    let (distance, len) = match (dialect, token & 0xFFF, token >> 12) {
        (Dialect::BytesWithRuns, run, 15) => {
            let (byte, len) = if run < 0x100 { (input.u8()?, run + 19) } else { (run as u8, (run >> 8) + 3) };
            output[at..at + len].fill(byte);
            return Ok(len);
        }
        (Dialect::Halfwords, distance, len) => (2 * distance, 2 * (len + 2)),
        (_, distance, len) => (distance, len + 3),
    };
    match distance {
        0 => {
            return Err(Error::damaged(
                offset,
                format!("the packed data ends early, after making {at} bytes"),
            ));
        }
        _ if distance > at => {
            return Err(Error::damaged(offset, "a copy reaches before the start of the output"));
        }
        _ => repeat(output, at, distance, len),
    }
    Ok(len)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn whole(dialect: Dialect, packed: &str, size: usize) -> Result<String> {
        let unpacked = unpack(dialect, &hex::decode(packed).unwrap(), size, size)?;
        Ok(String::from_utf8(unpacked.bytes).unwrap())
    }

    #[test]
    fn each_dialect_unpacks_its_vector() {
        assert_eq!(whole(Dialect::Bytes, "0761626303300000", 9).unwrap(), "abcabcabc");
        let runs = format!("a{}{}", "b".repeat(5), "c".repeat(20));
        assert_eq!(whole(Dialect::BytesWithRuns, "016162F201F063", 26).unwrap(), runs);
        assert_eq!(whole(Dialect::Halfwords, "03006162636402100000", 10).unwrap(), "abcdabcdab");
        assert_eq!(whole(Dialect::Halfwords, "03006162636402100000", 9).unwrap(), "abcdabcda");
    }

    #[test]
    fn an_early_end_and_a_copy_from_nowhere_are_damage() {
        assert_eq!(whole(Dialect::Bytes, "0761626303300000", 10).unwrap_err().offset(), Some(6));
        assert_eq!(whole(Dialect::Bytes, "076162630430", 9).unwrap_err().offset(), Some(4));
    }
}
