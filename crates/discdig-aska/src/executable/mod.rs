//! Xbox 360 executables: the headers of a packed one, and the class names in an unpacked one.

mod demangle;
mod image;
mod xex;

pub(crate) use image::IMAGE;
pub(crate) use xex::XEX;
