//! A mail or a database page of the U.M.N., `NNNN.uml`: a header, text, and up to eight JPEGs.

use discdig_core::media::{Syntax, Text};
use discdig_core::{
    Audit, Check, Child, Data, Evidence, Facts, Finding, Format, Holds, Layer, Media, Node, Opening, ReadAt,
    Result, Span, SpanKind, View,
};
use serde::Serialize;

use super::{codes, jpeg};

pub const MAGIC: &[u8] = b"UML\0";
pub const HEADER: usize = 0x60;
const PICTURES: usize = 0x20;
/// The game reads a page into a buffer of this size.
const LARGEST: u64 = 1 << 20;
/// A mark for scrolling, and the two pairs that hide words until the player has a plug-in.
const MARKS: [&str; 5] = ["@*", "@(", "@)", "@<", "@>"];

static TEXT_DECODES: Check = Check::habit("uml.text-decodes", "a page's text is EUC-JP");

pub static UML: Format = Format {
    id: "uml",
    name: "Xenosaga mail or database page",
    holds: Holds::Only(&["jpeg"]),
    evidence: Evidence::RealFiles("all 326 pages of the Japanese disc, as XS1KOR has them"),
    views: &[
        View::new("text", "what the player reads, in UTF-8").by_default(),
        View::new("codes", "the text with its control codes and marks"),
    ],
    checks: &[&TEXT_DECODES],
    sniff: |probe| probe.size <= LARGEST && Header::begins(probe.head),
    open,
    ..Format::BASE
};

#[derive(Serialize)]
pub struct Header {
    /// The mails that the player can answer with.
    pub replies: Vec<u8>,
    pub attachment: Option<u8>,
    /// Of a mail, the point in the story up to which it can be answered. Of a database page, what unlocks it.
    pub limit_or_flag: u16,
    discount: u8,
    pub reply_cost: i32,
    pictures: Vec<Placed>,
}

#[derive(Serialize)]
struct Placed {
    slot: usize,
    offset: u32,
    x: u16,
    y: u16,
}

impl Header {
    /// The two dummy pages have zeros for the filler.
    pub fn begins(bytes: &[u8]) -> bool {
        bytes.strip_prefix(MAGIC).is_some_and(|rest| rest.starts_with(b"@@@@") || rest.starts_with(&[0; 4]))
    }

    pub fn read(bytes: &[u8]) -> Result<Self> {
        let bytes = bytes.bytes_at(0, HEADER)?;
        let placed = |(slot, entry): (usize, &[u8])| {
            Ok(Placed { slot, offset: entry.le_u32_at(0)?, x: entry.le_u16_at(4)?, y: entry.le_u16_at(6)? })
        };
        let mut pictures = bytes[PICTURES..].chunks(8).enumerate().map(placed).collect::<Result<Vec<_>>>()?;
        pictures.retain(|picture| picture.offset != 0);
        Ok(Self {
            replies: bytes[8..11].iter().copied().filter(|&reply| reply != 0).collect(),
            attachment: Some(bytes[11]).filter(|&attachment| attachment != 0),
            limit_or_flag: bytes.le_u16_at(12)?,
            discount: bytes[14],
            reply_cost: bytes.le_i32_at(16)?,
            pictures,
        })
    }
}

/// What the player reads of a page's text, hidden words included.
pub fn readable(string: &[u8]) -> String {
    MARKS.iter().fold(codes::plain(string), |text, mark| text.replace(mark, ""))
}

pub struct Page {
    header: Header,
    data: Data,
    /// The header and the text, without the zero that ends it.
    pub front: Vec<u8>,
}

fn open(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    let bytes = opening.data.read_up_to(0, LARGEST)?;
    let header = Header::read(&bytes)?;
    let end = HEADER + codes::string(&bytes[HEADER..]).len();
    if end == bytes.len() {
        opening.report(Finding::damage("uml.cut-off", "the page ends before its text does").at(end as u64));
    }
    Ok(Box::new(Page { header, data: opening.data.clone(), front: bytes[..end].to_vec() }))
}

impl Page {
    fn text(&self) -> &[u8] {
        &self.front[HEADER..]
    }

    /// The name, offset and length of each picture that is whole. The others are findings.
    fn pictures(&self, node: &Node) -> Result<Vec<(String, u64, u64)>> {
        let bytes = self.data.read_up_to(0, LARGEST)?;
        let mut pictures = Vec::new();
        for &Placed { slot, offset, .. } in &self.header.pictures {
            match jpeg::measure(bytes.get(offset as usize..).unwrap_or_default()) {
                Ok(extent) => pictures.push((format!("{slot}.jpg"), offset.into(), extent.len as u64)),
                Err(error) => {
                    let message = format!("picture {slot} is left out: {}", error.kind());
                    node.report(Finding::damage("uml.bad-picture", message).at(offset.into()));
                }
            }
        }
        Ok(pictures)
    }
}

impl Layer for Page {
    fn facts(&self, _: &Node) -> Result<Facts> {
        #[derive(Serialize)]
        struct About<'a> {
            title: &'a str,
            #[serde(flatten)]
            header: &'a Header,
        }
        Facts::of(&About {
            title: readable(self.text()).lines().next().unwrap_or_default(),
            header: &self.header,
        })
    }

    fn children(&self, node: &Node) -> Result<Vec<Child>> {
        let child = |(name, offset, len)| Child::file(name, self.data.clamped(offset, len));
        Ok(self.pictures(node)?.into_iter().map(child).collect())
    }

    fn spans(&self, node: &Node) -> Result<Vec<Span>> {
        let size = self.data.len();
        let text = (self.text().len() as u64 + 1).min(size - HEADER as u64);
        let mut spans = vec![
            Span::new(SpanKind::Structure, "header", 0, HEADER as u64),
            Span::new(SpanKind::Content, "text", HEADER as u64, text),
        ];
        let pictures = self.pictures(node)?.into_iter();
        spans.extend(pictures.map(|(name, offset, len)| Span::new(SpanKind::Content, name, offset, len)));
        let mut padding = Vec::new();
        for end in spans.iter().map(|span| span.range.end) {
            let next =
                spans.iter().map(|span| span.range.start).filter(|&start| start >= end).min().unwrap_or(size);
            if next > end && self.data.read(end, next - end)?.iter().all(|&byte| byte == 0) {
                padding.push(Span::new(SpanKind::Padding, "padding", end, next - end));
            }
        }
        Ok([spans, padding].concat())
    }

    fn check(&self, _: &Node, audit: &mut Audit) -> Result<()> {
        audit.check(&TEXT_DECODES, codes::is_euc_jp(self.text()), HEADER as u64, || {
            "some of the text is not EUC-JP, and is written as %XX".to_owned()
        });
        Ok(())
    }

    fn render(&self, _: &Node, view: &str) -> Result<Media> {
        let mut text = if view == "codes" { codes::with_codes(self.text()) } else { readable(self.text()) };
        if !text.ends_with('\n') {
            text.push('\n');
        }
        Ok(Text::new(Syntax::Plain, text).into())
    }
}
