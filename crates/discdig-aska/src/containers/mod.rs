//! The ud files, NORM archives, SLZ compression and the executable.

pub(crate) mod norm;
mod slz;
mod ud;

use discdig_core::Family;

use crate::executable;

/// The formats and surveys of this module. A ud file comes first, since it may begin with any of the others.
pub static FAMILY: Family = Family {
    formats: &[&ud::UD, &norm::NORM, &slz::SLZ, &slz::XCOMPRESS, &executable::XEX, &executable::IMAGE],
    surveys: &[],
};
