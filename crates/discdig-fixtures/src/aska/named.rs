//! Models, collision files and animations that have nodes with names, and nothing else.

use super::{padded, words};

fn field(name: &str) -> Vec<u8> {
    padded(name, 32)
}

fn chunk(tag: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [&tag[..], &words(&[16 + body.len() as u32, 0, 0]), body].concat()
}

/// An ASF file: an unknown chunk that holds `bulk`, then a tree of nodes at the origin.
pub fn named_model(names: &[&str], bulk: &[u8]) -> Vec<u8> {
    let one = 1_f32.to_bits();
    let node = |name| {
        chunk(b"attr", &[padded(field(name), 0x50), words(&[0, 0, 0, one, one, one, one, 0])].concat())
    };
    let tree: Vec<_> = padded(words(&[names.len() as u32]), 0xB0)
        .into_iter()
        .chain(names.iter().copied().flat_map(node))
        .collect();
    chunk(
        b"ASF ",
        &[vec![0; 16], chunk(b"extl", &padded(bulk, 16)), chunk(b"tree", &tree), chunk(b"eof_", &[])]
            .concat(),
    )
}

/// An ACF file with one leaf, which holds one sphere.
pub fn named_collision(leaf: &str, sphere: &str) -> Vec<u8> {
    let (one, ball) = (1_f32.to_bits(), words(&[0, 0, 0, 1_f32.to_bits()]));
    let header =
        [&b"ACF "[..], &words(&[0xB4, 0, 0, 5 << 16, 1 << 16 | 1, one, 0x30, 0x30, 0x70, one, one])].concat();
    let group = [ball.clone(), field(leaf), words(&[0x0100_0000, 0x0001_0000, 0x0001_0000, 0])].concat();
    [header, group, field(sphere), words(&[0, 0xA0, 0, 0x0001_0000]), ball, words(&[one])].concat()
}

/// An AAF file whose records have no tracks.
pub fn named_animation(names: &[&str]) -> Vec<u8> {
    let header = [&b"AAF "[..], &words(&[0, 0, 0, 0x16, (names.len() as u32) << 16, 0, 0, 0])].concat();
    let records = names.iter().flat_map(|name| [words(&[0, 0x28]), field(name)].concat());
    header.into_iter().chain(records).chain([0, 2]).collect()
}
