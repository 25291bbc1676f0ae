//! The SHA-1 of every file.

use std::fmt;

use discdig_core::walk::{Job, Step, walk};
use discdig_core::{Data, Node, Result, Scope};
use serde::{Serialize, Serializer};
use sha1::Digest;

use super::Taking;

/// A SHA-1, which prints and serialises in hexadecimal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sha1(pub [u8; 20]);

impl Sha1 {
    /// The hash of `data`.
    pub fn of(data: &Data) -> Result<Self> {
        let mut hasher = sha1::Sha1::new();
        data.stream(|bytes| {
            hasher.update(bytes);
            Ok(())
        })?;
        Ok(Self(hasher.finalize().into()))
    }
}

impl fmt::Display for Sha1 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl std::str::FromStr for Sha1 {
    type Err = hex::FromHexError;

    fn from_str(digits: &str) -> Result<Self, Self::Err> {
        hex::FromHex::from_hex(digits).map(Self)
    }
}

impl Serialize for Sha1 {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// One line of a hash list. It prints as `<sha1> <size> <path>`.
#[derive(Clone, Debug, Serialize)]
pub struct Hashed {
    /// The hash.
    pub sha1: Sha1,
    /// How many bytes were hashed.
    pub size: u64,
    /// Whose they are.
    pub path: String,
}

impl Hashed {
    /// Puts a list into its published order: the lines, sorted as bytes.
    pub fn sort(list: &mut [Self]) {
        list.sort_by_cached_key(ToString::to_string);
    }
}

impl fmt::Display for Hashed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.sha1, self.size, self.path)
    }
}

/// Hashes the files under `scope`. One that cannot be read is left out, with a finding.
pub fn hash(scope: &Scope, taking: Taking) -> Result<Vec<Hashed>> {
    let mut list = walk(scope, &Hashing { scope, taking }, &true)?;
    Hashed::sort(&mut list);
    Ok(list)
}

struct Hashing<'a> {
    scope: &'a Scope,
    taking: Taking,
}

impl Job for Hashing<'_> {
    /// Whether the node is a root.
    type State = bool;
    type Output = Hashed;

    fn enter(&self, node: &Node, &is_root: &bool) -> Result<Step<bool, Hashed>> {
        let (takes, descends) = self.taking.decide(self.scope, node, is_root);
        let hash = || {
            let data = self.taking.bytes_of(node)?;
            Ok(Hashed {
                sha1: Sha1::of(&data)?,
                size: data.len(),
                path: self.scope.relative(node.address()).to_owned(),
            })
        };
        Ok(Step {
            output: if takes { node.salvage(hash())? } else { None },
            descend: descends.then_some(false),
        })
    }
}
