//! The volume label, at the start of a disc or as a file by itself.

use discdig_core::{
    Cursor, Data, Error, Evidence, Facts, Format, Layer, Node, Result, Span, SpanKind, confirm, text,
};
use encoding_rs::SHIFT_JIS;
use serde::Serialize;

use super::SECTOR;

/// Record type 1, five sync bytes, and structure version 1: the read-only layout.
pub(super) const MAGIC: &[u8] = b"\x01ZZZZZ\x01";
pub(super) const LENGTH: u64 = 132;
/// Where in it the volume's block count lies.
pub(super) const BLOCKS_FIELD: std::ops::Range<u64> = 80..84;
/// The sectors in which the console looks for a label, in order.
pub(super) const PLACES: [u64; 3] = [0, 225, 33_011];

pub(super) static FORMAT: Format = Format {
    id: "opera-label",
    name: "Opera volume label",
    evidence: Evidence::RealFiles("the labels of two homebrew images, and one made by the original builder"),
    sniff: |probe| probe.head.starts_with(MAGIC) && (LENGTH..=SECTOR).contains(&probe.size),
    open: |opening| Ok(Box::new(Label::read(opening.data, 0)?)),
    ..Format::BASE
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Label {
    pub volume: String,
    pub comment: String,
    pub volume_id: u32,
    pub is_data_disc: bool,
    pub block_size: u32,
    pub blocks: u32,
    pub root_id: u32,
    pub root_blocks: u32,
    pub root_block_size: u32,
    /// The first block of each copy of the root.
    pub root_copies: Vec<u32>,
    /// The copies of the root that touch, run by run: `5 + 2`.
    pub root_layout: String,
}

impl Label {
    pub(super) fn read(data: &Data, offset: u64) -> Result<Self> {
        let bytes = data.read(offset, LENGTH)?;
        let mut cursor = Cursor::new(&bytes);
        confirm(cursor.take(MAGIC.len())? == MAGIC)?;
        let is_data_disc = cursor.u8()? & 1 != 0;
        let (comment, volume) = (name(cursor.take(32)?), name(cursor.take(32)?));
        let (volume_id, block_size, blocks) = (cursor.be_u32()?, cursor.be_u32()?, cursor.be_u32()?);
        let (root_id, root_blocks, root_block_size) = (cursor.be_u32()?, cursor.be_u32()?, cursor.be_u32()?);
        if !is_block_size(block_size) {
            return Err(Error::damaged(offset + 76, format!("the label gives a block size of {block_size}")));
        }
        let last_copy = cursor.be_u32()?;
        if last_copy > 7 {
            let message = format!("the label lists root copy {last_copy}, and has room only for 0 to 7");
            return Err(Error::damaged(offset + 96, message));
        }
        let root_copies = (0..=last_copy).map(|_| cursor.be_u32()).collect::<Result<Vec<_>>>()?;
        let root_span = (u64::from(root_blocks) * u64::from(root_block_size)).div_ceil(block_size.into());
        Ok(Self {
            volume,
            comment,
            volume_id,
            is_data_disc,
            block_size,
            blocks,
            root_id,
            root_blocks,
            root_block_size,
            root_layout: runs(root_copies.clone(), root_span),
            root_copies,
        })
    }
}

/// Discs have blocks of 2,048 bytes; the console's ROMs have blocks as small as 4.
pub(super) fn is_block_size(size: u32) -> bool {
    size.is_power_of_two() && (4..=32_768).contains(&size)
}

fn name(field: &[u8]) -> String {
    text::decode(SHIFT_JIS, text::until_nul(field))
}

fn runs(mut copies: Vec<u32>, span: u64) -> String {
    copies.sort_unstable();
    let runs = copies.chunk_by(|&before, &after| u64::from(after - before) == span);
    runs.map(|run| run.len().to_string()).collect::<Vec<_>>().join(" + ")
}

impl Layer for Label {
    fn facts(&self, _: &Node) -> Result<Facts> {
        Facts::of(self)
    }

    fn spans(&self, _: &Node) -> Result<Vec<Span>> {
        Ok(vec![Span::new(SpanKind::Structure, "label", 0, LENGTH)])
    }
}
