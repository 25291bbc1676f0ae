//! One folder across the collection, as a series of releases: the system tree that each SDK put on its discs.

use std::collections::BTreeMap;

use discdig_core::Result;
use serde::Serialize;

use super::Catalog;

/// One content of the folder, and how it differs from the release before.
#[derive(Clone, Debug, Serialize)]
pub struct Release {
    /// The earliest date of its discs.
    pub date: Option<String>,
    /// The discs on which the folder is exactly this.
    pub discs: Vec<String>,
    /// How many files it has.
    pub files: usize,
    /// The files that differ from the release before, by their paths in lower case.
    pub changed: Vec<String>,
    /// The files that are new. The first release has none.
    pub added: Vec<String>,
    /// The files that are gone.
    pub removed: Vec<String>,
}

/// Each path, in lower case since the consoles fold it, with its hash.
type Tree = BTreeMap<String, String>;

impl Catalog {
    /// The distinct contents of `folder`, by date, with those that have none last.
    pub fn series(&self, folder: &str) -> Result<Vec<Release>> {
        let prefix = format!("{}/", folder.trim_matches('/').to_ascii_lowercase());
        let sql = "SELECT lower(substr(path, length(?2) + 1)), sha1 FROM content INDEXED BY content_by_disc
                   WHERE disc = ?1 AND level = 'file' AND copy = 0 AND lower(substr(path, 1, length(?2))) = ?2";
        let mut trees: BTreeMap<Tree, Vec<_>> = BTreeMap::new();
        for disc in self.discs()? {
            let tree =
                Tree::from_iter(self.rows(sql, (disc.id, &prefix), |row| Ok((row.get(0)?, row.get(1)?)))?);
            if !tree.is_empty() {
                trees.entry(tree).or_default().push(disc);
            }
        }
        let mut dated: Vec<_> = trees
            .into_iter()
            .map(|(tree, discs)| (discs.iter().filter_map(|disc| disc.date.clone()).min(), tree, discs))
            .collect();
        dated.sort_by_key(|(date, _, discs)| (date.is_none(), date.clone(), discs[0].name.clone()));
        let releases = dated.iter().enumerate().map(|(index, (date, tree, discs))| {
            let earlier = &dated[index.saturating_sub(1)].1;
            let only_in =
                |a: &Tree, b: &Tree| a.keys().filter(|path| !b.contains_key(*path)).cloned().collect();
            let changed =
                tree.iter().filter(|(path, sha1)| earlier.get(*path).is_some_and(|old| old != *sha1));
            Release {
                date: date.clone(),
                discs: discs.iter().map(|disc| disc.name.clone()).collect(),
                files: tree.len(),
                changed: changed.map(|(path, _)| path.clone()).collect(),
                added: only_in(tree, earlier),
                removed: only_in(earlier, tree),
            }
        });
        Ok(releases.collect())
    }
}
