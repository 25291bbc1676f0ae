//! A file of whole data sectors with no cue sheet.

use discdig_core::{Error, Finding, Opening, Result};

use super::track::{Store, Track};
use crate::image::sector::{self, FRAME, Mode, RAW};

/// How many sectors are looked at to tell their size, so that a bad one at the start does not hide the disc.
const SAMPLE: usize = 8;

pub(super) fn sniff(head: &[u8]) -> bool {
    [0, RAW, FRAME].iter().any(|&at| head.get(at..).is_some_and(sector::has_sync))
}

/// The size of the sectors that `bytes` begins with, their mode and the address of the first.
pub(in crate::image) fn measure(bytes: &[u8]) -> Option<(usize, Mode, i64)> {
    [RAW, FRAME].into_iter().find_map(|stride| {
        let sectors = || bytes.chunks(stride);
        sectors().zip(sectors().skip(1)).zip(0..).find_map(|((first, second), index)| {
            sector::identify(first, second).map(|(mode, lba)| (stride, mode, lba - index))
        })
    })
}

pub(in crate::image) const SAMPLE_BYTES: u64 = (SAMPLE * FRAME) as u64;

pub(super) fn tracks(opening: &Opening<'_>) -> Result<Vec<Track>> {
    let data = opening.data;
    let found = measure(&data.read_up_to(0, SAMPLE_BYTES)?);
    let (stride, mode, first_lba) = match found {
        Some(found) => found,
        None if opening.is_named => (RAW, Mode::Mode1, 0),
        None => return Err(Error::mismatch()),
    };
    let all = data.len() / stride as u64;
    if let Some(finding) = super::partial_sector("the file", data.len(), stride) {
        opening.report(finding);
    }
    let is_data = |index: u64| {
        data.read(index * stride as u64, RAW as u64).map_or(true, |bytes| sector::has_sync(&bytes))
    };
    let sectors = if found.is_some() { data_sectors(all, is_data) } else { all };
    let part = |first: u64, count: u64| Store::File {
        data: data.clamped(first * stride as u64, count * stride as u64),
        stride,
    };
    let mut tracks = vec![Track { first_lba, ..Track::new(1, mode, RAW, sectors, part(0, sectors)) }];
    if sectors < all {
        let message = format!(
            "the {} sectors from {sectors} on have no sync pattern, and are taken for one audio track; \
             open the cue sheet to tell the tracks apart",
            all - sectors
        );
        opening.report(Finding::note("cd.no-sheet", message));
        let audio = Track::new(2, Mode::Audio, RAW, all - sectors, part(sectors, all - sectors));
        tracks.push(Track { first_lba: first_lba + sectors as i64, ..audio });
    }
    Ok(tracks)
}

/// Where the data ends, if audio follows it. An end too short for a gap and a track, or with data in it, is damage.
fn data_sectors(all: u64, is_data: impl Fn(u64) -> bool) -> u64 {
    const SHORTEST_TRACK: u64 = 300;
    // A stretch of sectors rather than one, so that the search is not misled by a bad sector.
    let has_data_from = |first: u64| (first..all).step_by(7).take(32).any(&is_data);
    if all <= SHORTEST_TRACK || has_data_from(all - SHORTEST_TRACK) {
        return all;
    }
    let (mut low, mut high) = (0, all - SHORTEST_TRACK);
    while low < high {
        let middle = low.midpoint(high);
        if has_data_from(middle) { low = middle + 1 } else { high = middle }
    }
    low
}
