//! Xenosaga's mails, event text and fixed tables.

mod common;

use common::{bytes, column, findings, open_fixture, table, tally, text, verify};
use discdig::{Severity, open_bytes};
use discdig_fixtures::xenosaga_text::{self as write, EVENT, euc_jp, jpeg, page, page_list};
use discdig_fixtures::{Fixture, outside_folder};

const MAIL: &str = "件名：\x0D\x02Caf#28\x0D\0\n@*\x0CTTHA @(secret@).\n";

#[test]
fn a_mail_reads_past_zero_operands_and_holds_its_pictures() {
    let mail = open_bytes("0002.uml", page(MAIL, 2));
    assert_eq!(text(&mail, "text"), "件名：Café\nA secret.\n");
    assert_eq!(text(&mail, "codes"), "件名：{0D02}Caf#28{0D00}\n@*{0C545448}A @(secret@).\n");
    assert_eq!(mail.facts().unwrap().get("reply_cost"), Some(&500.into()));
    let pictures: Vec<_> = mail.children().unwrap().collect();
    assert_eq!(pictures.iter().map(|picture| picture.name()).collect::<Vec<_>>(), ["0.jpg", "1.jpg"]);
    assert!(pictures.iter().all(|picture| picture.is("jpeg") && bytes(picture) == jpeg()));
    assert_eq!(discdig::jobs::map(&mail).unwrap().kinds.kinds.get("unknown").copied().unwrap_or(0), 0);
}

#[test]
fn a_cut_mail_keeps_its_text_and_its_whole_pictures() {
    let mut cut = page(MAIL, 2);
    cut.truncate(cut.len() - 30);
    let mail = open_bytes("0002.uml", cut);
    assert_eq!(text(&mail, "text"), "件名：Café\nA secret.\n");
    assert_eq!(mail.children().unwrap().len(), 1);
    assert_eq!(findings(&verify(&mail), Severity::Damage)[0].0, "uml.bad-picture");
}

#[test]
fn a_list_is_compared_with_its_pages() {
    let list = Fixture::new("header.lst", page_list(&[(1, "\x0D\0One", "Ann"), (2, "Two", "Bob")]))
        .beside("0001.uml", page("\x0D\0One\nAnn\nHello", 0))
        .beside("0002.uml", page("Deux\nBob\n", 0));
    let folder = tempfile::tempdir().unwrap();
    let scope = open_fixture(&list, folder.path()).unwrap();
    assert_eq!(column(&table(&scope.roots()[0], "table"), "first_line"), ["One", "Two"]);
    assert_eq!(tally(&verify(&scope.roots()[0]), "uml-list.pages-agree"), (1, 2));
}

#[test]
fn event_text_says_who_speaks_and_what_was_cut() {
    for stored in [EVENT.to_owned(), EVENT.replace('\n', "\r\n")] {
        let event = open_bytes("event01.txt", euc_jp(&stored));
        assert_eq!(text(&event, "text"), "UKUN:\nやあ\nCafé?\n\nSHION (cut from the game):\nNo.\n");
        assert_eq!(column(&table(&event, "table"), "codes")[0], "{0D02}やあ{1F}\nCaf#28?{0D00}{1F}");
    }
    let resaved = open_bytes("event01.txt", EVENT.into());
    assert!(resaved.failure().unwrap().to_string().contains("not EUC-JP"));
}

#[test]
fn the_items_of_both_regions_are_told_apart() {
    let japan = write::table(32_640, &[(128, "鍵"), (145, "扉の鍵"), (252, "か")]);
    let usa = write::table(32_640, &[(128, "Key\0Opens the door of the cell.")]);
    for (stored, description) in [(japan, "扉の鍵"), (usa, "Opens the door of the cell.")] {
        let items = table(&open_bytes("EVTITEM.DAT", stored), "table");
        assert_eq!([column(&items, "index"), column(&items, "description")], [["1"], [description]]);
    }
}

#[test]
fn a_table_needs_its_name_its_size_and_clean_text() {
    let plug_ins = write::table(768, &[(0, "Kettle")]);
    assert!(open_bytes("umntxt.bin", plug_ins.clone()).is("xenosaga-table"));
    for (name, stored) in
        [("other.bin", plug_ins), ("umntxt.bin", vec![0; 769]), ("umntxt.bin", vec![0x41; 768])]
    {
        assert!(!open_bytes(name, stored).is("xenosaga-table"));
    }
}

#[test]
#[ignore = "needs DISCDIG_CORPUS"]
fn real_tables_and_pages_read() {
    let folder = discdig::open(outside_folder("DISCDIG_CORPUS").join("xenosaga/files")).unwrap();
    let rows = |name| table(&folder.find(name).unwrap(), "table").rows.len();
    let tables =
        ["evtitem.dat", "itembox.dat", "savemap.bin", "umntxt.bin", "histree.bin", "mapex.bin", "header.lst"];
    assert_eq!(tables.map(rows), [72, 577, 37, 6, 42, 64, 81]);
    for name in ["0002.uml", "0062.uml", "9139.uml"] {
        let page = folder.find(name).unwrap();
        assert!(text(&page, "text").lines().count() > 2 && verify(&page).findings.is_empty(), "{name}");
    }
}

#[test]
#[ignore = "needs DISCDIG_XS1KOR"]
fn public_repo_pages_and_events_all_read() {
    let folder = discdig::open(outside_folder("DISCDIG_XS1KOR").join("0.xenosaga0/umn")).unwrap();
    let verdict = verify(&folder);
    assert_eq!(findings(&verdict, Severity::Damage), []);
    assert_eq!(tally(&verdict, "uml.text-decodes"), (326, 326));
    assert_eq!(tally(&verdict, "uml-list.pages-agree"), (326, 326));
    for number in 0..19 {
        // The repository keeps them in UTF-8, with another code point for the wave dash.
        let stored = folder.find(&format!("event{number:02}.txt")).unwrap().read_text().unwrap();
        let event = open_bytes("event.txt", euc_jp(&stored.replace('〜', "～")));
        assert_eq!(table(&event, "table").rows.len(), stored.matches("<msg>").count());
    }
}
