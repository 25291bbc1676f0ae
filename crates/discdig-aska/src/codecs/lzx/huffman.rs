//! Canonical Huffman codes, and the lists of lengths that define them.

use super::Fault;
use super::bits::Bits;

const LONGEST: usize = 16;
const LENGTH_BITS: u32 = 5;

/// A code whose short words are found in a table of `SIZE` entries, and whose long ones by their length.
pub(super) struct Code<const SIZE: usize> {
    /// A symbol above the length of its word; 0 where the word is too long for the table, or unused.
    table: [u16; SIZE],
    /// For each length, where its words end, as a 16-bit prefix.
    ends: [usize; LONGEST + 1],
    /// For each length, the index in `symbols` of its first word.
    firsts: [usize; LONGEST + 2],
    symbols: Vec<u16>,
}

impl<const SIZE: usize> Code<SIZE> {
    const TABLE_BITS: u32 = SIZE.ilog2();

    pub fn empty() -> Self {
        Self { table: [0; SIZE], ends: [0; _], firsts: [0; _], symbols: Vec::new() }
    }

    /// Takes new `lengths`, none above 16. A code may be incomplete or empty until a missing word is met.
    pub fn rebuild(&mut self, lengths: &[u8]) -> Result<(), Fault> {
        let mut counts = [0; LONGEST + 1];
        lengths.iter().for_each(|&length| counts[usize::from(length)] += 1);
        for (length, count) in counts.into_iter().enumerate().skip(1) {
            self.ends[length] = self.ends[length - 1] + (count << (LONGEST - length));
            self.firsts[length + 1] = self.firsts[length] + count;
        }
        if self.ends[LONGEST] > 1 << LONGEST {
            return Err("a Huffman code has more words than its lengths allow");
        }
        self.symbols.resize(self.firsts[LONGEST + 1], 0);
        let mut next = self.firsts;
        for (symbol, &length) in (0..).zip(lengths).filter(|&(_, &length)| length > 0) {
            self.symbols[next[usize::from(length)]] = symbol;
            next[usize::from(length)] += 1;
        }
        let mut filled = 0;
        for &symbol in &self.symbols[..self.firsts[Self::TABLE_BITS as usize + 1]] {
            let length = lengths[usize::from(symbol)];
            self.table[filled..][..SIZE >> length].fill(symbol << LENGTH_BITS | u16::from(length));
            filled += SIZE >> length;
        }
        self.table[filled..].fill(0);
        Ok(())
    }

    /// The next symbol. 16 bits must be ready.
    #[inline(always)]
    pub fn decode(&self, bits: &mut Bits<'_>) -> Result<usize, Fault> {
        let entry = match self.table[bits.peek(Self::TABLE_BITS)] {
            0 => self
                .long_entry(bits.peek(LONGEST as u32))
                .ok_or("the bits match no word of the Huffman code")?,
            entry => entry,
        };
        bits.skip(u32::from(entry) % (1 << LENGTH_BITS));
        Ok(usize::from(entry >> LENGTH_BITS))
    }

    #[cold]
    fn long_entry(&self, prefix: usize) -> Option<u16> {
        let length = (Self::TABLE_BITS as usize + 1..=LONGEST).find(|&length| prefix < self.ends[length])?;
        let rank = (prefix - self.ends[length - 1]) >> (LONGEST - length);
        Some(self.symbols[self.firsts[length] + rank] << LENGTH_BITS | length as u16)
    }
}

/// Updates `lengths`, which still hold those of the block before, from a pretree and its symbols.
pub(super) fn update_lengths(bits: &mut Bits<'_>, lengths: &mut [u8]) -> Result<(), Fault> {
    let mut pretree = Code::<64>::empty();
    pretree.rebuild(&[(); 20].map(|()| bits.read(4) as u8))?;
    let mut at = 0;
    while let Some(&old) = lengths.get(at) {
        let lowered = |by: usize| ((usize::from(old) + 34 - by) % 17) as u8;
        bits.refill();
        let (run, length) = match pretree.decode(bits)? {
            17 => (4 + bits.take(4), 0),
            18 => (20 + bits.take(5), 0),
            19 => (4 + bits.take(1), lowered(pretree.decode(bits)?)),
            by => (1, lowered(by)),
        };
        lengths.get_mut(at..at + run).ok_or("a run of code lengths passes the end of its list")?.fill(length);
        at += run;
    }
    Ok(())
}
