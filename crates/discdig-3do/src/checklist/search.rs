//! The one pass over every byte of the user area.

use std::borrow::Cow;
use std::ops::Range;

use discdig_core::{Data, Owner, Scan};
use xxhash_rust::xxh3::xxh3_64;

use super::contacts::{self, Contact};
use super::machine_code::{self, Code};
use super::markers::{self, Context, Tallies};
use super::text::{self, Characters, Printable};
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
                found.markers.add(marker, offset(at), self.is_in_file(offset(at)), || Context::of(bytes, at));
            }
        });
        printable.each_run(|run| {
            let own = own.start.saturating_sub(run.start)..own.end.saturating_sub(run.start);
            found.add_text(&bytes[run.clone()], offset(run.start), own);
        });
        found.stamps.truncate(MOST);
        found.code.extend(machine_code::find(&bytes[own.clone()], offset(own.start)));
    }
}

impl Found {
    /// Searches a `run` of printable bytes at `base`. Most are pixels or samples, so each search is tried only if
    /// the run has the characters that it needs.
    fn add_text(&mut self, run: &[u8], base: u64, own: Range<usize>) {
        let has = Characters::of(run);
        let may_be_stamp =
            has.all(Characters::AT | Characters::HASH) || has.all(Characters::SPACE | Characters::COLON);
        let may_be_path = has.all(Characters::COLON) && has.any(Characters::SMALL | Characters::BACKSLASH);
        let may_be_contact =
            has.all(Characters::AT | Characters::SMALL) || has.all(Characters::DIGIT | Characters::SPACE);
        if may_be_stamp {
            let stamps = stamps::find(run, own.clone()).into_iter();
            self.stamps.extend(stamps.map(|stamp| Stamp { offset: base + stamp.offset, ..stamp }));
        }
        if !(may_be_path || may_be_contact) || text::words(run).next().is_none() {
            return;
        }
        if may_be_path {
            let paths =
                leftovers::paths(run).filter(|(at, _)| own.contains(at)).take(MOST - self.paths.len());
            self.paths.extend(paths.map(|(at, path)| (base + at as u64, path)));
        }
        if may_be_contact {
            let contacts = contacts::find(run)
                .filter(|(at, _)| own.contains(&at.start))
                .take(MOST - self.contacts.len());
            self.contacts.extend(contacts.map(|(at, contact)| (base + at.start as u64, contact)));
        }
    }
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
