//! CD images: whole sectors, cue sheets and CHD.

mod chd;
pub mod sector;

pub use chd::{Chd, Codec};
use sector::RAW;

use crate::Fixture;

/// What a [`Track`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Little-endian samples.
    Audio,
    /// Whole Mode 1 sectors.
    Mode1,
    /// Whole Mode 2 sectors.
    Mode2,
    /// Mode 1 user data alone.
    Cooked,
}

impl Kind {
    /// Its names in a cue sheet and in a CHD.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Audio => ("AUDIO", "AUDIO"),
            Self::Mode1 => ("MODE1/2352", "MODE1_RAW"),
            Self::Mode2 => ("MODE2/2352", "MODE2_RAW"),
            Self::Cooked => ("MODE1/2048", "MODE1"),
        }
    }

    fn sector_size(self) -> usize {
        if self == Self::Cooked { 2048 } else { RAW }
    }
}

/// One track, as a `.bin` of its own would hold it.
#[derive(Clone)]
pub struct Track {
    /// What it holds.
    pub kind: Kind,
    /// How many of its sectors lie before `INDEX 01`.
    pub pregap: usize,
    /// All its sectors.
    pub bytes: Vec<u8>,
}

impl Track {
    /// A data track that holds `iso`, from the address `lba`.
    pub fn data(kind: Kind, lba: usize, iso: &[u8]) -> Self {
        let wrap = |(user, lba): (&[u8], usize)| match kind {
            Kind::Mode1 => sector::mode1(lba, user),
            Kind::Mode2 => sector::mode2(lba, user),
            Kind::Cooked | Kind::Audio => user.to_vec(),
        };
        Self { kind, pregap: 0, bytes: iso.chunks(2048).zip(lba..).map(wrap).collect::<Vec<_>>().concat() }
    }

    /// A silent `pregap`, then so many `sectors` of a tone of `hertz` on the left and its fifth on the right.
    pub fn tone(hertz: f64, pregap: usize, sectors: usize) -> Self {
        let wave = |frame: usize, hertz: f64| (frame as f64 * hertz / 44_100.0 * std::f64::consts::TAU).sin();
        let samples = (0..sectors * RAW / 4).flat_map(|frame| [wave(frame, hertz), wave(frame, hertz * 1.5)]);
        let mut bytes = vec![0; pregap * RAW];
        bytes.extend(samples.flat_map(|sample| ((sample * 9000.0) as i16).to_le_bytes()));
        Self { kind: Kind::Audio, pregap, bytes }
    }

    /// How many sectors it has, with the pregap.
    pub fn sectors(&self) -> usize {
        self.bytes.len() / self.kind.sector_size()
    }

    fn lines(&self, number: usize, first: usize) -> String {
        let gap = if self.pregap > 0 { format!("    INDEX 00 {}\r\n", time(first)) } else { String::new() };
        format!(
            "  TRACK {number:02} {}\r\n{gap}    INDEX 01 {}\r\n",
            self.kind.names().0,
            time(first + self.pregap)
        )
    }
}

/// A number of sectors as a cue sheet writes it.
pub fn time(sectors: usize) -> String {
    format!("{:02}:{:02}:{:02}", sectors / 4500, sectors / 75 % 60, sectors % 75)
}

/// `iso` as whole Mode 1 sectors.
pub fn bin(iso: &[u8]) -> Vec<u8> {
    Track::data(Kind::Mode1, 0, iso).bytes
}

/// `iso` as a CD of one Mode 1 track, in a CHD that chdman reads.
pub fn chd(iso: &[u8]) -> Vec<u8> {
    Chd::cd(&[Track::data(Kind::Mode1, 0, iso)], Codec::Lzma).write()
}

/// `STEM.cue`, and `STEM.bin` with all the tracks.
pub fn one_bin(stem: &str, tracks: &[Track]) -> Fixture {
    let (mut sheet, mut bytes, mut first) = (format!("FILE \"{stem}.bin\" BINARY\r\n"), Vec::new(), 0);
    for (track, number) in tracks.iter().zip(1..) {
        sheet += &track.lines(number, first);
        bytes.extend(&track.bytes);
        first += track.sectors();
    }
    Fixture::new(&format!("{stem}.cue"), sheet.into_bytes()).beside(&format!("{stem}.bin"), bytes)
}

/// `STEM.cue`, and `STEM (Track N).bin` for each track, as Redump keeps them.
pub fn bin_per_track(stem: &str, tracks: &[Track]) -> Fixture {
    let mut fixture = Fixture::new(&format!("{stem}.cue"), Vec::new());
    for (track, number) in tracks.iter().zip(1..) {
        let name = format!("{stem} (Track {number}).bin");
        fixture.files[0].1.extend(format!("FILE \"{name}\" BINARY\r\n{}", track.lines(number, 0)).bytes());
        fixture = fixture.beside(&name, track.bytes.clone());
    }
    fixture
}

/// A sound instance of each format that this module writes.
pub fn fixtures() -> Vec<Fixture> {
    let user = b"a data track with no file system ".repeat(600);
    let tracks = [Track::data(Kind::Mode1, 0, &user), Track::tone(440.0, 2, 5)];
    vec![
        Fixture::new("tone.chd", Chd::cd(&tracks, Codec::Lzma).write()),
        Fixture::new("plain.chd", Chd::dvd(&user[..8 * 2048], Codec::Zstandard).write()),
        Fixture::new("bare.bin", tracks[0].bytes.clone()),
        bin_per_track("tone", &tracks),
        // A file is left to its cue sheet only when it is found by a walk, here of another disc.
        Fixture::new("dumps.iso", crate::opera::iso(one_bin("tone", &tracks).files)),
    ]
}
