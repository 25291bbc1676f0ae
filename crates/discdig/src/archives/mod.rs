//! The archives that people keep images in, which open like folders.

mod sevenz;
mod spool;
mod zip;

use std::collections::BTreeMap;

use discdig_core::{Body, Child, Facts, Family, Layer, Node, Result, limits};
use serde::Serialize;

pub static FAMILY: Family = Family { formats: &[&zip::ZIP, &sevenz::SEVEN_Z], surveys: &[] };

/// An opened archive of either kind.
struct Archive {
    root: Vec<Child>,
    facts: ArchiveFacts,
}

#[derive(Serialize)]
struct ArchiveFacts {
    files: usize,
    unpacked_bytes: u64,
}

#[derive(Default)]
struct Folder {
    folders: BTreeMap<String, Folder>,
    files: Vec<Child>,
}

impl Folder {
    fn into_children(self) -> Vec<Child> {
        let folders =
            self.folders.into_iter().map(|(name, folder)| Child::folder(name, folder.into_children()));
        folders.chain(self.files).collect()
    }
}

impl Archive {
    /// From each entry's whole path, and its body unless it is a folder.
    fn from_entries(entries: impl Iterator<Item = Result<(String, Option<Body>)>>) -> Result<Box<dyn Layer>> {
        let (mut root, mut facts) = (Folder::default(), ArchiveFacts { files: 0, unpacked_bytes: 0 });
        for entry in entries {
            let (path, body) = entry?;
            let mut names: Vec<_> =
                path.split(['/', '\\']).filter(|name| !matches!(*name, "" | ".")).collect();
            limits::within("the depth of a path", names.len() as u64, limits::DEPTH)?;
            let file = body.map(|body| Child::new(names.pop().unwrap_or_default(), body));
            let folder = names
                .into_iter()
                .fold(&mut root, |folder, name| folder.folders.entry(name.to_owned()).or_default());
            if let Some(file) = file {
                facts.files += 1;
                facts.unpacked_bytes = facts.unpacked_bytes.saturating_add(file.body.size());
                folder.files.push(file);
            }
        }
        Ok(Box::new(Self { root: root.into_children(), facts }))
    }
}

impl Layer for Archive {
    fn facts(&self, _: &Node) -> Result<Facts> {
        Facts::of(&self.facts)
    }

    fn children(&self, _: &Node) -> Result<Vec<Child>> {
        Ok(self.root.clone())
    }
}
