//! ProTracker modules, which Crash 'n Burn and Star Control II play with their own ARM code.

mod header;
mod rendering;

use std::cmp::Ordering;

use discdig_core::media::{Loop, Part, Table};
use discdig_core::{
    Audit, Check, Data, Error, Evidence, Facts, Finding, Format, Layer, Media, Node, Opening, Result,
    Setting, Span, SpanKind, View, limits, row, text,
};
use serde::Serialize;

use self::header::{Header, Instrument, ORDER_SLOTS, ORDERS_AT, SAMPLE_SLOTS};
use self::rendering::Song;
use super::{Codec, Samples, thousandths};

pub static FORMAT: Format = Format {
    id: "mod",
    name: "ProTracker module",
    evidence: Evidence::RealFiles(
        "14 modules of Star Control II have the facts and lengths that libopenmpt gives",
    ),
    views: &[
        View::new("sound", "the song, played once").by_default(),
        OPENING,
        View::new("samples", "each instrument's sample, with its loop"),
        View::new("instruments", "the 31 slots, whose names often hold a message"),
    ],
    settings: &[Setting {
        key: "mix-rate",
        about: "frames a second of the rendering; 22050 unless it is set",
    }],
    checks: &[&SIZE],
    sniff: |probe| header::channels(probe.head).is_some(),
    open,
    ..Format::BASE
};

/// Rendering is a hundred times slower than decoding, and a disc can hold hours of modules.
const OPENING: View = View::new("opening", "the first 15 seconds of the song").previewing();
const OPENING_SECONDS: f64 = 15.0;
/// At the usual speed, two patterns last as long as an opening.
const SHORT_SONG: usize = 2;

static SIZE: Check =
    Check::habit("mod.size", "the header, the patterns and the samples add up to the file's size");

/// The library lays out every row before it plays any.
const MAX_ROWS: u64 = 1 << 18;
const MIX_RATE: u32 = 22_050;
/// The rate at which an NTSC Amiga plays a sample for the note C-2, which trackers take as middle C.
const SAMPLE_RATE: f64 = 8363.0;

struct Module {
    data: Data,
    header: Header,
    /// How many patterns the file holds.
    patterns: u64,
}

#[derive(Serialize)]
struct ModuleFacts<'a> {
    title: &'a str,
    tag: String,
    channels: u8,
    orders: usize,
    patterns: u64,
    sample_slots: usize,
    samples_used: usize,
    seconds: Option<f64>,
    /// The file's size less what its header implies.
    trailing_bytes: i64,
    instrument_names: Vec<&'a str>,
}

fn open(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    let (header, len) = (Header::parse(opening.probe.head)?, opening.data.len());
    // ProTracker stores every pattern that the order table names, played or not. Star Control II's scout
    // theme has only those that are played.
    let (named, played) = (header.patterns_in(ORDER_SLOTS), header.patterns_in(header.song_len));
    let is_closer =
        |patterns, other| len.abs_diff(header.size_with(patterns)) < len.abs_diff(header.size_with(other));
    let patterns = if len < header.size_with(named) && is_closer(played, named) { played } else { named };
    let size = header.size_with(patterns);
    if len < size {
        let message = format!("the module is cut short: its header implies {size} bytes and it has {len}");
        opening.report(Finding::damage("mod.truncated", message).at(len));
    }
    Ok(Box::new(Module { data: opening.data.clone(), header, patterns }))
}

impl Module {
    fn trailing_bytes(&self) -> i64 {
        self.data.len() as i64 - self.header.size_with(self.header.patterns_in(ORDER_SLOTS)) as i64
    }

    /// Each slot's number, its instrument and the offset of its sample.
    fn slots(&self) -> impl Iterator<Item = (usize, &Instrument, u64)> {
        let mut end = self.header.samples_at(self.patterns);
        (1..).zip(&self.header.instruments).map(move |(number, instrument)| {
            end += instrument.len;
            (number, instrument, end - instrument.len)
        })
    }

    fn used_slots(&self) -> impl Iterator<Item = (usize, &Instrument, u64)> {
        self.slots().filter(|(_, instrument, offset)| instrument.len > 0 && *offset < self.data.len())
    }

    fn song(&self) -> Result<Song> {
        // The library counts patterns by the whole order table, so it gets no order that has none.
        self.data.slice(0, self.header.samples_at(self.patterns))?;
        let mut bytes = self.data.read_up_to(0, self.header.size_with(self.patterns))?.into_owned();
        if self.patterns < self.header.patterns_in(ORDER_SLOTS) {
            bytes[ORDERS_AT..][self.header.song_len..ORDER_SLOTS].fill(0);
        }
        limits::within(
            "the number of rows that its loops may play",
            self.header.most_rows(&bytes)?,
            MAX_ROWS,
        )?;
        Song::load(&bytes)
    }

    fn samples(&self) -> Result<Vec<Part>> {
        let parts = self.used_slots().map(|(number, instrument, offset)| {
            let data = self.data.clamped(offset, instrument.len);
            let mut sound =
                Samples::new(Codec::Pcm8, SAMPLE_RATE, 1, 8, data).map_err(Error::unsupported)?.sound();
            let frames =
                instrument.loop_start..sound.frames().min(instrument.loop_start + instrument.loop_len);
            // A loop of one word means that there is none.
            sound.loops.extend((instrument.loop_len > 2).then_some(Loop { frames, alternates: false }));
            sound.root_pitch = Some(60.0 - f64::from(instrument.finetune) / 8.0);
            Ok(Part::new(format!("{number:02}"), sound))
        });
        parts.collect()
    }

    fn instruments(&self) -> Table {
        let rows = self.slots().map(|(number, slot, _)| {
            row![number, &slot.name, slot.len, slot.volume, slot.finetune, slot.loop_start, slot.loop_len]
        });
        Table::new(["slot", "name", "bytes", "volume", "finetune", "loop_start", "loop_bytes"], rows)
    }
}

impl Layer for Module {
    fn facts(&self, node: &Node) -> Result<Facts> {
        let Header { title, tag, channels, instruments, song_len, .. } = &self.header;
        let names = instruments.iter().map(|instrument| instrument.name.trim_end());
        Facts::of(&ModuleFacts {
            title,
            tag: text::ascii(tag),
            channels: *channels,
            orders: *song_len,
            patterns: self.patterns,
            sample_slots: SAMPLE_SLOTS,
            samples_used: self.used_slots().count(),
            seconds: node.salvage(self.song())?.map(|song| thousandths(song.seconds())),
            trailing_bytes: self.trailing_bytes(),
            instrument_names: names.filter(|name| !name.is_empty()).collect(),
        })
    }

    fn spans(&self, _: &Node) -> Result<Vec<Span>> {
        let span = |kind, label: String, offset, len| {
            Span::new(kind, label, offset, self.data.clamped(offset, len).len())
        };
        let header_len = header::LEN as u64;
        let patterns_len = self.header.samples_at(self.patterns) - header_len;
        let mut spans = vec![
            span(SpanKind::Structure, "header".into(), 0, header_len),
            span(SpanKind::Content, "patterns".into(), header_len, patterns_len),
        ];
        for (number, instrument, offset) in self.used_slots() {
            spans.push(span(SpanKind::Content, format!("sample {number}"), offset, instrument.len));
        }
        Ok(spans)
    }

    fn check(&self, _: &Node, audit: &mut Audit) -> Result<()> {
        let (trailing, size) = (self.trailing_bytes(), self.header.size_with(self.patterns));
        audit.check(&SIZE, trailing == 0, size.min(self.data.len()), || match trailing.cmp(&0) {
            Ordering::Less if size <= self.data.len() => {
                "the order table names a pattern that is neither played nor stored".to_owned()
            }
            Ordering::Less => format!("the file is {} bytes shorter than its header implies", -trailing),
            _ => format!("{trailing} bytes follow the last sample"),
        });
        Ok(())
    }

    fn offers(&self, _: &Node, view: &View) -> bool {
        *view != OPENING || self.header.song_len > SHORT_SONG
    }

    fn render(&self, node: &Node, view: &str) -> Result<Media> {
        match view {
            "samples" => self.samples().map(Media::from),
            "instruments" => Ok(self.instruments().into()),
            _ => match node.setting("mix-rate")?.unwrap_or(MIX_RATE) {
                rate @ 4000..=192_000 => {
                    let longest = if view == OPENING.name { OPENING_SECONDS } else { f64::INFINITY };
                    self.song()?.into_sound(rate, longest).map(Media::from)
                }
                rate => Err(Error::usage(format!("--set mix-rate={rate}: it must be from 4000 to 192000"))),
            },
        }
    }
}
