//! Views and checks over any number of scripts.

mod counts;
mod name_matches;
mod opcodes;
mod operands;
mod soundness;
mod spawns;
mod uses;

use discdig_core::Surveyed;

pub(super) use name_matches::NameMatches;
pub(super) use opcodes::Opcodes;
pub(super) use operands::Operands;
pub(super) use soundness::Soundness;
pub(super) use spawns::Spawns;
pub(super) use uses::Uses;

/// The scripts of a census, each content once. Forty are on both discs.
fn distinct<T>(scripts: &[Surveyed<T>]) -> impl Iterator<Item = &Surveyed<T>> {
    scripts.iter().filter(|script| !script.is_repeat)
}
