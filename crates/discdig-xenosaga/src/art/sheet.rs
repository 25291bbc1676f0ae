//! Everything that an XTX uploads, as one picture.
//!
//! A block holds 8 by 8 pixels of 32 bits or 16 by 16 of 8 bits, and blocks lie alike in both formats. So a
//! sheet is drawn as 8-bit pixels, and its 32-bit areas fit in their places at twice their size.

use std::cmp::Reverse;

use discdig_core::Result;
use discdig_core::media::Picture;

use super::material::{Material, Window};
use super::memory::{self, Buffer, Depth, Memory, Palette, WIDEST};

/// The side of a block, in 8-bit pixels.
pub const BLOCK_SIDE: usize = 16;

pub struct Sheet {
    pub memory: Memory,
    /// The width of its buffer.
    pages: usize,
    /// How far the uploads reach, in 8-bit pixels.
    pub width: usize,
    pub height: usize,
}

impl Sheet {
    pub fn new(memory: Memory, pages: usize) -> Self {
        let pages = pages.clamp(1, WIDEST / 128);
        let corners = memory.written().map(|block| memory::block_position(block, pages));
        let (columns, rows) =
            corners.fold((0, 0), |(columns, rows), (x, y)| (columns.max(x + 1), rows.max(y + 1)));
        Self { memory, pages, width: columns * BLOCK_SIDE, height: rows * BLOCK_SIDE }
    }

    pub fn buffer(&self, depth: Depth) -> Buffer {
        Buffer { depth, base: 0, width: if depth == Depth::Full { self.pages } else { 2 * self.pages } }
    }

    /// The 8-bit pixels of one block.
    pub fn window_of(&self, block: usize) -> Window {
        let (x, y) = memory::block_position(block, self.pages);
        Window { x: x * BLOCK_SIDE, y: y * BLOCK_SIDE, width: BLOCK_SIDE, height: BLOCK_SIDE }
    }

    /// One block as the 32-bit pixels that were uploaded.
    pub fn block_as_colours(&self, block: usize) -> Material {
        let Window { x, y, width, height } = self.window_of(block);
        let window = Window { x: x / 2, y: y / 2, width: width / 2, height: height / 2 };
        Material { buffer: self.buffer(Depth::Full), window, palette: None }
    }

    /// The 4-bit pixels of one block.
    pub fn four_bit_window_of(&self, block: usize) -> Window {
        let (x, y) = memory::four_bit_block_position(block, self.pages);
        Window { x: x * 2 * BLOCK_SIDE, y: y * BLOCK_SIDE, width: 2 * BLOCK_SIDE, height: BLOCK_SIDE }
    }

    /// Those of the `materials` that fit in one picture. Blocks lie otherwise in a 4-bit buffer, so its
    /// textures are left out unless there are no others.
    pub fn shown(&self, materials: &[Material]) -> Vec<Material> {
        let is_four = |material: &Material| material.buffer.depth == Depth::Four;
        let are_all_four = materials.iter().all(is_four);
        let fits = |material: &Material| {
            is_four(material) == are_all_four && material.buffer == self.buffer(material.buffer.depth)
        };
        materials.iter().copied().filter(fits).collect()
    }

    /// All of it as 32-bit pixels.
    pub fn as_colours(&self) -> Result<Picture> {
        let window = Window { x: 0, y: 0, width: self.width / 2, height: self.height / 2 };
        Material { buffer: self.buffer(Depth::Full), window, palette: None }.picture(&self.memory)
    }

    /// All of it as 8-bit pixels.
    pub fn through(&self, palette: &Palette) -> Result<Picture> {
        let mut picture = Picture::new(self.width as u32, self.height as u32)?;
        for block in self.memory.written() {
            self.paint(&mut picture, Depth::Eight, self.window_of(block), palette);
        }
        Ok(picture)
    }

    /// Each of the `materials` in its own colours, the smaller over the larger, and their palettes as swatches.
    /// What is left is shown as grey indices, or is transparent if it is blank.
    pub fn coloured(&self, materials: &[Material]) -> Result<Picture> {
        let mut shown: Vec<_> = self.shown(materials);
        if !shown.is_empty() && materials.iter().all(|material| material.buffer.depth == Depth::Full) {
            return self.as_colours();
        }
        shown.sort_by_key(|material| {
            Reverse(material.window.width * material.window.height * material.buffer.depth as usize)
        });
        if shown.first().is_some_and(|first| first.buffer.depth == Depth::Four) {
            return self.four_bit(&shown);
        }
        let mut swatches: Vec<_> = shown.iter().filter_map(|material| material.palette).collect();
        swatches.sort_unstable();
        swatches.dedup();
        shown.extend(
            swatches.iter().flat_map(|&first| first..first + 4).map(|block| self.block_as_colours(block)),
        );

        let mut picture = Picture::new(self.width as u32, self.height as u32)?;
        let (mut palette, mut loaded) = (memory::greys(), None);
        let covered = self.covered_blocks(&shown);
        for block in self.memory.written() {
            let window = self.window_of(block);
            if !covered[self.cell(window.x / BLOCK_SIDE, window.y / BLOCK_SIDE)]
                && self.memory.words(block).iter().any(|word| *word != [0; 4])
            {
                self.paint(&mut picture, Depth::Eight, window, &palette);
            }
        }
        for material in shown {
            if let Some(block) = material.palette.filter(|&block| loaded != Some(block)) {
                (palette, loaded) = (self.memory.palette(block, Depth::Eight), Some(block));
            }
            self.paint(&mut picture, material.buffer.depth, material.window, &palette);
        }
        Ok(picture)
    }

    fn four_bit(&self, materials: &[Material]) -> Result<Picture> {
        let reach =
            |edge: fn(&Window) -> usize| materials.iter().map(|material| edge(&material.window) as u32).max();
        let (right, bottom) =
            (reach(|window| window.x + window.width), reach(|window| window.y + window.height));
        let mut picture = Picture::new(right.unwrap_or(0), bottom.unwrap_or(0))?;
        for material in materials {
            picture.paste(
                &material.picture(&self.memory)?,
                material.window.x as u32,
                material.window.y as u32,
            );
        }
        Ok(picture)
    }

    fn cell(&self, column: usize, row: usize) -> usize {
        row * (self.width / BLOCK_SIDE) + column
    }

    /// Which blocks one of the `materials` covers whole, row by row. They need no grey under them.
    fn covered_blocks(&self, materials: &[Material]) -> Vec<bool> {
        let (columns, rows) = (self.width / BLOCK_SIDE, self.height / BLOCK_SIDE);
        let mut covered = vec![false; columns * rows];
        for &Material { buffer, window, .. } in materials {
            let side = if buffer.depth == Depth::Full { BLOCK_SIDE / 2 } else { BLOCK_SIDE };
            for row in window.y.div_ceil(side)..rows.min((window.y + window.height) / side) {
                for column in window.x.div_ceil(side)..columns.min((window.x + window.width) / side) {
                    covered[self.cell(column, row)] = true;
                }
            }
        }
        covered
    }

    fn paint(&self, picture: &mut Picture, depth: Depth, window: Window, palette: &Palette) {
        let scale = if depth == Depth::Full { 2 } else { 1 };
        let columns = (scale * window.x).min(self.width)..(scale * (window.x + window.width)).min(self.width);
        for y in scale * window.y..(scale * (window.y + window.height)).min(self.height) {
            let row = &mut picture.pixels_mut()[y * self.width..][columns.clone()];
            let read = row.len() / scale;
            self.memory.read(self.buffer(depth), window.x, y / scale, palette, &mut row[..read]);
            if scale == 2 {
                (0..row.len()).rev().for_each(|x| row[x] = row[x / 2]);
            }
        }
    }
}
