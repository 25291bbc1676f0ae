//! The survey of what a disc's files turn out to be, and of the habits that they keep.

use discdig_core::{Audit, Check, Error, Media, Node, Result, Scope, Survey, Surveyed, View, text};

use super::contacts::{self, Contact};
use super::habits::{Observations, files};
use super::references;
use crate::pictures::layer::Pictures;
use crate::programs::aif::Program;
use crate::programs::{CONSOLE_MEMORY, census, stamps};
use crate::sound::{self, Recording};

/// The formats of which a game's own pictures are made.
pub(super) const ART: [&str; 9] =
    ["cel", "imag", "pdat", "shpm", "brgr", "hauzer-room", "aitd-pics", "aitd-screen", "raster"];
/// The title and the instruments of a module.
const MODULE_TEXTS: usize = 950;

pub(super) struct Holdings(Vec<Surveyed<Holding>>);

/// One file or member whose format is known.
pub(super) struct Holding {
    pub format: &'static str,
    /// Whether it is a file of the disc, and not a member of one.
    pub is_file: bool,
    pub size: u64,
    pub copies: u64,
    pub recordings: Vec<Recording>,
    pub cels: usize,
    pub program: Option<Executable>,
    /// The strings in it that may name files.
    pub strings: Vec<(u64, String)>,
    /// The names that it gives its members.
    pub members: Vec<String>,
    /// Those that a search of the disc would miss.
    pub contacts: Vec<(u64, Contact)>,
    observations: Observations,
}

pub(super) struct Executable {
    pub is_system: bool,
    pub is_compressed: bool,
    /// The first copyright line in a studio's program that is not the SDK's.
    pub notice: Option<String>,
}

impl Holding {
    /// Whether it is made of pixels or samples.
    pub fn is_media(&self) -> bool {
        ART.contains(&self.format)
            || ["aiff", "sdx2", "mod", "stream", "banner", "bigfile"].contains(&self.format)
    }

    fn add_program(&mut self, node: &Node, program: &Program) -> Result<()> {
        let (is_system, is_compressed) = (census::is_system(node), program.is_compressed());
        let image = program.image.as_ref().filter(|_| !is_system || is_compressed);
        let bytes = image.map(|image| image.read_up_to(0, CONSOLE_MEMORY)).transpose()?.unwrap_or_default();
        if !is_system {
            self.strings = references::strings(&bytes);
        }
        for stamp in if is_compressed { stamps::find(&bytes, 0..bytes.len()) } else { Vec::new() } {
            let found = contacts::find(stamp.text.as_bytes());
            self.contacts.extend(found.map(|(at, contact)| (stamp.offset + at.start as u64, contact)));
        }
        let notices = self.strings.iter().filter_map(|(_, string)| {
            let notice = &string[string.to_ascii_lowercase().find("copyright ")?..];
            (notice.contains("19") && !notice.contains("3DO Company")).then(|| contacts::masked(notice))
        });
        self.program = Some(Executable { is_system, is_compressed, notice: notices.into_iter().next() });
        Ok(())
    }

    fn add_contents(&mut self, node: &Node) -> Result<()> {
        match self.format {
            "mod" => self.contacts = contacts::in_module(&node.content()?.head(MODULE_TEXTS)?),
            "c0fb" => self.members = node.entries()?.iter().map(|member| member.name.to_string()).collect(),
            "bigfile" => {
                let (facts, table) = (node.facts()?, node.content()?.head(2048)?);
                let names =
                    facts.get("outside_files").and_then(|names| names.as_array()).into_iter().flatten();
                let placed = names.filter_map(|name| {
                    let name = name.as_str()?.as_bytes();
                    Some((memchr::memmem::find(&table, name)? as u64, text::ascii(name)))
                });
                self.strings = placed.collect();
            }
            _ => {}
        }
        node.layer::<Program>().map_or(Ok(()), |program| self.add_program(node, program))
    }
}

impl Holdings {
    pub fn iter(&self) -> impl Iterator<Item = &Surveyed<Holding>> + Clone {
        self.0.iter().filter(|held| held.summary.format != "opera")
    }

    pub fn files(&self) -> impl Iterator<Item = &Holding> + Clone {
        self.iter().map(|held| &held.summary).filter(|holding| holding.is_file)
    }

    /// The bytes of the files in any of these `formats`.
    pub fn bytes_of(&self, formats: &[&str]) -> u64 {
        self.files().filter(|file| formats.contains(&file.format)).map(|file| file.size).sum()
    }
}

impl Survey for Holdings {
    #[rustfmt::skip]
    const SUBJECTS: &'static [&'static str] = &[
        "opera", "opera-label", "rom-tags", "opera-digests",
        "aif-compressed", "aif", "os-code", "boot-code", "cport",
        "aiff", "dsp", "mod", "sdx2", "stream",
        "cel", "imag", "pdat", "banner", "font", "jfnt", "raster",
        "bigfile", "crash-video", "brgr", "aitd-pak", "aitd-pics", "aitd-screen", "hauzer-room",
        "c0fb", "wwww", "ea-packed", "shpm",
    ];
    const VIEWS: &'static [View] = &[];
    const CHECKS: &'static [&'static Check] = files::CHECKS;

    type Summary = Holding;

    fn summarise(node: &Node) -> Result<Option<Holding>> {
        // The habits are those of pressed discs, and say nothing about a loose file.
        let is_on_disc =
            std::iter::successors(Some(node), |node| node.container()).any(|node| node.is("opera"));
        let Some(format) = node.format().filter(|_| is_on_disc && node.failure().is_none()) else {
            return Ok(None);
        };
        let frames = node.layer::<Pictures>().into_iter().flat_map(|pictures| &pictures.frames);
        let mut holding = Holding {
            format: format.id,
            is_file: node.container().is_some_and(|container| container.is("opera")),
            size: node.size(),
            copies: node.entry().sectors.len().max(1) as u64,
            recordings: sound::recordings(node),
            cels: frames.filter(|frame| frame.cel().is_some()).count(),
            program: None,
            strings: Vec::new(),
            members: Vec::new(),
            contacts: Vec::new(),
            observations: Observations::default(),
        };
        node.salvage(holding.add_contents(node))?;
        holding.observations = node.salvage(files::observe(node, &holding))?.unwrap_or_default();
        Ok(Some(holding))
    }

    fn merge(holdings: Vec<Surveyed<Holding>>) -> Self {
        Self(holdings)
    }

    fn render(&self, _: &Scope, view: &str) -> Result<Media> {
        Err(Error::usage(format!("the view `{view}` belongs to each disc")))
    }

    fn check(&self, audit: &mut Audit) {
        let mut all = Observations::default();
        self.0.iter().for_each(|held| all.merge(&held.summary.observations, &held.address));
        all.settle(audit);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{opera, pictures, programs, stream, studios};

    #[test]
    fn every_format_of_a_file_is_a_subject() {
        let families = [
            opera::FAMILY,
            programs::FAMILY,
            sound::FAMILY,
            stream::FAMILY,
            pictures::FAMILY,
            studios::FAMILY,
        ];
        let ids = families.iter().flat_map(|family| family.formats).map(|format| format.id);
        let left_out: Vec<_> = ids.filter(|id| !Holdings::SUBJECTS.contains(id)).collect();
        assert_eq!(left_out, ["clip"], "a clip is only ever part of a stream");
    }
}
