//! Spheres, boxes and capsules as triangles.

use std::f32::consts::{FRAC_PI_2, TAU};

use discdig_core::media::Primitive;

const SEGMENTS: u32 = 12;
/// Bands between a pole and the equator.
const BANDS: u32 = 3;

/// A capsule along Y, which is a sphere if its half-length is 0.
pub(super) fn capsule(half_length: f32, radius: f32) -> Primitive {
    let mut solid = Primitive::default();
    let upper = (0..=BANDS).map(|band| (band, half_length));
    let lower = (BANDS + u32::from(half_length == 0.0)..=2 * BANDS).map(|band| (band, -half_length));
    for (band, lift) in upper.chain(lower) {
        let (across, up) = (band as f32 * FRAC_PI_2 / BANDS as f32).sin_cos();
        for segment in 0..SEGMENTS {
            let (sine, cosine) = (segment as f32 * TAU / SEGMENTS as f32).sin_cos();
            solid.normals.push([across * sine, up, across * cosine]);
            solid.positions.push([radius * across * sine, radius * up + lift, radius * across * cosine]);
        }
    }
    for corner in 0..solid.positions.len() as u32 - SEGMENTS {
        let beside = corner - corner % SEGMENTS + (corner + 1) % SEGMENTS;
        solid.indices.extend([
            corner,
            corner + SEGMENTS,
            beside + SEGMENTS,
            corner,
            beside + SEGMENTS,
            beside,
        ]);
    }
    solid
}

/// A box with no normals, so that viewers shade its faces flat.
pub(super) fn cuboid(half_sides: [f32; 3]) -> Primitive {
    const FACES: [[u32; 4]; 6] =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let corner =
        |bits: u32| std::array::from_fn(|axis| half_sides[axis] * [-1.0, 1.0][(bits >> axis & 1) as usize]);
    Primitive {
        positions: (0..8).map(corner).collect(),
        indices: FACES.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]).collect(),
        ..Primitive::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Right only for a closed surface whose triangles all face outwards.
    fn volume(solid: &Primitive) -> f32 {
        let pyramids = solid.indices.as_chunks::<3>().0.iter().map(|triangle| {
            let [a, b, c] = triangle.map(|index| solid.positions[index as usize]);
            (0..3)
                .map(|i| a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3]))
                .sum::<f32>()
        });
        pyramids.sum::<f32>() / 6.0
    }

    #[test]
    fn solids_are_closed_and_face_outwards() {
        assert_eq!(volume(&cuboid([1.0, 2.0, 3.0])), 48.0);
        let (ball, pill) = (volume(&capsule(0.0, 1.0)), volume(&capsule(2.0, 1.0)));
        // A twelve-sided prism of radius 1 has a cross-section of 3.
        assert!((3.7..4.19).contains(&ball) && (pill - ball - 12.0).abs() < 0.001, "{ball} {pill}");
    }
}
