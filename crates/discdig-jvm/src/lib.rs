//! A reader, disassembler and decompiler for early Java class files.

use discdig_core::Family;

/// The formats and surveys of this crate.
pub static FAMILY: Family = Family { formats: &[], surveys: &[] };
