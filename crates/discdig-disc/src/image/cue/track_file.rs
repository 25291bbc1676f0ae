//! A file that a cue sheet beside it names. In a folder it is left to the sheet, so that no disc is examined twice.

use std::collections::HashMap;

use discdig_core::{Error, Evidence, Facts, Format, Layer, Node, Opening, Result};
use serde::Serialize;

use super::{LARGEST_SHEET, names, sheet};
use crate::image::sector;

pub static TRACK_FILE: Format = Format {
    id: "cd-file",
    name: "tracks of the cue sheet beside it",
    evidence: Evidence::Published("a cue sheet in the same folder names it"),
    sniff: |probe| {
        let is_usual =
            || ["bin", "img", "iso", "raw", "wav", "aif", "aiff"].iter().any(|own| probe.has_extension(own));
        probe.outer.is_none() && (sector::has_sync(probe.head) || is_usual())
    },
    open,
    ..Format::BASE
};

#[derive(Serialize)]
struct TrackFile {
    cue_sheet: String,
}

/// The name of the sheet that claims each file of a folder, by the file's address.
struct Claims(HashMap<String, String>);

fn open(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    let node = opening.node;
    let folder = node.parent().filter(|_| !node.is_given()).ok_or_else(Error::mismatch)?;
    let claims = folder.memo(|| Ok(claims(folder)))?;
    let cue_sheet = claims.0.get(node.address()).ok_or_else(Error::mismatch)?.clone();
    Ok(Box::new(TrackFile { cue_sheet }))
}

fn claims(folder: &Node) -> Claims {
    let entries =
        folder.entries().unwrap_or_default().iter().filter(|entry| entry.body.size() <= LARGEST_SHEET);
    let names =
        entries.map(|entry| entry.name.as_str()).filter(|name| name.to_ascii_lowercase().ends_with(".cue"));
    let claimed_by = |name: &str| {
        let node = folder.child(name).ok()??;
        let sheet = sheet::parse(&node.data().ok()?.read_all().ok()?).ok()?;
        let files = names::find_all(&sheet, &node).into_iter().filter_map(|found| found.file);
        Some(files.map(|file| (file.address().to_owned(), name.to_owned())).collect::<Vec<_>>())
    };
    Claims(names.filter_map(claimed_by).flatten().collect())
}

impl Layer for TrackFile {
    fn facts(&self, _: &Node) -> Result<Facts> {
        Facts::of(self)
    }
}
