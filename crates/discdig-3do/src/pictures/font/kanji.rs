//! `Kanji16.4`, the system's Japanese font: narrow and wide glyphs of plain 4-bit coverage.

use discdig_core::media::{Part, Picture};
use discdig_core::{
    Data, Error, Evidence, Facts, Format, Layer, Media, Node, Opening, ReadAt, Result, Span, SpanKind, View,
};
use serde::Serialize;

use super::{INK, MARGIN, PAPER, blend};
use crate::pictures::colour::bits_at;
use crate::pictures::sheet::Sheet;

const HEADER: usize = 100;
const DEPTH: u32 = 4;

pub(crate) static FORMAT: Format = Format {
    id: "jfnt",
    name: "3DO Japanese system font",
    evidence: Evidence::Inferred("from the one known file, whose sheets were looked at"),
    views: &[View::new("sheet", "the narrow glyphs and the wide ones, in stored order").by_default()],
    sniff: |probe| {
        probe.head.starts_with(b"JFNT") && probe.head.be_u32_at(36).is_ok_and(|depth| depth == DEPTH)
    },
    open,
    ..Format::BASE
};

#[derive(Serialize)]
struct KanjiFont {
    width: u32,
    height: u32,
    narrow_glyphs: u32,
    wide_glyphs: u32,
    #[serde(skip)]
    sets: [GlyphSet; 2],
}

struct GlyphSet {
    name: &'static str,
    sheet: Sheet,
    offset: u64,
    data: Data,
}

fn open(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    let header = opening.data.array::<HEADER>(0)?;
    let [width, height] = [header.be_u32_at(28)?, header.be_u32_at(32)?];
    if !(4..=64).contains(&width) || width % 4 != 0 || !(1..=64).contains(&height) {
        return Err(Error::damaged(28, format!("the font declares glyphs of {width}x{height}")));
    }
    let [narrow_glyphs, wide_glyphs] = [header.be_u32_at(64)?, header.be_u32_at(68)?];
    let set = |name, columns, width: u32, count: u32, field| {
        let offset = u64::from(header.be_u32_at(field)?);
        let data = opening.data.slice(offset, u64::from(count) * u64::from(width * height * DEPTH / 8))?;
        Ok::<_, Error>(GlyphSet {
            name,
            sheet: Sheet { columns, cell: [width, height], gap: 1 },
            offset,
            data,
        })
    };
    // At 94 to a row the wide glyphs are the chart of JIS X 0208: rows 1 to 8, then 16 to 84.
    let sets = [set("narrow", 16, width / 2, narrow_glyphs, 88)?, set("wide", 94, width, wide_glyphs, 92)?];
    Ok(Box::new(KanjiFont { width, height, narrow_glyphs, wide_glyphs, sets }))
}

impl GlyphSet {
    fn draw(&self) -> Result<Part> {
        let ([width, height], bytes) = (self.sheet.cell, self.data.read_all()?);
        let shades: [_; 16] = std::array::from_fn(|coverage| blend(INK, PAPER, coverage as u8, 15));
        let glyphs = bytes.chunks_exact((width * height * DEPTH / 8) as usize).map(|glyph| {
            let mut picture = Picture::new(width, height)?;
            for (index, out) in picture.pixels_mut().iter_mut().enumerate() {
                *out = shades[usize::from(bits_at(glyph, index * DEPTH as usize, DEPTH as usize))];
            }
            Ok(picture)
        });
        Ok(Part::new(self.name, self.sheet.draw(glyphs.len(), MARGIN, glyphs)?))
    }
}

impl Layer for KanjiFont {
    fn facts(&self, _node: &Node) -> Result<Facts> {
        Facts::of(self)
    }

    fn spans(&self, _node: &Node) -> Result<Vec<Span>> {
        let header = Span::new(SpanKind::Structure, "header", 0, self.sets[0].offset);
        let glyphs = |set: &GlyphSet| {
            Span::new(SpanKind::Content, format!("{} glyphs", set.name), set.offset, set.data.len())
        };
        Ok([header].into_iter().chain(self.sets.iter().map(glyphs)).collect())
    }

    fn render(&self, _node: &Node, _view: &str) -> Result<Media> {
        self.sets.iter().map(GlyphSet::draw).collect::<Result<Vec<_>>>().map(Media::from)
    }
}
