//! Sampled sound, decoded as it is played.

use std::ops::Range;
use std::sync::Arc;

use crate::{Error, Result};

/// Takes a block of interleaved samples. An error stops the playing.
pub type Listener<'a> = dyn FnMut(&[i16]) -> Result<()> + 'a;

type Decode = dyn Fn(&mut Listener<'_>) -> Result<()> + Send + Sync;

/// 16-bit sound of a known length. It holds no samples, is cheap to clone, and can be played again.
#[derive(Clone)]
pub struct Sound {
    /// Frames a second.
    pub rate: u32,
    /// Samples in a frame.
    pub channels: u16,
    /// The parts that a sampler repeats.
    pub loops: Vec<Loop>,
    /// The MIDI note that it sounds at its own rate. 60 is middle C, and 0.01 is a cent.
    pub root_pitch: Option<f64>,
    frames: u64,
    decode: Arc<Decode>,
}

/// A part of a [`Sound`] that repeats.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Loop {
    /// Its frames; the end is not one of them.
    #[serde(flatten)]
    pub frames: Range<u64>,
    /// It plays forward and back in turn.
    pub alternates: bool,
}

impl Sound {
    /// A sound whose `decode` gives all its `frames` from the start, in blocks of any size, at each call.
    pub fn new(
        rate: u32,
        channels: u16,
        frames: u64,
        decode: impl Fn(&mut Listener<'_>) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self { rate, channels, loops: Vec::new(), root_pitch: None, frames, decode: Arc::new(decode) }
    }

    /// Its length in samples of one channel.
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// Its length in time.
    pub fn seconds(&self) -> f64 {
        self.frames as f64 / f64::from(self.rate.max(1))
    }

    /// Passes all the samples to `listener`. It fails if they are not as many as was declared, since
    /// exporters have written that length already.
    pub fn play(&self, mut listener: impl FnMut(&[i16]) -> Result<()>) -> Result<()> {
        let mut given = 0;
        (self.decode)(&mut |block| {
            given += block.len() as u64;
            listener(block)
        })?;
        let declared = self.frames.saturating_mul(self.channels.into());
        if given == declared {
            Ok(())
        } else {
            Err(Error::unsupported(format!("the sound decodes to {given} samples in place of {declared}")))
        }
    }

    /// The same sound after so many `frames` of silence, without its loops.
    #[must_use]
    pub fn delayed(self, frames: u64) -> Self {
        const SILENCE: [i16; 4096] = [0; 4096];
        let samples = frames.saturating_mul(self.channels.into());
        Self::new(self.rate, self.channels, self.frames.saturating_add(frames), move |listener| {
            for start in (0..samples).step_by(SILENCE.len()) {
                listener(&SILENCE[..(samples - start).min(SILENCE.len() as u64) as usize])?;
            }
            self.play(listener)
        })
    }
}
