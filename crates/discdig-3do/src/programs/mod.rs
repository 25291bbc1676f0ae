//! ARM executables and the system files that hold them.

pub(crate) mod signature;
pub(crate) mod time;

use discdig_core::Family;

/// The formats and surveys of this module.
pub static FAMILY: Family = Family { formats: &[], surveys: &[] };
