//! Codebooks, kept as finished pixels.

use discdig_core::media::Rgba;

pub const BLACK: Rgba = [0, 0, 0, 255];
const IS_SPARSE: u8 = 1;
const IS_V1: u8 = 2;
const IS_GREY: u8 = 4;

/// Top left, top right, bottom left, bottom right.
pub type Entry = [Rgba; 4];

/// The pair that belongs to one strip position.
#[derive(Clone)]
#[repr(align(64))]
pub struct Codebooks {
    pub v1: [Entry; 256],
    pub v4: [Entry; 256],
}

impl Default for Codebooks {
    fn default() -> Self {
        Self { v1: [[BLACK; 4]; 256], v4: [[BLACK; 4]; 256] }
    }
}

impl Codebooks {
    /// Applies an element of `kind` 0x20 to 0x27. Entries that it does not reach stay as they were.
    #[inline(always)]
    pub fn update(&mut self, kind: u8, body: &[u8]) {
        let book = if kind & IS_V1 == 0 { &mut self.v4 } else { &mut self.v1 };
        match kind & IS_GREY {
            0 => load(book, kind, body, |[a, b, c, d, u, v]| colour([a, b, c, d], u as i8, v as i8)),
            _ => load(book, kind, body, |luma| colour(luma, 0, 0)),
        }
    }
}

#[inline(always)]
fn load<const N: usize>(
    book: &mut [Entry; 256],
    kind: u8,
    mut body: &[u8],
    convert: impl Fn([u8; N]) -> Entry,
) {
    for entries in book.as_chunks_mut::<32>().0 {
        let mut mask = u32::MAX;
        if kind & IS_SPARSE != 0 {
            let Some((word, rest)) = body.split_first_chunk() else { return };
            (mask, body) = (u32::from_be_bytes(*word).reverse_bits(), rest);
        }
        while mask != 0 {
            let Some((stored, rest)) = body.split_first_chunk() else { return };
            entries[mask.trailing_zeros() as usize] = convert(*stored);
            (mask, body) = (mask & (mask - 1), rest);
        }
    }
}

/// Cinepak's own colour space, which is not BT.601. The console rounds U/2 down and dithers to 15 bits; this
/// truncates and keeps 24, as FFmpeg does.
#[inline(always)]
fn colour(luma: [u8; 4], u: i8, v: i8) -> Entry {
    let (u, v) = (i16::from(u), i16::from(v));
    let shifts = [2 * v, -(u / 2) - v, 2 * u, 255];
    let mut entry = [[0; 4]; 4];
    for (index, channel) in entry.as_flattened_mut().iter_mut().enumerate() {
        *channel = (i16::from(luma[index / 4]) + shifts[index % 4]).clamp(0, 255) as u8;
    }
    entry
}
