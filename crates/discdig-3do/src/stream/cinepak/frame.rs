//! The structure of a frame: a header, then strips, each of codebook and vector elements.

use std::ops::Range;

use discdig_core::ReadAt;

use super::vectors::{self, Count, Mode};

const HEADER_LEN: usize = 10;
/// FFmpeg's limit; the console has room for two.
const MAX_STRIPS: usize = 32;
const ELEMENT_HEADER: usize = 4;
const STRIP_RECTANGLE: usize = 8;
/// The dummy element with which the 3DO's tools align the strips.
const ALIGNMENT: [u8; 6] = [0xFE, 0, 0, 6, 0, 0];

/// What a frame is made of, in the order in which it takes effect.
pub enum Step<'a> {
    /// The strip of this index begins with a copy of the codebooks of the one before.
    Inherit(usize),
    Codebook {
        strip: usize,
        kind: u8,
        body: &'a [u8],
    },
    /// `top` is a row of pixels, and `blocks` counts the strip's 4 × 4 blocks.
    Vectors {
        strip: usize,
        top: usize,
        blocks: usize,
        mode: Mode,
        body: &'a [u8],
    },
}

/// Steps through a run of elements. One that overruns is cut short, and is the last.
struct Elements<'a> {
    frame: &'a [u8],
    rest: Range<usize>,
    fault: Option<usize>,
}

impl Iterator for Elements<'_> {
    type Item = (u8, Range<usize>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let Range { start, end } = self.rest;
        let word = u32::from_be_bytes(*self.frame[start..end].first_chunk()?);
        let len = (word & 0xFF_FFFF) as usize;
        if len < ELEMENT_HEADER || len > end - start {
            self.rest.start = end;
            // Zeros after the last element are padding.
            self.fault = (word != 0).then_some(start);
        } else {
            self.rest.start += len;
        }
        (len >= ELEMENT_HEADER).then_some(((word >> 24) as u8, start + ELEMENT_HEADER..self.rest.start))
    }
}

/// Passes each step of `frame` to `each`, for a picture of `columns` by `rows` blocks. Returns the offset of
/// the first element that does not fit in what holds it.
#[inline(always)]
pub fn walk<'a>(
    frame: &'a [u8],
    columns: usize,
    rows: usize,
    mut each: impl FnMut(Step<'a>),
) -> Option<usize> {
    let Some(&[flags, .., high, low]) = frame.first_chunk::<HEADER_LEN>() else {
        // An empty frame holds the picture.
        return (!frame.is_empty()).then_some(0);
    };
    let declared = usize::from(u16::from_be_bytes([high, low]));
    let mut elements = Elements { frame, rest: HEADER_LEN..frame.len(), fault: None };
    let (mut top, mut fault) = (0, None);
    let strips = elements.by_ref().filter(|(kind, _)| matches!(kind, 0x10 | 0x11));
    for (strip, (_, body)) in strips.take(declared.min(MAX_STRIPS)).enumerate() {
        let rectangle = &frame[body.clone()];
        let (Ok(first), Ok(last), Ok(_)) =
            (rectangle.be_u16_at(0), rectangle.be_u16_at(4), rectangle.be_u16_at(6))
        else {
            return Some(body.start - ELEMENT_HEADER);
        };
        let height = usize::from(last.saturating_sub(first));
        let blocks = columns * height.div_ceil(4).min((rows * 4).saturating_sub(top) / 4);
        if strip > 0 && flags & 1 == 0 {
            each(Step::Inherit(strip));
        }
        let mut parts = Elements { frame, rest: body.start + STRIP_RECTANGLE..body.end, fault: None };
        for (kind, body) in parts.by_ref() {
            let body = &frame[body];
            if let Some(mode) = Mode::of(kind) {
                each(Step::Vectors { strip, top, blocks, mode, body });
                break;
            } else if let 0x20..=0x27 = kind {
                each(Step::Codebook { strip, kind, body });
            }
        }
        fault = fault.or(parts.fault);
        top += height;
    }
    fault.or(elements.fault)
}

/// The bookkeeping of one frame.
pub struct Inspection {
    /// The 4 × 4 blocks of the picture.
    pub blocks: usize,
    pub coded: usize,
    /// Those that it keeps from the frame before.
    pub skipped: usize,
    /// The offset of an element that does not fit in what holds it.
    pub fault: Option<usize>,
}

impl Inspection {
    pub(super) fn new(blocks: usize, Count { passed, coded }: Count, fault: Option<usize>) -> Self {
        Self { blocks, coded, skipped: passed - coded, fault }
    }

    /// Whether it paints every block, so that no earlier picture shows through.
    pub fn is_key(&self) -> bool {
        self.coded == self.blocks
    }
}

/// Accounts for the blocks of `frame` without drawing them.
pub fn inspect(frame: &[u8], width: u32, height: u32) -> Inspection {
    let (columns, rows) = (width.div_ceil(4) as usize, height.div_ceil(4) as usize);
    let mut count = Count::default();
    let fault = walk(frame, columns, rows, |step| {
        if let Step::Vectors { blocks, mode, body, .. } = step {
            count += vectors::count(mode, body, blocks);
        }
    });
    Inspection::new(columns * rows, count, fault)
}

/// How many bytes [`standardise`] removes from the frame that begins with `head`.
pub fn alignment_len(head: &[u8]) -> usize {
    match head.get(HEADER_LEN..) {
        Some(elements) if elements.len() >= ALIGNMENT.len() && elements.starts_with(&ALIGNMENT[..4]) => {
            ALIGNMENT.len()
        }
        _ => 0,
    }
}

/// Makes a 3DO frame into one that any Cinepak decoder takes: no dummy element, and a true length.
pub fn standardise(frame: &mut Vec<u8>) {
    if frame.len() >= HEADER_LEN {
        frame.drain(HEADER_LEN..HEADER_LEN + alignment_len(frame));
        let len = (frame.len() as u32).to_be_bytes();
        frame[1..4].copy_from_slice(&len[1..]);
    }
}
