//! Several ranges read as one.

use std::ops::Range;

use super::{Data, Source};
use crate::Result;

struct Joined {
    parts: Vec<Data>,
    ends: Vec<u64>,
}

pub(super) fn join(mut parts: Vec<Data>) -> Data {
    parts.retain(|part| !part.is_empty());
    if parts.len() <= 1 {
        return parts.pop().unwrap_or_default();
    }
    let mut end = 0u64;
    let ends = parts.iter().map(|part| {
        end = end.saturating_add(part.len());
        end
    });
    Data::new(Joined { ends: ends.collect(), parts })
}

impl Joined {
    fn pieces(&self, range: Range<u64>) -> impl Iterator<Item = Data> {
        let first = self.ends.partition_point(|&end| end <= range.start);
        self.parts[first..].iter().zip(&self.ends[first..]).map_while(move |(part, &end)| {
            let start = end - part.len();
            let from = range.start.max(start);
            (from < range.end).then(|| part.clamped(from - start, range.end - from))
        })
    }
}

impl Source for Joined {
    fn size(&self) -> u64 {
        self.ends.last().copied().unwrap_or(0)
    }

    fn read_at(&self, offset: u64, mut buffer: &mut [u8]) -> Result<()> {
        for piece in self.pieces(offset..offset + buffer.len() as u64) {
            let (now, later) = buffer.split_at_mut(piece.len() as usize);
            piece.read_into(0, now)?;
            buffer = later;
        }
        Ok(())
    }

    fn backing(&self, range: Range<u64>) -> Vec<Data> {
        self.pieces(range).collect()
    }
}
