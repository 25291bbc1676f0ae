//! ARM executables and the system files that hold them.

use discdig_core::Family;

/// The formats and surveys of this module.
pub static FAMILY: Family = Family { formats: &[], surveys: &[] };
