//! Lists an executable's read-only area as ARM instructions, names, strings and constants.
//!
//! The compiler keeps its data among the code. A word is taken for data when an instruction loads it, takes its
//! address as text, or the relocation list names it; the rest is read as code.

use std::collections::BTreeMap;
use std::fmt::Write;

use discdig_core::media::{Syntax, Text};
use discdig_core::{Data, ReadAt, Result, text};
use unarm::{Extensions, Ins, Options, Version};

use super::header::{self, Header};

/// The header's words from here to its zeroing routine are sizes.
const SIZES: std::ops::Range<usize> = 0x14..0x40;
/// Longer runs of text are cut into several strings.
const LONGEST_TEXT: usize = 1024;
const LINES_IN_A_PIECE: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Code,
    Constant,
    Address,
    /// The first of so many words of text.
    Text(u16),
}

struct Listing {
    code: Vec<u8>,
    /// One for each word.
    uses: Vec<Use>,
    labels: BTreeMap<usize, String>,
    options: Options,
}

pub(super) fn listing(image: &Data, header: &Header, relocated: &[u32]) -> Result<Text> {
    let code = image.read_up_to(0, header.read_only.into())?.into_owned();
    let options = Options {
        version: Version::V4,
        extensions: Extensions::none(),
        sl: true,
        fp: true,
        ip: true,
        ual: false,
        ..Options::default()
    };
    let mut listing =
        Listing { uses: vec![Use::Code; code.len() / 4], code, labels: BTreeMap::new(), options };
    let console_header = header::ARM_LENGTH as usize..header.length() as usize;
    SIZES.chain(console_header).for_each(|offset| listing.mark(offset, Use::Constant));
    relocated.iter().for_each(|&offset| listing.mark(offset as usize, Use::Address));
    listing.labels.extend(header.entry.map(|entry| (entry as usize, "entry".to_owned())));
    listing.survey();

    let mut offset = 0;
    let pieces = std::iter::from_fn(move || {
        let mut piece = String::new();
        for _ in 0..LINES_IN_A_PIECE {
            let Ok(word) = listing.code.be_u32_at(offset) else { break };
            offset += listing.write_line(&mut piece, offset, word);
        }
        (!piece.is_empty()).then_some(Ok(piece))
    });
    Ok(Text::streamed(Syntax::Listing, pieces))
}

/// What an instruction points at, relative to itself.
enum Reference {
    Branch { is_call: bool },
    Load,
    AddressOf,
}

fn reference(word: u32, offset: usize) -> Option<(Reference, usize)> {
    let immediate = (word & 0xFF).rotate_right(2 * (word >> 8 & 0xF)).cast_signed();
    let (reference, distance) = match word {
        _ if word >> 28 == 0xF => return None,
        _ if word & 0x0E00_0000 == 0x0A00_0000 => {
            (Reference::Branch { is_call: word & 0x0100_0000 != 0 }, (word << 8).cast_signed() >> 6)
        }
        _ if word & 0x0FFF_0000 == 0x059F_0000 => (Reference::Load, (word & 0xFFF).cast_signed()),
        _ if word & 0x0FFF_0000 == 0x051F_0000 => (Reference::Load, -(word & 0xFFF).cast_signed()),
        _ if word & 0x0FFF_0000 == 0x028F_0000 => (Reference::AddressOf, immediate),
        _ if word & 0x0FFF_0000 == 0x024F_0000 => (Reference::AddressOf, immediate.wrapping_neg()),
        _ => return None,
    };
    Some((reference, (offset + 8).checked_add_signed(distance as isize)?))
}

/// The library starts at ARMv4, which added halfword loads and long multiplication to what the console has.
fn is_later_than_the_console(word: u32) -> bool {
    word & 0x0E00_0090 == 0x90 && (word & 0x60 != 0 || word & 0x0180_0000 == 0x0080_0000)
}

impl Listing {
    fn mark(&mut self, offset: usize, found: Use) {
        if let Some(known) = self.uses.get_mut(offset / 4).filter(|known| **known == Use::Code) {
            *known = found;
        }
    }

    /// The NUL-terminated text at `offset`, if that is what lies there.
    fn text_at(&self, offset: usize) -> Option<&[u8]> {
        let rest = self.code.get(offset..).filter(|_| offset.is_multiple_of(4))?;
        let is_text = |byte: &&u8| matches!(byte, b' '..=b'~' | b'\n' | b'\r' | b'\t');
        let length = rest.iter().take(LONGEST_TEXT).take_while(is_text).count();
        (length > 0 && (length == LONGEST_TEXT || rest.get(length) == Some(&0))).then(|| &rest[..length])
    }

    /// Marks the text at `offset`, if there is any.
    fn mark_text(&mut self, offset: usize) {
        if let Some(length) = self.text_at(offset).map(<[u8]>::len) {
            self.mark(offset, Use::Text((length / 4 + 1).min(LONGEST_TEXT / 4) as u16));
        }
    }

    /// The compiler can put a function's name before it, and then a word that gives the name's padded length.
    fn embedded_name(&self, offset: usize, word: u32) -> Option<(usize, String)> {
        let length = (word >> 8 == 0x00FF_0000).then_some(word as usize & 0xFF)?;
        let start = offset.checked_sub(length)?;
        let name = self.text_at(start).filter(|name| name.len() / 4 + 1 == length / 4)?;
        name.iter().all(u8::is_ascii_graphic).then(|| (start, text::ascii(name)))
    }

    fn survey(&mut self) {
        let mut offset = 0;
        while let Ok(word) = self.code.be_u32_at(offset) {
            if let Some((start, name)) = self.embedded_name(offset, word) {
                self.mark_text(start);
                self.mark(offset, Use::Constant);
                self.labels.insert(offset + 4, name);
            }
            match (self.uses[offset / 4], reference(word, offset)) {
                (Use::Text(words), _) => offset += 4 * usize::from(words - 1),
                (Use::Code, Some((Reference::Load, target))) => self.mark(target, Use::Constant),
                (Use::Code, Some((Reference::AddressOf, target))) => self.mark_text(target),
                (Use::Code, Some((Reference::Branch { is_call: true }, target))) if word >> 28 == 0xE => {
                    self.labels.entry(target).or_insert_with(|| format!("sub_{target:x}"));
                }
                _ => {}
            }
            offset += 4;
        }
    }

    /// Returns how many bytes the line covers.
    fn write_line(&self, out: &mut String, offset: usize, word: u32) -> usize {
        if let Some(label) = self.labels.get(&offset) {
            let _ = writeln!(out, "\n{label}:");
        }
        let (statement, comment, words) = match self.uses[offset / 4] {
            Use::Text(words) => (format!(".asciz {}", self.quoted(offset).unwrap_or_default()), None, words),
            Use::Address => (format!(".word {word:#010x}"), Some(self.describe_address(word as usize)), 1),
            Use::Constant => (format!(".word {word:#010x}"), None, 1),
            Use::Code => match unarm::parse_arm(word, offset as u32, &self.options) {
                instruction
                    if instruction == Ins::Illegal
                        || word >> 28 == 0xF
                        || is_later_than_the_console(word) =>
                {
                    (format!(".word {word:#010x}"), None, 1)
                }
                instruction => {
                    (instruction.display(&self.options).to_string(), self.comment(word, offset), 1)
                }
            },
        };
        let _ = match comment {
            Some(comment) => writeln!(out, "  {offset:06x}  {word:08x}  {statement:<36} ; {comment}"),
            None => writeln!(out, "  {offset:06x}  {word:08x}  {statement}"),
        };
        4 * usize::from(words)
    }

    fn comment(&self, word: u32, offset: usize) -> Option<String> {
        match reference(word, offset)? {
            (Reference::Branch { .. }, target) => self.labels.get(&target).cloned(),
            (Reference::Load, target) => self.code.be_u32_at(target).ok().map(|value| format!("={value:#x}")),
            (Reference::AddressOf, target) => self.quoted(target),
        }
    }

    fn describe_address(&self, target: usize) -> String {
        self.labels
            .get(&target)
            .cloned()
            .or_else(|| self.quoted(target))
            .unwrap_or_else(|| "relocated".to_owned())
    }

    fn quoted(&self, offset: usize) -> Option<String> {
        self.text_at(offset).map(|text| format!("\"{}\"", text.escape_ascii()))
    }
}
