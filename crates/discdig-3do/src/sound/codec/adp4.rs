//! ADP4: IMA ADPCM with no block headers, the high nibble first.

const STEPS: [u16; 89] = [
    7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66, 73, 80, 88,
    97, 107, 118, 130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449, 494, 544, 598, 658,
    724, 796, 876, 963, 1060, 1166, 1282, 1411, 1552, 1707, 1878, 2066, 2272, 2499, 2749, 3024, 3327, 3660,
    4026, 4428, 4871, 5358, 5894, 6484, 7132, 7845, 8630, 9493, 10442, 11487, 12635, 13899, 15289, 16818,
    18500, 20350, 22385, 24623, 27086, 29794, 32767,
];
const INDEX_MOVES: [isize; 8] = [-1, -1, -1, -1, 2, 4, 6, 8];

#[derive(Clone, Default)]
pub struct Channel {
    sample: i16,
    index: usize,
}

impl Channel {
    fn next(&mut self, nibble: u8) -> i16 {
        let step = i32::from(STEPS[self.index]);
        let part = |bit: u8| i32::from(nibble >> bit & 1) * (step >> (2 - bit));
        let size = (step >> 3) + part(2) + part(1) + part(0);
        let sample = i32::from(self.sample) + if nibble & 8 == 0 { size } else { -size };
        self.sample = sample.clamp(i16::MIN.into(), i16::MAX.into()) as i16;
        self.index =
            self.index.saturating_add_signed(INDEX_MOVES[usize::from(nibble & 7)]).min(STEPS.len() - 1);
        self.sample
    }
}

/// Decodes whole frames, whose channels take a nibble each in turn.
pub fn decode(channels: &mut [Channel], bytes: &[u8], samples: &mut [i16]) {
    let nibbles = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    for ((sample, nibble), channel) in samples.iter_mut().zip(nibbles).zip((0..channels.len()).cycle()) {
        *sample = channels[channel].next(nibble);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_high_nibble_comes_first_and_steps_adapt() {
        let mut samples = [0; 4];
        decode(&mut [Channel::default()], &[0x7F, 0x01], &mut samples);
        // Steps 7, 16, 34 and 31: +11, -30, +4, +10.
        assert_eq!(samples, [11, -19, -15, -5]);
    }
}
