//! Which bytes mean what: spans inside a file, and claims on a disc.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::Serialize;

/// A named range of a layer's bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    /// The bytes.
    pub range: Range<u64>,
    /// What sort of bytes they are.
    pub kind: SpanKind,
    /// Their name in the format: `header`, `PDAT`.
    pub label: Cow<'static, str>,
}

/// What sort of bytes a [`Span`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SpanKind {
    /// Headers, tables and framing.
    Structure,
    /// What the file is for: pixels, samples, code, members.
    Content,
    /// Alignment and filler.
    Padding,
    /// Not understood.
    Unknown,
}

impl Span {
    /// The `len` bytes at `offset`.
    pub fn new(kind: SpanKind, label: impl Into<Cow<'static, str>>, offset: u64, len: u64) -> Self {
        Self { range: offset..offset.saturating_add(len), kind, label: label.into() }
    }
}

/// Whose a sector is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Owner {
    /// The first copy of a file.
    File,
    /// A further copy of a file.
    FileCopy,
    /// The first copy of a directory.
    Directory,
    /// A further copy of a directory.
    DirectoryCopy,
    /// Descriptors, and signed areas that no file names.
    System,
    /// Owned by nothing, and holds the mastering fill.
    Fill,
    /// Owned by nothing, and all zero.
    Zero,
    /// Owned by nothing, and holds something else.
    Unowned,
}

/// A file system's claim on part of a disc.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    /// The bytes allocated, slack included.
    pub range: Range<u64>,
    /// How many of them are used.
    pub used: u64,
    /// What they are.
    pub owner: Owner,
    /// The path of the file or directory on the disc (empty for the root), or a name for a system area.
    pub path: String,
    /// Which copy it is, from 0.
    pub copy: u32,
    /// Where in the file the range begins: 0, unless the file has several extents.
    pub file_offset: u64,
}

impl Claim {
    /// The owner's address below the disc: its path, with `@copyN` on a further copy.
    pub fn address(&self) -> String {
        match self.copy {
            0 => self.path.clone(),
            copy => format!("{}@copy{copy}", self.path),
        }
    }
}

/// Everything that a file system claims. Gaps and overlaps are worked out by the engine.
#[derive(Clone, Debug)]
pub struct Layout {
    /// Bytes in a sector.
    pub sector_size: u32,
    /// The claims, in any order.
    pub claims: Vec<Claim>,
    /// The text that the mastering tool repeats over unused space, in phase with the sector.
    pub fill: Option<&'static [u8]>,
    /// How many sectors the volume says that it has.
    pub declared_sectors: Option<u64>,
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for SpanKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
