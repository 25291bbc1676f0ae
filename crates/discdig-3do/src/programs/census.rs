//! The census of executables: the system's against the studio's.

use discdig_core::media::{Cell, Part, Table};
use discdig_core::{Media, Node, Result, Scope, Survey, Surveyed, View, row};

use super::aif::Program;
use super::header::Header;
use super::signature::Verdict;
use super::stamps::{self, Stamp};

pub(crate) struct Census {
    pub programs: Vec<Surveyed<Summary>>,
}

pub(crate) struct Summary {
    pub header: Header,
    pub is_system: bool,
    pub size: u64,
    pub relocations: Option<usize>,
    pub verdict: Option<Verdict>,
    /// The stamps of a compressed or scrambled program, which a search of the disc cannot see.
    pub hidden_stamps: Option<Vec<Stamp>>,
}

impl Survey for Census {
    const SUBJECTS: &'static [&'static str] = &["aif"];
    const VIEWS: &'static [View] =
        &[View::new("programs", "Every executable, the system's against the studio's").reported()];
    const IS_CENSUS: bool = true;

    type Summary = Summary;

    fn summarise(node: &Node) -> Result<Option<Summary>> {
        let Some(program) = node.layer::<Program>() else { return Ok(None) };
        let is_scrambled = node.container().is_some_and(|container| container.is("boot-code"));
        let hidden = program.image.as_ref().filter(|_| program.is_compressed() || is_scrambled);
        let hidden = node.salvage(hidden.map(|image| image.read_all()).transpose())?.flatten();
        Ok(Some(Summary {
            header: program.header.clone(),
            is_system: is_system(node),
            size: program.stored.len(),
            relocations: program.relocations().ok().flatten().map(|list| list.offsets.len()),
            verdict: node.salvage(program.verdict(node))?.flatten(),
            hidden_stamps: hidden.map(|bytes| stamps::find(&bytes, 0..bytes.len())),
        }))
    }

    fn merge(programs: Vec<Surveyed<Summary>>) -> Self {
        Self { programs }
    }

    fn render(&self, _: &Scope, _: &str) -> Result<Media> {
        Ok(vec![Part::new("totals", self.totals()), Part::new("programs", self.list())].into())
    }
}

/// Whether `node` lies under `System`, or in one of the files that belong there.
pub(crate) fn is_system(node: &Node) -> bool {
    let is_in = |id| node.container().is_some_and(|container| container.is(id));
    let mut folders = node.ancestors().take_while(|ancestor| ancestor.layout().is_none());
    ["os-code", "boot-code", "cport"].into_iter().any(is_in)
        || is_in("rom-tags") && node.name() == "boot_code"
        || folders.any(|folder| folder.name().eq_ignore_ascii_case("System"))
}

fn origin(is_system: bool) -> &'static str {
    if is_system { "system" } else { "studio" }
}

impl Census {
    fn totals(&self) -> Table {
        let rows = [true, false].map(|is_system| {
            let all = || self.programs.iter().filter(move |program| program.summary.is_system == is_system);
            let distinct = || all().filter(|program| !program.is_repeat).map(|program| &program.summary);
            let count = |has: fn(&Summary) -> bool| distinct().filter(|summary| has(summary)).count();
            row![
                origin(is_system),
                distinct().count(),
                all().filter(|program| program.is_repeat).count(),
                distinct().map(|summary| summary.size).sum::<u64>(),
                count(|summary| summary.header.decompressor.is_some()),
                count(|summary| summary.verdict.and_then(Verdict::key).is_some()),
                count(|summary| summary.header.debug > 0),
                count(|summary| summary.header.entry == Some(0x100)),
                count(|summary| summary.header.relocation_gap() == Some(0)),
                count(|summary| summary.header.relocation_gap() == Some(4)),
            ]
        });
        let columns = [
            "origin",
            "programs",
            "repeats",
            "bytes",
            "compressed",
            "signed",
            "with_debug",
            "entry_0x100",
            "gap_0",
            "gap_4",
        ];
        Table::new(columns, rows)
    }

    fn list(&self) -> Table {
        let rows = self.programs.iter().map(|Surveyed { path, is_repeat, summary, .. }| {
            let (header, console) = (&summary.header, summary.header.console.as_ref());
            row![
                path,
                origin(summary.is_system),
                console.map(|console| &console.name),
                console.map(|console| &console.version),
                console.and_then(|console| console.build_time.as_ref()),
                header.decompressor.is_some(),
                header.read_only,
                header.read_write,
                header.debug,
                header.zero_init,
                header.entry.map(Cell::Hex),
                header.relocation_gap(),
                summary.relocations,
                summary.verdict.map(|verdict| verdict.to_string()),
                *is_repeat,
            ]
        });
        let columns = [
            "path",
            "origin",
            "name",
            "version",
            "build_time",
            "compressed",
            "read_only",
            "read_write",
            "debug",
            "zero_init",
            "entry",
            "relocation_gap",
            "relocations",
            "signature",
            "repeat",
        ];
        Table::new(columns, rows)
    }
}
