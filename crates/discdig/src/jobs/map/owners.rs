//! Every sector by owner.

use std::collections::BTreeMap;
use std::ops::Range;

use discdig_core::{Claim, Finding, Layout, Node, Owner, Result, text};
use serde::Serialize;

use super::painter::Painter;
use super::repeats::{self, Repeat};
use super::scan::{Content, Sector, SectorScan};

const OWNERS: [Owner; 8] = [
    Owner::File,
    Owner::FileCopy,
    Owner::Directory,
    Owner::DirectoryCopy,
    Owner::System,
    Owner::Fill,
    Owner::Zero,
    Owner::Unowned,
];

/// Neighbouring sectors with one owner.
#[derive(Clone, Debug, Serialize)]
pub struct Run {
    /// The first sector.
    pub start: u64,
    /// How many there are.
    pub sectors: u64,
    /// Whose they are.
    pub owner: Owner,
    /// The file, directory (`/` for the root) or system area, with `@copyN` on a further copy.
    pub path: Option<String>,
}

/// Sectors of one content, counted both ways.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Counted {
    /// Those that nothing owns.
    pub unowned: u64,
    /// All of them, those inside files too.
    pub present: u64,
    /// In how many runs all of them lie.
    pub runs: u64,
}

/// A run of fill that nothing owns, and what the builder wrote last before it.
#[derive(Clone, Debug, Serialize)]
pub struct FillRegion {
    /// The first sector.
    pub start: u64,
    /// How many there are.
    pub sectors: u64,
    /// The run before it.
    pub after: Option<Run>,
}

/// The mastering fill. The three places where its text occurs add up to `occurrences`.
#[derive(Clone, Debug, Serialize)]
pub struct Fill {
    /// The text that is repeated.
    pub text: String,
    /// Whole sectors of it.
    pub sectors: Counted,
    /// How often the text occurs in the user area, read straight through.
    pub occurrences: u64,
    /// Those in sectors that nothing owns.
    pub in_unowned_sectors: u64,
    /// Those after the last used byte of a file or directory.
    pub in_slack: u64,
    /// Those within the used bytes of a file or directory.
    pub in_use: u64,
    /// Of all the occurrences, those that a search sector by sector would miss.
    pub straddling: u64,
    /// The regions that nothing owns.
    pub regions: Vec<FillRegion>,
}

/// The sector map. It is empty where there is no disc.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Owners {
    /// Bytes in a sector.
    pub sector_size: u32,
    /// Sectors in the user area.
    pub sectors: u64,
    /// Sectors that the volume says it has.
    pub declared_sectors: Option<u64>,
    /// Sectors by owner, which add up to `sectors`.
    pub owners: BTreeMap<Owner, u64>,
    /// Sectors with more than one claim. Each is counted above for the first.
    pub double_claims: u64,
    /// Sectors that are claimed but lie past the end of the image.
    pub missing: u64,
    /// Sectors of zeros.
    pub zero: Counted,
    /// The mastering fill, where the platform has one.
    pub fill: Option<Fill>,
    /// Runs of files that are pressed more than once.
    pub repeats: Vec<Repeat>,
    /// The whole user area, in order.
    pub runs: Vec<Run>,
}

impl Owners {
    pub(super) fn of(disc: &Node, layout: &Layout) -> Result<Self> {
        let scanned = disc.scan(SectorScan::new(layout))?;
        let sectors: Vec<Sector> = scanned.iter().flat_map(|part| &part.sectors).copied().collect();
        let size = u64::from(layout.sector_size.max(1));
        let span = |claim: &Claim| claim.range.start / size..claim.range.end.div_ceil(size);
        let mut claims: Vec<_> = layout
            .claims
            .iter()
            .filter(|claim| !claim.range.is_empty())
            .map(|claim| (span(claim), claim))
            .collect();
        claims.sort_by_key(|(span, claim)| (claim.owner, span.start));

        let runs = runs(&claims, &sectors);
        let mut owners = BTreeMap::from(OWNERS.map(|owner| (owner, 0)));
        runs.iter().for_each(|run| *owners.entry(run.owner).or_default() += run.sectors);
        let counted = |content, owner| Counted {
            unowned: owners[&owner],
            present: sectors.iter().filter(|sector| sector.content == content).count() as u64,
            runs: sectors
                .chunk_by(|a, b| a.content == b.content)
                .filter(|run| run[0].content == content)
                .count() as u64,
        };
        let fill = layout.fill.map(|pattern| {
            let fills =
                |sectors: &[Sector]| sectors.iter().map(|sector| u64::from(sector.fills)).sum::<u64>();
            let unowned = runs.iter().filter(|run| run.path.is_none());
            let in_unowned_sectors =
                unowned.map(|run| fills(&sectors[run.start as usize..][..run.sectors as usize])).sum();
            let (occurrences, in_slack) = (fills(&sectors), scanned.iter().map(|part| part.in_slack).sum());
            Fill {
                text: text::ascii(pattern),
                sectors: counted(Content::Fill, Owner::Fill),
                occurrences,
                in_unowned_sectors,
                in_slack,
                in_use: occurrences.saturating_sub(in_unowned_sectors + in_slack),
                straddling: scanned.iter().map(|part| part.straddling).sum(),
                regions: fill_regions(&runs),
            }
        });
        report_unreadable(disc, &sectors, size);

        let count = sectors.len() as u64;
        let mut claimed = Painter::new(u64::MAX, false);
        claims.iter().for_each(|(span, _)| claimed.paint(span.start.max(count)..span.end, true));
        Ok(Self {
            sector_size: layout.sector_size,
            sectors: count,
            declared_sectors: layout.declared_sectors,
            double_claims: double_claims(disc, &claims, size),
            missing: claimed
                .runs()
                .into_iter()
                .filter(|run| run.1)
                .map(|(span, _)| span.end - span.start)
                .sum(),
            zero: counted(Content::Zero, Owner::Zero),
            fill,
            repeats: repeats::find(&claims),
            owners,
            runs,
        })
    }
}

pub(super) type Placed<'a> = (Range<u64>, &'a Claim);

fn name(claim: &Claim) -> String {
    if claim.path.is_empty() { format!("/{}", claim.address()) } else { claim.address() }
}

fn runs(claims: &[Placed<'_>], sectors: &[Sector]) -> Vec<Run> {
    let mut painter = Painter::new(sectors.len() as u64, None);
    claims.iter().enumerate().rev().for_each(|(index, (span, _))| painter.paint(span.clone(), Some(index)));
    let mut runs = Vec::new();
    for (span, index) in painter.runs() {
        if let Some((_, claim)) = index.map(|index| &claims[index]) {
            runs.push(Run {
                start: span.start,
                sectors: span.end - span.start,
                owner: claim.owner,
                path: Some(name(claim)),
            });
            continue;
        }
        let owner = |sector: &Sector| match sector.content {
            Content::Zero => Owner::Zero,
            Content::Fill => Owner::Fill,
            Content::Other | Content::Unreadable => Owner::Unowned,
        };
        let mut start = span.start;
        for alike in sectors[span.start as usize..span.end as usize].chunk_by(|a, b| owner(a) == owner(b)) {
            runs.push(Run { start, sectors: alike.len() as u64, owner: owner(&alike[0]), path: None });
            start += alike.len() as u64;
        }
    }
    runs
}

fn fill_regions(runs: &[Run]) -> Vec<FillRegion> {
    let before = std::iter::once(None).chain(runs.iter().map(Some));
    let regions = runs.iter().zip(before).filter(|(run, _)| run.owner == Owner::Fill);
    regions
        .map(|(run, before)| FillRegion { start: run.start, sectors: run.sectors, after: before.cloned() })
        .collect()
}

/// Counts the sectors with several claims, and reports each claim that overlaps an earlier one.
fn double_claims(disc: &Node, claims: &[Placed<'_>], size: u64) -> u64 {
    let mut in_order: Vec<_> = claims.iter().collect();
    in_order.sort_by_key(|(span, _)| span.start);
    let (mut furthest, mut counted_to, mut count): (Option<&Placed<'_>>, u64, u64) = (None, 0, 0);
    for placed @ (span, claim) in in_order {
        if let Some((earlier, owner)) = furthest.filter(|(earlier, _)| earlier.end > span.start) {
            let end = earlier.end.min(span.end);
            count += end.saturating_sub(span.start.max(counted_to));
            counted_to = counted_to.max(end);
            let message = format!(
                "sectors {} to {} are claimed by both {} and {}",
                span.start,
                end - 1,
                name(owner),
                name(claim)
            );
            disc.report(Finding::note("map.double-claim", message).at(span.start * size));
        }
        furthest = furthest.filter(|(earlier, _)| earlier.end >= span.end).or(Some(placed));
    }
    count
}

fn report_unreadable(disc: &Node, sectors: &[Sector], size: u64) {
    let mut start = 0;
    for run in sectors.chunk_by(|a, b| a.content == b.content) {
        let end = start + run.len() as u64;
        if run[0].content == Content::Unreadable {
            let message = format!("sectors {start} to {} cannot be read", end - 1);
            disc.report(Finding::damage("map.unreadable", message).in_content(start * size..end * size));
        }
        start = end;
    }
}
