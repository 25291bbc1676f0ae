//! Message banks and sprite tables.

use super::{field, floats, padded, texture, words};

/// A bank with these messages, whose ids count from 1. Glyph 301 is an upright bar that advances by 8, and
/// 302 a level bar that advances by 20.
pub fn message_bank(messages: &[&[u8]]) -> Vec<u8> {
    let sheet = texture(b"PG11\0\0\0\x03", 0x46, [64, 32], 0, |x, y| {
        if x < 4 || (32..48).contains(&x) && y < 4 { vec![0x0F, 0xFF] } else { vec![0xF0, 0] }
    });
    let (mut directory, mut text) = (Vec::new(), Vec::new());
    for (id, message) in (1..).zip(messages) {
        directory.extend([words(&[id, text.len() as u32]), floats(&[28.0, 32.0])].concat());
        text.extend(*message);
    }
    let (text_at, text) = (0x90 + directory.len() as u32, padded(text, 16));
    let metrics_at = text_at + text.len() as u32;
    let header = [
        field("MessageConvertLib_1.0.0.0", 0x20),
        words(&[0x80, text_at, metrics_at, 0, metrics_at + 4, 2, 0, 0, 0, 32, 32, 0, 301, 2]),
        words(&[sheet.len() as u32, 0x0131_F508, 64, 32]),
    ];
    [sheet, field(header.concat(), 0x80), directory, vec![0; 16], text, vec![8, 0, 20, 0]].concat()
}

/// Three sprites after a header of this many bytes. The first has the one rectangle that is published.
pub fn sprite_table(header: usize) -> Vec<u8> {
    let sprites: [[u16; 8]; 3] = [
        [1174, 1938, 1258, 2038, 21, 25, 7, 0],
        [2, 2, 130, 66, 32, 16, 8, 1],
        [130, 2, 162, 34, 8, 8, 9, 0],
    ];
    let sprites = sprites.into_iter().flatten().flat_map(u16::to_le_bytes);
    field(*b"DTT\0\x03", header).into_iter().chain(sprites).collect()
}
