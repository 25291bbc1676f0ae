//! AIFF and AIFF-C.

use discdig_core::media::Loop;
use discdig_core::{
    Audit, Check, Child, Cursor, Error, Evidence, Facts, Finding, Format, Layer, Media, Node, Opening,
    Payload, ReadAt, Result, Span, SpanKind, View, confirm,
};
use serde::Serialize;

use super::iff::{self, Chunk, Form};
use super::{Codec, Recording, SOUND, Samples, SoundFacts};

pub static FORMAT: Format = Format {
    id: "aiff",
    name: "AIFF or AIFF-C sound",
    evidence: Evidence::RealFiles(
        "69 PCM and SDX2 files decode to FFmpeg's samples; ADP4 follows 3at, with no real file to try",
    ),
    views: &[SOUND],
    checks: &[&FRAMES, &LOOPS],
    sniff: |probe| iff::is_form(probe.head, KINDS),
    open,
    ..Format::BASE
};

pub(super) const KINDS: &[&[u8; 4]] = &[b"AIFF", b"AIFC"];

static FRAMES: Check = Check::habit("aiff.frames", "SSND holds as many frames as COMM declares");
static LOOPS: Check = Check::habit("aiff.loops", "a loop runs forward between two markers inside the sound");

pub(super) struct Aiff {
    form: Form,
    file_len: u64,
    samples: Samples,
    declared_frames: u64,
    /// The whole frames in `SSND`, which may be more than are declared and played.
    stored_frames: u64,
    sampler: Sampler,
}

/// What `INST` and `MARK` say.
#[derive(Default)]
struct Sampler {
    root_pitch: Option<f64>,
    loops: Vec<Loop>,
    dropped_loops: Vec<Finding>,
}

#[derive(Serialize)]
struct AiffFacts<'a> {
    form: String,
    #[serde(flatten)]
    sound: SoundFacts,
    loops: &'a [Loop],
    root_pitch: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    author: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    annotation: Option<String>,
    chunks: Vec<String>,
}

struct Common {
    channels: u16,
    frames: u32,
    bits: u16,
    rate: f64,
    tag: [u8; 4],
}

impl Common {
    fn parse(body: &[u8], names_codec: bool) -> Result<Self> {
        let mut cursor = Cursor::new(body);
        let (channels, frames, bits) = (cursor.be_u16()?, cursor.be_u32()?, cursor.be_u16()?);
        let (exponent, mantissa) = (cursor.be_u16()? & 0x7FFF, cursor.be_u64()?);
        let rate = mantissa as f64 * 2f64.powi(i32::from(exponent) - 16446);
        Ok(Self { channels, frames, bits, rate, tag: if names_codec { cursor.array()? } else { *b"NONE" } })
    }
}

fn open(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    confirm(iff::is_form(opening.probe.head, KINDS))?;
    let form = Form::read(opening.data, 0)?;
    form.report(opening, FORMAT.id);
    let comm = form.require(b"COMM")?;
    let Common { channels, frames, bits, rate, tag } =
        comm.parse(|body| Common::parse(body, form.kind == *b"AIFC"))?;
    let data = match form.find(b"SSND") {
        None if frames == 0 => Default::default(),
        _ => {
            let Chunk { body, offset, .. } = form.require(b"SSND")?;
            let skipped = body.array(0).map_err(|error| error.shifted(offset + 8))?;
            body.tail(8 + u64::from(u32::from_be_bytes(skipped)))
        }
    };
    let mut samples = Samples::new(Codec::named(tag, bits.into()), rate, channels.into(), bits.into(), data)
        .map_err(|message| Error::damaged(comm.body_offset(), message))?;
    let (declared_frames, stored_frames) = (u64::from(frames), samples.frames());
    // A count of 0 over samples is a header that was never filled in.
    if (1..stored_frames).contains(&declared_frames) {
        samples.recording.samples = Some(declared_frames);
    }
    let sampler = Sampler::read(&form, declared_frames).unwrap_or_else(|error| {
        let message = format!("the loops are left out, since INST or MARK is unreadable: {error}");
        Sampler { dropped_loops: vec![LOOPS.missed(message)], ..Sampler::default() }
    });
    let file_len = opening.data.len();
    let aiff = Aiff { form, file_len, samples, declared_frames, stored_frames, sampler };
    let findings = aiff.sampler.dropped_loops.iter().cloned().chain(aiff.miscount());
    findings.chain(aiff.samples.caveat(FORMAT.id)).for_each(|finding| opening.report(finding));
    Ok(Box::new(aiff))
}

impl Sampler {
    fn read(form: &Form, frames: u64) -> Result<Self> {
        let Some(inst) = form.find(b"INST") else { return Ok(Self::default()) };
        let fields: [u8; 20] = inst.parse(|body| body.array_at(0))?;
        // The detune is the correction that a player applies, so the recording is off by its opposite.
        let pitch = f64::from(fields[0]) - f64::from(fields[1] as i8) / 100.0;
        let mut sampler = Self { root_pitch: (fields[0] < 128).then_some(pitch), ..Self::default() };
        for (name, at) in [("sustain", 8), ("release", 14)] {
            let mut cursor = Cursor::at(&fields, at);
            // With no loop, the marker numbers are often rubbish.
            let (mode @ 1.., first, last) = (cursor.be_u16()?, cursor.be_u16()?, cursor.be_u16()?) else {
                continue;
            };
            let position =
                |id| form.find(b"MARK").map_or(Ok(None), |mark| mark.parse(|body| marker(body, id)));
            let why = match position(first)?.zip(position(last)?) {
                _ if mode > 2 => format!("its mode is {mode}"),
                Some((start, end)) if start < end && end <= frames => {
                    sampler.loops.push(Loop { frames: start..end, alternates: mode == 2 });
                    continue;
                }
                Some((start, end)) => format!("it runs from frame {start} to {end} of {frames}"),
                None => format!("marker {first} or {last} is missing"),
            };
            let finding = LOOPS.missed(format!("the {name} loop is left out: {why}"));
            sampler.dropped_loops.push(finding.at(inst.body_offset() + at as u64));
        }
        Ok(sampler)
    }
}

/// The frame that the marker `id` stands before.
fn marker(body: &[u8], id: u16) -> Result<Option<u64>> {
    let mut cursor = Cursor::new(body);
    for _ in 0..cursor.be_u16()? {
        let (own_id, position) = (cursor.be_u16()?, cursor.be_u32()?);
        if own_id == id {
            return Ok(Some(position.into()));
        }
        let name_len = cursor.u8()?;
        cursor.skip(usize::from(name_len | 1))?;
    }
    Ok(None)
}

impl Aiff {
    pub fn recording(&self) -> Recording {
        self.samples.recording
    }

    fn miscount(&self) -> Option<Finding> {
        let Self { declared_frames, stored_frames, .. } = *self;
        // An odd number of ADP4 samples leaves half a byte over.
        let slack = u64::from(self.recording().codec == Codec::Adp4);
        let agrees = (declared_frames..=declared_frames + slack).contains(&stored_frames);
        (self.samples.is_decodable() && !agrees).then(|| {
            let played = self.samples.frames();
            FRAMES.missed(format!(
                "COMM declares {declared_frames} frames and SSND holds {stored_frames}; {played} are played"
            ))
        })
    }
}

impl Layer for Aiff {
    fn facts(&self, _: &Node) -> Result<Facts> {
        let text = |tag| self.form.find(tag).map(Chunk::text).transpose();
        Facts::of(&AiffFacts {
            form: discdig_core::text::ascii(&self.form.kind),
            sound: self.samples.facts()?,
            loops: &self.sampler.loops,
            root_pitch: self.sampler.root_pitch,
            name: text(b"NAME")?,
            author: text(b"AUTH")?,
            annotation: text(b"ANNO")?,
            chunks: self.form.tags(),
        })
    }

    fn children(&self, _: &Node) -> Result<Vec<Child>> {
        let undecoded =
            (!self.samples.is_decodable()).then(|| Child::file("samples", self.samples.data.clone()));
        Ok(undecoded.map(Child::plain).into_iter().collect())
    }

    fn spans(&self, _: &Node) -> Result<Vec<Span>> {
        let chunks = self.form.chunks.iter().flat_map(|chunk| {
            let kind = match &chunk.tag {
                b"SSND" if self.samples.is_decodable() => SpanKind::Content,
                b"NAME" | b"AUTH" | b"ANNO" | b"COMT" | b"(c) " => SpanKind::Content,
                b"COMM" | b"FVER" | b"MARK" | b"INST" => SpanKind::Structure,
                _ => SpanKind::Unknown,
            };
            chunk.spans(kind, self.file_len)
        });
        Ok(std::iter::once(self.form.header_span()).chain(chunks).collect())
    }

    fn check(&self, _: &Node, audit: &mut Audit) -> Result<()> {
        // The misses were reported when the file was opened.
        if self.samples.is_decodable() {
            audit.tally(&FRAMES, self.miscount().is_none().into(), 1);
        }
        let (kept, dropped) = (self.sampler.loops.len() as u64, self.sampler.dropped_loops.len() as u64);
        audit.tally(&LOOPS, kept, kept + dropped);
        Ok(())
    }

    fn offers(&self, _: &Node, _: &View) -> bool {
        self.samples.is_decodable()
    }

    fn render(&self, _: &Node, _: &str) -> Result<Media> {
        let mut sound = self.samples.sound();
        sound.loops.clone_from(&self.sampler.loops);
        sound.root_pitch = self.sampler.root_pitch;
        Ok(sound.into())
    }

    fn payloads(&self, _: &Node) -> Result<Vec<Payload>> {
        Ok(vec![Payload { name: "sound0".into(), data: self.samples.data.clone() }])
    }
}
