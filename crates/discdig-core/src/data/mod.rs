//! Views of bytes that are read only when they are needed.

mod decoded;
mod joined;
mod reader;

use std::borrow::Cow;
use std::fs::File;
use std::ops::Range;
use std::sync::Arc;
use std::{fmt, io};

pub use decoded::{Decoder, without_pool};
pub use reader::Reader;

use crate::{Error, Result, limits};

/// How many bytes a job reads at a time from a node that may be large.
pub const STRIDE: u64 = 1 << 20;

/// Anything that can be read at an offset, from many threads. [`Data`] checks the range of every call.
pub trait Source: Send + Sync {
    /// How many bytes there are.
    fn size(&self) -> u64;

    /// Fills `buffer` from `offset`.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()>;

    /// Fills a short `buffer` from the start, decoding no more than that if it can.
    fn read_head(&self, buffer: &mut [u8]) -> Result<()> {
        self.read_at(0, buffer)
    }

    /// All the bytes, if they are in memory.
    fn in_memory(&self) -> Option<&[u8]> {
        None
    }

    /// The host file that holds exactly these bytes, which the host can then copy by itself.
    fn host_file(&self) -> Option<&File> {
        None
    }

    /// The data that `range` is a plain view of, in order; nothing if this source makes its own bytes.
    fn backing(&self, _range: Range<u64>) -> Vec<Data> {
        Vec::new()
    }

    /// Whether `range`, having been read, failed a checksum of the carrier's. Such bytes are still given.
    fn is_doubtful(&self, range: Range<u64>) -> bool {
        self.backing(range).iter().any(Data::is_doubtful)
    }
}

impl Source for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        buffer.copy_from_slice(&self[offset as usize..][..buffer.len()]);
        Ok(())
    }

    fn in_memory(&self) -> Option<&[u8]> {
        Some(self)
    }
}

/// A range of a [`Source`]. It is cheap to clone and to slice, and no read can leave it.
#[derive(Clone)]
pub struct Data {
    source: Arc<dyn Source>,
    start: u64,
    len: u64,
}

impl Data {
    /// All of `source`.
    pub fn new(source: impl Source + 'static) -> Self {
        Self::shared(Arc::new(source))
    }

    /// All of a source that is used in other ways too.
    pub fn shared(source: Arc<dyn Source>) -> Self {
        Self { len: source.size(), source, start: 0 }
    }

    /// `parts` end to end: a file in several extents, or a payload without its framing.
    pub fn joined(parts: impl IntoIterator<Item = Data>) -> Self {
        joined::join(parts.into_iter().collect())
    }

    /// The output of `decoder`, decoded a block at a time through a bounded cache.
    pub fn decoded(decoder: impl Decoder + 'static) -> Self {
        Self::new(decoded::Cache::new(decoder))
    }

    /// `size` bytes that can only be decoded all at once, which happens at the first read.
    pub fn lazy(size: u64, decode: impl Fn() -> Result<Vec<u8>> + Send + Sync + 'static) -> Self {
        Self::decoded(decoded::Whole { size, decode })
    }

    /// How many bytes there are.
    pub fn len(&self) -> u64 {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The `len` bytes at `offset`, which must all be there.
    pub fn slice(&self, offset: u64, len: u64) -> Result<Self> {
        self.require(offset, len).map(|()| self.clamped(offset, len))
    }

    /// As many of the `len` bytes at `offset` as are there.
    #[must_use]
    pub fn clamped(&self, offset: u64, len: u64) -> Self {
        let offset = offset.min(self.len);
        Self { source: self.source.clone(), start: self.start + offset, len: len.min(self.len - offset) }
    }

    /// Everything from `offset` on.
    #[must_use]
    pub fn tail(&self, offset: u64) -> Self {
        self.clamped(offset, u64::MAX)
    }

    /// Fills `buffer` from `offset`.
    pub fn read_into(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        self.require(offset, buffer.len() as u64)?;
        if buffer.is_empty() { Ok(()) } else { self.source.read_at(self.start + offset, buffer) }
    }

    /// The `N` bytes at `offset`: a header or a record.
    pub fn array<const N: usize>(&self, offset: u64) -> Result<[u8; N]> {
        let mut array = [0; N];
        self.read_into(offset, &mut array).map(|()| array)
    }

    /// The `len` bytes at `offset`. The length is checked before anything is allocated.
    pub fn read(&self, offset: u64, len: u64) -> Result<Cow<'_, [u8]>> {
        self.require(offset, len)?;
        if let Some(bytes) = self.source.in_memory() {
            return Ok(bytes[(self.start + offset) as usize..][..len as usize].into());
        }
        let mut bytes = vec![0; limits::within("the size of one read", len, limits::IN_MEMORY)?];
        self.read_into(offset, &mut bytes)?;
        Ok(bytes.into())
    }

    /// As many of the `len` bytes at `offset` as are there.
    pub fn read_up_to(&self, offset: u64, len: u64) -> Result<Cow<'_, [u8]>> {
        let offset = offset.min(self.len);
        self.read(offset, len.min(self.len - offset))
    }

    /// All the bytes, up to [`limits::IN_MEMORY`].
    pub fn read_all(&self) -> Result<Cow<'_, [u8]>> {
        self.read(0, self.len)
    }

    /// The first `len` bytes or fewer, unwrapping no more than that.
    pub fn head(&self, len: usize) -> Result<Vec<u8>> {
        let mut head = vec![0; self.len.min(len as u64) as usize];
        match self.start {
            0 if !head.is_empty() => self.source.read_head(&mut head)?,
            _ => self.read_into(0, &mut head)?,
        }
        Ok(head)
    }

    /// Passes all the bytes to `each`, a [`STRIDE`] at a time.
    pub fn stream(&self, each: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.each_stride(each)
    }

    /// Writes all the bytes to `sink`. An error in reading them travels inside the [`io::Error`].
    pub fn write_to(&self, sink: &mut (impl io::Write + ?Sized)) -> io::Result<()> {
        self.each_stride(|bytes| sink.write_all(bytes))
    }

    fn each_stride<E: From<Error>>(&self, mut each: impl FnMut(&[u8]) -> Result<(), E>) -> Result<(), E> {
        let mut buffer = vec![0; self.len.min(STRIDE) as usize];
        self.strides().try_for_each(|stride| {
            let buffer = &mut buffer[..(stride.end - stride.start) as usize];
            self.read_into(stride.start, buffer)?;
            each(buffer)
        })
    }

    /// The ranges that cut it into [`STRIDE`]s.
    pub fn strides(&self) -> impl Iterator<Item = Range<u64>> + use<> {
        let len = self.len;
        (0..len.div_ceil(STRIDE)).map(move |index| index * STRIDE..len.min((index + 1) * STRIDE))
    }

    /// An [`io::Read`] and [`io::Seek`], for libraries that want one.
    pub fn reader(&self) -> Reader {
        Reader::new(self.clone())
    }

    /// The host file that holds these bytes in one piece, and their offset in it.
    pub fn host_file(&self) -> Option<(&File, u64)> {
        self.source.host_file().map(|file| (file, self.start))
    }

    /// The data that this is a plain view of, in order; nothing if it comes straight from its source.
    pub fn backing(&self) -> Vec<Data> {
        self.source.backing(self.start..self.start + self.len)
    }

    /// Whether some of these bytes, having been read, failed a checksum of the carrier's.
    pub fn is_doubtful(&self) -> bool {
        !self.is_empty() && self.source.is_doubtful(self.start..self.start + self.len)
    }

    /// Where these bytes lie in `outer`, in order. Empty if they are decoded, or lie elsewhere.
    pub fn extents_in(&self, outer: &Data) -> Vec<Range<u64>> {
        if !std::ptr::addr_eq(Arc::as_ptr(&self.source), Arc::as_ptr(&outer.source)) {
            return self.backing().iter().flat_map(|part| part.extents_in(outer)).collect();
        }
        let start = self.start.checked_sub(outer.start).filter(|start| start + self.len <= outer.len);
        start.map(|start| start..start + self.len).into_iter().collect()
    }

    fn require(&self, offset: u64, len: u64) -> Result<()> {
        match offset.checked_add(len) {
            Some(end) if end <= self.len => Ok(()),
            _ => Err(Error::truncated(offset, len, self.len)),
        }
    }
}

impl From<Vec<u8>> for Data {
    fn from(bytes: Vec<u8>) -> Self {
        Self::new(bytes)
    }
}

impl Default for Data {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl fmt::Debug for Data {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Data({:#x}+{:#x})", self.start, self.len)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_read_leaves_its_range() {
        let data = Data::from(b"0123456789".to_vec()).slice(2, 4).unwrap();
        assert_eq!(&*data.read_all().unwrap(), b"2345");
        assert_eq!(&*data.read_up_to(3, 9).unwrap(), b"5");
        assert_eq!(data.read(3, 2).unwrap_err().offset(), Some(3));
        assert!(data.slice(u64::MAX, 2).is_err());
    }

    #[test]
    fn joined_data_reads_across_parts_and_knows_where_they_lie() {
        let disc = Data::from(b"0123456789".to_vec());
        let file = Data::joined([disc.clamped(6, 3), disc.clamped(0, 0), disc.clamped(1, 3)]);
        let member = file.clamped(1, 4);
        assert_eq!(&*member.read_all().unwrap(), b"7812");
        assert_eq!(member.extents_in(&disc), [7..9, 1..3]);
        assert_eq!(Data::lazy(1, || Ok(vec![0])).extents_in(&disc), []);
    }

    #[test]
    fn a_decoder_that_gives_the_wrong_size_is_damage() {
        assert_eq!(Data::lazy(3, || Ok(vec![1, 2, 3])).array::<2>(1).unwrap(), [2, 3]);
        assert!(Data::lazy(3, || Ok(vec![1])).read_all().is_err());
    }
}
