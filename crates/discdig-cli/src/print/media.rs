//! Text and table views.

use discdig::media::{Syntax, Table};
use discdig::{Error, Media, Result};
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::Printer;

impl Printer {
    /// Prints a view. Several results come one after another, each under its name.
    pub fn media(&mut self, media: Media) -> Result<()> {
        self.part(media, None)
    }

    fn part(&mut self, media: Media, section: Option<&str>) -> Result<()> {
        match media {
            Media::Table(table) if self.is_json => {
                (0..table.rows.len()).try_for_each(|row| self.json_line(&Row { table: &table, row, section }))
            }
            Media::Table(table) => self.table(&table),
            Media::Text(mut text) if !self.is_json || text.syntax == Syntax::Json => {
                text.pieces.try_for_each(|piece| self.text(&piece?))
            }
            Media::Text(mut text) => text.pieces.try_for_each(|piece| {
                piece?.lines().try_for_each(|text| self.json_line(&Line { section, text }))
            }),
            Media::Several(parts) => parts.enumerate().try_for_each(|(index, part)| {
                let part = part?;
                let name = section.map_or(part.name.clone(), |outer| format!("{outer}/{}", part.name));
                if !self.is_json && matches!(part.media, Media::Table(_) | Media::Text(_)) {
                    self.line(format_args!("{}== {name}", if index == 0 { "" } else { "\n" }))?;
                }
                self.part(part.media, Some(&name))
            }),
            other => {
                let extension = discdig::export::extension(&other).unwrap_or_default();
                Err(Error::usage(format!(
                    "this view is not text: `discdig convert` writes it as a .{extension} file"
                )))
            }
        }
    }
}

#[derive(serde::Serialize)]
struct Line<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    section: Option<&'a str>,
    text: &'a str,
}

/// One row as an object.
struct Row<'a> {
    table: &'a Table,
    row: usize,
    section: Option<&'a str>,
}

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        let section = self.section.filter(|_| self.table.columns.iter().all(|column| column != "section"));
        section.iter().try_for_each(|section| object.serialize_entry("section", section))?;
        self.table
            .columns
            .iter()
            .zip(&self.table.rows[self.row])
            .try_for_each(|(key, cell)| object.serialize_entry(key, cell))?;
        object.end()
    }
}
