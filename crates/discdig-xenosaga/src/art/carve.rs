//! Finds the models and sheets inside files that are not read otherwise, such as effects and minigame archives.

use discdig_core::{Child, Node, Result};
use memchr::memmem;

use super::{lex, xtx};

/// No file of the disc that holds a sheet is larger.
const LARGEST_HOST: u64 = 16 << 20;
const ALIGNMENT: usize = 16;
const CONTAINERS: [&str; 4] = ["xenosaga", "scene-archive", "battle-bundle", "arx"];

pub fn carve(node: &Node) -> Result<Vec<Child>> {
    // The files of other discs are spared the search.
    let is_ours = |node: &Node| CONTAINERS.iter().any(|id| node.is(id));
    let data = node.content()?;
    if data.len() > LARGEST_HOST || !node.container().is_none_or(is_ours) {
        return Ok(Vec::new());
    }
    let bytes = data.read_all()?;
    let starts = [lex::MAGIC, xtx::MAGIC].map(|magic| memmem::find_iter(&bytes, magic));
    let mut starts: Vec<_> =
        starts.into_iter().flatten().filter(|&at| at > 0 && at % ALIGNMENT == 0).collect();
    starts.sort_unstable();
    let (mut children, mut end) = (Vec::new(), 0);
    for (index, &start) in starts.iter().enumerate() {
        if start < end {
            continue;
        }
        // A model is measured no further than the next mark, so that false ones cannot make the search slow.
        let model = &bytes[start..starts.get(index + 1).copied().unwrap_or(bytes.len())];
        let found = lex::measure(model).map(|len| (len, "lex"));
        if let Some((len, extension)) = found.or_else(|| Some((xtx::measure(&bytes[start..])?, "xtx"))) {
            children.push(Child::file(
                format!("{start:08X}.{extension}"),
                data.clamped(start as u64, len as u64),
            ));
            end = start + len;
        }
    }
    Ok(children)
}
