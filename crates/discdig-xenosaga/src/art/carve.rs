//! Finds the models and sheets inside files that are not read otherwise, such as effects and minigame archives.

use discdig_core::{Child, Node, Result};
use memchr::memmem;

/// No file of the disc that holds a sheet is larger.
const LARGEST_HOST: u64 = 16 << 20;
const ALIGNMENT: usize = 16;
const CONTAINERS: [&str; 4] = ["xenosaga", "scene-archive", "battle-bundle", "arx"];

/// What begins with `magic` and has a length by `measure`, named by its offset and `extension`.
pub fn carve(
    node: &Node,
    magic: &[u8],
    extension: &str,
    measure: fn(&[u8]) -> Option<usize>,
) -> Result<Vec<Child>> {
    // The files of other discs are spared the search.
    let is_ours = |node: &Node| CONTAINERS.iter().any(|id| node.is(id));
    let data = node.content()?;
    if data.len() > LARGEST_HOST || !node.container().is_none_or(is_ours) {
        return Ok(Vec::new());
    }
    let bytes = data.read_all()?;
    let starts: Vec<_> =
        memmem::find_iter(&bytes, magic).filter(|&at| at > 0 && at % ALIGNMENT == 0).collect();
    // Each is measured no further than the next mark, so that false ones cannot make the search slow.
    let limits = starts.iter().copied().skip(1).chain([bytes.len()]);
    let child = |(&start, limit): (&usize, usize)| {
        let len = measure(&bytes[start..limit])?;
        Some(Child::file(format!("{start:08X}.{extension}"), data.clamped(start as u64, len as u64)))
    };
    Ok(starts.iter().zip(limits).filter_map(child).collect())
}
