//! Decompressors, which know nothing of the headers around them.

pub(crate) mod lz77;
pub(crate) mod lzx;

/// The output of a decompressor.
#[derive(Debug)]
pub(crate) struct Unpacked {
    pub bytes: Vec<u8>,
    /// Something that the stream did which the usual encoder never does.
    pub oddity: Option<&'static str>,
}

impl From<Vec<u8>> for Unpacked {
    fn from(bytes: Vec<u8>) -> Self {
        Self { bytes, oddity: None }
    }
}

/// How many bytes past the end of a match [`repeat`] may overwrite.
const OVERSHOOT: usize = 32;

/// Continues `output` at `at` with `len` bytes from `distance` back, where `1 <= distance <= at`.
#[inline(always)]
fn repeat(output: &mut [u8], at: usize, distance: usize, len: usize) {
    let (mut from, mut to, end) = (at - distance, at, at + len);
    if distance >= len.min(OVERSHOOT) {
        loop {
            output.copy_within(from..from + OVERSHOOT, to);
            (from, to) = (from + OVERSHOOT, to + OVERSHOOT);
            if to >= end {
                return;
            }
        }
    }
    // A short pattern doubles with each copy.
    while to < end && to - from < OVERSHOOT {
        output.copy_within(from..from + OVERSHOOT, to);
        to += to - from;
    }
    while to < end {
        output.copy_within(from..from + OVERSHOOT, to);
        (from, to) = (from + OVERSHOOT, to + OVERSHOOT);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeat_equals_a_copy_byte_by_byte() {
        for (distance, len) in (1..=70).flat_map(|distance| (1..=257).map(move |len| (distance, len))) {
            let mut expected: Vec<u8> = (1..=70).collect();
            let mut output = [&expected[..], &vec![0; len + OVERSHOOT]].concat();
            (0..len).for_each(|_| expected.push(expected[expected.len() - distance]));
            repeat(&mut output, 70, distance, len);
            assert_eq!(output[..70 + len], expected, "{distance} back, {len} long");
        }
    }
}
