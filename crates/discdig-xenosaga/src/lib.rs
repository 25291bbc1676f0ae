//! Xenosaga Episode I formats for discdig.

pub mod art;
pub mod disc;
pub mod events;
pub mod sound;
mod source;
pub mod text;
