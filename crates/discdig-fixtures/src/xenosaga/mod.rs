//! Writes the disc of Xenosaga Episode I, its containers and its scenes.

mod arx;
mod containers;
mod disc;
mod listing;

pub use arx::pack_arx;
pub use containers::{battle_bundle, executable, fl00, scene_archive};
pub use disc::{ChainFile, Disc, FILLER, toc};
pub use listing::write_listed_disc;

use crate::Fixture;

/// A sound instance of each format that this module writes.
pub fn fixtures() -> Vec<Fixture> {
    let packed = pack_arx(&b"one two one two ".repeat(40));
    let chain = |name| vec![ChainFile::new(name, packed.clone())];
    let disc = Disc::new([chain("a.lex"), chain("b.lex"), chain("c.lex")]);
    vec![
        Fixture::new("xenosaga.iso", disc.image()),
        Fixture::new("cf0010.a", scene_archive(&[packed.clone(), Vec::new(), b"plain".to_vec()])),
        Fixture::new("shion.bin", battle_bundle(&[b"first part".to_vec(), packed])),
        Fixture::new("ev0010.txt", b"#scn\r\nscript SCE00010\r\n#end\r\n".to_vec()),
        Fixture::new("SCE00010.arc", fl00(&[(".", vec![("cut1.cam".into(), vec![1; 9])])])),
        Fixture::new("SLUS_000.00", executable(&[("main", true)])),
    ]
}

fn le32(value: usize) -> [u8; 4] {
    (value as u32).to_le_bytes()
}
