//! Bounds on what one node may ask for. All lie well above any real disc.

use crate::{Error, Result};

/// How deep nodes may nest, folders included.
pub const DEPTH: u64 = 64;
/// How many formats may stack on one node.
pub const LAYERS: u64 = 8;
/// How many children one node may have.
pub const CHILDREN: u64 = 1 << 20;
/// The most bytes that are read or decoded into one buffer.
pub const IN_MEMORY: u64 = 256 << 20;
/// The most pixels in one picture.
pub const PIXELS: u64 = 1 << 26;
/// How many times its own size a file's members may add up to, at any depth, beyond [`FREE_EXPANSION`].
pub const EXPANSION: u64 = 1024;
/// What the members of any file may add up to, however small it is.
pub const FREE_EXPANSION: u64 = 64 << 20;
/// How many findings of one id are kept for one node.
pub const FINDINGS_OF_A_KIND: usize = 100;

/// Returns `value` as a size that may be allocated, or refuses it when it is past `limit`.
pub fn within(what: &'static str, value: u64, limit: u64) -> Result<usize> {
    usize::try_from(value).ok().filter(|_| value <= limit).ok_or_else(|| Error::limit(what, value, limit))
}
