//! `eventNN.txt`: the exchanges between Shion and the U.M.N.'s guide, as tagged text.
//!
//! A backslash and octal digits give one byte, which is how the font's control codes are written.

use discdig_core::media::{Syntax, Table, Text};
use discdig_core::{Error, Evidence, Facts, Finding, Format, Layer, Media, Node, Opening, Result, View, row};
use encoding_rs::EUC_JP;
use serde::Serialize;

use super::codes;

/// The longest real one has 7 KB.
const LARGEST: u64 = 1 << 20;

pub static UMN_EVENT: Format = Format {
    id: "umn-event",
    name: "Xenosaga U.M.N. event text",
    evidence: Evidence::RealFiles(
        "XS1KOR's 19 UTF-8 copies, put back into EUC-JP, in which 18 have the disc's sizes",
    ),
    views: &[
        View::new("text", "who says what, in UTF-8").by_default(),
        View::new("table", "each speech with its number, motion and control codes"),
    ],
    sniff: |probe| {
        let head = probe.head.trim_ascii_start();
        probe.size <= LARGEST
            && head.starts_with(b"<speech>")
            && memchr::memmem::find(head, b"<char>").is_some()
    },
    open,
    ..Format::BASE
};

#[derive(Clone, Default)]
struct Speech {
    number: Option<u32>,
    speaker: String,
    motion: Option<u32>,
    /// It lies in a `<memo>`, so the game skips it.
    is_cut: bool,
    message: Vec<u8>,
}

fn unescape(message: &str) -> Vec<u8> {
    let mut parts = message.split('\\');
    let encode = |text| EUC_JP.encode(text).0;
    let mut bytes = encode(parts.next().unwrap_or_default()).into_owned();
    for part in parts {
        let digits = part.bytes().take_while(|digit| (b'0'..=b'7').contains(digit)).count();
        bytes.push(part.bytes().take(digits).fold(0u8, |byte, digit| byte << 3 | (digit - b'0')));
        bytes.extend_from_slice(&encode(&part[digits..]));
    }
    bytes
}

struct Event(Vec<Speech>);

fn open(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    let bytes = opening.data.read_all()?;
    let Some(text) = EUC_JP.decode_without_bom_handling_and_without_replacement(&bytes) else {
        return Err(Error::unsupported(
            "the text is not EUC-JP, as the game needs; was it saved in another encoding?",
        ));
    };
    let (mut speeches, mut speech, mut is_cut, mut is_open) = (Vec::new(), Speech::default(), false, false);
    for (tag, value) in text.replace("\r\n", "\n").split('<').filter_map(|part| part.split_once('>')) {
        match tag {
            "memo" | "/memo" => is_cut = tag == "memo",
            "speech" => {
                (speech, is_open) = (Speech { number: value.trim().parse().ok(), ..Speech::default() }, true)
            }
            "/speech" => is_open = false,
            "char" => {
                speech.speaker = value.trim().chars().take_while(char::is_ascii_graphic).take(32).collect()
            }
            "mot" => speech.motion = value.trim().parse().ok(),
            "msg" => speeches.push(Speech {
                message: unescape(value.trim_matches('\n')),
                is_cut,
                ..speech.clone()
            }),
            _ => {}
        }
    }
    if is_open {
        opening.report(
            Finding::damage("umn-event.cut-off", "the last speech has no end").at(bytes.len() as u64),
        );
    }
    Ok(Box::new(Event(speeches)))
}

impl Layer for Event {
    fn facts(&self, _: &Node) -> Result<Facts> {
        #[derive(Serialize)]
        struct Counts {
            speeches: usize,
            cut_speeches: usize,
        }
        let cut_speeches = self.0.iter().filter(|speech| speech.is_cut).count();
        Facts::of(&Counts { speeches: self.0.len(), cut_speeches })
    }

    fn render(&self, _: &Node, view: &str) -> Result<Media> {
        if view == "table" {
            let row = |Speech { number, speaker, motion, is_cut, message }: &Speech| {
                row![*number, speaker, *motion, *is_cut, codes::plain(message), codes::with_codes(message)]
            };
            let columns = ["speech", "speaker", "motion", "cut", "text", "codes"];
            return Ok(Table::new(columns, self.0.iter().map(row)).into());
        }
        let paragraph = |speech: &Speech| {
            let mark = if speech.is_cut { " (cut from the game)" } else { "" };
            format!("{}{mark}:\n{}\n", speech.speaker, codes::plain(&speech.message))
        };
        Ok(Text::new(Syntax::Plain, self.0.iter().map(paragraph).collect::<Vec<_>>().join("\n")).into())
    }
}
