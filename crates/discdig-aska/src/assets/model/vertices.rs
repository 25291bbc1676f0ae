//! A mesh's triangles, and the parts of its vertices.

use discdig_core::{Data, Error, ReadAt, Result};

use crate::assets::chunk::Chunk;

pub(super) struct Mesh {
    pub offset: u64,
    /// The offset of its material, which is often in another object.
    pub material: Option<u64>,
    /// What its bone bytes mean, as places in its object's pool.
    pub palette: Vec<u16>,
    pub layout: Layout,
    indices: Data,
    vertices: Data,
}

/// Where each part lies in a vertex. The position comes first.
pub(super) struct Layout {
    pub descriptor: u32,
    pub stride: usize,
    /// The bytes of the stride that no published part explains.
    pub spare: usize,
    has_half_positions: bool,
    normal: Option<usize>,
    float_coordinates: Option<usize>,
    short_coordinates: Option<usize>,
    weights: Option<usize>,
    bones: Option<usize>,
}

impl Layout {
    fn new(flags: u32, descriptor: u32, stride: usize) -> Result<Self> {
        let size = |shift: u32, sizes: &[(u32, usize)]| {
            let found = sizes.iter().find(|(code, _)| *code == descriptor >> shift & 15);
            let unknown = || Error::unsupported(format!("vertex descriptor {descriptor:#010x} is not known"));
            found.map(|(_, size)| *size).ok_or_else(unknown)
        };
        let flagged = |bit: u32, size: usize| size * (descriptor >> bit & 1) as usize;
        let position = size(0, &[(1, 12), (4, 16), (8, 8)])?;
        let (normal, binormal) = (size(4, &[(0, 0), (4, 4)])?, size(16, &[(0, 0), (4, 4)])?);
        let coordinates = size(8, &[(0, 0), (1, 8), (2, 16), (9, 4), (10, 8)])?;
        let (colour, weights, bones) = (flagged(28, 4), flagged(30, 8), flagged(31, 4));
        let parts = position + normal + colour + coordinates + binormal + weights + bones;
        let too_short = || Error::damaged(0, format!("vertices of {parts} bytes have a stride of {stride}"));
        let spare = stride.checked_sub(parts).ok_or_else(too_short)?;

        // The later engine says where spare bytes lie. Its word is taken only if there are such bytes.
        let before = if flags & 0x10 != 0 && spare >= 4 { 4 } else { 0 };
        let after = if descriptor >> 12 & 15 != 0 { spare - before } else { 0 };
        let coordinates_at = position + normal + colour + before;
        let weights_at = coordinates_at + coordinates + after + binormal;
        Ok(Self {
            descriptor,
            stride,
            spare,
            has_half_positions: position == 8,
            normal: (normal > 0).then_some(position),
            float_coordinates: matches!(descriptor >> 8 & 15, 1 | 2).then_some(coordinates_at),
            short_coordinates: matches!(descriptor >> 8 & 15, 9 | 10).then_some(coordinates_at),
            weights: (weights > 0).then_some(weights_at),
            bones: (bones > 0).then_some(weights_at + weights),
        })
    }

    pub fn is_skinned(&self) -> bool {
        self.bones.is_some()
    }
}

impl Mesh {
    pub fn read(
        file: &Data,
        mesh: Chunk,
        indices: Chunk,
        vertices: Chunk,
        palette: Vec<u16>,
    ) -> Result<Self> {
        let (header, list): ([u8; 0x18], [u8; 0x20]) = (mesh.head(file)?, vertices.head(file)?);
        let stride = list.be_u16_at(0x18)?;
        let layout = Layout::new(list.be_u32_at(0x10)?, list.be_u32_at(0x14)?, stride.into());
        let array = |chunk: Chunk, start: u32, count: u16, size: u16| {
            let array = chunk.data(file).slice(start.into(), u64::from(count) * u64::from(size));
            array.map_err(|error| error.shifted(chunk.offset))
        };
        let first_index = indices.head::<0x14>(file)?.be_u32_at(0x10)?;
        let distance = header.be_i32_at(0x14)?;
        Ok(Self {
            offset: mesh.offset,
            material: mesh.offset.checked_add_signed(distance.into()).filter(|_| distance != 0),
            palette,
            layout: layout.map_err(|error| error.at(vertices.offset))?,
            indices: array(indices, first_index, header.be_u16_at(0x12)?, 2)?,
            vertices: array(vertices, list.be_u32_at(0x1C)?, header.be_u16_at(0x10)?, stride)?,
        })
    }

    pub fn vertex_count(&self) -> u64 {
        self.vertices.len() / self.layout.stride as u64
    }

    pub fn triangle_count(&self) -> u64 {
        self.indices.len() / 6
    }

    /// Its triangles, turned to wind anticlockwise. Every corner is one of its vertices.
    pub fn triangles(&self) -> Result<Vec<[u16; 3]>> {
        let bytes = self.indices.read_all()?;
        let (whole, rest) = bytes.as_chunks::<6>();
        let triangles: Vec<_> = whole.iter().map(|bytes| shorts(bytes)).map(|[a, b, c]| [a, c, b]).collect();
        let count = self.vertex_count();
        if !rest.is_empty() || triangles.as_flattened().iter().any(|&index| u64::from(index) >= count) {
            let message = format!("the indices of a mesh are not triangles of its {count} vertices");
            return Err(Error::damaged(self.offset, message));
        }
        Ok(triangles)
    }

    pub fn vertices(&self) -> Result<Vertices<'_>> {
        Ok(Vertices { layout: &self.layout, bytes: self.vertices.read_all()? })
    }
}

/// Each list has an item for every vertex, or none if the vertices lack that part.
pub(super) struct Vertices<'a> {
    layout: &'a Layout,
    bytes: std::borrow::Cow<'a, [u8]>,
}

impl Vertices<'_> {
    fn part<T>(&self, offset: Option<usize>, read: impl Fn(&[u8]) -> T) -> Vec<T> {
        let each = |offset| {
            self.bytes.chunks_exact(self.layout.stride).map(|vertex| read(&vertex[offset..])).collect()
        };
        offset.map_or_else(Vec::new, each)
    }

    pub fn positions(&self) -> Vec<[f32; 3]> {
        if self.layout.has_half_positions {
            self.part(Some(0), |bytes| shorts(bytes).map(half))
        } else {
            self.part(Some(0), |bytes| words(bytes).map(f32::from_bits))
        }
    }

    pub fn normals(&self) -> Vec<[f32; 3]> {
        self.part(self.layout.normal, |bytes| {
            let [packed] = words(bytes);
            [22, 12, 2].map(|shift| ((packed << shift).cast_signed() >> 22) as f32 / 511.0)
        })
    }

    /// The first set of texture coordinates, if they have 16 bits.
    pub fn short_coordinates(&self) -> Vec<[u16; 2]> {
        self.part(self.layout.short_coordinates, shorts)
    }

    /// The first set of texture coordinates.
    pub fn coordinates(&self, are_signed: bool) -> Vec<[f32; 2]> {
        let scaled = |short: u16| {
            if are_signed { f32::from(short.cast_signed()) / 32767.0 } else { f32::from(short) / 65535.0 }
        };
        match self.layout.float_coordinates {
            None => self.part(self.layout.short_coordinates, |bytes| shorts(bytes).map(scaled)),
            offset => self.part(offset, |bytes| words(bytes).map(f32::from_bits)),
        }
    }

    pub fn weights(&self) -> Vec<[u16; 4]> {
        self.part(self.layout.weights, shorts)
    }

    pub fn bones(&self) -> Vec<[u8; 4]> {
        self.part(self.layout.bones, |bytes| bytes.as_chunks().0[0])
    }
}

fn shorts<const N: usize>(bytes: &[u8]) -> [u16; N] {
    std::array::from_fn(|index| u16::from_be_bytes(bytes.as_chunks().0[index]))
}

fn words<const N: usize>(bytes: &[u8]) -> [u32; N] {
    std::array::from_fn(|index| u32::from_be_bytes(bytes.as_chunks().0[index]))
}

/// An IEEE 16-bit float. Multiplying moves the exponent's bias, and so serves subnormal numbers too.
fn half(bits: u16) -> f32 {
    let moved = f32::from_bits(u32::from(bits & 0x8000) << 16 | u32::from(bits & 0x7FFF) << 13);
    if bits & 0x7C00 == 0x7C00 { f32::NAN } else { moved * f32::from_bits((127 + 112) << 23) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halves_are_exact() {
        assert_eq!([0x3C00, 0xC100, 0x7BFF, 0x0001].map(half), [1.0, -2.5, 65504.0, 1.0 / 16_777_216.0]);
    }

    #[test]
    fn spare_bytes_move_the_later_parts_only_when_the_stride_has_them() {
        let places = |flags, descriptor, stride| {
            Layout::new(flags, descriptor, stride).map(|layout| (layout.short_coordinates, layout.bones))
        };
        assert_eq!(places(0x10, 0xD004_0948, 36).unwrap(), (Some(16), Some(32)));
        assert_eq!(places(0x10, 0xD004_0948, 40).unwrap(), (Some(20), Some(36)));
        assert_eq!(places(0, 0xD004_9948, 40).unwrap(), (Some(16), Some(36)));
        assert!(places(0, 0xD004_0948, 32).unwrap_err().is_damage());
        assert!(!places(0, 0x0000_0003, 32).unwrap_err().is_damage());
    }
}
