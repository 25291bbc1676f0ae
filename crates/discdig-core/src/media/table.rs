//! Rows of typed cells.

use std::borrow::Cow;
use std::fmt;

use serde::{Serialize, Serializer};

/// Rows under named columns. A column's name is its JSON key and its CSV heading.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// The names, in snake case.
    pub columns: Vec<Cow<'static, str>>,
    /// The rows, each as long as `columns`.
    pub rows: Vec<Vec<Cell>>,
}

impl Table {
    /// A table whose rows are made with [`row!`](crate::row), and so have one cell for each column.
    pub fn new<const N: usize>(
        columns: [&'static str; N],
        rows: impl IntoIterator<Item = [Cell; N]>,
    ) -> Self {
        Self { columns: columns.map(Cow::Borrowed).into(), rows: rows.into_iter().map(Vec::from).collect() }
    }

    /// The table without the columns that no row has a value in.
    #[must_use]
    pub fn without_empty_columns(mut self) -> Self {
        for index in (0..self.columns.len()).rev() {
            if self.rows.iter().all(|row| row.get(index) == Some(&Cell::Empty)) {
                self.columns.remove(index);
                self.rows.iter_mut().for_each(|row| drop(row.remove(index)));
            }
        }
        self
    }

    /// The cells of the column called `name`; none if there is no such column.
    pub fn column(&self, name: &str) -> impl Iterator<Item = &Cell> {
        let index = self.columns.iter().position(|column| column == name);
        self.rows.iter().filter_map(move |row| row.get(index?))
    }
}

/// A row for [`Table::new`], from values that turn into [`Cell`]s.
#[macro_export]
macro_rules! row {
    ($($cell:expr),* $(,)?) => { [$($crate::media::Cell::from($cell)),*] };
}

/// One value of a [`Table`].
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// No value: `null` in JSON.
    Empty,
    /// Yes or no.
    Bool(bool),
    /// A whole number.
    Integer(i128),
    /// A whole number that people read in hexadecimal, such as an offset.
    Hex(u64),
    /// A number with a fraction.
    Float(f64),
    /// Text.
    Text(String),
}

impl Cell {
    /// `value` rounded to so many decimal `places`.
    pub fn rounded(value: f64, places: i32) -> Self {
        let scale = 10f64.powi(places);
        Self::Float((value * scale).round() / scale)
    }

    /// Whether it lines up on the right.
    pub fn is_number(&self) -> bool {
        matches!(self, Self::Integer(_) | Self::Hex(_) | Self::Float(_))
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => Ok(()),
            Self::Bool(value) => f.write_str(if *value { "yes" } else { "no" }),
            Self::Integer(value) => write!(f, "{value}"),
            Self::Hex(value) => write!(f, "{value:#x}"),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Text(text) => f.write_str(text),
        }
    }
}

impl Serialize for Cell {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Empty => serializer.serialize_none(),
            Self::Bool(value) => value.serialize(serializer),
            Self::Integer(value) => value.serialize(serializer),
            Self::Hex(value) => value.serialize(serializer),
            Self::Float(value) => value.serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
        }
    }
}

macro_rules! into_cell {
    ($($($from:ty),* => |$value:ident| $cell:expr;)*) => {$($(
        impl From<$from> for Cell {
            fn from($value: $from) -> Self {
                $cell
            }
        }
    )*)*};
}

into_cell! {
    u8, u16, u32, u64, i8, i16, i32, i64 => |value| Self::Integer(value.into());
    usize => |value| Self::Integer(value as i128);
    bool => |value| Self::Bool(value);
    f64 => |value| Self::Float(value);
    // Through its digits, so that 0.1 does not become 0.10000000149.
    f32 => |value| Self::Float(value.to_string().parse().unwrap_or(f64::NAN));
    String => |value| Self::Text(value);
    &String, &str, Cow<'_, str> => |value| Self::Text(value.into());
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}
