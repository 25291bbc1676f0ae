//! Crystal Dynamics: Crash 'n Burn's films.

pub(super) mod bigfile;
pub(super) mod video;
