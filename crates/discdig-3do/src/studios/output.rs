//! The output of a decompressor, which cannot grow past its declared length.

use discdig_core::{Error, Result};

pub(super) struct Output {
    bytes: Vec<u8>,
    declared: usize,
}

impl Output {
    pub fn new(declared: usize) -> Self {
        Self { bytes: Vec::new(), declared }
    }

    pub fn written(&self) -> usize {
        self.bytes.len()
    }

    /// How many bytes are still to come.
    pub fn room(&self) -> usize {
        self.declared - self.bytes.len()
    }

    pub fn extend(&mut self, bytes: &[u8]) -> Result<()> {
        self.require(bytes.len())?;
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }

    /// Appends `count` bytes from `distance` back. They may overlap what is being written.
    pub fn copy(&mut self, distance: usize, count: usize) -> Result<()> {
        self.require(count)?;
        let before_start = || fault("a copy starts before the first byte");
        let start =
            self.bytes.len().checked_sub(distance).filter(|_| distance > 0).ok_or_else(before_start)?;
        let end = self.bytes.len() + count;
        while self.bytes.len() < end {
            let piece = (self.bytes.len() - start).min(end - self.bytes.len());
            self.bytes.extend_from_within(start..start + piece);
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        match self.room() {
            0 => Ok(self.bytes),
            room => Err(fault(&format!("it ends {room} bytes short of its declared length"))),
        }
    }

    fn require(&self, count: usize) -> Result<()> {
        if count <= self.room() { Ok(()) } else { Err(fault("it runs past its declared length")) }
    }
}

/// A stream that contradicts itself.
pub(super) fn fault(cause: &str) -> Error {
    discdig_core::ErrorKind::Damaged(format!("the packed data is damaged: {cause}")).into()
}
