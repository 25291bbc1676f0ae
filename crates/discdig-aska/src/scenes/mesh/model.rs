//! A navigation mesh as a model: its floor, and its links as lines.

use discdig_core::media::{Material, Mesh, Model, ModelNode, Primitive, Topology};

use super::geometry;
use super::records::{Link, NavMesh};

pub(super) fn model(mesh: &NavMesh) -> Model {
    let is_gated = |link: &&Link| link.routes.iter().any(|route| route.gate.is_some());
    let segments = mesh.polygons.iter().filter_map(|polygon| polygon.corners[..].try_into().ok());
    let parts = [
        ("floor", [0.45, 0.6, 0.75, 1.0], floor(mesh)),
        ("segments", [0.2, 0.3, 0.6, 1.0], lines(segments)),
        (
            "links",
            [0.05, 0.05, 0.05, 1.0],
            lines(mesh.links.iter().filter(|link| !is_gated(link)).map(|link| link.ends)),
        ),
        ("gates", [0.5, 0.1, 0.7, 1.0], lines(mesh.links.iter().filter(is_gated).map(|link| link.ends))),
    ];
    let mut model = Model::default();
    for (name, colour, primitive) in parts.into_iter().filter(|(.., primitive)| !primitive.indices.is_empty())
    {
        let index = Some(model.meshes.len());
        model.materials.push(Material { is_double_sided: true, ..Material::plain(name, colour) });
        model
            .meshes
            .push(Mesh { name: name.into(), primitives: vec![Primitive { material: index, ..primitive }] });
        model.nodes.push(ModelNode { name: name.into(), mesh: index, ..ModelNode::default() });
    }
    model
}

fn floor(mesh: &NavMesh) -> Primitive {
    let mut floor = Primitive::default();
    for polygon in mesh.polygons.iter().filter(|polygon| polygon.corners.len() >= 3) {
        let first = floor.positions.len();
        let corners = geometry::triangles(&polygon.corners).into_iter().flatten();
        floor.indices.extend(corners.map(|corner| (first + corner) as u32));
        floor.positions.extend(&polygon.corners);
    }
    floor
}

fn lines(ends: impl Iterator<Item = [geometry::Point; 2]>) -> Primitive {
    let positions: Vec<_> = ends.flatten().collect();
    let indices = (0..positions.len() as u32).collect();
    Primitive { topology: Topology::Lines, indices, positions, ..Primitive::default() }
}
