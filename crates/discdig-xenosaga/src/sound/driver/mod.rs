//! The three files of the sound driver, which share a header, a checksum and a way of listing chunks.

mod bank;
mod effects;
mod music;
mod programs;

use std::ops::Range;

use discdig_core::{
    Audit, Check, Data, Error, Finding, Opening, Probe, ReadAt, Result, Span, SpanKind, limits, text,
};
use encoding_rs::SHIFT_JIS;

pub use bank::SWD;
pub use effects::SED;
pub use music::SMD;

const VERSION: u16 = 0x0250;
/// Twice the console's sound memory.
const LARGEST_FILE: u64 = 4 << 20;
const CHUNK_HEADER: usize = 4;
const SUMS_TO_ZERO: &str = "the 32-bit words of the file add up to zero";

fn sniff(probe: &Probe<'_>, magic: &[u8; 4]) -> bool {
    probe.head.starts_with(magic) && probe.head.le_u16_at(0x0C).is_ok_and(|version| version == VERSION)
}

/// One of the driver's files. A scene archive pads it, so it may be shorter than its node.
struct File {
    /// As much of it as is there.
    data: Data,
    padding: Data,
    is_whole: bool,
}

impl File {
    fn open(opening: &Opening<'_>, format: &str) -> Result<Self> {
        let (size, len) = (u64::from(opening.probe.head.le_u32_at(8)?), opening.data.len());
        limits::within("the size of a bank or sequence", size.min(len), LARGEST_FILE)?;
        if size > len {
            let message = format!("the header gives {size} bytes and there are {len}");
            opening.report(Finding::damage(&format!("{format}.cut-off"), message).at(len));
        }
        Ok(Self {
            data: opening.data.clamped(0, size),
            padding: opening.data.tail(size),
            is_whole: size <= len,
        })
    }

    fn check_sum(&self, check: &Check, audit: &mut Audit) -> Result<()> {
        if self.is_whole {
            let bytes = self.data.read_all()?;
            let sum =
                bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).fold(0, u32::wrapping_add);
            audit.check(check, sum == 0, 4, || {
                format!("the words add up to {sum:#010x} and not to zero: it was changed after it was made")
            });
        }
        Ok(())
    }

    /// `spans`, as far as the file goes, and the zeros that follow it.
    fn spans(&self, spans: impl IntoIterator<Item = Span>) -> Result<Vec<Span>> {
        let is_inside = |span: &Span| !span.range.is_empty() && span.range.end <= self.data.len();
        let zeros = self.padding.read_up_to(0, LARGEST_FILE)?.iter().take_while(|&&byte| byte == 0).count();
        let padding =
            (zeros > 0).then(|| Span::new(SpanKind::Padding, "padding", self.data.len(), zeros as u64));
        Ok(spans.into_iter().filter(is_inside).chain(padding).collect())
    }
}

fn span(kind: SpanKind, label: impl Into<std::borrow::Cow<'static, str>>, range: &Range<usize>) -> Span {
    Span::new(kind, label, range.start as u64, range.len() as u64)
}

struct Chunk {
    kind: u16,
    /// With its header.
    range: Range<usize>,
}

/// The chunks from `offset` through the one of kind 0, and the fault that ended the list early, if any.
fn chunks(bytes: &[u8], mut offset: usize) -> (Vec<Chunk>, Option<Error>) {
    let mut chunks = Vec::new();
    let read = |offset| {
        let (kind, len) = (bytes.le_u16_at(offset)?, usize::from(bytes.le_u16_at(offset + 2)?));
        if len < CHUNK_HEADER {
            return Err(Error::damaged(offset as u64, format!("a chunk gives its size as {len}")));
        }
        bytes.bytes_at(offset, len).map(|_| Chunk { kind, range: offset..offset + len })
    };
    while chunks.last().is_none_or(|last: &Chunk| last.kind != 0) {
        match read(offset) {
            Ok(chunk) => {
                offset = chunk.range.end;
                chunks.push(chunk);
            }
            Err(error) => return (chunks, Some(error)),
        }
    }
    (chunks, None)
}

fn name(field: &[u8]) -> String {
    text::decode(SHIFT_JIS, text::until_nul(field))
}
