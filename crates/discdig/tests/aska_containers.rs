//! SLZ, NORM, the ud files and the executable.

mod common;

use std::fs;

use common::{bytes, column, findings, table, tally, verify};
use discdig::{Node, Options, Severity, jobs};
use discdig_fixtures::aska::{
    self, UdFile, archive, mixed_bytes, slz, slz_late, slz_playstation, slz_stored,
};
use sha1::{Digest, Sha1};

fn unpacked(packed: Vec<u8>) -> Vec<u8> {
    discdig::open_bytes("packed", packed).unpacked().unwrap().read_all().unwrap().into_owned()
}

fn children(node: &Node) -> Vec<(String, String)> {
    node.children()
        .unwrap()
        .map(|child| (child.name().to_owned(), child.entry().tag.clone().unwrap()))
        .collect()
}

fn scene() -> Vec<u8> {
    archive(7, 0x800, &[("MESH", slz_stored(b"bulk")), ("SCE-", slz(&aska::courtyard_script().to_vec()))])
}

const ABC: [u8; 8] = [0x07, 0x61, 0x62, 0x63, 0x03, 0x30, 0, 0];

#[test]
fn xbox_blocks_unpack_in_chunks_or_as_stored() {
    let original = mixed_bytes(5, 300_000);
    let block = discdig::open_bytes("block", slz(&original));
    assert_eq!(block.facts().unwrap().get("chunks").unwrap(), 3);
    assert!(*block.unpacked().unwrap().read(131_000, 140_000).unwrap() == original[131_000..271_000]);
    assert_eq!(tally(&verify(&block), "slz.unpacks"), (1, 1));
    assert_eq!([unpacked(slz_stored(b"plain")), unpacked(slz(b""))], [&b"plain"[..], b""]);
}

#[test]
fn the_other_titles_headers_are_told_apart() {
    assert_eq!(unpacked(slz_playstation(0, b"plain", 5, false)), b"plain");
    assert_eq!(unpacked(slz_playstation(1, &ABC, 9, false)), b"abcabcabc");
    assert_eq!(unpacked(slz_playstation(2, &[1, 0x61, 0x62, 0xF2], 6, false)), b"abbbbb");
    let halfwords = [3, 0, 0x61, 0x62, 0x63, 0x64, 2, 0x10, 0, 0];
    for word in [u32::to_le_bytes, u32::to_be_bytes] {
        let mut block = slz_late(3, word, 0, &halfwords, 10);
        block[5] = 0;
        assert_eq!(unpacked(block), b"abcdabcdab");
    }
}

#[test]
fn late_blocks_come_in_chunks_of_any_method() {
    // "abc" as raw deflate, as zlib and as Zstandard.
    let streams = [(5, "4b4c4a0600"), (5, "789c4b4c4a0600024d0127"), (7, "28b52ffd0058190000616263")];
    for (method, stream) in streams.map(|(method, stream)| (method, hex::decode(stream).unwrap())) {
        let payload = [&[0, 0][..], &[b'x'; 1024], &[stream.len() as u8, 0], &stream].concat();
        assert_eq!(
            unpacked(slz_late(method, u32::to_le_bytes, 1, &payload, 1027)),
            [&[b'x'; 1024][..], b"abc"].concat()
        );
    }
    let with_table = |table_len: u8| {
        let mut block =
            slz_late(1, u32::to_be_bytes, 0x40, &[&[0, 0, 0, table_len, 0, 8, 0, 0], &ABC[..]].concat(), 9);
        // As on Star Ocean 5.
        block[4..8].copy_from_slice(&[0, 1, 0, 0x25]);
        block
    };
    assert_eq!(unpacked(with_table(8)), b"abcabcabc");
    let misfit = verify(&discdig::open_bytes("block", with_table(4)));
    assert!(
        !misfit.is_damaged() && findings(&misfit, Severity::Unsupported) == [("slz.unsupported", "block")]
    );
}

#[test]
fn chained_blocks_are_members() {
    let chain = [slz_playstation(1, &ABC, 9, true), slz_playstation(0, b"last", 4, false)].concat();
    let chain = discdig::open_bytes("chain", chain);
    let members = chain.children().unwrap().map(|block| unpacked(bytes(&block)));
    assert_eq!(members.collect::<Vec<_>>(), [&b"abcabcabc"[..], b"last"]);
    assert_eq!(verify(&chain).findings, []);
}

#[test]
fn an_encrypted_block_is_unsupported_and_a_cut_one_is_damage() {
    let mut block = slz(&mixed_bytes(1, 9000));
    let cut = verify(&discdig::open_bytes("cut", block[..block.len() - 40].to_vec()));
    assert!(cut.is_damaged() && tally(&cut, "slz.unpacks") == (0, 1));
    block[2] = b'E';
    assert_eq!(
        findings(&verify(&discdig::open_bytes("secret", block)), Severity::Unsupported),
        [("slz.unsupported", "secret")]
    );
}

#[test]
fn finding_the_scripts_unpacks_no_model() {
    // The model's second frame is broken, so anything that unpacks more than its head meets damage.
    let mut model = slz(&discdig_fixtures::aska_assets::named_model(&["ROOT"], &mixed_bytes(2, 140_000)));
    let second_frame = 0x4C + 2 + usize::from(u16::from_be_bytes([model[0x4C], model[0x4D]]));
    model[second_frame..][..2].fill(0);
    let file = archive(1, 0x10, &[("MESH", model), ("SCE-", slz(&aska::courtyard_script().to_vec()))]);
    let only = Options { only: Some("snc".into()), ..Options::default() };
    let scripts = jobs::verify(&only.open_bytes("ud1.bin", file.clone()).unwrap()).unwrap();
    assert_eq!((tally(&scripts, "snc.sections-tile"), scripts.is_damaged()), ((1, 1), false));
    let everything = verify(&discdig::open_bytes("ud1.bin", file));
    assert_eq!(
        findings(&everything, Severity::Damage),
        [("aska-model.damaged", "ud1.bin/00000000/000_MESH")]
    );
}

#[test]
fn archives_nest_inside_blocks() {
    let outer = archive(1, 0x40, &[("IMG-", vec![1; 0x9000]), ("APAC", slz(&scene())), ("SOND", Vec::new())]);
    let outer = discdig::open_bytes("outer", outer);
    assert_eq!(column(&table(&outer, "entries"), "offset")[..2], ["0x80", "0x9080"]);
    let formats: Vec<_> = outer.find("001_APAC/001_SCE").unwrap().formats().map(|format| format.id).collect();
    assert_eq!(formats, ["slz", "snc"]);
    assert_eq!(tally(&verify(&outer), "norm.in-order"), (4, 4));
}

#[test]
fn a_ud_file_is_a_row_of_objects_and_its_table_agrees() {
    let mut file = UdFile::first();
    let mut movie = aska::movie(5000);
    movie.resize(5000, 0);
    let mut bank = aska::sized(b"AAC ", 9000);
    // An archive on a sector inside another object is no object.
    bank[2048..2056].copy_from_slice(b"MRON00.2");
    let objects =
        [scene(), movie, aska::sized(b"AIF ", 2049), bank, slz_stored(b"bare"), vec![9; 4096], scene()];
    let names = objects.map(|object| file.push(&object));
    file.write_table(0x1234_5678);
    let file = discdig::open_bytes("UD1.BIN", file.into_vec());
    let (found, tags): (Vec<_>, Vec<_>) =
        children(&file).into_iter().filter(|(_, tag)| tag != "zeros").unzip();
    assert_eq!(
        (&found[..4], &found[3..]),
        (&["00000000", "00007800", "0000C000", "00016000"].map(String::from)[..], &names[..])
    );
    let expected = "file table, shader cache, shader library, archive, movie, texture, sound bank, packed block, unknown, archive";
    assert_eq!(tags.join(", "), expected);
    assert_eq!(file.find(&names[1]).unwrap().size(), 5000);
    let tags = table(&file, "tags");
    assert_eq!(
        (&column(&tags, "tag")[..2], &column(&tags, "count")[..2]),
        (&["MESH", "SCE-"].map(String::from)[..], &["2", "2"].map(String::from)[..])
    );
    assert_eq!(column(&table(&file, "slots"), "kind")[1], "movie");
    assert_eq!(tally(&verify(&file), "ud.slot-lands"), (7, 7));
}

#[test]
fn top_level_entries_are_counted_by_what_is_known_of_them() {
    let mut file = UdFile::default();
    file.push(&scene());
    file.push(&archive(1, 0x10, &[("SCE-", vec![1]), ("NODE", vec![1]), ("WHAT", vec![1])]));
    let verdict = verify(&discdig::open_bytes("ud2.bin", file.into_vec()));
    let ids = ["ud.archive-whole", "ud.known-tag", "ud.script-has-mesh"];
    assert_eq!(ids.map(|id| tally(&verdict, id)), [(2, 2), (4, 5), (1, 2)]);
}

#[test]
fn a_slot_that_names_no_object_is_a_note() {
    let mut file = UdFile::first();
    (0..3).for_each(|_| drop(file.push(&scene())));
    file.write_table(0xCAFE_F00D);
    let mut file = file.into_vec();
    file[0x2800 + 4 + 3] ^= 1;
    let verdict = verify(&discdig::open_bytes("ud1.bin", file));
    assert_eq!((tally(&verdict, "ud.slot-lands"), verdict.is_damaged()), ((2, 3), false));
}

#[test]
fn a_wild_size_costs_only_its_own_object() {
    let mut broken = scene();
    broken[0x48] = 0x7F;
    let mut bank = aska::sized(b"AAC ", 3000);
    bank[4] = 0x7F;
    let mut file = UdFile::default();
    let names = [broken, bank, scene()].map(|object| file.push(&object));
    let file = discdig::open_bytes("ud2.bin", file.into_vec());
    assert_eq!(children(&file).into_iter().map(|(name, _)| name).collect::<Vec<_>>(), names);
    let verdict = verify(&file);
    assert_eq!([tally(&verdict, "ud.in-file"), tally(&verdict, "norm.in-archive")], [(1, 3), (3, 4)]);
    assert!(
        verdict
            .findings
            .iter()
            .all(|finding| finding.severity != Severity::Damage || !finding.path.contains(&names[2]))
    );
}

#[test]
fn a_retail_executable_shows_its_headers_and_no_key() {
    let xex = discdig::open_bytes("default.xex", aska::xex(&aska::unpacked_image(&[]), true));
    let facts = serde_json::to_value(xex.facts().unwrap()).unwrap();
    let expected = serde_json::json!({
        "title_id": "535107DB", "version": "0.0.0.2", "disc_number": 1, "disc_count": 2, "encrypted": true,
        "compression": "basic", "entry_point": "0x821CBA90", "built": "2008-07-09T04:36:20Z", "region": "0x00FF0000",
        "imports": ["xam.xex", "xboxkrnl.exe"], "libraries": ["XAPILIB 2.0.6534"], "original_name": "default.exe",
    });
    expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&facts[key], value, "{key}"));
    assert!(!format!("{facts} {:?}", table(&xex, "headers")).to_lowercase().contains("5e5e"));
    assert_eq!(xex.children().unwrap().len(), 0);
}

#[test]
fn an_unpacked_executable_lists_each_type_name_once() {
    let names = [".?AUVar@sce@@", ".?AV?$T@P6AXXZ@@", ".?AW4Mode@Aska@@", ".?AUVar@sce@@"];
    let xex = discdig::open_bytes("default.xex", aska::xex(&aska::unpacked_image(&names), false));
    let image = xex.find("image").unwrap();
    assert_eq!(bytes(&image), aska::unpacked_image(&names));
    let types = table(&image, "rtti");
    assert_eq!(
        [column(&types, "name"), column(&types, "kind")],
        [["Aska::Mode", "sce::Var", ""], ["enum", "struct", "class"]]
    );
}

#[test]
#[ignore = "needs DISCDIG_CORPUS"]
fn every_stream_of_the_corpus_unpacks_as_cabextract_does() {
    let corpus = discdig_fixtures::outside_folder("DISCDIG_CORPUS").join("xbox360");
    let expected = fs::read_to_string(corpus.join("EXPECTED.tsv")).unwrap();
    let rows: Vec<Vec<_>> = expected.lines().skip(1).map(|line| line.split('\t').collect()).collect();
    assert_eq!(rows.len(), 26);
    for row in rows {
        let (mut file, size) = (fs::read(corpus.join(row[0])).unwrap(), row[7].parse().unwrap());
        if file.starts_with(b"XNB") {
            file = aska::xcompress_chunks(0x1_0000, size, size, &[file[14..].to_vec()]);
        }
        assert_eq!(verify(&discdig::open_bytes("stream", file.clone())).findings, [], "{}", row[0]);
        assert_eq!(hex::encode(Sha1::digest(unpacked(file))), row[8], "{}", row[0]);
    }
}
