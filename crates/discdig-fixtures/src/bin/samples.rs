//! Writes the sample discs: `cargo run -p discdig-fixtures --bin samples`.

use std::path::Path;
use std::{fs, io};

use discdig_fixtures::programs::Program;
use discdig_fixtures::{aska, image, opera, pictures, sound, stream, xenosaga};

fn three_do() -> Vec<u8> {
    let game = Program {
        data: b"$boot/Movies/Logo.Cine\0$boot/Data/level1.map\0\0\0\0".to_vec(),
        ..Program::new("sample")
    };
    let level: Vec<u8> = b"LEVL\0\0\x10\0"
        .iter()
        .copied()
        .chain((0..4088u32).map(|tile| (tile * tile / 97 % 7) as u8))
        .collect();
    let disc = opera::Disc { root_runs: vec![4, 3], tail_blocks: 20, ..opera::Disc::new() }
        .file("AppStartup", "# The sample disc of discdig. It holds nothing from any game.\r")
        .file("LaunchMe", game.bytes())
        .file("System/Daemons/junk", "\r")
        .file("Data/level1.map", level);
    let media = [pictures::sample_files(), sound::sample_files(), stream::sample_files()].concat();
    let disc = media.iter().fold(disc, |disc, (path, bytes)| disc.file(path, bytes));
    image::chd(&disc.tag(0x02, "LaunchMe").repeat(&["Data/level1.map"]).iso())
}

fn main() -> io::Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../samples");
    fs::write(folder.join("3do.chd"), three_do())?;
    fs::write(folder.join("xenosaga.iso"), xenosaga::sample_disc())?;
    fs::write(folder.join("aska.iso"), aska::sample_disc())
}
