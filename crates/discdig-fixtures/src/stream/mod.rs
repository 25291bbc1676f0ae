//! Data Streamer files, and a small Cinepak encoder.

mod cinepak;
mod scene;
mod weaver;

pub use cinepak::{Encoder, Rgb, for_3do};
pub use scene::scene;
pub use weaver::{Chunk, FilmTrack, SoundTrack, header, multiplex, weave};

use crate::Fixture;
use crate::sound::{sdx2, tune};

/// A sound instance of each format that this module writes.
pub fn fixtures() -> Vec<Fixture> {
    let sound = SoundTrack::sdx2(sdx2(&tune()[..8820], 1));
    let film = film(48, 32, 6);
    let second = FilmTrack { start: 48, ..self::film(32, 16, 3) };
    let first = self::film(32, 16, 3);
    vec![
        Fixture::new("one.stream", multiplex(4096, [film.chunks(), sound.chunks()])),
        Fixture::new("clips.stream", multiplex(4096, [first.chunks(), second.chunks(), sound.chunks()])),
    ]
}

/// The sample disc's film, by path.
pub fn sample_files() -> Vec<(String, Vec<u8>)> {
    let tracks = [film(320, 240, 60).chunks(), SoundTrack::sdx2(sdx2(&tune(), 1)).chunks()];
    vec![("Movies/Logo.Cine".to_owned(), multiplex(32_768, tracks))]
}

/// The first `frames` of the [`scene`] in two strips, with a key frame every second.
pub fn film(width: usize, height: usize, frames: usize) -> FilmTrack {
    let mut encoder = Encoder::new(width, height, 2);
    let frames =
        (0..frames).map(|frame| for_3do(&encoder.encode(&scene(width, height, frame), frame % 15 == 0)));
    FilmTrack::cinepak(width as u32, height as u32, frames.collect())
}
