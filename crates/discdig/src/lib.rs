//! Opens a game disc image, accounts for every byte, and turns what it holds into pictures, sound, film and
//! readable scripts.
//!
//! Every image, folder, file and archive member is a [`Node`] with one address, and nothing is unpacked to
//! disk on the way. The [`jobs`] are the commands of the `discdig` program.
//!
//! ```
//! # fn main() -> discdig::Result<()> {
//! # let image = concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples/3do.chd");
//! let disc = discdig::open(image)?;
//! for file in disc.children()? {
//!     println!("{} {:?}", file.name(), file.format());
//! }
//! let label = disc.find("Disc label")?;
//! assert_eq!(label.data()?.read_all()?.len(), 132);
//!
//! let verdict = discdig::jobs::verify(&disc.into())?;
//! assert!(!verdict.is_damaged());
//! # Ok(())
//! # }
//! ```

mod archives;
pub mod catalog;
pub mod dat;
pub mod export;
mod host;
pub mod jobs;
mod open;
pub mod output;
pub mod published;
mod registry;
mod table;
pub mod views;

pub use discdig_core::*;
pub use open::{Options, open, open_bytes};
pub use registry::REGISTRY;
