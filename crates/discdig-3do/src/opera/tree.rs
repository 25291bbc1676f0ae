//! Reads every directory of a volume, each from the first of its copies that is sound.

use std::collections::{HashSet, VecDeque};
use std::ops::Range;

use discdig_core::{Data, Error, Finding, Opening, Result, limits};

use super::directory::{Listing, Record};
use super::finding_on;
use super::label::Label;

/// How many times the size of the image may be read as directories. Only overlapping ones come near it.
const REREADING: u64 = 8;

/// A file or a directory.
#[derive(Debug)]
pub(crate) struct Entry {
    /// Its path on the disc; empty for the root.
    pub path: String,
    pub record: Record,
    /// The byte offset of each copy.
    pub starts: Vec<u64>,
    /// The copy that is read: 0, unless that one is damaged or missing.
    pub copy: usize,
    /// The indices of the entries that it holds.
    pub inside: Range<usize>,
    /// What else a directory's blocks say. Their live records have moved into the entries.
    pub listing: Option<Listing>,
}

impl Entry {
    fn new(path: String, record: Record, label: &Label) -> Self {
        let starts = record.copies.iter().map(|&block| u64::from(block) * u64::from(label.block_size));
        Self { path, starts: starts.collect(), record, copy: 0, inside: 0..0, listing: None }
    }

    /// Its path in tables and sentences.
    pub fn shown_path(&self) -> &str {
        if self.path.is_empty() { "/" } else { &self.path }
    }

    /// The bytes of each copy, which may reach past the end of a cut-off image.
    pub fn extents(&self) -> impl Iterator<Item = Range<u64>> {
        self.starts.iter().map(|&start| start..start + self.record.size())
    }
}

struct Reader<'a> {
    opening: &'a Opening<'a>,
    label: &'a Label,
    entries: Vec<Entry>,
    /// Where the directories that have been read begin.
    visited: HashSet<u64>,
    bytes_read: u64,
}

/// The root, and then every other entry, level by level.
pub(super) fn read(opening: &Opening<'_>, label: &Label) -> Result<Vec<Entry>> {
    let entries = vec![Entry::new(String::new(), Record::of_root(label), label)];
    let mut reader = Reader { opening, label, entries, visited: HashSet::new(), bytes_read: 0 };
    let mut waiting = VecDeque::from([(0, 0)]);
    while let Some((index, depth)) = waiting.pop_front() {
        limits::within("the depth of the directories", depth, limits::DEPTH)?;
        let inside = reader.read_directory(index)?;
        let directories = inside.filter(|&index| reader.entries[index].record.is_directory());
        waiting.extend(directories.map(|index| (index, depth + 1)));
    }
    Ok(reader.entries)
}

impl Reader<'_> {
    fn read_directory(&mut self, index: usize) -> Result<Range<usize>> {
        let (copy, mut listing) = self.best_copy(index)?;
        let first = self.entries.len();
        let count = first + listing.records.len();
        limits::within("the number of directory records", count as u64, limits::CHILDREN)?;
        let mut names = HashSet::new();
        for (position, mut record) in listing.records.drain(..).enumerate() {
            while !names.insert(record.name.clone()) {
                record.name = format!("{}~{position}", record.name).into();
            }
            let path = match self.entries[index].path.as_str() {
                "" => record.name.to_string(),
                parent => format!("{parent}/{}", record.name),
            };
            let mut entry = Entry::new(path, record, self.label);
            if !entry.record.is_directory() {
                entry.copy = self.fullest_copy(&entry);
            }
            self.entries.push(entry);
        }
        let entry = &mut self.entries[index];
        (entry.copy, entry.inside, entry.listing) = (copy, first..count, Some(listing));
        Ok(first..count)
    }

    /// The first copy of a directory that reads to its end, or else the one that gives most.
    fn best_copy(&mut self, index: usize) -> Result<(usize, Listing)> {
        let Entry { path, record, starts, .. } = &self.entries[index];
        let report = |finding| self.opening.report(finding_on(self.opening.node, path, finding));
        let mut best: Option<(usize, Listing)> = None;
        let mut first_error = None;
        for (copy, &start) in starts.iter().enumerate() {
            let listing = if self.visited.contains(&start) {
                let error = Error::damaged(0, "its blocks are those of another directory");
                Listing { error: Some(error), ..Listing::default() }
            } else {
                let mut listing = Listing::read(&self.opening.data.tail(start), record);
                if self.opening.data.clamped(start, record.size()).is_doubtful() {
                    listing.error = Some(Error::damaged(0, "one of its sectors fails its checksum"));
                }
                listing
            };
            self.bytes_read += listing.chain.len() as u64 * u64::from(record.block_size.min(32_768));
            let allowed = self.opening.data.len().max(1 << 20).saturating_mul(REREADING);
            limits::within("the size of the directories", self.bytes_read, allowed)?;
            first_error = first_error.or_else(|| listing.error.clone());
            let is_whole = listing.error.is_none();
            if is_whole || best.as_ref().is_none_or(|(_, best)| listing.records.len() > best.records.len()) {
                best = Some((copy, listing));
            }
            if is_whole {
                break;
            }
        }
        let (copy, listing) = best.unwrap_or_default();
        if let Some(error) = first_error {
            let (id, outcome) = match (&listing.error, listing.records.len()) {
                (None, _) => ("opera.other-copy", format!("copy {copy} was used")),
                (Some(_), 0) => ("opera.directory", "no other copy can, so its entries are lost".to_owned()),
                (Some(_), count) => (
                    "opera.directory",
                    format!("no other copy is whole, so only {count} of its entries are listed"),
                ),
            };
            let message = format!(
                "copy 0 of this directory, at block {}, cannot be read ({}); {outcome}",
                record.copies[0],
                error.kind()
            );
            report(Finding::damage(id, message).at(error.offset().unwrap_or(0)));
        }
        if !listing.records.is_empty() {
            self.visited.insert(starts[copy]);
        }
        Ok((copy, listing))
    }

    /// The first copy of a file that the image holds whole, or else the one of which it holds most.
    fn fullest_copy(&self, file: &Entry) -> usize {
        let size = file.record.size();
        let held = |copy: usize| held(self.opening.data, file, copy).len();
        let copy = (0..file.starts.len()).rev().max_by_key(|&copy| held(copy)).unwrap_or(0);
        let finding = match held(copy) {
            length if length < size => Finding::damage(
                "opera.cut-off",
                format!("the image ends before this file does: {length} of its {size} bytes are there"),
            )
            .at(length),
            _ if copy > 0 => Finding::damage(
                "opera.other-copy",
                format!("the image ends before copy 0 of this file does; copy {copy} was used"),
            ),
            _ => return copy,
        };
        self.opening.report(finding_on(self.opening.node, &file.path, finding));
        copy
    }
}

/// As much of one copy of `entry` as the image holds.
pub(super) fn held(image: &Data, entry: &Entry, copy: usize) -> Data {
    image.clamped(entry.starts[copy], entry.record.size())
}
