//! A record of every node, with its hashes: what the report lists and the catalogue stores.

use discdig_core::walk::{Job, Step};
use discdig_core::{Node, Result, Scope};
use serde::Serialize;

use super::Sha1;

/// Where a node stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// A folder, or a root that stands for its files.
    Folder,
    /// A file of a disc or of the host.
    File,
    /// Something inside a file.
    Member,
}

/// One node.
#[derive(Clone, Debug, Serialize)]
pub struct Record {
    /// Its path.
    pub path: String,
    /// Where it stands.
    pub level: Level,
    /// How many nodes lie between it and its root; 0 for the root.
    pub depth: u32,
    /// Its innermost format.
    pub format: Option<&'static str>,
    /// Its stored length.
    pub size: u64,
    /// The hash of its stored bytes, if it has any and they can be read.
    pub sha1: Option<Sha1>,
    /// For a member that is stored plainly, its offset in its container's content.
    pub offset: Option<u64>,
    /// The type or id that its container gives it.
    pub tag: Option<String>,
    /// Its first four bytes, in hexadecimal.
    pub head: String,
    /// Its film and sound data, without framing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub payloads: Vec<PayloadRecord>,
}

/// One payload of a [`Record`].
#[derive(Clone, Debug, Serialize)]
pub struct PayloadRecord {
    /// Its name within the file.
    pub name: String,
    /// Its length.
    pub size: u64,
    /// Its hash.
    pub sha1: Sha1,
}

/// The job that gives a [`Record`] for each node, at any depth.
pub struct Inventory<'a>(pub &'a Scope);

impl Inventory<'_> {
    /// The state to start from: the depth and level of a root file.
    pub const START: (u32, Level) = (0, Level::File);
}

impl Job for Inventory<'_> {
    type State = (u32, Level);
    type Output = Record;

    fn enter(&self, node: &Node, &(depth, level): &(u32, Level)) -> Result<Step<(u32, Level), Record>> {
        let is_folder = node.is_folder() || depth == 0 && node.holds_files();
        let mut record = Record {
            path: self.0.relative(node.address()).to_owned(),
            level: if is_folder { Level::Folder } else { level },
            depth,
            format: node.format().map(|format| format.id),
            size: node.size(),
            sha1: None,
            offset: None,
            tag: node.entry().tag.clone(),
            head: String::new(),
            payloads: Vec::new(),
        };
        let is_kept = self.0.keeps(node);
        if is_kept && !is_folder {
            node.salvage(read(node, &mut record))?;
        }
        let inner = if is_folder { level } else { Level::Member };
        Ok(Step { output: (is_kept || is_folder).then_some(record), descend: Some((depth + 1, inner)) })
    }
}

fn read(node: &Node, record: &mut Record) -> Result<()> {
    let data = node.data()?;
    if let Some(container) = node.container().filter(|_| record.level == Level::Member) {
        record.offset = data.extents_in(&container.content()?).first().map(|extent| extent.start);
    }
    record.head = hex::encode(data.head(4)?);
    record.sha1 = Some(Sha1::of(data)?);
    for payload in node.payloads()? {
        record.payloads.push(PayloadRecord {
            sha1: Sha1::of(&payload.data)?,
            size: payload.data.len(),
            name: payload.name,
        });
    }
    Ok(())
}
