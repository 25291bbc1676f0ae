//! TTD, the rectangles of the sprites in the texture before it.

use discdig_core::media::{Cell, Table};
use discdig_core::{
    Audit, Check, Error, Evidence, Facts, Format, Layer, Media, Node, Opening, Result, Span, SpanKind, View,
    row,
};
use serde::Serialize;

pub(super) static SPRITES: Format = Format {
    id: "aska-sprites",
    name: "ASKA sprite table (TTD)",
    evidence: Evidence::Inferred(
        "the header's length is unpublished, so the entries are taken from where their corners and sizes agree",
    ),
    views: &[View::new("sprites", "each sprite's rectangle, in pixels").by_default()],
    checks: &[&SIZE_AGREES],
    sniff: |probe| probe.head.starts_with(b"DTT\0"),
    open,
    ..Format::BASE
};

static SIZE_AGREES: Check = Check::habit(
    "aska-sprites.size-agrees",
    "a sprite's corners are as far apart as its width and height say",
);

const ENTRY: usize = 16;
const LONGEST_HEADER: usize = 256;

/// Left, top, right and bottom in quarter pixels; width, height, id and flags.
#[derive(Clone, Copy)]
struct Sprite([u16; 8]);

impl Sprite {
    /// The unit of the width and height is unpublished too, so it may be pixels or quarters.
    fn agrees(self) -> bool {
        let [left, top, right, bottom, width, height, ..] = self.0.map(i32::from);
        let spans =
            |unit: i32| (right - left - unit * width).abs() <= 4 && (bottom - top - unit * height).abs() <= 4;
        left < right && top < bottom && (spans(4) || spans(1))
    }
}

struct Sprites {
    start: usize,
    sprites: Vec<Sprite>,
}

fn open(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    let bytes = opening.data.read_all()?;
    let from = |start: usize| {
        let entries = bytes[start..].as_chunks::<ENTRY>().0.iter();
        entries
            .map(|entry| Sprite(std::array::from_fn(|field| u16::from_le_bytes(entry.as_chunks().0[field]))))
    };
    let agreeing = |start| from(start).filter(|sprite| sprite.agrees()).count();
    // Of the starts that do equally well, the last has no part of the header among its entries.
    let best = (4..bytes.len().min(LONGEST_HEADER + 1)).step_by(4).max_by_key(|&start| agreeing(start));
    let unread =
        || Error::unsupported("at no length of its header do most sprites agree with their own sizes");
    let start = best.filter(|&start| 2 * agreeing(start) > from(start).len()).ok_or_else(unread)?;
    Ok(Box::new(Sprites { start, sprites: from(start).collect() }))
}

impl Layer for Sprites {
    fn facts(&self, _: &Node) -> Result<Facts> {
        #[derive(Serialize)]
        struct Totals {
            sprites: usize,
            inferred_header_size: usize,
        }
        Facts::of(&Totals { sprites: self.sprites.len(), inferred_header_size: self.start })
    }

    fn spans(&self, _: &Node) -> Result<Vec<Span>> {
        Ok(vec![
            Span::new(SpanKind::Structure, "magic", 0, 4),
            Span::new(SpanKind::Content, "sprites", self.start as u64, (ENTRY * self.sprites.len()) as u64),
        ])
    }

    fn check(&self, _: &Node, audit: &mut Audit) -> Result<()> {
        for (index, sprite) in self.sprites.iter().enumerate() {
            audit.check(&SIZE_AGREES, sprite.agrees(), (self.start + ENTRY * index) as u64, || {
                format!("the corners of sprite {index} do not agree with its size")
            });
        }
        Ok(())
    }

    fn render(&self, _: &Node, _: &str) -> Result<Media> {
        let rows = self.sprites.iter().map(|&Sprite([corners @ .., width, height, id, flags])| {
            let [left, top, right, bottom] = corners.map(|quarters| f64::from(quarters) / 4.0);
            row![id, left, top, right, bottom, width, height, Cell::Hex(flags.into())]
        });
        Ok(Table::new(["id", "left", "top", "right", "bottom", "width", "height", "flags"], rows).into())
    }
}
