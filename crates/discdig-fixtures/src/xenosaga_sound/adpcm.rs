//! The PlayStation's ADPCM, and the streams that are made of it.

/// Filter and shift, flags, and 28 nibbles.
pub type Frame = [u8; 16];

/// The frame that follows a sound's end.
pub const TERMINATOR: Frame =
    [0, 7, 0x77, 0x77, 0x77, 0x77, 0x77, 0x77, 0x77, 0x77, 0x77, 0x77, 0x77, 0x77, 0x77, 0x77];

const BLOCK: usize = 1024;
const WEIGHTS: [(f64, f64); 5] = [(0.0, 0.0), (60.0, 0.0), (115.0, -52.0), (98.0, -55.0), (122.0, -60.0)];

/// `samples` after a frame of zeros, with no flags. The filters take turns, so that all of them occur.
pub fn encode(samples: &[i16]) -> Vec<Frame> {
    let mut history = (0.0, 0.0);
    let frames = samples.chunks(28).enumerate().map(|(index, samples)| {
        let tries = (0..=12).rev().map(|shift| encode_frame(samples, index % WEIGHTS.len(), shift, history));
        let (frame, after) = tries.flatten().next().unwrap_or_default();
        history = after;
        frame
    });
    [[0; 16]].into_iter().chain(frames).collect()
}

/// The frame and the history after it; `None` if the steps of this shift are too small.
fn encode_frame(
    samples: &[i16],
    filter: usize,
    shift: u8,
    mut history: (f64, f64),
) -> Option<(Frame, (f64, f64))> {
    let (mut frame, step, (a, b)) = ([0; 16], f64::from(4096 >> shift), WEIGHTS[filter]);
    frame[0] = (filter as u8) << 4 | shift;
    for index in 0..28 {
        let predicted = ((a * history.0 + b * history.1) / 64.0).trunc();
        let nibble = ((f64::from(samples.get(index).copied().unwrap_or(0)) - predicted) / step).round();
        if !(-8.0..=7.0).contains(&nibble) {
            return None;
        }
        frame[2 + index / 2] |= (nibble as i8 as u8 & 15) << (index % 2 * 4);
        history = (predicted + nibble * step, history.0);
    }
    Some((frame, history))
}

/// One channel of a stream, which is a whole `.vdm`: `frames`, the end flag, the terminator and the padding.
pub fn channel(mut frames: Vec<Frame>) -> Vec<u8> {
    frames.last_mut().into_iter().for_each(|last| last[1] = 1);
    frames.push(TERMINATOR);
    let mut bytes = frames.into_flattened();
    bytes.resize(bytes.len().next_multiple_of(BLOCK), 0);
    bytes
}

/// The [`channel`] of `samples`.
pub fn voice(samples: &[i16]) -> Vec<u8> {
    channel(encode(samples))
}

/// Channels of one length, a block of each in turn.
pub fn interleave(channels: &[&[u8]]) -> Vec<u8> {
    let starts = (0..channels[0].len()).step_by(BLOCK);
    starts
        .flat_map(|start| channels.iter().map(move |channel| &channel[start..start + BLOCK]))
        .collect::<Vec<_>>()
        .concat()
}
