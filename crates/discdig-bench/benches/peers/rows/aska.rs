//! LZX against cabextract, scene scripts against sha1sum, and a whole sparse Xbox 360 image.

use std::fs;

use discdig_fixtures::aska::{self, UdFile};
use discdig_fixtures::xdvdfs::{Entry, Partition, XGD2, XGD2_SIZE};
use rayon::prelude::*;

use crate::bench::Bench;
use crate::{Result, run};

const CHUNK: usize = 0x2_0000;
const FRAME: usize = 0x8000;
/// As many scripts, and about as many instructions, as Infinite Undiscovery has.
const SCRIPTS: u64 = 61;
const INSTRUCTIONS: usize = 420_000;

pub fn rows(bench: &mut Bench) -> Result<()> {
    let made = |seed| aska::xcompress(&aska::mixed_bytes(seed, CHUNK))[0x34..].to_vec();
    let chunks: Vec<_> = (0..16).into_par_iter().map(made).collect();
    lzx(bench, "made data", 17, CHUNK, &vec![chunks; 64].concat())?;
    if let Some(corpus) = bench.folder("DISCDIG_CORPUS") {
        let xnb = fs::read(corpus.join("xbox360/xnb/tmodloader_Achievements.xnb"))?;
        let size = u32::from_le_bytes(xnb[10..14].try_into()?) as usize;
        lzx(bench, "a real XNA stream", 16, size, &vec![xnb[14..].to_vec(); (128 << 20) / size])?;
    }

    let script = |seed| aska::random_script(seed, INSTRUCTIONS / SCRIPTS as usize).to_vec();
    let scripts: Vec<_> = (0..SCRIPTS).into_par_iter().map(script).collect();
    loose_scripts(bench, &scripts)?;
    whole_image(bench, &scripts)
}

/// Unpacks the same frames from an XCompress file and from a cabinet, to no file.
fn lzx(bench: &mut Bench, what: &str, window_bits: u8, chunk_size: usize, chunks: &[Vec<u8>]) -> Result<()> {
    let (packed, cab, size) = (bench.input("packed"), bench.input("packed.cab"), chunk_size * chunks.len());
    fs::write(&packed, aska::xcompress_chunks(1 << window_bits, size, chunk_size, chunks))?;
    fs::write(&cab, cabinet(window_bits, chunk_size, chunks))?;
    let peer = run!["cabextract", "-q", "-p", &cab];
    let rows = [("1", "one thread", 1.0), ("2", "two threads", 2.0)];
    // A file streams a megabyte at a time, so chunks that are far longer than the game's unpack one by one.
    for (threads, on, target) in rows.into_iter().take(if chunk_size == CHUNK { 2 } else { 1 }) {
        let ours = run![&bench.discdig, "cat", "--unpack", "-j", threads, &packed];
        bench.compare(&format!("LZX, {} MiB of {what}, {on}", size >> 20), target, &ours, &peer)?;
    }
    Ok(())
}

/// A cabinet with a folder and a file for each chunk, since each is an LZX stream of its own.
fn cabinet(window_bits: u8, chunk_size: usize, chunks: &[Vec<u8>]) -> Vec<u8> {
    const HEADER: usize = 36;
    let (short, long) =
        (|number: usize| (number as u16).to_le_bytes(), |number: usize| (number as u32).to_le_bytes());
    let (files_at, blocks_at) = (HEADER + 8 * chunks.len(), HEADER + (8 + 22) * chunks.len());
    let (mut folders, mut files, mut blocks) = (Vec::new(), Vec::new(), Vec::new());
    for (index, chunk) in chunks.iter().enumerate() {
        folders.extend(
            [&long(blocks_at + blocks.len())[..], &short(chunk_size.div_ceil(FRAME)), &[3, window_bits]]
                .concat(),
        );
        files.extend(
            [
                &long(chunk_size)[..],
                &long(0),
                &short(index),
                &[0x21, 0, 0, 0, 0, 0],
                format!("{index:05}\0").as_bytes(),
            ]
            .concat(),
        );
        let mut rest = &chunk[..];
        for start in (0..chunk_size).step_by(FRAME) {
            rest = &rest[if rest[0] == 0xFF { 3 } else { 0 }..];
            let frame;
            (frame, rest) = rest[2..].split_at(u16::from_be_bytes([rest[0], rest[1]]).into());
            // A checksum of 0 is not tested.
            blocks.extend(
                [&long(0)[..], &short(frame.len()), &short(FRAME.min(chunk_size - start)), frame].concat(),
            );
        }
    }
    let places = [0, blocks_at + blocks.len(), 0, files_at, 0].map(long);
    let counts = [0x0103, chunks.len(), chunks.len(), 0, 0, 0].map(short);
    [b"MSCF", places.as_flattened(), counts.as_flattened(), &folders, &files, &blocks].concat()
}

fn loose_scripts(bench: &mut Bench, scripts: &[Vec<u8>]) -> Result<()> {
    let (folder, mut peer) = (bench.input("scripts"), run!["sha1sum"]);
    fs::create_dir(&folder)?;
    for (index, script) in scripts.iter().enumerate() {
        let path = folder.join(format!("{index:03}_SCE.bin"));
        fs::write(&path, script)?;
        peer.commands[0].push(path.into());
    }
    let megabytes = scripts.iter().map(Vec::len).sum::<usize>().div_ceil(1_000_000);
    let work = format!("Parse and check 420,000 SNC instructions ({megabytes} MB)");
    bench.compare(&work, 1.0, &run![&bench.discdig, "verify", "--only", "snc", &folder], &peer)
}

/// An XGD2 image with the scripts in `ud1.bin`, and one long movie as `ud2.bin`.
fn whole_image(bench: &mut Bench, scripts: &[Vec<u8>]) -> Result<()> {
    let (mut file, mesh) = (UdFile::first(), aska::courtyard().to_vec());
    for script in scripts {
        file.push(&aska::archive(1, 0x800, &[("SCE-", aska::slz_stored(script)), ("NODE", mesh.clone())]));
    }
    let films = aska::movie(2_800_000_000);
    let root = vec![
        Entry::file("ud1.bin", file.into_vec()).at(701_981),
        Entry::file("ud2.bin", films).at(1_783_936).stretched(2_800_000_000),
    ];
    let image = bench.input("disc.iso");
    Partition::new(root).write_sparse(&image, XGD2, XGD2_SIZE)?;
    bench.memory("List a 7.8 GB XGD2 image", 64, &run![&bench.discdig, "ls", "-r", &image])?;
    bench.memory("Verify a 7.8 GB XGD2 image", 1024, &run![&bench.discdig, "verify", &image])?;
    bench.memory(
        "A table of 420,000 SNC instructions",
        1024,
        &run![&bench.discdig, "show", "--view", "instructions", &image],
    )
}
