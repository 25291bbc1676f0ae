//! The objects that scripts spawn, and where those stand on their scene's navigation mesh.

use std::collections::BTreeMap;
use std::sync::Arc;

use discdig_core::media::{Cell, Table};
use discdig_core::{Audit, Check, Finding, Media, Node, Result, Scope, Survey, Surveyed, View, row};

use super::distinct;
use crate::scenes::mesh::geometry::Place;
use crate::scenes::mesh::records::NavMesh;
use crate::scenes::mesh::{self, mesh_of};
use crate::scenes::snc::script::{Opcode, Script};
use crate::scenes::snc::spawns::{self, AngleLayout, Rotation, Spawn};
use crate::scenes::snc::{self, script_of};

pub(super) static IN_BOUNDS: Check =
    Check::habit("snc.spawn-in-bounds", "a spawn is within the rectangle around its scene's navigation mesh");
pub(super) static ON_MESH: Check =
    Check::habit("snc.spawn-on-mesh", "a spawn is on a polygon of its scene's navigation mesh");

const SPAWNS: View = View::new("spawns", "each spawned object: its asset, place and what is attached to it");
const PLACEMENT: View =
    View::new("placement", "how often each run of three numbers in a spawn lies on the mesh");

const COLUMNS: [&str; 15] = [
    "script", "address", "opcode", "handle", "asset", "parent", "x", "y", "z", "rotation", "scale",
    "instance", "layout", "place", "attached",
];

/// The mesh beside a script, if it can be read and `points` can be placed on it.
fn mesh_beside(node: &Node, points: usize) -> Result<Option<Arc<NavMesh>>> {
    let Some(mesh) = (points > 0).then(|| mesh::beside(node)).transpose()?.flatten() else { return Ok(None) };
    node.salvage(mesh_of(&mesh).and_then(|mesh| mesh.afford(points).map(|()| mesh)))
}

/// Tests a script's spawns against its mesh, both ways.
pub(super) fn check(node: &Node, script: &Script, audit: &mut Audit) -> Result<()> {
    let layout = AngleLayout::of(node)?;
    let spawns: Vec<_> = spawns::spawns(script, layout).collect();
    let Some(mesh) = mesh_beside(node, spawns.len())? else { return Ok(()) };
    let places: Vec<_> =
        spawns.iter().filter_map(|spawn| Some((spawn, mesh.place(spawn.position?)))).collect();
    for (check, needed, what) in [
        (&IN_BOUNDS, Place::InBounds, "outside the rectangle around"),
        (&ON_MESH, Place::OnMesh, "on no polygon of"),
    ] {
        let misses: Vec<_> = places.iter().filter(|(_, place)| *place < needed).collect();
        audit.tally(check, (places.len() - misses.len()) as u64, places.len() as u64);
        if let Some((first, _)) = misses.first() {
            let message = format!(
                "{} of {} spawns are {what} the mesh; the first is h{}",
                misses.len(),
                places.len(),
                first.handle
            );
            audit.report(check.missed(message).at(script.code_offset(first.instruction.address)));
        }
    }
    if layout.is_assumed && spawns.iter().any(|spawn| spawn.has_angles) {
        let message = format!(
            "opcode 0032's position is assumed to begin at operand {}; see view `placement` and --set spawn-position",
            layout.position
        );
        audit.report(Finding::note("snc.position-assumed", message));
    }
    Ok(())
}

pub(crate) struct Spawns(Vec<Surveyed<Summary>>);

#[derive(Default)]
pub(crate) struct Summary {
    rows: Vec<[Cell; COLUMNS.len()]>,
    /// By opcode, first operand and whether the spawn has a parent: how many runs lie in each [`Place`].
    runs: BTreeMap<(Opcode, usize, bool), [u64; 3]>,
}

fn describe(
    spawn: &Spawn<'_>,
    layout: AngleLayout,
    mesh: Option<&NavMesh>,
    attached: Option<&Vec<String>>,
) -> [Cell; COLUMNS.len()] {
    let [x, y, z] = [0, 1, 2].map(|axis| spawn.position.map(|position| position[axis]));
    let rotation = spawn.rotation.map(|rotation| match rotation {
        Rotation::Quaternion([x, y, z, w]) => format!("quaternion {x} {y} {z} {w}"),
        Rotation::Degrees([x, y, z]) => format!("degrees {x} {y} {z}"),
    });
    let instance = spawn.instance.and_then(|operand| {
        operand.number().map(|number| match operand.float() {
            Some(_) => Cell::from(number),
            None => Cell::from(operand.value() as i32),
        })
    });
    let basis = match (spawn.has_angles, layout.is_assumed) {
        (false, _) => "published",
        (true, true) => "assumed",
        (true, false) => "set",
    };
    let place = mesh.zip(spawn.position).map(|(mesh, position)| match mesh.place(position) {
        Place::OnMesh => "on mesh",
        Place::InBounds => "in bounds",
        Place::Outside => "outside",
    });
    let (address, opcode) = (spawn.instruction.address, spawn.instruction.opcode.to_string());
    let Spawn { handle, asset, parent, scale, .. } = *spawn;
    let attached = attached.map(|list| list.join("; "));
    row![
        Cell::Empty,
        address,
        opcode,
        handle,
        asset,
        parent,
        x,
        y,
        z,
        rotation,
        scale,
        instance,
        basis,
        place,
        attached
    ]
}

impl Survey for Spawns {
    const SUBJECTS: &'static [&'static str] = &[snc::ID];
    const VIEWS: &'static [View] = &[SPAWNS, PLACEMENT];
    const IS_CENSUS: bool = true;
    type Summary = Summary;

    fn summarise(node: &Node) -> Result<Option<Summary>> {
        let (script, layout) = (script_of(node)?, AngleLayout::of(node)?);
        let (spawns, attachments): (Vec<_>, _) =
            (spawns::spawns(&script, layout).collect(), spawns::attachments(&script, layout));
        let mesh = mesh_beside(node, spawns.iter().map(|spawn| spawn.instruction.operands.len()).sum())?;
        let mut summary = Summary::default();
        for spawn in &spawns {
            summary.rows.push(describe(spawn, layout, mesh.as_deref(), attachments.get(&spawn.handle)));
            let (Some(mesh), operands) = (&mesh, spawn.instruction.operands) else { continue };
            for first in 0..operands.len() {
                // All zeros is what any unused run holds, and the origin is usually on the mesh.
                let Some(point) = operands.numbers(first).filter(|point| *point != [0.0; 3]) else {
                    continue;
                };
                let key = (spawn.instruction.opcode, first, spawn.parent.is_some());
                summary.runs.entry(key).or_default()[mesh.place(point) as usize] += 1;
            }
        }
        Ok(Some(summary))
    }

    fn merge(scripts: Vec<Surveyed<Summary>>) -> Self {
        Self(scripts)
    }

    fn render(&self, _: &Scope, view: &str) -> Result<Media> {
        if view == PLACEMENT.name {
            return Ok(self.placement().into());
        }
        let rows = distinct(&self.0).flat_map(|script| {
            script.summary.rows.iter().cloned().map(|mut row| {
                row[0] = Cell::from(&script.path);
                row
            })
        });
        Ok(Table::new(COLUMNS, rows).into())
    }
}

impl Spawns {
    fn placement(&self) -> Table {
        let mut sums = BTreeMap::<_, [u64; 3]>::new();
        for (key, counts) in distinct(&self.0).flat_map(|script| &script.summary.runs) {
            sums.entry(*key).or_default().iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
        }
        let rows = sums.into_iter().map(|((opcode, first, has_parent), [outside, off_mesh, on_mesh])| {
            let (runs, in_bounds) = (outside + off_mesh + on_mesh, off_mesh + on_mesh);
            let percent = |hits: u64| Cell::rounded(100.0 * hits as f64 / runs as f64, 2);
            row![
                opcode.to_string(),
                first,
                has_parent,
                runs,
                in_bounds,
                percent(in_bounds),
                on_mesh,
                percent(on_mesh)
            ]
        });
        let columns = [
            "opcode",
            "first_operand",
            "has_parent",
            "runs",
            "in_bounds",
            "in_bounds_percent",
            "on_mesh",
            "on_mesh_percent",
        ];
        Table::new(columns, rows)
    }
}
