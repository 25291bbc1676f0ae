//! Signatures.

pub(crate) const LENGTH: u64 = 64;
