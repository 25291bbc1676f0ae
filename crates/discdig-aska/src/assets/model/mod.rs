//! ASF, the engine's model or scene.

mod build;
mod checks;
mod material;
mod scene;
mod tree;
mod vertices;

use std::collections::BTreeSet;
use std::sync::Arc;

use discdig_core::media::{Cell, Table};
use discdig_core::{
    Audit, Child, Data, Error, Evidence, Facts, Finding, Format, Holds, Layer, Media, Node, Opening, ReadAt,
    Result, Setting, Span, View, row,
};
use serde::Serialize;

use super::{NodeName, is_tagged, spaced};
use material::Surface;
use scene::Scene;
use tree::Tree;
use vertices::Mesh;

pub(super) static MODEL: Format = Format {
    id: "aska-model",
    name: "ASKA model or scene (ASF)",
    holds: Holds::Only(&["aska-texture"]),
    evidence: Evidence::Inferred(
        "meshes and materials follow research on the retail discs; parent links and the sign of texture coordinates come from a later engine, and are checked",
    ),
    views: &[SHOWN, NODES, MESHES, MATERIALS, SHADING],
    settings: &[COORDINATES],
    checks: checks::ALL,
    sniff: |probe| is_tagged(probe.head, b"ASF "),
    open,
    ..Format::BASE
};

const SHOWN: View = View::new("model", "its meshes, materials, colour textures and nodes").by_default();
const NODES: View = View::new("nodes", "each node's name, parent and rest transform");
const MESHES: View = View::new("meshes", "each mesh's object, counts, vertex layout and material");
const MATERIALS: View = View::new("materials", "each material's textures and constants");
const SHADING: View = View::new("shading", "each shading node's name and type");
const COORDINATES: Setting = Setting {
    key: "texture-coordinates",
    about: "how to read a model's 16-bit texture coordinates: unsigned (the default) or signed",
};

/// The bytes up to its stated size.
pub(super) struct ModelFile(Data);

fn open(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    let size = opening.probe.head.be_u32_at(4)?.into();
    if let Err(error) = opening.data.slice(0, size) {
        opening.report(Finding::from_error(MODEL.id, &error));
    }
    if size < scene::FIRST_CHUNK {
        return Err(Error::damaged(4, format!("a model cannot be {size} bytes long")));
    }
    Ok(Box::new(ModelFile(opening.data.clamped(0, size))))
}

impl ModelFile {
    pub fn names(&self) -> Result<Vec<NodeName>> {
        Ok(Tree::read(&self.0)?.nodes.iter().map(|node| node.name).collect())
    }

    fn scene(&self, node: &Node) -> Result<Arc<Scene>> {
        node.memo(|| {
            let mut scene = Scene::read(&self.0);
            scene.faults.drain(..).try_for_each(|fault| node.salvage::<()>(Err(fault)).map(drop))?;
            Ok(scene)
        })
    }

    fn tree(&self, node: &Node) -> Result<Arc<Tree>> {
        node.memo(|| Ok(node.salvage(Tree::read(&self.0))?.unwrap_or_default()))
    }

    /// The materials that meshes lead to, in file order.
    fn surfaces(&self, scene: &Scene) -> impl Iterator<Item = Result<(u64, Surface)>> {
        let offsets: BTreeSet<_> = scene.meshes().filter_map(|mesh| mesh.material).collect();
        offsets.into_iter().map(|offset| Ok((offset, Surface::read(&self.0, offset)?)))
    }

    fn materials(&self, node: &Node, scene: &Scene) -> Result<Table> {
        let mut rows = Vec::new();
        for surface in self.surfaces(scene) {
            let Some((offset, surface)) = node.salvage(surface)? else { continue };
            let constants = surface.constants.iter().map(|(id, value)| format!("{id}=({})", spaced(value)));
            rows.push(row![Cell::Hex(offset), spaced(&surface.textures), spaced(constants)]);
        }
        Ok(Table::new(["material", "textures", "constants"], rows))
    }
}

fn are_signed(node: &Node) -> Result<bool> {
    match node.setting::<String>(COORDINATES.key)?.map(|value| value.to_ascii_lowercase()).as_deref() {
        None | Some("unsigned") => Ok(false),
        Some("signed") => Ok(true),
        Some(other) => {
            Err(Error::usage(format!("{} is `signed` or `unsigned`, not `{other}`", COORDINATES.key)))
        }
    }
}

fn nodes(tree: &Tree) -> Table {
    let rows = tree.nodes.iter().enumerate().map(|(index, node)| {
        let (name, at) = (node.name.to_string(), node.transform);
        row![index, name, tree.parent(index), spaced(at.translation), spaced(at.rotation), spaced(at.scale)]
    });
    Table::new(["node", "name", "parent", "translation", "rotation", "scale"], rows)
}

fn meshes(scene: &Scene) -> Table {
    let all = scene.objects.iter().flat_map(|object| object.meshes.iter().map(move |mesh| (object, mesh)));
    let rows = all.map(|(object, mesh)| {
        row![
            Cell::Hex(mesh.offset),
            object.name.to_string(),
            mesh.vertex_count(),
            mesh.triangle_count(),
            Cell::Hex(mesh.layout.descriptor.into()),
            mesh.layout.stride,
            mesh.layout.is_skinned(),
            mesh.material.map(Cell::Hex),
        ]
    });
    Table::new(
        ["mesh", "object", "vertices", "triangles", "descriptor", "stride", "skinned", "material"],
        rows,
    )
}

fn shading(scene: &Scene) -> Table {
    let rows = scene.shading.iter().map(|node| {
        let object = scene.objects.get(node.object).map(|object| object.name.to_string());
        row![object, &node.name, Cell::Hex(node.kind.into()), node.kind_name()]
    });
    Table::new(["object", "name", "type_code", "type"], rows)
}

impl Layer for ModelFile {
    fn facts(&self, node: &Node) -> Result<Facts> {
        #[derive(Serialize)]
        struct Totals {
            nodes: usize,
            hierarchy: &'static str,
            objects: usize,
            meshes: usize,
            vertices: u64,
            triangles: u64,
            textures: usize,
        }
        let (scene, tree) = (self.scene(node)?, self.tree(node)?);
        Facts::of(&Totals {
            nodes: tree.nodes.len(),
            hierarchy: if tree.is_linked { "tree" } else { "flat" },
            objects: scene.objects.len(),
            meshes: scene.meshes().count(),
            vertices: scene.meshes().map(Mesh::vertex_count).sum(),
            triangles: scene.meshes().map(Mesh::triangle_count).sum(),
            textures: scene.textures.len(),
        })
    }

    fn children(&self, node: &Node) -> Result<Vec<Child>> {
        let scene = self.scene(node)?;
        Ok(scene
            .textures
            .iter()
            .map(|(identity, data)| Child::file(identity.to_string(), data.clone()))
            .collect())
    }

    fn spans(&self, node: &Node) -> Result<Vec<Span>> {
        let scene = self.scene(node)?;
        let materials = self.surfaces(&scene).flatten().flat_map(|(_, surface)| surface.spans);
        Ok(scene.spans.iter().chain(&self.tree(node)?.spans).cloned().chain(materials).collect())
    }

    fn check(&self, node: &Node, audit: &mut Audit) -> Result<()> {
        checks::run(node, &self.0, &*self.scene(node)?, &*self.tree(node)?, audit)
    }

    fn render(&self, node: &Node, view: &str) -> Result<Media> {
        let (scene, tree) = (self.scene(node)?, self.tree(node)?);
        Ok(match view {
            _ if view == NODES.name => nodes(&tree).into(),
            _ if view == MESHES.name => meshes(&scene).into(),
            _ if view == MATERIALS.name => self.materials(node, &scene)?.into(),
            _ if view == SHADING.name => shading(&scene).into(),
            _ => build::model(node, &self.0, &scene, &tree, are_signed(node)?)?.into(),
        })
    }
}
