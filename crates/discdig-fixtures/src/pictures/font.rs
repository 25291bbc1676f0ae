//! Fonts.

use super::{chunk, halves, words};

/// A `FONT` whose glyphs, from `A` on, have these widths and packets.
pub fn font(depth: u32, height: u32, glyphs: &[(u32, Vec<u16>)]) -> Vec<u8> {
    let (mut table, mut packets) = (Vec::new(), Vec::new());
    for (width, own) in glyphs {
        table.push((packets.len() as u32) << 10 | width);
        packets.extend(halves(own.iter().copied()));
        packets.resize(packets.len().next_multiple_of(4), 0);
    }
    let (count, widest) = (glyphs.len() as u32, glyphs.iter().map(|glyph| glyph.0).max().unwrap_or(0));
    let metrics = [0, 0, height, widest, depth, 65, 64 + count, 1, height, 0, 1];
    let places = [84, 4 * count, 84 + 4 * count, packets.len() as u32, 0, 0, 0, 0];
    chunk(b"FONT", &[words(metrics), words(places), words(table), packets].concat())
}

/// A `JFNT` in which every pixel of glyph `n` has coverage `15 - n`.
pub fn kanji_font(narrow: u8, wide: u8) -> Vec<u8> {
    let glyphs = |count: u8, len| (0..count).flat_map(move |index| vec![(15 - index % 16) * 0x11; len]);
    let counts = [narrow, wide].map(u32::from);
    let starts = [132, 132 + 64 * counts[0], 132 + 64 * counts[0] + 128 * counts[1]];
    let mut body = words([0, 132, 0, 1, 0, 16, 16, 4, 4, 0, 0x20, 0xDF, 0x8140, 0xEAFC]);
    body.extend([words(counts), vec![0; 16], words(starts), vec![0; 32]].concat());
    body.extend(glyphs(narrow, 64).chain(glyphs(wide, 128)));
    chunk(b"JFNT", &body)
}
