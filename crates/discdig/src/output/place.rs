//! Where a node's files go.

use std::sync::Arc;

use discdig_core::{Node, Result};

use super::names::{Names, portable};

/// A folder inside the output, with the names of the nodes that go into it.
#[derive(Clone, Default)]
pub struct Place {
    /// Empty, or ends in `/`.
    folder: String,
    names: Option<Arc<Names>>,
}

impl Place {
    /// The folder at `path`, for the roots of a job.
    pub fn at(path: &str) -> Self {
        Self {
            folder: path
                .split('/')
                .filter(|part| !part.is_empty())
                .map(|part| portable(part) + "/")
                .collect(),
            names: None,
        }
    }

    /// Whether it is for the roots of a job.
    pub fn is_top(&self) -> bool {
        self.names.is_none()
    }

    /// The path of something with this name, which may have folders in it.
    pub fn path_of(&self, name: &str) -> String {
        self.folder.clone() + &name.split('/').map(portable).collect::<Vec<_>>().join("/")
    }

    /// The path of `node` under its own name.
    pub fn path(&self, node: &Node) -> String {
        self.folder.clone() + &self.name(node)
    }

    /// The path of `node` with `extension` added to its name or, if it `replaces` it, in place of its own.
    pub fn extended(&self, node: &Node, extension: &str, replaces: bool) -> String {
        let name = self.name(node);
        let stem = name
            .rsplit_once('.')
            .filter(|(stem, _)| replaces && !stem.is_empty())
            .map_or(&*name, |(stem, _)| stem);
        // `Foo.class` may become `Foo.class`: a node does not collide with itself.
        let plain = format!("{stem}.{extension}");
        let siblings = self.names.as_ref().filter(|_| plain != name);
        let name = siblings.map_or(plain, |names| names.extended(stem, extension));
        self.folder.clone() + &name
    }

    /// The place for the children of `node`: this folder for a root disc or folder, else the one at `path`.
    pub fn inside(&self, node: &Node, path: String) -> Result<Self> {
        let folder = if self.is_top() && node.holds_files() { self.folder.clone() } else { path + "/" };
        Ok(Self { folder, names: Some(Arc::new(Names::of(node.entries()?))) })
    }

    /// This folder's own path.
    pub fn folder(&self) -> &str {
        self.folder.trim_end_matches('/')
    }

    fn name(&self, node: &Node) -> String {
        self.names
            .as_ref()
            .and_then(|names| names.get(node.index()))
            .map_or_else(|| portable(node.name()), str::to_owned)
    }
}
