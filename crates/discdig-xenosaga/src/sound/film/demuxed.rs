//! The payloads of one stream's packets, read as one.
//!
//! [`Data::joined`] would read each packet by itself. This reads neighbours together, framing and all.

use std::ops::Range;

use discdig_core::data::Source;
use discdig_core::{Data, Result};

use super::WINDOW;

/// Framing up to this long is cheaper to read than to step over.
const SHORT_GAP: u64 = 256;

pub struct Demuxed {
    file: Data,
    pieces: Vec<Piece>,
}

struct Piece {
    /// Where it begins in the file.
    offset: u64,
    /// Where it ends in the stream.
    end: u64,
}

impl Demuxed {
    pub fn new(file: &Data) -> Self {
        Self { file: file.clone(), pieces: Vec::new() }
    }

    /// Adds a range of the file, which lies after all the others.
    pub fn push(&mut self, range: Range<u64>) {
        self.pieces.push(Piece { offset: range.start, end: self.size() + (range.end - range.start) });
    }

    /// The ranges of the file that hold `range` of the stream.
    fn extents(&self, range: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        let first = self.pieces.partition_point(|piece| piece.end <= range.start);
        let mut start = first.checked_sub(1).map_or(0, |before| self.pieces[before].end);
        self.pieces[first..].iter().map_while(move |piece| {
            let start = std::mem::replace(&mut start, piece.end);
            let in_file = |position| piece.offset + (position - start);
            (start < range.end).then(|| in_file(start.max(range.start))..in_file(piece.end.min(range.end)))
        })
    }
}

impl Source for Demuxed {
    fn size(&self) -> u64 {
        self.pieces.last().map_or(0, |last| last.end)
    }

    fn read_at(&self, offset: u64, mut buffer: &mut [u8]) -> Result<()> {
        let extents: Vec<_> = self.extents(offset..offset + buffer.len() as u64).collect();
        let mut scratch = Vec::new();
        for run in
            extents.chunk_by(|a, b| b.start - a.end <= SHORT_GAP && a.start / WINDOW == b.start / WINDOW)
        {
            let (start, len) = (run[0].start, (run[run.len() - 1].end - run[0].start) as usize);
            scratch.resize(len.max(scratch.len()), 0);
            self.file.read_into(start, &mut scratch[..len])?;
            for extent in run {
                let bytes = &scratch[(extent.start - start) as usize..(extent.end - start) as usize];
                let (now, later) = buffer.split_at_mut(bytes.len());
                now.copy_from_slice(bytes);
                buffer = later;
            }
        }
        Ok(())
    }
}
