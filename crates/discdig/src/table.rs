//! An archive of unknown format, opened from the user's own list of its members.

use discdig_core::{
    Child, Error, Evidence, Facts, Finding, Format, Holds, Layer, Node, Opening, Result, Setting, text,
};
use serde::Serialize;

pub static TABLE: Format = Format {
    id: "table",
    name: "Archive described by a list of members",
    holds: Holds::Anything,
    evidence: Evidence::Published("the layout is the user's own list"),
    settings: &[Setting {
        key: "members",
        about: "a CSV file with the name, offset and length of each member",
    }],
    open,
    ..Format::BASE
};

const COLUMNS: [&str; 3] = ["name", "offset", "length"];

struct Table(Vec<Child>);

#[derive(Serialize)]
struct TableFacts {
    members: usize,
}

fn open(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    let list =
        opening.node.setting_node("members")?.ok_or_else(|| Error::usage("it needs --set members=FILE"))?;
    let rows =
        parse(&list.read_text()?).map_err(|cause| Error::usage(format!("{}: {cause}", list.address())))?;
    let members = rows.into_iter().map(|(name, offset, length)| {
        let data = opening.data.clamped(offset, length);
        if data.len() < length {
            let message =
                format!("`{name}` reaches past the end: {} of its {length} bytes are there", data.len());
            opening.report(Finding::damage("table.member-cut-off", message).at(offset));
        }
        Child::file(name, data)
    });
    Ok(Box::new(Table(members.collect())))
}

/// The rows, in the order of [`COLUMNS`] unless a heading gives another.
fn parse(list: &str) -> Result<Vec<(String, u64, u64)>, String> {
    // Spreadsheets save with semicolons where the decimal mark is a comma, and with tabs when asked.
    let count = |delimiter: &u8| list.bytes().filter(|byte| byte == delimiter).count();
    let delimiter = [b'\t', b';', b','].into_iter().max_by_key(count).unwrap_or(b',');
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).flexible(true).delimiter(delimiter).trim(csv::Trim::All);
    let mut positions = [0, 1, 2];
    let mut rows = Vec::new();
    for record in reader.from_reader(list.as_bytes()).records() {
        let record = record.map_err(|error| error.to_string())?;
        let line = record.position().map_or(0, csv::Position::line);
        let heading = COLUMNS.map(|column| record.iter().position(|cell| cell.eq_ignore_ascii_case(column)));
        if let [Some(name), Some(offset), Some(length)] = heading {
            positions = [name, offset, length];
        } else if record.iter().any(|cell| !cell.is_empty()) {
            let cell = |column: usize| record.get(positions[column]).unwrap_or_default();
            let number = |column| {
                let refusal = || {
                    format!(
                        "line {line}: the {} `{}` is not a decimal or 0x number",
                        COLUMNS[column],
                        cell(column)
                    )
                };
                text::parse_number(cell(column)).ok_or_else(refusal)
            };
            rows.push((cell(0).to_owned(), number(1)?, number(2)?));
        }
    }
    if rows.is_empty() {
        Err("it lists no member; each row is name,offset,length".to_owned())
    } else {
        Ok(rows)
    }
}

impl Layer for Table {
    fn facts(&self, _: &Node) -> Result<Facts> {
        Facts::of(&TableFacts { members: self.0.len() })
    }

    fn children(&self, _: &Node) -> Result<Vec<Child>> {
        Ok(self.0.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn lists_read_alike_however_they_were_saved() {
        let expected = vec![("a".to_owned(), 16, 2), ("b c".to_owned(), 0, 3)];
        for list in ["a,0x10,2\nb c,0,3", "Length;Name;Offset\r\n\r\n2; a ;16\r\n;;\r\n3;\"b c\";0\r\n"] {
            assert_eq!(parse(list).unwrap(), expected);
        }
    }

    #[test]
    fn a_bad_number_names_its_line() {
        assert_eq!(
            parse("a,0,1\nb,1F,2").unwrap_err(),
            "line 2: the offset `1F` is not a decimal or 0x number"
        );
    }
}
