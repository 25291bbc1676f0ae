//! The sectors in a sheet's file, which may wrap its audio or store it big-endian.

use discdig_core::data::Source;
use discdig_core::{Data, Error, ReadAt, Result};

use crate::image::sector;

const MOST_CHUNKS: usize = 256;
/// 44,100 as the 80-bit float of an AIFF file.
const AIFF_RATE: [u8; 4] = [0x40, 0x0E, 0xAC, 0x44];

/// What a file holds, without any wrapping.
#[derive(Clone)]
pub struct Samples {
    pub data: Data,
    pub is_big_endian: bool,
    /// It was a sound file, which need not end with a whole sector.
    pub is_wrapped: bool,
}

impl Samples {
    /// `kind` is the type that the sheet gives. Sheets write `WAVE` for any sound file, so the bytes decide.
    pub fn of(file: &Data, kind: &str) -> Result<Self> {
        let head = file.head(12)?;
        let form = head.get(..4).zip(head.get(8..));
        let wrapped = |data: Option<Data>, is_big_endian| {
            let message = "it is not plain 16-bit stereo at 44,100 Hz; convert it to such a WAVE file";
            Ok(Self {
                data: data.ok_or_else(|| Error::unsupported(message))?,
                is_big_endian,
                is_wrapped: true,
            })
        };
        match form {
            Some((b"RIFF", b"WAVE")) => wrapped(wave(file), false),
            Some((b"FORM", b"AIFF")) => wrapped(aiff(file), true),
            _ if matches!(kind, "" | "BINARY" | "MOTOROLA") => {
                Ok(Self { data: file.clone(), is_big_endian: kind == "MOTOROLA", is_wrapped: false })
            }
            _ => wrapped(None, false),
        }
    }

    /// The `len` bytes at `offset`, with audio made little-endian.
    pub fn part(&self, offset: u64, len: u64, is_audio: bool) -> Data {
        let part = self.data.clamped(offset, len);
        if self.is_big_endian && is_audio { Data::new(Swapped(part)) } else { part }
    }
}

fn chunk(file: &Data, tag: &[u8], to_len: fn([u8; 4]) -> u32) -> Option<Data> {
    let mut offset = 12;
    for _ in 0..MOST_CHUNKS {
        let head: [u8; 8] = file.array(offset).ok()?;
        let len = u64::from(to_len(head.array_at(4).ok()?));
        if head.starts_with(tag) {
            return Some(file.clamped(offset + 8, len));
        }
        offset += 8 + len.next_multiple_of(2);
    }
    None
}

fn wave(file: &Data) -> Option<Data> {
    let format: [u8; 16] = chunk(file, b"fmt ", u32::from_le_bytes)?.array(0).ok()?;
    let field = |at| format.le_u16_at(at).ok();
    let is_pcm = matches!(field(0)?, 1 | 0xFFFE);
    let is_cd = is_pcm && (field(2)?, format.le_u32_at(4).ok()?, field(14)?) == (2, 44_100, 16);
    chunk(file, b"data", u32::from_le_bytes).filter(|_| is_cd)
}

fn aiff(file: &Data) -> Option<Data> {
    let common: [u8; 12] = chunk(file, b"COMM", u32::from_be_bytes)?.array(0).ok()?;
    let is_cd = common[..2] == [0, 2] && common[6..8] == [0, 16] && common[8..] == AIFF_RATE;
    let sound = chunk(file, b"SSND", u32::from_be_bytes).filter(|_| is_cd)?;
    Some(sound.tail(8 + u64::from(u32::from_be_bytes(sound.array(0).ok()?))))
}

struct Swapped(Data);

impl Source for Swapped {
    fn size(&self) -> u64 {
        self.0.len() & !1
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let skip = offset % 2;
        let mut pairs =
            self.0.read(offset - skip, (skip + buffer.len() as u64).next_multiple_of(2))?.into_owned();
        sector::swap_pairs(&mut pairs);
        buffer.copy_from_slice(&pairs[skip as usize..][..buffer.len()]);
        Ok(())
    }
}
