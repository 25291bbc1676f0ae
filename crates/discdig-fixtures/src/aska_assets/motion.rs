//! ACF collision shapes and AAF animations.

use super::{field, floats, shorts, words};

fn group(name: &str, kind: u16, index: u16, mask: u16, links: &[u16]) -> Vec<u8> {
    let numbers = field(shorts(&[&[kind, index, mask], links].concat()), 16);
    [floats(&[0.0, 0.0, 0.0, 9.0]), field(name, 32), numbers].concat()
}

/// Each shape is a name, a code, a mask and its floats.
fn collision_file(branches: &[Vec<u8>], leaves: &[Vec<u8>], shapes: &[(&str, u16, u16, &[f32])]) -> Vec<u8> {
    let leaves_at = 0x30 + 0x40 * branches.len() as u32;
    let primitives_at = leaves_at + 0x40 * leaves.len() as u32;
    let (mut primitives, mut data) = (Vec::new(), Vec::new());
    for (index, &(name, code, mask, numbers)) in (0..).zip(shapes) {
        data.resize(0x20 * usize::from(index), 0);
        let offset = primitives_at + (0x30 * shapes.len() + data.len()) as u32;
        primitives.extend(
            [field(name, 32), shorts(&[code, index]), words(&[offset, 0]), shorts(&[mask, 0])].concat(),
        );
        data.extend(floats(numbers));
    }
    let body = [branches.concat(), leaves.concat(), primitives, data].concat();
    let header = [
        b"ACF ".to_vec(),
        words(&[0x30 + body.len() as u32, 0, 0]),
        shorts(&[5, branches.len() as u16, leaves.len() as u16, shapes.len() as u16]),
        floats(&[1.0]),
        words(&[0x30, leaves_at, primitives_at]),
        floats(&[9.0, 9.0]),
    ];
    [header.concat(), body].concat()
}

/// Two branches and two leaves, which hold one shape of each kind.
pub fn collision() -> Vec<u8> {
    collision_file(
        &[group("atari", 0, 0, 7, &[1, 0x8001, 0xFFFF]), group("Spine", 0, 1, 3, &[0x8000, 0xFFFF])],
        &[group("Head", 0x100, 0, 3, &[0, 2]), group("Base", 0x100, 1, 4, &[2, 1])],
        &[
            ("skull", 0, 1, &[0.0, 7.0, 0.0, 1.0, 1.0]),
            ("trunk", 2, 2, &[0.0, 3.5, 0.0, 2.5, 1.5, 1.0]),
            ("plinth", 1, 4, &[0.0, 0.0, 0.0, 3.0, 2.0, 1.0, 2.0, 1.0]),
        ],
    )
}

/// One leaf, which holds one sphere.
pub fn named_collision(leaf: &str, sphere: &str) -> Vec<u8> {
    collision_file(&[], &[group(leaf, 0x100, 0, 1, &[0, 1])], &[(sphere, 0, 1, &[0.0, 0.0, 0.0, 1.0, 1.0])])
}

/// A constant track if it has no `keys` in the blocks.
fn track(channel: u16, kind: u32, [packing, key_type, component]: [u8; 3], keys: u32) -> Vec<u8> {
    let (size, flags) = if keys == 0 { (0x14, 0x80) } else { (0x24, 0x20) };
    let start = [vec![0, 0, 0, size, packing, flags, 0, 0xC], words(&[kind]), shorts(&[channel, 0])].concat();
    field(
        [start, vec![0, key_type, component, 0], floats(&[0.0, 0.0, 30.0]), words(&[keys])].concat(),
        size.into(),
    )
}

fn record(name: &str, tracks: &[Vec<u8>]) -> Vec<u8> {
    let size = 0x28 + tracks.concat().len() as u32;
    [words(&[tracks.len() as u32, size]), field(name, 32), tracks.concat()].concat()
}

fn animation_header(records: usize, [animated, constant, blocks]: [u16; 3]) -> Vec<u8> {
    let counts = shorts(&[records as u16, 30, 0, animated, constant, blocks, 0, 0]);
    [b"AAF ".to_vec(), words(&[0, 0, 0, 0x16]), counts].concat()
}

/// `ROOT` moves along a Hermite curve at a constant scale, and `Arm` has one packed rotation key and a
/// constant place.
pub fn animation() -> Vec<u8> {
    let records = [
        record("ROOT", &[track(5, 0x70, [0, 5, 4], 2), track(7, 0x70, [0, 5, 13], 0)]),
        record("Arm", &[track(6, 0x80, [4, 13, 9], 1), track(5, 0x40, [0, 0, 2], 0)]),
    ];
    let head = [animation_header(2, [2, 2, 2]), records.concat()].concat();
    let constants = [shorts(&[22, 4, 16]), floats(&[1.0, 2.0, 1.0, 12.5])].concat();
    let first =
        [words(&[1]), shorts(&[0, 8]), floats(&[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0])].concat();
    let moved = floats(&[4.0, 5.0, 6.0, 0.5, 0.0, 0.0, 0.0, 0.0, 0.0]);
    let second = [words(&[2]), shorts(&[0, 12, 1, 48]), moved, words(&[0xFFFF, 0xC000_3FFF, 0])].concat();
    let start = (head.len() + 16 + constants.len()) as u32;
    let table = words(&[start, 0, start + first.len() as u32, 30_f32.to_bits()]);
    [head, table, constants, first, second].concat()
}

/// Records that have no tracks.
pub fn named_animation(names: &[&str]) -> Vec<u8> {
    let records = names.iter().flat_map(|name| record(name, &[]));
    animation_header(names.len(), [0; 3]).into_iter().chain(records).chain([0, 2]).collect()
}
