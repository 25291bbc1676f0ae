//! The ADPCM of the PlayStation's sound processor: 28 samples in each frame of 16 bytes.

pub const FRAME: usize = 16;
pub const SAMPLES: usize = 28;

/// The weights of the last sample and the one before it, in 64ths.
const FILTERS: [[i32; 2]; 5] = [[0, 0], [60, 0], [115, -52], [98, -55], [122, -60]];
const LARGEST_SHIFT: u8 = 12;

const END: u8 = 1;
const REPEAT: u8 = 2;
const LOOP_START: u8 = 4;

/// Filter and shift, flags, and 28 nibbles.
pub type Frame = [u8; FRAME];

pub const SILENCE: Frame = [0; FRAME];
/// It parks the voice after the end of a sound. Decoded, it would be a loud click.
pub const TERMINATOR: Frame = *b"\0\x07wwwwwwwwwwwwww";

pub fn is_valid(&[coding, flags, ..]: &Frame) -> bool {
    usize::from(coding >> 4) < FILTERS.len()
        && coding & 15 <= LARGEST_SHIFT
        && flags <= END | REPEAT | LOOP_START
}

pub fn ends(frame: &Frame) -> bool {
    frame[1] & END != 0 && is_valid(frame)
}

pub fn repeats(frame: &Frame) -> bool {
    frame[1] & REPEAT != 0
}

pub fn starts_loop(frame: &Frame) -> bool {
    frame[1] & LOOP_START != 0
}

/// Decodes `N` channels in step: each sample waits for the one before it, and meanwhile the processor works
/// on the other channel.
pub struct Decoder<const N: usize> {
    history: [[i32; 2]; N],
}

impl<const N: usize> Decoder<N> {
    pub fn new() -> Self {
        Self { history: [[0; 2]; N] }
    }

    /// Decodes one frame of each channel. A terminator, or a frame that is not valid, is silence.
    #[inline]
    pub fn decode(&mut self, frames: [&Frame; N], out: &mut [[i16; N]; SAMPLES]) {
        let frames =
            frames.map(|frame| if is_valid(frame) && *frame != TERMINATOR { frame } else { &SILENCE });
        let weights = frames.map(|frame| FILTERS[usize::from(frame[0] >> 4)]);
        let residues = frames.map(residues);
        let mut history = self.history;
        for (index, out) in out.iter_mut().enumerate() {
            for channel in 0..N {
                let ([last, earlier], [a, b]) = (history[channel], weights[channel]);
                let residue = i32::from(residues[channel][index]);
                // The division rounds toward zero, as FFmpeg's does.
                let sample = saturate(residue + (a * last + b * earlier) / 64);
                history[channel] = [sample, last];
                out[channel] = sample as i16;
            }
        }
        self.history = history;
    }
}

/// The scaled nibbles. The two header bytes are unpacked too, and dropped, so that this is one vector's work.
#[inline]
fn residues(frame: &Frame) -> [i16; SAMPLES] {
    let shift = frame[0] & 15;
    let pairs = frame.map(i16::from).map(|byte| [(byte << 12) >> shift, (byte >> 4 << 12) >> shift]);
    std::array::from_fn(|index| pairs.as_flattened()[4 + index])
}

/// A branch and not a clamp, which would lengthen the wait of every sample for the sake of very few.
#[inline]
fn saturate(sample: i32) -> i32 {
    if i16::try_from(sample).is_ok() {
        return sample;
    }
    std::hint::cold_path();
    std::hint::black_box(sample.clamp(i16::MIN.into(), i16::MAX.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(frames: &[Frame]) -> Vec<i16> {
        let (mut decoder, mut out) = (Decoder::<1>::new(), [[0]; SAMPLES]);
        let decode = |frame| {
            decoder.decode([frame], &mut out);
            out.map(|[sample]| sample)
        };
        frames.iter().flat_map(decode).collect()
    }

    fn frame(coding: u8, nibbles: u8) -> Frame {
        std::array::from_fn(|index| [coding, 0].get(index).copied().unwrap_or(nibbles))
    }

    #[test]
    fn the_low_nibble_is_first_and_the_prediction_rounds_toward_zero() {
        assert_eq!(decoded(&[frame(0x04, 0x8F)])[..2], [-256, -2048]);
        assert_eq!(decoded(&[frame(0x0C, 0x99), frame(0x1C, 0)])[27..31], [-7, -6, -5, -4]);
    }

    #[test]
    fn a_clipped_sample_is_remembered_as_clipped() {
        let samples = decoded(&[frame(0x10, 0x77), frame(0x1C, 0)]);
        assert_eq!(samples[27..29], [32_767, (32_767 * 60 / 64) as i16]);
    }

    #[test]
    fn terminators_and_frames_that_are_not_valid_are_silent() {
        assert_eq!(decoded(&[TERMINATOR, frame(0x50, 0x77), frame(0x0D, 0x77)]), [0; 3 * SAMPLES]);
    }
}
