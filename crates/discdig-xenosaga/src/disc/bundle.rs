//! A battle bundle: a count, the file's size, and the offset of each part.

use discdig_core::{
    Child, Data, Error, Evidence, Facts, Format, Holds, Layer, Node, Opening, ReadAt, Result, Span, SpanKind,
};
use serde::Serialize;

const HEADER: usize = 8;
/// Sound bundles begin right after the table, and those of models and stages after a little padding.
const MOST_PADDING: u64 = 64;

pub static BATTLE_BUNDLE: Format = Format {
    id: "battle-bundle",
    name: "Xenosaga battle bundle",
    holds: Holds::Anything,
    evidence: Evidence::Published(
        "the layout that Xenosaga1PythonExtractor documents; no real bundle was at hand",
    ),
    sniff: |probe| probe.has_extension("bin") && read_bounds(probe.head, probe.size).is_some(),
    open,
    ..Format::BASE
};

/// The offset of each part, and then the end of the last.
fn read_bounds(head: &[u8], size: u64) -> Option<Vec<u64>> {
    let table = head.bytes_at(HEADER, (head.le_u32_at(0).ok()? as usize).checked_mul(4)?).ok()?;
    if u64::from(head.le_u32_at(4).ok()?) != size {
        return None;
    }
    let offsets = table.as_chunks().0.iter().map(|offset| u64::from(u32::from_le_bytes(*offset)));
    let bounds: Vec<_> = offsets.chain([size]).collect();
    let padding = bounds[0].checked_sub((HEADER + table.len()) as u64)?;
    (padding < MOST_PADDING && bounds[0] < size && bounds.is_sorted()).then_some(bounds)
}

struct Bundle {
    data: Data,
    bounds: Vec<u64>,
}

fn open(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    let bounds = read_bounds(opening.probe.head, opening.data.len()).ok_or_else(Error::mismatch)?;
    Ok(Box::new(Bundle { data: opening.data.clone(), bounds }))
}

impl Bundle {
    /// The name, offset and length of each part that has bytes.
    fn parts(&self) -> impl Iterator<Item = (String, u64, u64)> {
        let filled = self.bounds.windows(2).enumerate().filter(|(_, pair)| pair[0] < pair[1]);
        filled.map(|(index, pair)| (format!("{index:03}"), pair[0], pair[1] - pair[0]))
    }
}

impl Layer for Bundle {
    fn facts(&self, _: &Node) -> Result<Facts> {
        #[derive(Serialize)]
        struct Counts {
            members: usize,
        }
        Facts::of(&Counts { members: self.bounds.len() - 1 })
    }

    fn children(&self, _: &Node) -> Result<Vec<Child>> {
        Ok(self
            .parts()
            .map(|(name, offset, len)| Child::file(name, self.data.clamped(offset, len)))
            .collect())
    }

    fn spans(&self, _: &Node) -> Result<Vec<Span>> {
        let parts = self.parts().map(|(name, offset, len)| Span::new(SpanKind::Content, name, offset, len));
        Ok(std::iter::once(Span::new(SpanKind::Structure, "table", 0, self.bounds[0])).chain(parts).collect())
    }
}
