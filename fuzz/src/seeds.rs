//! Seeds from the fixtures.

use std::collections::{HashMap, HashSet};

use discdig::Format;
use discdig_fixtures::Fixture;

use crate::common::{every_node, open_fixture};

/// libFuzzer reads no more of a seed than 1 MiB.
const LARGEST: u64 = (1 << 20) - 2;
/// So that a container of many like members does not crowd out the rest.
const MEMBERS_OF_A_FORMAT: usize = 6;

/// The fixtures that are in a format which is `covered`, and such layers and members of any fixture, taken out
/// of what holds them: a change inside a compressed or summed container would seldom get past it.
pub fn of(covered: fn(&Format) -> bool) -> Vec<Fixture> {
    let (mut seeds, mut seen, mut counts) = (Vec::new(), HashSet::new(), HashMap::new());
    for fixture in discdig_fixtures::all() {
        let folder = tempfile::tempdir().unwrap();
        let nodes = every_node(&open_fixture(&fixture, folder.path()).unwrap());
        let is_covered = nodes[0].layers().iter().any(|opened| covered(opened.format));
        if is_covered && nodes[0].size() <= LARGEST && seen.insert(fixture.files[0].1.clone()) {
            seeds.push(fixture);
        }
        for node in &nodes {
            for opened in node.layers().iter().filter(|opened| covered(opened.format)) {
                let count = counts.entry(opened.format.id).or_insert(0);
                if *count == MEMBERS_OF_A_FORMAT || opened.data.len() > LARGEST {
                    continue;
                }
                let bytes = opened.data.read_all().unwrap().into_owned();
                if seen.insert(bytes.clone()) {
                    *count += 1;
                    let name = discdig::output::portable(node.name());
                    seeds.push(Fixture { read_as: Some(opened.format.id), ..Fixture::new(&name, bytes) });
                }
            }
        }
    }
    seeds
}
