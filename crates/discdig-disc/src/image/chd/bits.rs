//! The bit streams and Huffman codes of a CHD's map and of its `huff` codec.

/// Reads bits, the most significant first. Past the end it gives zeros.
pub struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Bits<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    pub fn is_overrun(&self) -> bool {
        self.position > self.bytes.len() * 8
    }

    /// The next `count` bits, which may be up to 56.
    #[inline]
    pub fn read(&mut self, count: u8) -> u64 {
        let value = self.peek(count);
        self.position += usize::from(count);
        value
    }

    #[inline]
    fn peek(&self, count: u8) -> u64 {
        let rest = self.bytes.get(self.position / 8..).unwrap_or_default();
        let window = rest.first_chunk().copied().unwrap_or_else(|| {
            let mut window = [0; 8];
            window[..rest.len()].copy_from_slice(rest);
            window
        });
        (u64::from_be_bytes(window) << (self.position % 8)) >> 1 >> (63 - count)
    }
}

/// A code of up to 256 symbols.
pub struct Huffman {
    longest: u8,
    /// The symbol and its length, for each value of the next `longest` bits.
    table: Vec<(u8, u8)>,
}

impl Huffman {
    /// Codes are handed out from the longest to the shortest. `None` if the lengths ask for more than there are.
    fn new(lengths: &[u8]) -> Option<Self> {
        let longest = lengths.iter().copied().max().filter(|&longest| longest <= 16)?;
        let mut table = vec![(0, 0); 1 << longest];
        let mut code = 0;
        for length in (1..=longest).rev() {
            let spare = longest - length;
            for (symbol, _) in (0..=255).zip(lengths).filter(|&(_, &own)| own == length) {
                table.get_mut(code << spare..(code + 1) << spare)?.fill((symbol, length));
                code += 1;
            }
            code /= 2;
        }
        Some(Self { longest, table })
    }

    /// The map's code: 16 lengths of four bits, in which 1 begins a run.
    pub fn for_map(bits: &mut Bits<'_>) -> Option<Self> {
        let mut lengths = Vec::new();
        while lengths.len() < 16 {
            match bits.read(4) as u8 {
                1 => match bits.read(4) as u8 {
                    1 => lengths.push(1),
                    length => lengths.extend(std::iter::repeat_n(length, bits.read(4) as usize + 3)),
                },
                length => lengths.push(length),
            }
        }
        Self::new(&lengths).filter(|_| lengths.len() == 16)
    }

    /// The `huff` codec's code, whose 256 lengths are themselves coded by one of 24 symbols.
    pub fn for_bytes(bits: &mut Bits<'_>) -> Option<Self> {
        let mut small = [0; 24];
        small[0] = bits.read(3) as u8;
        for slot in &mut small[bits.read(3) as usize + 1..] {
            match bits.read(3) {
                7 => break,
                length => *slot = length as u8,
            }
        }
        let small = Self::new(&small)?;
        let mut lengths = Vec::new();
        while lengths.len() < 256 {
            if let Some(length) = small.next(bits).checked_sub(1) {
                lengths.push(length);
            } else {
                let short = bits.read(3);
                let count = 2 + short + if short == 7 { bits.read(8) } else { 0 };
                lengths.extend(std::iter::repeat_n(lengths.last().copied().unwrap_or(0), count as usize));
            }
        }
        Self::new(&lengths[..256])
    }

    #[inline]
    pub fn next(&self, bits: &mut Bits<'_>) -> u8 {
        let (symbol, length) = self.table[bits.peek(self.longest) as usize];
        bits.position += usize::from(length);
        symbol
    }
}
