//! Which page of a report each node and script is on.

use std::collections::HashMap;

use discdig::jobs::Record;
use discdig::jobs::report::{Report, Shape};
use discdig::media::Syntax;

use super::book::page;
use crate::pages::paging::ROWS;
use crate::pages::{Links, encoded};

/// A longer script gets no page, which would be several times its size.
const LONGEST_SCRIPT: u64 = 512 << 10;

pub const FILES: &str = "files";

/// An asset's path without `assets/`.
pub fn name_of(file: &str) -> &str {
    file.split_once('/').map_or(file, |(_, name)| name)
}

pub struct Script<'a> {
    pub name: &'a str,
    pub file: &'a str,
    pub size: u64,
    pub syntax: Syntax,
    /// Of its pages, if it has any.
    pub slug: Option<String>,
}

impl Script<'_> {
    pub fn href(&self) -> String {
        self.slug.as_ref().map_or_else(|| encoded(self.file), |slug| page(slug, 1))
    }
}

pub struct Places<'a> {
    /// The rows of the tree.
    pub tree: &'a [Record],
    pub scripts: Vec<Script<'a>>,
    rows: HashMap<&'a str, usize>,
}

impl<'a> Places<'a> {
    pub fn of(report: &'a Report) -> Self {
        let stands_for_files = report.records.first().is_some_and(|root| root.sha1.is_none());
        let tree = &report.records[usize::from(stands_for_files)..];
        let mut scripts = Vec::new();
        for exhibit in report.assets.iter().flat_map(|asset| &asset.files) {
            if let Shape::Text { syntax } = exhibit.shape {
                let (file, size) = (&*exhibit.written.file, exhibit.written.size);
                let slug = (size <= LONGEST_SCRIPT).then(|| format!("script-{}", scripts.len() + 1));
                scripts.push(Script { name: name_of(file), file, size, syntax, slug });
            }
        }
        Self {
            tree,
            scripts,
            rows: tree.iter().enumerate().map(|(row, record)| (&*record.path, row)).collect(),
        }
    }
}

impl Links for Places<'_> {
    /// A report holds no bytes, so an offset in a node leads to the node.
    fn node(&self, path: &str, _: Option<u64>) -> Option<String> {
        let row = self.rows.get(path).or_else(|| self.rows.get(path.rsplit_once('@')?.0))?;
        Some(format!("{}#n{row}", page(FILES, row / ROWS + 1)))
    }
}
