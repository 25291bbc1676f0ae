//! The `baseline` view: the figures by which the published studies set one disc beside another.

use std::cmp::Reverse;

use discdig_core::media::Table;
use discdig_core::{Owner, Result, row};

use super::holdings::ART;
use super::unused::Content;
use super::{CD_SECTORS, Disc, percent};
use crate::opera::{SECTOR, TagTable};

pub(super) fn render(disc: Disc<'_>) -> Result<Table> {
    let (holdings, unused, size) = (disc.holdings()?, disc.unused()?, disc.size());
    let (tracks, audio_tracks) = disc.tracks()?.unzip();
    let copies = disc
        .layout
        .claims
        .iter()
        .filter(|claim| matches!(claim.owner, Owner::FileCopy | Owner::DirectoryCopy));
    let fill = unused.iter().flatten().filter(|spare| !spare.is_slack && spare.content == Content::Fill);
    let programs = || holdings.files().filter_map(|file| file.program.as_ref());
    let mut art: Vec<_> = ART.into_iter().filter(|id| holdings.bytes_of(&[id]) > 0).collect();
    art.sort_by_key(|id| Reverse(holdings.bytes_of(&[id])));

    let row = row![
        disc.node.name(),
        disc.volume.table().and_then(TagTable::probable_date).map(|date| date.year()),
        programs().find_map(|program| program.notice.as_ref()),
        tracks,
        percent(size / SECTOR, CD_SECTORS),
        disc.volume.files().count(),
        disc.volume.directories().count() - 1,
        percent(copies.map(|claim| claim.range.end - claim.range.start).fold(0, u64::saturating_add), size),
        "Opera",
        percent(holdings.bytes_of(&["stream", "bigfile", "crash-video"]), size),
        percent(fill.map(|spare| spare.range.end - spare.range.start).sum(), size),
        programs().filter(|program| program.is_compressed).count(),
        audio_tracks,
        percent(holdings.bytes_of(&["aiff", "sdx2"]), size),
        (!art.is_empty()).then(|| art.join(" ")),
        holdings
            .iter()
            .filter(|held| held.summary.format == "cel")
            .map(|held| held.summary.cels)
            .sum::<usize>(),
        programs().count(),
        percent(holdings.files().map(|file| file.size * file.copies).sum(), size),
    ];
    let columns = [
        "disc",
        "year",
        "studio",
        "tracks",
        "cd_percent",
        "files",
        "directories",
        "copies_percent",
        "file_system",
        "stream_percent",
        "fill_percent",
        "compressed",
        "audio_tracks",
        "recorded_percent",
        "art",
        "cels",
        "binaries",
        "recognised_percent",
    ];
    Ok(Table::new(columns, [row]))
}
