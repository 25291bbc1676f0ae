//! One row for every cel, wherever it lies: a disc has few picture files and many cels.

use discdig_core::media::{Cell, Table};
use discdig_core::{Media, Node, Result, Scope, Survey, Surveyed, View, row};
use sha1::{Digest, Sha1};

use super::frame::CelFacts;
use super::layer::Pictures;

pub(super) struct Cels(Vec<Surveyed<Vec<Entry>>>);

pub(super) struct Entry {
    /// Of the rows as they are stored, so a sprite is found again under another palette or position.
    sha1: [u8; 20],
    offset: u64,
    size: [u32; 2],
    depth: u32,
    storage: String,
}

impl Survey for Cels {
    const SUBJECTS: &'static [&'static str] = &["cel", "imag"];
    const VIEWS: &'static [View] =
        &[View::new("cels", "every cel: the hash of its pixel data, its place, size, depth and flags")
            .noted()];

    type Summary = Vec<Entry>;

    fn summarise(node: &Node) -> Result<Option<Vec<Entry>>> {
        let mut entries = Vec::new();
        for frame in node.layer::<Pictures>().into_iter().flat_map(|pictures| &pictures.frames) {
            let Some(cel) = frame.cel() else { continue };
            let rows = cel.pixels.read(0, cel.stored_len()?.unwrap_or(cel.pixels.len()))?;
            entries.push(Entry {
                sha1: Sha1::digest(&rows).into(),
                offset: frame.offset,
                size: cel.size()?,
                depth: cel.kind.depth,
                storage: CelFacts::of(cel).storage(),
            });
        }
        Ok(Some(entries).filter(|entries| !entries.is_empty()))
    }

    fn merge(summaries: Vec<Surveyed<Vec<Entry>>>) -> Self {
        Self(summaries)
    }

    fn render(&self, _scope: &Scope, _view: &str) -> Result<Media> {
        let rows = self.0.iter().flat_map(|file| {
            file.summary.iter().map(|Entry { sha1, offset, size: [width, height], depth, storage }| {
                row![hex::encode(sha1), &file.path, Cell::Hex(*offset), *width, *height, *depth, storage]
            })
        });
        Ok(Table::new(["sha1", "path", "offset", "width", "height", "depth", "flags"], rows).into())
    }
}
