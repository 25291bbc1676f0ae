//! The `strings` view.

use std::fmt::Write;

use discdig_core::media::{Syntax, Text};
use discdig_core::{Data, Media, Result, text};

/// The fewest characters in a string.
const SHORTEST: usize = 4;
/// A longer run is given in several lines.
const LONGEST: usize = 4096;

pub fn render(data: Data) -> Result<Media> {
    let mut offset = 0;
    let pieces = data.strides().map(move |stride| {
        let start = offset;
        let bytes = data.read_up_to(start, stride.end - start + LONGEST as u64 + 2)?;
        let mut lines = String::new();
        let mut position = 0;
        while start + (position as u64) < stride.end {
            let run = run_at(&bytes[position..]);
            if run.characters >= SHORTEST {
                let string = text::decode(encoding_rs::SHIFT_JIS, &bytes[position..][..run.bytes]);
                let _ = writeln!(lines, "{:08x}  {string}", start + position as u64);
            }
            position += if run.characters >= SHORTEST { run.bytes } else { 1 };
        }
        offset = start + position as u64;
        Ok(lines)
    });
    Ok(Text::streamed(Syntax::Plain, pieces).into())
}

#[derive(Default, Clone, Copy)]
struct Run {
    bytes: usize,
    characters: usize,
}

/// The text at the start of `bytes`. Two random bytes often spell a kanji, so Japanese counts only in a run
/// that has kana; otherwise the run is its leading ASCII.
fn run_at(bytes: &[u8]) -> Run {
    let (mut run, mut ascii, mut kana) = (Run::default(), None, 0);
    while run.bytes < LONGEST {
        run.bytes += match bytes[run.bytes..] {
            [b' '..=b'~' | b'\t', ..] => 1,
            [lead @ (0x81..=0x83 | 0x88..=0x9F | 0xE0..=0xEA), trail @ (0x40..=0x7E | 0x80..=0xFC), ..] => {
                ascii.get_or_insert(run);
                kana += usize::from(matches!((lead, trail), (0x82, 0x9F..=0xF1) | (0x83, 0x40..=0x96)));
                2
            }
            _ => break,
        };
        run.characters += 1;
    }
    ascii.filter(|_| kana < 2).unwrap_or(run)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn strings(bytes: Vec<u8>) -> String {
        let Ok(Media::Text(text)) = render(bytes.into()) else { panic!("not text") };
        text.into_string().unwrap()
    }

    #[test]
    fn finds_ascii_and_japanese_but_not_chance_kanji() {
        let bytes = b"\0abc\0name\x90\x90\x91\x91\0\x93\xfa\x96\x7b\x82\xcc\x82\xb1\x82\xc6\0";
        assert_eq!(strings(bytes.to_vec()), "00000005  name\n0000000e  日本のこと\n");
    }

    #[test]
    fn a_string_across_two_strides_is_given_once() {
        let mut bytes = vec![0; (1 << 20) - 5];
        bytes.extend(b"straddling");
        assert_eq!(strings(bytes), "000ffffb  straddling\n");
    }
}
