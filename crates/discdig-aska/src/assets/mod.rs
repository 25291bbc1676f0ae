//! Textures, models, animations, sound banks and messages.

use discdig_core::Family;

/// The formats and surveys of this module.
pub static FAMILY: Family = Family { formats: &[], surveys: &[] };
