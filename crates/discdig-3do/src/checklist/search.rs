//! The one pass over every byte of the user area.

use std::borrow::Cow;
use std::ops::Range;

use discdig_core::{Data, Owner, Scan};
use xxhash_rust::xxh3::xxh3_64;

use super::contacts::{self, Contact};
use super::machine_code::{self, Code};
use super::markers::{self, Tallies};
use super::text::{self, Printable};
use super::unused::Content;
use super::{Disc, leftovers};
use crate::opera::SECTOR;
use crate::programs::stamps::{self, Stamp};

/// How far past its ends a piece is read, for what straddles them.
const MARGIN: u64 = 256;
/// The most paths, and the most contacts, that are kept of one piece.
const MOST: usize = 1000;

pub(super) struct Search {
    /// The bytes of the first copy of each file, in order.
    files: Vec<Range<u64>>,
}

/// What one piece holds. Offsets are the image's.
#[derive(Default)]
pub(super) struct Found {
    pub markers: Tallies,
    pub stamps: Vec<Stamp>,
    pub code: Vec<Code>,
    pub paths: Vec<(u64, String)>,
    pub contacts: Vec<(u64, Contact)>,
    /// The hash of each sector; `None` for fill and zeros.
    pub sectors: Vec<Option<u64>>,
}

impl Search {
    pub fn new(disc: Disc<'_>) -> Self {
        let places = disc.places();
        let files = places.claims().iter().filter(|claim| claim.owner == Owner::File);
        Self { files: files.map(|claim| claim.range.start..claim.range.start + claim.used).collect() }
    }

    fn is_in_file(&self, offset: u64) -> bool {
        let before = &self.files[..self.files.partition_point(|file| file.start <= offset)];
        before.last().is_some_and(|file| file.contains(&offset))
    }

    /// Searches `bytes`, which lie at `base`, for what begins in the part that is its `own`.
    fn search(&self, bytes: &[u8], base: u64, own: Range<usize>, found: &mut Found) {
        let printable = Printable::of(bytes);
        let (filter, offset) = (&*markers::FILTER, |at: usize| base + at as u64);
        printable.each_four(|at| {
            for marker in filter.matches(&bytes[at..]).filter(|_| own.contains(&at)) {
                found
                    .markers
                    .add(marker, offset(at), self.is_in_file(offset(at)), || markers::context(bytes, at));
            }
        });
        printable.each_run(|Range { start, end }| {
            let run = &bytes[start..end];
            if !may_hold_anything(run) {
                return;
            }
            let is_own = |at: usize| own.contains(&(start + at));
            let stamps = stamps::find(run, own.start.saturating_sub(start)..own.end.saturating_sub(start));
            found.stamps.extend(
                stamps.into_iter().map(|stamp| Stamp { offset: stamp.offset + offset(start), ..stamp }),
            );
            if text::words(run) > 0 {
                let paths =
                    leftovers::paths(run).filter(|(at, _)| is_own(*at)).take(MOST - found.paths.len());
                found.paths.extend(paths.map(|(at, path)| (offset(start + at), path)));
                let contacts =
                    contacts::find(run).filter(|(at, _)| is_own(at.start)).take(MOST - found.contacts.len());
                found.contacts.extend(contacts.map(|(at, contact)| (offset(start + at.start), contact)));
            }
        });
        found.stamps.truncate(MOST);
        found.code.extend(machine_code::find(&bytes[own.clone()], offset(own.start)));
    }
}

/// Whether `run` jumps about as text does. Most long runs are sound or pixels, which change smoothly.
fn may_hold_anything(run: &[u8]) -> bool {
    let is_jump = |(a, b): (&u8, &u8)| u32::from(a.abs_diff(*b) >= 16);
    [1, 2].iter().all(|&lag| run.iter().zip(&run[lag..]).map(is_jump).sum::<u32>() >= 2)
}

/// The bytes of `range`, with zeros for the sectors that cannot be read. The carrier reports those.
fn readable(image: &Data, range: Range<u64>) -> Cow<'_, [u8]> {
    image.read(range.start, range.end - range.start).unwrap_or_else(|_| {
        let mut bytes = Vec::new();
        let mut start = range.start;
        while start < range.end {
            let length = (SECTOR - start % SECTOR).min(range.end - start);
            bytes.extend(&*image.read(start, length).unwrap_or_else(|_| vec![0; length as usize].into()));
            start += length;
        }
        bytes.into()
    })
}

impl Scan for Search {
    type Part = Found;

    fn read(&self, image: &Data, piece: Range<u64>) -> Found {
        let base = piece.start.saturating_sub(MARGIN);
        let bytes = readable(image, base..image.len().min(piece.end + MARGIN));
        let (first, last) = ((piece.start - base) as usize, (piece.end - base) as usize);
        let hash = |sector| (Content::of(sector, 0) == Content::Other).then(|| xxh3_64(sector));
        let sectors: Vec<_> = bytes[first..last].chunks(SECTOR as usize).map(hash).collect();

        let (mut found, mut start) = (Found::default(), first);
        // Short enough to stay in the cache from one search to the next.
        for stretch in sectors.chunk_by(|a, b| a.is_some() == b.is_some()).flat_map(|run| run.chunks(32)) {
            let end = last.min(start + stretch.len() * SECTOR as usize);
            if stretch[0].is_some() {
                let from = start.saturating_sub(MARGIN as usize);
                let around = &bytes[from..bytes.len().min(end + MARGIN as usize)];
                self.search(around, base + from as u64, start - from..end - from, &mut found);
            }
            start = end;
        }
        Found { sectors, ..found }
    }
}
