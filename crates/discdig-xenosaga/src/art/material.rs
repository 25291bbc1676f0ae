//! What the registers TEX0 and CLAMP say of a texture: its pixels, its window and its palette.

use discdig_core::Result;
use discdig_core::media::{Picture, Table};
use discdig_core::row;

use super::memory::{BLOCKS, Buffer, Depth, Memory, WIDEST};

/// A rectangle of pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Window {
    pub y: usize,
    pub x: usize,
    pub width: usize,
    pub height: usize,
}

/// One texture of a sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Material {
    pub buffer: Buffer,
    pub window: Window,
    /// The first block of its palette; none for 32-bit pixels.
    pub palette: Option<usize>,
}

fn bits(register: u64, first: u32, count: u32) -> usize {
    (register >> first & ((1 << count) - 1)) as usize
}

impl Material {
    /// `None` for no texture, or for one in a pixel format that the game does not use.
    pub fn from_registers(tex0: u64, clamp: u64) -> Option<Self> {
        let depth = match bits(tex0, 20, 6) {
            _ if tex0 == 0 => return None,
            0 => Depth::Full,
            19 => Depth::Eight,
            20 => Depth::Four,
            _ => return None,
        };
        let range = |axis: u32| {
            let (low, high) = (bits(clamp, 4 + 20 * axis, 10), bits(clamp, 14 + 20 * axis, 10));
            match bits(clamp, 2 * axis, 2) {
                2 => (low, high.saturating_sub(low) + 1),
                // A repeating texture: `low` is a mask and `high` is the origin.
                3 => (high, (low + 1).min(WIDEST - high)),
                _ => (0, WIDEST.min(1 << bits(tex0, 26 + 4 * axis, 4))),
            }
        };
        let ((x, width), (y, height)) = (range(0), range(1));
        // The texture's own address is that at which the whole sheet was loaded.
        let palette = bits(tex0, 37, 14).wrapping_sub(bits(tex0, 0, 14)) % BLOCKS;
        Some(Self {
            buffer: Buffer { depth, base: 0, width: bits(tex0, 14, 6) },
            window: Window { y, x, width, height },
            palette: (depth != Depth::Full).then_some(palette),
        })
    }

    /// Says where it lies and what colours it, so that no two share a name.
    pub fn name(&self) -> String {
        let Window { x, y, width, height } = self.window;
        let palette = self.palette.map(|block| format!("-p{block}")).unwrap_or_default();
        format!("{x}_{y}-{width}x{height}-{}bit{palette}", self.buffer.depth as u8)
    }

    pub fn picture(&self, memory: &Memory) -> Result<Picture> {
        let Window { x, y, width, height } = self.window;
        let palette = memory.palette(self.palette.unwrap_or(0), self.buffer.depth);
        let mut picture = Picture::new(width as u32, height as u32)?;
        picture.rows_mut().zip(y..).for_each(|(row, y)| memory.read(self.buffer, x, y, &palette, row));
        Ok(picture)
    }
}

pub fn table(materials: &[Material]) -> Table {
    let row = |&Material { buffer, window, palette }: &Material| {
        row![window.x, window.y, window.width, window.height, buffer.depth as u8, 64 * buffer.width, palette]
    };
    Table::new(
        ["x", "y", "width", "height", "bits", "buffer_width", "palette_block"],
        materials.iter().map(row),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn registers_of_real_models_give_their_windows() {
        let name = |tex0, clamp| Material::from_registers(tex0, clamp).unwrap().name();
        assert_eq!(name(0x2000_0206_2934_0000, 0x7C_000F_C00A), "0_0-64x32-8bit-p16");
        assert_eq!(name(0x2007_4686_2934_3800, 0x37C_8037_CA0A), "160_128-64x96-8bit-p564");
        assert_eq!(name(0x2000_4206_2934_0000, 0x200_7FC0_07FF), "768_128-128x128-8bit-p528");
    }
}
