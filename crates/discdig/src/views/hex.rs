//! The `hex` view.

use std::fmt::Write;

use discdig_core::media::{Syntax, Text};
use discdig_core::{Data, Media, Result};

const ROW: usize = 16;
const DIGITS: &[u8; 16] = b"0123456789abcdef";

pub fn render(data: Data) -> Result<Media> {
    let width = format!("{:x}", data.len()).len().max(8);
    let pieces = data.strides().map(move |stride| {
        let bytes = data.read(stride.start, stride.end - stride.start)?;
        let mut text = String::with_capacity(bytes.len() * 5);
        for (row, offset) in bytes.chunks(ROW).zip((stride.start..).step_by(ROW)) {
            let _ = write!(text, "{offset:0width$x}");
            push_row(&mut text, row);
        }
        Ok(text)
    });
    Ok(Text::streamed(Syntax::Plain, pieces).into())
}

fn push_row(text: &mut String, row: &[u8]) {
    for column in 0..ROW {
        text.push_str(if column % 8 == 0 { "  " } else { " " });
        match row.get(column) {
            Some(byte) => {
                text.extend([byte >> 4, byte & 15].map(|digit| char::from(DIGITS[usize::from(digit)])))
            }
            None => text.push_str("  "),
        }
    }
    text.push_str("  |");
    text.extend(row.iter().map(|&byte| if matches!(byte, b' '..=b'~') { char::from(byte) } else { '.' }));
    text.push_str("|\n");
}
