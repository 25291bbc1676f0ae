//! Run-length coded rows.

use std::ops::Range;

use discdig_core::media::Rgba;

use super::shader::Shader;
use crate::pictures::colour::bits_at;

/// The bytes of each row that begins in `bytes`, by its length field. The last may reach past the end.
pub(crate) fn rows(bytes: &[u8], depth: u32) -> impl Iterator<Item = Range<usize>> {
    let row_at = move |start: usize| {
        let words = bits_at(bytes, start * 8, length_bits(depth)) & 0x3FF;
        (start < bytes.len()).then(|| start..start + (usize::from(words) + 2) * 4)
    };
    std::iter::successors(row_at(0), move |row| row_at(row.end))
}

/// How many rows there are, if their lengths add up to exactly `bytes`.
pub(crate) fn rows_that_close(bytes: &[u8], depth: u32) -> Option<usize> {
    rows(bytes, depth).enumerate().last().filter(|(_, row)| row.end == bytes.len()).map(|(last, _)| last + 1)
}

/// How many pixels a row gives.
pub(super) fn row_width(bytes: &[u8], row: Range<usize>, depth: u32) -> usize {
    packets(bytes, row, depth).map(|packet| packet.count).sum()
}

/// Draws one row without its first `skipped` pixels. Returns whether it took bits from beyond its end.
pub(super) fn draw_row(
    bytes: &[u8],
    row: Range<usize>,
    depth: u32,
    mut skipped: usize,
    shader: &Shader<'_>,
    mut out: &mut [Rgba],
) -> bool {
    let end = row.end.min(bytes.len()) * 8;
    let mut overruns = false;
    for Packet { run, count, position } in packets(bytes, row, depth) {
        let dropped = skipped.min(count);
        skipped -= dropped;
        let (now, later) = out.split_at_mut((count - dropped).min(out.len()));
        let pixels_read = match run {
            Run::Literal => {
                shader.paint(bytes, position + dropped * depth as usize, now);
                dropped + now.len()
            }
            Run::Repeat => {
                now.fill(shader.colour_at(bytes, position));
                1
            }
            Run::Transparent => 0,
        };
        overruns |= pixels_read > 0 && position + pixels_read * depth as usize > end;
        out = later;
        if out.is_empty() {
            break;
        }
    }
    overruns
}

fn length_bits(depth: u32) -> usize {
    if depth < 8 { 8 } else { 16 }
}

enum Run {
    Literal,
    Transparent,
    Repeat,
}

struct Packet {
    run: Run,
    count: usize,
    /// The bit at which its pixels start.
    position: usize,
}

/// The packets up to the end-of-row packet, which is optional, or the end of the row's words.
fn packets(bytes: &[u8], row: Range<usize>, depth: u32) -> impl Iterator<Item = Packet> {
    let mut next = row.start * 8 + length_bits(depth);
    std::iter::from_fn(move || {
        let header = (next + 2 <= row.end * 8).then(|| bits_at(bytes, next, 8))?;
        let count = usize::from(header & 63) + 1;
        let (run, pixels) = match header >> 6 {
            0 => return None,
            1 => (Run::Literal, count),
            2 => (Run::Transparent, 0),
            _ => (Run::Repeat, 1),
        };
        let position = next + 8;
        next = position + pixels * depth as usize;
        Some(Packet { run, count, position })
    })
}
