//! Every picture under a node. Only as much of the tree is opened as the page needs.

use std::collections::HashSet;
use std::sync::Mutex;

use discdig::jobs::report::Shape;
use discdig::{Node, Result, lock, views};
use maud::html;

use super::cache::OPEN_FILE;
use super::held::{Content, PARTS};
use super::shell::Main;
use super::{Action, Site, Visit};
use crate::pages::exhibits::{self, Item};
use crate::pages::paging::{Paging, TILES};

/// Where a format offers its frames as one moving picture, it does so under this name.
const MOVING: &str = "animation";

struct Tile {
    address: String,
    view: &'static str,
    /// Its index and name among several results.
    part: Option<(usize, String)>,
    shape: Shape,
}

/// A walk in tree order that can stop and go on.
struct Walk {
    /// The nodes still to visit, the next one last.
    waiting: Vec<Node>,
    tiles: Vec<Tile>,
    /// The formats and views that gave something other than pictures, and are not rendered again.
    barren: HashSet<(&'static str, &'static str)>,
}

impl Walk {
    fn step(&mut self, site: &Site, node: &Node) -> Result<()> {
        let default = views::default_of(node);
        let view = node.views().find(|view| view.name == MOVING).or(default).map(|view| view.name);
        if let Some(key) =
            node.format().map(|format| format.id).zip(view).filter(|key| !self.barren.contains(key))
        {
            let found = self.tiles.len();
            if node.salvage(self.take(site, node, key.1))? == Some(false) {
                self.barren.insert(key);
            } else if self.tiles.len() > found && default.is_some_and(|view| view.covers_children) {
                return Ok(());
            }
        }
        let children: Vec<_> = node.salvage(node.children())?.into_iter().flatten().collect();
        self.waiting.extend(children.into_iter().rev());
        Ok(())
    }

    /// Adds the pictures of a view, and says whether it is one that may have any.
    fn take(&mut self, site: &Site, node: &Node, view: &'static str) -> Result<bool> {
        for start in (0..).step_by(PARTS) {
            let results = site.results(node, view, start)?;
            let mut may_have = results.parts.is_empty();
            for (index, held) in (start..).zip(&results.parts) {
                may_have |= matches!(held.content, Content::Png(_) | Content::Failed(_));
                if matches!(held.content, Content::Png(_)) {
                    let part = results.is_several.then(|| (index, held.name.clone()));
                    self.tiles.push(Tile {
                        address: node.address().to_owned(),
                        view,
                        part,
                        shape: held.shape,
                    });
                }
            }
            if !may_have || !results.has_more {
                return Ok(may_have || start > 0);
            }
        }
        Ok(true)
    }
}

pub fn page(visit: &Visit<'_>) -> Result<Main> {
    let (site, scope) = (visit.site, visit.scope());
    let walk = site.cache.get(visit.node.address(), || {
        let walk = Walk { waiting: vec![visit.node.clone()], tiles: Vec::new(), barren: HashSet::new() };
        Ok((Mutex::new(walk), 8 * OPEN_FILE))
    })?;
    let mut walk = lock(&walk);
    while walk.tiles.len() <= visit.page().saturating_mul(TILES)
        && let Some(node) = walk.waiting.pop()
    {
        walk.step(site, &node)?;
    }
    let paging =
        Paging { is_open: !walk.waiting.is_empty(), ..Paging::new(visit.page(), TILES, walk.tiles.len()) };
    let items = walk.tiles[paging.range()].iter().map(|Tile { address, view, part, shape }| {
        let url = |action| site.url(action, address).unwrap_or_default();
        let path = scope.relative(address);
        Item {
            name: part.as_ref().map_or_else(|| path.to_owned(), |(_, name)| format!("{path}/{name}")),
            href: Some(url(Action::Node).to_string()),
            source: url(Action::Picture)
                .with("view", view)
                .and("part", part.as_ref().map(|part| part.0))
                .to_string(),
            shape: *shape,
        }
    });
    let pager = paging.links(|page| visit.url(Action::Gallery).page(page));
    let body = html! {
        @if walk.tiles.is_empty() { p.quiet { "There are no pictures here." } }
        (pager) (exhibits::gallery(items)) (pager)
    };
    Ok(Main { body, command: site.command("convert", &visit.node, &["-o", "out"]) })
}
