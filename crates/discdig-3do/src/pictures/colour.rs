//! The console's 5-5-5 colours.

use std::sync::Arc;

use discdig_core::media::Rgba;

/// Colours as they are stored. Bit 15 of each is a mode bit, never alpha.
pub(crate) type Palette = Arc<[u16]>;

pub(crate) const CLEAR: Rgba = [0; 4];

/// The big-endian colours in `bytes`.
pub(crate) fn palette(bytes: &[u8]) -> Palette {
    bytes.as_chunks().0.iter().map(|&pair| u16::from_be_bytes(pair)).collect()
}

/// Red, green and blue, each from 0 to 31.
#[inline]
pub(crate) fn channels(colour: u16) -> [u16; 3] {
    [colour >> 10 & 31, colour >> 5 & 31, colour & 31]
}

/// The colour with these 5-bit channels.
#[inline]
pub(crate) fn from_channels([red, green, blue]: [u16; 3]) -> u16 {
    red << 10 | green << 5 | blue
}

/// Widens each channel by repeating its top bits, so that white is white.
#[inline]
pub(crate) fn opaque(colour: u16) -> Rgba {
    // All three channels at once, which the compiler turns into vector code.
    let colour = u32::from(colour);
    let high = (colour >> 7 & 0xF8) | (colour << 6 & 0xF800) | (colour << 19 & 0xF8_0000);
    (high | (high >> 5 & 0x07_0707) | 0xFF00_0000).to_le_bytes()
}

/// Step `index` of a ramp from black to white with `steps` steps, for pixels whose colours are unknown.
pub(crate) fn grey(index: usize, steps: usize) -> Rgba {
    let level = (index * 255 / (steps - 1).max(1)) as u8;
    [level, level, level, 255]
}

/// Opaque colours from red, green and blue bytes.
pub(crate) fn triples(bytes: &[u8]) -> impl Iterator<Item = Rgba> {
    bytes.as_chunks().0.iter().map(|&[red, green, blue]| [red, green, blue, 255])
}

/// The `count` bits (16 at most) at bit `position`, most significant first. Bits past the end are zero.
#[inline]
pub(crate) fn bits_at(bytes: &[u8], position: usize, count: usize) -> u16 {
    let rest = bytes.get(position / 8..).unwrap_or_default();
    let word = rest.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; 4];
        padded[..rest.len()].copy_from_slice(rest);
        padded
    });
    (u32::from_be_bytes(word) << (position % 8) >> (32 - count)) as u16
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_colour_widens_by_repeating_its_top_bits() {
        for colour in 0..=u16::MAX {
            let [red, green, blue] = channels(colour).map(|value| (8 * value + value / 4) as u8);
            assert_eq!(opaque(colour), [red, green, blue, 255]);
        }
    }
}
