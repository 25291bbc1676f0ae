//! Windows Media movies, which lie whole among the objects of a ud file.

use discdig_core::{
    Data, Evidence, Facts, Finding, Format, Layer, Media, Node, Opening, ReadAt, Result, Span, SpanKind,
    View, confirm,
};
use serde::Serialize;

pub(super) static MOVIE: Format = Format {
    id: "wmv",
    name: "Windows Media movie",
    evidence: Evidence::Peer("the size and length of a movie that FFmpeg made; its streams are not read"),
    views: &[View::new("wmv", "the movie as it is").by_default().replacing_extension()],
    sniff: |probe| probe.head.starts_with(&MAGIC),
    open,
    ..Format::BASE
};

pub(crate) const MAGIC: [u8; 16] = 0x3026B275_8E66CF11_A6D900AA_0062CE6C_u128.to_be_bytes();
const FILE_PROPERTIES: [u8; 16] = 0xA1DCAB8C_47A9CF11_8EE400C0_0C205365_u128.to_be_bytes();

/// What the header says about the whole file.
#[derive(Serialize)]
pub(crate) struct Properties {
    #[serde(rename = "movie_size")]
    pub size: u64,
    #[serde(skip)]
    header_size: u64,
    packets: u64,
    seconds: f64,
}

impl Properties {
    pub fn read(movie: &Data) -> Result<Self> {
        let header: [u8; 30] = movie.array(0)?;
        let (mut offset, header_size) = (header.len() as u64, header.le_u64_at(16)?);
        for _ in 0..header.le_u32_at(24)?.min(256) {
            let part: [u8; 24] = movie.array(offset)?;
            if part.starts_with(&FILE_PROPERTIES) {
                let part: [u8; 88] = movie.array(offset)?;
                // The playing time, in tenths of a microsecond, includes the preroll, in milliseconds.
                let milliseconds = (part.le_u64_at(64)? / 10_000).saturating_sub(part.le_u64_at(80)?);
                let (size, packets) = (part.le_u64_at(40)?, part.le_u64_at(56)?);
                return Ok(Self { size, header_size, packets, seconds: milliseconds as f64 / 1000.0 });
            }
            offset = offset.saturating_add(part.le_u64_at(16)?);
            confirm(offset < header_size)?;
        }
        Err(discdig_core::Error::mismatch())
    }
}

struct Movie {
    data: Data,
    properties: Properties,
}

fn open(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    let properties = Properties::read(opening.data)?;
    if let Err(error) = opening.data.slice(0, properties.size) {
        opening.report(Finding::from_error(MOVIE.id, &error));
    }
    Ok(Box::new(Movie { data: opening.data.clone(), properties }))
}

impl Layer for Movie {
    fn facts(&self, _: &Node) -> Result<Facts> {
        Facts::of(&self.properties)
    }

    fn spans(&self, _: &Node) -> Result<Vec<Span>> {
        let Properties { size, header_size, .. } = self.properties;
        Ok(vec![
            Span::new(SpanKind::Structure, "header", 0, header_size),
            Span::new(SpanKind::Content, "packets and index", header_size, size.saturating_sub(header_size)),
        ])
    }

    fn render(&self, _: &Node, _: &str) -> Result<Media> {
        Ok(Media::File { extension: "wmv", data: self.data.clone() })
    }
}
