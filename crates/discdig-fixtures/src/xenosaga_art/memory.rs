//! The PlayStation 2's video memory, one pixel at a time.

/// The blocks of a 32-bit or 8-bit page, row by row. Those of a 4-bit page are its transpose.
const BLOCKS: [[usize; 8]; 4] = [
    [0, 1, 4, 5, 16, 17, 20, 21],
    [2, 3, 6, 7, 18, 19, 22, 23],
    [8, 9, 12, 13, 24, 25, 28, 29],
    [10, 11, 14, 15, 26, 27, 30, 31],
];
/// The words of one of a block's four columns.
const WORDS: [[usize; 8]; 2] = [[0, 1, 4, 5, 8, 9, 12, 13], [2, 3, 6, 7, 10, 11, 14, 15]];

/// A buffer at block 0. Its windows are left, top, width and height.
pub struct VideoMemory {
    /// Its width, in pages.
    pub pages: usize,
    words: Vec<[u8; 4]>,
}

fn pixels([left, top, width, height]: [usize; 4]) -> impl Iterator<Item = (usize, usize)> {
    (top..top + height).flat_map(move |y| (left..left + width).map(move |x| (x, y)))
}

/// The word of a block that holds an indexed pixel.
fn indexed_word(x: usize, y: usize) -> usize {
    let (column, half) = (y / 4 % 4, y / 2 % 2);
    16 * column + WORDS[y % 2][(x + 4 * (column + half)) % 8]
}

impl VideoMemory {
    /// All zeros.
    pub fn new(pages: usize) -> Self {
        Self { pages, words: vec![[0; 4]; 1 << 17] }
    }

    fn word(&self, base: usize, x: usize, y: usize) -> usize {
        let block = base + 32 * (y / 32 * self.pages + x / 64) + BLOCKS[y / 8 % 4][x / 8 % 8];
        64 * block + 16 * (y / 2 % 4) + WORDS[y % 2][x % 8]
    }

    /// Draws 32-bit pixels.
    pub fn draw_colours(&mut self, window: [usize; 4], colour: impl Fn(usize, usize) -> [u8; 4]) {
        for (x, y) in pixels(window) {
            let word = self.word(0, x, y);
            self.words[word] = colour(x, y);
        }
    }

    /// Draws 8-bit pixels.
    pub fn draw_indices(&mut self, window: [usize; 4], index: impl Fn(usize, usize) -> u8) {
        for (x, y) in pixels(window) {
            let block = 32 * (y / 64 * self.pages + x / 128) + BLOCKS[y / 16 % 4][x / 16 % 8];
            self.words[64 * block + indexed_word(x, y)][y / 2 % 2 + x / 8 % 2 * 2] = index(x, y);
        }
    }

    /// Draws 4-bit pixels, on zeros.
    pub fn draw_nibbles(&mut self, window: [usize; 4], index: impl Fn(usize, usize) -> u8) {
        for (x, y) in pixels(window) {
            let block = 32 * (y / 128 * self.pages + x / 128) + BLOCKS[x / 32 % 4][y / 16 % 8];
            self.words[64 * block + indexed_word(x, y)][x / 8 % 4] |= index(x, y) << (y / 2 % 2 * 4);
        }
    }

    /// Stores a palette of 16 or 256 colours at `block`.
    pub fn put_palette(&mut self, block: usize, len: usize, colour: impl Fn(u8) -> [u8; 4]) {
        for index in 0..len {
            let swapped = index & !0x18 | (index & 8) << 1 | (index & 16) >> 1;
            let (x, y) = if len == 16 { (index % 8, index / 8) } else { (swapped % 16, swapped / 16) };
            let word = self.word(block, x, y);
            self.words[word] = colour(index as u8);
        }
    }

    /// Rows of 32-bit pixels from `block` on.
    pub(super) fn download(&self, block: usize, width: usize, height: usize) -> Vec<u8> {
        pixels([0, 0, width, height]).flat_map(|(x, y)| self.words[self.word(block, x, y)]).collect()
    }
}
