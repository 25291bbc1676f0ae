//! The objects of a model and their meshes, as far as their chunk headers tell.

use discdig_core::{Data, Error, ReadAt, Result, Span, SpanKind, text};

use super::vertices::Mesh;
use crate::assets::chunk::{self, Chunk, HEADER};
use crate::assets::texture::{Identity, Texture};
use crate::assets::{NodeName, floats};

pub(super) const FIRST_CHUNK: u64 = 0x20;
const OBJECT_HEADER: usize = 0xB0;

#[derive(Default)]
pub(super) struct Scene {
    pub objects: Vec<Object>,
    pub textures: Vec<(Identity, Data)>,
    pub shading: Vec<ShadingNode>,
    pub spans: Vec<Span>,
    /// Each cost one mesh or object, or all that follows it in the file.
    pub faults: Vec<Error>,
}

pub(super) struct Object {
    pub offset: u64,
    pub name: NodeName,
    pub bounds: OrientedBox,
    /// The node numbers that its meshes' palettes choose from.
    pub bone_pool: Vec<u16>,
    pub meshes: Vec<Mesh>,
}

pub(super) struct OrientedBox {
    pub centre: [f32; 3],
    pub axes: [[f32; 3]; 3],
    pub half_extents: [f32; 3],
}

pub(super) struct ShadingNode {
    pub object: usize,
    pub name: String,
    pub kind: u8,
}

impl ShadingNode {
    pub fn kind_name(&self) -> Option<&'static str> {
        Some(match self.kind {
            0x01 => "group",
            0x03 => "phong",
            0x04 => "blinn",
            0x05 => "anisotropic phong",
            0x06 => "Ashikhmin",
            0x07 => "double-sided",
            0x09 => "texture",
            0x0A => "normal map",
            0x0C => "blend",
            0x0D => "vectors",
            0x0E => "fresnel",
            0x0F => "sampling offset",
            0x12 => "lambert",
            0x1B => "Marschner",
            _ => return None,
        })
    }
}

impl Scene {
    pub fn read(file: &Data) -> Self {
        let mut scene = Self::default();
        scene.spans.push(Span::new(SpanKind::Structure, "header", 0, FIRST_CHUNK));
        for chunk in chunk::chunks(file, FIRST_CHUNK..file.len()) {
            let added = chunk.and_then(|chunk| scene.add(file, chunk));
            scene.faults.extend(added.err());
        }
        scene
    }

    pub fn meshes(&self) -> impl Iterator<Item = &Mesh> {
        self.objects.iter().flat_map(|object| &object.meshes)
    }

    fn add(&mut self, file: &Data, chunk: Chunk) -> Result<()> {
        match &chunk.tag {
            b"ao__" => self.add_object(file, chunk)?,
            b"eof_" => self.spans.push(chunk.span(SpanKind::Structure)),
            _ => self.add_other(file, chunk)?,
        }
        Ok(())
    }

    fn add_other(&mut self, file: &Data, chunk: Chunk) -> Result<()> {
        let is_texture = chunk.tag == *b"AIF ";
        if is_texture {
            let data = chunk.data(file);
            let texture = Texture::read(&data).map_err(|error| error.shifted(chunk.offset))?;
            self.textures.push((texture.identity(), data));
        }
        self.spans.push(chunk.span(if is_texture { SpanKind::Content } else { SpanKind::Unknown }));
        Ok(())
    }

    fn add_object(&mut self, file: &Data, chunk: Chunk) -> Result<()> {
        let header: [u8; OBJECT_HEADER] = chunk.head(file)?;
        let bounds = OrientedBox {
            centre: floats(&header, 0x20)?,
            axes: [floats(&header, 0x30)?, floats(&header, 0x40)?, floats(&header, 0x50)?],
            half_extents: floats(&header, 0x60)?,
        };
        let name = NodeName::at(&header, 0x90)?;
        let mut object =
            Object { offset: chunk.offset, name, bounds, bone_pool: Vec::new(), meshes: Vec::new() };
        self.spans.push(Span::new(SpanKind::Structure, "ao__", chunk.offset, OBJECT_HEADER as u64));
        for child in chunk.children(file, OBJECT_HEADER as u64)? {
            let added = match &child.tag {
                b"mess" => self.mesh(file, child).map(|mesh| object.meshes.push(mesh)),
                b"bnpl" => self.numbers(file, child).map(|pool| object.bone_pool = pool),
                b"rl__" => self.add_shading(file, child),
                _ => self.add_other(file, child),
            };
            self.faults.extend(added.err());
        }
        self.objects.push(object);
        Ok(())
    }

    fn mesh(&mut self, file: &Data, chunk: Chunk) -> Result<Mesh> {
        let (mut indices, mut vertices, mut palette) = (None, None, Vec::new());
        for child in chunk.children(file, 0x20)? {
            match &child.tag {
                b"idxl" => indices = Some(child),
                b"vlas" => vertices = Some(child),
                b"bnpi" => palette = self.numbers(file, child)?,
                _ => self.spans.push(child.span(SpanKind::Unknown)),
            }
        }
        let lacking = || Error::unsupported("a mesh has no indices or no vertices").at(chunk.offset);
        let (indices, vertices) = indices.zip(vertices).ok_or_else(lacking)?;
        let mesh = Mesh::read(file, chunk, indices, vertices, palette)?;
        self.spans.push(Span::new(SpanKind::Structure, "mess", chunk.offset, 0x20));
        self.spans.extend([indices, vertices].map(|chunk| chunk.span(SpanKind::Content)));
        let slack = chunk.end - vertices.end;
        self.spans
            .extend((slack < HEADER).then(|| Span::new(SpanKind::Padding, "padding", vertices.end, slack)));
        Ok(mesh)
    }

    fn numbers(&mut self, file: &Data, chunk: Chunk) -> Result<Vec<u16>> {
        let data = chunk.data(file);
        let body = data.read_up_to(HEADER, chunk.size.saturating_sub(HEADER))?;
        self.spans.push(chunk.span(SpanKind::Structure));
        Ok(body.as_chunks().0.iter().copied().map(u16::from_be_bytes).collect())
    }

    fn add_shading(&mut self, file: &Data, list: Chunk) -> Result<()> {
        self.spans.push(list.span(SpanKind::Unknown));
        for node in list.search(file).into_iter().flatten().filter(|node| node.tag == *b"rnel") {
            let header: [u8; 0x31] = node.head(file)?;
            let name = text::ascii(text::until_nul(header.bytes_at(0x10, 32)?));
            self.shading.push(ShadingNode { object: self.objects.len(), name, kind: header[0x30] });
            self.spans.push(Span::new(SpanKind::Structure, "rnel", node.offset, header.len() as u64));
        }
        Ok(())
    }
}
