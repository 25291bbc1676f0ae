//! The published checks of a navigation mesh. Those that every real mesh passes are rules.

use discdig_core::{Audit, Check};
use rustc_hash::FxHashMap;

use super::geometry::{self, Rectangle};
use super::records::{Link, NavMesh, Polygon, Route};

static OWN_INDEX: Check = Check::rule("node.own-index", "a polygon or a link states its own number");
static ON_EDGE: Check =
    Check::rule("node.link-on-edge", "a link's ends are those of the edge that a polygon lists it on");
static ROUTE_JOINS: Check =
    Check::rule("node.route-joins", "a route's two links share one polygon, and it names the polygon beyond");
static IN_ONE_PARTITION: Check =
    Check::rule("node.in-one-partition", "a polygon is in exactly one partition");
static ROUTE_COST: Check = Check::habit(
    "node.route-cost",
    "a route costs the distance between its links' midpoints, or 0 if it is gated",
);
static GATE_LANDS: Check = Check::habit("node.gate-lands", "a gated route names a slot of a gate group");
static PARTITION_FITS: Check =
    Check::habit("node.partition-fits", "a partition's rectangle is that of its polygons");
static CONVEX: Check = Check::habit("node.convex", "a polygon is convex");
static WINDING: Check = Check::habit("node.winding", "a polygon is wound clockwise as seen from above");

pub(super) const ALL: &[&Check] = &[
    &OWN_INDEX,
    &ON_EDGE,
    &ROUTE_JOINS,
    &IN_ONE_PARTITION,
    &ROUTE_COST,
    &GATE_LANDS,
    &PARTITION_FITS,
    &CONVEX,
    &WINDING,
];

pub(super) fn run(mesh: &NavMesh, audit: &mut Audit) {
    let polygons = mesh.polygons.iter().map(|polygon| (polygon.own_index, polygon.offset));
    let links = mesh.links.iter().map(|link| (link.own_index, link.offset));
    let numbers = polygons.enumerate().chain(links.enumerate());
    let numbers = numbers.map(|(index, (own, offset))| (own == index, offset));
    tally(audit, &OWN_INDEX, "polygons and links state another number than their own", numbers);
    check_links(mesh, audit);
    check_partitions(mesh, audit);

    let faces = || mesh.polygons.iter().filter(|polygon| polygon.corners.len() >= 3);
    let convex = faces().map(|polygon| (geometry::is_convex(&polygon.corners), polygon.offset));
    tally(audit, &CONVEX, "polygons are not convex", convex);
    let wound = faces().map(|polygon| (geometry::area(&polygon.corners) > 0.0, polygon.offset));
    tally(audit, &WINDING, "polygons are not wound the usual way", wound);
}

/// Counts tries, each a result and an offset, and gives one finding for all the misses.
fn tally(audit: &mut Audit, check: &Check, missed: &str, tries: impl Iterator<Item = (bool, usize)>) {
    let (mut passed, mut total, mut first) = (0, 0, None);
    for (holds, offset) in tries {
        (passed, total) = (passed + u64::from(holds), total + 1);
        first = first.or((!holds).then_some(offset));
    }
    audit.tally(check, passed, total);
    if let Some(offset) = first {
        audit.report(
            check
                .missed(format!("{} of {total} {missed}; this is the first", total - passed))
                .at(offset as u64),
        );
    }
}

fn check_links(mesh: &NavMesh, audit: &mut Audit) {
    let sides = mesh.links.iter().enumerate().flat_map(|(index, link)| {
        let strays =
            link.polygons.into_iter().filter(|&polygon| polygon >= mesh.polygons.len()).map(|_| false);
        let sides = mesh.sides(index).map(|(polygon, exit)| is_on_edge(link, polygon, exit.edge));
        sides.chain(strays).map(|holds| (holds, link.offset))
    });
    tally(audit, &ON_EDGE, "sides of links are not on their polygon's edge", sides);

    let routes = || mesh.links.iter().flat_map(|link| link.routes.iter().map(move |route| (link, route)));
    let judged = |test: fn(&Link, &Route, &Link) -> bool| {
        routes().map(move |(link, route)| {
            (mesh.links.get(route.link).is_some_and(|next| test(link, route, next)), route.offset)
        })
    };
    tally(
        audit,
        &ROUTE_JOINS,
        "routes do not lead across one polygon to the one that they name",
        judged(joins),
    );
    tally(audit, &ROUTE_COST, "routes do not cost their length", judged(costs_its_length));

    let slots: FxHashMap<_, _> = mesh.gates.iter().map(|group| (group.id, group.slots)).collect();
    let gates = routes().filter_map(|(_, route)| {
        let gate = route.gate?;
        Some((
            slots.get(&gate.group.into()).is_some_and(|&slots| usize::from(gate.slot) < slots),
            route.offset,
        ))
    });
    tally(audit, &GATE_LANDS, "gated routes name no slot of the gate table", gates);
}

fn is_on_edge(link: &Link, polygon: &Polygon, edge: usize) -> bool {
    geometry::edges(&polygon.corners)
        .nth(edge)
        .is_some_and(|(a, b)| link.ends == [a, b] || link.ends == [b, a])
}

fn joins(link: &Link, route: &Route, next: &Link) -> bool {
    match next.polygons.map(|polygon| link.polygons.contains(&polygon)) {
        [true, false] => route.far_polygon == next.polygons[1],
        [false, true] => route.far_polygon == next.polygons[0],
        _ => false,
    }
}

fn costs_its_length(link: &Link, route: &Route, next: &Link) -> bool {
    let middle =
        |link: &Link, axis: usize| f64::midpoint(link.ends[0][axis].into(), link.ends[1][axis].into());
    let length = (0..3).map(|axis| (middle(link, axis) - middle(next, axis)).powi(2)).sum::<f64>().sqrt();
    (f64::from(route.cost) - length).abs() <= 0.05 || route.gate.is_some() && route.cost == 0.0
}

fn check_partitions(mesh: &NavMesh, audit: &mut Audit) {
    let (mut listings, mut strays) = (vec![0_u32; mesh.polygons.len()], Vec::new());
    for partition in &mesh.partitions {
        for &polygon in &partition.polygons {
            listings
                .get_mut(polygon)
                .map_or_else(|| strays.push((false, partition.offset)), |count| *count += 1);
        }
    }
    let once = mesh.polygons.iter().zip(listings).map(|(polygon, count)| (count == 1, polygon.offset));
    tally(audit, &IN_ONE_PARTITION, "polygons are not in exactly one partition", once.chain(strays));

    let fits = mesh.partitions.iter().filter_map(|partition| {
        let members = partition.polygons.iter().filter_map(|&polygon| mesh.polygons.get(polygon)?.bounds);
        let mut sides = members.reduce(Rectangle::joined)?.sides().into_iter().zip(partition.bounds.sides());
        Some((sides.all(|(found, stated)| (found - stated).abs() <= 0.01), partition.offset))
    });
    tally(audit, &PARTITION_FITS, "partitions state another rectangle than that of their polygons", fits);
}
