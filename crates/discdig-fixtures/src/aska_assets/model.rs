//! ASF models.

use super::texture::planks;
use super::{chunk, field, floats, padded, parent, shorts, words};

const WOOD: &[u8; 8] = b"BG01\0\0\0\x02";

/// A textured box that a node places, and a skinned, plain-coloured flag with 16-bit positions.
pub struct Scene {
    /// Whether its nodes hold the later engine's links.
    pub is_linked: bool,
    /// The texture that the box names. The file holds only `BG01`, 2.
    pub texture: [u8; 8],
}

/// A [`Scene`] that passes every check.
pub fn crate_model() -> Scene {
    Scene { is_linked: true, texture: *WOOD }
}

impl Scene {
    /// The file.
    pub fn to_vec(&self) -> Vec<u8> {
        let texture = planks(WOOD, 0xD0);
        let (wood, paint) = (material([0.8; 3], &self.texture), material([0.8, 0.1, 0.1], &[]));
        let (wood_at, paint_at) = (0xE0 + texture.len(), 0xE0 + texture.len() + wood.len());
        let shading = chunk(b"rnel", &field([field("planks", 0x20), vec![0x09]].concat(), 0x30));
        let mut children =
            [texture, parent(b"ml__", &[], &[wood, paint].concat()), parent(b"rl__", &[0; 16], &shading)]
                .concat();
        children.extend(cube(wood_at as i32 - (0xD0 + children.len()) as i32));
        let first = object("crate", [0.0; 3], [50.0; 3], &children);

        let pool = chunk(b"bnpl", &padded(shorts(&[0, 2]), 16));
        let flag = flag(paint_at as i32 - (0x20 + first.len() + 0xB0 + pool.len()) as i32);
        let second = object("flag", [1.0, 128.0, 0.0], [1.0, 16.0, 0.0], &[pool, flag].concat());

        let links =
            |parent, children, object| if self.is_linked { [object, parent, children] } else { [0; 3] };
        let nodes = [
            node("ROOT", links(0, 2, 0), 0.0),
            node("crate", links(0, 0, 0x20), 50.0),
            node("R:M:SK_Pole", links(0, 0, 0), 100.0),
        ];
        file(&[first, second].concat(), &nodes)
    }
}

/// A model with an unknown chunk that holds `bulk`, then a flat list of nodes at the origin.
pub fn named_model(names: &[&str], bulk: &[u8]) -> Vec<u8> {
    let nodes: Vec<_> = names.iter().map(|name| node(name, [0; 3], 0.0)).collect();
    file(&chunk(b"extl", &padded(bulk, 16)), &nodes)
}

fn file(body: &[u8], nodes: &[Vec<u8>]) -> Vec<u8> {
    let tree = parent(b"tree", &field(words(&[nodes.len() as u32]), 0xB0), &nodes.concat());
    chunk(b"ASF ", &[&[0; 16], body, &tree, &chunk(b"eof_", &[])].concat())
}

fn node(name: &str, [object, parent, children]: [u32; 3], height: f32) -> Vec<u8> {
    let links = words(&[0, object, 0, parent, children << 16, 0, 0, 0]);
    let transform = floats(&[0.0, height, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 0.0]);
    chunk(b"attr", &[field(name, 32), links, transform].concat())
}

fn object(name: &str, centre: [f32; 3], half_extents: [f32; 3], children: &[u8]) -> Vec<u8> {
    let rows = [centre, centre, [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], half_extents];
    let rows = rows.map(|row| field(floats(&row), 16)).concat();
    parent(b"ao__", &[field(rows, 0x80), field(name, 32)].concat(), children)
}

/// As on the discs, its size covers only its header.
fn material([red, green, blue]: [f32; 3], texture: &[u8]) -> Vec<u8> {
    let textures = u8::from(!texture.is_empty());
    let header = [
        vec![0, 0, 0, 0, 0, 0, 2, 0, textures, 0, 0, 0],
        words(&[0xB0, 0xC8, 0, 0, 0x100 * u32::from(textures)]),
    ];
    let bindings = field([vec![0; 0x18], words(&[4, 0, 0x0001_0104, 0])].concat(), 0x30);
    let constants = floats(&[red, green, blue, 1.0, 0.2, 0.2, 0.2, 1.0]);
    let references = field(texture, 32 * usize::from(textures));
    [chunk(b"mats", &field(header.concat(), 0xA0)), bindings, constants, references].concat()
}

fn mesh(material: i32, descriptor: u32, palette: &[u8], indices: &[u16], vertices: &[Vec<u8>]) -> Vec<u8> {
    let counts = shorts(&[vertices.len() as u16, indices.len() as u16]);
    let layout = words(&[0, descriptor, (vertices[0].len() as u32) << 16, 0x20]);
    let children = [
        palette.to_vec(),
        chunk(b"idxl", &[field(words(&[0x20]), 16), padded(shorts(indices), 16)].concat()),
        chunk(b"vlas", &[layout, vertices.concat()].concat()),
    ];
    parent(
        b"mess",
        &field([counts, material.to_be_bytes().into()].concat(), 16),
        &padded(children.concat(), 16),
    )
}

fn packed(vector: [f32; 3]) -> Vec<u8> {
    words(&[vector.iter().rev().fold(1, |word, part| word << 10 | (part * 511.0) as i32 as u32 & 0x3FF)])
}

/// Positions and coordinates as floats, with clockwise faces that each show the whole texture.
fn cube(material: i32) -> Vec<u8> {
    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
    for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
        indices.extend([0, 2, 1, 0, 3, 2].map(|corner| vertices.len() as u16 + corner));
        for [u, v] in [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]] {
            let (mut position, mut normal) = ([50.0 * sign, 50.0 * u * sign, 50.0 * v], [sign, 0.0, 0.0]);
            position.rotate_right(axis);
            normal.rotate_right(axis);
            let coordinates = [u, v].map(|part: f32| (part + 1.0) / 2.0);
            vertices.push([floats(&position), packed(normal), floats(&coordinates)].concat());
        }
    }
    mesh(material, 0x0141, &[], &indices, &vertices)
}

/// Every part that a vertex can have, and coordinates that cross the point where signed numbers wrap.
fn flag(material: i32) -> Vec<u8> {
    // As 16-bit floats: 0, 2; 112, 128, 144.
    let corners = [([0, 0x5700], 0x7000), ([0, 0x5880], 0x7000), ([0x4000, 0x5800], 0x9000)];
    let vertices = corners.map(|([x, y], u)| {
        let parts =
            [shorts(&[x, y, 0, 0x3C00]), packed([0.0, 0.0, 1.0]), vec![255; 4], shorts(&[u, 0, 0, 0])];
        [parts.concat(), packed([1.0, 0.0, 0.0]), shorts(&[0xC000, 0x3FFF, 0, 0]), vec![0, 1, 9, 9]].concat()
    });
    mesh(material, 0xD004_0A48, &chunk(b"bnpi", &padded(shorts(&[1, 0]), 16)), &[0, 1, 2], &vertices)
}
