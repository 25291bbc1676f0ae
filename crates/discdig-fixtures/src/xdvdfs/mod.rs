//! XDVDFS images, at any partition base.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

use crate::Fixture;

/// Where the game partition of most Xbox 360 discs begins.
pub const XGD2: u64 = 0x0FD9_0000;
/// How long an image of Infinite Undiscovery is.
pub const XGD2_SIZE: u64 = 7_835_492_352;

const SECTOR: usize = 2048;
const MAGIC: &[u8] = b"MICROSOFT*XBOX*MEDIA";
/// 2008-07-08 20:52:54 UTC as a `FILETIME`.
const CREATED: u64 = (1_215_550_374 + 11_644_473_600) * 10_000_000;

/// A file or a directory.
#[derive(Clone)]
pub struct Entry {
    name: Vec<u8>,
    content: Content,
    sector: Option<u32>,
    size: Option<u32>,
}

#[derive(Clone)]
enum Content {
    File(Vec<u8>),
    Directory(Vec<Entry>),
}

impl Entry {
    /// A file.
    pub fn file(name: impl AsRef<[u8]>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.as_ref().to_vec(), content: Content::File(bytes.into()), sector: None, size: None }
    }

    /// A directory.
    pub fn directory(name: impl AsRef<[u8]>, entries: Vec<Entry>) -> Self {
        Self { name: name.as_ref().to_vec(), content: Content::Directory(entries), sector: None, size: None }
    }

    /// Puts a file at this sector of the partition, and not at the next free one.
    #[must_use]
    pub fn at(self, sector: u32) -> Self {
        Self { sector: Some(sector), ..self }
    }

    /// Makes a file this long. What follows its bytes is left as a hole of the image.
    #[must_use]
    pub fn stretched(self, size: u32) -> Self {
        Self { size: Some(size), ..self }
    }
}

/// A game partition, as the runs of sectors that are not blank.
pub struct Partition {
    runs: Vec<(u32, Vec<u8>)>,
    next: u32,
}

impl Partition {
    /// Lays out the files from sector 33, each directory's table after what it holds.
    pub fn new(root: Vec<Entry>) -> Self {
        let mut partition = Self { runs: Vec::new(), next: 33 };
        let (sector, size) = partition.place(Entry::directory("", root));
        let mut descriptor =
            [MAGIC, &sector.to_le_bytes(), &size.to_le_bytes(), &CREATED.to_le_bytes()].concat();
        descriptor.resize(SECTOR - MAGIC.len(), 0);
        partition.runs.push((32, [&descriptor, MAGIC].concat()));
        partition
    }

    /// An image of the partition alone.
    pub fn to_vec(&self) -> Vec<u8> {
        let mut image = io::Cursor::new(Vec::new());
        self.write(&mut image, 0).expect("memory takes any write");
        image.into_inner()
    }

    /// Writes a sparse image of at least `size` bytes, with the partition at `base`.
    pub fn write_sparse(&self, path: &Path, base: u64, size: u64) -> io::Result<()> {
        let mut file = File::create(path)?;
        file.set_len(size)?;
        self.write(&mut file, base)
    }

    fn write(&self, image: &mut (impl Write + Seek), base: u64) -> io::Result<()> {
        self.runs.iter().try_for_each(|(sector, bytes)| {
            image.seek(SeekFrom::Start(base + u64::from(*sector) * SECTOR as u64))?;
            image.write_all(bytes)?;
            image.write_all(&vec![0; bytes.len().next_multiple_of(SECTOR) - bytes.len()])
        })
    }

    /// The sector and size of an entry.
    fn place(&mut self, entry: Entry) -> (u32, u32) {
        let bytes = match entry.content {
            Content::File(bytes) => bytes,
            Content::Directory(mut entries) => {
                entries.sort_by_key(|entry| entry.name.to_ascii_uppercase());
                let records: Vec<_> = entries.into_iter().map(|entry| self.record(entry)).collect();
                let mut table = Vec::new();
                branch(&records, &mut table);
                table
            }
        };
        let (sector, size) = (entry.sector.unwrap_or(self.next), entry.size.unwrap_or(bytes.len() as u32));
        self.next += if entry.sector.is_none() { size.div_ceil(SECTOR as u32) } else { 0 };
        self.runs.push((sector, bytes));
        (sector, size)
    }

    fn record(&mut self, entry: Entry) -> Vec<u8> {
        let attributes = if matches!(entry.content, Content::File(_)) { 0x80 } else { 0x10 };
        let name = entry.name.clone();
        let (sector, size) = self.place(entry);
        let mut record =
            [&[0; 4][..], &sector.to_le_bytes(), &size.to_le_bytes(), &[attributes, name.len() as u8], &name]
                .concat();
        record.resize(record.len().next_multiple_of(4), 0xFF);
        record
    }
}

/// Appends a balanced tree of sorted records, and returns the pointer to its root.
fn branch(records: &[Vec<u8>], table: &mut Vec<u8>) -> u16 {
    let middle = records.len() / 2;
    let Some(root) = records.get(middle) else { return 0 };
    if table.len() % SECTOR + root.len() > SECTOR {
        table.resize(table.len().next_multiple_of(SECTOR), 0xFF);
    }
    let offset = table.len();
    table.extend(root);
    let children = [branch(&records[..middle], table), branch(&records[middle + 1..], table)];
    table[offset..offset + 4].copy_from_slice(children.map(u16::to_le_bytes).as_flattened());
    (offset / 4) as u16
}

/// A small tree with an empty file, an empty directory and a name that is not ASCII.
pub fn sample_tree() -> Vec<Entry> {
    vec![
        Entry::file("B_b.txt", vec![b'b'; 2049]),
        Entry::file("Ba.txt", "first"),
        Entry::file(b"caf\xE9.txt", "second"),
        Entry::file("zero.bin", ""),
        Entry::directory("empty", Vec::new()),
        Entry::directory("Sub", vec![Entry::file("deep.txt", "third")]),
    ]
}

/// A sound instance of each format that this module writes.
pub fn fixtures() -> Vec<Fixture> {
    vec![Fixture::new("xbox.iso", Partition::new(sample_tree()).to_vec())]
}
