//! The display's own colour tables, without which some screens are noise.

use discdig_core::media::{Picture, Rgba};
use discdig_core::{Data, Error, Result};

const RECORD: usize = 160;
/// The words of a record that steer the display's memory reads, and hold no colours.
const HEADER_WORDS: usize = 4;

/// The records of a `VDL ` chunk: one for the whole picture, or one for each row.
#[derive(Clone)]
pub(crate) struct ColourTables(Data);

impl ColourTables {
    /// The tables in the body of a chunk.
    pub fn new(body: &Data) -> Result<Self> {
        let len = u64::from(u32::from_be_bytes(body.array(0)?)) * RECORD as u64;
        if len == 0 || len > body.len() - 4 {
            return Err(Error::unsupported(
                "the VDL chunk does not hold 160-byte records, so it is not applied",
            ));
        }
        body.slice(4, len).map(Self)
    }

    pub fn count(&self) -> u64 {
        self.0.len() / RECORD as u64
    }

    /// Looks up each channel of each pixel. As on the console, an entry holds until a later row sets it again.
    pub fn apply(&self, picture: &mut Picture) -> Result<()> {
        let bytes = self.0.read_up_to(0, u64::from(picture.height()) * RECORD as u64)?;
        let mut records = bytes.as_chunks::<RECORD>().0.iter();
        let mut table = Table::default();
        for row in picture.rows_mut() {
            let words = records.next().map_or(&[][..], |record| &record.as_chunks().0[HEADER_WORDS..]);
            words.iter().for_each(|&word| table.load(word));
            row.iter_mut().for_each(|pixel| *pixel = table.look_up(*pixel));
        }
        Ok(())
    }
}

struct Table {
    entries: [[u8; 3]; 32],
    /// The colour of pixels that are all zero, where it is not entry 0's.
    background: Option<[u8; 3]>,
}

impl Default for Table {
    fn default() -> Self {
        Self { entries: std::array::from_fn(|level| [(level * 8 + level / 4) as u8; 3]), background: None }
    }
}

impl Table {
    fn load(&mut self, [command, colour @ ..]: [u8; 4]) {
        let entry = &mut self.entries[usize::from(command & 31)];
        match command {
            // The SDK's ppmto3do writes the background word with 0x20. It would set entry 0's blue, to the same.
            0xE0 => self.background = Some(colour),
            0x00..0x20 => *entry = colour,
            0x20..0x80 => {
                let channel = usize::from(3 - (command >> 5));
                entry[channel] = colour[channel];
            }
            _ => {}
        }
    }

    fn look_up(&self, pixel: Rgba) -> Rgba {
        let [red, green, blue] = match (pixel, self.background) {
            ([0, 0, 0, _], Some(background)) => background,
            _ => [0, 1, 2].map(|channel| self.entries[usize::from(pixel[channel] >> 3)][channel]),
        };
        [red, green, blue, 255]
    }
}
