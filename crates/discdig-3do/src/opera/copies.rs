//! Hashes every copy of every file and directory, and says how the copies differ.

use std::ops::Range;
use std::sync::Arc;

use discdig_core::data::STRIDE;
use discdig_core::media::Table;
use discdig_core::{Audit, Check, Data, Finding, Node, Plan, Purpose, Result, Scan, limits, row};
use sha1::{Digest, Sha1};

use super::differences::{Classifier, Differences};
use super::finding_on;
use super::tree::Entry;
use super::volume::Volume;
use crate::checklist::habits::Observations;

pub(super) static AGREE: Check =
    Check::habit("opera.copies-agree", "all the copies of a file or directory hold the same bytes");
pub(super) static SLACK_AGREES: Check =
    Check::habit("opera.slack-agrees", "the unused bytes in the blocks of all the copies are the same too");
pub(super) static CAPITALS: Check = Check::habit(
    "opera.capitals-first",
    "where a directory's copies differ in case, copy 0 has the capitals",
);
pub(super) static LENGTHS: Check =
    Check::habit("opera.lengths-agree", "a directory's copies list the same lengths");

/// How many times the size of the image its entries may add up to. Only overlapping ones come near it.
const OVERLAP: u64 = 16;

type Sha1Sum = [u8; 20];

#[derive(Clone, Copy)]
struct Sums {
    listed: Sha1Sum,
    whole_blocks: Sha1Sum,
}

/// Hashes the entries that have several copies, or else those that have one, which only a report needs.
struct Hashing<const SEVERAL: bool>(Arc<Volume>);

impl<const SEVERAL: bool> Hashing<SEVERAL> {
    fn of(volume: &Arc<Volume>) -> Result<Self> {
        let size = volume.image.len();
        let held = Self::entries(volume).flat_map(Entry::extents).filter(|extent| extent.end <= size);
        let total = held.map(|extent| extent.end - extent.start).sum();
        limits::within("the size of all the copies", total, size.saturating_mul(OVERLAP))?;
        Ok(Self(volume.clone()))
    }

    fn entries(volume: &Volume) -> impl Iterator<Item = &Entry> {
        volume.entries.iter().filter(|entry| (entry.starts.len() > 1) == SEVERAL)
    }

    /// Each entry, with the sums of those of its copies that can be read.
    fn run<'a>(volume: &'a Arc<Volume>, disc: &Node) -> Result<Vec<Hashed<'a>>> {
        let scanned = disc.scan(Self::of(volume)?)?;
        let mut sums = scanned.iter().cloned();
        let hashed =
            |entry: &'a Entry| Hashed { entry, sums: sums.by_ref().take(entry.starts.len()).collect() };
        Ok(Self::entries(volume).map(hashed).collect())
    }
}

impl<const SEVERAL: bool> Scan for Hashing<SEVERAL> {
    type Part = Result<Sums>;

    fn pieces(&self, _: &Data) -> Vec<Range<u64>> {
        Self::entries(&self.0).flat_map(Entry::extents).collect()
    }

    fn read(&self, image: &Data, piece: Range<u64>) -> Result<Sums> {
        let mut hasher = Sha1::new();
        image.slice(piece.start, piece.end - piece.start)?.stream(|bytes| {
            hasher.update(bytes);
            Ok(())
        })?;
        let listed = hasher.clone().finalize().into();
        let slack = piece.end.next_multiple_of(self.0.block_size()) - piece.end;
        hasher.update(image.read_up_to(piece.end, slack)?);
        Ok(Sums { listed, whole_blocks: hasher.finalize().into() })
    }
}

struct Hashed<'a> {
    entry: &'a Entry,
    sums: Vec<Result<Sums>>,
}

pub(super) fn plan(volume: &Arc<Volume>, plan: &mut Plan) {
    Hashing::<true>::of(volume).into_iter().for_each(|scan| plan.add(scan));
    if plan.purpose == Purpose::Report {
        Hashing::<false>::of(volume).into_iter().for_each(|scan| plan.add(scan));
    }
}

/// How each further copy of an entry differs from the one that is read.
pub(crate) struct Comparison<'a> {
    pub entry: &'a Entry,
    /// The copy that the others are compared with.
    pub base: usize,
    /// The other copies that can be read, by number.
    pub others: Vec<(usize, Differences)>,
}

pub(crate) fn compare<'a>(volume: &'a Arc<Volume>, disc: &Node) -> Result<Vec<Comparison<'a>>> {
    let mut comparisons = Vec::new();
    for Hashed { entry, sums } in Hashing::<true>::run(volume, disc)? {
        let readable =
            || sums.iter().enumerate().filter_map(|(copy, sums)| Some((copy, *sums.as_ref().ok()?)));
        let Some((base, expected)) = readable().find(|&(copy, _)| copy >= entry.copy) else { continue };
        let mut others = Vec::new();
        for (copy, found) in readable().filter(|&(copy, _)| copy != base) {
            let size = entry.record.size();
            let from = if found.listed == expected.listed { size } else { 0 };
            let to = size.next_multiple_of(volume.block_size());
            let range = if found.whole_blocks == expected.whole_blocks { 0..0 } else { from..to };
            others.push((copy, differences(volume, entry, [base, copy], range)?));
        }
        if !others.is_empty() {
            comparisons.push(Comparison { entry, base, others });
        }
    }
    comparisons.sort_by_key(|comparison| &comparison.entry.path);
    Ok(comparisons)
}

fn differences(volume: &Volume, entry: &Entry, copies: [usize; 2], range: Range<u64>) -> Result<Differences> {
    let classifier = Classifier::new(volume, entry, copies);
    let mut differences = Differences::default();
    for start in range.clone().step_by(STRIDE as usize) {
        let length = STRIDE.min(range.end - start);
        let [ours, theirs] = copies.map(|copy| volume.image.read_up_to(entry.starts[copy] + start, length));
        classifier.count(start, &ours?, &theirs?, &mut differences);
    }
    Ok(differences)
}

pub(super) fn check(volume: &Arc<Volume>, disc: &Node, audit: &mut Audit) -> Result<()> {
    let (mut slack_differs, tags_path) = (Vec::new(), volume.tags_file().map(|file| &file.path));
    let comparisons = compare(volume, disc)?;
    for Comparison { entry, base, others } in &comparisons {
        let differing = others.iter().filter(|(_, differences)| differences.outside_slack() > 0);
        let worst = differing.clone().rev().max_by_key(|(_, differences)| differences.other);
        audit.tally(&AGREE, worst.is_none().into(), 1);
        if let Some((copy, differences)) = worst {
            let count = differing.count();
            let mut message =
                format!("copy {copy} differs from copy {base}, which is read, in {differences}");
            if count > 1 {
                message += &format!("; {count} copies differ in all");
            }
            // Mastering explains the other classes; here one of the copies is wrong. Tag tables are left to their
            // signatures, because homebrew's signing tools patch only the first.
            let is_tag_table = tags_path == Some(&entry.path);
            let finding = match differences.first_other.filter(|_| !is_tag_table) {
                Some(offset) => Finding::damage(AGREE.id, message).at(offset),
                None => AGREE.missed(message),
            };
            audit.report(finding_on(disc, &entry.path, finding));
        }
        if others.iter().any(|(_, differences)| differences.slack > 0) {
            slack_differs.push(entry.shown_path());
        }
    }
    check_directories(&comparisons, audit);
    let total = comparisons.len() as u64;
    audit.tally(&SLACK_AGREES, total - slack_differs.len() as u64, total);
    if let [first, ..] = slack_differs[..] {
        audit.report(SLACK_AGREES.missed(format!(
            "unused bytes differ between copies in {} of {total} files and directories, such as {first}; they may hold what the master was written over",
            slack_differs.len()
        )));
    }
    Ok(())
}

fn check_directories(comparisons: &[Comparison<'_>], audit: &mut Audit) {
    let mut seen = Observations::default();
    for Comparison { entry, base, others } in
        comparisons.iter().filter(|found| found.entry.record.is_directory())
    {
        let (path, all) = (entry.shown_path(), || others.iter().map(|(_, differences)| differences));
        seen.observe(&LENGTHS, all().all(|found| found.length == 0), || {
            format!("the copies of {path} list different lengths")
        });
        if *base == 0 && all().any(|found| found.case > 0) {
            let holds = all().all(|found| found.upper_in_base == found.case);
            seen.observe(&CAPITALS, holds, || {
                format!("a later copy of {path} has capitals that copy 0 has not")
            });
        }
    }
    seen.settle(audit);
}

/// The `copies` view.
pub(super) fn tabulate(volume: &Arc<Volume>, disc: &Node) -> Result<Table> {
    let mut all = Hashing::<true>::run(volume, disc)?;
    all.extend(Hashing::<false>::run(volume, disc)?);
    all.sort_by_key(|hashed| &hashed.entry.path);
    let rows = all.iter().flat_map(|Hashed { entry, sums }| {
        sums.iter().zip(&entry.record.copies).enumerate().map(|(copy, (sums, &block))| {
            let sums = sums.as_ref().ok();
            row![
                sums.map(|sums| hex::encode(sums.listed)),
                entry.record.size(),
                sums.map(|sums| hex::encode(sums.whole_blocks)),
                if entry.record.is_directory() { "directory" } else { "file" },
                copy,
                block,
                entry.shown_path(),
            ]
        })
    });
    Ok(Table::new(["sha1", "size", "blocks_sha1", "kind", "copy", "block", "path"], rows))
}

/// The `differences` view.
pub(super) fn tabulate_differences(volume: &Arc<Volume>, disc: &Node) -> Result<Table> {
    let mut rows = Vec::new();
    for Comparison { entry, base, others } in compare(volume, disc)? {
        for (copy, found) in others.into_iter().filter(|(_, found)| found.total() > 0) {
            let Differences { case, upper_in_base, length, tag_offset, signature, slack, other, .. } = found;
            let (path, bytes) = (entry.shown_path(), found.total());
            rows.push(row![
                path,
                copy,
                base,
                bytes,
                case,
                upper_in_base,
                length,
                tag_offset,
                signature,
                slack,
                other
            ]);
        }
    }
    let columns = [
        "path",
        "copy",
        "base",
        "bytes",
        "case",
        "upper_in_base",
        "length",
        "tag_offset",
        "signature",
        "slack",
        "other",
    ];
    Ok(Table::new(columns, rows))
}
