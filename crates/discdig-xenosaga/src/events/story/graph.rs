//! The story as a Graphviz graph.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use discdig_core::media::{Syntax, Text};
use discdig_core::text;

use super::{Action, Story, stem};

const HEADING: &str =
    "digraph story {\n  rankdir=LR;\n  node [shape=box, fontname=sans];\n  edge [fontname=sans];\n";

/// A box for each scene, with the named flags that it sets, and an arrow for each place that it jumps to.
///
/// Reads are left out: every field map reads a few flags, and their arrows would hide the rest.
pub fn dot(story: &Story, names: &Story) -> Text {
    let mut boxes: BTreeMap<&str, (BTreeSet<String>, usize)> = BTreeMap::new();
    let (mut arrows, mut unresolved) = (BTreeSet::new(), BTreeSet::new());
    for (scene, step) in story.steps() {
        let from = stem(&scene.path);
        let (flags, computed) = boxes.entry(from).or_default();
        match step.action.destination() {
            Some(destination) => {
                let target = names.target(destination).map(|target| target.scene.to_owned());
                unresolved.extend(target.is_none().then(|| destination.to_string()));
                arrows.insert((from, target.unwrap_or_else(|| destination.to_string())));
            }
            None if step.action.is_jump() => *computed += 1,
            None if matches!(step.action, Action::Set { .. }) => {
                flags.extend(step.label.clone().or_else(|| names.flag_name(step.action.flag()?)));
            }
            None => {}
        }
    }

    let mut dot = HEADING.to_owned();
    for (scene, (flags, computed)) in boxes {
        let mut label = escaped(scene);
        label.extend(flags.iter().map(|flag| format!("\\nsets {}", escaped(flag))));
        label.extend((computed > 0).then(|| format!("\\ncomputed jumps: {computed}")));
        let _ = writeln!(dot, "  \"{}\" [label=\"{label}\"];", escaped(scene));
    }
    dot.extend(unresolved.iter().map(|script| format!("  \"{script}\" [style=dashed];\n")));
    dot.extend(arrows.iter().map(|(from, to)| format!("  \"{}\" -> \"{}\";\n", escaped(from), escaped(to))));
    Text::new(Syntax::Dot, dot + "}\n")
}

fn escaped(name: &str) -> String {
    text::escape(name, |character| matches!(character, '"' | '\\' | '&') || text::is_control(character))
        .into_owned()
}
