//! The commands of the program, as functions. No job knows a format.
//!
//! Each takes a [`Scope`]. What goes wrong with one node becomes a finding, which
//! [`Scope::findings`] gives afterwards; an error means that the job could not be done.

mod both;
mod convert;
pub mod diff;
mod extract;
mod formats;
pub mod grep;
mod hash;
mod info;
mod inventory;
mod list;
pub mod map;
pub mod report;
mod verify;

pub use both::Both;
pub use convert::{Asset, Convert, Keeper, convert, write_media};
use discdig_core::{Data, Node, Result, Scope};
pub use extract::{Extracted, extract};
pub use formats::{FormatInfo, ViewInfo, formats};
pub use hash::{Hashed, Sha1, hash};
pub use info::{Info, info};
pub use inventory::{Inventory, Level, PayloadRecord, Record};
pub use list::{Depth, Entry, list};
pub use map::{Map, map};
pub use verify::{Verdict, examine, verify};

/// Which bytes `extract` and `hash` take.
#[derive(Clone, Copy, Debug, Default)]
pub struct Taking {
    /// Members of containers too, at any depth.
    pub deep: bool,
    /// With compressing wrappers undone.
    pub unpack: bool,
}

impl Taking {
    /// The bytes of `node`: as stored, or unpacked.
    pub fn bytes_of(self, node: &Node) -> Result<Data> {
        if self.unpack { node.unpacked() } else { node.data().cloned() }
    }

    /// Whether `node` is taken, and whether what it holds is looked at. A root disc stands for its files.
    fn decide(self, scope: &Scope, node: &Node, is_root: bool) -> (bool, bool) {
        if node.is_folder() || is_root && node.holds_files() {
            return (false, true);
        }
        let is_kept = scope.keeps(node);
        (is_kept, self.deep || !is_kept)
    }
}
