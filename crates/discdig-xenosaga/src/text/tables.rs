//! The fixed tables. They have no header, so each is known by its name and size, and must then read cleanly.

use std::ops::Range;

use discdig_core::media::{Cell, Table};
use discdig_core::{
    Error, Evidence, Facts, Format, Layer, Media, Node, Opening, Probe, ReadAt, Result, Span, SpanKind, View,
    confirm,
};
use serde::Serialize;

use super::codes;

pub static TABLE: Format = Format {
    id: "xenosaga-table",
    name: "Xenosaga fixed table",
    evidence: Evidence::RealFiles("the six tables of the Japanese disc; the USA layouts are as published"),
    views: &[View::new("table", "its records, in UTF-8").by_default()],
    sniff: |probe| layouts(probe).any(|layout| layout.is_called(probe.name)),
    open,
    ..Format::BASE
};

#[derive(Clone, Copy)]
enum Field {
    /// A string in a slot of this size.
    Text(usize),
    /// A string that the next field follows at once.
    Packed,
    /// A string in what is left of the record.
    Rest,
    Byte,
    /// A mail's number, or 0xFF for none.
    Mail,
    Half,
    Word,
}

/// Records that are all alike. Bytes after the last field are zeros or filler.
struct Run {
    count: usize,
    size: usize,
    fields: &'static [(&'static str, Field)],
}

enum Shape {
    Records(Run),
    /// Strings with zeros between them, in sections that begin at these offsets.
    Strings(&'static [(&'static str, usize)]),
}

struct Layout {
    file: &'static str,
    size: usize,
    shape: Shape,
}

const fn records(file: &'static str, size: usize, run: Run) -> Layout {
    Layout { file, size, shape: Shape::Records(run) }
}

use Field::{Byte, Half, Mail, Packed, Rest, Text, Word};

/// Where two have one name and size, the first that reads cleanly is taken. Japan's comes before the USA's.
static LAYOUTS: [Layout; 9] = [
    records(
        "evtitem.dat",
        32_640,
        Run {
            count: 255,
            size: 128,
            fields: &[("name", Text(17)), ("description", Text(107)), ("sort_key", Rest)],
        },
    ),
    records(
        "evtitem.dat",
        32_640,
        Run { count: 255, size: 128, fields: &[("name", Packed), ("description", Rest)] },
    ),
    records(
        "itembox.dat",
        4808,
        Run {
            count: 601,
            size: 8,
            fields: &[("category", Byte), ("item", Byte), ("count", Byte), ("chance", Byte), ("money", Word)],
        },
    ),
    // A last record of junk follows.
    records(
        "savemap.bin",
        2660,
        Run { count: 37, size: 70, fields: &[("place", Text(33)), ("room", Text(33)), ("map", Half)] },
    ),
    records(
        "umntxt.bin",
        762,
        Run { count: 6, size: 127, fields: &[("name", Text(33)), ("description", Rest)] },
    ),
    records(
        "umntxt.bin",
        768,
        Run { count: 6, size: 128, fields: &[("name", Text(32)), ("description", Rest)] },
    ),
    records(
        "histree.bin",
        512,
        Run { count: 128, size: 4, fields: &[("next_1", Mail), ("next_2", Mail), ("next_3", Mail)] },
    ),
    Layout {
        file: "mapex.bin",
        size: 2517,
        shape: Shape::Strings(&[("description", 0), ("place", 23 * 47), ("name", 23 * 47 + 18 * 44)]),
    },
    Layout {
        file: "mapex.bin",
        size: 1920,
        shape: Shape::Strings(&[("description", 0), ("name", 0x3C0), ("place", 0x540)]),
    },
];

fn layouts(probe: &Probe<'_>) -> impl Iterator<Item = &'static Layout> + use<> {
    let size = probe.size;
    LAYOUTS.iter().filter(move |layout| layout.size as u64 == size)
}

/// The string at the start of `slot` and its length, if it is EUC-JP and ends there.
fn string(slot: &[u8]) -> Result<(Cell, usize)> {
    let string = codes::string(slot);
    confirm(string.len() < slot.len() && codes::is_euc_jp(string))?;
    Ok((codes::plain(string).into(), string.len()))
}

fn zeros(bytes: &[u8]) -> usize {
    bytes.iter().take_while(|&&byte| byte == 0).count()
}

impl Field {
    /// Its value at the start of `rest`, and how many bytes it takes.
    fn read(self, rest: &[u8]) -> Result<(Cell, usize)> {
        Ok(match self {
            Text(size) => {
                let slot = rest.bytes_at(0, size)?;
                let (text, len) = string(slot)?;
                confirm(len + zeros(&slot[len..]) == size)?;
                (text, size)
            }
            Packed => string(rest).map(|(text, len)| (text, len + 1))?,
            Rest => return Text(rest.len()).read(rest),
            Byte => (rest.u8_at(0)?.into(), 1),
            Mail => {
                let mail = Some(rest.u8_at(0)?).filter(|&mail| mail != 0xFF);
                confirm(mail.is_none_or(|mail| mail < 128))?;
                (mail.into(), 1)
            }
            Half => (rest.le_u16_at(0)?.into(), 2),
            Word => (rest.le_i32_at(0)?.into(), 4),
        })
    }
}

impl Run {
    /// Unused records are left out.
    fn read(&self, bytes: &[u8]) -> Result<Table> {
        let mut rows = Vec::new();
        for (index, record) in bytes.chunks(self.size).take(self.count).enumerate() {
            if record.iter().all(|&byte| byte == 0) || record.iter().all(|&byte| byte == 0xFF) {
                continue;
            }
            let (mut row, mut rest) = (vec![index.into()], record);
            for (_, field) in self.fields {
                let (cell, len) = field.read(rest)?;
                row.push(cell);
                rest = &rest[len..];
            }
            rows.push(row);
        }
        let names = std::iter::once("index").chain(self.fields.iter().map(|field| field.0));
        Ok(Table { columns: names.map(Into::into).collect(), rows })
    }
}

fn read_strings(sections: &[(&'static str, usize)], bytes: &[u8]) -> Result<Table> {
    let ends = sections.iter().skip(1).map(|section| section.1).chain([bytes.len()]);
    let mut rows = Vec::new();
    for (&(section, start), end) in sections.iter().zip(ends) {
        let (mut at, first_row) = (start + zeros(&bytes[start..end]), rows.len());
        while at < end {
            let (text, len) = string(&bytes[at..end])?;
            rows.push([section.into(), (rows.len() - first_row).into(), Cell::Hex(at as u64), text]);
            at += len + zeros(&bytes[at + len..end]);
        }
    }
    Ok(Table::new(["section", "index", "offset", "text"], rows))
}

impl Layout {
    fn is_called(&self, name: &str) -> bool {
        name.eq_ignore_ascii_case(self.file)
    }

    fn read(&self, bytes: &[u8]) -> Result<Table> {
        match &self.shape {
            Shape::Records(run) => run.read(bytes),
            Shape::Strings(sections) => read_strings(sections, bytes),
        }
    }

    fn understood(&self) -> Range<u64> {
        0..match &self.shape {
            Shape::Records(run) => (run.count * run.size) as u64,
            Shape::Strings(_) => self.size as u64,
        }
    }
}

struct Fixed {
    layout: &'static Layout,
    table: Table,
}

fn open(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    let mut candidates = layouts(&opening.probe).peekable();
    confirm(candidates.peek().is_some())?;
    let bytes = opening.data.read_all()?;
    let read = candidates.find_map(|layout| Some(Fixed { layout, table: layout.read(&bytes).ok()? }));
    Ok(Box::new(read.ok_or_else(Error::mismatch)?))
}

impl Layer for Fixed {
    fn facts(&self, _: &Node) -> Result<Facts> {
        #[derive(Serialize)]
        struct About {
            table: &'static str,
            records: usize,
        }
        Facts::of(&About { table: self.layout.file, records: self.table.rows.len() })
    }

    fn spans(&self, _: &Node) -> Result<Vec<Span>> {
        Ok(vec![Span { range: self.layout.understood(), kind: SpanKind::Content, label: "records".into() }])
    }

    fn render(&self, _: &Node, _: &str) -> Result<Media> {
        Ok(self.table.clone().into())
    }
}
