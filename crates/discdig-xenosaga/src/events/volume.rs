//! An FL00 volume: the classes of a scene (`.evt`), or its motions and cameras (`.arc`).

use discdig_core::{
    Audit, Check, Child, Data, Evidence, Facts, Finding, Format, Holds, Layer, Node, Opening, Result, Span,
    SpanKind, confirm,
};
use serde::Serialize;

use super::table::{ALIGNMENT, Entry, MAGIC, Table};
use crate::disc::folders;

static SIZE_AGREES: Check = Check::rule("fl00.size-agrees", "a volume has the size that its header gives");
static IS_PACKED: Check = Check::habit("fl00.is-packed", "a volume's entries follow one another with no gap");

pub static FL00: Format = Format {
    id: "fl00",
    name: "Xenosaga FL00 volume",
    holds: Holds::Anything,
    evidence: Evidence::RealFiles("478 scene volumes of the Japanese disc; several groups only on fixtures"),
    checks: &[&SIZE_AGREES, &IS_PACKED],
    sniff: |probe| probe.head.starts_with(MAGIC),
    open,
    ..Format::BASE
};

/// An opened volume.
pub struct Volume {
    /// In memory, since a volume is small and whoever wants one class wants the rest.
    data: Data,
    table: Table,
    entries: Vec<Entry>,
}

fn open(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    let bytes = opening.data.read_all()?.into_owned();
    let table = Table::read(&bytes);
    let entries = table.entries.clone();
    confirm(opening.is_named || !entries.is_empty() || table.declared_size == bytes.len())?;
    for fault in &table.faults {
        opening.report(Finding::from_error("fl00", fault));
    }
    Ok(Box::new(Volume { data: bytes.into(), table, entries }))
}

impl Layer for Volume {
    fn facts(&self, _: &Node) -> Result<Facts> {
        #[derive(Serialize)]
        struct Counts {
            groups: usize,
            entries: usize,
            classes: usize,
        }
        let classes = self.entries.iter().filter(|entry| entry.is_class()).count();
        Facts::of(&Counts { groups: self.table.groups, entries: self.entries.len(), classes })
    }

    fn children(&self, _: &Node) -> Result<Vec<Child>> {
        Ok(folders::nest(self.entries.iter().map(|entry| {
            let data = self.data.clamped(entry.range.start as u64, entry.range.len() as u64);
            (entry.group.as_str(), Child::file(entry.name.as_str(), data))
        })))
    }

    fn spans(&self, _: &Node) -> Result<Vec<Span>> {
        let span = |kind, label: String, start: usize, end: usize| {
            Span::new(kind, label, start as u64, (end - start) as u64)
        };
        let mut spans = vec![span(SpanKind::Structure, "table".into(), 0, self.table.len)];
        for entry @ Entry { range, is_tabled, .. } in &self.entries {
            let _ = is_tabled;
            spans.push(span(SpanKind::Content, entry.path(), range.start, range.end));
            spans.push(span(
                SpanKind::Padding,
                "padding".into(),
                range.end,
                range.end.next_multiple_of(ALIGNMENT),
            ));
        }
        spans.extend(
            self.table
                .names
                .iter()
                .map(|name| span(SpanKind::Structure, "name".into(), name.start, name.end)),
        );
        spans.retain(|span| !span.range.is_empty() && span.range.end <= self.data.len());
        Ok(spans)
    }

    fn check(&self, _: &Node, audit: &mut Audit) -> Result<()> {
        let (declared, size) = (self.table.declared_size as u64, self.data.len());
        audit.check(&SIZE_AGREES, declared == size, 8, || {
            format!("the header gives {declared} bytes and there are {size}")
        });
        audit.check(&IS_PACKED, self.table.is_packed(), None, || {
            "the entries do not follow one another".into()
        });
        Ok(())
    }
}
