//! Cinepak, bit for bit as FFmpeg decodes it. It knows nothing of the stream that holds the frames.

mod codebook;
mod decoder;
mod frame;
mod vectors;

pub use decoder::Decoder;
pub use frame::{Inspection, alignment_len, inspect, standardise};
