//! The archives and pictures of single studios.

mod alone;
mod archive;
mod brgr;
mod crash;
mod ea;
mod hauzer;
mod output;
mod prefix_code;

use discdig_core::Family;

/// The formats and surveys of this module.
pub static FAMILY: Family = Family {
    formats: &[
        &brgr::FORMAT,
        &ea::shpm::FORMAT,
        &ea::wwww::FORMAT,
        &ea::c0fb::FORMAT,
        &ea::packed::FORMAT,
        &crash::bigfile::FORMAT,
        &crash::video::FORMAT,
        &alone::pak::FORMAT,
        &alone::pictures::BACKGROUNDS,
        &alone::pictures::SCREEN,
        &hauzer::FORMAT,
    ],
    surveys: &[],
};
