//! The state that lasts from frame to frame: the picture, and each strip position's codebooks.

use discdig_core::Result;
use discdig_core::media::{Picture, Rgba};
use fearless_simd::{Level, Simd, dispatch};

use super::codebook::{BLACK, Codebooks};
use super::frame::{self, Inspection, Step};
use super::vectors::{self, Count, Mode};

/// One row of a block.
type Quad = [Rgba; 4];

pub struct Decoder {
    /// The picture, rounded up to whole blocks.
    canvas: Picture,
    /// The picture at its own size, where that is smaller.
    cropped: Option<Picture>,
    strips: Vec<Codebooks>,
    /// For each block of a strip, its first quad, counted from the strip's top.
    corners: Vec<u32>,
}

impl Decoder {
    pub fn new(width: u32, height: u32) -> Result<Self> {
        let picture = Picture::new(width, height)?;
        let (columns, rows) = (width.div_ceil(4), height.div_ceil(4));
        let (mut canvas, cropped) = match (columns * 4, rows * 4) {
            size if size == (width, height) => (picture, None),
            (width, height) => (Picture::new(width, height)?, Some(picture)),
        };
        canvas.pixels_mut().fill(BLACK);
        let corners = (0..rows).flat_map(|row| (0..columns).map(move |column| row * 4 * columns + column));
        Ok(Self { canvas, cropped, strips: Vec::new(), corners: corners.collect() })
    }

    /// Applies a frame, as far as its data goes.
    pub fn draw(&mut self, frame: &[u8]) -> Inspection {
        dispatch!(Level::new(), simd => self.apply(simd, frame, true))
    }

    /// Applies only a frame's codebooks, which is enough if a key frame comes before the next picture.
    pub fn pass(&mut self, frame: &[u8]) {
        dispatch!(Level::new(), simd => self.apply(simd, frame, false));
    }

    pub fn picture(&mut self) -> &Picture {
        let Some(cropped) = &mut self.cropped else { return &self.canvas };
        for (row, whole) in cropped.rows_mut().zip(self.canvas.rows_mut()) {
            row.copy_from_slice(&whole[..row.len()]);
        }
        cropped
    }

    #[inline(always)]
    fn apply(&mut self, simd: impl Simd, frame: &[u8], draws: bool) -> Inspection {
        let (columns, rows) = (self.canvas.width() as usize / 4, self.canvas.height() as usize / 4);
        let quads = self.canvas.pixels_mut().as_chunks_mut().0;
        let mut count = Count::default();
        let fault = frame::walk(
            frame,
            columns,
            rows,
            #[inline(always)]
            |step| match step {
                Step::Inherit(strip) => {
                    let before = codebooks(&mut self.strips, strip - 1).clone();
                    *codebooks(&mut self.strips, strip) = before;
                }
                Step::Codebook { strip, kind, body } => {
                    codebooks(&mut self.strips, strip).update(simd, kind, body)
                }
                Step::Vectors { strip, top, blocks: blocks @ 1.., mode, body } if draws => {
                    let strip = Strip {
                        quads: &mut quads[top * columns..],
                        columns,
                        corners: &self.corners[..blocks],
                        books: codebooks(&mut self.strips, strip),
                    };
                    count += strip.paint(mode, body);
                }
                Step::Vectors { .. } => {}
            },
        );
        Inspection::new(columns * rows, count, fault)
    }
}

fn codebooks(strips: &mut Vec<Codebooks>, strip: usize) -> &mut Codebooks {
    if strips.len() <= strip {
        strips.resize_with(strip + 1, Codebooks::default);
    }
    &mut strips[strip]
}

struct Strip<'a> {
    quads: &'a mut [Quad],
    columns: usize,
    corners: &'a [u32],
    books: &'a Codebooks,
}

impl Strip<'_> {
    #[inline(always)]
    fn paint(self, mode: Mode, body: &[u8]) -> Count {
        let Self { quads, columns, corners, books } = self;
        let mut put = |block: usize, rows: [Quad; 4]| {
            let corner = corners[block] as usize;
            for (index, row) in rows.into_iter().enumerate() {
                quads[corner + index * columns] = row;
            }
        };
        vectors::for_each_group(
            mode,
            body,
            corners.len(),
            #[inline(always)]
            |group| {
                group.for_each(
                    group.v1,
                    #[inline(always)]
                    |block, [index]| {
                        let [a, b, c, d] = books.v1[usize::from(index)];
                        put(block, [[a, a, b, b], [a, a, b, b], [c, c, d, d], [c, c, d, d]]);
                    },
                );
                group.for_each(
                    group.v4,
                    #[inline(always)]
                    |block, indexes: [u8; 4]| {
                        let [a, b, c, d] = indexes.map(|index| &books.v4[usize::from(index)]);
                        let top = |left: &Quad, right: &Quad| [left[0], left[1], right[0], right[1]];
                        let bottom = |left: &Quad, right: &Quad| [left[2], left[3], right[2], right[3]];
                        put(block, [top(a, b), bottom(a, b), top(c, d), bottom(c, d)]);
                    },
                );
            },
        )
    }
}
