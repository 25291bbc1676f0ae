//! Huffman codes with an escape for runs, literals and the end.

use discdig_core::{Cursor, Result};

use crate::studios::output::{Output, fault};
use crate::studios::prefix_code::PrefixCode;

const LONGEST_CODE: usize = 16;
/// No count needs more bits than a length has.
const LONGEST_NUMBER: u32 = 24;

/// Bits, the most significant first.
struct Bits<'a, 'b> {
    cursor: &'a mut Cursor<'b>,
    byte: u8,
    left: u8,
}

impl Bits<'_, '_> {
    #[inline]
    fn bit(&mut self) -> Result<bool> {
        if self.left == 0 {
            (self.byte, self.left) = (self.cursor.u8()?, 8);
        }
        self.left -= 1;
        Ok(self.byte >> self.left & 1 == 1)
    }

    fn take(&mut self, count: u32) -> Result<usize> {
        (0..count).try_fold(0, |value, _| Ok(value * 2 + usize::from(self.bit()?)))
    }

    /// Each leading zero adds a bit to a number of at least two.
    fn number(&mut self) -> Result<usize> {
        for count in 2..=LONGEST_NUMBER {
            if self.bit()? {
                return Ok(self.take(count)? + (1 << count) - 4);
            }
        }
        Err(fault("a number is too long"))
    }

    fn code(&mut self) -> Result<PrefixCode> {
        let (mut counts, mut free) = (Vec::new(), 1usize);
        while free > 0 {
            let count = self.number()?;
            counts.push(count);
            free = (free * 2)
                .checked_sub(count)
                .filter(|_| counts.len() <= LONGEST_CODE && counts.iter().sum::<usize>() <= 256)
                .ok_or_else(|| fault("its codes do not add up"))?;
        }
        // Each symbol is so many steps on from the last, among the values that are still unused.
        let (mut unused, mut place): (Vec<u8>, _) = ((0..=255).collect(), 0);
        let mut symbols = Vec::new();
        for _ in 0..counts.iter().sum() {
            place = (place + self.number()?) % unused.len();
            symbols.push(unused.remove(place));
        }
        Ok(PrefixCode { counts, symbols })
    }
}

pub(super) fn unpack(cursor: &mut Cursor<'_>, output: &mut Output) -> Result<()> {
    let escape = cursor.u8()?;
    let mut bits = Bits { cursor, byte: 0, left: 0 };
    let code = bits.code()?;
    loop {
        match code.read(|| bits.bit())? {
            symbol if symbol != escape => output.extend(&[symbol])?,
            _ => match bits.number()? {
                0 if bits.bit()? => return Ok(()),
                0 => output.extend(&[bits.take(8)? as u8])?,
                count => output.copy(1, count)?,
            },
        }
    }
}
