//! SDX2. A signed byte d stands for 2·d·|d|: the sample itself if d is even, a step from the last if odd.

/// How many samples are decoded before looking whether any needed clamping.
const RUN: usize = 1024;

/// Decodes whole frames. `last` holds the last sample of each channel.
pub fn decode(last: &mut [i16], bytes: &[u8], samples: &mut [i16]) {
    match last {
        [mono] => in_runs(std::array::from_mut(mono), bytes, samples),
        [left, right] => {
            let mut stereo = [*left, *right];
            in_runs(&mut stereo, bytes, samples);
            [*left, *right] = stereo;
        }
        _ => clamped(last, bytes, samples),
    }
}

/// Whether a byte needs no earlier sample, so that decoding can start at it.
pub fn is_exact(byte: u8) -> bool {
    byte & 1 == 0
}

/// For each byte, its value and a mask that keeps the last sample if it is a step.
static TERMS: [(i32, i32); 256] = {
    let mut terms = [(0, 0); 256];
    let mut byte = 0;
    while byte < 256 {
        let signed = byte as i8 as i32;
        terms[byte] = (2 * signed * signed.abs(), -(signed & 1));
        byte += 1;
    }
    terms
};

fn clamped(last: &mut [i16], bytes: &[u8], samples: &mut [i16]) {
    for (bytes, samples) in bytes.chunks(last.len()).zip(samples.chunks_mut(last.len())) {
        for ((&byte, sample), last) in bytes.iter().zip(samples).zip(&mut *last) {
            let (value, keep) = TERMS[usize::from(byte)];
            *last = (*last & keep as i16).saturating_add(value as i16);
            *sample = *last;
        }
    }
}

/// Each sample waits for the one before, and a clamp doubles that wait. Real sound hardly ever needs one,
/// so a run is decoded without, and again only if it overflowed.
fn in_runs<const CHANNELS: usize>(last: &mut [i16; CHANNELS], bytes: &[u8], samples: &mut [i16]) {
    for (bytes, samples) in bytes.chunks(RUN).zip(samples.chunks_mut(RUN)) {
        let mut sums = last.map(i32::from);
        let mut biased = 0;
        for (bytes, samples) in
            bytes.as_chunks::<CHANNELS>().0.iter().zip(samples.as_chunks_mut::<CHANNELS>().0)
        {
            for channel in 0..CHANNELS {
                let (value, keep) = TERMS[usize::from(bytes[channel])];
                sums[channel] = (sums[channel] & keep) + value;
                samples[channel] = sums[channel] as i16;
                biased |= sums[channel] + 0x8000;
            }
        }
        match biased >> 16 {
            0 => *last = sums.map(|sum| sum as i16),
            _ => clamped(last, bytes, samples),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn even_bytes_set_and_odd_bytes_step_each_channel() {
        let mut samples = [0; 6];
        decode(&mut [0, 0], &[10, -4i8 as u8, 3, -3i8 as u8, 0x80, 1], &mut samples);
        assert_eq!(samples, [200, -32, 218, -50, -32768, -48]);
    }

    #[test]
    fn a_clamped_sample_is_the_base_of_the_next_step() {
        let (mut last, mut samples) = ([0], [0; 3]);
        decode(&mut last, &[126, 127, -1i8 as u8], &mut samples);
        assert_eq!((samples, last), ([31752, 32767, 32765], [32765]));
    }
}
