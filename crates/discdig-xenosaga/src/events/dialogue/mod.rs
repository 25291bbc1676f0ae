//! What the scripts say, apart from what they only print for their developers.

mod flow;
mod literals;
pub(crate) mod markup;

use discdig_core::media::Table;
use discdig_core::{Media, Node, Result, Scope, Survey, Surveyed, View, row};
use rustc_hash::FxHashMap;

use super::volume::Volume;
use flow::{Passage, Piece, Use};
pub use literals::Literals;
use markup::Token;

/// Stands for what is worked out as the game runs, such as an item's name.
const COMPUTED: &str = "{}";

/// One page of a window, or the entries of a menu.
pub struct Line {
    class: String,
    /// The pool index of its first literal that has words.
    pool: u16,
    /// How many earlier lines of its class begin with that same literal.
    repeat: usize,
    /// The pool index of each of its literals.
    literals: Vec<u16>,
    speaker: Option<String>,
    markup: String,
    kind: Kind,
    field: Option<String>,
    method: String,
    printed_by: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Speech,
    Question,
    Choice,
    /// It has markup, and nothing prints it.
    Unprinted,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Speech => "speech",
            Self::Question => "question",
            Self::Choice => "choice",
            Self::Unprinted => "unprinted",
        }
    }
}

impl Line {
    /// Its words. In a menu a break does not wrap a sentence but parts two entries.
    fn plain(&self) -> String {
        if self.kind != Kind::Choice {
            return markup::plain(&self.markup);
        }
        let entries = self.markup.lines().map(markup::plain).filter(|entry| !entry.is_empty());
        entries.collect::<Vec<_>>().join(" / ")
    }
}

/// The lines of each volume.
pub struct Dialogue(Vec<Surveyed<Vec<Line>>>);

impl Survey for Dialogue {
    const SUBJECTS: &'static [&'static str] = &["fl00"];
    const VIEWS: &'static [View] =
        &[View::new("dialogue", "each line that a window or a menu shows, with its speaker and its place")
            .reported()];
    type Summary = Vec<Line>;

    fn summarise(node: &Node) -> Result<Option<Vec<Line>>> {
        let Some(volume) = Volume::of(node) else { return Ok(None) };
        let mut lines: Vec<_> = flow::passages(node, volume.classes(node)).iter().flat_map(lines).collect();
        let mut seen = FxHashMap::default();
        for line in &mut lines {
            let count = seen.entry((line.class.clone(), line.pool)).or_insert(0);
            line.repeat = std::mem::replace(count, *count + 1);
        }
        Ok(Some(lines))
    }

    fn merge(volumes: Vec<Surveyed<Vec<Line>>>) -> Self {
        Self(volumes)
    }

    fn render(&self, _: &Scope, _: &str) -> Result<Media> {
        let lines = self.0.iter().flat_map(|volume| volume.summary.iter().map(|line| (&volume.path, line)));
        let rows = lines.map(|(volume, line)| {
            let name = volume.rsplit('/').next().unwrap_or_default();
            let repeat = if line.repeat == 0 { String::new() } else { format!(".{}", line.repeat + 1) };
            row![
                format!("{name}/{}#{}{repeat}", line.class, line.pool),
                line.speaker.as_ref(),
                line.plain(),
                line.kind.name(),
                line.field.as_ref(),
                line.printed_by.as_ref(),
                volume,
                &line.class,
                &line.method,
                line.pool,
                line.literals.iter().map(u16::to_string).collect::<Vec<_>>().join(" "),
                &line.markup,
            ]
        });
        let columns = [
            "id",
            "speaker",
            "text",
            "kind",
            "field",
            "printed_by",
            "volume",
            "class",
            "method",
            "pool",
            "literals",
            "markup",
        ];
        Ok(Table::new(columns, rows).into())
    }
}

fn text<'a>(piece: &Piece<'a>) -> &'a str {
    if let Piece::Literal(_, text) = piece { text } else { COMPUTED }
}

/// The kind of line that `passage` makes, if it is dialogue. Text that nothing prints is known by its markup.
fn kind(passage: &Passage<'_>) -> Option<Kind> {
    let has_tag = |piece| markup::tokens(text(piece)).iter().any(|token| matches!(token, Token::Tag { .. }));
    match passage.usage() {
        Some(Use::Message | Use::Print) => Some(Kind::Speech),
        Some(Use::Question) => Some(Kind::Question),
        Some(Use::Choice) => Some(Kind::Choice),
        None if passage.pieces.iter().any(has_tag) => Some(Kind::Unprinted),
        _ => None,
    }
}

/// Cuts a passage between its literals: after one that empties the window, and before one that names a speaker.
fn lines(passage: &Passage<'_>) -> Vec<Line> {
    let Some(kind) = kind(passage) else { return Vec::new() };
    // An array whose elements are printed one at a time is a list, not a message.
    let is_list = passage.is_array && passage.usage().is_some_and(|usage| usage != Use::Message);
    let (mut lines, mut start, mut speaker, mut first_words) = (Vec::new(), 0, passage.speaker, None);
    let mut end_line = |pieces: &[Piece<'_>], speaker: Option<&str>, first_words: Option<u16>| {
        let index =
            |piece: &Piece<'_>| if let Piece::Literal(index, _) = piece { Some(*index) } else { None };
        lines.extend(first_words.map(|pool| Line {
            class: passage.class.to_owned(),
            pool,
            repeat: 0,
            literals: pieces.iter().filter_map(index).collect(),
            speaker: speaker.map(markup::plain).filter(|speaker| !speaker.is_empty()),
            markup: pieces.iter().map(text).collect(),
            kind,
            field: passage.field.map(str::to_owned),
            method: passage.method.to_owned(),
            printed_by: passage.sink.as_ref().map(|sink| format!("{}.{}", sink.class, sink.method)),
        }));
    };
    for (position, piece) in passage.pieces.iter().enumerate() {
        let Piece::Literal(index, text) = *piece else { continue };
        let tokens = markup::tokens(text);
        if let Some(label) = tokens.iter().find_map(|token| token.speaker()) {
            if first_words.is_some() {
                end_line(&passage.pieces[start..position], speaker, first_words.take());
                start = position;
            }
            speaker = Some(label);
        }
        first_words = first_words.or((!markup::plain(text).is_empty()).then_some(index));
        if is_list || first_words.is_some() && tokens.iter().any(|token| token.ends_page()) {
            end_line(&passage.pieces[start..=position], speaker, first_words.take());
            start = position + 1;
        }
    }
    end_line(&passage.pieces[start..], speaker, first_words);
    lines
}
