//! ZIP's method 6, "implode". It is not the format of the same name in PKWARE's compression library.

use discdig_core::{Cursor, Result};

use crate::studios::output::{Output, fault};
use crate::studios::prefix_code::PrefixCode;

const LARGE_WINDOW: u8 = 2;
const CODED_LITERALS: u8 = 4;
/// The length symbol that eight more bits follow.
const LONG: u8 = 63;

/// Bits, the least significant first.
struct Bits<'a> {
    cursor: Cursor<'a>,
    /// The bits of the current byte that are left, under a marker bit.
    held: u16,
}

impl Bits<'_> {
    #[inline]
    fn bit(&mut self) -> Result<bool> {
        if self.held == 1 {
            self.held = 0x100 | u16::from(self.cursor.u8()?);
        }
        let bit = self.held & 1 == 1;
        self.held >>= 1;
        Ok(bit)
    }

    fn take(&mut self, count: u32) -> Result<usize> {
        (0..count).try_fold(0, |value, place| Ok(value | usize::from(self.bit()?) << place))
    }

    /// The codes are canonical ones with every bit inverted.
    fn symbol(&mut self, code: &PrefixCode) -> Result<u8> {
        code.read(|| self.bit().map(|bit| !bit))
    }
}

/// A table of `count` code lengths, in runs.
fn read_code(cursor: &mut Cursor<'_>, count: usize) -> Result<PrefixCode> {
    let len = usize::from(cursor.u8()?) + 1;
    let runs =
        cursor.take(len)?.iter().flat_map(|run| std::iter::repeat_n(run & 15, usize::from(run >> 4) + 1));
    let lengths: Vec<u8> = runs.collect();
    if lengths.len() != count {
        return Err(fault(&format!("a table has {} codes, not {count}", lengths.len())));
    }
    let mut symbols: Vec<u8> = (0..=255).take(count).collect();
    symbols.sort_by_key(|&symbol| lengths[usize::from(symbol)]);
    let counts = (0..16).map(|length| lengths.iter().filter(|&&own| own == length).count()).collect();
    Ok(PrefixCode { counts, symbols })
}

/// The `len` bytes that `packed` holds. `flags` are ZIP's general-purpose flags.
pub(super) fn explode(packed: &[u8], flags: u8, len: usize) -> Result<Vec<u8>> {
    let mut cursor = Cursor::new(packed);
    let literals = (flags & CODED_LITERALS != 0).then(|| read_code(&mut cursor, 256)).transpose()?;
    let (lengths, distances) = (read_code(&mut cursor, 64)?, read_code(&mut cursor, 64)?);
    let low_bits = if flags & LARGE_WINDOW != 0 { 7 } else { 6 };
    let shortest = if literals.is_some() { 3 } else { 2 };

    let mut bits = Bits { cursor, held: 1 };
    let mut output = Output::new(len);
    while output.room() > 0 {
        if bits.bit()? {
            let literal = match &literals {
                Some(code) => bits.symbol(code)?,
                None => bits.take(8)? as u8,
            };
            output.extend(&[literal])?;
            continue;
        }
        let distance = (bits.take(low_bits)? | usize::from(bits.symbol(&distances)?) << low_bits) + 1;
        let symbol = bits.symbol(&lengths)?;
        let count = (usize::from(symbol) + shortest + if symbol == LONG { bits.take(8)? } else { 0 })
            .min(output.room());
        // The window starts full of zeros.
        let zeros = distance.saturating_sub(output.written()).min(count);
        (0..zeros).try_for_each(|_| output.extend(&[0]))?;
        if count > zeros {
            output.copy(distance, count - zeros)?;
        }
    }
    output.finish()
}
