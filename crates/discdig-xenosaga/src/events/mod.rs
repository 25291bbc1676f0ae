//! Event volumes, their classes and the story that they tell.

mod scene_script;
mod table;
mod volume;

use discdig_core::Family;

/// The formats and surveys of this module.
pub static FAMILY: Family = Family { formats: &[&volume::FL00, &scene_script::SCENE_SCRIPT], surveys: &[] };
