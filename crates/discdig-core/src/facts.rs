//! What a format knows about a node.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::media::{Cell, Table};
use crate::{Error, Result, row};

/// The serialised form of each layer's own typed facts, in the order of their fields.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Facts(Map<String, Value>);

impl Facts {
    /// The fields of a struct.
    pub fn of(facts: &impl Serialize) -> Result<Self> {
        serde_json::to_value(facts)
            .and_then(serde_json::from_value)
            .map(Self)
            .map_err(|error| Error::unsupported(format!("the facts cannot be listed: {error}")))
    }

    /// Adds an inner layer's facts. The outer layer wins a clash.
    pub fn add_inner(&mut self, inner: Self) {
        for (key, value) in inner.0 {
            self.0.entry(key).or_insert(value);
        }
    }

    /// One fact.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key)
    }

    /// Every fact.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value))
    }

    /// The facts for a person to read: the plain ones as key and value, and each list of records by its key.
    pub fn tables(&self) -> (Table, Vec<(String, Table)>) {
        let (mut plain, mut lists) = (Vec::new(), Vec::new());
        for (key, value) in flatten(&self.0) {
            match value.as_array().filter(|items| !items.is_empty() && items.iter().all(Value::is_object)) {
                Some(items) => lists.push((key, records(items))),
                None if *value == Value::Null || value.as_array().is_some_and(Vec::is_empty) => {}
                None => plain.push(row![key, cell(value).to_string()]),
            }
        }
        (Table::new(["fact", "value"], plain), lists)
    }
}

/// The fields of an object, with those of inner objects as `outer.inner`.
fn flatten(object: &Map<String, Value>) -> Vec<(String, &Value)> {
    let fields = object.iter().flat_map(|(key, value)| match value {
        Value::Object(inner) => {
            flatten(inner).into_iter().map(|(inner, value)| (format!("{key}.{inner}"), value)).collect()
        }
        _ => vec![(key.clone(), value)],
    });
    fields.collect()
}

fn records(items: &[Value]) -> Table {
    let records: Vec<_> = items.iter().filter_map(Value::as_object).map(flatten).collect();
    let mut columns = Vec::new();
    for (key, _) in records.iter().flatten() {
        if !columns.contains(&key) {
            columns.push(key);
        }
    }
    let field = |record: &[(String, &Value)], column| {
        record.iter().find(|(key, _)| key == column).map_or(Cell::Empty, |(_, value)| cell(value))
    };
    let rows =
        records.iter().map(|record| columns.iter().map(|&column| field(record, column)).collect()).collect();
    Table { columns: columns.into_iter().map(|column| column.clone().into()).collect(), rows }
        .without_empty_columns()
}

fn cell(value: &Value) -> Cell {
    match value {
        Value::Null => Cell::Empty,
        Value::Bool(value) => (*value).into(),
        Value::Number(number) => number.as_i128().map_or_else(|| number.as_f64().into(), Cell::Integer),
        Value::String(text) => text.into(),
        Value::Array(items) => {
            items.iter().map(|item| cell(item).to_string()).collect::<Vec<_>>().join(", ").into()
        }
        Value::Object(_) => value.to_string().into(),
    }
}
