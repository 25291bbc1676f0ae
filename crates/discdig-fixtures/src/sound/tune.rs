//! A four-second tune of our own.

use std::f64::consts::TAU;

/// The tune's frames a second.
pub const RATE: u32 = 22_050;

/// Semitones above middle C, four to a second.
pub(super) const MELODY: [i32; 16] = [0, 7, 4, 9, 7, 12, 11, 7, 9, 5, 2, 11, 12, 7, 4, 0];
/// One to a second.
pub(super) const BASS: [i32; 4] = [-12, -8, -7, -12];

/// A plucked note, `seconds` after it was struck, that has faded by the end of its `length`.
fn pluck(semitones: i32, seconds: f64, length: f64) -> f64 {
    let phase = TAU * 261.63 * 2f64.powf(f64::from(semitones) / 12.0) * seconds;
    let envelope = (seconds * 200.0).min(1.0) * (1.0 - seconds / length).powi(2);
    (phase.sin() + 0.4 * (2.0 * phase).sin() + 0.15 * (3.0 * phase).sin()) * envelope
}

/// The tune, in one channel.
pub fn tune() -> Vec<i16> {
    let sample = |frame| {
        let time = f64::from(frame) / f64::from(RATE);
        let melody = pluck(MELODY[(time * 4.0) as usize], time % 0.25, 0.25);
        (9000.0 * melody + 5000.0 * pluck(BASS[time as usize], time % 1.0, 1.0)) as i16
    };
    (0..4 * RATE).map(sample).collect()
}
