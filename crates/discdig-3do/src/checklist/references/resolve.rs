//! Finds what a path in a program or script leads to.

use std::collections::HashMap;
use std::ops::Range;

use crate::opera::Entry;

/// The aliases that the system defines before it runs any script.
const SYSTEM_ALIASES: [(&str, &str); 10] = [
    ("boot", ""),
    ("app", ""),
    ("exdir", ""),
    ("audio", "System/Audio"),
    ("daemons", "System/Daemons"),
    ("devices", "System/Devices"),
    ("drivers", "System/Drivers"),
    ("folios", "System/Folios"),
    ("scripts", "System/Scripts"),
    ("tasks", "System/Tasks"),
];
/// Aliases may name one another in a circle.
const MOST_EXPANSIONS: usize = 8;
const LONGEST_ALIAS: usize = 255;
/// A shorter start of a name is the start of too many.
const SHORTEST_PREFIX: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum How {
    Exact,
    CaseFolded,
    Alias,
    /// It is the end of a path, so the program must change its directory or add the start.
    Relative,
    /// It is the start of some paths, which the program completes as it runs.
    Prefix,
    /// An archive has a member of that name.
    Member,
    /// It lies in the console's own memory.
    Device,
    Nothing,
}

impl How {
    pub const ALL: [Self; 8] = [
        Self::Exact,
        Self::CaseFolded,
        Self::Alias,
        Self::Relative,
        Self::Prefix,
        Self::Member,
        Self::Device,
        Self::Nothing,
    ];

    pub fn name(self) -> &'static str {
        ["exact", "case-folded", "alias", "relative", "prefix", "member", "device", "nothing"][self as usize]
    }
}

pub(super) struct Resolution<'a> {
    pub how: How,
    /// The first entry or archive that it leads to.
    pub target: Option<&'a str>,
    /// All that it leads to, among the [`Tree::endings`].
    pub entries: Range<usize>,
}

pub(super) struct Tree<'a> {
    entries: &'a [Entry],
    /// Every path and every end of one from a slash on, in lower case, with its entry. Whole paths begin with a slash.
    endings: Vec<(String, usize)>,
    members: HashMap<String, &'a str>,
    aliases: HashMap<String, String>,
}

impl<'a> Tree<'a> {
    /// `members` are an archive's path and a name; `lines` are those of every script.
    pub fn new<'b>(
        entries: &'a [Entry],
        members: impl Iterator<Item = (&'a str, &'a str)>,
        lines: impl Iterator<Item = &'b str>,
    ) -> Self {
        let mut endings = Vec::new();
        for (index, entry) in entries.iter().enumerate() {
            let path = format!("/{}", entry.path.to_ascii_lowercase());
            endings.extend(path.match_indices('/').skip(1).map(|(at, _)| (path[at + 1..].to_owned(), index)));
            endings.push((path, index));
        }
        endings.sort_unstable();
        let defined = lines.filter_map(|line| {
            let ["alias", name, path] = Vec::from_iter(line.split_whitespace())[..] else { return None };
            // Of `{/rom2/Fonts|$boot/Fonts}`, the last is the disc's.
            Some((
                name,
                path.trim_matches(['{', '}'])
                    .rsplit('|')
                    .next()
                    .filter(|path| path.len() <= LONGEST_ALIAS)?,
            ))
        });
        let aliases = SYSTEM_ALIASES.into_iter().chain(defined);
        Self {
            entries,
            endings,
            members: members.map(|(archive, name)| (name.to_ascii_lowercase(), archive)).collect(),
            aliases: aliases.map(|(name, path)| (name.to_ascii_lowercase(), path.to_owned())).collect(),
        }
    }

    /// `text` from the root on. What cannot be known of its start is left off.
    fn expand(&self, text: &str) -> String {
        let mut path = text.to_owned();
        for _ in 0..MOST_EXPANSIONS {
            let (first, rest) = path.trim_start_matches('/').split_once('/').unwrap_or((&path, ""));
            let is_root = path.starts_with('/')
                && ["remote", "cd-rom"].iter().any(|root| first.eq_ignore_ascii_case(root));
            let start = match first.strip_prefix('$') {
                Some(alias) => self.aliases.get(&alias.to_ascii_lowercase()).map_or("", String::as_str),
                None if is_root || ["^", ".", "..", "%s"].contains(&first) => "",
                None => break,
            };
            path =
                [start, rest].iter().filter(|part| !part.is_empty()).copied().collect::<Vec<_>>().join("/");
        }
        path.trim_start_matches('/').to_owned()
    }

    fn endings_where(&self, start: &str, is_whole: bool) -> Range<usize> {
        let first = self.endings.partition_point(|(ending, _)| **ending < *start);
        let matches = |(ending, _): &(String, usize)| {
            if is_whole { ending == start } else { ending.starts_with(start) }
        };
        first..first + self.endings[first..].partition_point(matches)
    }

    pub fn resolve(&self, text: &str) -> Resolution<'a> {
        let elsewhere = |how, target| Resolution { how, target, entries: 0..0 };
        let path = self.expand(text);
        let folded = path.to_ascii_lowercase();
        if folded.starts_with("nvram/") || text.starts_with("/rom") && folded.contains('/') {
            return elsewhere(How::Device, None);
        }
        let (whole, start) = (folded.trim_end_matches('/'), folded.split('%').next().unwrap_or_default());
        let on_disc = |how, key: &str, is_whole| {
            let entries = self.endings_where(key, is_whole);
            let first = &self.entries[self.endings[entries.clone()].first()?.1];
            Some(Resolution { how, target: Some(&*first.path), entries })
        };
        let named = on_disc(How::Exact, &format!("/{whole}"), true).map(|found| match found.target {
            Some(target) if target != path.trim_end_matches('/') => {
                Resolution { how: How::CaseFolded, ..found }
            }
            _ if text.starts_with('$') => Resolution { how: How::Alias, ..found },
            _ => found,
        });
        let prefix = |key: &str| on_disc(How::Prefix, key, false).filter(|_| start.len() >= SHORTEST_PREFIX);
        named
            .or_else(|| on_disc(How::Relative, whole, true))
            .or_else(|| self.members.get(whole).map(|&archive| elsewhere(How::Member, Some(archive))))
            .or_else(|| prefix(&format!("/{start}")).or_else(|| prefix(start)))
            .unwrap_or(elsewhere(How::Nothing, None))
    }

    /// The files to which none of the `resolutions` leads.
    pub fn unnamed<'b>(
        &self,
        resolutions: impl Iterator<Item = &'b Resolution<'b>>,
    ) -> impl Iterator<Item = &'a Entry> {
        let mut ranges: Vec<_> = resolutions.map(|resolution| resolution.entries.clone()).collect();
        ranges.sort_unstable_by_key(|range| range.start);
        let (mut is_named, mut done) = (vec![false; self.entries.len()], 0);
        for range in ranges {
            (range.start.max(done)..range.end).for_each(|ending| is_named[self.endings[ending].1] = true);
            done = done.max(range.end);
        }
        let unnamed = self
            .entries
            .iter()
            .zip(is_named)
            .filter(|(entry, is_named)| !is_named && !entry.record.is_directory());
        unnamed.map(|(entry, _)| entry)
    }
}
