//! The `entropy` views, which tell padding, text, code and compressed data apart at a glance.

use discdig_core::media::{Cell, Picture, Rgba, Table};
use discdig_core::{Data, Media, Result, row};
use rayon::prelude::*;

const MOST_BLOCKS: u64 = 1024;
const SMALLEST_BLOCK: u64 = 2048;

struct Block {
    offset: u64,
    length: u64,
    bits_per_byte: f64,
}

pub fn table(data: Data) -> Result<Media> {
    let rows = measure(&data)?
        .into_iter()
        .map(|block| row![Cell::Hex(block.offset), block.length, Cell::rounded(block.bits_per_byte, 3)]);
    Ok(Table::new(["offset", "length", "bits_per_byte"], rows).into())
}

/// The offset runs to the right, and each grid line upwards is one bit.
pub fn plot(data: Data) -> Result<Media> {
    const PIXELS_PER_BIT: u32 = 32;
    const PAPER: Rgba = [250, 248, 243, 255];
    const GRID: Rgba = [214, 210, 200, 255];
    const INK: Rgba = [52, 101, 164, 255];
    let blocks = measure(&data)?;
    let mut picture = Picture::new(MOST_BLOCKS as u32, 8 * PIXELS_PER_BIT)?;
    for (row, height) in picture.rows_mut().zip((0..8 * PIXELS_PER_BIT).rev()) {
        for (x, pixel) in row.iter_mut().enumerate() {
            let bits =
                blocks.get(x * blocks.len() / MOST_BLOCKS as usize).map_or(0.0, |block| block.bits_per_byte);
            *pixel = match f64::from(height) < bits * f64::from(PIXELS_PER_BIT) {
                true => INK,
                false if height % PIXELS_PER_BIT == 0 => GRID,
                false => PAPER,
            };
        }
    }
    Ok(picture.into())
}

fn measure(data: &Data) -> Result<Vec<Block>> {
    let size = data.len().div_ceil(MOST_BLOCKS).next_multiple_of(SMALLEST_BLOCK).max(SMALLEST_BLOCK);
    (0..data.len().div_ceil(size)).into_par_iter().map(|index| block(data, index * size, size)).collect()
}

fn block(data: &Data, offset: u64, size: u64) -> Result<Block> {
    let data = data.clamped(offset, size);
    // Four tables, so that a run of one value does not wait on one counter.
    let mut counts = [[0u64; 256]; 4];
    data.stream(|bytes| {
        for group in bytes.chunks(4) {
            counts.iter_mut().zip(group).for_each(|(counts, &byte)| counts[usize::from(byte)] += 1);
        }
        Ok(())
    })?;
    let shares =
        (0..256).map(|byte| counts.iter().map(|counts| counts[byte]).sum::<u64>() as f64 / data.len() as f64);
    let bits_per_byte = shares.filter(|&share| share > 0.0).map(|share| share * share.recip().log2()).sum();
    Ok(Block { offset, length: data.len(), bits_per_byte })
}
