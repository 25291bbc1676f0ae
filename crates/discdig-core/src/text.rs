//! Bytes from a disc as text that is safe to show.

use std::borrow::Cow;
use std::fmt::Write;

use encoding_rs::{DecoderResult, Encoding};

/// Decodes `bytes`, writing those that do not decode as `%XX`.
pub fn decode(encoding: &'static Encoding, mut bytes: &[u8]) -> String {
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let mut text = String::new();
    loop {
        text.reserve(bytes.len() + 16);
        let (result, read) = decoder.decode_to_string_without_replacement(bytes, &mut text, true);
        match result {
            DecoderResult::InputEmpty => return text,
            DecoderResult::OutputFull => bytes = &bytes[read..],
            DecoderResult::Malformed(bad, after) => {
                let end = read.saturating_sub(after.into()).max(1);
                push_escaped(&mut text, &bytes[end.saturating_sub(bad.into())..end]);
                bytes = &bytes[end..];
                decoder = encoding.new_decoder_without_bom_handling();
            }
        }
    }
}

/// The bytes before the first NUL, or all of them.
pub fn until_nul(bytes: &[u8]) -> &[u8] {
    bytes.split(|&byte| byte == 0).next().unwrap_or_default()
}

/// A tag or other short ASCII field, with any other byte as `%XX`.
pub fn ascii(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for &byte in bytes {
        match byte {
            b' '..=b'~' => text.push(byte.into()),
            _ => push_escaped(&mut text, &[byte]),
        }
    }
    text
}

/// `text` with each character that is `refused` written as `%XX`.
pub fn escape(text: &str, refused: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.chars().any(&refused) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        if refused(character) {
            push_escaped(&mut escaped, character.encode_utf8(&mut [0; 4]).as_bytes());
        } else {
            escaped.push(character);
        }
    }
    escaped.into()
}

/// Whether a terminal would act on `character` rather than show it: controls and direction overrides.
pub fn is_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// `number` with its thousands apart: `1,234,567`.
pub fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// A number as users type it, in decimal or after `0x`.
pub fn parse_number(text: &str) -> Option<u64> {
    match text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

fn push_escaped(text: &mut String, bytes: &[u8]) {
    for byte in bytes {
        let _ = write!(text, "%{byte:02X}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use encoding_rs::{SHIFT_JIS, UTF_8};

    #[test]
    fn bytes_that_do_not_decode_are_escaped() {
        assert_eq!(decode(SHIFT_JIS, b"\x83\x5a\x83\x8a\x83\x74.txt"), "セリフ.txt");
        assert_eq!(decode(SHIFT_JIS, b"a\xffb\x83 c\x83"), "a%FFb%83 c%83");
        assert_eq!(decode(UTF_8, b"\xe3\x81x\xc3\xa9"), "%E3%81xé");
    }

    #[test]
    fn numbers_read_and_print() {
        assert_eq!(
            [parse_number("0x1F"), parse_number("31"), parse_number("1F")],
            [Some(31), Some(31), None]
        );
        assert_eq!(grouped(1_002_003), "1,002,003");
    }
}
