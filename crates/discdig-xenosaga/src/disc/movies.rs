//! Finds the movies of the second layer when its table of contents is lost.

use std::sync::{Arc, OnceLock};

use discdig_core::data::STRIDE;
use discdig_core::{Body, Child, Data, Result};
use discdig_disc::iso9660::SECTOR;

const PACK: u64 = 16_384;
const PACK_HEADER: [u8; 4] = [0, 0, 1, 0xBA];
const SYSTEM_HEADER: [u8; 4] = [0, 0, 1, 0xBB];
const END_CODE: [u8; 4] = [0, 0, 1, 0xB9];
const TICKS_A_SECOND: u64 = 90_000;

/// The folder `layer1`, which scans `disc` from `sector` on when it is first listed.
pub fn folder(disc: &Data, sector: u64) -> Child {
    let (disc, found) = (disc.clone(), OnceLock::new());
    let list = move || {
        // Not `get_or_init`: reading may wait for the pool, whose other tasks may list this folder.
        let movies = found.get().cloned().unwrap_or_else(|| carve(&disc, sector * SECTOR));
        found.get_or_init(|| movies).clone()
    };
    Child::new("layer1", Body::Folder(Arc::new(list))).plain()
}

fn carve(disc: &Data, mut offset: u64) -> Result<Vec<Child>> {
    let mut movies = Vec::new();
    while offset < disc.len() {
        let stride = disc.read_up_to(offset, STRIDE)?;
        let Some(skipped) = stride.chunks(SECTOR as usize).position(begins_movie) else {
            offset += STRIDE;
            continue;
        };
        let sector = offset / SECTOR + skipped as u64;
        let movie = movie_at(&disc.tail(sector * SECTOR))?;
        offset = sector * SECTOR + movie.len().next_multiple_of(SECTOR);
        // The Python extractor's names, which existing subtitle projects refer to.
        let mut child = Child::file(format!("layer1_{:03}_lba{sector}.pss", movies.len()), movie);
        child.sectors.push(sector);
        movies.push(child);
    }
    Ok(movies)
}

/// A first pack has a system header, and a clock under one second.
fn begins_movie(sector: &[u8]) -> bool {
    let Some([0, 0, 1, 0xBA, a, b, c, d, e, _, _, _, _, _, next @ ..]) = sector.first_chunk::<18>() else {
        return false;
    };
    let bits = u64::from_be_bytes([0, 0, 0, *a, *b, *c, *d, *e]);
    let clock = (bits >> 35 & 7) << 30 | (bits >> 19 & 0x7FFF) << 15 | bits >> 3 & 0x7FFF;
    *next == SYSTEM_HEADER && clock < TICKS_A_SECOND
}

/// Follows the packs to the end code, so that the scripts and voices after a movie are left out of it.
fn movie_at(rest: &Data) -> Result<Data> {
    let mut len = PACK;
    while *rest.read_up_to(len, 4)? == PACK_HEADER {
        len += PACK;
    }
    let ending = if *rest.read_up_to(len, 4)? == END_CODE { END_CODE.len() as u64 } else { 0 };
    Ok(rest.clamped(0, len + ending))
}
