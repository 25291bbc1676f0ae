//! [`Data`] behind the standard library's stream traits.

use std::io::{self, Read, Seek, SeekFrom};

use super::Data;

/// A position in some [`Data`]. It has no buffer.
#[derive(Clone, Debug)]
pub struct Reader {
    data: Data,
    position: u64,
}

impl Reader {
    pub(super) fn new(data: Data) -> Self {
        Self { data, position: 0 }
    }
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let piece = self.data.clamped(self.position, buffer.len() as u64);
        piece.read_into(0, &mut buffer[..piece.len() as usize])?;
        self.position += piece.len();
        Ok(piece.len() as usize)
    }
}

impl Seek for Reader {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let position = match target {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(step) => self.data.len().checked_add_signed(step),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
