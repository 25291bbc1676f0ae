//! The table of an FL00 volume: a header, then each group with its entries. Data and names follow it.

use std::ops::Range;

use discdig_core::{Cursor, Error, ReadAt, Result, limits, text};
use encoding_rs::SHIFT_JIS;

use super::stub;

pub const MAGIC: &[u8; 4] = b"FL00";
pub const ALIGNMENT: usize = 4;
/// A path of the game has a few dozen bytes.
const LONGEST_NAME: u16 = 255;

/// A class or another file of a volume.
#[derive(Clone)]
pub struct Entry {
    /// Its package's path; empty for the default package.
    pub group: String,
    pub name: String,
    pub range: Range<usize>,
    pub kind: EntryKind,
    /// Whether the table lists it, as against its being found by its structure.
    pub is_tabled: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EntryKind {
    Class,
    Stub,
    File,
}

impl Entry {
    /// `xeno/Chr.class`.
    pub fn path(&self) -> String {
        if self.group.is_empty() { self.name.clone() } else { format!("{}/{}", self.group, self.name) }
    }

    /// `xeno/Chr`.
    pub fn class_name(&self) -> String {
        self.path().trim_end_matches(".class").to_owned()
    }
}

#[derive(Default)]
pub struct Table {
    pub declared_size: usize,
    pub groups: usize,
    /// Those that can be read, and that lie inside the volume.
    pub entries: Vec<Entry>,
    /// The length of the header and the records.
    pub len: usize,
    /// Where the names lie, each with its NUL.
    pub names: Vec<Range<usize>>,
    /// Why each other record cannot be used.
    pub faults: Vec<Error>,
}

impl Table {
    pub fn read(volume: &[u8]) -> Self {
        let mut table = Self::default();
        let mut cursor = Cursor::at(volume, MAGIC.len() + 2);
        if let Err(error) = table.read_groups(volume, &mut cursor) {
            table.faults.push(error);
        }
        table.len = cursor.position();
        table
    }

    fn read_groups(&mut self, volume: &[u8], cursor: &mut Cursor<'_>) -> Result<()> {
        (self.groups, self.declared_size) = (cursor.le_u16()?.into(), cursor.le_u32()? as usize);
        for _ in 0..self.groups {
            let (group, count) = (self.name(volume, cursor)?, cursor.le_u16()?);
            let group = group.map(|group| if group == "." { String::new() } else { group });
            for _ in 0..count {
                let record = cursor.position();
                if self.faults.len() > limits::FINDINGS_OF_A_KIND {
                    return Err(Error::damaged(record as u64, "the rest of the table is not read"));
                }
                if self.entries.first().is_some_and(|first| record >= first.range.start) {
                    return Err(Error::damaged(record as u64, "the table runs into the data"));
                }
                let name = self.name(volume, cursor)?;
                cursor.skip(2)?;
                let (offset, len) = (cursor.le_u32()? as usize, cursor.le_u32()? as usize);
                let Some(bytes) = volume.bytes_at(offset, len).ok().filter(|_| offset >= cursor.position())
                else {
                    let message = format!("an entry's {len} bytes at {offset:#x} lie outside the data");
                    self.faults.push(Error::damaged(record as u64, message));
                    continue;
                };
                let Some((group, name)) = group.clone().zip(name) else { continue };
                let kind = match name.ends_with(".class") {
                    true if stub::begins(bytes) => EntryKind::Stub,
                    true => EntryKind::Class,
                    false => EntryKind::File,
                };
                self.entries.push(Entry { group, name, range: offset..offset + len, kind, is_tabled: true });
            }
        }
        Ok(())
    }

    /// Reads an offset and a length. A name that is not there is a fault, and the table goes on.
    fn name(&mut self, volume: &[u8], cursor: &mut Cursor<'_>) -> Result<Option<String>> {
        let record = cursor.position() as u64;
        let (offset, len) = (cursor.le_u32()? as usize, cursor.le_u16()?);
        match volume.bytes_at(offset, usize::from(len) + 1) {
            Ok([name @ .., 0]) if (1..=LONGEST_NAME).contains(&len) && !name.contains(&0) => {
                self.names.push(offset..offset + name.len() + 1);
                Ok(Some(text::decode(SHIFT_JIS, name)))
            }
            _ => {
                self.faults
                    .push(Error::damaged(record, format!("there is no name of {len} bytes at {offset:#x}")));
                Ok(None)
            }
        }
    }

    /// Whether the entries follow one another from the table to the names, as the game's tool wrote them.
    pub fn is_packed(&self) -> bool {
        let end = self.entries.iter().try_fold(self.len, |end, entry| {
            (entry.range.start == end).then(|| entry.range.end.next_multiple_of(ALIGNMENT))
        });
        self.faults.is_empty() && end.is_some() && end == self.names.first().map(|name| name.start)
    }
}
