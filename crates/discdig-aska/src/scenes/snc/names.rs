//! Names for opcodes and their operands: ours, or those of the user's TOML file.

use std::collections::BTreeMap;
use std::sync::Arc;

use discdig_core::{Error, Node, Result, Setting};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::script::Opcode;

pub(super) const FILE: Setting = Setting {
    key: "opcodes",
    about: "a TOML file of opcode and operand names, in place of Infinite Undiscovery's",
};
pub(super) const CHOICE: Setting = Setting {
    key: "opcode",
    about: "the opcode, such as 0133 or its name, that `instructions` and `operands` show",
};

const OURS: &str = include_str!("infinite-undiscovery.toml");
const KEEP_OURS: &str = "keep_defaults";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Naming {
    pub name: String,
    operands: OperandNames,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`operands` must be their number, or a list of their names")]
enum OperandNames {
    Count(usize),
    Each(Vec<String>),
}

impl Naming {
    fn names(&self) -> &[String] {
        match &self.operands {
            OperandNames::Count(_) => &[],
            OperandNames::Each(names) => names,
        }
    }

    fn count(&self) -> usize {
        if let OperandNames::Count(count) = self.operands { count } else { self.names().len() }
    }

    pub fn operand(&self, index: usize) -> Option<&str> {
        self.names().get(index).map(String::as_str).filter(|name| !name.is_empty())
    }
}

#[derive(Default)]
pub(crate) struct Names(FxHashMap<Opcode, Naming>);

impl Names {
    /// The names that this run uses.
    pub fn of(node: &Node) -> Result<Arc<Self>> {
        node.session().memo(|| {
            let Some(file) = node.setting_node(FILE.key)? else {
                return Self::parse(OURS).map_err(Error::usage);
            };
            let text = file.read_text().map_err(|error| error.kind().to_string());
            text.and_then(|text| Self::parse(&text))
                .map_err(|cause| Error::usage(format!("--set {}: {cause}", FILE.key)).in_path(file.address()))
        })
    }

    fn parse(text: &str) -> Result<Self, String> {
        let mut tables: BTreeMap<String, toml::Value> =
            toml::from_str(text).map_err(|error| error.to_string())?;
        let keeps_ours = tables.remove(KEEP_OURS).map(|value| value.as_bool()).unwrap_or(Some(false));
        let keeps_ours = keeps_ours.ok_or_else(|| format!("`{KEEP_OURS}` must be true or false"))?;
        let mut own = FxHashMap::default();
        for (key, table) in tables {
            let naming: Naming =
                table.try_into().map_err(|error| format!("in [{key}]: {}", error.message()))?;
            let is_word =
                |name: &str| name.chars().all(|letter| letter.is_alphanumeric() || "_-.?".contains(letter));
            if let Some(name) = naming.names().iter().chain([&naming.name]).find(|name| !is_word(name)) {
                return Err(format!(
                    "in [{key}]: {name:?} must be one word of letters, digits, `_`, `-`, `.` and `?`"
                ));
            }
            if own.insert(key.parse()?, naming).is_some() {
                return Err(format!("[{key}] names an opcode that another table names too"));
            }
        }
        let mut names = if keeps_ours { Self::parse(OURS)? } else { Self::default() };
        names.0.extend(own);
        Ok(names)
    }

    /// The naming of an opcode, where it has this many operands.
    pub fn get(&self, opcode: Opcode, count: usize) -> Option<&Naming> {
        self.0.get(&opcode).filter(|naming| naming.count() == count)
    }

    pub fn name(&self, opcode: Opcode, count: usize) -> Option<&str> {
        self.get(opcode, count).map(|naming| naming.name.as_str())
    }

    /// The opcode that the user chose, by name or by number.
    pub fn chosen(&self, node: &Node) -> Result<Option<Opcode>> {
        let choice = node.setting::<String>(CHOICE.key)?;
        let named = self.0.iter().filter(|(_, naming)| Some(&naming.name) == choice.as_ref());
        named
            .map(|(&opcode, _)| opcode)
            .min()
            .map_or_else(|| node.setting(CHOICE.key), |opcode| Ok(Some(opcode)))
    }
}
