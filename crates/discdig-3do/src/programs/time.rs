//! Dates that are stored as a count of seconds.

use jiff::SignedDuration;
use jiff::civil::{DateTime, date};

/// The year on whose first midnight a clock starts.
#[derive(Clone, Copy)]
pub(crate) struct Epoch(pub i16);

impl Epoch {
    /// That of the machines on which discs were mastered.
    pub const MACINTOSH: Self = Self(1904);
    /// That of the console, in GMT.
    pub const CONSOLE: Self = Self(1993);

    pub fn plus(self, seconds: u32) -> DateTime {
        date(self.0, 1, 1).at(0, 0, 0, 0).saturating_add(SignedDuration::from_secs(seconds.into()))
    }
}

pub(crate) fn show(time: DateTime) -> String {
    format!("{} {}", time.date(), time.time())
}
