//! The tables of a catalogue that the terminal, the pages and Markdown all show.

use discdig::catalog::{Claim, Release};
use discdig::media::Table;
use discdig::row;

/// Where a 3DO disc keeps what its SDK put on it.
pub const SYSTEM: &str = "System";
/// How many names stand in one cell; `--json` gives them all.
const NAMES_SHOWN: usize = 8;

pub fn exceptions(claim: &Claim) -> Option<String> {
    listed(claim.exceptions().map(|(disc, value)| format!("{disc} ({value})")))
}

pub fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> Option<String> {
    let mut names = names.into_iter();
    let mut shown: Vec<_> = names.by_ref().take(NAMES_SHOWN).map(|name| name.as_ref().to_owned()).collect();
    shown.extend(Some(names.count()).filter(|&more| more > 0).map(|more| format!("and {more} more")));
    (!shown.is_empty()).then(|| shown.join("; "))
}

pub fn series(releases: &[Release]) -> Table {
    let rows = releases.iter().map(|release| {
        let Release { date, discs, files, changed, added, removed } = release;
        row![
            date.as_ref(),
            *files,
            changed.len(),
            added.len(),
            removed.len(),
            listed(discs),
            listed(changed.iter().chain(added).chain(removed))
        ]
    });
    Table::new(["date", "files", "changed", "added", "removed", "discs", "differences"], rows)
}
