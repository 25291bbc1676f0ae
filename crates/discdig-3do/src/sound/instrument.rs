//! DSP instruments, `FORM 3INS`: programs for the sound processor, not recordings.

use discdig_core::media::{Part, Table};
use discdig_core::{
    Audit, Check, Child, Cursor, Data, Error, Evidence, Facts, Format, Holds, Layer, Media, Node, Opening,
    ReadAt, Result, Span, SpanKind, View, confirm, limits, row, text,
};
use serde::Serialize;

use super::aiff;
use super::iff::{self, Chunk, Form};

pub static FORMAT: Format = Format {
    id: "dsp",
    name: "3DO DSP instrument",
    holds: Holds::Only(&["aiff"]),
    evidence: Evidence::RealFiles(
        "77 SDK instruments, whose names, resources and knobs agree with each other",
    ),
    views: &[View::new("instrument", "the knobs and the resources")],
    checks: &[&NAMES, &KNOBS],
    sniff: |probe| iff::is_form(probe.head, KINDS),
    open,
    ..Format::BASE
};

const KINDS: &[&[u8; 4]] = &[b"3INS"];
const MAX_FORMS: u64 = 256;
const RESOURCE_LEN: usize = 16;
const IMPORTED: u32 = 0x8000;
const EXPORTED: u32 = 0x4000;

static NAMES: Check = Check::rule("dsp.resource-names", "there is one name for each resource");
static KNOBS: Check = Check::rule("dsp.knob-targets", "a knob drives resources that the instrument has");

struct Instrument {
    file: Data,
    /// The outer form, then those inside it.
    forms: Vec<Form>,
    attached_samples: Vec<Data>,
    resources: Vec<Resource>,
    names: Vec<String>,
    knobs: Vec<Knob>,
}

struct Resource {
    kind: u32,
    amount: u32,
}

struct Knob {
    name: String,
    minimum: i32,
    maximum: i32,
    default: i32,
    targets: Vec<u32>,
}

#[derive(Serialize)]
struct InstrumentFacts<'a> {
    name: Option<String>,
    function: Option<u32>,
    silicon_version: Option<u32>,
    code_words: Option<u32>,
    ticks: Option<u32>,
    knobs: Vec<&'a str>,
    resources: &'a [String],
    envelopes: usize,
    form_bytes: u64,
    chunks: Vec<String>,
}

impl Resource {
    const CODE: u32 = 0;
    const TICKS: u32 = 8;

    fn kind_name(&self) -> String {
        match self.kind & !(IMPORTED | EXPORTED) {
            Self::CODE => "code",
            1 => "knob memory",
            2 => "internal memory",
            3 => "output memory",
            5 => "register bank",
            6 => "input FIFO",
            7 => "output FIFO",
            Self::TICKS => "ticks",
            9 => "left input",
            10 => "right input",
            other => return format!("unknown ({other})"),
        }
        .to_owned()
    }

    fn linkage(&self) -> Option<&'static str> {
        [(IMPORTED, "imported"), (EXPORTED, "exported")]
            .iter()
            .find(|flag| self.kind & flag.0 != 0)
            .map(|flag| flag.1)
    }
}

fn open(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    confirm(iff::is_form(opening.probe.head, KINDS))?;
    let file = opening.data.clone();
    let (mut forms, mut attached_samples, mut pending) = (Vec::new(), Vec::new(), vec![0]);
    while let Some(offset) = pending.pop() {
        let form = Form::read(&file, offset)?;
        if aiff::KINDS.contains(&&form.kind) {
            attached_samples.push(file.clamped(offset, form.len + 8));
        } else {
            form.report(opening, FORMAT.id);
            pending.extend(
                form.chunks.iter().rev().filter(|chunk| chunk.tag == *b"FORM").map(|chunk| chunk.offset),
            );
            forms.push(form);
        }
        limits::within("the number of forms", (forms.len() + attached_samples.len()) as u64, MAX_FORMS)?;
    }
    let resources = list(&forms, b"DRSC", |body| {
        let records = body.as_chunks::<RESOURCE_LEN>().0.iter();
        records
            .map(|record| Ok(Resource { kind: record.be_u32_at(0)?, amount: record.be_u32_at(4)? }))
            .collect()
    })?;
    let names = list(&forms, b"DNMS", |body| {
        let names = body.split(|&byte| byte == 0).take_while(|name| !name.is_empty());
        Ok(names.take(limits::CHILDREN as usize).map(text::ascii).collect())
    })?;
    let knobs = list(&forms, b"DKNB", knobs)?;
    Ok(Box::new(Instrument { file, forms, attached_samples, resources, names, knobs }))
}

fn find<'a>(forms: &'a [Form], tag: &[u8; 4]) -> Option<&'a Chunk> {
    forms.iter().find_map(|form| form.find(tag))
}

fn list<T>(forms: &[Form], tag: &[u8; 4], parse: impl FnOnce(&[u8]) -> Result<Vec<T>>) -> Result<Vec<T>> {
    find(forms, tag).map_or(Ok(Vec::new()), |chunk| chunk.parse(parse))
}

fn knobs(body: &[u8]) -> Result<Vec<Knob>> {
    let (mut knobs, mut cursor) = (Vec::new(), Cursor::new(body));
    while !cursor.rest().is_empty() {
        let (start, next) = (cursor.position(), cursor.be_u32()? as usize);
        let (minimum, maximum, default, count) =
            (cursor.be_i32()?, cursor.be_i32()?, cursor.be_i32()?, cursor.be_u32()?);
        let name = text::ascii(text::until_nul(cursor.take(32)?));
        let targets = (0..count).map(|_| cursor.take(16)?.be_u32_at(0)).collect::<Result<_>>()?;
        knobs.push(Knob { name, minimum, maximum, default, targets });
        match next {
            0 => break,
            _ if (cursor.position()..body.len()).contains(&next) => cursor = Cursor::at(body, next),
            _ => return Err(Error::damaged(start as u64, "a knob's link does not lead on to another knob")),
        }
    }
    Ok(knobs)
}

impl Instrument {
    fn name_of(&self, resource: usize) -> Option<&str> {
        self.names.get(resource).map(String::as_str)
    }

    fn amount_of(&self, kind: u32) -> Option<u32> {
        self.resources
            .iter()
            .find(|resource| resource.kind & !EXPORTED == kind)
            .map(|resource| resource.amount)
    }
}

impl Layer for Instrument {
    fn facts(&self, _: &Node) -> Result<Facts> {
        let header =
            |at| find(&self.forms, b"DHDR").map(|chunk| chunk.parse(|body| body.be_u32_at(at))).transpose();
        Facts::of(&InstrumentFacts {
            name: find(&self.forms, b"NAME").map(Chunk::text).transpose()?,
            function: header(0)?,
            silicon_version: header(4)?,
            code_words: self.amount_of(Resource::CODE),
            ticks: self.amount_of(Resource::TICKS),
            knobs: self.knobs.iter().map(|knob| knob.name.as_str()).collect(),
            resources: &self.names,
            envelopes: self.forms.iter().filter(|form| form.kind == *b"ENVL").count(),
            form_bytes: self.forms[0].len + 8,
            chunks: self.forms[0].tags(),
        })
    }

    fn children(&self, _: &Node) -> Result<Vec<Child>> {
        let samples = self.attached_samples.iter().enumerate();
        Ok(samples.map(|(index, data)| Child::file(format!("sample{index}.aiff"), data.clone())).collect())
    }

    fn spans(&self, _: &Node) -> Result<Vec<Span>> {
        let mut spans: Vec<_> = self.forms.iter().map(Form::header_span).collect();
        for chunk in self.forms.iter().flat_map(|form| &form.chunks) {
            let kind = match &chunk.tag {
                b"FORM" if self.forms.iter().any(|form| form.offset == chunk.offset) => continue,
                b"FORM" | b"NAME" | b"DCOD" | b"DINI" | b"PNTS" => SpanKind::Content,
                b"DHDR" | b"DRSC" | b"DRLC" | b"DNMS" | b"DKNB" | b"HOOK" | b"ENVH" => SpanKind::Structure,
                _ => SpanKind::Unknown,
            };
            spans.extend(chunk.spans(kind, self.file.len()));
        }
        spans.sort_by_key(|span| span.range.start);
        Ok(spans)
    }

    fn check(&self, _: &Node, audit: &mut Audit) -> Result<()> {
        let offset_of = |tag| find(&self.forms, tag).map(|chunk| chunk.offset);
        let (names, resources) = (self.names.len(), self.resources.len());
        audit.check(&NAMES, names == resources, offset_of(b"DNMS"), || {
            format!("{resources} resources have {names} names")
        });
        for Knob { name, targets, .. } in &self.knobs {
            let holds = targets.iter().all(|&target| (target as usize) < resources);
            audit.check(&KNOBS, holds, offset_of(b"DKNB"), || {
                format!("the knob `{name}` drives a resource past the last")
            });
        }
        Ok(())
    }

    fn render(&self, _: &Node, _: &str) -> Result<Media> {
        let knobs = self.knobs.iter().map(|knob| {
            let targets: Vec<_> =
                knob.targets.iter().filter_map(|&target| self.name_of(target as usize)).collect();
            row![&knob.name, knob.minimum, knob.maximum, knob.default, targets.join(" ")]
        });
        let resources = self.resources.iter().enumerate().map(|(index, resource)| {
            row![index, self.name_of(index), resource.kind_name(), resource.amount, resource.linkage()]
        });
        Ok(vec![
            Part::new("knobs", Table::new(["name", "minimum", "maximum", "default", "drives"], knobs)),
            Part::new("resources", Table::new(["index", "name", "kind", "amount", "linkage"], resources)),
        ]
        .into())
    }
}
