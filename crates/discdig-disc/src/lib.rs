//! CD, CHD, ISO 9660 and XDVDFS readers for discdig.

pub mod image;
pub mod iso9660;
pub mod xdvdfs;
