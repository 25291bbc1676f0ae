//! Puts each byte in which two copies differ into a class.

use std::fmt;
use std::ops::Range;

use super::directory::{HEADER, LENGTH_FIELDS, NAME_FIELD};
use super::tags::{OFFSET_FIELD, RECORD, TagTable};
use super::tree::Entry;
use super::volume::Volume;
use super::{SECTOR, label};
use crate::programs::signature;

/// Differing bytes, by class.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Differences {
    /// The same letter of a name, in the other case.
    pub case: u64,
    /// How many of those are capitals in the copy that is read.
    pub upper_in_base: u64,
    /// A record's length in bytes or blocks, or the label's count of blocks.
    pub length: u64,
    /// A tag's offset, where both lead to the same block.
    pub tag_offset: u64,
    /// A tag table's signature.
    pub signature: u64,
    /// Bytes that nothing reads.
    pub slack: u64,
    pub other: u64,
    pub first_other: Option<u64>,
}

impl Differences {
    pub fn outside_slack(&self) -> u64 {
        self.case + self.length + self.tag_offset + self.signature + self.other
    }

    pub fn total(&self) -> u64 {
        self.outside_slack() + self.slack
    }
}

impl fmt::Display for Differences {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let classes = [
            (self.case, "the case of a name"),
            (self.length, "a length"),
            (self.tag_offset, "a tag's relative offset"),
            (self.signature, "the signature"),
            (self.other, "unexplained"),
        ];
        let classes = classes.iter().filter(|(count, _)| *count > 0);
        let classes: Vec<_> = classes.map(|(count, class)| format!("{class}: {count}")).collect();
        let count = self.outside_slack();
        write!(f, "{count} byte{} ({})", if count == 1 { "" } else { "s" }, classes.join(", "))
    }
}

enum Class {
    Case,
    Length,
    TagOffset,
    Signature,
    Slack,
    Other,
}

/// Knows what each byte of an entry means.
pub(super) enum Classifier<'a> {
    File {
        size: u64,
    },
    Label,
    /// With the places of its records, in order.
    Directory {
        directory: &'a Entry,
        records: Vec<Range<u64>>,
    },
    Tags([&'a TagTable; 2]),
}

impl<'a> Classifier<'a> {
    pub fn new(volume: &'a Volume, entry: &'a Entry, copies: [usize; 2]) -> Self {
        let table =
            |copy: usize| volume.tables.iter().find(|table| table.block * SECTOR == entry.starts[copy]);
        match copies.map(table) {
            _ if entry.record.is_directory() => {
                let inside = volume.entries[entry.inside.clone()].iter();
                let mut records: Vec<_> = inside.map(|entry| entry.record.place.clone()).collect();
                records.sort_unstable_by_key(|place| place.start);
                Self::Directory { directory: entry, records }
            }
            [Some(ours), Some(theirs)] => Self::Tags([ours, theirs]),
            _ if entry.starts[0] == 0 => Self::Label,
            _ => Self::File { size: entry.record.size() },
        }
    }

    /// Counts the differences between two stretches that begin at `start` in their copies.
    pub fn count(&self, start: u64, ours: &[u8], theirs: &[u8], found: &mut Differences) {
        for (index, (&our, &their)) in ours.iter().zip(theirs).enumerate().filter(|(_, (a, b))| a != b) {
            let offset = start + index as u64;
            match self.classify(offset, &ours[..=index], &theirs[..=index]) {
                Class::Case => {
                    found.case += 1;
                    found.upper_in_base += u64::from(our < their);
                }
                Class::Length => found.length += 1,
                Class::TagOffset => found.tag_offset += 1,
                Class::Signature => found.signature += 1,
                Class::Slack => found.slack += 1,
                Class::Other => {
                    found.other += 1;
                    found.first_other.get_or_insert(offset);
                }
            }
        }
    }

    /// The class of the byte at `offset`, which is the last of `ours` and of `theirs`.
    fn classify(&self, offset: u64, ours: &[u8], theirs: &[u8]) -> Class {
        match *self {
            Self::File { size } if offset < size => Class::Other,
            // Homebrew's signing tool rounds up the volume's length, in the first label only.
            Self::Label if label::BLOCKS_FIELD.contains(&offset) => Class::Length,
            Self::Label if offset < label::LENGTH => Class::Other,
            Self::File { .. } | Self::Label => Class::Slack,
            Self::Tags(tables) => in_tags(tables, offset),
            Self::Directory { directory, ref records } => {
                let block_size = u64::from(directory.record.block_size.max(1));
                let is_chained = |entry: &Entry| {
                    entry
                        .listing
                        .as_ref()
                        .is_some_and(|listing| listing.chain.contains(&((offset / block_size) as u32)))
                };
                let next = records.get(records.partition_point(|place| place.end <= offset));
                match next.filter(|place| place.start <= offset) {
                    Some(place) => in_record((offset - place.start) as usize, ours, theirs),
                    None if offset % block_size < HEADER as u64 && is_chained(directory) => Class::Other,
                    None => Class::Slack,
                }
            }
        }
    }
}

fn in_record(field: usize, ours: &[u8], theirs: &[u8]) -> Class {
    if LENGTH_FIELDS.contains(&field) {
        return Class::Length;
    }
    if !NAME_FIELD.contains(&field) {
        return Class::Other;
    }
    let name_start = ours.len().saturating_sub(field - NAME_FIELD.start + 1);
    let (ours, theirs) = (&ours[name_start..], &theirs[name_start..]);
    if ours.iter().zip(theirs).any(|pair| pair == (&0, &0)) {
        Class::Slack
    } else if ours.last().map(u8::to_ascii_lowercase) == theirs.last().map(u8::to_ascii_lowercase) {
        Class::Case
    } else {
        Class::Other
    }
}

fn in_tags(tables: [&TagTable; 2], offset: u64) -> Class {
    let end = tables[0].signed_length();
    let starts = tables.map(|table| {
        let tag = table.tags.get((offset / RECORD) as usize)?;
        Some(table.block.wrapping_add_signed(tag.offset.cast_signed().into()))
    });
    match starts {
        _ if offset >= end + signature::LENGTH => Class::Slack,
        _ if offset >= end => Class::Signature,
        [Some(ours), Some(theirs)] if ours == theirs && OFFSET_FIELD.contains(&(offset % RECORD)) => {
            Class::TagOffset
        }
        _ => Class::Other,
    }
}
