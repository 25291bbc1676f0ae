//! The films, as far as they are understood: a dictionary of blocks, and the first frame drawn from it.
//!
//! Read in the same way, later frames decay, so they are left unknown.

use std::collections::BTreeMap;

use discdig_core::media::{Part, Picture};
use discdig_core::{
    Cursor, Data, Error, Evidence, Facts, Finding, Format, Layer, Media, Node, Opening, ReadAt, Result, Span,
    SpanKind, View, confirm,
};
use serde::Serialize;

use crate::pictures::colour::{self, CLEAR};
use crate::pictures::sheet::Sheet;

const HEADER: usize = 20;
/// A block is this many pixels each way.
const SIDE: u32 = 4;
const DEFINE: u16 = 0xFFFF;
/// Codes that draw nothing, and whose meaning is unknown.
const UNKNOWN_CODES: [u16; 2] = [0, 0xFFFD];
const MOST_BLOCKS_ACROSS: u32 = 256;
/// Enough to define every entry twice and then draw the largest frame.
const LONGEST_OPENING: u64 = 5 << 20;

pub(crate) static FORMAT: Format = Format {
    id: "crash-video",
    name: "Crash 'n Burn film, partly understood",
    evidence: Evidence::Inferred(
        "a published partial decoder, whose frames after the first decay; no real file was read",
    ),
    views: &[View::new("partial", "the first frame and the opening dictionary; the rest is not understood")
        .by_default()],
    sniff: |probe| {
        let word = |index: usize| probe.head.be_u32_at(4 * index).ok();
        [0, 1, 2, 4].map(word) == [0, SIDE, SIDE, 2].map(Some)
            && probe.head.be_u16_at(HEADER).is_ok_and(|code| code == DEFINE)
    },
    open,
    ..Format::BASE
};

struct Video(Data);

/// The stream up to the end of its first frame.
struct Start {
    dictionary: BTreeMap<u16, Picture>,
    frame: Picture,
    /// Where the opening definitions end, and where the frame does.
    ends: [u64; 2],
}

#[derive(Serialize)]
struct VideoFacts {
    partial: bool,
    first_frame_width: u32,
    first_frame_height: u32,
    dictionary_size: u32,
    blocks_defined: usize,
}

fn open(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    confirm(opening.data.len() > HEADER as u64)?;
    let message = "only the dictionary and the first frame of this film are understood";
    opening.report(Finding::unsupported("crash-video.partial", message));
    Ok(Box::new(Video(opening.data.clone())))
}

/// Reads the definitions at the cursor. A block's odd rows run from right to left.
fn define(cursor: &mut Cursor<'_>, dictionary: &mut BTreeMap<u16, Picture>) -> Result<()> {
    while cursor.rest().starts_with(&DEFINE.to_be_bytes()) {
        cursor.skip(2)?;
        let entry = cursor.be_u16()?;
        let mut block = Picture::new(SIDE, SIDE)?;
        for pixel in block.pixels_mut() {
            *pixel = colour::opaque(cursor.be_u16()?);
        }
        block.rows_mut().skip(1).step_by(2).for_each(<[_]>::reverse);
        dictionary.insert(entry, block);
    }
    Ok(())
}

impl Video {
    fn start(&self) -> Result<Start> {
        let bytes = self.0.read_up_to(0, LONGEST_OPENING)?;
        let mut cursor = Cursor::at(&bytes, HEADER);
        let mut dictionary = BTreeMap::new();
        define(&mut cursor, &mut dictionary)?;
        let grid_at = cursor.position() as u64;
        let [one, across, down] = [cursor.be_u32()?, cursor.be_u32()?, cursor.be_u32()?];
        if one != 1 || ![across, down].iter().all(|side| (1..=MOST_BLOCKS_ACROSS).contains(side)) {
            return Err(Error::unsupported("no grid of blocks follows the opening dictionary").at(grid_at));
        }
        let mut frame = Picture::new(across * SIDE, down * SIDE)?;
        for cell in 0..across * down {
            define(&mut cursor, &mut dictionary)?;
            let code = cursor.be_u16()?;
            if let Some(block) = dictionary.get(&code).filter(|_| !UNKNOWN_CODES.contains(&code)) {
                frame.paste(block, cell % across * SIDE, cell / across * SIDE);
            }
        }
        Ok(Start { dictionary, frame, ends: [grid_at, cursor.position() as u64] })
    }
}

impl Layer for Video {
    fn facts(&self, _node: &Node) -> Result<Facts> {
        let Start { dictionary, frame, .. } = self.start()?;
        Facts::of(&VideoFacts {
            partial: true,
            first_frame_width: frame.width(),
            first_frame_height: frame.height(),
            dictionary_size: u32::from_be_bytes(self.0.array(12)?),
            blocks_defined: dictionary.len(),
        })
    }

    fn spans(&self, _node: &Node) -> Result<Vec<Span>> {
        let (header, [dictionary_end, frame_end]) = (HEADER as u64, self.start()?.ends);
        Ok(vec![
            Span::new(SpanKind::Structure, "header", 0, header),
            Span::new(SpanKind::Content, "opening dictionary", header, dictionary_end - header),
            Span::new(SpanKind::Content, "first frame", dictionary_end, frame_end - dictionary_end),
        ])
    }

    fn render(&self, _node: &Node, _view: &str) -> Result<Media> {
        let Start { dictionary, frame, .. } = self.start()?;
        let count = dictionary.len();
        let blocks =
            Sheet::square(count, [SIDE; 2], 1).draw(count, CLEAR, dictionary.into_values().map(Ok))?;
        Ok(vec![Part::new("partial-first-frame", frame), Part::new("partial-dictionary", blocks)].into())
    }
}
