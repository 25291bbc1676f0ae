//! Xenosaga's voices and movies. The sound is the real samples of the corpus's banks, repeated to length.

use std::fs;
use std::path::Path;

use discdig_fixtures::xenosaga_sound::{Pss, adpcm, ads};

use crate::bench::Bench;
use crate::{Result, run};

const PYTHON: &str = "xenosaga1-python";
const BANKS: [&str; 2] = ["xenosaga/files/NPC_F.SWD", "xenosaga/files/UTRE004C.SWD"];
const FRAMES_A_SECOND: usize = 48_000 / 28;
/// As long as the longest real movie, and at its rate of bytes.
const MOVIE_SECONDS: usize = 700;
const ONE_SECOND_OF_VIDEO: &str = "-v error -f lavfi -i testsrc2=512x448:rate=30 -frames 30 -bf 2 \
                                   -b:v 2800k -minrate 2800k -maxrate 2800k -bufsize 600k";

const DECODE_EACH: &str = "import browse, pathlib, sys
for file in pathlib.Path(sys.argv[1]).iterdir():
    pcm, channels = browse.decode_voice_stream(file.read_bytes())
    browse.write_wav(pathlib.Path(sys.argv[2], file.name + '.wav'), pcm, 48000, channels)";

pub fn rows(bench: &mut Bench) -> Result<()> {
    let Some(corpus) = bench.folder("DISCDIG_CORPUS") else { return Ok(()) };
    let frames = real_frames(&corpus)?;
    let stream = |seconds: usize| {
        let channel =
            adpcm::channel(frames.iter().copied().cycle().take(seconds * FRAMES_A_SECOND).collect());
        adpcm::interleave(&[&channel, &channel])
    };
    let (discdig, out) = (bench.discdig.clone(), bench.out());
    let convert = |input: &Path| run![&discdig, "convert", input, "-o", &out];

    // 75 seconds is the mean length of the real streams.
    let voices = bench.input("voices");
    fs::create_dir(&voices)?;
    for name in ["s190001.vds", "s190002.vds"] {
        fs::write(voices.join(name), stream(75))?;
    }
    let peer = run![PYTHON, "-c", DECODE_EACH, &voices, &out].named("browse.py");
    bench.compare("Two voice streams to WAV, 8 MB", 50.0, &convert(&voices), &peer)?;

    if !bench.has("ffmpeg") {
        return Ok(());
    }
    let (sound, bare, headed) = (stream(MOVIE_SECONDS), bench.input("long.vds"), bench.input("long.ads"));
    fs::write(&bare, &sound)?;
    fs::write(&headed, ads(2, &sound))?;
    let peer = run!["ffmpeg", "-i", &headed, out.join("long.wav")];
    bench.compare("PlayStation ADPCM to WAV, 38 MB", 2.0, &convert(&bare), &peer)?;

    let (second, movie) = (bench.input("second.m2v"), bench.input("movie.pss"));
    let mut encode = run!["ffmpeg"];
    encode.commands[0]
        .extend(ONE_SECOND_OF_VIDEO.split_whitespace().map(Into::into).chain([(&second).into()]));
    encode.time()?;
    fs::write(&movie, Pss::new(fs::read(second)?.repeat(MOVIE_SECONDS), ads(2, &sound)).bytes())?;
    let split = run![&discdig, "convert", &movie, "--view", "split", "-o", &out];
    let copy = run!["cp", "--reflink=never", &movie, &out].named("cp of the movie");
    bench.compare("A 700 s PSS movie split into video and WAV", 1.0, &split, &copy)?;
    bench.memory("That movie to AVI, peak memory", 64, &convert(&movie))
}

/// Without their flags, so that no sample's end ends the stream.
fn real_frames(corpus: &Path) -> Result<Vec<adpcm::Frame>> {
    let mut frames = Vec::new();
    for bank in BANKS {
        for sample in discdig::open(corpus.join(bank))?.payloads()? {
            frames.extend_from_slice(sample.data.read_all()?.as_chunks::<16>().0);
        }
    }
    frames.iter_mut().for_each(|frame| frame[1] = 0);
    Ok(frames)
}
