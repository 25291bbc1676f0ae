//! Pictures that are shown one after another.

use std::time::Duration;

use super::Picture;

/// A short, silent loop. Frames smaller than the largest are drawn at its top left.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Animation {
    /// The frames, in order.
    pub frames: Vec<Picture>,
    /// How long each is shown.
    pub delay: Duration,
}
