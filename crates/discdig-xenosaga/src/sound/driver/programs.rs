//! The instruments of a bank, which spread its samples over the keys.

use discdig_core::media::Table;
use discdig_core::{ReadAt, Result, row};

const SPLIT_COUNT: usize = 3;
const NAME: usize = 0x50;
const SPLITS: usize = 0x60;
const SPLIT: usize = 16;

pub struct Program {
    pub slot: u8,
    pub name: String,
    pub splits: Vec<Split>,
}

/// A range of keys, and the sample that they play.
pub struct Split {
    pub sample: u8,
    /// The key that plays the sample at its own rate.
    pub root_key: u8,
    low_key: u8,
    high_key: u8,
    pub volume: u8,
    pan: u8,
}

/// The program in `slot` of the `content` of the programs' chunk; `None` if the slot is empty.
pub fn read(content: &[u8], slot: u8) -> Result<Option<Program>> {
    let start = usize::from(content.le_u16_at(2 * usize::from(slot))?);
    if start == 0 {
        return Ok(None);
    }
    let splits =
        content.bytes_at(start + SPLITS, SPLIT * usize::from(content.u8_at(start + SPLIT_COUNT)?))?;
    let splits = splits.as_chunks::<SPLIT>().0.iter().map(
        |&[sample, root_key, low_key, high_key, volume, pan, ..]| Split {
            sample,
            root_key,
            low_key,
            high_key,
            volume,
            pan,
        },
    );
    let name = super::name(content.bytes_at(start + NAME, SPLITS - NAME)?);
    Ok(Some(Program { slot, name, splits: splits.collect() }))
}

/// Each split. `sample_name` gives `None` for a slot with no sample, which some real splits name.
pub fn table<'a>(programs: &[Program], sample_name: impl Fn(u8) -> Option<&'a str>) -> Table {
    let splits = programs.iter().flat_map(|program| program.splits.iter().map(move |split| (program, split)));
    let rows = splits.map(|(program, &Split { sample, root_key, low_key, high_key, volume, pan })| {
        row![
            program.slot,
            &program.name,
            low_key,
            high_key,
            sample,
            sample_name(sample),
            root_key,
            volume,
            pan
        ]
    });
    let columns =
        ["program", "name", "low_key", "high_key", "sample", "sample_name", "root_key", "volume", "pan"];
    Table::new(columns, rows)
}
