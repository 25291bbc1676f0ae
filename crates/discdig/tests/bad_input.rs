//! Inputs that are built to loop, multiply or nest without end. Each must end quickly, in a finding.

mod common;

use std::collections::BTreeSet;

use discdig::{Node, Scope, jobs};
use discdig_fixtures::iso9660::{self, ROOT, SECTOR};
use discdig_fixtures::opera::{BLOCK, Disc};
use discdig_fixtures::{archives, studios};

/// Asserts that no more than `most` nodes lie under `node`, without walking on past that, and gives the ids of
/// what `verify` finds.
fn findings_of_at_most(most: usize, node: &Node) -> BTreeSet<String> {
    let (mut waiting, mut count) = (vec![node.clone()], 0);
    while let Some(node) = waiting.pop() {
        waiting.extend(node.children().into_iter().flatten());
        count += 1;
        assert!(count <= most, "there are more than {most} nodes");
    }
    let verdict = jobs::verify(&Scope::from(node.clone())).unwrap();
    verdict.findings.into_iter().map(|finding| finding.id).collect()
}

/// Points the ISO 9660 record of every file whose name begins with `name` at `size` bytes from `sector`.
fn redirect(image: &mut [u8], name: &str, sector: u32, size: usize) {
    let fields = [sector, size as u32].map(|value| [value.to_le_bytes(), value.to_be_bytes()]);
    for at in ROOT * SECTOR..image.len() {
        let follows_volume_number = image[at - 5..at - 1] == [1, 0, 0, 1];
        if follows_volume_number && image[at..].starts_with(name.as_bytes()) {
            image[at - 31..][..16].copy_from_slice(fields.as_flattened().as_flattened());
        }
    }
}

fn volume(paths: &[String], others: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let files = paths.iter().map(|path| (path.as_str(), Vec::new()));
    iso9660::image("BAD", &Vec::from_iter(files.chain(others.iter().cloned())))
}

#[test]
fn a_disc_that_holds_itself_in_every_folder_is_listed_once() {
    let mut image = volume(&Vec::from_iter((0..4).map(|folder| format!("D{folder}/SELF.ISO"))), &[]);
    let size = image.len();
    redirect(&mut image, "SELF.ISO", 0, size);
    let disc = discdig::open_bytes("disc.iso", image);
    assert!(findings_of_at_most(9, &disc).contains("iso9660.damaged"));
}

#[test]
fn files_that_overlap_share_one_allowance_whatever_their_folders() {
    let paths = (0..40).flat_map(|folder| (0..40).map(move |file| format!("D{folder}/X{file}")));
    let mut image = volume(&Vec::from_iter(paths), &[("LARGE", vec![1; 1 << 20])]);
    redirect(&mut image, "X", 1, 1 << 20);
    let disc = discdig::open_bytes("disc.iso", image);
    assert!(findings_of_at_most(1, &disc).contains("iso9660.limit"));
}

#[test]
fn cue_sheets_that_name_their_own_disc_do_not_multiply() {
    let sheet = b"FILE \"SELF\" BINARY\nTRACK 01 MODE1/2048\nINDEX 01 00:00:00\n".to_vec();
    let mut image = volume(&["SELF".to_owned()], &[("A.CUE", sheet.clone()), ("B.CUE", sheet)]);
    let size = image.len();
    redirect(&mut image, "SELF", 0, size);
    let disc = discdig::open_bytes("disc.iso", image);
    assert!(findings_of_at_most(100, &disc).contains("iso9660.damaged"));
}

#[test]
fn tags_that_point_at_their_own_disc_do_not_multiply() {
    let mut image = Disc::new().file("a", "a").iso();
    let target = [u32::MAX, image.len() as u32].map(u32::to_be_bytes).concat();
    let tags = [0x02, 0x07, 0x0D, 0x10]
        .map(|kind| [&[0x0F, kind, 0, 0, 0, 0, 0, 0], &target[..], &[0; 16]].concat());
    image[BLOCK..2 * BLOCK].fill(0);
    image[BLOCK..][..4 * 32].copy_from_slice(&tags.concat());
    let disc = discdig::open_bytes("disc.iso", image);
    assert!(findings_of_at_most(100, &disc).contains("opera.damaged"));
}

#[test]
fn archives_of_archives_in_folders_stop_at_the_limit() {
    let names = Vec::from_iter((0..10).map(|folder| format!("{folder}/inner.zip")));
    let wrap =
        |inner: Vec<u8>, _| archives::zip(&Vec::from_iter(names.iter().map(|name| (&name[..], &inner[..]))));
    let outer = (0..4).fold(archives::zip(&[("zeros", &vec![0; 1 << 20])]), wrap);
    assert!(findings_of_at_most(25_000, &discdig::open_bytes("outer.zip", outer)).contains("zip.limit"));
}

#[test]
fn nesting_stops_at_the_limit_and_is_no_damage() {
    let lists = (0..200).fold(vec![1; 16], |inner, _| studios::ea::wwww(&[inner]));
    let folders = volume(&["D/".repeat(70) + "FILE"], &[]);
    for (bytes, id) in [(lists, "wwww.limit"), (folders, "iso9660.limit")] {
        let node = discdig::open_bytes("deep", bytes);
        assert!(findings_of_at_most(66, &node).contains(id));
        assert!(!common::verify(&node).is_damaged());
    }
}
