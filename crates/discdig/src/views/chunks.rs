//! The `chunks` view: a first look at an unknown file that may be a chain of tags and lengths.

use discdig_core::media::{Cell, Part, Table};
use discdig_core::{Data, Media, Result, limits, row, text};

const HEADER: u64 = 8;

/// One way to read a four-byte tag and a four-byte length.
struct Rule {
    name: &'static str,
    length: fn([u8; 4]) -> u32,
    counts_header: bool,
    alignment: u64,
}

static RULES: [Rule; 6] = [
    Rule {
        name: "big-endian, header included, padded to 4",
        length: u32::from_be_bytes,
        counts_header: true,
        alignment: 4,
    },
    Rule {
        name: "big-endian, header included",
        length: u32::from_be_bytes,
        counts_header: true,
        alignment: 1,
    },
    Rule {
        name: "big-endian, header excluded, padded to 2 (IFF)",
        length: u32::from_be_bytes,
        counts_header: false,
        alignment: 2,
    },
    Rule {
        name: "little-endian, header excluded, padded to 2 (RIFF)",
        length: u32::from_le_bytes,
        counts_header: false,
        alignment: 2,
    },
    Rule {
        name: "little-endian, header included",
        length: u32::from_le_bytes,
        counts_header: true,
        alignment: 1,
    },
    Rule {
        name: "little-endian, header excluded",
        length: u32::from_le_bytes,
        counts_header: false,
        alignment: 1,
    },
];

struct Chunk {
    offset: u64,
    tag: [u8; 4],
    length: u64,
}

struct Walk {
    rule: &'static Rule,
    chunks: Vec<Chunk>,
    stopped_at: u64,
}

pub fn render(data: Data) -> Result<Media> {
    let walks = RULES.iter().map(|rule| walk(&data, rule)).collect::<Result<Vec<_>>>()?;
    // Reversed, so that the earlier rule wins a tie.
    let Some(best) = walks.iter().rev().max_by_key(|walk| (walk.stopped_at, walk.chunks.len())) else {
        return Ok(Vec::new().into());
    };
    let chunks =
        best.chunks.iter().map(|chunk| row![Cell::Hex(chunk.offset), text::ascii(&chunk.tag), chunk.length]);
    let there = data.read_up_to(best.stopped_at, 16)?;
    let rule = (!best.chunks.is_empty()).then_some(best.rule.name);
    let remainder = data.len() - best.stopped_at;
    let stop = row![
        rule,
        best.chunks.len(),
        Cell::Hex(best.stopped_at),
        hex::encode(&there),
        text::ascii(&there),
        remainder
    ];
    Ok(vec![
        Part::new("chunks", Table::new(["offset", "tag", "length"], chunks)),
        Part::new(
            "stop",
            Table::new(["rule", "chunks", "stopped_at", "bytes_there", "as_text", "remainder"], [stop]),
        ),
    ]
    .into())
}

fn walk(data: &Data, rule: &'static Rule) -> Result<Walk> {
    let (mut chunks, mut offset) = (Vec::new(), 0);
    while data.len() - offset >= HEADER && (chunks.len() as u64) < limits::CHILDREN {
        let [a, b, c, d, length @ ..] = data.array::<8>(offset)?;
        let tag = [a, b, c, d];
        let length = u64::from((rule.length)(length)) + if rule.counts_header { 0 } else { HEADER };
        if !tag.iter().all(|byte| matches!(byte, b' '..=b'~'))
            || length < HEADER
            || length > data.len() - offset
        {
            break;
        }
        chunks.push(Chunk { offset, tag, length });
        let is_group = !rule.counts_header && length >= 12 && matches!(&tag, b"FORM" | b"RIFF" | b"LIST");
        offset = data.len().min(offset + if is_group { 12 } else { length.next_multiple_of(rule.alignment) });
    }
    Ok(Walk { rule, chunks, stopped_at: offset })
}
