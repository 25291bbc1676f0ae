//! A DAT file, as Redump publishes them: Logiqx XML with the hashes of each game's tracks.

use discdig_core::{Error, Node, Result};
use serde::Deserialize;

use super::Hashes;

/// The games of a DAT file.
#[derive(Debug, Deserialize)]
pub struct Dat {
    #[serde(rename = "$value", default)]
    entries: Vec<Entry>,
    /// Tells it from another edition.
    #[serde(skip)]
    pub(crate) fingerprint: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Entry {
    #[serde(alias = "machine")]
    Game(Game),
    #[serde(other)]
    Other,
}

#[derive(Debug, Deserialize)]
pub(super) struct Game {
    #[serde(rename = "@name")]
    pub name: String,
    #[serde(rename = "rom", default)]
    roms: Vec<Rom>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Rom {
    #[serde(rename = "@name")]
    pub name: String,
    #[serde(rename = "@size")]
    size: Option<u64>,
    #[serde(rename = "@crc", default)]
    crc32: String,
    #[serde(rename = "@md5", default)]
    md5: String,
    #[serde(rename = "@sha1", default)]
    sha1: String,
}

impl Dat {
    /// Reads a DAT file, or the archive that it was downloaded in.
    pub fn read(node: &Node) -> Result<Self> {
        let mut inside = if node.holds_files() { node.children()?.collect() } else { Vec::new() };
        let file = inside.pop().filter(|_| inside.is_empty()).unwrap_or_else(|| node.clone());
        let refuse = |cause: String| {
            Error::usage(format!("it cannot be read as a DAT file in XML: {cause}")).in_path(file.address())
        };
        let dat: Self =
            quick_xml::de::from_str(&file.read_text()?).map_err(|error| refuse(error.to_string()))?;
        if dat.games().all(|game| game.tracks().next().is_none()) {
            return Err(refuse("it lists no game with a track".to_owned()));
        }
        Ok(Self { fingerprint: crate::jobs::Sha1::of(file.data()?)?.to_string(), ..dat })
    }

    pub(super) fn games(&self) -> impl Iterator<Item = &Game> {
        self.entries.iter().filter_map(|entry| if let Entry::Game(game) = entry { Some(game) } else { None })
    }
}

impl Game {
    /// Its files, other than the sheet that lists them.
    pub fn tracks(&self) -> impl Iterator<Item = &Rom> {
        self.roms.iter().filter(|rom| {
            ![".cue", ".gdi"].iter().any(|sheet| rom.name.to_ascii_lowercase().ends_with(sheet))
        })
    }
}

impl Rom {
    /// Whether it gives a hash, and all that it gives agree.
    pub fn is(&self, hashes: &Hashes) -> bool {
        let pairs = [(&self.crc32, &hashes.crc32), (&self.md5, &hashes.md5), (&self.sha1, &hashes.sha1)];
        let mut given = pairs
            .into_iter()
            .map(|(listed, own)| (listed.trim(), own))
            .filter(|(listed, _)| !listed.is_empty())
            .peekable();
        given.peek().is_some()
            && given.all(|(listed, own)| listed.eq_ignore_ascii_case(own))
            && self.size.is_none_or(|size| size == hashes.size)
    }
}
