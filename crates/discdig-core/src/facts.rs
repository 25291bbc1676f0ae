//! What a format knows about a node.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::{Error, Result};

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
}
