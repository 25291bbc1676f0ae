//! The P and Q parity of a sector: two Reed-Solomon codes over GF(256).
//!
//! From its header on, a sector is 26 rows of 86 bytes, the last two being P. P protects the columns, and Q the
//! diagonals of byte pairs. Both are summed a whole row at a time, in loops that the compiler vectorises.

use std::array;

use fearless_simd::{Level, dispatch};

use super::{HEADER, PARITY, Raw};

const ROW: usize = 86;
const ROWS: usize = 26;
const DATA_ROWS: usize = 24;
const Q_WORDS: usize = 2 * ROWS;
/// Bytes of parity in a sector.
const LEN: usize = 2 * ROW + 2 * Q_WORDS;

/// Sliding each row one pair left of the row above turns diagonals into columns. The first row slides this far.
const SLIDE: usize = 2 * (ROWS - 1);
/// The widths of plain and of slid rows, rounded up to whole vectors.
const P_LANES: usize = 96;
const Q_LANES: usize = 160;

/// Keeps a slid row's own bytes, and drops those of its neighbours.
const OWN_BYTES: [u8; SLIDE + Q_LANES] = {
    let mut mask = [0; SLIDE + Q_LANES];
    let mut lane = SLIDE;
    while lane < SLIDE + ROW {
        mask[lane] = 0xFF;
        lane += 1;
    }
    mask
};

/// The power of α that the sum of each slid column still lacks: 44, less one for each pair.
const Q_WEIGHTS: [u8; Q_LANES] = {
    let mut weights = [1; Q_LANES];
    let mut lane = 0;
    while lane < Q_LANES {
        let mut exponent = (255 + 44 - lane / 2) % 255;
        while exponent > 0 {
            weights[lane] = times_alpha(weights[lane]);
            exponent -= 1;
        }
        lane += 1;
    }
    weights
};

/// 1 / (α + 1).
const THIRD: u8 = 0xF4;

/// The parity that the rest of `sector` calls for. Mode 2 leaves its header out.
pub fn parity(sector: &Raw, covers_header: bool) -> [u8; LEN] {
    dispatch!(Level::new(), _ => compute(sector, covers_header))
}

#[inline(always)]
fn compute(sector: &Raw, covers_header: bool) -> [u8; LEN] {
    let mut padded = [0; (ROW + 2) * (ROWS - 1) + Q_LANES];
    let rows = &mut padded[SLIDE..];
    rows[..DATA_ROWS * ROW].copy_from_slice(&sector[HEADER..PARITY]);
    if !covers_header {
        rows[..4].fill(0);
    }

    let mut columns = Sums::<P_LANES>::ZERO;
    for row in 0..DATA_ROWS {
        columns.add(&rows[row * ROW..][..P_LANES], &[0xFF; P_LANES]);
    }
    let (first, second) = columns.parity(&[4; P_LANES]);
    rows[DATA_ROWS * ROW..][..ROW].copy_from_slice(&first[..ROW]);
    rows[(DATA_ROWS + 1) * ROW..][..ROW].copy_from_slice(&second[..ROW]);
    let mut parity = [0; LEN];
    let (p, q) = parity.split_at_mut(2 * ROW);
    p.copy_from_slice(&rows[DATA_ROWS * ROW..][..2 * ROW]);

    let mut diagonals = Sums::<Q_LANES>::ZERO;
    for row in 0..ROWS {
        diagonals.add(&padded[row * (ROW + 2)..][..Q_LANES], &OWN_BYTES[2 * row..][..Q_LANES]);
    }
    let (first, second) = diagonals.parity(&Q_WEIGHTS);
    wrap_around(&first, &mut q[..Q_WORDS]);
    wrap_around(&second, &mut q[Q_WORDS..]);
    parity
}

/// A diagonal wraps from the bottom row to the top, so it lies in up to three slid columns, counted leftwards.
#[inline(always)]
fn wrap_around(lanes: &[u8; Q_LANES], words: &mut [u8]) {
    let joined: [u8; Q_WORDS] =
        array::from_fn(|at| lanes[at] ^ lanes[at + Q_WORDS] ^ lanes[at + 2 * Q_WORDS]);
    for (word, pair) in words.as_chunks_mut::<2>().0.iter_mut().zip(joined.as_chunks::<2>().0.iter().rev()) {
        *word = *pair;
    }
}

/// For each column, the plain sum of its bytes and their sum by falling powers of α.
struct Sums<const N: usize> {
    plain: [u8; N],
    weighted: [u8; N],
}

impl<const N: usize> Sums<N> {
    const ZERO: Self = Self { plain: [0; N], weighted: [0; N] };

    #[inline(always)]
    fn add(&mut self, row: &[u8], mask: &[u8]) {
        for lane in 0..N {
            let byte = row[lane] & mask[lane];
            self.plain[lane] ^= byte;
            self.weighted[lane] = times_alpha(self.weighted[lane]) ^ byte;
        }
    }

    /// The two bytes that bring both sums to zero, once the weighted sum is multiplied by `weights`.
    #[inline(always)]
    fn parity(&self, weights: &[u8; N]) -> ([u8; N], [u8; N]) {
        let (mut first, mut second) = ([0; N], [0; N]);
        for lane in 0..N {
            first[lane] = times(times(self.weighted[lane], weights[lane]) ^ self.plain[lane], THIRD);
            second[lane] = first[lane] ^ self.plain[lane];
        }
        (first, second)
    }
}

#[inline(always)]
const fn times_alpha(byte: u8) -> u8 {
    (byte << 1) ^ (((byte as i8) >> 7) as u8 & 0x1D)
}

#[inline(always)]
fn times(byte: u8, mut factor: u8) -> u8 {
    let mut product = 0;
    for _ in 0..8 {
        product = times_alpha(product) ^ (((factor as i8) >> 7) as u8 & byte);
        factor <<= 1;
    }
    product
}
