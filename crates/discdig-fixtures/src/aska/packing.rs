//! SLZ blocks and XCompress files. The LZX inside them comes from the `lzxc` crate.

use super::{padded, words};

const FRAME: usize = 0x8000;
const CHUNK: usize = 0x2_0000;

/// One LZX stream, with XCompress's header before each frame.
pub fn lzx_frames(mut encoder: lzxc::Encoder, bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    for (frame, input) in encoder.encode_stream(bytes).into_iter().zip(bytes.chunks(FRAME)) {
        if input.len() < FRAME {
            packed.push(0xFF);
            packed.extend((input.len() as u16).to_be_bytes());
        }
        packed.extend((frame.len() as u16).to_be_bytes());
        packed.extend(frame);
    }
    packed
}

/// An XCompress file of `size` bytes, from chunks of frames that each unpack to `chunk_size`.
pub fn xcompress_chunks(window: u32, size: usize, chunk_size: usize, chunks: &[Vec<u8>]) -> Vec<u8> {
    let body: Vec<u8> =
        chunks.iter().flat_map(|chunk| [words(&[chunk.len() as u32]), chunk.clone()].concat()).collect();
    let largest = chunks.iter().map(Vec::len).max().unwrap_or(0);
    let sizes = [0, size, 0, body.len(), chunk_size, largest].map(|size| size as u32);
    [words(&[0x0FF5_12EE, 0x0102_0000, 0, 0, window, 0x8_0000]), words(&sizes), body].concat()
}

/// An XCompress file with Infinite Undiscovery's window and chunks.
pub fn xcompress(bytes: &[u8]) -> Vec<u8> {
    let frames = |chunk| lzx_frames(lzxc::Encoder::new(lzxc::WindowSize::KB128), chunk);
    xcompress_chunks(CHUNK as u32, bytes.len(), CHUNK, &bytes.chunks(CHUNK).map(frames).collect::<Vec<_>>())
}

fn slz_around(payload: &[u8], size: usize) -> Vec<u8> {
    padded([&b"SLZ\x04"[..], &words(&[0x20, payload.len() as u32, size as u32, 0, 1]), payload].concat(), 4)
}

/// An Xbox 360 SLZ block.
pub fn slz(bytes: &[u8]) -> Vec<u8> {
    slz_around(&xcompress(bytes), bytes.len())
}

/// An Xbox 360 SLZ block that stores its bytes as they are.
pub fn slz_stored(bytes: &[u8]) -> Vec<u8> {
    slz_around(bytes, bytes.len())
}

/// A PlayStation SLZ block, from a payload that is packed already. A chained one points to its own end.
pub fn slz_playstation(method: u8, payload: &[u8], size: usize, is_chained: bool) -> Vec<u8> {
    let next = if is_chained { 0x10 + payload.len() } else { 0 };
    let sizes = [payload.len(), size, next].map(|size| (size as u32).to_le_bytes());
    [&[b'S', b'L', b'Z', method], sizes.as_flattened(), payload].concat()
}

/// An SLZ block of a later game, in the byte order of `word`, from a payload that is packed already.
pub fn slz_late(method: u8, word: fn(u32) -> [u8; 4], chunk_kib: u8, payload: &[u8], size: usize) -> Vec<u8> {
    let sizes = [payload.len() as u32, size as u32, 0, 0x20].map(word);
    [
        &[b'S', b'L', b'Z', method, 0, 1, 0x25, 0],
        sizes.as_flattened(),
        &[0, chunk_kib, 0, 0, 0, 0, 0, 0],
        payload,
    ]
    .concat()
}
