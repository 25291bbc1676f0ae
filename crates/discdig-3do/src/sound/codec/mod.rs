//! The console's sample codecs. They know nothing of the files that hold the bytes.

mod adp4;
pub(super) mod sdx2;

use std::fmt;

use discdig_core::text;
use serde::{Serialize, Serializer};

/// How samples are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Codec {
    /// Signed 8-bit PCM.
    Pcm8,
    /// Signed big-endian 16-bit PCM.
    Pcm16,
    /// Squares of exact values or of deltas, a byte a sample.
    Sdx2,
    /// IMA ADPCM with no block headers, half a byte a sample.
    Adp4,
    /// A codec, or a depth of PCM, that we cannot decode, by its tag.
    Other([u8; 4]),
}

impl Codec {
    /// The codec that a header names with its `tag` and the depth of the decoded samples.
    pub(crate) fn named(tag: [u8; 4], bits: u32) -> Self {
        match (&tag, bits) {
            (b"NONE" | b"twos" | b"\0\0\0\0", 1..=8) => Self::Pcm8,
            (b"NONE" | b"twos" | b"\0\0\0\0", 9..=16) => Self::Pcm16,
            (b"SDX2", _) => Self::Sdx2,
            (b"ADP4", _) => Self::Adp4,
            _ => Self::Other(tag),
        }
    }

    /// The bits that one sample takes up, if we can decode it.
    pub fn stored_bits(self) -> Option<u64> {
        match self {
            Self::Pcm16 => Some(16),
            Self::Pcm8 | Self::Sdx2 => Some(8),
            Self::Adp4 => Some(4),
            Self::Other(_) => None,
        }
    }
}

impl fmt::Display for Codec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pcm8 | Self::Pcm16 | Self::Other([b'N', b'O', b'N', b'E']) => f.write_str("PCM"),
            Self::Sdx2 => f.write_str("SDX2"),
            Self::Adp4 => f.write_str("ADP4"),
            Self::Other(tag) => f.write_str(&text::ascii(tag)),
        }
    }
}

impl Serialize for Codec {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// A codec and what it carries from one block to the next.
pub(super) enum Decoder {
    Pcm8,
    Pcm16,
    /// The last sample of each channel.
    Sdx2(Vec<i16>),
    Adp4(Vec<adp4::Channel>),
}

impl Decoder {
    pub fn new(codec: Codec, channels: usize) -> Option<Self> {
        match codec {
            Codec::Pcm8 => Some(Self::Pcm8),
            Codec::Pcm16 => Some(Self::Pcm16),
            Codec::Sdx2 => Some(Self::Sdx2(vec![0; channels])),
            Codec::Adp4 => Some(Self::Adp4(vec![adp4::Channel::default(); channels])),
            Codec::Other(_) => None,
        }
    }

    /// Fills `samples`, a whole number of frames, from the `bytes` that hold them.
    pub fn decode(&mut self, bytes: &[u8], samples: &mut [i16]) {
        match self {
            Self::Pcm8 => {
                samples
                    .iter_mut()
                    .zip(bytes)
                    .for_each(|(sample, &byte)| *sample = i16::from_be_bytes([byte, 0]));
            }
            Self::Pcm16 => {
                let pairs = samples.iter_mut().zip(bytes.as_chunks().0);
                pairs.for_each(|(sample, &pair)| *sample = i16::from_be_bytes(pair));
            }
            Self::Sdx2(last) => sdx2::decode(last, bytes, samples),
            Self::Adp4(channels) => adp4::decode(channels, bytes, samples),
        }
    }
}
