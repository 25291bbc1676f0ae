//! 3DO executables, the system files that hold them, and signatures.

pub(crate) mod aif;
pub(crate) mod boot_code;
pub(crate) mod census;
mod compression;
mod disassembly;
mod driver;
mod header;
mod os_code;
mod relocations;
pub(crate) mod signature;
pub(crate) mod stamps;
pub(crate) mod time;

use discdig_core::{Family, SurveyEntry};

/// The formats and surveys of this module.
pub static FAMILY: Family = Family {
    formats: &[&compression::FORMAT, &aif::FORMAT, &os_code::FORMAT, &boot_code::FORMAT, &driver::FORMAT],
    surveys: &[SurveyEntry::of::<census::Census>()],
};
