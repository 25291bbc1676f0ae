//! Scripts' strings against the node names of models, collision files and animations.
//!
//! Its subjects are archives and not scripts, so that checking only the scripts unpacks no model.

use std::hash::{DefaultHasher, Hash, Hasher};

use discdig_core::media::Table;
use discdig_core::{Audit, Check, Media, Node, Result, Scope, Survey, Surveyed, View, row};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::assets::{NodeName, node_names};
use crate::containers::norm::NORM;
use crate::scenes::snc::tables::latin1;
use crate::scenes::snc::{self, script_of};

static IN_ARCHIVE: Check = Check::habit(
    "norm.name-in-archive",
    "a script's string names a node of a model, collision file or animation in its own archive",
);
static ANYWHERE: Check =
    Check::habit("norm.name-anywhere", "a script's string names a node in any archive that was given");

pub(crate) struct NameMatches(Vec<ScriptMatches>);

#[derive(Default)]
pub(crate) struct Archive {
    /// Each name once, with the index in `members` of the first that has it.
    names: Vec<(NodeName, u32)>,
    members: Vec<String>,
    scripts: Vec<Strings>,
}

struct Strings {
    member: String,
    fingerprint: u64,
    strings: Vec<Vec<u8>>,
}

struct ScriptMatches {
    address: String,
    path: String,
    strings: Vec<(String, Found)>,
}

/// Where a name was found, with the path of the first member that has it.
enum Found {
    SameArchive(String),
    Elsewhere(String),
    Nowhere,
}

impl Archive {
    fn add(&mut self, member: &Node) -> Result<()> {
        if member.is(snc::ID) {
            let (script, mut hasher) = (script_of(member)?, DefaultHasher::new());
            script.bytes().hash(&mut hasher);
            let strings = script.strings().map(|(_, string)| string.to_vec()).collect();
            self.scripts.push(Strings {
                member: member.name().to_owned(),
                fingerprint: hasher.finish(),
                strings,
            });
        } else {
            let index = self.members.len() as u32;
            self.names.extend(node_names(member)?.into_iter().map(|name| (name, index)));
            self.members.push(member.name().to_owned());
        }
        Ok(())
    }
}

impl Survey for NameMatches {
    const SUBJECTS: &'static [&'static str] = &[NORM.id];
    const VIEWS: &'static [View] = &[View::new(
        "node-names",
        "each script string, and the model, collision file or animation with a node of that name",
    )];
    const CHECKS: &'static [&'static Check] = &[&IN_ARCHIVE, &ANYWHERE];
    type Summary = Archive;

    fn summarise(node: &Node) -> Result<Option<Archive>> {
        let mut archive = Archive::default();
        for member in node.children()?.filter(|member| member.failure().is_none()) {
            member.salvage(archive.add(&member))?;
        }
        archive.names.sort_unstable();
        archive.names.dedup_by_key(|(name, _)| *name);
        archive.names.shrink_to_fit();
        Ok(Some(archive))
    }

    fn merge(archives: Vec<Surveyed<Archive>>) -> Self {
        let scripts = || {
            archives
                .iter()
                .flat_map(|archive| archive.summary.scripts.iter().map(move |script| (archive, script)))
        };
        let wanted =
            scripts().flat_map(|(_, script)| &script.strings).filter_map(|string| NodeName::new(string));
        let mut holders: FxHashMap<_, Vec<_>> = wanted.map(|name| (name, Vec::new())).collect();
        for archive in &archives {
            for (name, member) in &archive.summary.names {
                holders
                    .get_mut(name)
                    .into_iter()
                    .for_each(|holders| holders.push((archive, *member as usize)));
            }
        }
        let find = |own: &Surveyed<Archive>, string: &[u8]| {
            let holders =
                NodeName::new(string).and_then(|name| holders.get(&name)).map_or(&[][..], Vec::as_slice);
            let path = |&(archive, member): &(&Surveyed<Archive>, usize)| {
                format!("{}/{}", archive.path, archive.summary.members[member])
            };
            let is_inside = |address: &str| {
                address
                    .strip_prefix(&own.address)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            };
            let same = holders
                .iter()
                .find(|(archive, _)| is_inside(&archive.address))
                .map(path)
                .map(Found::SameArchive);
            same.or_else(|| holders.first().map(path).map(Found::Elsewhere)).unwrap_or(Found::Nowhere)
        };
        let mut seen = FxHashSet::default();
        let matches =
            scripts().filter(|(_, script)| seen.insert(script.fingerprint)).map(|(archive, script)| {
                ScriptMatches {
                    address: format!("{}/{}", archive.address, script.member),
                    path: format!("{}/{}", archive.path, script.member),
                    strings: script
                        .strings
                        .iter()
                        .map(|string| (latin1(string), find(archive, string)))
                        .collect(),
                }
            });
        Self(matches.collect())
    }

    fn render(&self, _: &Scope, _: &str) -> Result<Media> {
        let rows = self.0.iter().flat_map(|script| {
            script.strings.iter().map(|(string, found)| match found {
                Found::SameArchive(holder) => row![&script.path, string, "same archive", holder],
                Found::Elsewhere(holder) => row![&script.path, string, "elsewhere", holder],
                Found::Nowhere => row![&script.path, string, "nowhere", None::<&str>],
            })
        });
        Ok(Table::new(["script", "string", "found", "holder"], rows).into())
    }

    fn check(&self, audit: &mut Audit) {
        for ScriptMatches { address, strings, .. } in &self.0 {
            let count =
                |test: fn(&Found) -> bool| strings.iter().filter(|(_, found)| test(found)).count() as u64;
            let (total, nowhere) = (strings.len() as u64, count(|found| matches!(found, Found::Nowhere)));
            // Characters live in other archives, so that is not worth a note.
            audit.tally(&IN_ARCHIVE, count(|found| matches!(found, Found::SameArchive(_))), total);
            audit.tally(&ANYWHERE, total - nowhere, total);
            if nowhere > 0 {
                let message =
                    format!("{nowhere} of {total} strings name no node; view `node-names` lists them");
                audit.report_on(address, ANYWHERE.missed(message));
            }
        }
    }
}
