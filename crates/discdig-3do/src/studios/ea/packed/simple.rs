//! The codecs that work in whole bytes.

use discdig_core::{Cursor, Result};

use crate::studios::output::{Output, fault};

/// Each command gives some literal bytes, and then perhaps a copy.
pub(super) fn refpack(cursor: &mut Cursor<'_>, output: &mut Output) -> Result<()> {
    loop {
        let mut next = || cursor.u8().map(usize::from);
        let a = next()?;
        let (literals, count, distance) = match a {
            0x00..0x80 => (a & 3, (a >> 2 & 7) + 3, (a >> 5) << 8 | next()?),
            0x80..0xC0 => {
                let (b, c) = (next()?, next()?);
                (b >> 6, (a & 63) + 4, (b & 63) << 8 | c)
            }
            0xC0..0xE0 => {
                let (b, c, d) = (next()?, next()?, next()?);
                (a & 3, ((a >> 2 & 3) << 8 | d) + 5, (a >> 4 & 1) << 16 | b << 8 | c)
            }
            0xE0..0xFC => (4 * (a & 31) + 4, 0, 0),
            _ => return output.extend(cursor.take(a & 3)?),
        };
        output.extend(cursor.take(literals)?)?;
        if count > 0 {
            output.copy(distance + 1, count)?;
        }
    }
}

/// Symbols that stand for two others.
///
/// The files that we have hold as many pairs as they count, but the 3DO's library reads one more.
pub(super) fn byte_pairs(cursor: &mut Cursor<'_>, output: &mut Output) -> Result<()> {
    let (start, declared) = (cursor.clone(), output.room());
    expand_pairs(cursor, output, 0).or_else(|first_error| {
        (*cursor, *output) = (start, Output::new(declared));
        expand_pairs(cursor, output, 1).map_err(|_| first_error)
    })
}

fn expand_pairs(cursor: &mut Cursor<'_>, output: &mut Output, uncounted: usize) -> Result<()> {
    let [escape, count] = cursor.array()?;
    let mut pairs = [None; 256];
    for _ in 0..usize::from(count) + uncounted {
        let [symbol, left, right] = cursor.array()?;
        pairs[usize::from(symbol)] = Some([right, left]);
    }
    let mut pending = Vec::new();
    loop {
        match cursor.u8()? {
            symbol if symbol != escape => pending.push(symbol),
            _ => match cursor.u8()? {
                0 if output.room() == 0 => return Ok(()),
                0 => return Err(fault("it ends short of its declared length")),
                literal => output.extend(&[literal])?,
            },
        }
        while let Some(symbol) = pending.pop() {
            match pairs[usize::from(symbol)] {
                None => output.extend(&[symbol])?,
                Some(_) if pending.len() > pairs.len() => return Err(fault("a pair stands for itself")),
                Some(pair) => pending.extend(pair),
            }
        }
    }
}

/// Runs of units whose size, like that of the signed controls, the stream declares.
pub(super) fn run_lengths(cursor: &mut Cursor<'_>, output: &mut Output) -> Result<()> {
    let [unit, control_len] = cursor.array()?.map(usize::from);
    if unit == 0 || !(1..=4).contains(&control_len) {
        return Err(fault("its units or controls have an impossible size"));
    }
    loop {
        let mut word = [0; 4];
        word[..control_len].copy_from_slice(cursor.take(control_len)?);
        let control = i32::from_be_bytes(word) >> (32 - 8 * control_len);
        let len = unit.saturating_mul(control.unsigned_abs() as usize);
        match control {
            0 => return Ok(()),
            ..0 => output.extend(cursor.take(len)?)?,
            _ => {
                output.extend(cursor.take(unit)?)?;
                output.copy(unit, len)?;
            }
        }
    }
}
