//! Textures and fonts.

mod carve;
mod font;
mod guess;
mod lex;
mod material;
mod memory;
mod pairing;
mod sheet;
mod xtx;

use discdig_core::Family;

/// The formats and surveys of this module.
pub static FAMILY: Family = Family { formats: &[&lex::LEX, &xtx::XTX, &font::FONT], surveys: &[] };
