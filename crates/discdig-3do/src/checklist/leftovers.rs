//! The `leftovers` view: what other computers left in unused space and inside good files.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use discdig_core::media::{Cell, Part, Table};
use discdig_core::{Media, Result, row};
use regex::bytes::Regex;

use super::machine_code::{Code, Processor};
use super::places::Place;
use super::unused::{CONTROLS, Content, Spare};
use super::{Disc, contacts, repeats, text};
use crate::opera::SECTOR;

/// `C:\FOLDER\FILE`, or `Volume:Folder:File`, which only the Macintosh writes.
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x-u)
        \b [A-Za-z] : (?: \\ [\w~$.-]+ ){2,}
        | 3? [A-Z] (?: \x20? [\w.-] )+ (?: : \w (?: \x20? [\w.+-] )* )+ : (?: \w [\w.+-]* )?";
    Regex::new(pattern).expect("the pattern is valid")
});

const LONGEST_PATH: usize = 255;
/// Fewer crossings than this say nothing about the joins.
const FEWEST_CROSSINGS: f64 = 20.0;

/// The paths of other computers in a run of text, and where in it they begin.
pub(super) fn paths(run: &[u8]) -> impl Iterator<Item = (usize, String)> {
    let is_likely = |path: &[u8]| {
        // Pixels spell words in capitals more readily, since there are no small letters between those and the colon.
        let weight: usize = text::words(path).map(|word| 1 + usize::from(word[1].is_ascii_lowercase())).sum();
        path.len() <= LONGEST_PATH && weight >= if is_dos(path) { 1 } else { 4 }
    };
    let paths = PATH.find_iter(run).filter(move |path| is_likely(path.as_bytes()));
    paths.map(|path| (path.start(), contacts::masked(&discdig_core::text::ascii(path.as_bytes()))))
}

fn is_dos(path: &[u8]) -> bool {
    path.contains(&b'\\')
}

pub(super) fn render(disc: Disc<'_>) -> Result<Media> {
    let tables = [
        ("unowned", unowned(disc)?),
        ("slack", slack(disc)?),
        ("code", code(disc)?),
        ("paths", foreign_paths(disc)?),
        ("repeats", repeated(disc)?),
    ];
    let summary =
        Table::new(["leftover", "found"], tables.iter().map(|(name, table)| row![*name, table.rows.len()]));
    let found = tables.into_iter().filter(|(_, table)| !table.rows.is_empty());
    let parts = std::iter::once(("summary", summary)).chain(found);
    Ok(Vec::from_iter(parts.map(|(name, table)| Part::new(name, table))).into())
}

/// What follows a disc's address to make a node of these bytes.
fn address(start: u64, end: u64) -> String {
    format!("@{start:#x}+{:#x}", end - start)
}

/// Each run of unowned sectors that holds more than fill and zeros, with any zeros in its midst.
fn unowned(disc: Disc<'_>) -> Result<Table> {
    let unused = disc.unused()?;
    let sectors: Vec<&Spare> = unused.iter().flatten().filter(|spare| !spare.is_slack).collect();
    let is_written = |spare: &&Spare| spare.content == Content::Other;
    let goes_on = |a: &&Spare, b: &&Spare| {
        a.range.end == b.range.start && a.content != Content::Fill && b.content != Content::Fill
    };
    let rows = sectors.chunk_by(goes_on).filter_map(|run| {
        let run = &run[run.iter().position(is_written)?..=run.iter().rposition(is_written)?];
        let (last, joined) = run.split_last()?;
        let at_joins = joined.iter().filter(|spare| spare.crossings.0).count();
        let inside =
            joined.iter().map(|spare| f64::from(spare.crossings.1)).sum::<f64>() / CONTROLS.len() as f64;
        let ratio = (inside >= FEWEST_CROSSINGS).then(|| at_joins as f64 / inside);
        Some(row![
            address(run[0].range.start, last.range.end),
            run[0].range.start / SECTOR,
            run.len(),
            at_joins,
            inside,
            ratio.map(|ratio| Cell::rounded(ratio, 4)),
            ratio.map_or("too little text", |ratio| if ratio >= 0.7 {
                "one object"
            } else {
                "separate sectors"
            }),
        ])
    });
    Ok(Table::new(["node", "sector", "sectors", "text_at_joins", "text_inside", "ratio", "verdict"], rows))
}

fn slack(disc: Disc<'_>) -> Result<Table> {
    let (unused, places) = (disc.unused()?, disc.places());
    let written = unused.iter().flatten().filter(|spare| spare.is_slack && spare.content == Content::Other);
    let rows = written.map(|Spare { range, .. }| {
        row![address(range.start, range.end), range.end - range.start, places.at(range.start).path()]
    });
    Ok(Table::new(["node", "bytes", "after"], rows))
}

fn code(disc: Disc<'_>) -> Result<Table> {
    let (searched, places) = (disc.searched()?, disc.places());
    let mut groups: BTreeMap<_, (Place<'_>, Vec<&Code>)> = BTreeMap::new();
    for code in searched.iter().flat_map(|found| &found.code) {
        let place = places.at(code.offset);
        if !place.is_copy() {
            groups
                .entry((place.start, place.area(), code.processor))
                .or_insert((place, Vec::new()))
                .1
                .push(code);
        }
    }
    let rows = groups.into_iter().map(|((_, area, processor), (place, sectors))| {
        let opened: usize = sectors.iter().map(|code| code.frames_opened).sum();
        let closed: usize = sectors.iter().map(|code| code.frames_closed).sum();
        let mean = |share: fn(&&Code) -> f64| {
            Cell::rounded(sectors.iter().map(share).sum::<f64>() / sectors.len() as f64, 3)
        };
        row![
            if processor == Processor::M68000 { "68000" } else { "x86" },
            area,
            place.path(),
            Cell::Hex(place.offset()),
            sectors.len(),
            opened,
            closed,
            Cell::rounded(opened.min(closed) as f64 / opened.max(closed) as f64, 3),
            mean(|code| code.printable_share),
            mean(|code| code.arm_share),
        ]
    });
    let columns = [
        "processor",
        "area",
        "path",
        "offset",
        "sectors",
        "frames_opened",
        "frames_closed",
        "balance",
        "printable_share",
        "arm_share",
    ];
    Ok(Table::new(columns, rows))
}

/// Each distinct path, and where it first lies.
fn foreign_paths(disc: Disc<'_>) -> Result<Table> {
    let (searched, places) = (disc.searched()?, disc.places());
    let mut distinct = BTreeMap::new();
    for (offset, path) in searched.iter().flat_map(|found| &found.paths) {
        distinct.entry(path).or_insert((places.at(*offset), 0)).1 += 1;
    }
    let rows = distinct.into_iter().map(|(text, (place, count))| {
        let system = if is_dos(text.as_bytes()) { "DOS" } else { "Macintosh" };
        row![system, text, count, place.area(), place.path(), Cell::Hex(place.offset())]
    });
    Ok(Table::new(["system", "text", "count", "area", "path", "offset"], rows))
}

fn repeated(disc: Disc<'_>) -> Result<Table> {
    let (searched, places) = (disc.searched()?, disc.places());
    let place = |sector: usize| places.at(sector as u64 * SECTOR);
    let hashes = searched.iter().flat_map(|found| &found.sectors).enumerate();
    let hashes: Vec<_> = hashes.map(|(sector, hash)| hash.filter(|_| !place(sector).is_copy())).collect();
    let mut rows = Vec::new();
    for (block, ((first, length), again)) in (1..).zip(repeats::find(&hashes)) {
        rows.extend(std::iter::once(&first).chain(&again).map(|&sector| {
            let (bytes, place) = (length as u64 * SECTOR, place(sector));
            row![block, bytes, again.len() + 1, place.area(), place.path(), Cell::Hex(place.offset())]
        }));
    }
    Ok(Table::new(["block", "bytes", "times", "area", "path", "offset"], rows))
}
