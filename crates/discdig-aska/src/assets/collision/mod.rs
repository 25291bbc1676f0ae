//! ACF: spheres, boxes and capsules, in groups that are named after bones.

mod records;
mod solids;

use std::sync::Arc;

use discdig_core::media::{Cell, Material, Mesh, Model, ModelNode, Table, Transform};
use discdig_core::{
    Audit, Check, Data, Error, Evidence, Facts, Finding, Format, Layer, Media, Node, Opening, ReadAt, Result,
    Span, View, row,
};
use serde::Serialize;

use super::{NodeName, are_finite, is_tagged, spaced};
use records::{Collision, Members, Primitive, Shape};

pub(super) static COLLISION: Format = Format {
    id: "aska-collision",
    name: "ASKA collision shapes (ACF)",
    evidence: Evidence::Published(
        "follows research on 972 retail files; that capsules lie along Y is inferred",
    ),
    views: &[MODEL, SHAPES, GROUPS],
    checks: &[&ONE_TREE, &MASK_GATHERS, &RADIUS_FITS],
    sniff: |probe| is_tagged(probe.head, b"ACF ") && probe.head.len() >= records::HEADER,
    open,
    ..Format::BASE
};

const MODEL: View =
    View::new("model", "its shapes under their groups, each in its own bone's space").by_default();
const SHAPES: View = View::new("shapes", "each shape's group, centre, sizes and mask");
const GROUPS: View = View::new("groups", "each group's parent, sphere and mask");

static ONE_TREE: Check =
    Check::habit("aska-collision.one-tree", "the roots of a file reach every group once, and every shape");
static MASK_GATHERS: Check =
    Check::habit("aska-collision.mask-gathers", "a group's mask has just the bits of the masks below it");
static RADIUS_FITS: Check = Check::habit(
    "aska-collision.radius-fits",
    "a shape's bounding radius, unless it is 0, is that of its sizes",
);

pub(super) struct CollisionFile(Data);

fn open(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    match opening.probe.head.be_u16_at(0x10)? {
        5 => Ok(Box::new(CollisionFile(opening.data.clone()))),
        version => Err(Error::unsupported(format!("collision version {version} is not known")).at(0x10)),
    }
}

impl CollisionFile {
    pub fn names(&self) -> Result<Vec<NodeName>> {
        let Collision { groups, primitives, .. } = Collision::read(&self.0)?;
        Ok(groups.iter().map(|group| group.name).chain(primitives.iter().map(|shape| shape.name)).collect())
    }

    fn parsed(&self, node: &Node) -> Result<Arc<Collision>> {
        node.memo(|| Collision::read(&self.0))
    }
}

fn solid(primitive: &Primitive) -> Option<discdig_core::media::Primitive> {
    let (material, solid) = match primitive.shape {
        Shape::Sphere { radius } => (0, solids::capsule(0.0, radius)),
        Shape::Box { half_sides } => (1, solids::cuboid(half_sides)),
        Shape::Capsule { half_length, radius } => (2, solids::capsule(half_length, radius)),
        Shape::Unknown(_) => return None,
    };
    let is_drawn = are_finite(&primitive.centre) && are_finite(solid.positions.as_flattened());
    is_drawn.then_some(discdig_core::media::Primitive { material: Some(material), ..solid })
}

fn model(node: &Node, collision: &Collision) -> Model {
    let (of_groups, of_primitives, _) = collision.holders();
    let colours =
        [("sphere", [0.9, 0.4, 0.1, 0.6]), ("box", [0.1, 0.4, 0.8, 0.6]), ("capsule", [0.1, 0.7, 0.4, 0.6])];
    let materials =
        colours.map(|(name, colour)| Material { is_translucent: true, ..Material::plain(name, colour) });
    let groups = collision.groups.iter().zip(of_groups);
    let nodes = groups.map(|(group, parent)| ModelNode {
        name: group.name.to_string(),
        parent,
        ..ModelNode::default()
    });
    let mut model = Model { nodes: nodes.collect(), materials: materials.into(), ..Model::default() };
    for (primitive, parent) in collision.primitives.iter().zip(of_primitives) {
        let name = primitive.name.to_string();
        let Some(solid) = solid(primitive) else {
            let message = format!("the {} `{name}` cannot be drawn, and is left out", primitive.shape.name());
            node.report(Finding::unsupported("aska-collision.shape", message).at(primitive.offset));
            continue;
        };
        let transform = Transform { translation: primitive.centre, ..Transform::default() };
        model.nodes.push(ModelNode { name: name.clone(), parent, transform, mesh: Some(model.meshes.len()) });
        model.meshes.push(Mesh { name, primitives: vec![solid] });
    }
    model
}

fn shapes(collision: &Collision) -> Table {
    let rows = collision.primitives.iter().zip(collision.holders().1).map(|(primitive, group)| {
        let Primitive { name, mask, centre, shape, .. } = *primitive;
        let group = group.map(|group| collision.groups[group].name.to_string());
        row![
            name.to_string(),
            group,
            shape.name(),
            spaced(centre),
            spaced(shape.sizes()),
            Cell::Hex(mask.into())
        ]
    });
    Table::new(["name", "group", "shape", "centre", "sizes", "mask"], rows)
}

fn groups(collision: &Collision) -> Table {
    let rows =
        collision.groups.iter().zip(collision.holders().0).enumerate().map(|(index, (group, parent))| {
            let ([centre @ .., radius], is_leaf) = (group.sphere, index >= collision.branches);
            row![
                index,
                group.name.to_string(),
                parent,
                is_leaf,
                spaced(centre),
                radius,
                Cell::Hex(group.mask.into())
            ]
        });
    Table::new(["group", "name", "parent", "leaf", "centre", "radius", "mask"], rows)
}

impl Layer for CollisionFile {
    fn facts(&self, node: &Node) -> Result<Facts> {
        #[derive(Serialize)]
        struct Totals {
            branches: usize,
            leaves: usize,
            shapes: usize,
        }
        let Collision { groups, branches, primitives, .. } = &*self.parsed(node)?;
        Facts::of(&Totals { branches: *branches, leaves: groups.len() - branches, shapes: primitives.len() })
    }

    fn spans(&self, node: &Node) -> Result<Vec<Span>> {
        Ok(self.parsed(node)?.spans.clone())
    }

    fn check(&self, node: &Node, audit: &mut Audit) -> Result<()> {
        let collision = self.parsed(node)?;
        let Collision { groups, branches, primitives, .. } = &*collision;
        let (of_groups, of_primitives, reached) = collision.holders();
        let count =
            |members: &Members| if let Members::Groups(children) = members { children.len() } else { 0 };
        let links: usize = groups.iter().map(|group| count(&group.members)).sum();
        let is_tree = reached == groups.len() && (*branches == 0 || links + 1 == reached);
        audit.check(&ONE_TREE, is_tree && of_primitives.iter().all(Option::is_some), None, || {
            "its groups make no tree that holds every shape; those left over become roots".to_owned()
        });
        let mut gathered = vec![0; groups.len()];
        let masks = groups.iter().map(|group| group.mask).chain(primitives.iter().map(|shape| shape.mask));
        for (holder, mask) in of_groups.into_iter().chain(of_primitives).zip(masks) {
            holder.into_iter().for_each(|holder| gathered[holder] |= mask);
        }
        for (group, below) in groups.iter().zip(gathered) {
            audit.check(&MASK_GATHERS, group.mask == below, None, || {
                format!("group `{}` has the mask {:#x} over masks of {below:#x}", group.name, group.mask)
            });
        }
        for primitive in primitives.iter().filter(|primitive| primitive.bounding_radius != 0.0) {
            let (stated, reach) = (primitive.bounding_radius, primitive.shape.reach());
            audit.check(
                &RADIUS_FITS,
                (stated - reach).abs() <= reach.max(1.0) / 1000.0,
                primitive.offset,
                || format!("`{}` reaches {reach} and has a bounding radius of {stated}", primitive.name),
            );
        }
        Ok(())
    }

    fn render(&self, node: &Node, view: &str) -> Result<Media> {
        let collision = self.parsed(node)?;
        Ok(match view {
            _ if view == SHAPES.name => shapes(&collision).into(),
            _ if view == GROUPS.name => groups(&collision).into(),
            _ => model(node, &collision).into(),
        })
    }
}
