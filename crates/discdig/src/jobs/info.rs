//! What a node is.

use discdig_core::{Facts, Node, Result, Setting};
use serde::Serialize;

use super::Entry;
use crate::views;

/// A node's formats, facts, views and settings.
#[derive(Clone, Debug, Serialize)]
pub struct Info {
    /// Its address.
    pub path: String,
    /// Its innermost format; `folder` for a folder.
    pub format: Option<&'static str>,
    /// All its formats, from the outermost in.
    pub layers: Vec<&'static str>,
    /// Its stored length.
    pub size: u64,
    /// What its formats know.
    pub facts: Facts,
    /// Its views, the default first.
    pub views: Vec<&'static str>,
    /// The views of the surveys that may find a subject in it.
    pub surveys: Vec<&'static str>,
    /// The settings that its formats read.
    pub settings: Vec<Setting>,
}

/// Recognises `node` and asks its formats about it.
pub fn info(node: &Node) -> Result<Info> {
    let general = views::general().filter(|_| !node.is_folder());
    let names = |views: &mut dyn Iterator<Item = &'static discdig_core::View>| {
        views.fold(Vec::new(), |mut names, view| {
            if !names.contains(&view.name) {
                names.push(view.name);
            }
            names
        })
    };
    Ok(Info {
        path: node.address().to_owned(),
        format: node.format().map(|format| format.id).or(node.is_folder().then_some(Entry::FOLDER)),
        layers: node.formats().map(|format| format.id).collect(),
        size: node.size(),
        facts: node.facts()?,
        views: names(&mut views::default_of(node).into_iter().chain(node.views()).chain(general)),
        surveys: names(&mut views::surveys_of(node)),
        settings: node.formats().flat_map(|format| format.settings).copied().collect(),
    })
}
