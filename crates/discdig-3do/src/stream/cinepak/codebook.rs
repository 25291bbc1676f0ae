//! Codebooks, kept as finished pixels.

use discdig_core::media::Rgba;
use fearless_simd::prelude::*;
use fearless_simd::{i16x8, u16x8, u32x4, u64x2};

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
    pub fn update(&mut self, simd: impl Simd, kind: u8, body: &[u8]) {
        let book = if kind & IS_V1 == 0 { &mut self.v4 } else { &mut self.v1 };
        match kind & IS_GREY {
            0 => load(
                book,
                kind,
                body,
                #[inline(always)]
                |[a, b, c, d, u, v]| colour(simd, [a, b, c, d], u as i8, v as i8),
            ),
            _ => load(
                book,
                kind,
                body,
                #[inline(always)]
                |luma| colour(simd, luma, 0, 0),
            ),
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
fn colour<S: Simd>(simd: S, luma: [u8; 4], u: i8, v: i8) -> Entry {
    let (u, v) = (i16::from(u), i16::from(v));
    let shifts = [2 * v, -(u / 2) - v, 2 * u, 255];
    let pair = |first: u8, second: u8| {
        let spread = |luma: u8| u64::from(luma) * 0x0001_0001_0001_0001;
        let lumas: i16x8<S> = u64x2::simd_from(simd, [spread(first), spread(second)]).bitcast();
        let sums = lumas + i16x8::from_fn(simd, |lane| shifts[lane % 4]);
        sums.max(0).min(255).bitcast::<u16x8<S>>()
    };
    let pixels: u32x4<S> = pair(luma[0], luma[1]).narrow(pair(luma[2], luma[3])).bitcast();
    pixels.to_array().map(u32::to_ne_bytes)
}
