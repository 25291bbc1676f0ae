//! What a node holds.

use discdig_core::walk::{Job, Step, walk};
use discdig_core::{Node, Result, Scope};
use serde::Serialize;

/// How far a listing goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Depth {
    /// The children only.
    #[default]
    Children,
    /// Into folders.
    Folders,
    /// Into folders and containers.
    Members,
}

/// One line of a listing.
#[derive(Clone, Debug, Serialize)]
pub struct Entry {
    /// Its path.
    pub path: String,
    /// Its innermost format: `folder` for a folder, and `None` if it is unknown or was not looked for.
    pub format: Option<&'static str>,
    /// Its stored length.
    pub size: u64,
    /// The first sector of each copy, on a disc.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sectors: Vec<u64>,
    /// The type or id that its container gives it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
}

impl Entry {
    /// The `format` of a folder.
    pub const FOLDER: &str = "folder";

    /// The entry for `node`. Unless it is to `recognise` it, no byte of it is read.
    pub fn of(scope: &Scope, node: &Node, recognise: bool) -> Self {
        Self {
            path: scope.relative(node.address()).to_owned(),
            format: if node.is_folder() {
                Some(Self::FOLDER)
            } else {
                recognise.then(|| node.format()).flatten().map(|format| format.id)
            },
            size: node.size(),
            sectors: node.entry().sectors.clone(),
            tag: node.entry().tag.clone(),
        }
    }
}

/// Lists what the roots hold, in stored order. A file that holds nothing is listed itself, and `--only`
/// looks at any depth.
pub fn list(scope: &Scope, depth: Depth, recognise: bool) -> Result<Vec<Entry>> {
    walk(scope, &Listing { scope, depth, recognise }, &true)
}

struct Listing<'a> {
    scope: &'a Scope,
    depth: Depth,
    recognise: bool,
}

impl Job for Listing<'_> {
    /// Whether the node is a root.
    type State = bool;
    type Output = Entry;

    fn enter(&self, node: &Node, &is_root: &bool) -> Result<Step<bool, Entry>> {
        let is_searching = self.scope.only().is_some();
        let stands_for_children =
            is_root && !is_searching && (node.holds_files() || !node.entries()?.is_empty());
        let is_listed = !stands_for_children && self.scope.keeps(node);
        let descends = match self.depth {
            _ if is_root || is_searching => true,
            Depth::Children => false,
            Depth::Folders => node.is_folder(),
            Depth::Members => true,
        };
        Ok(Step {
            output: is_listed.then(|| Entry::of(self.scope, node, self.recognise)),
            descend: descends.then_some(false),
        })
    }
}
