//! Data Streamer files and their films.

use discdig_core::Family;

/// The formats and surveys of this module.
pub static FAMILY: Family = Family { formats: &[], surveys: &[] };
