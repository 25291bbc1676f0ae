//! The table of contents that opens each chain.
//!
//! Byte 0 is its length in sectors. Each record's first byte holds its kind in the top two bits and, in the
//! rest, its length up to the end of its name. A zero ends the list.

use discdig_core::{Cursor, Error, Name, Result};
use encoding_rs::SHIFT_JIS;

const DIRECTORY: u8 = 0x80;
const PACKED: u8 = 0x40;
/// The depth of the engine's own stack of directories.
const MOST_LEVELS: usize = 16;

/// A file of a chain.
pub struct Entry {
    /// Its folders and its name, joined by `/`.
    pub path: String,
    /// From the start of the chain.
    pub sector: u32,
    /// As stored.
    pub size: u32,
    /// Present if it is packed.
    pub unpacked_size: Option<u32>,
}

pub struct Toc {
    pub entries: Vec<Entry>,
    /// The length of the list, with its first and last byte.
    pub len: u64,
    /// What ended the list early.
    pub damage: Option<Error>,
}

impl Toc {
    pub fn read(bytes: &[u8]) -> Self {
        let mut cursor = Cursor::at(bytes, 1);
        let mut entries = Vec::new();
        let damage = read_records(&mut cursor, &mut entries).err();
        Self { entries, len: cursor.position() as u64, damage }
    }
}

fn read_records(cursor: &mut Cursor<'_>, entries: &mut Vec<Entry>) -> Result<()> {
    let mut folders = Vec::new();
    loop {
        let offset = cursor.position() as u64;
        let first = cursor.u8()?;
        let len = usize::from(first & !(DIRECTORY | PACKED));
        if first == 0 {
            return Ok(());
        } else if first & DIRECTORY != 0 {
            let kept = folders.len().checked_sub(cursor.u8()?.into()).filter(|&kept| kept < MOST_LEVELS);
            let message = "a directory lies above the root, or deeper than the game allows";
            folders.truncate(kept.ok_or_else(|| Error::damaged(offset, message))?);
            folders.push(format!("{}/", name(cursor, len.saturating_sub(2), offset)?));
        } else {
            let path = folders.concat() + name(cursor, len.saturating_sub(1), offset)?.as_str();
            let (sector, size) = (u24(cursor)?, cursor.le_u32()?);
            let unpacked_size = (first & PACKED != 0).then(|| u24(cursor)).transpose()?;
            entries.push(Entry { path, sector, size, unpacked_size });
        }
    }
}

fn name(cursor: &mut Cursor<'_>, len: usize, record: u64) -> Result<Name> {
    let bytes = cursor.take(len)?;
    if bytes.is_empty() || bytes.iter().any(u8::is_ascii_control) {
        return Err(Error::damaged(record, "a record has no readable name"));
    }
    Ok(Name::decode(SHIFT_JIS, bytes))
}

fn u24(cursor: &mut Cursor<'_>) -> Result<u32> {
    cursor.array().map(|[low, middle, high]| u32::from_le_bytes([low, middle, high, 0]))
}
