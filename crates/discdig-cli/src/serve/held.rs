//! A view's results, kept so that a page and the files that it loads share one rendering.

use std::sync::Arc;

use discdig::jobs::report::Shape;
use discdig::media::{Film, Part, Sound, Syntax, Table};
use discdig::{Error, Media, Node, Result, export, views};

use super::Site;
use super::cache::OPEN_FILE;

/// How many of a view's results are on one page.
pub const PARTS: usize = 60;
/// How much text is held of one page of results. A download has all of it.
const MOST_TEXT: usize = 48 << 20;
const CELL: usize = 64;

pub enum Content {
    Text {
        syntax: Syntax,
        text: String,
        is_cut: bool,
    },
    Table(Table),
    Png(Arc<[u8]>),
    Sound(Sound),
    Film(Film),
    /// Something that can only be downloaded.
    File,
    Failed(Error),
}

pub struct Held {
    /// Empty unless the view has several results.
    pub name: String,
    pub extension: &'static str,
    pub shape: Shape,
    pub content: Content,
}

/// One page of a view's results.
pub struct Results {
    /// The index of the first.
    pub start: usize,
    pub parts: Vec<Held>,
    pub is_several: bool,
    pub has_more: bool,
}

impl Results {
    /// The result with this index among all of the view's.
    pub fn part(&self, index: usize) -> Result<&Held> {
        let part = index.checked_sub(self.start).and_then(|index| self.parts.get(index));
        part.ok_or_else(|| Error::usage(format!("this view has no part {index}")))
    }
}

/// The single results of `media`, however they are nested.
pub fn flattened(name: String, media: Media) -> Box<dyn Iterator<Item = Result<Part>> + Send> {
    let Media::Several(parts) = media else { return Box::new(std::iter::once(Ok(Part { name, media }))) };
    Box::new(parts.flat_map(move |part| match part {
        Ok(part) if name.is_empty() => flattened(part.name, part.media),
        Ok(part) => flattened(format!("{name}/{}", part.name), part.media),
        Err(error) => Box::new(std::iter::once(Err(error))),
    }))
}

pub fn render(node: &Node, view: &str) -> Result<Media> {
    views::render(&node.clone().into(), Some(view))
}

impl Site {
    /// The index of the result called `name`.
    pub(super) fn part_named(&self, node: &Node, view: &str, name: &str) -> Result<usize> {
        let mut start = 0;
        loop {
            let results = self.results(node, view, start)?;
            match results.parts.iter().position(|part| part.name == name) {
                Some(index) => return Ok(start + index),
                None if results.has_more => start += PARTS,
                None => return Err(Error::usage(format!("this view has no part `{name}`"))),
            }
        }
    }

    /// The page of a view's results that has the one with this `index`.
    pub(super) fn results(&self, node: &Node, view: &str, index: usize) -> Result<Arc<Results>> {
        let start = index / PARTS * PARTS;
        self.cache.get(&format!("{start} {view} {}", node.address()), || {
            let media = render(node, view)?;
            let is_several = matches!(media, Media::Several(_));
            let (mut rest, mut weight) = (flattened(String::new(), media).skip(start), 0);
            let parts = rest.by_ref().take(PARTS).map(|part| hold(part, &mut weight)).collect();
            Ok((Results { start, parts, is_several, has_more: rest.next().is_some() }, weight))
        })
    }
}

fn hold(part: Result<Part>, weight: &mut usize) -> Held {
    let (name, extension, shape) =
        part.as_ref().map_or((String::new(), "", Shape::File), |Part { name, media }| {
            (name.clone(), export::extension(media).unwrap_or_default(), Shape::of(media))
        });
    let content = part
        .and_then(|part| content(part.media, MOST_TEXT.saturating_sub(*weight)))
        .unwrap_or_else(Content::Failed);
    *weight += match &content {
        Content::Text { text, .. } => text.len(),
        Content::Table(table) => table.rows.len() * table.columns.len() * CELL,
        Content::Png(png) => png.len(),
        Content::Sound(_) | Content::Film(_) if *weight < OPEN_FILE => OPEN_FILE,
        _ => CELL,
    };
    Held { name, extension, shape, content }
}

fn content(media: Media, room: usize) -> Result<Content> {
    Ok(match media {
        Media::Text(mut source) => {
            let mut text = String::new();
            while text.len() <= room
                && let Some(piece) = source.pieces.next()
            {
                text += &piece?;
            }
            Content::Text {
                syntax: source.syntax,
                is_cut: text.len() > room && source.pieces.next().is_some(),
                text,
            }
        }
        Media::Table(table) => Content::Table(table),
        Media::Picture(_) | Media::Animation(_) => Content::Png(export::to_vec(media)?.into()),
        Media::Sound(sound) => Content::Sound(sound),
        Media::Film(film) => Content::Film(film),
        Media::Mp4(_) | Media::Model(_) | Media::File { .. } | Media::Several(_) => Content::File,
    })
}
