//! One directory's table: a binary search tree of entries.

use std::collections::HashSet;

use discdig_core::{Cursor, Error, Result, text};

const FIXED: usize = 14;
const DIRECTORY: u8 = 0x10;

/// No pointer can lead past this many bytes of a table.
pub(super) const REACH: u64 = 4 * 0xFFFF + FIXED as u64 + 0xFF;

pub(super) struct Entry<'a> {
    /// Its offset in the table.
    pub offset: usize,
    pub name: &'a [u8],
    pub sector: u32,
    pub size: u32,
    pub is_directory: bool,
}

#[derive(Default)]
pub(super) struct Table<'a> {
    /// From left to right.
    pub entries: Vec<Entry<'a>>,
    /// Why entries or branches were left out.
    pub faults: Vec<Error>,
}

impl<'a> Table<'a> {
    /// Walks the tree without recursion, since old tools wrote it as one long chain.
    pub fn parse(bytes: &'a [u8]) -> Self {
        let mut table = Self::default();
        let is_blank = |filler: u8| bytes.iter().take(FIXED).all(|&byte| byte == filler);
        let mut next = (!is_blank(0xFF) && !is_blank(0)).then_some(0);
        let (mut pending, mut visited) = (Vec::new(), HashSet::new());
        loop {
            while let Some(offset) = next.take() {
                let fault = |cause| Error::damaged(offset as u64, cause);
                match entry_at(bytes, offset) {
                    _ if !visited.insert(offset) => table.faults.push(fault("an entry is reached twice")),
                    Err(_) => table.faults.push(fault("an entry runs past the end of its directory table")),
                    Ok((entry, [left, right])) => {
                        pending.push((entry, right));
                        next = left;
                    }
                }
            }
            let Some((entry, right)) = pending.pop() else { return table };
            table.admit(entry);
            next = right;
        }
    }

    fn admit(&mut self, entry: Entry<'a>) {
        let name = entry.name;
        if matches!(name, b"" | b"." | b"..") || name.iter().any(|byte| b"/\\\0".contains(byte)) {
            let cause = format!("an entry is left out because `{}` is not a valid name", text::ascii(name));
            self.faults.push(Error::damaged(entry.offset as u64, cause));
        } else {
            self.entries.push(entry);
        }
    }

    pub fn is_sorted(&self) -> bool {
        self.entries.is_sorted_by_key(|entry| entry.name.to_ascii_uppercase())
    }
}

/// An entry, and the offsets of its left and right children.
fn entry_at(bytes: &[u8], offset: usize) -> Result<(Entry<'_>, [Option<usize>; 2])> {
    let mut fields = Cursor::at(bytes, offset);
    let children = [fields.le_u16()?, fields.le_u16()?]
        .map(|pointer| (!matches!(pointer, 0 | 0xFFFF)).then_some(usize::from(pointer) * 4));
    let (sector, size, attributes) = (fields.le_u32()?, fields.le_u32()?, fields.u8()?);
    let name_len = fields.u8()?;
    let name = fields.take(name_len.into())?;
    Ok((Entry { offset, name, sector, size, is_directory: attributes & DIRECTORY != 0 }, children))
}
