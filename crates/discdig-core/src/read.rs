//! Checked reads from a slice of bytes, by offset or through a cursor.

use crate::{Error, Result};

macro_rules! numbers {
    ($define:ident) => {
        $define! {
            u8 u8_at u8 from_be_bytes, i8 i8_at i8 from_be_bytes,
            be_u16 be_u16_at u16 from_be_bytes, be_i16 be_i16_at i16 from_be_bytes,
            be_u32 be_u32_at u32 from_be_bytes, be_i32 be_i32_at i32 from_be_bytes,
            be_u64 be_u64_at u64 from_be_bytes, be_f32 be_f32_at f32 from_be_bytes,
            le_u16 le_u16_at u16 from_le_bytes, le_i16 le_i16_at i16 from_le_bytes,
            le_u32 le_u32_at u32 from_le_bytes, le_i32 le_i32_at i32 from_le_bytes,
            le_u64 le_u64_at u64 from_le_bytes, le_f32 le_f32_at f32 from_le_bytes
        }
    };
}

macro_rules! by_offset {
    ($($next:ident $at:ident $number:ident $from:ident),*) => {$(
        #[doc = concat!("The `", stringify!($number), "` at `offset`.")]
        #[inline]
        fn $at(&self, offset: usize) -> Result<$number> {
            self.array_at(offset).map($number::$from)
        }
    )*};
}

macro_rules! by_cursor {
    ($($next:ident $at:ident $number:ident $from:ident),*) => {$(
        #[doc = concat!("The next `", stringify!($number), "`.")]
        #[inline]
        pub fn $next(&mut self) -> Result<$number> {
            self.array().map($number::$from)
        }
    )*};
}

/// Reads at an offset. A read past the end is an error that names the offset.
pub trait ReadAt {
    /// The `len` bytes at `offset`.
    fn bytes_at(&self, offset: usize, len: usize) -> Result<&[u8]>;

    /// The `N` bytes at `offset`, such as a tag.
    #[inline]
    fn array_at<const N: usize>(&self, offset: usize) -> Result<[u8; N]> {
        let mut array = [0; N];
        array.copy_from_slice(self.bytes_at(offset, N)?);
        Ok(array)
    }

    numbers!(by_offset);
}

impl ReadAt for [u8] {
    #[inline]
    fn bytes_at(&self, offset: usize, len: usize) -> Result<&[u8]> {
        self.get(offset..)
            .and_then(|rest| rest.get(..len))
            .ok_or_else(|| Error::truncated(offset as u64, len as u64, self.len() as u64))
    }
}

/// Reads fields one after another.
#[derive(Clone, Debug)]
pub struct Cursor<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Cursor<'a> {
    /// A cursor at the start of `bytes`.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self::at(bytes, 0)
    }

    /// A cursor at `position`, which may lie past the end: the first read then fails.
    pub fn at(bytes: &'a [u8], position: usize) -> Self {
        Self { bytes, position }
    }

    /// The offset of the next read.
    #[inline]
    pub fn position(&self) -> usize {
        self.position
    }

    /// What has not been read.
    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.position..).unwrap_or_default()
    }

    /// The next `len` bytes.
    #[inline]
    pub fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        let bytes = self.bytes.bytes_at(self.position, len)?;
        self.position += len;
        Ok(bytes)
    }

    /// Passes over `len` bytes.
    #[inline]
    pub fn skip(&mut self, len: usize) -> Result<()> {
        self.take(len).map(drop)
    }

    /// The next `N` bytes, such as a tag.
    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.take(N)?.array_at(0)
    }

    numbers!(by_cursor);
}
