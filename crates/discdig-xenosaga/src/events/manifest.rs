//! A row for each class and stub, in the columns of the Python extractor's two manifests.

use discdig_core::media::Table;
use discdig_core::{Media, Node, Result, Scope, Survey, Surveyed, View, row};
use discdig_jvm::normalise;
use rustc_hash::FxHashSet;
use sha1::{Digest, Sha1};

use super::volume::{Entry, EntryKind, STRINGS, Volume};

/// How many digits of a hash that extractor writes.
const SHORT_HASH: usize = 12;

pub struct Listed {
    entry: Entry,
    sha1: String,
    /// `None` for a stub.
    normalises: Option<bool>,
}

pub struct Manifest(Vec<Surveyed<Vec<Listed>>>);

/// The chain in a volume's address, and the volume's path there as the game spells it.
fn place(volume: &Surveyed<Vec<Listed>>) -> (Option<&str>, String) {
    let is_chain =
        |segment: &&str| segment.strip_prefix("chain").is_some_and(|number| number.parse::<u8>().is_ok());
    let segments: Vec<_> = volume.address.split('/').collect();
    match segments.iter().rposition(is_chain) {
        Some(chain) => (Some(segments[chain]), segments[chain + 1..].join("\\")),
        None => (None, volume.path.replace('/', "\\")),
    }
}

impl Survey for Manifest {
    const SUBJECTS: &'static [&'static str] = &["fl00"];
    const VIEWS: &'static [View] =
        &[View::new("manifest", "each class and stub, with its place, size and hash")];
    type Summary = Vec<Listed>;

    fn summarise(node: &Node) -> Result<Option<Vec<Listed>>> {
        let Some(volume) = Volume::of(node) else { return Ok(None) };
        let listed = volume.entries().iter().filter(|entry| entry.kind != EntryKind::File).map(|entry| {
            let bytes = volume.bytes(entry)?;
            let normalises = (entry.kind == EntryKind::Class).then(|| normalise(&bytes, STRINGS).is_ok());
            Ok(Listed { entry: entry.clone(), sha1: hex::encode(Sha1::digest(&bytes)), normalises })
        });
        listed.collect::<Result<_>>().map(Some)
    }

    fn merge(volumes: Vec<Surveyed<Vec<Listed>>>) -> Self {
        Self(volumes)
    }

    fn render(&self, _: &Scope, _: &str) -> Result<Media> {
        let (mut rows, mut seen) = (Vec::new(), FxHashSet::default());
        for volume in &self.0 {
            let (area, evt) = place(volume);
            rows.extend(volume.summary.iter().map(|Listed { entry, sha1, normalises }| {
                row![
                    &volume.path,
                    entry.path(),
                    entry.range.len(),
                    if entry.is_tabled { "tabled" } else { "untabled" },
                    if entry.kind == EntryKind::Stub { "stub" } else { "class" },
                    normalises.map(|normalises| if normalises { "yes" } else { "FAIL" }),
                    area,
                    &evt,
                    entry.class_name(),
                    entry.range.start,
                    &sha1[..SHORT_HASH],
                    (*normalises == Some(true)).then(|| format!("{}/{}", volume.path, entry.path())),
                    sha1,
                    !seen.insert(sha1),
                ]
            }));
        }
        let columns = [
            "container",
            "class_path",
            "size",
            "table",
            "kind",
            "normalized",
            "area",
            "evt",
            "class",
            "offset",
            "sha1",
            "written",
            "full_sha1",
            "is_repeat",
        ];
        Ok(Table::new(columns, rows).into())
    }
}
