//! Opaque rasters that go straight to the display, apart from any file that holds them.

pub(crate) mod order;
pub(super) mod vdl;

use std::sync::Arc;

use discdig_core::media::{Picture, Rgba};
use discdig_core::{Data, Error, Result};

use self::order::{Candidate, Order};
use self::vdl::ColourTables;
use super::colour::{self, bits_at};

/// One raster.
#[derive(Clone)]
pub(crate) struct Screen {
    pub width: u32,
    pub height: u32,
    /// Up to 8, indexes; 16, 5-5-5; 24, a byte for each channel; 32, z24.
    pub depth: u32,
    /// Bytes in a row.
    pub stride: u64,
    /// The orders that it may be in. Where there are several, they are measured.
    pub orders: Vec<Order>,
    pub pixels: Data,
    pub palette: Option<Arc<[Rgba]>>,
    pub tables: Option<ColourTables>,
}

impl Screen {
    /// A raster with no gap between its rows, at the start of `pixels`.
    pub fn new([width, height]: [u32; 2], depth: u32, orders: &[Order], pixels: &Data) -> Self {
        let stride = (u64::from(width) * u64::from(depth)).div_ceil(8);
        let orders = orders.to_vec();
        Self { width, height, depth, stride, orders, pixels: pixels.clone(), palette: None, tables: None }
    }

    /// How many bytes it needs.
    pub fn stored_len(&self) -> u64 {
        self.stride.saturating_mul(self.height.into())
    }

    pub fn is_indexed(&self) -> bool {
        self.depth <= 8
    }

    /// How many of its rows are there.
    pub fn whole_rows(&self) -> u32 {
        match self.pixels.len() / self.stride.max(1) {
            rows if rows >= self.height.into() => self.height,
            rows if self.orders == [Order::Linear] => rows as u32,
            rows => rows as u32 & !1,
        }
    }

    /// Draws the rows that are there, and says in which order.
    pub fn draw(&self) -> Result<(Picture, Order)> {
        let stored = self.stored()?;
        let (picture, order) = match self.orders[..] {
            [] | [Order::Linear] => (stored, Order::Linear),
            [order] => (order.arrange(&stored)?, order),
            _ => {
                let Candidate { picture, order, .. } =
                    order::likeliest(&stored, &self.orders, self.depth == 16)?;
                (picture, order)
            }
        };
        Ok((self.finish(picture)?, order))
    }

    /// Every order tried, the smoothest first.
    pub fn candidates(&self) -> Result<Vec<Candidate>> {
        let finish =
            |candidate: Candidate| Ok(Candidate { picture: self.finish(candidate.picture)?, ..candidate });
        order::rank(&self.stored()?, &Order::ALL)?.into_iter().map(finish).collect()
    }

    /// The pixels in the order in which they are stored, with any padding at the end of each row.
    fn stored(&self) -> Result<Picture> {
        let (rows, depth) = (self.whole_rows(), self.depth as usize);
        if rows == 0 || self.width == 0 {
            return Err(Error::damaged(0, "the picture's data ends before its first rows do"));
        }
        let width = if depth == 16 { u32::try_from(self.stride / 2).unwrap_or(u32::MAX) } else { self.width };
        let mut picture = Picture::new(width, rows)?;
        let bytes = self.pixels.read(0, self.stride * u64::from(rows))?;
        let entry = |index: usize| {
            let own = self.palette.as_ref().and_then(|palette| palette.get(index));
            own.copied().unwrap_or_else(|| colour::grey(index, 1 << depth))
        };
        let table: Vec<_> = (0..if self.is_indexed() { 1 << depth } else { 0 }).map(entry).collect();
        for (out, row) in picture.rows_mut().zip(bytes.chunks_exact(self.stride as usize)) {
            match depth {
                16 => fill(
                    out,
                    row.as_chunks().0.iter().map(|&pixel| colour::opaque(u16::from_be_bytes(pixel))),
                ),
                24 => fill(out, colour::triples(row)),
                32 => fill(out, row.as_chunks().0.iter().map(|&pixel| z24(pixel))),
                _ => fill(out, (0..).map(|x| table[usize::from(bits_at(row, x * depth, depth))])),
            }
        }
        Ok(picture)
    }

    fn finish(&self, mut picture: Picture) -> Result<Picture> {
        if picture.width() > self.width {
            let padded = picture;
            picture = Picture::new(self.width, padded.height())?;
            picture.paste(&padded, 0, 0);
        }
        if let Some(tables) = self.tables.as_ref().filter(|_| self.depth == 16) {
            tables.apply(&mut picture)?;
        }
        Ok(picture)
    }
}

fn fill(row: &mut [Rgba], pixels: impl Iterator<Item = Rgba>) {
    row.iter_mut().zip(pixels).for_each(|(out, pixel)| *out = pixel);
}

/// 24-bit colour as two 5-5-5 words, which the display blends: a coarse level counted down, and a fine one.
fn z24([a, b, c, d]: [u8; 4]) -> Rgba {
    let [coarse, fine] = [[a, b], [c, d]].map(|word| colour::channels(u16::from_be_bytes(word)));
    let [red, green, blue] = [0, 1, 2].map(|channel| match (coarse[channel], fine[channel]) {
        (coarse, fine @ ..8) => (8 * (31 - coarse) + fine) as u8,
        (coarse, fine) => (8 * (46 - coarse) + fine - 8).min(255) as u8,
    });
    [red, green, blue, 255]
}
