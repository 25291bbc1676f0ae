//! Searches one run of bytes, on all cores.

use discdig_core::{Data, Error};
use rayon::prelude::*;

use super::MOST_HITS;
use super::needle::Needle;

/// Small enough to be searched while it is still in the processor's cache.
const PIECE: u64 = 256 << 10;
/// How many pieces' matches are held at once.
const BATCH: u64 = 64;
const SECTOR: u64 = 2048;

pub struct Match {
    pub offset: u64,
    pub length: usize,
}

#[derive(Default)]
pub struct Found {
    /// In order, and no more than [`MOST_HITS`].
    pub matches: Vec<Match>,
    /// Matches beyond those.
    pub unlisted: u64,
    /// The first error, if some bytes could not be read.
    pub unreadable: Option<Error>,
}

impl Found {
    fn add(&mut self, other: Self) {
        let room = (MOST_HITS - self.matches.len()).min(other.matches.len());
        self.unlisted += other.unlisted + (other.matches.len() - room) as u64;
        self.matches.extend(other.matches.into_iter().take(room));
        self.unreadable = self.unreadable.take().or(other.unreadable);
    }
}

pub fn search(needle: &Needle, data: &Data) -> Found {
    let mut found = Found::default();
    let pieces = data.len().div_ceil(PIECE);
    for first in (0..pieces).step_by(BATCH as usize) {
        let batch = (first..pieces.min(first + BATCH)).into_par_iter();
        let batch: Vec<_> = batch
            .map_init(Vec::new, |buffer, index| piece(needle, data, index * PIECE, PIECE, buffer))
            .collect();
        batch.into_iter().for_each(|piece| found.add(piece));
    }
    found
}

/// The matches that begin in the `length` bytes at `start`. An unreadable sector costs only itself.
fn piece(needle: &Needle, data: &Data, start: u64, length: u64, buffer: &mut Vec<u8>) -> Found {
    let reach = data.clamped(start, length + needle.longest as u64 - 1);
    buffer.resize(reach.len() as usize, 0);
    let mut found = Found::default();
    match reach.read_into(0, buffer) {
        Ok(()) => {}
        Err(_) if length > SECTOR => {
            (start..start + length)
                .step_by(SECTOR as usize)
                .for_each(|start| found.add(piece(needle, data, start, SECTOR, buffer)));
            return found;
        }
        Err(error) => {
            buffer.truncate(length as usize);
            if reach.read_into(0, buffer).is_err() {
                return Found { unreadable: Some(error), ..found };
            }
        }
    }
    let matches = needle.any.find_iter(buffer).take_while(|hit| (hit.start() as u64) < length);
    found.matches.extend(matches.map(|hit| Match { offset: start + hit.start() as u64, length: hit.len() }));
    found
}
