//! CD images: sectors, tracks, cue sheets and CHD.

mod cd;
mod chd;
mod cue;
mod sector;

pub use cd::{CD, Cd, Track};
pub use chd::CHD;
use discdig_core::Family;
pub use sector::Mode;

/// The formats and surveys of this module.
pub static FAMILY: Family = Family { formats: &[&CHD, &cue::TRACK_FILE, &CD, &cd::AUDIO], surveys: &[] };
