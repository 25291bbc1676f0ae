//! The name of a node: bytes on the disc, and one path segment of text.

use std::fmt;

use encoding_rs::Encoding;

use crate::text;

/// One path segment. It is never empty, `.` or `..`, and holds no `/` or control character.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(String);

impl Name {
    /// A name stored in `encoding`. Bytes that do not decode are written `%XX`.
    pub fn decode(encoding: &'static Encoding, bytes: &[u8]) -> Self {
        text::decode(encoding, bytes).into()
    }

    /// The segment as it stands in an address.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<&str> for Name {
    fn from(name: &str) -> Self {
        Self(match name {
            "" => "%00".to_owned(),
            "." | ".." => "%2E".repeat(name.len()),
            _ => text::escape(name, |character| character == '/' || text::is_control(character)).into_owned(),
        })
    }
}

impl From<String> for Name {
    fn from(name: String) -> Self {
        name.as_str().into()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
