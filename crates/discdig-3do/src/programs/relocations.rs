//! The list of words to which an executable adds its load address.

use std::ops::Range;

use discdig_core::{Data, Error, Result};

use super::header::Header;

const ROUTINE_LENGTH: u64 = 184;
/// The branch that closes the routine's loop, and which the list follows.
const ROUTINE_END: [u8; 4] = [0xEA, 0xFF, 0xFF, 0xF8];
const LIST_END: u32 = u32::MAX;

pub(crate) struct Relocations {
    pub routine: Range<u64>,
    /// The offsets of the words.
    pub offsets: Vec<u32>,
}

impl Relocations {
    /// Follows the header's branch. Adding up the sizes would miss the routine in one program of five.
    pub(super) fn read(image: &Data, header: &Header) -> Result<Option<Self>> {
        let Some(start) = header.relocation else { return Ok(None) };
        let routine = start..start + ROUTINE_LENGTH;
        if image.array(routine.end - 4)? != ROUTINE_END {
            return Err(Error::unsupported("its relocation routine is of an unknown kind").at(start));
        }
        // No word is listed twice, so the list is no longer than the memory that the program fits in.
        let list = image.read_up_to(routine.end, super::CONSOLE_MEMORY)?;
        let words = list.as_chunks().0.iter().map(|&word| u32::from_be_bytes(word));
        let offsets: Vec<u32> = words.take_while(|&word| word != LIST_END).collect();
        if offsets.len() == list.len() / 4 {
            return Err(Error::damaged(
                routine.end,
                "the relocation list has no end; the file may be cut short",
            ));
        }
        Ok(Some(Self { routine, offsets }))
    }

    /// Where the list and its terminator end.
    pub fn end(&self) -> u64 {
        self.routine.end + 4 * (self.offsets.len() as u64 + 1)
    }

    /// The first entry that names no word of a program of `size` bytes, and where it lies. Words past the list
    /// count: the SDK's `UFO` and `NuPlayer` keep relocated data there.
    pub(super) fn first_stray(&self, size: u64) -> Option<(u32, u64)> {
        let is_stray = |&offset: &u32| !offset.is_multiple_of(4) || u64::from(offset) + 4 > size;
        let index = self.offsets.iter().position(is_stray)?;
        Some((self.offsets[index], self.routine.end + 4 * index as u64))
    }
}
