//! Packs ARX streams as the game's own tool did.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::le32;

const SLOTS: usize = 30;

/// The ARX stream of `content`.
pub fn pack_arx(content: &[u8]) -> Vec<u8> {
    let mut padded = content.to_vec();
    padded.resize(content.len().next_multiple_of(4), 0);
    let words = padded.as_chunks::<4>().0;

    let mut counts = HashMap::new();
    for (position, word) in words.iter().enumerate() {
        counts.entry(*word).or_insert((0, position)).0 += 1;
    }
    let mut table: Vec<_> = counts.keys().copied().collect();
    table.sort_by_cached_key(|word| (Reverse(counts[word].0), counts[word].1));
    table.truncate(SLOTS);

    let mut stream = Stream::default();
    for word in words {
        match table.iter().position(|frequent| frequent == word) {
            Some(slot) => {
                let width = (slot + 2).ilog2();
                stream.put((2 << width) - 2, width + 1);
                stream.put(slot as u32 + 2 - (1 << width), width);
            }
            None => {
                stream.put(0, 1);
                stream.words.push(u32::from_le_bytes(*word));
            }
        }
    }
    table.resize(SLOTS, [0; 4]);
    let header = arx_header(content.len(), 16 + 4 * (SLOTS + stream.words.len()));
    let body = table.into_iter().chain(stream.words.into_iter().map(u32::to_le_bytes));
    header.into_iter().chain(body.flatten()).collect()
}

pub(super) fn arx_header(size: usize, packed_size: usize) -> Vec<u8> {
    [*b"ARX\0", le32(size), le32(packed_size), [0; 4]].concat()
}

#[derive(Default)]
struct Stream {
    words: Vec<u32>,
    control: usize,
    free_bits: u32,
}

impl Stream {
    fn put(&mut self, value: u32, width: u32) {
        for bit in (0..width).rev() {
            if self.free_bits == 0 {
                (self.control, self.free_bits) = (self.words.len(), 32);
                self.words.push(0);
            }
            self.free_bits -= 1;
            self.words[self.control] |= (value >> bit & 1) << self.free_bits;
        }
    }
}
