//! `font0.tex` and `font1.tex`: two uploads that are read back as 4-bit pixels, and the widths of Latin glyphs.
//!
//! The low and the high two bits of a pixel belong to different sheets, so there are four, of 32 by 32 glyphs.

use discdig_core::media::{Part, Picture, Table};
use discdig_core::{
    Data, Evidence, Facts, Format, Layer, Media, Node, Opening, Result, Span, SpanKind, View, confirm, row,
};
use serde::Serialize;

use super::memory::{Buffer, Depth, Memory};

/// Two commands, which send the 15,360 rows of 16 bytes that follow as a picture.
const PACKET_HEADER: &[u8; 32] =
    b"\0\0\0\0\0\0\0\0\0\0\0\0\x01\x3C\0\x51\0\xBC\0\0\0\0\0\x08\0\0\0\0\0\0\0\0";
const HEADER: u64 = PACKET_HEADER.len() as u64;
const PIXELS: u64 = 320 * 192 * 4;
const PACKET: u64 = HEADER + PIXELS;
const WIDTHS: u64 = 2 * PACKET;
const MOST_WIDTHS: u64 = 256;
const GLYPH_WIDTH: u32 = 20;
const GLYPH_HEIGHT: u32 = 24;
const GLYPHS_EACH_WAY: u32 = 32;

pub static FONT: Format = Format {
    id: "xenosaga-font",
    name: "Xenosaga font",
    evidence: Evidence::RealFiles(
        "both fonts as XS1KOR has them, whose inked columns agree with their tables",
    ),
    views: &[
        View::new("sheets", "its four sheets of 1,024 glyphs, and the table of widths").by_default(),
        View::new("widths", "the first and last inked column of each proportional glyph"),
    ],
    sniff: |probe| probe.head.starts_with(PACKET_HEADER),
    open,
    ..Format::BASE
};

struct Font(Data);

fn open(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    confirm(opening.data.len() >= WIDTHS || opening.probe.has_extension("tex"))?;
    confirm(opening.data.slice(0, WIDTHS)?.array(PACKET)? == *PACKET_HEADER)?;
    Ok(Box::new(Font(opening.data.clone())))
}

impl Font {
    fn widths(&self) -> Data {
        self.0.clamped(WIDTHS, 2 * MOST_WIDTHS)
    }

    fn width_table(&self) -> Result<Table> {
        let widths = self.widths();
        let bytes = widths.read_all()?;
        let rows =
            bytes.as_chunks().0.iter().enumerate().map(|(slot, &[first, last])| row![slot, first, last]);
        Ok(Table::new(["slot", "first_column", "last_column"], rows))
    }

    /// White on black, which shows in any viewer. The game leaves black out.
    fn sheet(&self, number: u64) -> Result<Picture> {
        let mut memory = Memory::new();
        memory.upload(0, 5, 320, &self.0.read(number / 2 * PACKET + HEADER, PIXELS)?);
        let palette = std::array::from_fn(|index| {
            let grey = (index >> (number % 2 * 2) & 3) as u8 * 0x55;
            [grey, grey, grey, 255]
        });
        let buffer = Buffer { depth: Depth::Four, base: 0, width: 10 };
        let mut sheet = Picture::new(GLYPHS_EACH_WAY * GLYPH_WIDTH, GLYPHS_EACH_WAY * GLYPH_HEIGHT)?;
        sheet.rows_mut().enumerate().for_each(|(y, row)| memory.read(buffer, 0, y, &palette, row));
        Ok(sheet)
    }
}

impl Layer for Font {
    fn facts(&self, _: &Node) -> Result<Facts> {
        #[derive(Serialize)]
        struct About {
            glyph_width: u32,
            glyph_height: u32,
            proportional_glyphs: u64,
        }
        let proportional_glyphs = self.widths().len() / 2;
        Facts::of(&About { glyph_width: GLYPH_WIDTH, glyph_height: GLYPH_HEIGHT, proportional_glyphs })
    }

    fn spans(&self, _: &Node) -> Result<Vec<Span>> {
        let packet = |at| {
            [
                Span::new(SpanKind::Structure, "packet header", at, HEADER),
                Span::new(SpanKind::Content, "glyphs", at + HEADER, PIXELS),
            ]
        };
        let widths = Span::new(SpanKind::Structure, "widths", WIDTHS, self.widths().len());
        Ok([0, PACKET].into_iter().flat_map(packet).chain([widths]).collect())
    }

    fn render(&self, _: &Node, view: &str) -> Result<Media> {
        if view == "widths" {
            return Ok(self.width_table()?.into());
        }
        let sheets = (0..4).map(|number| Ok(Part::new(format!("sheet{number}"), self.sheet(number)?)));
        let mut parts = sheets.collect::<Result<Vec<_>>>()?;
        parts.push(Part::new("widths", self.width_table()?));
        Ok(parts.into())
    }
}
