//! Canonical prefix codes, read a bit at a time.

use discdig_core::Result;

use super::output::fault;

/// Codes that count up from zero, the shortest first.
pub(super) struct PrefixCode {
    /// How many codes have 1 bit, 2 bits and so on.
    pub counts: Vec<usize>,
    /// In the order of their codes.
    pub symbols: Vec<u8>,
}

impl PrefixCode {
    /// The next symbol, from bits that start at the code's top.
    #[inline]
    pub fn read(&self, mut next_bit: impl FnMut() -> Result<bool>) -> Result<u8> {
        let (mut rank, mut shorter) = (0, 0);
        for &count in &self.counts {
            rank = rank * 2 + usize::from(next_bit()?);
            if rank < count {
                return Ok(self.symbols[shorter + rank]);
            }
            rank -= count;
            shorter += count;
        }
        Err(fault("a code has no symbol"))
    }
}
