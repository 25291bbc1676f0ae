//! Event volumes, their classes and the story that they tell.

use discdig_core::Family;

/// The formats and surveys of this module.
pub static FAMILY: Family = Family { formats: &[], surveys: &[] };
