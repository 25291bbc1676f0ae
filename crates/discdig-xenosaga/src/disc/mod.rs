//! The chains of the disc, their compression, their archives and the executables.

mod archive;
mod arx;
mod bundle;
mod chain;
pub(crate) mod elf;
mod file_system;
pub(crate) mod folders;
mod movies;
mod toc;

use discdig_core::Family;

/// The formats and surveys of this module.
pub static FAMILY: Family = Family {
    formats: &[&file_system::XENOSAGA, &arx::ARX, &elf::ELF, &archive::SCENE_ARCHIVE, &bundle::BATTLE_BUNDLE],
    surveys: &[],
};
