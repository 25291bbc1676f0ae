//! docs/formats.md is what the registry says. `DISCDIG_UPDATE=1` rewrites it.

use std::fmt::Write;

#[test]
fn the_table_of_formats_is_current() {
    let mut page = "# Formats\n\nThis table is generated from the registry. `discdig formats ID` describes a format's views, settings and \
        checks.\nViews in italics are surveys, which work on any disc or folder that holds the format.\n\n\
        | Id | Format | Views | Evidence that it is read rightly |\n|---|---|---|---|\n"
        .to_owned();
    for format in discdig::jobs::formats() {
        let own = format.views.iter().map(|view| view.name.to_owned());
        let views: Vec<_> = own.chain(format.surveys.iter().map(|view| format!("*{}*", view.name))).collect();
        writeln!(page, "| `{}` | {} | {} | {} |", format.id, format.name, views.join(", "), format.evidence)
            .unwrap();
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/formats.md");
    if std::env::var_os("DISCDIG_UPDATE").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == page, "run this test with DISCDIG_UPDATE=1");
}
