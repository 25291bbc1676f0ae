//! LZX's bit order: little-endian 16-bit words, each read from its top bit down.

/// Reads one frame. Past its end it gives zeros, which [`Bits::is_overrun`] then tells.
#[derive(Clone, Copy)]
pub(super) struct Bits<'a> {
    input: &'a [u8],
    /// The offset of the first word that `count` does not cover.
    next: usize,
    /// The coming bits, from the top.
    buffer: u64,
    count: u32,
}

impl<'a> Bits<'a> {
    pub fn new(input: &'a [u8]) -> Self {
        Self { input, next: 0, buffer: 0, count: 0 }
    }

    /// Makes at least 48 bits ready.
    #[inline(always)]
    pub fn refill(&mut self) {
        const LOW_HALVES: u64 = 0x0000_FFFF_0000_FFFF;
        let bytes = match self.input.get(self.next..self.next + 8).and_then(<[u8]>::first_chunk) {
            Some(&bytes) => bytes,
            None => padded(self.input, self.next),
        };
        let words = u64::from_le_bytes(bytes).rotate_left(32);
        self.buffer |= ((words & LOW_HALVES) << 16 | (words >> 16) & LOW_HALVES) >> self.count;
        self.next += ((63 - self.count) >> 4) as usize * 2;
        self.count |= 48;
    }

    /// The next `count` bits, 1 to 32 of them, which must be ready.
    #[inline(always)]
    pub fn peek(&self, count: u32) -> usize {
        (self.buffer >> (64 - count)) as usize
    }

    #[inline(always)]
    pub fn skip(&mut self, count: u32) {
        self.buffer <<= count;
        self.count -= count;
    }

    /// Takes 0 to 32 bits, which must be ready.
    #[inline(always)]
    pub fn take(&mut self, count: u32) -> usize {
        let value = (self.buffer >> 1 >> (63 - count)) as usize;
        self.skip(count);
        value
    }

    /// Takes 0 to 32 bits, ready or not.
    pub fn read(&mut self, count: u32) -> usize {
        self.refill();
        self.take(count)
    }

    fn used(&self) -> usize {
        self.next * 8 - self.count as usize
    }

    pub fn is_overrun(&self) -> bool {
        self.used() > self.input.len() * 8
    }

    /// Drops 1 to 16 bits to reach a word boundary, from which [`bytes`](Self::bytes) can be taken.
    pub fn align(&mut self) {
        *self = Self::new(self.input.get((self.used() / 16 + 1) * 2..).unwrap_or_default());
    }

    /// The next `len` bytes. No bit may have been read since the start or the last [`align`](Self::align).
    pub fn bytes(&mut self, len: usize) -> Option<&'a [u8]> {
        self.input.split_off(..len)
    }
}

#[cold]
fn padded(input: &[u8], offset: usize) -> [u8; 8] {
    std::array::from_fn(|index| input.get(offset + index).copied().unwrap_or(0))
}
