//! Runs of files that a mastering tool pressed several times, to shorten seeks.

use std::collections::BTreeMap;

use discdig_core::Owner;
use serde::Serialize;

use super::owners::Placed;

/// Files this many sectors apart, or fewer, still count as one run.
const WIDEST_GAP: u64 = 4;

/// The same files, in the same order, at several places.
#[derive(Clone, Debug, Serialize)]
pub struct Repeat {
    /// The files, which may come from any directories.
    pub files: Vec<String>,
    /// The length of the first run.
    pub sectors: u64,
    /// The first sector of each run.
    pub starts: Vec<u64>,
}

/// The repeated runs, the most sectors spent first.
pub(super) fn find(claims: &[Placed<'_>]) -> Vec<Repeat> {
    let mut files: Vec<_> =
        claims.iter().filter(|(_, claim)| matches!(claim.owner, Owner::File | Owner::FileCopy)).collect();
    files.sort_by_key(|(span, _)| span.start);
    let mut repeats: BTreeMap<Vec<&str>, Repeat> = BTreeMap::new();
    for run in
        files.chunk_by(|(earlier, _), (later, _)| later.start <= earlier.end.saturating_add(WIDEST_GAP))
    {
        let paths: Vec<_> = run.iter().map(|(_, claim)| claim.path.as_str()).collect();
        let (start, end) = (run[0].0.start, run[run.len() - 1].0.end);
        let new = || Repeat {
            files: paths.iter().map(ToString::to_string).collect(),
            sectors: end - start,
            starts: Vec::new(),
        };
        if run.iter().all(|(_, claim)| claim.file_offset == 0) {
            repeats.entry(paths.clone()).or_insert_with(new).starts.push(start);
        }
    }
    let mut repeats: Vec<_> = repeats.into_values().filter(|repeat| repeat.starts.len() > 1).collect();
    repeats.sort_by_key(|repeat| std::cmp::Reverse(repeat.sectors * repeat.starts.len() as u64));
    repeats
}
