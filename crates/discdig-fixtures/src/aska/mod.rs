//! Infinite Undiscovery's containers, scripts, meshes and executables.

mod containers;
mod executable;
mod generate;
mod mesh;
mod packing;
mod sample;
mod script;

pub use containers::{UdFile, archive, movie, shader_cache, sized};
pub use executable::{unpacked_image, xex};
pub use generate::{mixed_bytes, random_script};
pub use mesh::Floor;
pub use packing::{lzx_frames, slz, slz_late, slz_playstation, slz_stored, xcompress, xcompress_chunks};
pub use sample::{courtyard, courtyard_script, sample_disc};
pub use script::{Operand, Script};

use crate::Fixture;

/// A sound instance of each format that this module writes.
pub fn fixtures() -> Vec<Fixture> {
    vec![
        Fixture::new("aska.iso", sample_disc()),
        Fixture::new("scene.snc", courtyard_script().to_vec()),
        Fixture::new("floor.node", courtyard().to_vec()),
        Fixture::new("packed.xcompress", xcompress(&mixed_bytes(1, 3000))),
        Fixture::new("default.xex", xex(&unpacked_image(&[".?AUVar@sce@@"]), false)),
    ]
}

/// Big-endian words, which nearly everything here is made of.
pub fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_be_bytes()).collect()
}

/// `bytes` with zeros up to a multiple of `alignment`.
pub(crate) fn padded(bytes: impl Into<Vec<u8>>, alignment: usize) -> Vec<u8> {
    let mut bytes = bytes.into();
    bytes.resize(bytes.len().next_multiple_of(alignment), 0);
    bytes
}
