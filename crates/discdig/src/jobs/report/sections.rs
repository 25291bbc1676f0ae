//! The views that formats and surveys mark for the report or for its notes.

use std::collections::HashMap;

use discdig_core::media::{Syntax, Table};
use discdig_core::walk::{Job, Step};
use discdig_core::{Audit, Media, Node, Result, Scope, SurveyEntry, View};
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::exhibit::{Exhibit, Exhibiting, Shape};
use crate::jobs::{Asset, write_media};
use crate::output::Place;

/// One view, of every node that has it.
#[derive(Serialize)]
pub struct Section {
    /// The view's name.
    pub view: &'static str,
    /// What it shows.
    pub about: &'static str,
    /// Its results, in tree order.
    pub blocks: Vec<Block>,
}

/// One result of a view.
#[derive(Serialize)]
pub struct Block {
    /// The node, or the root for a survey.
    pub path: String,
    /// Its name, where the view gives several results.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub part: String,
    /// The result.
    #[serde(flatten)]
    pub content: Content,
}

/// Tables and text stay in the report itself; anything else is a file in `views/`.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Content {
    /// Rows under named columns.
    Table(#[serde(serialize_with = "columns_and_rows")] Table),
    /// Text, and its language.
    #[serde(serialize_with = "text_alone")]
    Text(String, Syntax),
    /// A picture, a sound or another file.
    File(Exhibit),
}

fn columns_and_rows<S: Serializer>(table: &Table, serializer: S) -> Result<S::Ok, S::Error> {
    let mut object = serializer.serialize_struct("Table", 2)?;
    object.serialize_field("columns", &table.columns)?;
    object.serialize_field("rows", &table.rows)?;
    object.end()
}

fn text_alone<S: Serializer>(text: &str, _: &Syntax, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(text)
}

pub(super) type Shown = (&'static View, Block);

/// Renders each node's marked views as the walk leaves it, when a disc's scans are ready.
pub(super) struct Reporting<'a> {
    pub scope: &'a Scope,
    pub exhibiting: &'a Exhibiting<'a>,
}

fn is_marked(view: &&View) -> bool {
    view.in_report || view.in_notes
}

impl Reporting<'_> {
    /// The marked views of the surveys that were taken. A view of the root's own wins a clash of names.
    pub fn surveys(&self, surveys: &[&'static SurveyEntry]) -> Result<Vec<Shown>> {
        let root = &self.scope.roots()[0];
        let mut shown = Vec::new();
        for survey in surveys {
            let views = survey.views.iter().filter(is_marked);
            for view in views.filter(|view| root.views().all(|own| own.name != view.name)) {
                self.show(root, view, "", (survey.render)(self.scope, view.name), &mut shown)?;
            }
        }
        Ok(shown)
    }

    fn show(
        &self,
        node: &Node,
        view: &'static View,
        part: &str,
        media: Result<Media>,
        shown: &mut Vec<Shown>,
    ) -> Result<()> {
        let path = self.scope.relative(node.address());
        let content = match node.salvage(media)? {
            None => None,
            Some(Media::Several(parts)) => {
                for inner in parts {
                    let Some(inner) = node.salvage(inner)? else { continue };
                    self.show(node, view, &joined(part, &inner.name), Ok(inner.media), shown)?;
                }
                None
            }
            Some(Media::Table(table)) => Some(Content::Table(table)),
            Some(Media::Text(text)) => {
                let syntax = text.syntax;
                node.salvage(text.into_string())?.map(|text| Content::Text(text, syntax))
            }
            Some(media) => {
                let stem = Place::at("views").path_of(&joined(&joined(view.name, path), part));
                let files = node.salvage(write_media(node, media, &stem, self.exhibiting))?;
                files.into_iter().flatten().next().map(Content::File)
            }
        };
        shown.extend(
            content.map(|content| (view, Block { path: path.to_owned(), part: part.to_owned(), content })),
        );
        Ok(())
    }
}

fn joined(outer: &str, inner: &str) -> String {
    if outer.is_empty() || inner.is_empty() { [outer, inner].concat() } else { [outer, inner].join("/") }
}

impl Job for Reporting<'_> {
    type State = ();
    type Output = Vec<Shown>;

    fn enter(&self, _: &Node, (): &()) -> Result<Step<(), Vec<Shown>>> {
        Ok(Step { output: None, descend: Some(()) })
    }

    fn leave(&self, node: &Node, (): &(), _: &Audit) -> Result<Option<Vec<Shown>>> {
        let mut shown = Vec::new();
        for view in node.views().filter(is_marked) {
            if let Some(media) = node.render(view.name) {
                self.show(node, view, "", media, &mut shown)?;
            }
        }
        Ok((!shown.is_empty()).then_some(shown))
    }
}

/// A reported picture of a node that became a film is that film's contact sheet, and is shown with it.
pub(super) fn move_sheets(shown: &mut Vec<Shown>, assets: &mut [Asset<Exhibit>]) {
    let mut films: HashMap<&str, &mut Exhibit> = (assets.iter_mut())
        .filter_map(|asset| Some((&*asset.path, asset.files.first_mut()?)))
        .filter(|(_, file)| matches!(file.shape, Shape::Film { .. }))
        .collect();
    shown.retain(|(_, block)| {
        let Content::File(Exhibit { written, shape: Shape::Picture { .. }, .. }) = &block.content else {
            return true;
        };
        films.remove(&*block.path).map(|film| film.sheet = Some(written.file.clone())).is_none()
    });
}

/// Groups the results that the report shows by their view.
pub(super) fn gather(shown: Vec<Shown>) -> Vec<Section> {
    let mut sections: Vec<Section> = Vec::new();
    for (view, block) in shown.into_iter().filter(|(view, _)| view.in_report) {
        match sections.iter_mut().find(|section| section.view == view.name) {
            Some(section) => section.blocks.push(block),
            None => sections.push(Section { view: view.name, about: view.about, blocks: vec![block] }),
        }
    }
    sections
}
