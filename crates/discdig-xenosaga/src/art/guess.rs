//! Guesses the materials of a sheet that has no model, because the game's code chooses its palettes.
//!
//! Four blocks whose every fourth byte could be an alpha are colours, and so may be a palette. Each patch of
//! the other blocks gets the palette that makes its neighbouring pixels most alike, as against distant ones.

use super::material::{Material, Window};
use super::memory::{Depth, OPAQUE, Palette};
use super::sheet::{BLOCK_SIDE, Sheet};

/// Blocks in a palette, and in a tile.
const TILE_BLOCKS: usize = 4;
const TILE_SIDE: usize = 2 * BLOCK_SIDE;
/// Tiles in a patch, which is 64 pixels each way.
const PATCH_TILES: usize = 4;
const SAMPLE_STEP: usize = 4;
/// More tiles of colours than this are mostly a 32-bit picture, and the last are the likeliest palettes.
const MOST_PALETTES: usize = 64;

/// Added to each difference between neighbours, so that a palette does not win by being nearly flat.
const LEAST_CONTRAST: u32 = 4;

#[derive(Clone, Copy, PartialEq)]
enum Tile {
    Blank,
    Colours,
    Indices,
}

fn classify(sheet: &Sheet, first: usize) -> Tile {
    let words = || (first..first + TILE_BLOCKS).flat_map(|block| sheet.memory.words(block));
    if words().any(|word| word[3] > OPAQUE) {
        return Tile::Indices;
    }
    // Low indices pass for alphas, but then each byte of a word has the same values as the others.
    let mut surplus = [0i32; 256];
    for word in words() {
        surplus[usize::from(word[3])] += 2;
        surplus[usize::from(word[0])] -= 1;
        surplus[usize::from(word[2])] -= 1;
    }
    let used = words().filter(|word| **word != [0; 4]).count() as i32;
    match surplus.iter().map(|count| count.abs()).sum::<i32>() {
        _ if used == 0 => Tile::Blank,
        apart if apart > 3 * used && (used > 32 || words().any(|word| word[3] == OPAQUE)) => Tile::Colours,
        _ => Tile::Indices,
    }
}

/// Pairs of indices that lie side by side in the `tiles`.
fn neighbours(sheet: &Sheet, tiles: &[usize]) -> Vec<[u8; 2]> {
    let index = |x, y| sheet.memory.index(sheet.buffer(Depth::Eight), x, y);
    let mut pairs = Vec::new();
    for corner in tiles.iter().map(|&first| sheet.window_of(first)) {
        for y in (corner.y..corner.y + TILE_SIDE).step_by(SAMPLE_STEP) {
            let columns = (corner.x..corner.x + TILE_SIDE).step_by(SAMPLE_STEP);
            pairs.extend(columns.map(|x| [index(x, y), index(x + 1, y + 1)]));
        }
    }
    pairs
}

/// How far apart the colours of neighbours are, as a share of how far apart any two are.
fn roughness(palette: &Palette, pairs: &[[u8; 2]]) -> f32 {
    let apart = |one: u8, other: u8| {
        let channels = palette[usize::from(one)].into_iter().zip(palette[usize::from(other)]);
        channels.map(|(one, other)| u32::from(one.abs_diff(other))).sum::<u32>()
    };
    // A palette that gives two indices one colour is hiding something: nobody would have stored both.
    let cost = |&[one, other]: &[u8; 2]| match apart(one, other) {
        _ if one == other => 0,
        0 => 256,
        distance => distance + LEAST_CONTRAST,
    };
    let near: u32 = pairs.iter().map(cost).sum();
    let far: u32 = pairs.iter().zip(pairs.iter().rev()).map(|(one, other)| apart(one[0], other[1])).sum();
    (near + 1) as f32 / (far + 1) as f32
}

/// For a sheet whose second and last upload has the shape of a palette, as those of effects do.
pub fn with_palette(sheet: &Sheet, palette: usize, depth: Depth) -> Vec<Material> {
    let (blocks, window_of): (_, fn(&Sheet, usize) -> Window) =
        if depth == Depth::Four { (1, Sheet::four_bit_window_of) } else { (TILE_BLOCKS, Sheet::window_of) };
    let material = |block| Material {
        buffer: sheet.buffer(depth),
        window: window_of(sheet, block),
        palette: Some(palette),
    };
    sheet
        .memory
        .written()
        .filter(|block| !(palette..palette + blocks).contains(block))
        .map(material)
        .collect()
}

pub fn materials(sheet: &Sheet) -> Vec<Material> {
    let firsts = sheet.memory.written().filter(|block| block % TILE_BLOCKS == 0);
    let tiles: Vec<_> = firsts.map(|first| (first, classify(sheet, first))).collect();
    let of_kind = |kind| tiles.iter().filter(move |tile| tile.1 == kind).map(|tile| tile.0);
    let colours = of_kind(Tile::Colours).flat_map(|first| first..first + TILE_BLOCKS);
    let mut materials: Vec<_> = colours.map(|block| sheet.block_as_colours(block)).collect();

    let candidates = of_kind(Tile::Colours).rev().take(MOST_PALETTES);
    let as_seen = |block| {
        sheet.memory.palette(block, Depth::Eight).map(|colour| if colour[3] == 0 { [0; 4] } else { colour })
    };
    let palettes: Vec<_> = candidates.map(|block| (block, as_seen(block))).collect();
    let indexed: Vec<_> = of_kind(Tile::Indices).collect();
    let patch_of = |first: usize| first / (TILE_BLOCKS * PATCH_TILES);
    for patch in indexed.chunk_by(|&one, &other| patch_of(one) == patch_of(other)) {
        let pairs = neighbours(sheet, patch);
        let scores = palettes.iter().map(|(block, palette)| (roughness(palette, &pairs), *block));
        let Some((_, best)) = scores.min_by(|one, other| one.0.total_cmp(&other.0)) else { break };
        materials.extend(patch.iter().map(|&first| Material {
            buffer: sheet.buffer(Depth::Eight),
            window: Window { width: TILE_SIDE, height: TILE_SIDE, ..sheet.window_of(first) },
            palette: Some(best),
        }));
    }
    materials
}
