//! Film and sound, against FFmpeg. The inputs are real recordings of the corpus, repeated to length.

use std::fs;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::Instant;

use discdig::media::Film;
use discdig::{Media, export};
use discdig_fixtures::sound::Aiff;
use discdig_fixtures::stream::{FilmTrack, for_3do, multiplex};

use crate::bench::Bench;
use crate::{Result, run};

const FILM: &str = "3do/stream/efmm-Outro";
const MUSIC: &str = "3do/aifc/sdk-bach_44K_16B_S.aifc";
const SDX2_BYTES: usize = 50_000_000;
const BLOCK_SIZE: usize = 1 << 17;

pub fn rows(bench: &mut Bench) -> Result<()> {
    let Some(corpus) = bench.folder("DISCDIG_CORPUS") else { return Ok(()) };
    if !bench.has("ffmpeg") {
        return Ok(());
    }
    let (discdig, out) = (bench.discdig.clone(), bench.out());
    let source = film(&corpus.join(FILM))?;

    let (stream, avi) = lengthen(bench, &source, 1500)?;
    let to_pngs = |stream| run![&discdig, "convert", stream, "--view", "frames", "-o", &out];
    let peer = run!["ffmpeg", "-i", avi, out.join("%04d.png")];
    bench.compare("A film to 1,500 PNG frames of 320 × 240", 3.0, &to_pngs(stream), &peer)?;

    // Long, so that FFmpeg's start-up is a small part of its time. Ours is a call of the library.
    let (stream, avi) = lengthen(bench, &source, 30_000)?;
    let mut decode = || {
        let (start, film) = (Instant::now(), film(&stream)?);
        let mut player = film.video.player()?;
        for index in 0..film.video.frames() {
            black_box(player.picture(index)?);
        }
        Ok(start.elapsed())
    };
    let peer = run!["ffmpeg", "-i", avi, "-f", "null", "-"];
    let [ours, peers] = bench.best_of([&mut decode, &mut || peer.time()])?;
    Bench::print_ratio("Cinepak decoding alone, 30,000 frames", 2.0, ours, "ffmpeg", peers);
    bench.memory(
        "That film (270 MB) to AVI, peak memory",
        64,
        &run![&discdig, "convert", stream, "-o", &out],
    )?;

    let music = discdig::open(corpus.join(MUSIC))?.payloads()?[0].data.read_all()?.into_owned();
    let data = music.into_iter().cycle().take(SDX2_BYTES).collect();
    let aifc = bench.input("music.aifc");
    fs::write(&aifc, Aiff { data, frames: SDX2_BYTES as u32 / 2, ..Aiff::sdx2(&[], 2) }.bytes())?;
    let peer = run!["ffmpeg", "-i", &aifc, out.join("music.wav")];
    bench.compare("SDX2 to WAV, 50 MB", 2.0, &run![&discdig, "convert", &aifc, "-o", &out], &peer)
}

fn film(path: &Path) -> Result<Film> {
    match discdig::open(path)?.render("film").transpose()? {
        Some(Media::Film(film)) => Ok(film),
        _ => Err(format!("{} is no film", path.display()).into()),
    }
}

/// `source` repeated to so many `frames`: as a stream, and as an AVI, since FFmpeg finds no video in a stream.
fn lengthen(bench: &Bench, source: &Film, frames: usize) -> Result<(PathBuf, PathBuf)> {
    let indexes = (0..source.video.frames()).cycle().take(frames);
    let frames =
        indexes.map(|index| Ok(for_3do(&source.video.coded(index)?.bytes))).collect::<Result<_>>()?;
    let (stream, avi) = (bench.input("film.stream"), bench.input("film.avi"));
    fs::write(
        &stream,
        multiplex(BLOCK_SIZE, [FilmTrack::cinepak(source.width, source.height, frames).chunks()]),
    )?;
    fs::write(&avi, export::to_vec(film(&stream)?.into())?)?;
    Ok((stream, avi))
}
