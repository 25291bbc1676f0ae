//! Finds long runs of sectors that are pressed again though no record declares a copy.

use std::collections::{BTreeMap, HashMap};

/// The fewest different sectors that make a large block: 128 KiB.
const LARGE: usize = 64;

/// For each repeated run, by its first sector and its length, where it is pressed again.
///
/// `sectors` are hashes, with `None` for those that say nothing by being alike.
pub(super) fn find(sectors: &[Option<u64>]) -> BTreeMap<(usize, usize), Vec<usize>> {
    let (mut repeats, mut first_seen) = (BTreeMap::<_, Vec<_>>::new(), HashMap::with_capacity(sectors.len()));
    let mut at = 0;
    while at < sectors.len() {
        let first = sectors[at].map_or(at, |hash| *first_seen.entry(hash).or_insert(at));
        let alike = sectors[first..at].iter().zip(&sectors[at..]).take_while(|(a, b)| a == b).count();
        let run = &sectors[at..at + alike];
        if run.chunk_by(|a, b| a == b).filter(|same| same[0].is_some()).count() >= LARGE {
            let length = run.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
            repeats.entry((first, length)).or_default().push(at);
        }
        at += alike.max(1);
    }
    repeats
}
