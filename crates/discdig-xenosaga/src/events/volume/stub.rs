//! A stub: what the game's build left of an interface of constants, a class file with no constant pool.

use std::sync::Arc;

use discdig_core::{Evidence, Facts, Format, Layer, Node, Result};
use discdig_jvm::MAGIC;
use serde::Serialize;

pub const LEN: usize = 24;

pub static CLASS_STUB: Format = Format {
    id: "class-stub",
    name: "Xenosaga stub of a Java interface",
    evidence: Evidence::RealFiles("326 stubs in the scene volumes of the Japanese disc"),
    sniff: |probe| probe.size == LEN as u64 && begins(probe.head),
    open: |opening| Ok(Box::new(Stub { class: opening.node.name().trim_end_matches(".class").to_owned() })),
    ..Format::BASE
};

/// Its bytes hold no name, so that comes from its entry or its file.
#[derive(Serialize)]
struct Stub {
    class: String,
}

/// Whether `bytes` begin with a stub. A pool count of 0 is illegal in any other class.
pub fn begins(bytes: &[u8]) -> bool {
    bytes.len() >= LEN && bytes.starts_with(&MAGIC) && bytes[8..10] == [0, 0]
}

pub fn named(class: String) -> Arc<dyn Layer> {
    Arc::new(Stub { class })
}

impl Layer for Stub {
    fn facts(&self, _: &Node) -> Result<Facts> {
        Facts::of(self)
    }
}
