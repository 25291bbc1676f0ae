//! An audio track: 16-bit stereo at 44,100 Hz, little-endian, with no header.

use discdig_core::media::Sound;
use discdig_core::{Data, Evidence, Facts, Format, Layer, Media, Node, Result, Span, SpanKind, View};
use serde::Serialize;

const RATE: u32 = 44_100;
const CHANNELS: u16 = 2;
const FRAME_BYTES: u64 = 4;

pub static AUDIO: Format = Format {
    id: "cdda",
    name: "CD audio track",
    evidence: Evidence::Peer("the samples survive chdman's FLAC, LZMA and deflate hunks unchanged"),
    views: &[View::new("sound", "the track, with any pregap that is stored").by_default()],
    open: |opening| Ok(Box::new(Audio(opening.data.clone()))),
    ..Format::BASE
};

struct Audio(Data);

#[derive(Serialize)]
struct AudioFacts {
    rate: u32,
    channels: u16,
    frames: u64,
    seconds: f64,
}

impl Audio {
    fn sound(&self) -> Sound {
        let frames = self.0.len() / FRAME_BYTES;
        let data = self.0.clamped(0, frames * FRAME_BYTES);
        Sound::new(RATE, CHANNELS, frames, move |listener| {
            data.stream(|bytes| {
                listener(&Vec::from_iter(bytes.as_chunks().0.iter().copied().map(i16::from_le_bytes)))
            })
        })
    }
}

impl Layer for Audio {
    fn facts(&self, _: &Node) -> Result<Facts> {
        let sound = self.sound();
        let seconds = (sound.seconds() * 1000.0).round() / 1000.0;
        Facts::of(&AudioFacts { rate: RATE, channels: CHANNELS, frames: sound.frames(), seconds })
    }

    fn spans(&self, _: &Node) -> Result<Vec<Span>> {
        Ok(vec![Span::new(SpanKind::Content, "samples", 0, self.0.len())])
    }

    fn render(&self, _: &Node, _: &str) -> Result<Media> {
        Ok(self.sound().into())
    }
}
