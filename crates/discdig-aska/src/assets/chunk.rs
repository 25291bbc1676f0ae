//! The chunks that textures, models and sound banks are made of.

use std::ops::Range;

use discdig_core::{Data, Error, ReadAt, Result, Span, SpanKind, text};

pub(super) const HEADER: u64 = 16;

#[derive(Clone, Copy, Debug)]
pub(super) struct Chunk {
    pub tag: [u8; 4],
    pub offset: u64,
    /// With its header.
    pub size: u64,
    /// Where its next sibling begins. Its children reach this far, whatever its size says.
    pub end: u64,
}

impl Chunk {
    fn read(file: &Data, offset: u64, limit: u64) -> Result<Self> {
        let header: [u8; HEADER as usize] = file.array(offset)?;
        let (tag, size) = (header.array_at::<4>(0)?, u64::from(header.be_u32_at(4)?));
        let step = match header.be_u32_at(12)? {
            0 => size,
            step => step.into(),
        };
        if step < HEADER || !tag.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_ ".contains(byte)) {
            return Err(Error::damaged(offset, "no chunk begins where the one before it ends"));
        }
        if offset + size.min(step) > limit {
            let message = format!("the chunk `{}` runs past the end of what holds it", text::ascii(&tag));
            return Err(Error::damaged(offset, message));
        }
        Ok(Self { tag, offset, size, end: limit.min(offset + step) })
    }

    /// All its bytes, from its header to its next sibling.
    pub fn data(&self, file: &Data) -> Data {
        file.clamped(self.offset, self.end - self.offset)
    }

    /// Its first `N` bytes, which must be its own.
    pub fn head<const N: usize>(&self, file: &Data) -> Result<[u8; N]> {
        self.data(file).array(0).map_err(|error| error.shifted(self.offset))
    }

    pub fn span(&self, kind: SpanKind) -> Span {
        Span::new(kind, text::ascii(&self.tag), self.offset, self.end - self.offset)
    }

    /// Its children, which begin `usual` bytes into it or else wherever a search finds them.
    pub fn children(&self, file: &Data, usual: u64) -> Result<Vec<Self>> {
        self.children_from(file, usual).or_else(|error| self.search(file).ok_or(error))
    }

    /// The first row of chunks that fills it to its end.
    pub fn search(&self, file: &Data) -> Option<Vec<Self>> {
        let rows = (HEADER..=0x210).step_by(16).filter_map(|start| self.children_from(file, start).ok());
        rows.into_iter().find(|children| !children.is_empty())
    }

    fn children_from(&self, file: &Data, start: u64) -> Result<Vec<Self>> {
        chunks(file, self.offset + start..self.end).collect()
    }
}

/// The siblings in `range`, up to `eof_` or the first that cannot be followed.
pub(super) fn chunks(file: &Data, range: Range<u64>) -> impl Iterator<Item = Result<Chunk>> {
    let mut next = Some(range.start);
    std::iter::from_fn(move || {
        let offset = next.take().filter(|offset| offset + HEADER <= range.end)?;
        let chunk = Chunk::read(file, offset, range.end);
        next = chunk.as_ref().ok().filter(|chunk| chunk.tag != *b"eof_").map(|chunk| chunk.end);
        Some(chunk)
    })
}
