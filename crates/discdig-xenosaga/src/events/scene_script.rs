//! A scene script, `cfNNNN.txt` or `evNNNN.txt`: the list of what the engine loads for a scene.

use discdig_core::media::{Syntax, Text};
use discdig_core::{Evidence, Facts, Format, Layer, Media, Node, Opening, Result, View, text};
use encoding_rs::SHIFT_JIS;
use serde::Serialize;

pub static SCENE_SCRIPT: Format = Format {
    id: "scene-script",
    name: "Xenosaga scene script",
    evidence: Evidence::Published("the grammar that xsg-i-decomp documents; no real script was at hand"),
    views: &[View::new("text", "the script in UTF-8").by_default()],
    sniff: |probe| {
        probe.head.strip_prefix(b"#scn").is_some_and(|rest| rest.first().is_none_or(u8::is_ascii_whitespace))
    },
    open,
    ..Format::BASE
};

#[derive(Serialize)]
pub struct SceneScript {
    /// The volume that it runs, without `.evt`.
    pub script: Option<String>,
    /// The movies that it plays, without `.pss`.
    pub movies: Vec<String>,
    #[serde(skip)]
    text: String,
}

fn open(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    Ok(Box::new(SceneScript::parse(text::decode(SHIFT_JIS, &opening.data.read_all()?))))
}

impl SceneScript {
    fn parse(text: String) -> Self {
        let (mut script, mut movies) = (None, Vec::new());
        let commands = text.lines().map(|line| line.split(';').next().unwrap_or_default().trim());
        for command in commands.take_while(|command| !command.starts_with("#end")) {
            let is_slot = |word: &&str| word.starts_with(|first: char| first.is_ascii_digit());
            let mut words = command.split_whitespace().skip_while(is_slot);
            match (words.next(), words.next()) {
                (Some("script"), Some(name)) => script = Some(name.to_owned()),
                (Some("mpeg2" | "mpeg2_btl" | "mpeg2_nofade"), Some(name)) => movies.push(name.to_owned()),
                _ => {}
            }
        }
        Self { script, movies, text }
    }
}

impl Layer for SceneScript {
    fn facts(&self, _: &Node) -> Result<Facts> {
        Facts::of(self)
    }

    fn render(&self, _: &Node, _: &str) -> Result<Media> {
        Ok(Text::new(Syntax::Plain, self.text.lines().flat_map(|line| [line, "\n"]).collect()).into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_slots_and_notes_after_the_end_are_not_commands() {
        let text =
            "#scn\r\n;script OLD\r\n\r\n3 mpeg2 1004_1\r\n\tscript\tST0010 ;map\r\n#end\r\nscript NOTE\r\n";
        let parsed = SceneScript::parse(text.to_owned());
        assert_eq!(
            (parsed.script.as_deref(), &parsed.movies[..]),
            (Some("ST0010"), &["1004_1".to_owned()][..])
        );
    }
}
