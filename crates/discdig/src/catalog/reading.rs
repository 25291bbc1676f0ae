//! Examines one image for the catalogue, in one sweep.

use std::ops::Range;

use discdig_core::media::Table;
use discdig_core::walk::{Job, Step};
use discdig_core::{
    Claim, Data, Facts, Finding, Media, Node, Owner, Plan, Purpose, Result, Scan, Scope, Tally,
};

use super::Level;
use crate::dat::{Dat, Dumping};
use crate::jobs::{self, Both, Hashed, Inventory, Record, Sha1};
use crate::{published, views};

/// The view that gives a disc's row of its platform's table, and the fact that dates it.
const BASELINE: &str = "baseline";
const DATE: &str = "probable_date";

/// All that the catalogue keeps of one image.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// The name to give its disc, if that is new.
    pub name: String,
    /// Whether the name comes from a DAT file, and so replaces one that the disc has.
    pub is_name_certain: bool,
    /// Its formats, from the outermost in.
    pub layers: Vec<&'static str>,
    /// The length of its user area.
    pub bytes: u64,
    /// Its facts.
    pub facts: Facts,
    /// The published disc that it appears to be.
    pub published_as: Option<&'static str>,
    /// Its checks.
    pub checks: Vec<Tally>,
    /// Its findings.
    pub findings: Vec<Finding>,
    /// Its hashes.
    pub contents: Vec<Content>,
    /// Its row of the baseline table, as columns and values.
    pub baseline: Vec<(String, String)>,
}

/// One hash.
#[derive(Clone, Debug)]
pub struct Content {
    /// What it is of.
    pub level: Level,
    /// The hash, the length and the path.
    pub hashed: Hashed,
    /// Which copy of a file it is, from 0.
    pub copy: u32,
    /// Its format.
    pub format: Option<&'static str>,
}

impl Reading {
    /// Examines the one root of `scope`. If it matches a game of `dat`, that outranks `name`.
    pub fn of(scope: &Scope, name: String, dat: Option<&Dat>) -> Result<Self> {
        let root = &scope.roots()[0];
        let (inventory, dumping) = (Inventory(scope), Dumping(scope));
        let job = Both(&Both(&inventory, &PlanningCopies), &dumping);
        let start = (Some((Some(Inventory::START), Some(()))), dat.map(|_| true));
        let (verdict, outputs) = jobs::examine(scope, Purpose::Report, &job, start)?;
        let (records, dumps): (Vec<_>, Vec<_>) = outputs.into_iter().unzip();
        let found = dat.zip(dumps.into_iter().flatten().next()).map(|(dat, dumped)| dat.look_up(dumped));
        let game = found.filter(|found| found.dump_matches).and_then(|found| found.game);
        let mut contents: Vec<_> =
            records.into_iter().filter_map(|pair| pair?.0).flat_map(contents).collect();
        contents.extend(copies(root)?);
        let files = contents.iter().filter(|content| content.level == Level::File);
        Ok(Self {
            is_name_certain: game.is_some(),
            name: game.unwrap_or(name),
            layers: root.formats().map(|format| format.id).collect(),
            bytes: root
                .layout()
                .and(root.content().ok())
                .map_or_else(|| files.map(|file| file.hashed.size).sum(), |content| content.len()),
            facts: root.facts()?,
            published_as: published::recognise(root).map(|(_, disc)| disc.name.as_str()),
            baseline: baseline(root)?,
            checks: verdict.checks,
            findings: scope.findings(),
            contents,
        })
    }

    /// What makes two images the same disc: the same files under the same names. `None` if it has none.
    pub(super) fn identity(&self) -> Option<Sha1> {
        let files = self.contents.iter().filter(|content| content.level == Level::File && content.copy == 0);
        let mut lines: Vec<_> = files.map(|file| format!("{}\n", file.hashed)).collect();
        lines.sort();
        Sha1::of(&lines.concat().into_bytes().into()).ok().filter(|_| !lines.is_empty())
    }

    pub(super) fn date(&self) -> Option<&str> {
        self.facts.get(DATE)?.as_str()
    }
}

fn contents(record: Record) -> impl Iterator<Item = Content> {
    let Record { path, size, format, .. } = record;
    let level = if record.level == jobs::Level::Member { Level::Member } else { Level::File };
    let own = record.sha1.map(|sha1| Content {
        level,
        hashed: Hashed { sha1, size, path: path.clone() },
        copy: 0,
        format,
    });
    let payloads = record.payloads.into_iter().map(move |payload| {
        let hashed =
            Hashed { sha1: payload.sha1, size: payload.size, path: format!("{path}#{}", payload.name) };
        Content { level: Level::Payload, hashed, copy: 0, format }
    });
    own.into_iter().chain(payloads)
}

fn baseline(root: &Node) -> Result<Vec<(String, String)>> {
    let Some(Media::Table(Table { columns, rows })) =
        root.salvage(views::of_node(root, BASELINE).transpose())?.flatten()
    else {
        return Ok(Vec::new());
    };
    let cells = columns.iter().zip(rows.iter().flatten());
    Ok(cells
        .map(|(column, cell)| (column.to_string(), cell.to_string()))
        .filter(|(column, _)| column != "disc")
        .collect())
}

fn further_copies(disc: &Node) -> impl Iterator<Item = &Claim> {
    disc.layout().into_iter().flat_map(|layout| &layout.claims).filter(|claim| claim.owner == Owner::FileCopy)
}

fn copies(root: &Node) -> Result<Vec<Content>> {
    if root.layout().is_none() {
        return Ok(Vec::new());
    }
    let hashes = root.scan(CopyHashes::of(root))?;
    let copies = further_copies(root).zip(hashes.iter()).filter_map(|(claim, &sha1)| {
        let hashed = Hashed { sha1: sha1?, size: claim.used, path: claim.address() };
        Some(Content { level: Level::File, hashed, copy: claim.copy, format: None })
    });
    Ok(copies.collect())
}

struct CopyHashes(Vec<Range<u64>>);

impl CopyHashes {
    fn of(disc: &Node) -> Self {
        Self(
            further_copies(disc)
                .map(|claim| claim.range.start..claim.range.start.saturating_add(claim.used))
                .collect(),
        )
    }
}

impl Scan for CopyHashes {
    /// `None` for a copy that cannot be read, which the disc's own checks report.
    type Part = Option<Sha1>;

    fn pieces(&self, _: &Data) -> Vec<Range<u64>> {
        self.0.clone()
    }

    fn read(&self, content: &Data, piece: Range<u64>) -> Option<Sha1> {
        content.slice(piece.start, piece.end - piece.start).and_then(|copy| Sha1::of(&copy)).ok()
    }
}

struct PlanningCopies;

impl Job for PlanningCopies {
    type State = ();
    type Output = ();

    fn plan(&self, disc: &Node, plan: &mut Plan) {
        plan.add(CopyHashes::of(disc));
    }

    fn enter(&self, _: &Node, (): &()) -> Result<Step<(), ()>> {
        Ok(Step { output: None, descend: None })
    }
}
