//! From the Xbox 360's tiled, big-endian elements to pixels.

use discdig_core::Result;
use discdig_core::media::{Picture, Rgba};

use super::header::TILE;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Coding {
    Argb4444,
    Argb8888,
    Dxt1,
    Dxt3,
    Dxt5,
}

impl Coding {
    pub fn of(format: u32) -> Option<Self> {
        Some(match format {
            0x46 => Self::Argb4444,
            0x48 => Self::Argb8888,
            0x50 => Self::Dxt1,
            0x52 => Self::Dxt3,
            0x54 => Self::Dxt5,
            _ => return None,
        })
    }

    /// The pixels along one side of an element.
    pub fn side(self) -> usize {
        if matches!(self, Self::Argb4444 | Self::Argb8888) { 1 } else { 4 }
    }

    /// The bytes in an element.
    pub fn bytes(self) -> usize {
        match self {
            Self::Argb4444 => 2,
            Self::Argb8888 => 4,
            Self::Dxt1 => 8,
            Self::Dxt3 | Self::Dxt5 => 16,
        }
    }
}

/// Where element (`x`, `y`) begins in a level with so many `tiles` to a row.
#[inline(always)]
fn address(x: usize, y: usize, tiles: usize, bytes: usize) -> usize {
    let tile = y / TILE * tiles + x / TILE;
    let linear = (64 * tile + 8 * (y / 2 % 8) + x % 8) * bytes;
    let from_linear = (linear & 0xF) | (linear & 0x10) << 1 | (linear & 0xE0) << 3 | (linear >> 8) << 12;
    from_linear | (y & 1) << 4 | (x >> 3 & 1) << 6 | ((x >> 4 ^ y >> 3) & 1) << 7 | (y >> 4 & 1) << 11
}

/// One level. Its `bytes` are whole pages that hold every tile which the picture touches.
pub(super) struct Level<'a> {
    pub bytes: &'a [u8],
    pub coding: Coding,
    pub pitch: usize,
    pub width: usize,
    pub height: usize,
}

impl Level<'_> {
    /// The first element of a small picture that shares its tile with the smaller levels. The console then
    /// moves it 16 pixels along and leaves the corner blank; no flag is known that says so.
    pub fn displacement(&self) -> Option<[usize; 2]> {
        let (side, bytes) = (self.coding.side(), self.coding.bytes());
        let is_blank = |x, y| {
            let start = address(x, y, self.pitch / bytes / TILE, bytes);
            self.bytes[start..start + bytes].iter().all(|&byte| byte == 0)
        };
        let [left, top] = if self.width > self.height { [0, 16 / side] } else { [16 / side, 0] };
        let is_row_blank = |y| (0..self.width.div_ceil(side)).all(|x| is_blank(left + x, top + y));
        let is_moved = self.width.min(self.height) <= 16
            && is_blank(0, 0)
            && !(0..self.height.div_ceil(side)).all(is_row_blank);
        is_moved.then_some([left, top])
    }

    pub fn decode(&self) -> Result<Picture> {
        match self.coding {
            Coding::Argb4444 => {
                self.draw(|[ar, gb]| [[[ar & 15, gb >> 4, gb & 15, ar >> 4].map(|nibble| 17 * nibble)]])
            }
            Coding::Argb8888 => self.draw(|[a, r, g, b]| [[[r, g, b, a]]]),
            Coding::Dxt1 => self.draw(|bytes: [u8; 8]| block(bytes, bcdec_rs::bc1)),
            Coding::Dxt3 => self.draw(|bytes: [u8; 16]| block(bytes, bcdec_rs::bc2)),
            Coding::Dxt5 => self.draw(|bytes: [u8; 16]| block(bytes, bcdec_rs::bc3)),
        }
    }

    fn draw<const BYTES: usize, const SIDE: usize>(
        &self,
        decode: impl Fn([u8; BYTES]) -> [[Rgba; SIDE]; SIDE],
    ) -> Result<Picture> {
        let mut picture = Picture::new(self.width as u32, self.height as u32)?;
        let ([left, top], tiles) = (self.displacement().unwrap_or_default(), self.pitch / BYTES / TILE);
        let elements = self.bytes.as_chunks::<BYTES>().0;
        for (y, band) in picture.pixels_mut().chunks_mut(SIDE * self.width).enumerate() {
            let rows = band.len() / self.width;
            for x in 0..self.width.div_ceil(SIDE) {
                let square = decode(elements[address(left + x, top + y, tiles, BYTES) / BYTES]);
                for (row, pixels) in square.iter().enumerate().take(rows) {
                    let target = &mut band[row * self.width..][x * SIDE..self.width];
                    match target.first_chunk_mut() {
                        Some(whole) => *whole = *pixels,
                        None => target.copy_from_slice(&pixels[..target.len()]),
                    }
                }
            }
        }
        Ok(picture)
    }
}

/// A DXT block is the PC's with every pair of bytes swapped.
#[inline(always)]
fn block<const N: usize>(bytes: [u8; N], decode: impl Fn(&[u8], &mut [u8], usize)) -> [[Rgba; 4]; 4] {
    let (swapped, mut square) = (std::array::from_fn::<_, N, _>(|index| bytes[index ^ 1]), [[[0; 4]; 4]; 4]);
    decode(&swapped, square.as_flattened_mut().as_flattened_mut(), 16);
    square
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_those_of_the_published_table() {
        let places =
            [(1, 0), (0, 1), (2, 0), (8, 0), (0, 2), (0, 8), (16, 8), (0, 16), (31, 31), (32, 0), (37, 45)];
        for (bytes, expected) in [
            (2, "2 10 4 40 20 280 200 800 B7E 400 179A"),
            (4, "4 10 8 40 100 480 400 800 F7C 1000 36B4"),
            (8, "8 10 20 40 200 1080 1000 800 1F78 2000 7598"),
            (16, "20 10 100 40 400 2080 2000 800 3F70 4000 F2B0"),
        ] {
            assert_eq!(places.map(|(x, y)| format!("{:X}", address(x, y, 2, bytes))).join(" "), expected);
        }
    }

    #[test]
    fn every_element_has_its_own_place_inside_the_pages_of_its_level() {
        for (bytes, across, down) in [(2, 1, 1), (2, 3, 3), (2, 2, 3), (4, 3, 2), (8, 1, 3), (16, 3, 1)] {
            let mut is_taken = vec![false; (across * down * TILE * TILE * bytes).next_multiple_of(4096)];
            for (x, y) in (0..across * TILE).flat_map(|x| (0..down * TILE).map(move |y| (x, y))) {
                assert!(!std::mem::replace(&mut is_taken[address(x, y, across, bytes)], true));
            }
        }
    }
}
