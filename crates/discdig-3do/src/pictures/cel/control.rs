//! The control block and the preamble, which tell the cel engine how to read pixel data.

use discdig_core::{Cursor, Result};

/// The bits of a control block's first word that matter to a reader.
pub(crate) mod flag {
    pub const SOURCE_IS_ABSOLUTE: u32 = 1 << 28;
    pub const PALETTE_IS_ABSOLUTE: u32 = 1 << 27;
    pub const LOAD_SIZE: u32 = 1 << 26;
    pub const LOAD_PERSPECTIVE: u32 = 1 << 25;
    pub const LOAD_PIXC: u32 = 1 << 24;
    pub const LOAD_PALETTE: u32 = 1 << 23;
    pub const HOLDS_PREAMBLE: u32 = 1 << 22;
    /// The two bits that let a cel be drawn clockwise and anticlockwise. With neither, nothing is drawn.
    pub const FACES: u32 = 3 << 17;
    pub const PACKED: u32 = 1 << 9;
    pub const DRAWS_BLACK: u32 = 1 << 5;
}

/// The pixel processor's word that copies each pixel unchanged.
pub(crate) const PIXC_COPY: u32 = 0x1F00_1F00;
/// The word that scales each pixel by its own multiplier.
pub(crate) const PIXC_SHADE: u32 = 0x3F00_3F00;

/// What a control block says about a still picture.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ControlBlock {
    pub flags: u32,
    /// On the screen, in 16.16 fixed point.
    pub position: [i32; 2],
    /// HDX in 12.20 and VDY in 16.16 fixed point.
    pub scale: [i32; 2],
    pub pixc: u32,
    /// Counts only with [`flag::HOLDS_PREAMBLE`].
    pub preamble: Preamble,
    /// The width and height that a file adds for software. The hardware has neither.
    pub size: Option<[u32; 2]>,
}

impl ControlBlock {
    /// An unscaled, unblended cel at the origin.
    pub const PLAIN: Self = Self {
        flags: flag::HOLDS_PREAMBLE,
        position: [0; 2],
        scale: [1 << 20, 1 << 16],
        pixc: PIXC_COPY,
        preamble: Preamble([0; 2]),
        size: None,
    };

    /// Reads the 17 words from the flags to the height, as `CCB ` chunks and streams hold them.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let mut cursor = Cursor::new(bytes);
        let flags = cursor.be_u32()?;
        cursor.skip(12)?;
        let position = [cursor.be_i32()?, cursor.be_i32()?];
        let scale = read_scale(&mut cursor)?;
        cursor.skip(8)?;
        Ok(Self {
            flags,
            position,
            scale,
            pixc: cursor.be_u32()?,
            preamble: Preamble([cursor.be_u32()?, cursor.be_u32()?]),
            size: Some([cursor.be_u32()?, cursor.be_u32()?]),
        })
    }

    /// The block for pixel data that comes with none, whose rows take as few words as they can.
    pub fn describing(kind: PixelKind, is_packed: bool, [width, height]: [u32; 2]) -> Option<Self> {
        let rows = if kind.is_lrform { height.div_ceil(2) } else { height };
        let row_bits = width.checked_mul(kind.depth * if kind.is_lrform { 2 } else { 1 })?;
        let stride = row_bits.div_ceil(32).max(2) - 2;
        let code = DEPTHS.iter().position(|&depth| depth == kind.depth)? as u32 + 1;
        let (stride_shift, widest) = if kind.depth < 8 { (24, 0xFF) } else { (16, 0x3FF) };
        let fits =
            (1..=1024).contains(&rows) && (is_packed || (1..=2048).contains(&width) && stride <= widest);
        fits.then(|| Self {
            flags: flag::HOLDS_PREAMBLE | if is_packed { flag::PACKED } else { 0 },
            preamble: Preamble([
                (rows - 1) << 6 | u32::from(!kind.is_coded) << 4 | code,
                (stride & widest) << stride_shift
                    | u32::from(kind.is_lrform) << 11
                    | width.wrapping_sub(1) & 0x7FF,
            ]),
            size: Some([width, height]),
            ..Self::PLAIN
        })
    }

    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    /// PLUTA: the high bits of the palette index, for pixels too short to give them.
    pub fn palette_base(&self) -> usize {
        (self.flags as usize & 15) * 2
    }

    /// The half of PIXC for a pixel whose own mode bit is `mode`, unless POVER overrides that.
    pub fn processor(&self, mode: bool) -> Processor {
        let mode = if self.has(1 << 8) { self.has(1 << 7) } else { mode };
        Processor((self.pixc >> if mode { 16 } else { 0 }) as u16)
    }
}

/// Reads HDX, HDY, VDX and VDY, and keeps the two that scale.
pub(super) fn read_scale(cursor: &mut Cursor<'_>) -> Result<[i32; 2]> {
    let hdx = cursor.be_i32()?;
    cursor.skip(8)?;
    Ok([hdx, cursor.be_i32()?])
}

/// One half of PIXC.
#[derive(Clone, Copy)]
pub(crate) struct Processor(u16);

impl Processor {
    /// The divisor, if the cel's colour is scaled by the pixel's own multiplier.
    pub fn own_multiplier_divisor(self) -> Option<u16> {
        (self.0 >> 13 == 1).then(|| [16, 2, 4, 8][usize::from(self.0 >> 8 & 3)])
    }

    pub fn reads_frame_buffer(self) -> bool {
        self.0 >> 15 == 1 || self.0 >> 6 & 3 == 2
    }
}

/// Bits per pixel, by the preamble's code less 1.
const DEPTHS: [u32; 6] = [1, 2, 4, 6, 8, 16];

/// The bits per pixel that the low three bits of `code` stand for, unless they are reserved.
pub(crate) fn depth_of(code: u32) -> Option<u32> {
    DEPTHS.get((code as usize & 7).checked_sub(1)?).copied()
}

/// How the pixels of a cel are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PixelKind {
    pub depth: u32,
    /// Pixels are indexes into a palette.
    pub is_coded: bool,
    /// Rows are interleaved in pairs, as in the frame buffer.
    pub is_lrform: bool,
}

/// PRE0 and PRE1. In a packed cel the second means nothing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Preamble(pub [u32; 2]);

impl Preamble {
    pub fn kind(self, is_packed: bool) -> Option<PixelKind> {
        depth_of(self.0[0]).map(|depth| PixelKind {
            depth,
            is_coded: depth < 8 || self.0[0] & 1 << 4 == 0,
            is_lrform: !is_packed && self.0[1] & 1 << 11 != 0,
        })
    }

    /// SKIPX: pixels dropped from the start of each row.
    pub fn skipped(self) -> usize {
        self.0[0] as usize >> 24 & 15
    }

    /// Rows, or pairs of rows in LRform.
    pub fn rows(self) -> usize {
        (self.0[0] as usize >> 6 & 0x3FF) + 1
    }

    /// Pixels in an unpacked row, with those that are skipped.
    pub fn row_pixels(self) -> usize {
        (self.0[1] as usize & 0x7FF) + 1
    }

    /// Bytes from one unpacked row to the next.
    pub fn stride(self, depth: u32) -> usize {
        let words = if depth < 8 { self.0[1] >> 24 } else { self.0[1] >> 16 & 0x3FF };
        (words as usize + 2) * 4
    }
}
