//! AIFF and AIFF-C files, and an SDX2 encoder.

use super::{RATE, words};

/// An IFF chunk, with its pad byte.
pub fn iff_chunk(tag: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [&tag[..], &words(&[body.len() as u32]), body, &[0][..body.len() % 2]].concat()
}

/// An IFF form.
pub fn iff_form(kind: &[u8; 4], chunks: &[Vec<u8>]) -> Vec<u8> {
    iff_chunk(b"FORM", &[&kind[..], &chunks.concat()].concat())
}

/// Encodes interleaved `samples`, taking for each the byte that comes nearest without overflowing.
pub fn sdx2(samples: &[i16], channels: usize) -> Vec<u8> {
    let mut last = vec![0; channels];
    let encode = |(index, &sample): (usize, &i16)| {
        let (sample, last) = (i32::from(sample), &mut last[index % channels]);
        let near = |value: i32| {
            let root = (value.abs() / 2).isqrt() * value.signum();
            (root - 1).max(-128)..=(root + 1).min(127)
        };
        let decoded = |code: i32| 2 * code * code.abs() + *last * (code & 1);
        let fitting =
            near(sample).chain(near(sample - *last)).filter(|&code| i16::try_from(decoded(code)).is_ok());
        let code = fitting.min_by_key(|&code| (decoded(code) - sample).abs()).unwrap_or(0);
        *last = decoded(code);
        code as u8
    };
    samples.iter().enumerate().map(encode).collect()
}

/// An AIFF file, or an AIFF-C file if it has a `codec`.
#[derive(Clone)]
pub struct Aiff {
    /// The AIFF-C tag.
    pub codec: Option<[u8; 4]>,
    /// Samples in a frame.
    pub channels: u16,
    /// The frames that `COMM` declares.
    pub frames: u32,
    /// The depth of a decoded sample.
    pub bits: u16,
    /// Frames a second.
    pub rate: f64,
    /// The stored samples.
    pub data: Vec<u8>,
    /// Chunks after `SSND`.
    pub extra: Vec<Vec<u8>>,
}

impl Aiff {
    /// 16-bit PCM.
    pub fn pcm16(samples: &[i16], channels: u16) -> Self {
        let data = samples.iter().flat_map(|sample| sample.to_be_bytes()).collect();
        let frames = samples.len() as u32 / u32::from(channels);
        Self { codec: None, channels, frames, bits: 16, rate: RATE.into(), data, extra: Vec::new() }
    }

    /// SDX2.
    pub fn sdx2(samples: &[i16], channels: u16) -> Self {
        Self { codec: Some(*b"SDX2"), data: sdx2(samples, channels.into()), ..Self::pcm16(samples, channels) }
    }

    /// Adds a sustain loop between two frames, and the root pitch A above middle C.
    #[must_use]
    pub fn looping(mut self, mode: u8, start: u32, end: u32) -> Self {
        let markers =
            [&[0, 2, 0, 1][..], &words(&[start]), b"\x04from\0", &[0, 2], &words(&[end]), b"\x03end"];
        let instrument = [69, 0, 0, 127, 1, 127, 0, 0, 0, mode, 0, 1, 0, 2, 0, 0, 9, 9, 9, 9];
        self.extra.extend([iff_chunk(b"MARK", &markers.concat()), iff_chunk(b"INST", &instrument)]);
        self
    }

    /// The file.
    pub fn bytes(&self) -> Vec<u8> {
        let rate = self.rate.to_bits();
        let (exponent, mantissa) = ((rate >> 52) as u16 + (16383 - 1023), 1 << 63 | rate << 11);
        let mut common =
            [&self.channels.to_be_bytes()[..], &words(&[self.frames]), &self.bits.to_be_bytes()].concat();
        common.extend([&exponent.to_be_bytes()[..], &mantissa.to_be_bytes()].concat());
        let mut chunks = Vec::new();
        if let Some(codec) = self.codec {
            common.extend(codec.into_iter().chain([0, 0]));
            chunks.push(iff_chunk(b"FVER", &words(&[0xA280_5140])));
        }
        chunks.extend([iff_chunk(b"COMM", &common), iff_chunk(b"SSND", &[&[0; 8], &self.data[..]].concat())]);
        chunks.extend(self.extra.iter().cloned());
        iff_form(if self.codec.is_some() { b"AIFC" } else { b"AIFF" }, &chunks)
    }
}
