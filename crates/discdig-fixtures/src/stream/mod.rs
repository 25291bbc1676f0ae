//! Fixtures.

use crate::Fixture;

/// A sound instance of each format that this module writes.
pub fn fixtures() -> Vec<Fixture> {
    Vec::new()
}
