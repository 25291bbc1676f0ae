//! A JPEG, which is an open format already: it is measured, and converts to itself.

use discdig_core::{
    Data, Error, Evidence, Facts, Format, Layer, Media, Node, Opening, ReadAt, Result, Span, SpanKind, View,
};
use serde::Serialize;

const START: &[u8] = b"\xFF\xD8\xFF";

pub static JPEG: Format = Format {
    id: "jpeg",
    name: "JPEG picture",
    evidence: Evidence::RealFiles("the pictures of Xenosaga's 326 mails and database pages"),
    views: &[View::new("picture", "the picture, as it is stored").by_default().replacing_extension()],
    sniff: |probe| probe.head.starts_with(START),
    open,
    ..Format::BASE
};

#[derive(Serialize)]
pub struct Extent {
    width: u16,
    height: u16,
    /// Up to and with the end marker.
    #[serde(skip)]
    pub len: usize,
}

/// Walks the segments of the picture at the start of `bytes`. A search for the end marker would stop at that of
/// a thumbnail.
pub fn measure(bytes: &[u8]) -> Result<Extent> {
    if !bytes.starts_with(START) {
        return Err(Error::damaged(0, "no JPEG begins here"));
    }
    let mut extent = Extent { width: 0, height: 0, len: 2 };
    loop {
        let skipped = bytes.get(extent.len..).and_then(|rest| memchr::memchr(0xFF, rest));
        let at =
            extent.len + skipped.ok_or_else(|| Error::damaged(bytes.len() as u64, "the JPEG has no end"))?;
        let marker = bytes.u8_at(at + 1)?;
        extent.len = match marker {
            0xD9 => return Ok(Extent { len: at + 2, ..extent }),
            0xFF => at + 1,
            // Inside coded data, or with no length.
            0x00 | 0x01 | 0xD0..=0xD8 => at + 2,
            _ => at + 2 + usize::from(bytes.be_u16_at(at + 2)?),
        };
        if matches!(marker, 0xC0..=0xCF) && !matches!(marker, 0xC4 | 0xC8 | 0xCC) {
            (extent.height, extent.width) = (bytes.be_u16_at(at + 5)?, bytes.be_u16_at(at + 7)?);
        }
    }
}

struct Jpeg {
    data: Data,
    extent: Extent,
}

fn open(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    // Three bytes are weak evidence, unless the name agrees.
    let is_claimed = opening.is_named || ["jpg", "jpeg"].iter().any(|name| opening.probe.has_extension(name));
    match measure(&opening.data.read_up_to(0, discdig_core::limits::IN_MEMORY)?) {
        Ok(extent) if extent.width > 0 => Ok(Box::new(Jpeg { data: opening.data.clone(), extent })),
        Err(error) if is_claimed => Err(error),
        _ => Err(Error::mismatch()),
    }
}

impl Layer for Jpeg {
    fn facts(&self, _: &Node) -> Result<Facts> {
        Facts::of(&self.extent)
    }

    fn spans(&self, _: &Node) -> Result<Vec<Span>> {
        Ok(vec![Span::new(SpanKind::Content, "picture", 0, self.extent.len as u64)])
    }

    fn render(&self, _: &Node, _: &str) -> Result<Media> {
        Ok(Media::File { extension: "jpg", data: self.data.clamped(0, self.extent.len as u64) })
    }
}
