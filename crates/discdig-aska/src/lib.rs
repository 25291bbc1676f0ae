//! Infinite Undiscovery and ASKA engine formats for discdig.

pub mod assets;
pub mod containers;
pub mod scenes;
