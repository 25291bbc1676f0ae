//! Text, whole or streamed.

use crate::Result;

/// The language of a [`Text`], which gives its extension and its highlighting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// Prose or a dump.
    Plain,
    /// A disassembly: `label:` lines, `;` comments, quoted strings.
    Listing,
    /// Java source.
    Java,
    /// A Graphviz graph.
    Dot,
    /// One JSON document.
    Json,
}

impl Syntax {
    /// The extension of a file that holds it.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Plain | Self::Listing => "txt",
            Self::Java => "java",
            Self::Dot => "dot",
            Self::Json => "json",
        }
    }
}

/// Text in pieces, each of whole lines.
pub struct Text {
    /// Its language.
    pub syntax: Syntax,
    /// The pieces, made as they are taken.
    pub pieces: Box<dyn Iterator<Item = Result<String>> + Send>,
}

impl Text {
    /// Text that is in memory.
    pub fn new(syntax: Syntax, text: String) -> Self {
        Self::streamed(syntax, std::iter::once(Ok(text)))
    }

    /// Text that may be too long to hold.
    pub fn streamed(syntax: Syntax, pieces: impl Iterator<Item = Result<String>> + Send + 'static) -> Self {
        Self { syntax, pieces: Box::new(pieces) }
    }

    /// All of it.
    pub fn into_string(self) -> Result<String> {
        self.pieces.collect()
    }
}
