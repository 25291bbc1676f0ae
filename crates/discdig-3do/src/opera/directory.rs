//! One copy of a directory: a chain of blocks, each a header and some records.

use std::collections::BTreeSet;
use std::ops::Range;

use discdig_core::{Cursor, Data, Error, Name, Result, text};
use encoding_rs::SHIFT_JIS;

use super::label::is_block_size;

pub(super) const HEADER: usize = 20;
/// Where in a record its length in bytes and in blocks lie.
pub(super) const LENGTH_FIELDS: Range<usize> = 16..24;
pub(super) const NAME_FIELD: Range<usize> = 32..64;

const IS_DIRECTORY: u32 = 1;
const LAST_OF_BLOCK: u32 = 0x4000_0000;
const LAST_OF_DIRECTORY: u32 = 0x8000_0000;

/// What a directory says of one file or directory.
#[derive(Clone, Debug)]
pub(crate) struct Record {
    /// Where it lies in its directory.
    pub place: Range<u64>,
    pub flags: u32,
    pub id: u32,
    pub kind: [u8; 4],
    pub block_size: u32,
    pub length: u32,
    pub blocks: u32,
    pub burst: u32,
    pub gap: u32,
    pub name: Name,
    /// The first volume block of each copy. There is at least one.
    pub copies: Vec<u32>,
}

impl Record {
    /// The record that the label stands for.
    pub(super) fn of_root(label: &super::label::Label) -> Self {
        Self {
            place: 0..0,
            flags: 7,
            id: label.root_id,
            kind: *b"*dir",
            block_size: label.root_block_size,
            length: label.root_blocks.saturating_mul(label.root_block_size),
            blocks: label.root_blocks,
            burst: 1,
            gap: 0,
            name: "root".into(),
            copies: label.root_copies.clone(),
        }
    }

    /// The builder makes no empty directory, and puts a one-byte file in one instead.
    pub fn is_placeholder(&self) -> bool {
        !self.is_directory() && self.length <= 1 && self.name.as_str().eq_ignore_ascii_case("junk")
    }

    /// Reads the next record of the block that lies at `base` in its directory.
    fn read(cursor: &mut Cursor<'_>, base: u64) -> Result<Self> {
        let start = cursor.position() as u64;
        let (flags, id, kind) = (cursor.be_u32()?, cursor.be_u32()?, cursor.array()?);
        let (block_size, length, blocks) = (cursor.be_u32()?, cursor.be_u32()?, cursor.be_u32()?);
        let (burst, gap) = (cursor.be_u32()?, cursor.be_u32()?);
        let name = Name::decode(SHIFT_JIS, text::until_nul(cursor.take(NAME_FIELD.len())?));
        let last_copy = cursor.be_u32()?;
        if last_copy > 255 || !is_block_size(block_size) {
            let message =
                format!("the record of `{name}` gives block size {block_size} and last copy {last_copy}");
            return Err(Error::damaged(start, message));
        }
        let copies = (0..=last_copy).map(|_| cursor.be_u32()).collect::<Result<_>>()?;
        let place = base + start..base + cursor.position() as u64;
        Ok(Self { place, flags, id, kind, block_size, length, blocks, burst, gap, name, copies })
    }

    pub fn is_directory(&self) -> bool {
        self.flags & IS_DIRECTORY != 0
    }

    /// How many bytes it holds. Some homebrew lists a directory of several blocks as 2,048 bytes long.
    pub fn size(&self) -> u64 {
        if self.is_directory() { self.allocated() } else { self.length.into() }
    }

    /// How many bytes its blocks take.
    pub fn allocated(&self) -> u64 {
        u64::from(self.blocks) * u64::from(self.block_size)
    }
}

/// All that could be read of one copy of a directory.
#[derive(Debug, Default)]
pub(crate) struct Listing {
    pub records: Vec<Record>,
    /// Records past the last of a block, which the console does not see.
    pub stale: Vec<Record>,
    /// The indices of the blocks that the chain passes through.
    pub chain: BTreeSet<u32>,
    /// How many of those end in one place by their header and in another by their records' flags.
    pub uneven_ends: u64,
    /// Why the reading stopped early, with the offset in the directory.
    pub error: Option<Error>,
}

impl Listing {
    /// Reads the directory that `record` describes from `data`, which begins at one of its copies.
    pub(super) fn read(data: &Data, record: &Record) -> Self {
        let mut listing = Self::default();
        listing.error = listing.follow_chain(data, record).err();
        listing
    }

    fn follow_chain(&mut self, data: &Data, record: &Record) -> Result<()> {
        if !is_block_size(record.block_size) {
            return Err(Error::damaged(0, format!("its block size is given as {}", record.block_size)));
        }
        let mut next = (record.blocks > 0).then_some(0);
        while let Some(index) = next {
            let base = u64::from(index) * u64::from(record.block_size);
            if !self.chain.insert(index) {
                return Err(Error::damaged(base, format!("its chain comes back to its block {index}")));
            }
            let block = data.read(base, record.block_size.into())?;
            next = self.read_block(&block, base, record.blocks).map_err(|error| error.shifted(base))?;
        }
        Ok(())
    }

    /// Returns the index of the next block.
    fn read_block(&mut self, block: &[u8], base: u64, blocks: u32) -> Result<Option<u32>> {
        let mut header = Cursor::new(block);
        let (next, previous, _flags) = (header.be_u32()?, header.be_u32()?, header.be_u32()?);
        let (end, start) = (header.be_u32()? as usize, header.be_u32()? as usize);
        let is_link = |index| index < blocks || index == u32::MAX;
        let has_records = (HEADER..=end).contains(&start) && end <= block.len();
        if !is_link(next) || !is_link(previous) || !has_records && start != 0 {
            return Err(Error::damaged(0, "the block has no directory header"));
        }
        let next = (next != u32::MAX).then_some(next);
        if start == 0 {
            return Ok(next);
        }

        let mut cursor = Cursor::at(&block[..end], start);
        let mut flags = 0;
        while flags & LAST_OF_BLOCK == 0 && !cursor.rest().is_empty() {
            let record = Record::read(&mut cursor, base)?;
            flags = record.flags;
            self.records.push(record);
        }
        let is_last = flags & LAST_OF_BLOCK != 0 && flags & LAST_OF_DIRECTORY != 0;
        let is_even = flags & LAST_OF_BLOCK != 0 && cursor.rest().is_empty() && is_last == next.is_none();
        self.uneven_ends += u64::from(!is_even && start != end);

        let mut rest = Cursor::at(block, cursor.position());
        self.stale.extend(std::iter::from_fn(|| Record::read(&mut rest, base).ok()));
        Ok(next.filter(|_| !is_last))
    }
}

#[cfg(test)]
mod tests {
    use discdig_fixtures::opera::Disc;

    use super::super::label::Label;
    use super::*;

    #[test]
    fn only_a_directory_block_reads_as_one() {
        let image = Disc::new().file("zeros", [0; 2048]).master();
        let data = Data::from(image.bytes.clone());
        let root = Record::of_root(&Label::read(&data, 0).unwrap());
        let read = |offset: usize| Listing::read(&data.tail(offset as u64), &root);
        assert_eq!(read(image.offset("", 0)).records.len(), 3);
        for (block, what) in ["the label", "the tags", "zeros", "fill"].into_iter().enumerate() {
            let listing = read(block * 2048);
            assert!(listing.error.is_some() && listing.records.is_empty(), "{what} passed as a directory");
        }
    }
}
