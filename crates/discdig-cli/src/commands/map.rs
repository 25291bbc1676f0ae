use std::path::PathBuf;

use clap::Args;
use discdig::jobs::map::{self, Kinds, Owners};
use discdig::media::{Cell, Table};
use discdig::text::grouped;
use discdig::{Result, row};

use super::{Context, Outcome};
use crate::print::{Printer, counted, share};

/// How many rows of a ranking are printed without `--all`.
const TOP: usize = 12;

/// Account for every sector by owner and every byte by kind
#[derive(Args)]
#[command(
    after_help = "Examples:\n  discdig map game.chd\n  discdig map --all game.chd\n  discdig map game.chd/pen.cel"
)]
pub struct Map {
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Print every run of sectors, and every row of each ranking
    #[arg(long)]
    all: bool,
}

impl Map {
    pub fn run(self, context: &mut Context) -> Result<Outcome> {
        for root in context.open(&self.paths)?.roots() {
            let map = map::map(root)?;
            let out = &mut context.out;
            if out.is_json {
                out.json_line(&map)?;
                continue;
            }
            out.line(format_args!("{}: {}", map.path, counted(map.kinds.bytes, "byte")))?;
            if map.owners.sectors > 0 {
                self.owners(out, &map.owners)?;
            }
            self.kinds(out, &map.kinds)?;
            let spans = map
                .spans
                .iter()
                .map(|span| row![Cell::Hex(span.offset), span.length, span.kind.to_string(), &span.label]);
            self.ranking(out, "Parts", Table::new(["offset", "length", "kind", "label"], spans))?;
        }
        Ok(Outcome::Clean)
    }

    fn ranking(&self, out: &mut Printer, title: &str, mut table: Table) -> Result<()> {
        let hidden = if self.all { 0 } else { table.rows.len().saturating_sub(TOP) };
        table.rows.truncate(table.rows.len() - hidden);
        out.section(title, &table)?;
        if hidden > 0 {
            out.line(format_args!("  and {} more; --all prints them", grouped(hidden as u64)))
        } else {
            Ok(())
        }
    }

    fn owners(&self, out: &mut Printer, map: &Owners) -> Result<()> {
        let owners = map
            .owners
            .iter()
            .map(|(owner, &sectors)| (owner.to_string(), sectors))
            .chain([("total".to_owned(), map.sectors)]);
        let rows = owners.map(|(owner, sectors)| row![owner, grouped(sectors), share(sectors, map.sectors)]);
        out.section("Sectors by owner", &Table::new(["owner", "sectors", "share"], rows))?;
        out.line(format_args!(
            "  {} claimed twice; {} claimed past the end",
            grouped(map.double_claims),
            grouped(map.missing)
        ))?;

        let contents = [Some(("zero", map.zero)), map.fill.as_ref().map(|fill| ("fill", fill.sectors))];
        let rows = contents.into_iter().flatten().map(|(name, count)| {
            row![name, grouped(count.unowned), grouped(count.present), grouped(count.runs)]
        });
        out.section("Empty sectors", &Table::new(["content", "owned by nothing", "present", "runs"], rows))?;
        if let Some(fill) = &map.fill {
            let [all, unowned, slack, used, straddling] =
                [fill.occurrences, fill.in_unowned_sectors, fill.in_slack, fill.in_use, fill.straddling]
                    .map(grouped);
            out.line(format_args!("  \"{}\" occurs {all} times: {unowned} in unowned sectors, {slack} in slack, {used} in used bytes; {straddling} straddle a join", fill.text))?;
            let regions = fill.regions.iter().map(|region| {
                let after = region.after.as_ref();
                row![
                    region.start,
                    region.sectors,
                    after.map(|run| run.owner.to_string()),
                    after.and_then(|run| run.path.as_deref())
                ]
            });
            self.ranking(out, "Fill regions", Table::new(["start", "sectors", "after", "path"], regions))?;
        }
        let repeats = map.repeats.iter().map(|repeat| {
            let starts: Vec<_> = repeat.starts.iter().map(u64::to_string).collect();
            row![repeat.starts.len(), repeat.sectors, starts.join(" "), repeat.files.join(", ")]
        });
        self.ranking(
            out,
            "Runs of files pressed more than once",
            Table::new(["times", "sectors", "at", "files"], repeats),
        )?;
        let runs = map.runs.iter().filter(|run| self.all || run.owner == discdig::Owner::Unowned);
        let runs = runs.map(|run| row![run.start, run.sectors, run.owner.to_string(), run.path.as_deref()]);
        self.ranking(
            out,
            if self.all { "Runs" } else { "Unowned runs" },
            Table::new(["start", "sectors", "owner", "path"], runs),
        )
    }

    fn kinds(&self, out: &mut Printer, map: &Kinds) -> Result<()> {
        let mut kinds: Vec<_> = map.kinds.iter().map(|(&kind, &bytes)| (kind, bytes)).collect();
        kinds.extend(
            map.kinds_without_copies
                .keys()
                .filter(|kind| !map.kinds.contains_key(*kind))
                .map(|&kind| (kind, 0)),
        );
        kinds.sort_by_key(|&(_, bytes)| std::cmp::Reverse(bytes));
        let has_copies = map.kinds != map.kinds_without_copies;
        let rows = kinds.into_iter().map(|(kind, bytes)| {
            let alone = has_copies.then(|| map.kinds_without_copies.get(kind).copied().unwrap_or(0));
            row![kind, grouped(bytes), share(bytes, map.bytes), alone.map(grouped)]
        });
        out.section(
            "Bytes by kind",
            &Table::new(["kind", "bytes", "share", "without copies"], rows).without_empty_columns(),
        )?;
        let files = map
            .unknown_files
            .iter()
            .map(|file| row![grouped(file.unknown), grouped(file.size), &file.head, &file.path]);
        self.ranking(
            out,
            "Files with unknown bytes",
            Table::new(["unknown", "size", "begins", "path"], files),
        )?;
        let groups = map
            .unknown_groups
            .iter()
            .map(|group| row![&group.head, &group.text, group.files, grouped(group.bytes), &group.largest]);
        self.ranking(
            out,
            "Unknown files by their first bytes",
            Table::new(["begins", "as text", "files", "bytes", "largest"], groups),
        )
    }
}
