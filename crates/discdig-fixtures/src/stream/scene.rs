//! A film of our own: a spinning disc rises out of the ground, and the name appears letter by letter.

use std::f64::consts::TAU;

use super::Rgb;

const SKY: [Rgb; 4] = [[24, 32, 80], [40, 56, 112], [64, 88, 144], [104, 128, 176]];
const GRASS: Rgb = [64, 152, 64];
const EARTH: Rgb = [104, 64, 40];
const SILVER: Rgb = [208, 212, 220];
const GLINTS: [Rgb; 3] = [[240, 120, 120], [240, 224, 112], [112, 208, 240]];
const INK: Rgb = [255, 240, 200];

/// `discdig`, in rows of three pixels from the top.
const LETTERS: [[u8; 7]; 7] = [
    [1, 1, 7, 5, 7, 0, 0],
    [2, 0, 2, 2, 2, 0, 0],
    [0, 3, 4, 1, 6, 0, 0],
    [0, 0, 7, 4, 7, 0, 0],
    [1, 1, 7, 5, 7, 0, 0],
    [2, 0, 2, 2, 2, 0, 0],
    [0, 0, 7, 5, 7, 1, 7],
];

/// One of the scene's 60 frames, at any size.
pub fn scene(width: usize, height: usize, frame: usize) -> Vec<Rgb> {
    let pixel = |index: usize| colour(index % width * 320 / width, index / width * 240 / height, frame);
    (0..width * height).map(pixel).collect()
}

/// The colour at a point of a 320 × 240 stage.
fn colour(x: usize, y: usize, frame: usize) -> Rgb {
    let rise = 1.0 - (1.0 - (frame as f64 / 36.0).min(1.0)).powi(2);
    let (across, down) = (x as f64 - 160.0, y as f64 - (232.0 - 100.0 * rise));
    let turn = || (down.atan2(across) / TAU + 1.0 + frame as f64 / 30.0) % 0.5;
    match (y, across.hypot(down)) {
        (208.., _) => EARTH,
        (200.., _) => GRASS,
        (_, 18.0..56.0) => GLINTS.get((turn() * 24.0) as usize).copied().unwrap_or(SILVER),
        (_, 8.0..56.0) => [144, 148, 160],
        _ if is_ink(x, y, frame) => INK,
        _ => SKY[y / 52],
    }
}

fn is_ink(x: usize, y: usize, frame: usize) -> bool {
    let Some((column, row)) = (x / 8).checked_sub(6).zip((y / 8).checked_sub(2)) else { return false };
    let shown = &LETTERS[..(frame / 6).min(LETTERS.len())];
    shown
        .get(column / 4)
        .and_then(|letter| letter.get(row))
        .is_some_and(|bits| bits >> (3 - column % 4) & 1 == 1)
}
