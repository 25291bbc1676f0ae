//! The first 1,084 bytes of a ProTracker module.

use discdig_core::{Cursor, ReadAt, Result, confirm, text};

pub const LEN: usize = 1084;
pub const ORDERS_AT: usize = 952;
pub const ORDER_SLOTS: usize = 128;
pub const SAMPLE_SLOTS: usize = 31;
const TAG_AT: usize = 1080;
const ROWS: u64 = 64;

pub struct Header {
    pub title: String,
    pub tag: [u8; 4],
    pub channels: u8,
    pub instruments: Vec<Instrument>,
    /// How many of the orders are played.
    pub song_len: usize,
    orders: [u8; ORDER_SLOTS],
}

/// A sample slot. Lengths are in bytes, which are also frames.
pub struct Instrument {
    /// Free text. The names of empty slots often spell a message.
    pub name: String,
    pub len: u64,
    /// In eighths of a semitone.
    pub finetune: i8,
    pub volume: u8,
    pub loop_start: u64,
    pub loop_len: u64,
}

/// The number of channels that the tag in `head` stands for.
pub fn channels(head: &[u8]) -> Option<u8> {
    match &head.array_at(TAG_AT).ok()? {
        b"M.K." | b"M!K!" | b"FLT4" => Some(4),
        [digit @ b'2'..=b'8', b'C', b'H', b'N'] => Some(digit - b'0'),
        _ => None,
    }
}

fn name(field: &[u8]) -> String {
    text::decode(encoding_rs::WINDOWS_1252, text::until_nul(field))
}

impl Header {
    /// Reads `head`, which is no module if its song is impossible.
    pub fn parse(head: &[u8]) -> Result<Self> {
        let channels = channels(head).ok_or_else(discdig_core::Error::mismatch)?;
        let mut cursor = Cursor::new(head);
        let title = name(cursor.take(20)?);
        let instruments = (0..SAMPLE_SLOTS).map(|_| Instrument::parse(&mut cursor)).collect::<Result<_>>()?;
        let [song_len, _restart] = cursor.array()?;
        let (song_len, orders) = (usize::from(song_len), cursor.array::<ORDER_SLOTS>()?);
        confirm(
            (1..=ORDER_SLOTS).contains(&song_len) && orders[..song_len].iter().all(|&pattern| pattern < 128),
        )?;
        Ok(Self { title, tag: cursor.array()?, channels, instruments, song_len, orders })
    }

    /// How many patterns the first so many `orders` imply.
    pub fn patterns_in(&self, orders: usize) -> u64 {
        self.orders[..orders].iter().max().map_or(0, |&last| u64::from(last) + 1)
    }

    /// Where the samples begin, after so many `patterns`.
    pub fn samples_at(&self, patterns: u64) -> u64 {
        LEN as u64 + patterns * ROWS * u64::from(self.channels) * 4
    }

    /// The most rows that the song can play: as if the loops of each pattern's channels all nested.
    pub fn most_rows(&self, module: &[u8]) -> Result<u64> {
        let channels = usize::from(self.channels);
        let rows_of = |&pattern: &u8| {
            let start = self.samples_at(pattern.into()) as usize;
            let cells = module.bytes_at(start, ROWS as usize * channels * 4)?.as_chunks().0;
            // The effect E6x repeats from its mark x times.
            let repeats = |&[_, _, effect, value]: &[u8; 4]| match (effect & 15, value >> 4) {
                (0xE, 6) => u64::from(value & 15),
                _ => 0,
            };
            let passes = |channel| 1 + cells.iter().skip(channel).step_by(channels).map(repeats).sum::<u64>();
            Ok((0..channels).map(passes).fold(ROWS, u64::saturating_mul))
        };
        self.orders[..self.song_len]
            .iter()
            .map(rows_of)
            .try_fold(0u64, |sum, rows: Result<u64>| Ok(sum.saturating_add(rows?)))
    }

    /// The size of the module, if it holds so many `patterns`.
    pub fn size_with(&self, patterns: u64) -> u64 {
        self.samples_at(patterns) + self.instruments.iter().map(|instrument| instrument.len).sum::<u64>()
    }
}

impl Instrument {
    fn parse(cursor: &mut Cursor<'_>) -> Result<Self> {
        let bytes = |words: u16| u64::from(words) * 2;
        Ok(Self {
            name: name(cursor.take(22)?),
            len: bytes(cursor.be_u16()?),
            finetune: (cursor.i8()? << 4) >> 4,
            volume: cursor.u8()?,
            loop_start: bytes(cursor.be_u16()?),
            loop_len: bytes(cursor.be_u16()?),
        })
    }
}
