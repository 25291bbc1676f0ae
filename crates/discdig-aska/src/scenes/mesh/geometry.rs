//! Polygons as they look from above: Y is up, and is ignored.

use discdig_core::{Result, limits};
use serde::Serialize;

use super::records::NavMesh;

pub(crate) type Point = [f32; 3];

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Rectangle {
    pub min_x: f32,
    pub min_z: f32,
    pub max_x: f32,
    pub max_z: f32,
}

impl Rectangle {
    pub fn around<'a>(points: impl IntoIterator<Item = &'a Point>) -> Option<Self> {
        let each = points.into_iter().map(|&[x, _, z]| Self { min_x: x, min_z: z, max_x: x, max_z: z });
        each.reduce(Self::joined)
    }

    pub fn joined(self, other: Self) -> Self {
        Self {
            min_x: self.min_x.min(other.min_x),
            min_z: self.min_z.min(other.min_z),
            max_x: self.max_x.max(other.max_x),
            max_z: self.max_z.max(other.max_z),
        }
    }

    pub fn sides(self) -> [f32; 4] {
        [self.min_x, self.min_z, self.max_x, self.max_z]
    }

    fn contains(self, [x, _, z]: Point) -> bool {
        (self.min_x..=self.max_x).contains(&x) && (self.min_z..=self.max_z).contains(&z)
    }
}

/// Where a point lies. Each answer includes the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Place {
    Outside,
    InBounds,
    OnMesh,
}

impl NavMesh {
    /// Refuses to [`place`](Self::place) so many points that it would take minutes. All the scenes of the game
    /// together need a few million tests.
    pub fn afford(&self, points: usize) -> Result<()> {
        let tests = (points as u64).saturating_mul(self.polygons.len() as u64);
        limits::within("the number of spawns times the number of polygons", tests, 1 << 28).map(drop)
    }

    pub fn place(&self, point: Point) -> Place {
        let is_within = |bounds: Option<Rectangle>| bounds.is_some_and(|bounds| bounds.contains(point));
        if !is_within(self.bounds) {
            return Place::Outside;
        }
        let is_on =
            self.polygons.iter().any(|polygon| is_within(polygon.bounds) && covers(&polygon.corners, point));
        if is_on { Place::OnMesh } else { Place::InBounds }
    }
}

/// Each corner with the next.
pub(crate) fn edges<T: Copy>(corners: &[T]) -> impl Iterator<Item = (T, T)> {
    corners.iter().copied().zip(corners.iter().copied().cycle().skip(1))
}

/// Twice the signed area of a triangle.
fn turn(a: Point, b: Point, c: Point) -> f64 {
    let [a, b, c] = [a, b, c].map(|point| point.map(f64::from));
    (b[0] - a[0]) * (c[2] - a[2]) - (c[0] - a[0]) * (b[2] - a[2])
}

/// Whether `point` is inside or on the edge of a polygon, convex or not.
fn covers(corners: &[Point], point: Point) -> bool {
    let is_on = |(a, b)| {
        turn(a, b, point) == 0.0 && Rectangle::around(&[a, b]).is_some_and(|edge| edge.contains(point))
    };
    let crosses = |&(a, b): &(Point, Point)| {
        (a[2] > point[2]) != (b[2] > point[2]) && (turn(a, b, point) > 0.0) == (b[2] > a[2])
    };
    corners.len() >= 3 && (edges(corners).filter(crosses).count() % 2 == 1 || edges(corners).any(is_on))
}

/// Twice the signed area, which is positive for the usual winding.
pub(super) fn area(corners: &[Point]) -> f64 {
    edges(corners).map(|(a, b)| turn([0.0; 3], a, b)).sum()
}

pub(super) fn is_convex(corners: &[Point]) -> bool {
    let turns = || edges(corners).zip(corners.iter().cycle().skip(2)).map(|((a, b), &c)| turn(a, b, c));
    turns().all(|turn| turn >= -0.001) || turns().all(|turn| turn <= 0.001)
}

/// Triangles that cover a polygon and face up, as numbers of its corners. It clips ears, since some polygons
/// are not convex.
pub(super) fn triangles(corners: &[Point]) -> Vec<[usize; 3]> {
    let mut left: Vec<_> = (0..corners.len()).collect();
    // Seen from above, the usual winding is clockwise.
    if area(corners) > 0.0 {
        left.reverse();
    }
    let mut triangles = Vec::new();
    while left.len() >= 3 {
        let around = |at: usize| [left.len() - 1, 0, 1].map(|step| left[(at + step) % left.len()]);
        let is_ear = |&at: &usize| {
            let ear @ [a, b, c] = around(at).map(|corner| corners[corner]);
            let mut others = left.iter().map(|&corner| corners[corner]).filter(|other| !ear.contains(other));
            turn(a, b, c) < 0.0 && !others.any(|other| covers(&ear, other))
        };
        // A polygon with no area, or one that crosses itself, has no ear.
        let at = (0..left.len()).find(is_ear).unwrap_or(0);
        triangles.push(around(at));
        left.remove(at);
    }
    triangles
}

#[cfg(test)]
mod tests {
    use super::*;

    const ELL: [Point; 6] =
        [[2., 0., 1.], [1., 0., 1.], [1., 0., 2.], [0., 0., 2.], [0., 0., 0.], [2., 0., 0.]];

    #[test]
    fn a_notch_is_outside_and_an_edge_is_inside() {
        let covered = [[0.5, 1.5], [1.5, 1.5], [2.0, 0.5], [1.0, 2.0], [0.5, 1.0], [-1.0, 1.0]];
        assert_eq!(covered.map(|[x, z]| covers(&ELL, [x, 9.0, z])), [true, false, true, true, true, false]);
    }

    #[test]
    fn triangles_of_a_concave_polygon_face_up_and_add_up_to_it() {
        assert!(!is_convex(&ELL) && area(&ELL) == 6.0);
        let turns = triangles(&ELL).into_iter().map(|[a, b, c]| turn(ELL[a], ELL[b], ELL[c]));
        assert_eq!(turns.inspect(|&turn| assert!(turn <= 0.0)).sum::<f64>(), -6.0);
    }
}
