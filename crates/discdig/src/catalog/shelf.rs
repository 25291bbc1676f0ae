//! Finds the disc images among a user's folders.

use std::fs;
use std::path::{Path, PathBuf};

use discdig_core::{Error, Node, Result};

use crate::{Options, host};

/// Every file under `path`, in order. As everywhere, a link to a folder is not followed.
pub(super) fn files(path: &Path) -> Result<Vec<PathBuf>> {
    let unreadable = |error| Error::input(error).in_path(&path.to_string_lossy());
    let mut entries =
        fs::read_dir(path).and_then(Iterator::collect::<std::io::Result<Vec<_>>>).map_err(unreadable)?;
    entries.sort_by_key(fs::DirEntry::file_name);
    let mut found = Vec::new();
    for entry in entries {
        if entry.file_type().map_err(unreadable)?.is_dir() {
            found.extend(files(&entry.path())?);
        } else if entry.path().is_file() {
            found.push(entry.path());
        }
    }
    Ok(found)
}

/// The images in one host file.
pub(super) struct Candidate {
    pub path: PathBuf,
    /// Their paths inside it: one that is empty, unless it is an archive.
    pub members: Vec<String>,
    /// The largest one's user area.
    pub bytes: u64,
}

/// Those of `files` that hold a disc. Each is recognised as an entry of its folder, where a track that a cue
/// sheet names is no disc of its own.
pub(super) fn candidates(options: &Options, files: &[PathBuf]) -> Result<Vec<Candidate>> {
    let mut found = Vec::new();
    for siblings in files.chunk_by(|a, b| a.parent() == b.parent()) {
        let folder = options.open(siblings[0].parent())?;
        for path in siblings {
            let node = path
                .file_name()
                .map(|name| folder.roots()[0].child(host::name_of(name).as_str()))
                .transpose()?;
            found.extend(node.flatten().and_then(|node| candidate(path, &node)));
        }
    }
    Ok(found)
}

/// The discs that `node` is or, as an archive, holds.
pub(super) fn candidate(path: &Path, node: &Node) -> Option<Candidate> {
    let mut discs = Vec::new();
    gather(node, &mut discs);
    let member = |disc: &Node| disc.address()[node.address().len()..].trim_start_matches('/').to_owned();
    let bytes = discs.iter().map(|disc| disc.content().map_or(0, |content| content.len())).max()?;
    Some(Candidate { path: path.to_owned(), members: discs.iter().map(member).collect(), bytes })
}

fn gather(node: &Node, discs: &mut Vec<Node>) {
    let is_broken = node.failure().is_some() && node.holds_files();
    if is_broken || node.is_disc() {
        discs.push(node.clone());
    } else if node.holds_files() {
        node.children().into_iter().flatten().for_each(|child| gather(&child, discs));
    }
}
