//! Constants as Java spells them.

use std::fmt::Write;

use discdig_core::text;

/// Writes a string literal from its code units.
pub fn string(out: &mut String, units: impl IntoIterator<Item = u16>) {
    out.push('"');
    char::decode_utf16(units).for_each(|decoded| match decoded {
        Ok(character) => escaped(out, character, '"'),
        Err(half) => unicode_escape(out, half.unpaired_surrogate()),
    });
    out.push('"');
}

/// Writes a character literal.
pub fn character(out: &mut String, unit: u16) {
    out.push('\'');
    match char::from_u32(unit.into()) {
        Some('\0') => out.push_str("\\0"),
        Some(character) => escaped(out, character, '\''),
        None => unicode_escape(out, unit),
    }
    out.push('\'');
}

fn escaped(out: &mut String, character: char, quote: char) {
    match character {
        '\n' => out.push_str("\\n"),
        '\r' => out.push_str("\\r"),
        '\t' => out.push_str("\\t"),
        '\u{8}' => out.push_str("\\b"),
        '\u{C}' => out.push_str("\\f"),
        _ if character == quote || character == '\\' => out.extend(['\\', character]),
        ' '..='~' => out.push(character),
        _ if is_unseen(character) => {
            character.encode_utf16(&mut [0; 2]).iter().for_each(|&unit| unicode_escape(out, unit));
        }
        _ => out.push(character),
    }
}

/// Whether a reader could not tell that `character` is there, or which it is.
fn is_unseen(character: char) -> bool {
    text::is_control(character)
        || matches!(character, '\u{A0}' | '\u{AD}' | '\u{2000}'..='\u{200F}' | '\u{2028}'..='\u{202F}')
        || matches!(character, '\u{2060}'..='\u{206F}' | '\u{E000}'..='\u{F8FF}' | '\u{FEFF}' | '\u{FFF0}'..='\u{FFFF}')
}

fn unicode_escape(out: &mut String, unit: u16) {
    let _ = write!(out, "\\u{unit:04x}");
}
