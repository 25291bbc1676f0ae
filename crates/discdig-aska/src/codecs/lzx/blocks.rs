//! The blocks of one LZX stream, and the literals and matches in them.

use super::bits::Bits;
use super::huffman::{Code, update_lengths};
use super::{Fault, Window};
use crate::codecs::{OVERSHOOT, repeat};

const LITERALS: usize = 256;
const LENGTH_SYMBOLS: usize = 249;
const LONGEST_MATCH: usize = 257;
const CUT_SHORT: Fault = "it ends before its output does";

/// For each position slot, the distance that it begins at (plus 2) and how many bits follow.
const SLOTS: [(u32, u32); 64] = {
    let mut slots = [(0, 0); 64];
    let mut slot = 1;
    while slot < slots.len() {
        let (base, bits) = slots[slot - 1];
        let extra = (slot as u32 / 2).saturating_sub(1);
        slots[slot] = (base + (1 << bits), if extra < 17 { extra } else { 17 });
        slot += 1;
    }
    slots
};

#[derive(Clone, Copy)]
enum Block {
    Verbatim,
    Aligned,
    Raw { is_padded: bool },
}

pub(super) struct Stream {
    /// Longer than what is wanted, so that the last match needs no care.
    pub output: Vec<u8>,
    /// The size for call translation, 0 for none, once the first frame has said.
    pub call_range: Option<u32>,
    pub oddity: Option<&'static str>,
    size: usize,
    at: usize,
    block: Block,
    block_end: usize,
    /// A raw block ended with its frame, so its pad byte opens the next.
    owes_pad: bool,
    recent: [usize; 3],
    main_lengths: Vec<u8>,
    length_lengths: [u8; LENGTH_SYMBOLS],
    main: Code<4096>,
    length: Code<1024>,
    aligned: Code<128>,
}

impl Stream {
    /// A stream of `size` bytes, of which the first `goal` will be made.
    pub fn new(window: Window, size: usize, goal: usize) -> Self {
        Self {
            output: vec![0; goal + LONGEST_MATCH + OVERSHOOT],
            call_range: None,
            oddity: None,
            size,
            at: 0,
            block: Block::Verbatim,
            block_end: 0,
            owes_pad: false,
            recent: [1; 3],
            main_lengths: vec![0; LITERALS + 8 * window.slots],
            length_lengths: [0; _],
            main: Code::empty(),
            length: Code::empty(),
            aligned: Code::empty(),
        }
    }

    /// Decodes the frame whose output is from `start` to `end`.
    pub fn frame(&mut self, input: &[u8], start: usize, end: usize) -> Result<(), Fault> {
        if self.at > start {
            self.oddity = Some("an LZX match runs into the next frame");
        }
        let mut bits = Bits::new(input);
        if std::mem::take(&mut self.owes_pad) {
            bits.bytes(1);
        }
        self.call_range.get_or_insert_with(|| if bits.read(1) == 1 { bits.read(32) as u32 } else { 0 });
        while self.at < end {
            if self.at == self.block_end {
                self.begin_block(&mut bits)?;
            }
            let stop = end.min(self.block_end);
            match self.block {
                Block::Verbatim => bits = self.symbols::<false>(bits, stop)?,
                Block::Aligned => bits = self.symbols::<true>(bits, stop)?,
                Block::Raw { is_padded } => {
                    self.output[self.at..stop].copy_from_slice(bits.bytes(stop - self.at).ok_or(CUT_SHORT)?);
                    self.at = stop;
                    self.owes_pad = is_padded && stop == self.block_end && bits.bytes(1).is_none();
                }
            }
            if bits.is_overrun() {
                return Err(CUT_SHORT);
            }
        }
        Ok(())
    }

    fn begin_block(&mut self, bits: &mut Bits<'_>) -> Result<(), Fault> {
        let (kind, len) = (bits.read(3), bits.read(24));
        self.block = match kind {
            _ if len == 0 => return Err("a block has no length"),
            1 => Block::Verbatim,
            2 => Block::Aligned,
            3 => Block::Raw { is_padded: len % 2 == 1 },
            _ => return Err("a block is of no known type"),
        };
        self.block_end = self.size.min(self.at + len);
        match self.block {
            Block::Raw { .. } => return self.read_recent(bits),
            Block::Aligned => self.aligned.rebuild(&[(); 8].map(|()| bits.read(3) as u8))?,
            Block::Verbatim => {}
        }
        let (literals, matches) = self.main_lengths.split_at_mut(LITERALS);
        for lengths in [literals, matches, &mut self.length_lengths] {
            update_lengths(bits, lengths)?;
        }
        self.main.rebuild(&self.main_lengths)?;
        self.length.rebuild(&self.length_lengths)
    }

    fn read_recent(&mut self, bits: &mut Bits<'_>) -> Result<(), Fault> {
        bits.align();
        for (recent, &word) in self.recent.iter_mut().zip(bits.bytes(12).ok_or(CUT_SHORT)?.as_chunks().0) {
            *recent = u32::from_le_bytes(word) as usize;
        }
        Ok(())
    }

    /// The hot loop. It works on copies of its state, so that they stay in registers.
    #[inline(never)]
    fn symbols<'a, const ALIGNED: bool>(
        &mut self,
        mut bits: Bits<'a>,
        stop: usize,
    ) -> Result<Bits<'a>, Fault> {
        let (mut at, [mut first, mut second, mut third]) = (self.at, self.recent);
        let output = &mut self.output[..];
        while at < stop {
            bits.refill();
            let mut symbol = self.main.decode(&mut bits)?;
            if symbol < LITERALS {
                output[at] = symbol as u8;
                at += 1;
                if at == stop {
                    break;
                }
                symbol = self.main.decode(&mut bits)?;
                if symbol < LITERALS {
                    output[at] = symbol as u8;
                    at += 1;
                    continue;
                }
                bits.refill();
            }
            let mut len = symbol % 8 + 2;
            if len == 9 {
                len += self.length.decode(&mut bits)?;
                bits.refill();
            }
            match (symbol - LITERALS) / 8 {
                0 => {}
                1 => (first, second) = (second, first),
                2 => (first, third) = (third, first),
                slot => {
                    let (base, count) = SLOTS[slot % SLOTS.len()];
                    let extra = if ALIGNED && count >= 3 {
                        8 * bits.take(count - 3) + self.aligned.decode(&mut bits)?
                    } else {
                        bits.take(count)
                    };
                    (first, second, third) = (base as usize + extra - 2, first, second);
                }
            }
            if first.wrapping_sub(1) >= at {
                return Err("a match reaches before the start of its chunk");
            }
            repeat(output, at, first, len);
            at += len;
        }
        if at > self.block_end {
            self.oddity = Some("an LZX match is cut at the end of its block");
        }
        (self.at, self.recent) = (at.min(self.block_end), [first, second, third]);
        Ok(bits)
    }
}
