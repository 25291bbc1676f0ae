//! AIF textures.

use super::{chunk, field, shorts, words};

/// A texture that will lie `origin` bytes into its file. `element` gives the bytes of each pixel or DXT block
/// as they are stored.
pub fn texture(
    identity: &[u8; 8],
    format: u32,
    [width, height]: [u16; 2],
    origin: usize,
    element: impl Fn(usize, usize) -> Vec<u8>,
) -> Vec<u8> {
    let (side, bytes): (u16, u16) = match format {
        0x46 => (1, 2),
        0x48 => (1, 4),
        0x50 => (4, 8),
        _ => (4, 16),
    };
    let (across, down) = (width.div_ceil(side), height.div_ceil(side));
    let (tiles, size) = (usize::from(across.div_ceil(32)), usize::from(bytes));
    let pitch = 32 * tiles * size;
    let mut level = vec![0; (pitch * usize::from(down).next_multiple_of(32)).next_multiple_of(4096)];
    for (x, y) in (0..across.into()).flat_map(|x| (0..down.into()).map(move |y| (x, y))) {
        let linear = (64 * (y / 32 * tiles + x / 32) + 8 * (y / 2 % 8) + x % 8) * size;
        let low_bits =
            [y, linear >> 4, x >> 3, (x >> 4) ^ (y >> 3), linear >> 5, linear >> 6, linear >> 7, y >> 4];
        let row = low_bits.iter().rev().fold(linear / 256, |row, bit| 2 * row + bit % 2);
        level[16 * row + linear % 16..][..size].copy_from_slice(&element(x, y));
    }
    let pixels = (origin + 0x80).next_multiple_of(4096) - origin - 0x10;
    let image = [
        identity.to_vec(),
        words(&[0, pixels as u32, format, 0]),
        shorts(&[width, height, 1, 8 * bytes / (side * side), bytes, across, down, 1]),
        words(&[pitch as u32, level.len() as u32]),
    ];
    chunk(b"AIF ", &[field(chunk(b"imgX", &field(image.concat(), 0x60)), pixels), level].concat())
}

/// A golden sun on a dusk sky.
pub fn emblem() -> Vec<u8> {
    texture(b"PG01\0\0\0\x01", 0x48, [96, 64], 0, |x, y| {
        let (right, up) = (x as f32 - 47.5, 39.5 - y as f32);
        let (distance, ray) = (right.hypot(up), (right.atan2(up) * 12.0).cos());
        match y {
            48.. => vec![255, 20, 50 + 10 * (y % 3) as u8, 70],
            _ if distance < 15.0 || distance > 19.0 && distance < 33.0 && ray > 0.6 => {
                vec![255, 250, 200, 60]
            }
            _ => vec![255, 40 + 3 * y as u8, 50 + y as u8, 130],
        }
    })
}

/// Planks in a frame, as DXT1 blocks that each have a light and a dark colour.
pub(super) fn planks(identity: &[u8; 8], origin: usize) -> Vec<u8> {
    texture(identity, 0x50, [64, 64], origin, |x, y| match (x, y) {
        (0 | 15, _) | (_, 0 | 15) => shorts(&[0x6203, 0x4142, 0x0200, 0x0080]),
        _ if x == y => shorts(&[0x6203, 0x4142, 0, 0]),
        _ => shorts(&[0xC449, 0x7A44, 0x0A00, if y % 3 == 2 { 0x5500 } else { 0 }]),
    })
}
