//! Writes the sound and the movies of Xenosaga Episode I.

pub mod adpcm;
mod driver;
mod pss;
mod video;

pub use driver::{Sample, bank, effects, music, seal};
pub use pss::{PACK, Pss, ads};
pub use video::{ipu, mpeg2};

use crate::Fixture;

/// So many `samples` of a tone whose wave is `period` samples long.
pub fn tone(period: f64, samples: usize) -> Vec<i16> {
    (0..samples)
        .map(|index| ((index as f64 * std::f64::consts::TAU / period).sin() * 9000.0) as i16)
        .collect()
}

/// A sound instance of each format that this module writes.
pub fn fixtures() -> Vec<Fixture> {
    let [low, high] = [218.0, 109.0].map(|period| adpcm::voice(&tone(period, 4000)));
    let stereo = adpcm::interleave(&[&low, &high]);
    let samples = [
        Some(Sample::new("bell", -3447, &tone(50.0, 280), None)),
        None,
        Some(Sample::new("wind", 0, &tone(56.0, 280), Some(2))),
    ];
    vec![
        Fixture::new("s190001.vds", stereo.clone()),
        Fixture::new("s196001.vdm", low),
        Fixture::new("LAMP.SWD", bank(&samples, &[(2, 72)])),
        Fixture::new("LAMP.SED", effects("lamp.sav", &[0, 1, 0, 2])),
        Fixture::new("LAMP.SMD", music("The Lamp", &[&[0x91, 0x94, 5, 0x7F, 0x50, 96, 0x80, 0x90]])),
        Fixture::new("1001.pss", Pss::new(mpeg2(32, 32, 3), ads(2, &stereo)).bytes()),
        Fixture::new("mvs0001.ipu", ipu(32, 32, 3)),
    ]
}
