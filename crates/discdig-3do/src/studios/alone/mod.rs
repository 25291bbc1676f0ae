//! Krisalis and Infogrames: Alone in the Dark, which keeps the little-endian files of the PC game.

mod implode;
pub(super) mod pak;
pub(super) mod pictures;
