//! Stored samples, whatever file they lie in: their description, their levels and their decoding.

use std::ops::Range;

use discdig_core::media::{Listener, Sound};
use discdig_core::{Data, Error, Finding, Result};
use serde::Serialize;

use super::codec::{Codec, Decoder, sdx2};

/// Frames decoded at a time: few enough to stay in the cache, and a whole number of bytes in any codec.
const BLOCK_FRAMES: u64 = 1 << 15;
const MAX_CHANNELS: u32 = 8;
const MAX_RATE: f64 = 1e6;

/// What a census needs to know of one sound.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Recording {
    /// How it is stored.
    pub codec: Codec,
    /// Frames a second, exactly as declared.
    pub rate: f64,
    /// Samples in a frame.
    pub channels: u16,
    /// The depth of a decoded sample.
    pub bits: u32,
    /// How many samples each channel has; unknown if the codec is.
    pub samples: Option<u64>,
    /// The bytes that hold the samples.
    pub stored_bytes: u64,
}

impl Recording {
    /// How long it plays, if its length is known.
    pub fn seconds(&self) -> Option<f64> {
        self.samples.map(|samples| samples as f64 / self.rate)
    }
}

/// A recording and its bytes.
#[derive(Clone)]
pub(crate) struct Samples {
    pub recording: Recording,
    pub data: Data,
}

#[derive(Serialize)]
pub(crate) struct SoundFacts {
    #[serde(flatten)]
    recording: Recording,
    seconds: Option<f64>,
    #[serde(flatten)]
    levels: Option<Levels>,
}

#[derive(Serialize)]
pub(super) struct Levels {
    /// As a fraction of full scale.
    pub rms: f64,
    /// Samples at the highest or lowest value that their depth allows.
    pub clipped_samples: u64,
}

/// A number as facts give it.
pub(crate) fn thousandths(value: f64) -> f64 {
    (value * 1e3).round() / 1e3
}

impl Samples {
    /// Every whole frame of `data`, or why a header with these fields cannot be right.
    pub fn new(codec: Codec, rate: f64, channels: u32, bits: u32, data: Data) -> Result<Self, String> {
        if !(1..=MAX_CHANNELS).contains(&channels) {
            return Err(format!(
                "the sound declares {channels} channels, and 1 to {MAX_CHANNELS} are possible"
            ));
        }
        if !(1.0..=MAX_RATE).contains(&rate) {
            return Err(format!("the sound declares a rate of {rate:e} Hz, which cannot be played"));
        }
        let samples =
            codec.stored_bits().map(|stored| data.len().saturating_mul(8) / (stored * u64::from(channels)));
        let recording =
            Recording { codec, rate, channels: channels as u16, bits, samples, stored_bytes: data.len() };
        Ok(Self { recording, data })
    }

    pub fn is_decodable(&self) -> bool {
        self.recording.samples.is_some()
    }

    pub fn frames(&self) -> u64 {
        self.recording.samples.unwrap_or(0)
    }

    /// What the user should know about the codec, as a finding of `format`.
    pub fn caveat(&self, format: &str) -> Option<Finding> {
        match self.recording.codec {
            Codec::Other(_) => Some(Finding::unsupported(&format!("{format}.codec"), self.refusal())),
            Codec::Adp4 => Some(Finding::note(
                &format!("{format}.adp4-order"),
                "ADP4 is decoded with the high nibble first, which no real file has yet confirmed",
            )),
            _ => None,
        }
    }

    fn refusal(&self) -> String {
        format!("discdig cannot decode {}-bit {} sound", self.recording.bits, self.recording.codec)
    }

    pub fn sound(&self) -> Sound {
        self.excerpt(0..self.frames())
    }

    /// The sound of those of the `frames` that are there.
    pub fn excerpt(&self, frames: Range<u64>) -> Sound {
        let end = frames.end.min(self.frames());
        let (start, samples) = (frames.start.min(end), self.clone());
        let Recording { rate, channels, .. } = self.recording;
        Sound::new(rate.round() as u32, channels, end - start, move |listener| {
            samples.play(start..end, listener)
        })
    }

    fn play(&self, frames: Range<u64>, listener: &mut Listener<'_>) -> Result<()> {
        let Recording { codec, channels, .. } = self.recording;
        let (mut decoder, bits) = Decoder::new(codec, channels.into())
            .zip(codec.stored_bits())
            .ok_or_else(|| Error::unsupported(self.refusal()))?;
        let channels = u64::from(channels);
        let (mut bytes, mut samples) = (Vec::new(), Vec::new());
        for first in (self.entry_before(frames.start)?..frames.end).step_by(BLOCK_FRAMES as usize) {
            let count = (frames.end - first).min(BLOCK_FRAMES) * channels;
            bytes.resize((count * bits).div_ceil(8) as usize, 0);
            samples.resize(count as usize, 0);
            self.data.read_into(first * channels * bits / 8, &mut bytes)?;
            decoder.decode(&bytes, &mut samples);
            let unwanted = (frames.start.saturating_sub(first) * channels).min(count);
            listener(&samples[unwanted as usize..])?;
        }
        Ok(())
    }

    /// A frame from which a fresh decoder is right by the time that it reaches `frame`.
    fn entry_before(&self, frame: u64) -> Result<u64> {
        match self.recording.codec {
            Codec::Pcm8 | Codec::Pcm16 => Ok(frame),
            Codec::Sdx2 => {
                let (channels, entry) =
                    (u64::from(self.recording.channels), frame.saturating_sub(BLOCK_FRAMES));
                let lead = self.data.read(entry * channels, (frame - entry) * channels)?;
                let settles = |channel| {
                    lead.iter().skip(channel).step_by(channels as usize).any(|&byte| sdx2::is_exact(byte))
                };
                Ok(if (0..channels as usize).all(settles) { entry } else { 0 })
            }
            Codec::Adp4 | Codec::Other(_) => Ok(0),
        }
    }

    pub(super) fn levels(&self) -> Result<Levels> {
        let top = if self.recording.codec == Codec::Pcm8 { 0x7F00 } else { i16::MAX };
        let (mut energy, mut clipped_samples) = (0f64, 0);
        self.sound().play(|block| {
            energy +=
                block.iter().map(|&sample| u64::from(i32::from(sample).pow(2) as u32)).sum::<u64>() as f64;
            let clipped = block.iter().map(|&sample| u32::from((sample >= top) | (sample == i16::MIN)));
            clipped_samples += u64::from(clipped.sum::<u32>());
            Ok(())
        })?;
        let count = (self.frames() * u64::from(self.recording.channels)).max(1);
        let rms = (energy / count as f64).sqrt() / 32768.0;
        Ok(Levels { rms: (rms * 1e4).round() / 1e4, clipped_samples })
    }

    pub fn facts(&self) -> Result<SoundFacts> {
        let levels = self.is_decodable().then(|| self.levels()).transpose()?;
        Ok(SoundFacts {
            recording: self.recording,
            seconds: self.recording.seconds().map(thousandths),
            levels,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn heard(sound: &Sound) -> Vec<i16> {
        let mut samples = Vec::new();
        let listener = |block: &[i16]| {
            samples.extend(block);
            Ok(())
        };
        sound.play(listener).map(|()| samples).unwrap()
    }

    #[test]
    fn an_excerpt_is_the_same_as_that_part_of_the_whole() {
        let noise: Vec<u8> =
            (0..400_000u32).map(|index| (index.wrapping_mul(2_654_435_761) >> 13) as u8).collect();
        let only_steps = [&[100, 100][..], &[1, 1, 255, 255].repeat(100_000)].concat();
        for bytes in [noise, only_steps] {
            for codec in [Codec::Pcm8, Codec::Pcm16, Codec::Sdx2, Codec::Adp4] {
                let samples = Samples::new(codec, 22_050.0, 2, 16, bytes.clone().into()).unwrap();
                let whole = heard(&samples.sound());
                assert_eq!(heard(&samples.excerpt(70_001..99_999)), whole[140_002..199_998], "{codec}");
            }
        }
    }

    #[test]
    fn levels_count_both_rails_of_the_stored_depth() {
        let samples = Samples::new(Codec::Pcm8, 8000.0, 1, 8, vec![0x7F, 0x80, 0, 0].into()).unwrap();
        let levels = samples.levels().unwrap();
        assert_eq!((levels.rms, levels.clipped_samples), (0.7044, 2));
    }
}
