//! Infinite Undiscovery and ASKA engine formats for discdig.

pub mod assets;
mod codecs;
pub mod containers;
mod executable;
pub mod scenes;
