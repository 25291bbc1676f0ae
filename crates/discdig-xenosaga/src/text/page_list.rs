//! `header.lst` and `dbheader.lst`: a copy of each page's header and first two lines, for the U.M.N.'s lists.

use std::ops::Range;

use discdig_core::media::Table;
use discdig_core::{
    Audit, Check, Error, Evidence, Facts, Format, Layer, Media, Node, Opening, ReadAt, Result, Span,
    SpanKind, View, row,
};
use serde::Serialize;

use super::codes;
use super::page::{self, HEADER, Header, Page};

/// A record's length and its page's number.
const PREFIX: usize = 8;

static PAGES_AGREE: Check =
    Check::habit("uml-list.pages-agree", "a record has the same first two lines as the page beside the list");

pub static UML_LIST: Format = Format {
    id: "uml-list",
    name: "Xenosaga list of mails or database pages",
    evidence: Evidence::RealFiles("both lists of the Japanese disc, compared with their 326 pages"),
    views: &[View::new("table", "the first two lines and the header of each page").by_default()],
    checks: &[&PAGES_AGREE],
    sniff: |probe| {
        probe.head.get(PREFIX..).is_some_and(Header::begins)
            && probe.head.le_u32_at(0).is_ok_and(|len| (HEADER..4096).contains(&(len as usize)))
    },
    open,
    ..Format::BASE
};

struct Record {
    range: Range<usize>,
    page: i32,
    header: Header,
    lines: [Vec<u8>; 2],
}

impl Record {
    /// `None` at the end of the list.
    fn read(bytes: &[u8], at: usize) -> Result<Option<Self>> {
        let len = bytes.le_u32_at(at)? as usize;
        if len == 0 {
            return Ok(None);
        }
        let record = bytes.bytes_at(at + 4, len)?;
        let Some(copy) = record.get(4..).filter(|copy| copy.len() > HEADER && Header::begins(copy)) else {
            return Err(Error::damaged(at as u64, "the record holds no page's header"));
        };
        let first = codes::string(&copy[HEADER..]);
        let second = codes::string(copy.get(HEADER + first.len() + 1..).unwrap_or_default());
        let (page, header) = (record.le_i32_at(0)?, Header::read(copy)?);
        Ok(Some(Self { range: at..at + 4 + len, page, header, lines: [first.to_vec(), second.to_vec()] }))
    }
}

struct List {
    records: Vec<Record>,
    /// Where its closing zero lies, unless the list is damaged.
    end: Option<usize>,
}

fn open(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    let bytes = opening.data.read_all()?;
    let mut records: Vec<Record> = Vec::new();
    let end = loop {
        let at = records.last().map_or(0, |last| last.range.end);
        match Record::read(&bytes, at) {
            Ok(Some(record)) => records.push(record),
            Ok(None) => break Some(at),
            Err(error) => {
                opening.report(discdig_core::Finding::from_error(UML_LIST.id, &error));
                break None;
            }
        }
    };
    Ok(Box::new(List { records, end }))
}

impl Layer for List {
    fn facts(&self, _: &Node) -> Result<Facts> {
        #[derive(Serialize)]
        struct Counts {
            pages: usize,
        }
        Facts::of(&Counts { pages: self.records.len() })
    }

    fn spans(&self, _: &Node) -> Result<Vec<Span>> {
        let record = |Record { range, page, .. }: &Record| {
            Span::new(SpanKind::Content, format!("{page:04}"), range.start as u64, range.len() as u64)
        };
        let end = self.end.map(|end| Span::new(SpanKind::Structure, "end", end as u64, 4));
        Ok(self.records.iter().map(record).chain(end).collect())
    }

    fn check(&self, node: &Node, audit: &mut Audit) -> Result<()> {
        for record in &self.records {
            let name = format!("{:04}.uml", record.page);
            let beside = node.sibling(&name)?;
            let Some(page) = beside.as_ref().and_then(Node::layer::<Page>) else { continue };
            let agrees = page.front[HEADER..].starts_with(&record.lines.join(&b'\n'));
            audit.check(&PAGES_AGREE, agrees, record.range.start as u64, || {
                format!("{name} begins with other lines than the list shows for it")
            });
        }
        Ok(())
    }

    fn render(&self, _: &Node, _: &str) -> Result<Media> {
        let row = |Record { page, header, lines, .. }: &Record| {
            let [first, second] = lines.each_ref().map(|line| page::readable(line));
            let replies = header.replies.iter().map(u8::to_string).collect::<Vec<_>>().join(" ");
            row![*page, first, second, replies, header.attachment, header.limit_or_flag, header.reply_cost]
        };
        let columns =
            ["page", "first_line", "second_line", "replies", "attachment", "limit_or_flag", "reply_cost"];
        Ok(Table::new(columns, self.records.iter().map(row)).into())
    }
}
