//! Every string constant, by what the scripts use it for.

use std::sync::Arc;

use discdig_core::media::Table;
use discdig_core::{Media, Node, Result, Scope, Survey, Surveyed, View, row};
use discdig_jvm::Constant;
use rustc_hash::FxHashMap;

use super::flow::{self, Piece, Use};
use super::kind;
use crate::events::volume::Volume;

/// A string constant.
pub struct Literal {
    class: Arc<str>,
    /// The index of its text.
    pool: u16,
    usage: &'static str,
    text: String,
}

/// Every string constant of each volume, dialogue or not.
pub struct Literals(Vec<Surveyed<Vec<Literal>>>);

impl Survey for Literals {
    const SUBJECTS: &'static [&'static str] = &["fl00"];
    const VIEWS: &'static [View] = &[View::new(
        "literals",
        "every string constant, and whether it is dialogue, a debug print or a name",
    )];
    type Summary = Vec<Literal>;

    fn summarise(node: &Node) -> Result<Option<Vec<Literal>>> {
        let Some(members) = Volume::of(node).map(|volume| volume.classes(node)) else { return Ok(None) };
        let mut uses = FxHashMap::default();
        for passage in flow::passages(node, members) {
            let usage = kind(&passage).map(|_| Use::Print).or(passage.usage());
            for piece in passage.pieces {
                if let (Piece::Literal(index, _), Some(usage)) = (piece, usage) {
                    let foremost = uses.entry((passage.class, index)).or_insert(usage);
                    *foremost = usage.min(*foremost);
                }
            }
        }
        let mut literals = Vec::new();
        for class in members.iter().map(|member| &member.class) {
            for (_, constant) in class.pool.iter() {
                let Constant::String { text, utf8 } = constant else { continue };
                let usage = match uses.get(&(&*class.name, utf8)) {
                    Some(Use::Message | Use::Print | Use::Question | Use::Choice) => "dialogue",
                    Some(Use::MethodName) => "method-name",
                    Some(Use::Resource) => "resource",
                    Some(Use::Debug) => "debug",
                    Some(Use::Speaker) => "speaker",
                    None => "unknown",
                };
                literals.push(Literal {
                    class: class.name.clone(),
                    pool: utf8,
                    usage,
                    text: text.to_owned(),
                });
            }
        }
        Ok(Some(literals))
    }

    fn merge(volumes: Vec<Surveyed<Vec<Literal>>>) -> Self {
        Self(volumes)
    }

    fn render(&self, _: &Scope, _: &str) -> Result<Media> {
        let rows = self.0.iter().flat_map(|Surveyed { path, summary, .. }| {
            summary
                .iter()
                .map(move |Literal { class, pool, usage, text }| row![path, &**class, *pool, *usage, text])
        });
        Ok(Table::new(["volume", "class", "pool", "use", "text"], rows).into())
    }
}
