//! Opera, signatures and executables, on real files.

mod common;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use common::{bytes, column, table, tally, verify};
use discdig::jobs::{self, Hashed, Taking};
use discdig::{Media, Node};
use discdig_fixtures::outside_folder;

const IMAGES: [&str; 2] = ["chip8-blanked", "tutorials-blanked"];

fn corpus(name: &str) -> PathBuf {
    outside_folder("DISCDIG_CORPUS").join("3do/disc").join(name)
}

fn devkit(path: &str) -> PathBuf {
    outside_folder("DISCDIG_DEVKIT").join(path)
}

fn open(path: &Path) -> Node {
    discdig::open(path).unwrap()
}

#[test]
#[ignore = "needs the corpus"]
fn real_images_hash_as_their_lists() {
    for name in IMAGES {
        let mut hashes =
            jobs::hash(&open(&corpus(&format!("{name}.iso"))).into(), Taking::default()).unwrap();
        Hashed::sort(&mut hashes);
        let lines: String = hashes
            .iter()
            .map(|hashed| format!("{} {} {}\n", hashed.sha1, hashed.size, hashed.path))
            .collect();
        assert_eq!(lines, fs::read_to_string(corpus(&format!("{name}.list.txt"))).unwrap());
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_real_banner_verifies_and_the_blanked_boot_code_is_noticed() {
    for name in IMAGES {
        let disc = open(&corpus(&format!("{name}.iso")));
        let signatures = table(&disc, "signatures");
        let rows: Vec<_> =
            signatures.rows.iter().map(|row| format!("{}: {} {}", row[0], row[3], row[4])).collect();
        // The other image's tag points at a second copy of its banner, which was blanked.
        assert_eq!(rows.contains(&"banner: valid APP".to_owned()), name == IMAGES[1], "{rows:?}");
        assert_eq!(rows[0], "label, tag table and boot code: signed, then altered APP");
        assert_eq!(disc.find("rom_tags/LaunchMe").unwrap().size(), disc.find("LaunchMe").unwrap().size());
        assert!(disc.facts().unwrap().get("probable_date").unwrap().is_null());
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_real_label_opens_by_itself() {
    let facts = open(&corpus("efmm-Disc_label")).facts().unwrap();
    assert_eq!(
        facts.get("root_copies").unwrap().to_string(),
        "[77,41991,119781,119784,142831,173321,211138]"
    );
}

#[test]
#[ignore = "needs trapexit/3do-devkit"]
fn public_repo_executables_all_parse_and_the_system_verifies() {
    let system = verify(&open(&devkit("takeme/System")));
    let counts =
        ["aif.relocations", "aif.signature", "os-code.signature", "boot-code.signatures", "cport.checksum"];
    assert_eq!(counts.map(|id| tally(&system, id)), [(47, 47), (20, 20), (2, 2), (2, 2), (4, 4)]);

    let options = discdig::Options { only: Some("aif".to_owned()), ..Default::default() };
    let examples = jobs::verify(&options.open([devkit("examples")]).unwrap()).unwrap();
    assert_eq!((tally(&examples, "aif.relocations"), examples.is_damaged()), ((237, 237), false));

    let Media::Several(mut parts) = common::view(&open(&devkit("takeme/System")), "programs") else {
        panic!()
    };
    let Media::Table(totals) = parts.next().unwrap().unwrap().media else { panic!() };
    assert_eq!(column(&totals, "compressed"), ["24", "0"]);
}

#[test]
#[ignore = "needs trapexit/3do-devkit"]
fn public_repo_system_files_notice_one_flipped_bit() {
    let cases = [
        ("Kernel/os_code", "os-code.signature"),
        ("Kernel/misc_code", "os-code.signature"),
        ("Kernel/boot_code", "boot-code.signatures"),
        ("Drivers/cport1.rom", "aif.signature"),
        ("Folios/audio.privfolio", "aif.signature"),
    ];
    for (path, check) in cases {
        let mut file = bytes(&open(&devkit("takeme/System").join(path)));
        file[0x200] ^= 1;
        let (passed, total) = tally(&verify(&discdig::open_bytes("file", file)), check);
        assert!(passed == 0 && total > 0, "{path}");
    }
}

#[test]
#[ignore = "needs trapexit/3do-devkit, and 3dt on the PATH"]
fn public_repo_disc_that_3dt_signs_verifies() {
    let folder = tempfile::tempdir().unwrap();
    let (tree, image) = (folder.path().join("tree"), folder.path().join("made.iso"));
    let run = |command: &mut Command| assert!(command.output().unwrap().status.success(), "{command:?}");
    run(Command::new("cp").arg("-r").arg(devkit("takeme")).arg(&tree));
    fs::copy(tree.join("System/Programs/ls"), tree.join("LaunchMe")).unwrap();
    run(Command::new("3dt").arg("pack").arg(&tree).arg("--output").arg(&image));
    run(Command::new("3dt").arg("verify").arg(&image));
    let verdict = verify(&open(&image));
    assert!(!verdict.is_damaged(), "{:?}", verdict.findings);
    assert_eq!(tally(&verdict, "opera.signatures"), (6, 6));
}

#[test]
#[ignore = "needs a folder of signed homebrew ISO images in DISCDIG_HOMEBREW, and 3dt on the PATH"]
fn public_repo_homebrew_gets_the_verdicts_of_3dt() {
    let scratch = tempfile::NamedTempFile::new().unwrap();
    let both = |image: &[u8]| {
        fs::write(&scratch, image).unwrap();
        let peer = Command::new("3dt").arg("verify").arg(scratch.path()).output().unwrap();
        (peer.status.success(), !verify(&open(scratch.path())).is_damaged())
    };
    let paths: Vec<_> = fs::read_dir(outside_folder("DISCDIG_HOMEBREW"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert!(!paths.is_empty());
    for path in paths {
        let (image, disc) = (fs::read(&path).unwrap(), open(&path));
        assert_eq!(both(&image), (true, true), "{path:?}");
        let (passed, total) = tally(&verify(&disc), "opera.digests");
        assert!(passed == total && total > 0, "{path:?}");
        let parts = ["boot_code", "os_code", "misc_code", "BannerScreen"];
        let starts =
            parts.map(|part| disc.find("rom_tags").unwrap().find(part).unwrap().entry().sectors[0] * 2048);
        for offset in starts.map(|start| start as usize + 0x200).into_iter().chain([9, 2048 + 19]) {
            let mut altered = image.clone();
            altered[offset] ^= 1;
            assert_eq!(both(&altered), (false, false), "{path:?} at {offset}");
        }
    }
}
