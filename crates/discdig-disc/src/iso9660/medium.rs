//! What the CD around a volume has that its sectors of 2,048 bytes lack.

use std::ops::Range;

use discdig_core::{Data, Opening};

use super::SECTOR;
use crate::image::{Cd, Mode};

#[derive(Default)]
pub struct Medium {
    /// The volume's track as it is stored, and the size of a sector there, if that is more than its user data.
    whole_sectors: Option<(Data, u64)>,
    /// The addresses of each audio track, with its pregap.
    audio: Vec<Range<i64>>,
}

impl Medium {
    pub fn around(opening: &Opening<'_>) -> Self {
        let Some(tracks) = opening.outer::<Cd>().map(Cd::tracks) else { return Self::default() };
        let whole_sectors = tracks.iter().find(|track| track.mode != Mode::Audio).and_then(|track| {
            let size = Some(track.sector_size as u64).filter(|&size| size > SECTOR)?;
            Some((track.bytes().ok()?.tail(track.stored_pregap * size), size))
        });
        let audio = tracks.iter().filter(|track| track.mode == Mode::Audio);
        let audio =
            audio.map(|track| track.first_lba - track.pregap as i64..track.first_lba + track.sectors as i64);
        Self { whole_sectors, audio: audio.collect() }
    }

    /// The sectors that hold `extents`, with their headers and all their data.
    pub fn whole_sectors(&self, extents: &[Range<u64>]) -> Option<Data> {
        let (track, size) = self.whole_sectors.as_ref()?;
        Some(Data::joined(extents.iter().map(|extent| {
            track.clamped(extent.start / SECTOR * size, (extent.end - extent.start).div_ceil(SECTOR) * size)
        })))
    }

    /// Whether `sector` is one of an audio track. A disc without XA has no flag for a file that names one.
    pub fn is_audio(&self, sector: u64) -> bool {
        self.audio.iter().any(|track| track.contains(&(sector as i64)))
    }
}
