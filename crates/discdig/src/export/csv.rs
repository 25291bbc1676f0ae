//! Tables as CSV.

use std::io::{self, Write};

use discdig_core::media::{Cell, Table};

pub fn write(table: &Table, sink: impl Write) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(sink);
    writer.write_record(table.columns.iter().map(|column| column.as_bytes()))?;
    for row in &table.rows {
        writer.write_record(row.iter().map(field))?;
    }
    writer.flush()
}

/// An apostrophe keeps a spreadsheet from running text as a formula.
fn field(cell: &Cell) -> String {
    match cell {
        Cell::Text(text)
            if text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']) =>
        {
            format!("'{text}")
        }
        _ => cell.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use discdig_core::row;

    use super::*;

    #[test]
    fn formulas_stay_text_and_numbers_stay_numbers() {
        let mut csv = Vec::new();
        write(&Table::new(["text", "number"], [row!["=1+1", -2], row!["a,\"b\"", 0.5]]), &mut csv).unwrap();
        assert_eq!(String::from_utf8(csv).unwrap(), "text,number\n'=1+1,-2\n\"a,\"\"b\"\"\",0.5\n");
    }
}
