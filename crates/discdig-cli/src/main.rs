//! The discdig program.

fn main() {}
