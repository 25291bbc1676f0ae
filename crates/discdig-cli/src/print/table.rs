//! Tables as aligned columns.

use discdig::media::{Cell, Table};
use discdig::{Result, text};
use unicode_width::UnicodeWidthStr;

use super::Printer;

/// A wider cell pushes its row out of line, rather than every row.
const WIDEST: usize = 60;

impl Printer {
    /// A table under its column names.
    pub fn table(&mut self, table: &Table) -> Result<()> {
        self.columns(table, true, "")
    }

    /// A table under a title, unless it is empty.
    pub fn section(&mut self, title: &str, table: &Table) -> Result<()> {
        if table.rows.is_empty() {
            return Ok(());
        }
        self.line(format_args!("\n{title}"))?;
        self.columns(table, true, "  ")
    }

    /// The rows of a table, each after `indent`.
    pub fn columns(&mut self, table: &Table, with_names: bool, indent: &str) -> Result<()> {
        let names = with_names.then(|| table.columns.iter().map(ToString::to_string).collect());
        let rows = table.rows.iter().map(|row| row.iter().map(one_line).collect());
        let lines: Vec<Vec<String>> = names.into_iter().chain(rows).collect();
        let layout: Vec<_> = (0..table.columns.len())
            .map(|column| {
                let widths = lines.iter().filter_map(|line| line.get(column)).map(|cell| cell.width());
                let is_right = table.rows.iter().filter_map(|row| row.get(column)).all(looks_numeric);
                (widths.filter(|&width| width <= WIDEST).max().unwrap_or(0), is_right)
            })
            .collect();
        for cells in &lines {
            let mut line = indent.to_owned();
            for (cell, &(width, is_right)) in
                cells.iter().zip(&layout).filter(|(cell, (width, _))| *width > 0 || !cell.is_empty())
            {
                let padding = " ".repeat(width.saturating_sub(cell.width()));
                line.extend(if is_right { [&*padding, cell, "  "] } else { [cell, &*padding, "  "] });
            }
            self.line(line.trim_end())?;
        }
        Ok(())
    }
}

fn one_line(cell: &Cell) -> String {
    text::escape(&cell.to_string().replace('\n', "\\n"), text::is_control).into_owned()
}

/// Numbers line up on the right, and so do those that a summary has written as `1,024` or `3.10%`.
pub fn looks_numeric(cell: &Cell) -> bool {
    match cell {
        Cell::Text(text) => text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b',' | b'.' | b'%')),
        other => other.is_number() || *other == Cell::Empty,
    }
}
