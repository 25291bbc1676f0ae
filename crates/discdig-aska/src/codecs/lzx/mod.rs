//! LZX in the cabinet dialect, cut into frames as the Xbox 360's XCompress does it.
//!
//! Each frame restarts the bit reader. The history, the codes and the unfinished block carry on.

mod bits;
mod blocks;
mod huffman;
#[cfg(test)]
mod tests;

use std::ops::Range;

use discdig_core::{Cursor, Error, Result};

use super::Unpacked;
use blocks::Stream;

/// What is wrong with a frame.
type Fault = &'static str;

const FULL_FRAME: usize = 0x8000;
/// A call's opcode and operand.
const CALL: usize = 5;

/// How far back a match can reach, which sets the size of the main code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Window {
    slots: usize,
}

impl Window {
    pub fn of(bytes: u32) -> Option<Self> {
        let mut sizes = (15..).zip([30, 32, 34, 36, 38, 42, 50]);
        sizes.find(|&(bits, _)| bytes == 1 << bits).map(|(_, slots)| Self { slots })
    }
}

/// The first `wanted` bytes of a row of frames that unpacks to `size`.
pub(crate) fn unpack(window: Window, packed: &[u8], size: usize, wanted: usize) -> Result<Unpacked> {
    let goal = size.min(wanted + CALL);
    let mut stream = Stream::new(window, size, goal);
    let mut input = Cursor::new(packed);
    let mut frames = Vec::new();
    let mut start = 0;
    while start < goal {
        let offset = input.position() as u64;
        let damaged =
            |cause: Fault| Error::damaged(offset, format!("the LZX frame cannot be unpacked: {cause}"));
        let (len, frame) = match next_frame(&mut input)? {
            (0, _) | (_, []) => return Err(damaged("it is empty, and the output is not complete")),
            (len, frame) => (len.min(size - start), frame),
        };
        stream.frame(frame, start, goal.min(start + len)).map_err(damaged)?;
        frames.push(start..start + len);
        start += len;
    }
    let Stream { mut output, call_range, mut oddity, .. } = stream;
    if let Some(range @ 1..) = call_range {
        frames.into_iter().for_each(|frame| restore_calls(&mut output[..goal], frame, range));
    }
    if wanted == size && input.rest().iter().any(|&byte| byte != 0) {
        oddity = Some("packed bytes are left after the last LZX frame of a chunk");
    }
    output.truncate(wanted);
    Ok(Unpacked { bytes: output, oddity })
}

/// How many packed bytes the frame that begins with `start` takes, its header included.
pub(crate) fn frame_len(start: [u8; 5]) -> Result<usize> {
    let mut input = Cursor::new(&start);
    frame_header(&mut input).map(|(_, packed_len)| input.position() + packed_len)
}

/// A frame's output size and its packed size.
fn frame_header(input: &mut Cursor<'_>) -> Result<(usize, usize)> {
    let mut len = FULL_FRAME;
    if input.rest().first() == Some(&0xFF) {
        input.skip(1)?;
        len = input.be_u16()?.into();
    }
    Ok((len, input.be_u16()?.into()))
}

/// A frame's output size and its bytes.
fn next_frame<'a>(input: &mut Cursor<'a>) -> Result<(usize, &'a [u8])> {
    let (len, packed_len) = frame_header(input)?;
    Ok((len, input.take(packed_len)?))
}

/// Turns the operands of x86 calls from absolute back to relative, once no match can copy them any more.
fn restore_calls(output: &mut [u8], frame: Range<usize>, range: u32) {
    if frame.start >= 1 << 30 {
        return;
    }
    let mut at = frame.start;
    while at + 10 < frame.end {
        let Some([opcode, operand @ ..]) = output[at..].first_chunk_mut::<CALL>() else { return };
        if *opcode != 0xE8 {
            at += 1;
            continue;
        }
        let (value, position, range) = (i64::from(i32::from_le_bytes(*operand)), at as i64, i64::from(range));
        if (-position..range).contains(&value) {
            *operand = ((if value >= 0 { value - position } else { value + range }) as i32).to_le_bytes();
        }
        at += CALL;
    }
}
