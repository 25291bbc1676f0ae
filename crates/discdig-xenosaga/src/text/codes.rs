//! Displayed text: EUC-JP, mixed with the control codes of the font engine.
//!
//! An operand may be zero, so a string ends at the first zero that is met while stepping over whole codes.

use discdig_core::text;
use encoding_rs::EUC_JP;

use crate::events::dialogue::markup::with_glyphs;

const END_OF_PAGE: u8 = 0x1F;

enum Piece<'a> {
    Text(&'a [u8]),
    Code(&'a [u8]),
}

fn is_code(byte: u8) -> bool {
    byte < 0x20 && !matches!(byte, b'\t' | b'\n')
}

/// How many bytes follow `code`. Two codes tell by the `next` byte.
fn operands(code: u8, next: u8) -> usize {
    match code {
        0x01..=0x05 | 0x0D | 0x18 | 0x19 | 0x1B | 0x1E => 1,
        0x12 | 0x13 => 2,
        0x06 | 0x0C | 0x0F => 3,
        0x0E | 0x10 => 5,
        0x11 => 6,
        0x17 => 7,
        0x08 => {
            1 + (0..5)
                .zip([2, 2, 3, 2, 2])
                .map(|(bit, len)| usize::from(next >> bit & 1) * len)
                .sum::<usize>()
        }
        0x15 => 1 + usize::from(next),
        _ => 0,
    }
}

/// The pieces of the string at the start of `bytes`.
fn pieces(mut bytes: &[u8]) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let first = *bytes.first().filter(|&&first| first != 0)?;
        Some(if is_code(first) {
            let len = 1 + operands(first, bytes.get(1).copied().unwrap_or(0));
            Piece::Code(bytes.split_off(..len.min(bytes.len()))?)
        } else {
            Piece::Text(
                bytes.split_off(..bytes.iter().position(|&byte| is_code(byte)).unwrap_or(bytes.len()))?,
            )
        })
    })
}

/// The string at the start of `bytes`, without the zero that ends it.
pub fn string(bytes: &[u8]) -> &[u8] {
    &bytes[..pieces(bytes).map(|(Piece::Text(piece) | Piece::Code(piece))| piece.len()).sum()]
}

/// Whether all its text decodes.
pub fn is_euc_jp(string: &[u8]) -> bool {
    pieces(string).all(|piece| match piece {
        Piece::Text(bytes) => EUC_JP.decode_without_bom_handling_and_without_replacement(bytes).is_some(),
        Piece::Code(_) => true,
    })
}

/// What the player reads. The end of a page ends its line.
pub fn plain(string: &[u8]) -> String {
    let mut plain = String::new();
    let mut is_page_over = false;
    for piece in pieces(string) {
        match piece {
            Piece::Text(bytes) => {
                if std::mem::take(&mut is_page_over) && !bytes.starts_with(b"\n") {
                    plain.push('\n');
                }
                plain.push_str(&with_glyphs(&text::decode(EUC_JP, bytes)));
            }
            Piece::Code(code) => is_page_over |= code == [END_OF_PAGE],
        }
    }
    plain
}

/// All that is stored, with each code in hexadecimal as `{0C545448}`, and a brace of the text doubled.
pub fn with_codes(string: &[u8]) -> String {
    let spell = |piece| match piece {
        Piece::Text(bytes) => text::decode(EUC_JP, bytes).replace('{', "{{"),
        Piece::Code(code) => format!("{{{}}}", hex::encode_upper(code)),
    };
    pieces(string).map(spell).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_zero_operand_does_not_end_a_string() {
        let stored = b"a\x0D\0b\x15\x02\x04\0c\x08\x88\0\x08{\xA4\xA2\x1Fp#28\0next";
        assert_eq!(string(stored).len(), stored.len() - 5);
        assert_eq!(plain(stored), "abc{あ\npé");
        assert_eq!(with_codes(stored), "a{0D00}b{15020400}c{08880008}{{あ{1F}p#28");
    }

    #[test]
    fn a_code_may_be_cut_short() {
        assert_eq!(with_codes(b"a\x15\x09b"), "a{150962}");
    }
}
