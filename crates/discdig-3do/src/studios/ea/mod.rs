//! Electronic Arts: The Need for Speed, and FIFA International Soccer, which has the same library.

pub(super) mod c0fb;
pub(super) mod packed;
pub(super) mod shpm;
pub(super) mod wwww;
