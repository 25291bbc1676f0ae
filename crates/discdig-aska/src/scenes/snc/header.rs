//! A script's header, and where its four sections lie. The file counts in words; this counts in bytes.

use std::ops::Range;

use discdig_core::{Error, ReadAt, Result, Span, SpanKind};
use serde::Serialize;

pub(super) const MAGIC: &[u8] = b"-CNS00.3";
pub(super) const WORD: usize = 4;
const SIZE: u64 = 0x30;
const ALIGNMENT: u64 = 16;
const NAMES: [&str; 4] = ["code", "data", "strings", "entries"];

#[derive(Clone, Copy)]
pub(super) enum Section {
    Code,
    Data,
    Strings,
    Entries,
}

#[derive(Serialize)]
pub(super) struct Extent {
    name: &'static str,
    offset: u64,
    size: u64,
}

#[derive(Clone)]
pub(crate) struct Header {
    /// The word at 0x08, which matches no count in the file.
    pub unknown: u32,
    pub version: u32,
    /// By [`Section`], cut to the file.
    sections: [Range<u64>; 4],
    /// The entry table's length was taken as words, not as entries.
    pub counts_entry_words: bool,
    /// Where the sections fail to tile the file.
    pub faults: Vec<Error>,
}

impl Header {
    pub fn parse(head: &[u8], size: u64) -> Result<Self> {
        let bytes = |offset| head.be_u32_at(offset).map(|words| u64::from(words) * WORD as u64);
        let section = |offset| bytes(offset).and_then(|start| Ok(start..start + bytes(offset + WORD)?));
        let [code, data, strings, as_words] =
            [section(0x10)?, section(0x18)?, section(0x20)?, section(0x28)?];

        let later = [&code, &data, &strings]
            .into_iter()
            .filter(|other| !other.is_empty() && other.start > as_words.start);
        let room = later.map(|other| other.start).min().unwrap_or(size);
        let as_entries = as_words.start..as_words.end + (as_words.end - as_words.start);
        let counts_entry_words = as_entries.end > room && as_words.end <= room;
        let sections = [code, data, strings, if counts_entry_words { as_words } else { as_entries }];
        Ok(Self {
            unknown: head.be_u32_at(0x08)?,
            version: head.be_u32_at(0x0C)?,
            faults: tiling_faults(&sections, size),
            sections: sections.map(|section| section.start.min(size)..section.end.min(size)),
            counts_entry_words,
        })
    }

    pub(super) fn range(&self, section: Section) -> Range<usize> {
        let Range { start, end } = self.sections[section as usize];
        start as usize..end as usize
    }

    /// The sections that are not empty, in file order.
    pub(super) fn extents(&self) -> impl Iterator<Item = Extent> {
        in_file_order(&self.sections).map(|(name, range)| Extent {
            name,
            offset: range.start,
            size: range.end - range.start,
        })
    }

    pub fn spans(&self, size: u64) -> Vec<Span> {
        let mut spans = vec![
            Span::new(SpanKind::Structure, "magic", 0, 8),
            Span::new(SpanKind::Unknown, "unknown word", 8, 4),
            Span::new(SpanKind::Structure, "header", 0xC, SIZE - 0xC),
        ];
        for extent in self.extents() {
            let end = extent.offset + extent.size;
            let padding = end.next_multiple_of(ALIGNMENT).min(size) - end;
            spans.push(Span::new(SpanKind::Content, extent.name, extent.offset, extent.size));
            spans.extend((padding > 0).then(|| Span::new(SpanKind::Padding, "padding", end, padding)));
        }
        spans
    }
}

fn in_file_order(sections: &[Range<u64>; 4]) -> impl Iterator<Item = (&'static str, &Range<u64>)> {
    let mut named: Vec<_> = NAMES.into_iter().zip(sections).filter(|(_, range)| !range.is_empty()).collect();
    named.sort_by_key(|(_, range)| range.start);
    named.into_iter()
}

fn tiling_faults(sections: &[Range<u64>; 4], size: u64) -> Vec<Error> {
    let (mut faults, mut end) = (Vec::new(), SIZE);
    for (name, range) in in_file_order(sections) {
        let expected = end.next_multiple_of(ALIGNMENT);
        if range.start != expected {
            let cause = format!("the {name} section begins at {:#x}, not at {expected:#x}", range.start);
            faults.push(Error::damaged(range.start.min(size), cause));
        }
        end = end.max(range.end);
    }
    if !(end..=end.next_multiple_of(ALIGNMENT)).contains(&size) {
        faults.push(Error::damaged(
            end.min(size),
            format!("the sections end at {end:#x} and the script at {size:#x}"),
        ));
    }
    faults
}
