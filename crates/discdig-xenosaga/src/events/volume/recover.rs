//! Finds the classes of a volume whose table cannot be trusted, by walking their structure.

use discdig_core::{Finding, limits};
use discdig_jvm::{Class, MAGIC};
use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use super::table::{Entry, EntryKind, Table};
use super::{STRINGS, stub};

/// The table's entries, less those that the bytes contradict, and then the classes that it does not reach.
pub fn entries(volume: &[u8], table: &Table, report: impl Fn(Finding)) -> Vec<Entry> {
    let found = walk(volume);
    let ends: FxHashMap<_, _> = found.iter().map(|entry| (entry.range.start, entry.range.end)).collect();
    let found_paths: FxHashSet<_> = found.iter().map(Entry::path).collect();
    let mut entries = table.entries.clone();
    entries.retain(|entry| match ends.get(&entry.range.start) {
        _ if entry.kind == EntryKind::File => true,
        Some(&end) => end == entry.range.end,
        // The class is damaged, and says so itself, unless it is found elsewhere.
        None => !found_paths.contains(&entry.path()),
    });

    let listed: FxHashSet<_> = entries.iter().map(|entry| entry.range.start).collect();
    let paths: FxHashSet<_> = entries.iter().map(Entry::path).collect();
    for entry in found.into_iter().filter(|entry| !listed.contains(&entry.range.start)) {
        let (path, offset) = (entry.path(), entry.range.start as u64);
        if paths.contains(&path) {
            report(
                Finding::note("fl00.stale-class", format!("an unused copy of {path:?} lies here")).at(offset),
            );
        } else {
            let message = format!("the table does not lead to {path:?}, which was found by its structure");
            report(Finding::damage("fl00.recovered", message).at(offset));
            entries.push(entry);
        }
    }
    entries
}

fn walk(volume: &[u8]) -> Vec<Entry> {
    let (mut found, mut false_starts) = (Vec::<Entry>::new(), 0);
    for start in memmem::find_iter(volume, &MAGIC) {
        if found.last().is_some_and(|last| start < last.range.end) {
            continue;
        }
        let (kind, path, len) = if stub::begins(&volume[start..]) {
            (EntryKind::Stub, format!("stub_{start:X}"), stub::LEN)
        } else if let Ok(class) = Class::parse(&volume[start..], STRINGS) {
            (EntryKind::Class, class.name.to_string(), class.length)
        } else if false_starts < limits::FINDINGS_OF_A_KIND {
            // Each may cost a walk to the end of the volume.
            false_starts += 1;
            continue;
        } else {
            break;
        };
        let (group, name) = path.rsplit_once('/').unwrap_or(("", &path));
        let (group, name) = (group.to_owned(), format!("{name}.class"));
        found.push(Entry { group, name, range: start..start + len, kind, is_tabled: false });
    }
    found
}
