//! A picture as plain pixels.

use crate::{Result, limits};

/// Red, green, blue and straight alpha.
pub type Rgba = [u8; 4];

/// Pixels row by row from the top.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    width: u32,
    height: u32,
    pixels: Vec<Rgba>,
}

impl Picture {
    /// A transparent picture, if its size is within [`limits::PIXELS`].
    pub fn new(width: u32, height: u32) -> Result<Self> {
        let area =
            limits::within("the number of pixels", u64::from(width) * u64::from(height), limits::PIXELS)?;
        Ok(Self { width, height, pixels: vec![[0; 4]; area] })
    }

    /// Its width in pixels.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Its height in pixels.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// All its pixels.
    pub fn pixels(&self) -> &[Rgba] {
        &self.pixels
    }

    /// All its pixels, to be drawn on.
    pub fn pixels_mut(&mut self) -> &mut [Rgba] {
        &mut self.pixels
    }

    /// Its rows, to be drawn on.
    pub fn rows_mut(&mut self) -> impl Iterator<Item = &mut [Rgba]> {
        self.pixels.chunks_exact_mut(self.width.max(1) as usize)
    }

    /// Copies `other` in with its top left corner at (`x`, `y`), leaving out what does not fit.
    pub fn paste(&mut self, other: &Picture, x: u32, y: u32) {
        let rows = other.pixels.chunks_exact(other.width.max(1) as usize);
        for (target, source) in self.rows_mut().skip(y as usize).zip(rows) {
            target.iter_mut().skip(x as usize).zip(source).for_each(|(target, source)| *target = *source);
        }
    }
}
