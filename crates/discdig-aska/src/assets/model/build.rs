//! A scene as a [`Model`]. What cannot be shown is left out, with a finding.

use discdig_core::media::{self, Material, Model, ModelNode, Picture, Primitive, Transform};
use discdig_core::{Data, Error, Finding, Node, Result};
use rustc_hash::FxHashMap;

use super::checks::{self, TEXTURE_IN_FILE};
use super::material::Surface;
use super::scene::Scene;
use super::tree::Tree;
use super::vertices::Mesh;
use crate::assets::are_finite;
use crate::assets::texture::{Identity, Texture};
use crate::containers::norm::NORM;

const WHITE: [f32; 4] = [1.0; 4];
const NOT_A_NUMBER: &str = "aska-model.not-a-number";

struct Builder<'a> {
    node: &'a Node,
    file: &'a Data,
    are_signed: bool,
    model: Model,
    /// By offset, and by whether the mesh can carry a texture.
    materials: FxHashMap<(u64, bool), Option<usize>>,
    textures: FxHashMap<Identity, Option<usize>>,
}

pub(super) fn model(node: &Node, file: &Data, scene: &Scene, tree: &Tree, are_signed: bool) -> Result<Model> {
    let mut builder = Builder {
        node,
        file,
        are_signed,
        model: Model { nodes: nodes(node, tree), ..Model::default() },
        materials: FxHashMap::default(),
        textures: FxHashMap::default(),
    };
    let mut holders = FxHashMap::<u64, Vec<usize>>::default();
    for (index, holder) in tree.nodes.iter().enumerate().filter(|_| tree.is_linked) {
        holders.entry(holder.object).or_default().push(index);
    }
    for object in scene.objects.iter().filter(|object| !object.meshes.is_empty()) {
        let mut primitives = Vec::new();
        for mesh in &object.meshes {
            primitives.extend(node.salvage(builder.primitive(mesh))?);
        }
        let (name, mesh) = (object.name.to_string(), Some(builder.model.meshes.len()));
        builder.model.meshes.push(media::Mesh { name: name.clone(), primitives });
        // Bones place a skinned mesh, and its own node does not.
        let is_rigid = object.meshes.iter().all(|mesh| !mesh.layout.is_skinned());
        match holders.get(&object.offset).filter(|_| is_rigid) {
            Some(holders) => holders.iter().for_each(|&holder| builder.model.nodes[holder].mesh = mesh),
            None => builder.model.nodes.push(ModelNode { name, mesh, ..ModelNode::default() }),
        }
    }
    checks::flatness(tree).into_iter().for_each(|note| node.report(note));
    Ok(builder.model)
}

fn nodes(file: &Node, tree: &Tree) -> Vec<ModelNode> {
    let each = tree.nodes.iter().enumerate().map(|(index, node)| {
        let mut transform = node.transform;
        if !are_finite([transform.translation, transform.scale].as_flattened()) {
            let message = format!("node {index} has a transform that is not a number, which is left out");
            file.report(Finding::note(NOT_A_NUMBER, message));
            transform = Transform::default();
        }
        ModelNode { name: node.name.to_string(), parent: tree.parent(index), transform, mesh: None }
    });
    each.collect()
}

impl Builder<'_> {
    fn primitive(&mut self, mesh: &Mesh) -> Result<Primitive> {
        let vertices = mesh.vertices()?;
        let (positions, mut texture_coordinates) =
            (vertices.positions(), vertices.coordinates(self.are_signed));
        if !are_finite(positions.as_flattened()) {
            return Err(Error::unsupported("a mesh has a position that is not a number").at(mesh.offset));
        }
        if !are_finite(texture_coordinates.as_flattened()) {
            let message = "a mesh has a texture coordinate that is not a number, so it is left untextured";
            self.node.report(Finding::note(NOT_A_NUMBER, message).at(mesh.offset));
            texture_coordinates.clear();
        }
        let indices = mesh.triangles()?.into_iter().flatten().map(u32::from).collect();
        let material = mesh.material.map(|offset| self.material(offset, !texture_coordinates.is_empty()));
        Ok(Primitive {
            indices,
            positions,
            normals: vertices.normals(),
            texture_coordinates,
            material: material.transpose()?.flatten(),
            ..Primitive::default()
        })
    }

    fn material(&mut self, offset: u64, is_mapped: bool) -> Result<Option<usize>> {
        if let Some(&known) = self.materials.get(&(offset, is_mapped)) {
            return Ok(known);
        }
        let mut index = None;
        if let Some(surface) = self.node.salvage(Surface::read(self.file, offset))? {
            // Nothing known tells colour maps from others, but nine times in ten the first is one.
            let first = surface.textures.first().filter(|_| is_mapped);
            let texture = first.map(|&identity| self.texture(identity)).transpose()?.flatten();
            let colour = surface.colour().filter(|_| texture.is_none()).unwrap_or(WHITE);
            index = Some(self.model.materials.len());
            self.model
                .materials
                .push(Material { texture, ..Material::plain(format!("{offset:08X}"), colour) });
        }
        self.materials.insert((offset, is_mapped), index);
        Ok(index)
    }

    fn texture(&mut self, identity: Identity) -> Result<Option<usize>> {
        if let Some(&known) = self.textures.get(&identity) {
            return Ok(known);
        }
        let picture = self.node.salvage(self.picture(identity))?.flatten();
        let index = picture.is_some().then_some(self.model.textures.len());
        self.model
            .textures
            .extend(picture.map(|picture| media::Texture { name: identity.to_string(), picture }));
        self.textures.insert(identity, index);
        Ok(index)
    }

    fn picture(&self, identity: Identity) -> Result<Option<Picture>> {
        let found = match self.node.child(&identity.to_string())? {
            None => beside(self.node, identity)?,
            embedded => embedded,
        };
        let Some(holder) = found else {
            let message = format!("texture {identity} is not in this model or its archive, and is left out");
            self.node.report(TEXTURE_IN_FILE.missed(message));
            return Ok(None);
        };
        let picture = Texture::read(&holder.content()?).and_then(|texture| texture.picture());
        picture.map(Some).map_err(|error| holder.locate(error))
    }
}

/// The material textures of an archive, with their paths in it.
struct Shelf(FxHashMap<Identity, String>);

/// The texture of this identity among the `MTEX` entries of the model's own archive.
fn beside(model: &Node, identity: Identity) -> Result<Option<Node>> {
    let Some(archive) = model.parent().filter(|parent| parent.is(NORM.id)) else { return Ok(None) };
    let shelf = archive.memo(|| {
        let mut paths = FxHashMap::default();
        for entry in archive.children()?.filter(|entry| entry.entry().tag.as_deref() == Some("MTEX")) {
            let nested: Vec<_> = if entry.is(NORM.id) { entry.children()?.collect() } else { Vec::new() };
            let nested = nested.iter().map(|node| (node, format!("{}/{}", entry.name(), node.name())));
            for (node, path) in nested.chain([(&entry, entry.name().to_owned())]) {
                paths.extend(node.layer().map(|texture| (Texture::identity(texture), path)));
            }
        }
        Ok(Shelf(paths))
    })?;
    shelf.0.get(&identity).map(|path| archive.find(path)).transpose()
}
