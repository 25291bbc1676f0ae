//! Every byte by kind: the format of the deepest node that holds it.

use std::collections::BTreeMap;
use std::ops::Range;

use discdig_core::{Body, Data, Node, Result, Role, SpanKind, text};
use serde::Serialize;

use super::painter::Painter;

/// The kind of bytes in a file whose format is not derived.
pub const UNKNOWN: &str = "unknown";
/// The kind of bytes that lie in no file.
pub const OUTSIDE_FILES: &str = "outside-files";

type Stroke = (Range<u64>, &'static str);

/// What one node adds to the map.
pub struct Marks {
    /// Set when the node is a file. The marks that follow, up to the next file, lie inside it.
    pub(super) file: Option<File>,
    pub(super) strokes: Vec<Stroke>,
}

pub(super) struct File {
    pub path: String,
    size: u64,
    head: Vec<u8>,
    /// The extents of each copy on the disc, the one that is read first.
    copies: Vec<Vec<Range<u64>>>,
}

impl File {
    pub fn of(node: &Node, path: &str, disc: Option<&Data>) -> Result<Self> {
        let data = node.data()?;
        let others = node
            .entry()
            .copies
            .iter()
            .filter_map(|copy| if let Body::Bytes(copy) = copy { Some(copy) } else { None });
        let mut copies: Vec<_> = disc
            .into_iter()
            .flat_map(|disc| std::iter::once(data).chain(others.clone()).map(|copy| copy.extents_in(disc)))
            .collect();
        let first = copies.first().cloned();
        copies.retain(|copy| Some(copy) != first.as_ref());
        copies.splice(0..0, first);
        let head = node.content()?.head(4).unwrap_or_default();
        Ok(Self { path: path.to_owned(), size: data.len(), head, copies })
    }
}

/// The strokes of `node` on the stored bytes of the `file` that holds it, or that it is.
pub(super) fn strokes(node: &Node, file: &Data) -> Result<Vec<Stroke>> {
    let is_read = node.failure().is_none();
    let kind = node
        .format()
        .filter(|format| is_read && format.role != Role::Wrapper)
        .map_or(UNKNOWN, |format| format.id);
    let (stored, content) = (node.data()?, node.content()?);
    let spans = node.salvage(node.spans())?.unwrap_or_default();
    let mut unknown = Painter::new(content.len(), !spans.is_empty());
    spans.into_iter().for_each(|span| unknown.paint(span.range, span.kind == SpanKind::Unknown));
    let unknown = unknown
        .runs()
        .into_iter()
        .filter(|run| run.1)
        .map(|(range, _)| content.clamped(range.start, range.end - range.start));
    let unknown: Vec<_> = if content.extents_in(file).is_empty() {
        // Packed bytes cannot be told apart, so the same share of them is unknown as of the content.
        let share = unknown.map(|part| part.len()).sum::<u64>() as f64 / content.len().max(1) as f64;
        vec![stored.clamped(0, (stored.len() as f64 * share) as u64)]
    } else {
        unknown.collect()
    };
    let parts = std::iter::once((stored, kind)).chain(unknown.iter().map(|part| (part, UNKNOWN)));
    Ok(parts
        .flat_map(|(part, kind)| part.extents_in(file).into_iter().map(move |extent| (extent, kind)))
        .collect())
}

/// A file with bytes that are not understood.
#[derive(Clone, Debug, Serialize)]
pub struct UnknownFile {
    /// Its path.
    pub path: String,
    /// Its length.
    pub size: u64,
    /// How many of its bytes are unknown.
    pub unknown: u64,
    /// Its first four bytes in hexadecimal.
    pub head: String,
}

/// The wholly unknown files that begin alike.
#[derive(Clone, Debug, Serialize)]
pub struct UnknownGroup {
    /// Their first four bytes in hexadecimal.
    pub head: String,
    /// The same as text.
    pub text: String,
    /// How many files there are.
    pub files: u64,
    /// Their bytes.
    pub bytes: u64,
    /// The largest of them.
    pub largest: String,
}

/// Bytes by kind.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Kinds {
    /// The user area of a disc, or the files of a folder added up.
    pub bytes: u64,
    /// Those bytes by kind, with each further copy of a file counted like the first.
    pub kinds: BTreeMap<&'static str, u64>,
    /// The same with further copies counted as outside the files.
    pub kinds_without_copies: BTreeMap<&'static str, u64>,
    /// The files with unknown bytes, the most first.
    pub unknown_files: Vec<UnknownFile>,
    /// The wholly unknown files by their first bytes, the most bytes first.
    pub unknown_groups: Vec<UnknownGroup>,
}

impl Kinds {
    /// Adds up `marks`, which are in tree order, for a disc of `disc_size` bytes or for loose files.
    pub(super) fn of(marks: Vec<Marks>, disc_size: Option<u64>) -> Self {
        let mut files: Vec<(File, Painter<&str>)> = Vec::new();
        for Marks { file, strokes } in marks {
            files.extend(
                file.map(|file| (Painter::new(file.size, UNKNOWN), file))
                    .map(|(painter, file)| (file, painter)),
            );
            if let Some((_, painter)) = files.last_mut() {
                strokes.into_iter().for_each(|(range, kind)| painter.paint(range, kind));
            }
        }
        let files: Vec<_> = files.into_iter().map(|(file, painter)| (file, painter.runs())).collect();
        let (kinds, kinds_without_copies) = match disc_size {
            Some(size) => (on_disc(&files, size, usize::MAX), on_disc(&files, size, 1)),
            None => {
                let kinds = sum(files.iter().flat_map(|(_, runs)| runs));
                (kinds.clone(), kinds)
            }
        };
        let mut unknown: Vec<_> =
            files.iter().filter_map(|(file, runs)| Some((file, *sum(runs).get(UNKNOWN)?))).collect();
        unknown.sort_by_key(|&(_, bytes)| std::cmp::Reverse(bytes));
        let listed = |&(file, unknown): &(&File, u64)| UnknownFile {
            path: file.path.clone(),
            size: file.size,
            unknown,
            head: hex::encode(&file.head),
        };
        Self {
            bytes: kinds.values().sum(),
            kinds,
            kinds_without_copies,
            unknown_files: unknown.iter().map(listed).collect(),
            unknown_groups: groups(&unknown),
        }
    }
}

fn sum<'a>(runs: impl IntoIterator<Item = &'a Stroke>) -> BTreeMap<&'static str, u64> {
    let mut kinds = BTreeMap::new();
    runs.into_iter().for_each(|(range, kind)| *kinds.entry(*kind).or_default() += range.end - range.start);
    kinds
}

/// Lays the first `copies` of each file on the disc, so that files which overlap still add up.
fn on_disc(files: &[(File, Vec<Stroke>)], size: u64, copies: usize) -> BTreeMap<&'static str, u64> {
    let mut disc = Painter::new(size, OUTSIDE_FILES);
    for (file, runs) in files {
        for extents in file.copies.iter().take(copies) {
            let mut offset = 0;
            for extent in extents {
                let end = offset + (extent.end - extent.start);
                let first = runs.partition_point(|(run, _)| run.end <= offset);
                for (run, kind) in runs[first..].iter().take_while(|(run, _)| run.start < end) {
                    disc.paint(
                        extent.start + run.start.saturating_sub(offset)
                            ..extent.start + (run.end.min(end) - offset),
                        *kind,
                    );
                }
                offset = end;
            }
        }
    }
    sum(&disc.runs())
}

/// `unknown` is ranked already, so the first file of a group is its largest.
fn groups(unknown: &[(&File, u64)]) -> Vec<UnknownGroup> {
    let mut groups = BTreeMap::new();
    for (file, bytes) in unknown.iter().filter(|(file, bytes)| *bytes == file.size) {
        let group = groups.entry(&file.head).or_insert_with(|| UnknownGroup {
            head: hex::encode(&file.head),
            text: text::ascii(&file.head),
            files: 0,
            bytes: 0,
            largest: file.path.clone(),
        });
        group.files += 1;
        group.bytes += bytes;
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.bytes));
    groups
}
