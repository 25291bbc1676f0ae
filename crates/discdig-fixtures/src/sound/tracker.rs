//! A ProTracker module of the tune.

use super::tune::{BASS, MELODY};

/// Frames in one cycle of the sample, which at 8,363 Hz sounds middle C.
const CYCLE: usize = 32;

/// One pattern of 7.68 seconds on one looping sample, with a message in the empty slots.
pub fn module() -> Vec<u8> {
    let mut bytes = format!("{:\0<20}", "round and round").into_bytes();
    let names = ["triangle", "made for discdig", "no game data here"];
    for slot in 0..31 {
        bytes.extend(format!("{:\0<22}", names.get(slot).unwrap_or(&"")).into_bytes());
        let words = CYCLE as u8 / 2;
        bytes.extend(if slot == 0 { [0, words, 0, 48, 0, 0, 0, words] } else { [0, 0, 0, 0, 0, 0, 0, 1] });
    }
    bytes.extend([1, 127].into_iter().chain([0; 128]).chain(*b"M.K."));
    for row in 0..64 {
        // Every cell slides the volume down, so that notes fade.
        let cell = |note: Option<i32>, fade: u8| {
            let period = note.map_or(0, |note| (428.0 / 2f64.powf(f64::from(note) / 12.0)).round() as u16);
            let [high, low] = period.to_be_bytes();
            [high, low, u8::from(note.is_some()) << 4 | 0xA, fade]
        };
        let melody = cell((row % 2 == 0).then(|| MELODY[row / 2 % MELODY.len()]), 3);
        let bass = cell((row % 8 == 0).then(|| BASS[row / 8 % BASS.len()]), 1);
        bytes.extend([melody, bass, melody, bass].as_flattened());
    }
    let triangle = (0..CYCLE as i32).map(|frame| (((frame + 24) % 32 - 16).abs() * 12 - 96) as u8);
    bytes.extend(triangle);
    bytes
}
