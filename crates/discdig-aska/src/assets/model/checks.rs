//! What holds in a sound model, and the tests of what is only inferred.

use discdig_core::{Audit, Check, Data, Finding, Node, Result};
use rustc_hash::FxHashSet;

use super::material::Surface;
use super::scene::{Object, OrientedBox, Scene};
use super::tree::Tree;
use super::vertices::{Mesh, Vertices};

pub(super) const ALL: &[&Check] = &[
    &HIERARCHY,
    &INDICES_FIT,
    &PARTS_FILL_STRIDE,
    &BOX_FITS,
    &UNSIGNED,
    &WEIGHTS_SUM,
    &BONES_LAND,
    &MATERIAL_LANDS,
    &TEXTURE_IN_FILE,
];

static HIERARCHY: Check = Check::habit(
    "aska-model.hierarchy",
    "the inferred parent links make one tree that agrees with the counts of children",
);
static INDICES_FIT: Check =
    Check::rule("aska-model.indices-fit", "a mesh's indices are triangles of its vertices");
static PARTS_FILL_STRIDE: Check =
    Check::habit("aska-model.parts-fill-stride", "the known parts of a mesh's vertices fill their stride");
static BOX_FITS: Check =
    Check::habit("aska-model.box-fits", "an object's vertices reach the sides of its box, within 1%");
static UNSIGNED: Check = Check::habit(
    "aska-model.unsigned-coordinates",
    "where it matters, a mesh's 16-bit texture coordinates make fewer long edges unsigned than signed",
);
static WEIGHTS_SUM: Check = Check::habit("aska-model.weights-sum", "a vertex's weights add up to 65,535");
static BONES_LAND: Check =
    Check::habit("aska-model.bones-land", "every bone of a skinned mesh leads to a node");
static MATERIAL_LANDS: Check = Check::habit("aska-model.material-lands", "a mesh leads to a material");
pub(super) static TEXTURE_IN_FILE: Check =
    Check::habit("aska-model.texture-in-file", "a texture that a material names is in the same model");

/// The note for a model whose nodes are a flat list.
pub(super) fn flatness(tree: &Tree) -> Option<Finding> {
    let message = "the inferred parent links make no tree, so the model is flat: every node is a root, and \
                   every object stands at the origin";
    (!tree.is_linked && !tree.nodes.is_empty()).then(|| HIERARCHY.missed(message))
}

/// Retail models miss some of these habits by the hundred, so those are counted and give no finding.
pub(super) fn run(node: &Node, file: &Data, scene: &Scene, tree: &Tree, audit: &mut Audit) -> Result<()> {
    audit.tally(&HIERARCHY, tree.is_linked.into(), (!tree.nodes.is_empty()).into());
    audit.findings.extend(flatness(tree));
    for object in &scene.objects {
        let mut reach = [0.0; 3];
        for mesh in &object.meshes {
            let (vertices, triangles) = (mesh.vertices()?, node.salvage(mesh.triangles())?);
            audit.tally(&INDICES_FIT, triangles.is_some().into(), 1);
            audit.tally(&PARTS_FILL_STRIDE, (mesh.layout.spare == 0).into(), 1);
            check_coordinates(&vertices.short_coordinates(), &triangles.unwrap_or_default(), audit);
            check_skin(object, mesh, &vertices, tree.nodes.len(), audit);
            vertices
                .positions()
                .into_iter()
                .for_each(|position| extend(&mut reach, &object.bounds, position));
        }
        let sides = object.bounds.half_extents;
        let tolerance = sides.into_iter().fold(0.0, f32::max) / 100.0;
        let fits = reach.iter().zip(sides).all(|(reach, side)| (reach - side).abs() <= tolerance);
        let is_drawn = !object.meshes.is_empty();
        audit.tally(&BOX_FITS, (is_drawn && fits).into(), is_drawn.into());
    }
    check_materials(node, file, scene, audit)
}

fn extend(reach: &mut [f32; 3], bounds: &OrientedBox, position: [f32; 3]) {
    for (reach, axis) in reach.iter_mut().zip(bounds.axes) {
        let along: f32 = (0..3).map(|part| axis[part] * (position[part] - bounds.centre[part])).sum();
        *reach = reach.max(along.abs());
    }
}

/// The wrong reading tears a mesh apart where its coordinates cross the point at which that reading wraps.
fn check_coordinates(coordinates: &[[u16; 2]], triangles: &[[u16; 3]], audit: &mut Audit) {
    if coordinates.is_empty() {
        return;
    }
    let long_edges = |sign: u16| {
        let edges = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let ends =
            edges.map(|edge| edge.map(|index| coordinates[usize::from(index)].map(|part| part ^ sign)));
        ends.filter(|[a, b]| a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])) > 0x8000).count()
    };
    let (unsigned, signed) = (long_edges(0), long_edges(0x8000));
    audit.tally(&UNSIGNED, (unsigned < signed).into(), (unsigned != signed).into());
}

fn check_skin(object: &Object, mesh: &Mesh, vertices: &Vertices<'_>, nodes: usize, audit: &mut Audit) {
    let weights = vertices.weights();
    let whole = weights.iter().filter(|weights| weights.map(u32::from).iter().sum::<u32>() == 0xFFFF);
    audit.tally(&WEIGHTS_SUM, whole.count() as u64, weights.len() as u64);
    if mesh.layout.is_skinned() {
        let lands = |bone: u8| {
            let in_pool = mesh.palette.get(usize::from(bone));
            let node = in_pool.and_then(|&place| object.bone_pool.get(usize::from(place)));
            node.is_some_and(|&node| usize::from(node) < nodes)
        };
        let all_land = vertices.bones().into_iter().enumerate().all(|(index, bones)| {
            let weights = weights.get(index).unwrap_or(&[0xFFFF, 0, 0, 0]);
            bones.into_iter().zip(weights).all(|(bone, &weight)| weight == 0 || lands(bone))
        });
        audit.check(&BONES_LAND, all_land, mesh.offset, || "a bone of a mesh leads to no node".to_owned());
    }
}

fn check_materials(node: &Node, file: &Data, scene: &Scene, audit: &mut Audit) -> Result<()> {
    let embedded: FxHashSet<_> = scene.textures.iter().map(|(identity, _)| identity).collect();
    let mut seen = FxHashSet::default();
    for mesh in scene.meshes() {
        let surface =
            node.salvage(mesh.material.map(|offset| Surface::read(file, offset)).transpose())?.flatten();
        audit.tally(&MATERIAL_LANDS, surface.is_some().into(), 1);
        for identity in
            surface.filter(|_| seen.insert(mesh.material)).iter().flat_map(|surface| &surface.textures)
        {
            audit.tally(&TEXTURE_IN_FILE, embedded.contains(identity).into(), 1);
        }
    }
    Ok(())
}
