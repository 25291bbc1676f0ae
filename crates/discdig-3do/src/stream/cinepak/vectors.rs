//! A strip's vectors: words of flags, each followed by the codebook indexes of the blocks that it settles.
//!
//! A word is resolved whole, into masks. Neither counting nor drawing then branches on single flags, which
//! a processor cannot predict.

use std::ops::AddAssign;

use fearless_simd::{Level, dispatch};

/// How the flags read.
#[derive(Clone, Copy)]
pub enum Mode {
    /// A bit a block: 0 is V1 and 1 is V4.
    Key,
    /// `0` keeps a block, `10` is V1 and `11` is V4.
    Inter,
    /// No flags: every block is V1.
    AllV1,
}

impl Mode {
    pub fn of(kind: u8) -> Option<Self> {
        match kind {
            0x30 => Some(Self::Key),
            0x31 => Some(Self::Inter),
            0x32 => Some(Self::AllV1),
            _ => None,
        }
    }
}

/// The blocks of one word. Bit 0 of a mask is the word's first flag, and a code stands at its last bit.
pub struct Group<'a> {
    /// How many blocks came before.
    pub first: usize,
    /// Every block's code, those of kept blocks included.
    codes: u32,
    pub v1: u32,
    pub v4: u32,
    indexes: &'a [u8],
}

impl Group<'_> {
    #[inline(always)]
    fn index_bytes(&self, mask: u32) -> usize {
        ((self.v1 & mask).count_ones() + 4 * (self.v4 & mask).count_ones()) as usize
    }

    /// Passes each block of `mask` to `each`: its number in the strip, and its `N` indexes.
    #[inline(always)]
    pub fn for_each<const N: usize>(&self, mut mask: u32, mut each: impl FnMut(usize, [u8; N])) {
        while mask != 0 {
            let before = (mask - 1) & !mask;
            if let Some(indexes) = self.indexes[self.index_bytes(before)..].first_chunk() {
                each(self.first + (self.codes & before).count_ones() as usize, *indexes);
            }
            mask &= mask - 1;
        }
    }

    /// Drops the last block.
    fn pop(&mut self) {
        let keep = (u32::MAX >> 1) >> self.codes.leading_zeros();
        (self.codes, self.v1, self.v4) = (self.codes & keep, self.v1 & keep, self.v4 & keep);
    }
}

/// The bits of `flags` that open a two-bit code: in each run of ones, the first, the third and so on.
#[inline(always)]
fn openers(flags: u32) -> u32 {
    const EVEN: u32 = 0x5555_5555;
    let starts = flags & !(flags << 1);
    // Adding a run's first bit clears the run.
    let in_even_runs = flags & !flags.wrapping_add(starts & EVEN);
    (in_even_runs & EVEN) | (flags & !in_even_runs & !EVEN)
}

/// Passes the groups of up to `blocks` blocks to `each`, as far as the data reaches.
#[inline(always)]
pub fn for_each_group(mode: Mode, mut body: &[u8], blocks: usize, mut each: impl FnMut(&Group<'_>)) -> Count {
    // `open` is 1 when the last word ended in the middle of a code.
    let (mut first, mut painted, mut open) = (0, 0, 0);
    while first < blocks {
        let flags = match (mode, body.split_first_chunk()) {
            (Mode::AllV1, _) => 0,
            (_, None) => break,
            (_, Some((word, rest))) => {
                body = rest;
                u32::from_be_bytes(*word).reverse_bits()
            }
        };
        let (codes, coded) = match mode {
            Mode::Key | Mode::AllV1 => (u32::MAX, u32::MAX),
            Mode::Inter => {
                let openers = openers(flags & !open);
                let closers = openers << 1 | open;
                open = openers >> 31;
                (!openers, closers)
            }
        };
        let mut group = Group { first, codes, v1: coded & !flags, v4: coded & flags, indexes: body };
        while group.codes.count_ones() as usize > blocks - first {
            group.pop();
        }
        let is_short = group.index_bytes(u32::MAX) > body.len();
        while group.index_bytes(u32::MAX) > body.len() {
            group.pop();
        }
        each(&group);
        first += group.codes.count_ones() as usize;
        painted += (group.v1 | group.v4).count_ones() as usize;
        body = &body[group.index_bytes(u32::MAX)..];
        if is_short {
            break;
        }
    }
    Count { passed: first, coded: painted }
}

#[derive(Default)]
pub struct Count {
    /// The blocks that the data reaches.
    pub passed: usize,
    /// Those of them that it paints.
    pub coded: usize,
}

impl AddAssign for Count {
    fn add_assign(&mut self, other: Self) {
        self.passed += other.passed;
        self.coded += other.coded;
    }
}

pub fn count(mode: Mode, body: &[u8], blocks: usize) -> Count {
    dispatch!(Level::new(), _ => for_each_group(mode, body, blocks, |_| {}))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The inter mode read a bit at a time: each coded block with its indexes, and the blocks passed.
    fn bit_by_bit(mut body: &[u8], blocks: usize) -> (Vec<(usize, Vec<u8>)>, usize) {
        let (mut coded, mut flags) = (Vec::new(), Vec::new());
        let mut bit = |body: &mut &[u8]| {
            if flags.is_empty() {
                let word = u32::from_be_bytes(body.split_off(..4)?.try_into().unwrap());
                flags.extend((0..32).map(|shift| word >> shift & 1 == 1));
            }
            flags.pop()
        };
        let mut next = |block| {
            if bit(&mut body)? {
                let len = if bit(&mut body)? { 4 } else { 1 };
                coded.push((block, body.split_off(..len)?.to_vec()));
            }
            Some(())
        };
        let passed = (0..blocks).map_while(&mut next).count();
        (coded, passed)
    }

    #[test]
    fn whole_words_read_as_single_bits_do() {
        let mut state = 1u32;
        let mut byte = || {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (state >> 24) as u8
        };
        for round in 0..600 {
            let body: Vec<u8> =
                (0..round).map(|_| [byte(), byte() | byte(), byte() & byte()][round % 3]).collect();
            let blocks = usize::from(byte());
            let mut coded = Vec::new();
            let Count { passed, .. } = for_each_group(Mode::Inter, &body, blocks, |group| {
                group.for_each::<1>(group.v1, |block, indexes| coded.push((block, indexes.to_vec())));
                group.for_each::<4>(group.v4, |block, indexes| coded.push((block, indexes.to_vec())));
            });
            coded.sort();
            assert_eq!((coded, passed), bit_by_bit(&body, blocks), "round {round}");
        }
    }
}
