//! Xenosaga's classes, ARX and whole disc.
//!
//! The peer `xenosaga1-python` is Python 3 with LinuxJessi/Xenosaga1PythonExtractor on its module path.

use std::fs;
use std::path::Path;

use discdig_fixtures::xenosaga::write_listed_disc;

use crate::bench::Bench;
use crate::{Result, run};

const PYTHON: &str = "xenosaga1-python";
const SCENES: [&str; 2] = ["0.xenosaga0/scene", "1.xenosaga1/scene"];
const ARCHIVES: &str = "0.xenosaga0/yamamoto/scene";
/// Enough to take the peer several seconds.
const STREAMS: usize = 200;

const UNPACK_EACH: &str = "import arx, pathlib, sys
for file in pathlib.Path(sys.argv[1]).iterdir():
    pathlib.Path(sys.argv[2], file.name).write_bytes(arx.decompress(file.read_bytes()))";

pub fn rows(bench: &mut Bench) -> Result<()> {
    let Some(repository) = bench.folder("DISCDIG_XS1KOR") else { return Ok(()) };
    classes(bench, &repository)?;
    arx(bench, &repository)?;
    let Some(corpus) = bench.folder("DISCDIG_CORPUS") else { return Ok(()) };
    disc(bench, &repository, &corpus.join("xenosaga/toc-jp.tsv"))
}

/// Makes the folder `volumes`, with the scene volumes of `repository` and nothing else.
pub fn copy_volumes(repository: &Path, volumes: &Path) -> Result<()> {
    fs::create_dir(volumes)?;
    for folder in SCENES {
        for volume in discdig::open(repository.join(folder))?.children()?.filter(|file| file.is("fl00")) {
            fs::write(volumes.join(volume.name()), volume.data()?.read_all()?)?;
        }
    }
    Ok(())
}

fn classes(bench: &mut Bench, repository: &Path) -> Result<()> {
    let (discdig, volumes, out) = (bench.discdig.clone(), bench.input("volumes"), bench.out());
    copy_volumes(repository, &volumes)?;
    let lift =
        |out: &Path| {
            run![&discdig, "extract", "--deep", "--only", "class", &volumes, "-o", out.join("stored")]
                .then(run![&discdig, "convert", "--view", "class", &volumes, "-o", out.join("normalised")])
        };
    let work = "lift and normalise the classes of 478 volumes";
    let peer = run![PYTHON, "-m", "evt_unpack", "--dump", &volumes, "--out", &out].named("evt_unpack.py");
    bench.compare(work, 10.0, &lift(&out), &peer)?;

    let lifted = bench.input("lifted");
    lift(&lifted).time()?;
    bench.compare(work, 1.0, &lift(&out), &run!["cp", "-r", &lifted, &out].named("cp -r of the result"))
}

fn arx(bench: &mut Bench, repository: &Path) -> Result<()> {
    let (streams, out) = (bench.input("streams"), bench.out());
    fs::create_dir(&streams)?;
    let mut members = Vec::new();
    for archive in discdig::open(repository.join(ARCHIVES))?.children()? {
        members.extend(archive.children()?.filter(|member| member.is("arx")));
    }
    for (number, member) in members.iter().take(STREAMS).enumerate() {
        fs::write(streams.join(number.to_string()), member.data()?.read_all()?)?;
    }
    let ours = run![&bench.discdig, "extract", "--unpack", &streams, "-o", &out];
    let peer = run![PYTHON, "-c", UNPACK_EACH, &streams, &out].named("arx.py");
    bench.compare(&format!("unpack {STREAMS} real ARX streams"), 50.0, &ours, &peer)
}

/// The image is sparse: it has the real volumes and archives in their places, and zeros for the other files.
fn disc(bench: &mut Bench, repository: &Path, listing: &Path) -> Result<()> {
    let (discdig, image, out) = (bench.discdig.clone(), bench.input("xenosaga.iso"), bench.out());
    let contents = |chain: usize, path: &str| {
        let folder = if path.ends_with(".a") { ARCHIVES } else { *SCENES.get(chain)? };
        fs::read(repository.join(folder).join(path.strip_prefix("scene/")?)).ok()
    };
    write_listed_disc(listing, contents, &image)?;

    let (scenes, extracted) = (image.join("chain0/scene"), bench.input("extracted"));
    run![&discdig, "extract", &scenes, "-o", &extracted].time()?;
    let copy = run!["cp", "-r", "--sparse=never", &extracted, &out].named("cp -r");
    bench.compare(
        "`extract` of chain0/scene",
        1.0,
        &run![&discdig, "extract", &scenes, "-o", &out],
        &copy,
    )?;

    let ripgrep =
        run!["rg", "--text", "--ignore-case", "--count-matches", "xevejname", &image].named("ripgrep");
    // The first reading of a sparse file is mostly the kernel making pages of zeros.
    run![&discdig, "grep", "xevejname", &image].time()?;
    let plain = run![&discdig, "grep", "xevejname", "--as", "iso9660", &image];
    bench.compare("`grep` over the plain bytes of an 8.5 GB image", 0.67, &plain, &ripgrep)?;

    bench.memory("`ls -r`, 8.5 GB image", 64, &run![&discdig, "ls", "-r", &image])?;
    bench.memory(
        "`cat` of 281 MB from it",
        64,
        &run![&discdig, "cat", image.join("chain1/movie/mpeg2/2018.pss")],
    )?;
    for command in ["verify", "map", "hash"] {
        bench.memory(&format!("`{command}`, 8.5 GB image"), 1024, &run![&discdig, command, &image])?;
    }
    bench.memory("`grep`, 8.5 GB image", 1024, &run![&discdig, "grep", "xevejname", &image])?;
    bench.memory("view `calls`, 8.5 GB image", 1024, &run![&discdig, "show", "--view", "calls", &image])
}
