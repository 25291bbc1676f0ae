//! The numbers in a key.

use std::f32::consts::FRAC_PI_2;

use super::tracks::{Storage, Track};
use crate::assets::{floats, length};

const PLAIN: u8 = 0;
const PACKED_QUATERNION: u8 = 4;

/// A value, and for a Hermite key its tangents in and out. Each has one, three or four numbers.
pub(super) struct Numbers {
    pub value: Vec<f32>,
    pub tangents: Option<[Vec<f32>; 2]>,
}

impl Track {
    /// How its keys are joined. Only Hermite is measured; the others are named after the later engine.
    pub fn interpolation(&self) -> Option<&'static str> {
        match self.key_type {
            _ if !matches!(self.storage, Storage::Animated(_)) => None,
            0 | 5 | 8 => Some("hermite"),
            1 | 6 | 9 | 12 => Some("step"),
            2 | 7 | 10 | 13 => Some("linear"),
            _ => None,
        }
    }

    /// `None` if the type or packing is not known, or the bytes are too few for it.
    pub fn numbers(&self, key: &[u8]) -> Option<Numbers> {
        let is_constant = self.storage == Storage::Constant;
        let width = match (self.packing, self.key_type, self.value_kind) {
            (PACKED_QUATERNION, ..) | (PLAIN, 12, _) => return unpack(key).map(Numbers::plain),
            (PLAIN, 13, _) => return quaternion(key).map(Numbers::plain),
            (PLAIN, _, 0x80) if is_constant => return quaternion(key).map(Numbers::plain),
            (PLAIN, _, 0x70) if is_constant => 3,
            (PLAIN, 0..=2, _) => 1,
            (PLAIN, 5..=7, _) => 3,
            (PLAIN, 8..=10, _) => 4,
            _ => return None,
        };
        let element = |index: usize| {
            let words = key.as_chunks().0.get(width * index..width * (index + 1))?;
            Some(words.iter().copied().map(f32::from_be_bytes).collect())
        };
        let is_hermite = self.interpolation() == Some("hermite");
        let tangents = if is_hermite { Some([element(1)?, element(2)?]) } else { None };
        Some(Numbers { value: element(0)?, tangents })
    }
}

impl Numbers {
    fn plain(value: [f32; 4]) -> Self {
        Self { value: value.into(), tangents: None }
    }
}

/// Sources disagree on whether these are four floats or begin with a packed quaternion. Floats prove
/// themselves by having a length of 1.
fn quaternion(key: &[u8]) -> Option<[f32; 4]> {
    floats(key, 0).ok().filter(|floats| (length(floats) - 1.0).abs() < 0.01).or_else(|| unpack(key))
}

/// Two angles of the axis, its three signs, and the root of 1 - w. The top 16 bits are always 0.
fn unpack(key: &[u8]) -> Option<[f32; 4]> {
    let bits = Some(u64::from_be_bytes(*key.first_chunk()?)).filter(|bits| bits >> 48 == 0)?;
    let angle = |shift: u32| ((bits >> shift & 0x3FFF) as f32 / 16383.0 * FRAC_PI_2).sin_cos();
    let ((sin_a, cos_a), (sin_b, cos_b)) = (angle(0), angle(14));
    let w = 1.0 - ((bits >> 31) as f32 / 131_071.0).powi(2);
    let scale = |bit: u32| (1.0 - w * w).sqrt() * if bits >> bit & 1 == 1 { -1.0 } else { 1.0 };
    Some([sin_a * cos_b * scale(30), cos_a * scale(29), sin_a * sin_b * scale(28), w])
}

#[cfg(test)]
mod tests {
    use std::f32::consts::FRAC_1_SQRT_2;

    use super::*;

    #[test]
    fn packed_quaternions_are_those_of_the_known_vectors() {
        for (bits, expected) in [
            (0_u64, [0.0, 0.0, 0.0, 1.0]),
            (0x0000_8A8B_8000_0000, [0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2]),
            (0x0000_FFFF_C000_3FFF, [-1.0, 0.0, 0.0, 0.0]),
            (0x0000_61A8_17D0_0FA0, [0.13995, 0.48175, -0.13490, 0.85448]),
        ] {
            let found = quaternion(&[bits.to_be_bytes(), [0; 8]].concat()).unwrap();
            assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 2e-5), "{bits:x}: {found:?}");
        }
        let plain = [0.0_f32, 0.6, 0.0, 0.8];
        assert_eq!(quaternion(plain.map(f32::to_be_bytes).as_flattened()), Some(plain));
        assert_eq!(quaternion(&[0x40; 16]), None);
    }
}
