//! The packets of a `FONT` glyph.

use discdig_core::{Cursor, Error, Result};

/// A glyph as it is filled, left to right. A pixel's low three bits are its coverage.
struct Canvas {
    pixels: Vec<u8>,
    width: usize,
    /// The start of the current row, and the next pixel in it.
    row: usize,
    column: usize,
}

impl Canvas {
    /// Writes pixels as far as the end of the row.
    fn put(&mut self, pixels: impl IntoIterator<Item = u16>) {
        for pixel in pixels.into_iter().take(self.width - self.column) {
            self.pixels[self.row + self.column] = pixel as u8;
            self.column += 1;
        }
    }

    /// Writes `count` fields of `bits` bits, the last of which ends at bit `last` of `packet`.
    fn put_fields(&mut self, packet: u16, count: u16, bits: u16, last: u16) {
        self.put((0..count).rev().map(|field| packet >> (last + field * bits) & ((1 << bits) - 1)));
    }

    fn repeat(&mut self, pixel: u16, count: u16) {
        self.put(std::iter::repeat_n(pixel, count.into()));
    }

    fn copy(&mut self, count: u16, rows_above: u16) {
        for _ in 0..usize::from(count).min(self.width - self.column) {
            let source = (self.row + self.column).checked_sub(usize::from(rows_above) * self.width);
            self.put([source.map_or(0, |source| self.pixels[source].into())]);
        }
    }

    fn skip_rows(&mut self, count: u16) {
        self.row += usize::from(count) * self.width;
        self.column = 0;
    }

    fn three_bit_packet(&mut self, packet: u16) {
        match packet >> 11 {
            0b10000.. => self.put_fields(packet, 5, 3, 0),
            0b01000.. => self.pixels_then_action(packet, 2),
            0b00100.. => self.pixels_then_action(packet, 1),
            0b00011 => self.skip_rows(packet & 0xFF),
            0b00010 => self.pixels_then_action(packet, 0),
            _ => self.put_fields(packet, 4, 3, 0),
        }
    }

    fn pixels_then_action(&mut self, packet: u16, count: u16) {
        self.put_fields(packet, count, 3, 8);
        match packet & 0xFF {
            0 => self.column = self.width,
            action @ ..0x80 => self.repeat(action & 7, action >> 3),
            action => self.copy(action >> 2 & 31, (action & 3) + 1),
        }
    }

    fn five_bit_packet(&mut self, packet: u16) {
        match packet >> 12 {
            0b1000.. => self.put_fields(packet, 3, 5, 0),
            0b0100.. => self.skip_rows(packet & 0xFF),
            0b0010.. => self.repeat(packet & 31, packet >> 5 & 31),
            0b0001 => self.copy(packet >> 3 & 31, (packet & 7) + 1),
            _ if packet == 0 => self.column = self.width,
            _ => self.put_fields(packet, 2, 5, 0),
        }
    }
}

/// The pixels of the glyph at the cursor, row by row.
pub(super) fn decode(cursor: &mut Cursor<'_>, [width, height]: [usize; 2], depth: u32) -> Result<Vec<u8>> {
    let mut canvas = Canvas { pixels: vec![0; width * height], width, row: 0, column: 0 };
    // A packet that writes nothing is legal, but no font has as many of those as pixels.
    for _ in 0..=2 * canvas.pixels.len() {
        if canvas.row >= canvas.pixels.len() {
            return Ok(canvas.pixels);
        }
        match (depth, cursor.be_u16()?) {
            (3, packet) => canvas.three_bit_packet(packet),
            (_, packet) => canvas.five_bit_packet(packet),
        }
        if canvas.column == width {
            canvas.skip_rows(1);
        }
    }
    Err(Error::damaged(cursor.position() as u64, "a glyph's packets never fill it"))
}
