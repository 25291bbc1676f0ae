//! Rows.

use crate::Result;
use crate::bench::Bench;

pub fn rows(_: &mut Bench) -> Result<()> {
    Ok(())
}
