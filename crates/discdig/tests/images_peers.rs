//! CD images against chdman, in both directions, and their audio files against ffmpeg.

mod common;

use std::fs;
use std::path::Path;
use std::process::Command;

use common::{findings, tally, verify};
use discdig::jobs::{self, Taking};
use discdig::{Node, Severity};
use discdig_disc::image::Cd;
use discdig_fixtures::image::{self, Chd, Codec, Kind, Track};
use discdig_fixtures::{opera, outside_folder};

fn chdman(folder: &Path, arguments: &str) {
    let output = Command::new("chdman").args(arguments.split(' ')).current_dir(folder).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    // A failed `verify` exits with 0.
    assert!(output.status.success() && !said.contains("Error"), "chdman {arguments}: {said}");
}

fn tracks(kind: Kind) -> Vec<Track> {
    let iso = opera::iso([("text", "some words, and then some more ".repeat(3000))]);
    vec![Track::data(kind, 0, &iso), Track::tone(440.0, 150, 31), Track::tone(330.0, 0, 50)]
}

fn assert_holds(disc: &Node, tracks: &[Track]) {
    let read = disc.layer::<Cd>().unwrap().tracks();
    assert_eq!(read.len(), tracks.len());
    for (read, written) in read.iter().zip(tracks) {
        assert!(*read.bytes().unwrap().read_all().unwrap() == written.bytes, "track {}", read.number);
        assert_eq!(read.stored_pregap, written.pregap as u64);
    }
    assert_eq!(findings(&verify(disc), Severity::Damage), []);
}

#[test]
#[ignore = "needs chdman"]
fn reads_each_codec_that_chdman_writes() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for (kind, options) in [
        (Kind::Mode1, "-c cdlz"),
        (Kind::Mode1, "-c cdzl -hs 78336"),
        (Kind::Mode1, "-c cdfl"),
        (Kind::Mode1, "-c none"),
        (Kind::Mode2, "-c cdlz,cdzl,cdfl"),
        (Kind::Cooked, "-c cdlz,cdzl,cdfl"),
    ] {
        let tracks = tracks(kind);
        image::one_bin("a", &tracks).write_to(folder).unwrap();
        chdman(folder, &format!("createcd -f -i a.cue -o a.chd {options}"));
        let disc = discdig::open(folder.join("a.chd")).unwrap();
        assert_holds(&disc, &tracks);
        if options == "-c cdlz" {
            // chdman leaves out only parity that it finds right, so this is its verdict on our ECC.
            assert_eq!(disc.facts().unwrap().get("ecc_regenerated").unwrap(), tracks[0].sectors());
        }
    }
}

#[test]
#[ignore = "needs chdman"]
fn reads_the_codecs_of_a_dvd() {
    let folder = tempfile::tempdir().unwrap();
    let mut bytes = tracks(Kind::Cooked).into_iter().flat_map(|track| track.bytes).collect::<Vec<_>>();
    bytes.truncate(bytes.len() / 4096 * 4096 - 2048);
    fs::write(folder.path().join("a.iso"), &bytes).unwrap();
    for codec in ["lzma", "zlib", "huff", "flac", "none"] {
        chdman(folder.path(), &format!("createraw -f -i a.iso -o a.chd -hs 4096 -us 2048 -c {codec}"));
        let disc = discdig::open(folder.path().join("a.chd")).unwrap();
        assert!(*disc.content().unwrap().read_all().unwrap() == bytes, "{codec}");
        assert_eq!(tally(&verify(&disc), "chd.sha1").0, u64::from(codec != "none"));
    }
}

#[test]
#[ignore = "needs chdman"]
fn reads_a_child_whose_hunks_lie_askew_in_its_parent() {
    let folder = tempfile::tempdir().unwrap();
    let mut tracks = tracks(Kind::Mode1);
    image::one_bin("parent", &tracks).write_to(folder.path()).unwrap();
    tracks.insert(1, Track::tone(550.0, 0, 4));
    image::one_bin("child", &tracks).write_to(folder.path()).unwrap();
    chdman(folder.path(), "createcd -i parent.cue -o parent.chd");
    chdman(folder.path(), "createcd -i child.cue -o child.chd -op parent.chd");
    assert_holds(&discdig::open(folder.path().join("child.chd")).unwrap(), &tracks);
}

#[test]
#[ignore = "needs chdman"]
fn chdman_reads_our_fixtures() {
    let (folder, tracks) = (tempfile::tempdir().unwrap(), tracks(Kind::Mode1));
    for codec in [Codec::Lzma, Codec::Deflate] {
        fs::write(folder.path().join("a.chd"), Chd::cd(&tracks, codec).write()).unwrap();
        chdman(folder.path(), "verify -i a.chd");
        chdman(folder.path(), "extractcd -f -i a.chd -o a.cue -ob a.bin");
        assert_holds(&discdig::open(folder.path().join("a.cue")).unwrap(), &tracks);
    }
}

#[test]
#[ignore = "needs chdman and DISCDIG_CORPUS"]
fn real_volumes_hash_the_same_as_iso_cue_and_chd() {
    let folder = tempfile::tempdir().unwrap();
    let hashes = |path: &Path| {
        let disc = discdig::open(path).unwrap();
        let hashed = jobs::hash(&disc.into(), Taking { deep: false, unpack: false }).unwrap();
        Vec::from_iter(hashed.into_iter().map(|hashed| (hashed.path, hashed.sha1)))
    };
    for name in ["chip8-blanked.iso", "tutorials-blanked.iso"] {
        let iso = outside_folder("DISCDIG_CORPUS").join("3do/disc").join(name);
        let track = Track::data(Kind::Mode1, 0, &fs::read(&iso).unwrap());
        let cue = image::one_bin("a", &[track]).write_to(folder.path()).unwrap();
        chdman(folder.path(), "createcd -f -i a.cue -o a.chd");
        let expected = hashes(&iso);
        assert!(expected.len() > 100);
        assert_eq!([hashes(&cue), hashes(&folder.path().join("a.chd"))], [expected.clone(), expected]);
    }
}

#[test]
#[ignore = "needs chdman"]
fn gaps_that_are_not_stored_keep_their_addresses() {
    let folder = tempfile::tempdir().unwrap();
    let data = |lba| Track::data(Kind::Mode1, lba, &b"data".repeat(512 * 200));
    let tracks = [data(0), Track::tone(440.0, 0, 50), data(1000)];
    for (number, track) in tracks.iter().enumerate() {
        fs::write(folder.path().join(format!("{number}.bin")), &track.bytes).unwrap();
    }
    let gd_rom = "3\n1 0 4 2352 0.bin 0\n2 350 0 2352 1.bin 0\n3 1000 4 2352 2.bin 0\n";
    let sheet = "FILE 0.bin BINARY\nTRACK 01 MODE1/2352\nINDEX 01 00:00:00\n\
                 FILE 1.bin BINARY\nTRACK 02 AUDIO\nPREGAP 00:02:00\nINDEX 01 00:00:00\n\
                 FILE 2.bin BINARY\nTRACK 03 MODE1/2352\nPREGAP 00:08:00\nINDEX 01 00:00:00\n";
    for (name, text) in [("a.gdi", gd_rom), ("a.cue", sheet)] {
        fs::write(folder.path().join(name), text).unwrap();
        chdman(folder.path(), &format!("createcd -f -i {name} -o a.chd"));
        let disc = discdig::open(folder.path().join("a.chd")).unwrap();
        assert_holds(&disc, &tracks);
        assert_eq!(common::column(&common::table(&disc, "tracks"), "start_lba"), ["0", "350", "1000"]);
        assert!(verify(&disc).findings.iter().all(|finding| finding.id != "cd.address-jump"));
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn audio_is_read_from_the_files_that_ffmpeg_writes() {
    let (folder, tone) = (tempfile::tempdir().unwrap(), Track::tone(440.0, 0, 5));
    fs::write(folder.path().join("tone.raw"), &tone.bytes).unwrap();
    let arguments = "-v error -f s16le -ar 44100 -ac 2 -i tone.raw a.wav b.aiff c.flac".split(' ');
    assert!(Command::new("ffmpeg").args(arguments).current_dir(&folder).status().unwrap().success());
    let file = |(name, number)| format!("FILE {name} WAVE\nTRACK {number} AUDIO\nINDEX 01 00:00:00\n");
    let sheet: String = ["a.wav", "b.aiff", "c.flac"].into_iter().zip(1..).map(file).collect();
    fs::write(folder.path().join("a.cue"), sheet).unwrap();
    let disc = discdig::open(folder.path().join("a.cue")).unwrap();
    assert!(disc.children().unwrap().map(|track| common::bytes(&track)).eq([tone.bytes.clone(), tone.bytes]));
    assert_eq!(findings(&verify(&disc), Severity::Unsupported), [("cd.unsupported", "a.cue")]);
}
