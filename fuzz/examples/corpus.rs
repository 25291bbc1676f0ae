//! With no arguments, writes the seed corpus of every target. With `TARGET INPUT FOLDER`, writes out the files
//! that one input stands for, and prints the `discdig` command that reads them.

use std::path::Path;
use std::{env, fs, io};

use discdig_fuzz::TARGETS;

fn write_corpora() -> io::Result<()> {
    for target in TARGETS {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target.name);
        fs::create_dir_all(&folder)?;
        for (index, input) in target.corpus().enumerate() {
            fs::write(folder.join(format!("seed-{index}")), input)?;
        }
    }
    Ok(())
}

fn write_files(name: &str, input: &str, folder: &str) -> io::Result<()> {
    let target =
        TARGETS.iter().find(|target| target.name == name).ok_or(io::Error::other("no such target"))?;
    let fixture = target.fixture(&fs::read(input)?).ok_or(io::Error::other("the input picks no seed"))?;
    print!("discdig report {:?}", fixture.write_to(Path::new(folder))?);
    fixture.read_as.iter().for_each(|format| print!(" --as {format}"));
    for (key, value) in &fixture.settings {
        print!(" --set {key}={:?}", value.replace("{dir}", folder));
    }
    println!();
    Ok(())
}

fn main() -> io::Result<()> {
    match &Vec::from_iter(env::args().skip(1))[..] {
        [] => write_corpora(),
        [target, input, folder] => write_files(target, input, folder),
        _ => Err(io::Error::other("give no arguments, or TARGET INPUT FOLDER")),
    }
}
