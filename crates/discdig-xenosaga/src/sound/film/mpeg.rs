//! Cuts MPEG-2 video into frames, by its headers alone.

use discdig_core::media::{CodedFrame, FrameRate, Video};
use discdig_core::{Data, Error, Result, limits};

use super::{MOST_FRAMES, WINDOW, each_start_code};

const PICTURE: u8 = 0x00;
const SEQUENCE: u8 = 0xB3;
const EXTENSION: u8 = 0xB5;
const GROUP: u8 = 0xB8;
const SEQUENCE_EXTENSION: u8 = 1;
const PICTURE_EXTENSION: u8 = 8;
const INTRA: u8 = 1;
const WHOLE_FRAME: u8 = 3;

/// By their code, from 1.
const RATES: [(u32, u32); 8] =
    [(24_000, 1001), (24, 1), (25, 1), (30_000, 1001), (30, 1), (50, 1), (60_000, 1001), (60, 1)];

/// What the first sequence header says.
#[derive(Clone, Copy)]
pub struct Sequence {
    pub width: u32,
    pub height: u32,
    pub rate: FrameRate,
    pub is_interlaced: bool,
    /// Whether pictures may be stored out of order, so that a decoder shows each a frame late.
    pub is_reordered: bool,
}

impl Sequence {
    pub fn read(video: &Data) -> Result<Self> {
        let (mut header, mut extension) = (None, None);
        each_start_code(&video.clamped(0, 4 * WINDOW), |_, bytes| {
            match bytes {
                [SEQUENCE, ..] => header = header.or(Some(bytes)),
                [EXTENSION, kind, ..] if kind >> 4 == SEQUENCE_EXTENSION => {
                    extension = extension.or(Some(bytes))
                }
                _ => {}
            }
            Ok(())
        })?;
        let fault = |what| Error::damaged(0, format!("the video has no {what}"));
        let [_, a, b, c, codes, ..] = header.ok_or_else(|| fault("sequence header"))?;
        let sides = u32::from_be_bytes([0, a, b, c]);
        let rate = RATES.get(usize::from(codes & 15).wrapping_sub(1));
        let &(frames, seconds) = rate.ok_or_else(|| fault("frame rate that MPEG-2 defines"))?;
        Ok(Self {
            width: sides >> 12,
            height: sides & 0xFFF,
            rate: FrameRate { frames, seconds },
            is_interlaced: extension.is_some_and(|bytes| bytes[2] & 0x08 == 0),
            is_reordered: extension.is_none_or(|bytes| bytes[6] & 0x80 == 0),
        })
    }
}

pub struct Mpeg2 {
    data: Data,
    frames: Vec<Frame>,
}

/// One picture or a pair of fields, with the headers before it. It ends where the next begins.
struct Frame {
    offset: u64,
    /// How many fields are shown before it.
    field: u64,
    is_key: bool,
}

impl Mpeg2 {
    pub fn read(data: &Data, sequence: Sequence) -> Result<Self> {
        let (mut frames, mut field) = (Vec::new(), 0);
        // The first of the headers since the last picture, and whether that picture was a first field.
        let (mut headers, mut awaits_field) = (None, false);
        each_start_code(data, |offset, bytes| {
            match bytes {
                [SEQUENCE | GROUP, ..] => (headers, awaits_field) = (headers.or(Some(offset)), false),
                [PICTURE, _, kind, ..] if !awaits_field => {
                    let is_key = kind >> 3 & 7 == INTRA && headers.is_some();
                    frames.push(Frame { offset: headers.take().unwrap_or(offset), field, is_key });
                    field += 2;
                    limits::within("the number of frames", frames.len() as u64, MOST_FRAMES)?;
                }
                [EXTENSION, kind, _, structure, flags, ..] if kind >> 4 == PICTURE_EXTENSION => {
                    awaits_field = structure & 3 != WHOLE_FRAME && !awaits_field;
                    field += repeated_fields(flags, sequence);
                }
                _ => {}
            }
            Ok(())
        })?;
        Ok(Self { data: data.clone(), frames })
    }
}

/// How many fields longer than two a picture is shown, as when film is pulled down to a television's rate.
fn repeated_fields(flags: u8, sequence: Sequence) -> u64 {
    let (is_top_first, repeats) = (flags & 0x80 != 0, flags & 0x02 != 0);
    match (repeats, sequence.is_interlaced, is_top_first) {
        (false, ..) => 0,
        (_, true, _) => 1,
        (.., false) => 2,
        (.., true) => 4,
    }
}

impl Video for Mpeg2 {
    fn codec(&self) -> [u8; 4] {
        *b"mpg2"
    }

    fn frames(&self) -> usize {
        self.frames.len()
    }

    fn slot(&self, index: usize) -> u64 {
        self.frames[index].field / 2
    }

    fn coded_len(&self, index: usize) -> u64 {
        self.frames.get(index + 1).map_or(self.data.len(), |next| next.offset) - self.frames[index].offset
    }

    fn coded(&self, index: usize) -> Result<CodedFrame> {
        let Frame { offset, is_key, .. } = self.frames[index];
        Ok(CodedFrame { bytes: self.data.read(offset, self.coded_len(index))?.into_owned(), is_key })
    }
}
