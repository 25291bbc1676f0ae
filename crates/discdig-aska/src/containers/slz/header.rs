//! The three SLZ headers, and the XCompress header that may follow one.

use std::ops::Range;

use discdig_core::{Error, ReadAt, Result, confirm};
use serde::Serialize;

use super::stream::{Codec, Framing, Shape};
use crate::codecs::lz77::Dialect;
use crate::codecs::lzx::Window;

pub(super) const XCOMPRESS_MAGIC: &[u8] = &[0x0F, 0xF5, 0x12, 0xEE];
const SEGMENTED_MAGIC: &[u8] = &[0x0F, 0xF5, 0x12, 0xED];
const XCOMPRESS_HEADER: u64 = 0x30;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Style {
    Playstation,
    Xbox360,
    LateLittleEndian,
    LateBigEndian,
}

#[derive(Clone, Debug)]
pub(crate) struct Header {
    pub(super) style: Style,
    pub(super) method: u8,
    pub(super) size: u64,
    /// Where the packed bytes lie.
    pub payload: Range<u64>,
    /// The distance to the next block of a chain, or 0.
    pub(super) next: u64,
}

impl Header {
    pub fn has_magic(head: &[u8]) -> bool {
        matches!(head, [b'S', b'L', b'Z' | b'E', 0..=7, ..])
    }

    /// Reads the `head` of a block that has at most `available` bytes.
    pub fn parse(head: &[u8], available: u64) -> Result<Self> {
        confirm(Self::has_magic(head))?;
        let be = |offset| head.be_u32_at(offset).map(u64::from);
        let le = |offset| head.le_u32_at(offset).map(u64::from);
        let is_late = |word: &dyn Fn(usize) -> Result<u64>| matches!((word(0x14), word(8)), (Ok(0x20), Ok(packed)) if 0x20 + packed <= available);
        let (style, start, packed, size, next) = if be(4)? == 0x20 {
            (Style::Xbox360, 0x18, be(8)?, be(0xC)?, 0)
        } else if is_late(&le) {
            (Style::LateLittleEndian, 0x20, le(8)?, le(0xC)?, le(0x1C)?)
        } else if is_late(&be) {
            (Style::LateBigEndian, 0x20, be(8)?, be(0xC)?, be(0x1C)?)
        } else {
            (Style::Playstation, 0x10, le(4)?, le(8)?, le(0xC)?)
        };
        let method = head[3];
        let packed = if method == 0 { packed.max(size) } else { packed };
        Ok(Self { style, method, size, payload: start..start + packed, next })
    }

    /// How the payload is packed; `None` if it is stored.
    pub(super) fn shape(&self, head: &[u8]) -> Result<Option<Shape>> {
        if head.starts_with(b"SLE") {
            return Err(Error::unsupported("this SLZ block is encrypted, and discdig holds no keys"));
        }
        let (start, size) = (self.payload.start, self.size);
        let payload = head.get(start as usize..).unwrap_or_default();
        let may_be_xcompress = self.method == 4 || self.style == Style::Xbox360;
        let codec = match self.method {
            _ if may_be_xcompress && payload.starts_with(XCOMPRESS_MAGIC) => {
                return self.xcompress(head).map(Some);
            }
            0 => return Ok(None),
            // Infinite Undiscovery writes method 4 on its stored scripts too.
            _ if self.style == Style::Xbox360 && self.payload.end - start == size => return Ok(None),
            1 => Codec::Lz77(Dialect::Bytes),
            2 => Codec::Lz77(Dialect::BytesWithRuns),
            3 => Codec::Lz77(Dialect::Halfwords),
            4 if payload.starts_with(SEGMENTED_MAGIC) => {
                return Err(Error::unsupported("segmented XCompress (0F F5 12 ED) is not read").at(start));
            }
            4 => return Err(Error::damaged(start, "the XCompress header that method 4 promises is missing")),
            5 => Codec::Deflate,
            7 => Codec::Zstandard,
            method => return Err(Error::unsupported(format!("SLZ method {method} is not known"))),
        };
        let (framing, chunk_size) = match self.style {
            Style::Playstation | Style::Xbox360 => (Framing::Whole, size),
            Style::LateBigEndian if head.u8_at(5)? != 0 => (Framing::Table, 0x1_0000),
            _ => match head.u8_at(0x19)? {
                0 => (Framing::Whole, size),
                kibibytes => (Framing::ShortSizes, u64::from(kibibytes) << 10),
            },
        };
        Ok(Some(Shape { codec, framing, packed: self.payload.clone(), size, chunk_size }))
    }

    fn xcompress(&self, head: &[u8]) -> Result<Shape> {
        let shape = xcompress(head, self.payload.clone())?;
        if shape.size != self.size {
            let cause =
                format!("the SLZ header states {} bytes and the XCompress header {}", self.size, shape.size);
            return Err(Error::damaged(self.payload.start + 0x18, cause));
        }
        Ok(shape)
    }
}

/// Reads the header of the XCompress file that fills `range`, and starts within `head`.
pub(super) fn xcompress(head: &[u8], range: Range<u64>) -> Result<Shape> {
    let start = range.start as usize;
    let bytes = head.be_u32_at(start + 0x10)?;
    let window = Window::of(bytes)
        .ok_or_else(|| Error::damaged(range.start + 0x10, format!("LZX has no window of {bytes} bytes")))?;
    Ok(Shape {
        codec: Codec::Lzx(window),
        framing: Framing::LongSizes,
        packed: range.start + XCOMPRESS_HEADER..range.end.max(range.start + XCOMPRESS_HEADER),
        size: head.be_u64_at(start + 0x18)?,
        chunk_size: head.be_u32_at(start + 0x28)?.into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bare_block_of_infinite_undiscovery_fills_its_published_gap() {
        let head = hex::decode("534C5A0400000020002E9969005786B000000000000000010FF512EE01020000").unwrap();
        let header = Header::parse(&head, u64::MAX).unwrap();
        assert_eq!((header.style, header.method, header.size), (Style::Xbox360, 4, 0x57_86B0));
        assert_eq!(header.payload.end.next_multiple_of(2048), 3_055_616);
    }
}
