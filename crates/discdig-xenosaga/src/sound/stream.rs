//! The streams of cutscenes and voices: ADPCM with no header, whose extension gives the channels.

use discdig_core::{
    Audit, Check, Evidence, Facts, Format, Layer, Media, Node, Opening, Payload, Probe, Result, Span,
    SpanKind, View,
};

use super::FULL_RATE;
use super::adpcm::{self, FRAME};
use super::track::{BLOCK, Channels, Track, TrackFacts};

const VIEWS: &[View] = &[View::new("sound", "the sound, decoded").by_default()];
const EVIDENCE: Evidence =
    Evidence::Peer("FFmpeg decodes made streams to the same samples; no real stream was at hand");

const FRAMES_VALID: &str = "a frame has a filter, a shift and flags that exist";
static VDS_FRAMES_VALID: Check = Check::rule("vds.frames-valid", FRAMES_VALID);
static VDM_FRAMES_VALID: Check = Check::rule("vdm.frames-valid", FRAMES_VALID);
const IS_WHOLE: &str = "a stream ends with an end flag, or flags its frames to repeat and fills its blocks";
static VDS_IS_WHOLE: Check = Check::rule("vds.is-whole", IS_WHOLE);
static VDM_IS_WHOLE: Check = Check::rule("vdm.is-whole", IS_WHOLE);

pub static VDS: Format = Format {
    id: "vds",
    name: "Xenosaga stereo stream",
    evidence: EVIDENCE,
    views: VIEWS,
    checks: &[&VDS_FRAMES_VALID, &VDS_IS_WHOLE],
    sniff: |probe| probe.has_extension("vds") && looks_like_adpcm(probe),
    open: |opening| open(opening, Channels::Stereo, &VDS_FRAMES_VALID, &VDS_IS_WHOLE),
    ..Format::BASE
};

pub static VDM: Format = Format {
    id: "vdm",
    name: "Xenosaga mono stream",
    evidence: EVIDENCE,
    views: VIEWS,
    checks: &[&VDM_FRAMES_VALID, &VDM_IS_WHOLE],
    sniff: |probe| probe.has_extension("vdm") && looks_like_adpcm(probe),
    open: |opening| open(opening, Channels::Mono, &VDM_FRAMES_VALID, &VDM_IS_WHOLE),
    ..Format::BASE
};

/// The studio's later games give the same extensions to files with a header, which is no valid frame.
fn looks_like_adpcm(probe: &Probe<'_>) -> bool {
    let frames = probe.head.as_chunks().0;
    let valid = frames.iter().filter(|frame| adpcm::is_valid(frame)).count();
    frames.first().is_some_and(adpcm::is_valid)
        && 4 * valid >= 3 * frames.len()
        && frames.iter().any(|frame| *frame != adpcm::SILENCE)
}

pub struct Stream {
    track: Track,
    /// Frames of sound in each channel.
    frames: u64,
    wholeness: &'static Check,
    is_whole: bool,
}

fn open(
    opening: &Opening<'_>,
    channels: Channels,
    validity: &'static Check,
    wholeness: &'static Check,
) -> Result<Box<dyn Layer>> {
    let (data, len) = (opening.data, opening.data.len());
    let track =
        Track { data: data.clone(), rate: FULL_RATE, channels, block: BLOCK, validity, offset: Some(0) };
    // The sixteen `s195*.vds` have no end: every frame is flagged to repeat.
    let is_endless =
        len.is_multiple_of(track.turn()) && opening.probe.head.first_chunk().is_some_and(adpcm::repeats);
    let is_whole = is_endless || track.marked_end()?.is_some();
    if !is_whole {
        opening.report(wholeness.missed("the stream stops without an end flag, so it is cut short").at(len));
    }
    Ok(Box::new(Stream { frames: track.frames()?, track, wholeness, is_whole }))
}

impl Stream {
    pub fn seconds(&self) -> f64 {
        (self.frames * adpcm::SAMPLES as u64) as f64 / f64::from(self.track.rate)
    }

    /// Where the sound of the last channel ends.
    fn end(&self) -> u64 {
        self.track.bytes_through(self.frames).min(self.track.data.len() / FRAME as u64 * FRAME as u64)
    }
}

impl Layer for Stream {
    fn facts(&self, _: &Node) -> Result<Facts> {
        Facts::of(&TrackFacts::new(self.track.rate, self.track.channels, self.frames))
    }

    fn spans(&self, _: &Node) -> Result<Vec<Span>> {
        let mut spans = vec![Span::new(SpanKind::Content, "frames", 0, self.end())];
        let rest = self.track.data.len() - self.end();
        if self.is_whole && rest > 0 {
            spans.push(Span::new(SpanKind::Padding, "terminator and padding", self.end(), rest));
        }
        Ok(spans)
    }

    fn check(&self, _: &Node, audit: &mut Audit) -> Result<()> {
        audit.tally(self.wholeness, self.is_whole.into(), 1);
        self.track.check(audit)
    }

    fn render(&self, node: &Node, _: &str) -> Result<Media> {
        self.track.sound(node).map(Media::from)
    }

    fn payloads(&self, _: &Node) -> Result<Vec<Payload>> {
        Ok(vec![Payload { name: "sound0".into(), data: self.track.data.clamped(0, self.end()) }])
    }
}
