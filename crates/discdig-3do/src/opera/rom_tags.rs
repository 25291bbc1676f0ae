//! The tag table as a node: `/rom_tags` on a disc, or a loose copy of that file.

use discdig_core::media::{Cell, Table};
use discdig_core::{
    Child, Evidence, Facts, Format, Holds, Layer, Media, Node, Opening, Result, Span, SpanKind, View,
    confirm, row,
};
use serde::Serialize;

use super::SECTOR;
use super::tags::{Kind, RECORD, Tag, TagTable};
use crate::programs::signature;

pub(super) static FORMAT: Format = Format {
    id: "rom-tags",
    name: "3DO ROM tag table",
    holds: Holds::Anything,
    evidence: Evidence::RealFiles("the tables of two homebrew images, which 3dt reads alike, and the SDK's"),
    views: &[View::new("tags", "Each tag, and the block that it points at").by_default()],
    sniff: |probe| probe.size <= SECTOR && probe.size.is_multiple_of(RECORD) && TagTable::starts(probe.head),
    open,
    ..Format::BASE
};

pub(super) struct RomTags {
    pub table: TagTable,
    /// What the tags point at; nothing for a loose file.
    pub targets: Vec<Child>,
}

/// What a table says about its disc.
#[derive(Serialize)]
pub(super) struct TagFacts {
    tags: usize,
    os_release: Option<String>,
    /// In no known time zone.
    probable_date: Option<String>,
}

impl TagFacts {
    pub fn of(table: &TagTable) -> Self {
        Self {
            tags: table.tags.len(),
            os_release: table.tag(Kind::OS).map(Tag::release),
            probable_date: table.probable_date().map(crate::programs::time::show),
        }
    }
}

fn open(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    // A second copy reaches back to the system files with negative offsets.
    let table = TagTable::read(opening.data, 1).and_then(|table| {
        let is_second = table.tag(Kind::BOOT_CODE).is_some_and(|tag| tag.offset.cast_signed() < 0);
        if is_second { TagTable::read(opening.data, super::label::PLACES[1] + 1) } else { Ok(table) }
    });
    let is_known = |table: &TagTable| table.tags.iter().any(|tag| tag.kind.file_name().is_some());
    confirm(opening.is_named || table.as_ref().is_ok_and(is_known))?;
    Ok(Box::new(RomTags { table: table?, targets: Vec::new() }))
}

/// The `tags` view.
pub(super) fn tabulate(table: &TagTable) -> Table {
    let rows = table.tags.iter().map(|tag| {
        let words = tag.words.map(|word| format!("{word:08x}")).join(" ");
        row![
            Cell::Hex(tag.kind.1.into()),
            tag.kind.name(),
            tag.kind.file_name(),
            tag.release(),
            Cell::Hex(tag.flags.into()),
            tag.type_specific,
            match tag.kind {
                Kind::DATE => Cell::Hex(tag.offset.into()),
                _ => tag.offset.cast_signed().into(),
            },
            tag.size,
            tag.target.as_ref().map(|target| target.start / SECTOR),
            (tag.words != [0; 4]).then_some(words),
        ]
    });
    Table::new(
        ["type", "name", "file", "version", "flags", "type_specific", "offset", "size", "block", "words"],
        rows,
    )
}

impl Layer for RomTags {
    fn facts(&self, _: &Node) -> Result<Facts> {
        Facts::of(&TagFacts::of(&self.table))
    }

    fn children(&self, _: &Node) -> Result<Vec<Child>> {
        Ok(self.targets.clone())
    }

    fn folds_case(&self) -> bool {
        true
    }

    fn spans(&self, node: &Node) -> Result<Vec<Span>> {
        let end = self.table.signed_length();
        let ends =
            [(SpanKind::Structure, "tags", end), (SpanKind::Structure, "signature", end + signature::LENGTH)];
        Ok(crate::programs::spans_up_to(ends, node.size()))
    }

    fn render(&self, _: &Node, _: &str) -> Result<Media> {
        Ok(tabulate(&self.table).into())
    }
}
