//! The story: which scene sets and reads which flags, and where each goes next.

mod graph;
mod steps;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use discdig_core::media::Table;
use discdig_core::{Media, Node, Result, Scope, Survey, Surveyed, View, row};

use super::scene_script::SceneScript;
use super::volume::Volume;
pub use steps::{Action, Destination, Flag, RUNTIME, Step};

pub enum Summary {
    Volume(Vec<Step>),
    /// The volume that a scene script runs.
    Script(String),
}

/// A volume and its steps.
pub struct Scene {
    pub path: String,
    pub steps: Vec<Step>,
}

/// Where a jump leads.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    /// The name of a volume, without `.evt`.
    pub scene: &'a str,
    /// Whether a scene script says so, as against only a debug print.
    pub is_scripted: bool,
}

#[derive(Default)]
pub struct Story {
    pub scenes: Vec<Scene>,
    flag_names: BTreeMap<Flag, BTreeSet<String>>,
    /// The volume of each scene script, by the script's name in lower case.
    scripts: BTreeMap<String, String>,
    /// The volume that a debug print names for a scene script.
    labelled: BTreeMap<String, String>,
}

/// The last segment of `path`, without its extension.
pub fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

impl Story {
    /// The story of the disc or folder around `node`, whose other scenes name its flags and destinations.
    pub fn around(node: &Node) -> Result<Arc<Self>> {
        node.surroundings().survey()
    }

    /// The name that the debug prints give to `flag`; if they disagree, all their names, joined by `|`.
    pub fn flag_name(&self, flag: Flag) -> Option<String> {
        self.flag_names.get(&flag).map(|names| Vec::from_iter(names.iter().map(String::as_str)).join("|"))
    }

    /// The volume that a jump to `destination` runs. Its name cannot be worked out from the number.
    pub fn target(&self, destination: Destination) -> Option<Target<'_>> {
        let script = destination.to_string();
        let scripted = self.scripts.get(&script).map(|scene| Target { scene, is_scripted: true });
        scripted.or_else(|| self.labelled.get(&script).map(|scene| Target { scene, is_scripted: false }))
    }

    fn steps(&self) -> impl Iterator<Item = (&Scene, &Step)> {
        self.scenes.iter().flat_map(|scene| scene.steps.iter().map(move |step| (scene, step)))
    }

    fn learn(&mut self, Step { action, label, .. }: &Step) {
        match (label, action.flag(), action.destination()) {
            (Some(label), Some(flag), _) => {
                self.flag_names.entry(flag).or_default().insert(label.clone());
            }
            // The label of a jump to a field names a point of the plan, not a volume.
            (Some(label), _, Some(event @ Destination::Event(_))) => {
                self.labelled.entry(event.to_string()).or_insert_with(|| label.clone());
            }
            _ => {}
        }
    }

    fn table(&self, names: &Self) -> Table {
        let rows = self.steps().map(|(scene, Step { site, action, computed, label })| {
            let (first_bit, bits, value, entrance) = match *action {
                Action::Set { first_bit, bits, value } => (first_bit, bits, value, None),
                Action::Read { first_bit, bits } => (first_bit, bits, None, None),
                Action::JumpEvent { .. } => (None, None, None, None),
                Action::JumpField { entrance, .. } => (None, None, None, entrance),
            };
            let flag_name = || action.flag().and_then(|flag| names.flag_name(flag));
            let target = action.destination().and_then(|destination| names.target(destination));
            row![
                &scene.path,
                action_name(*action),
                label.clone().or_else(flag_name),
                first_bit,
                bits,
                value,
                action.destination().map(|destination| destination.to_string()),
                entrance,
                target.map(|target| target.scene),
                target.map(|target| if target.is_scripted { "script" } else { "label" }),
                *computed,
                &*site.class,
                &*site.method,
                site.line,
            ]
        });
        let columns = [
            "volume",
            "action",
            "name",
            "flag",
            "bits",
            "value",
            "script",
            "entrance",
            "target",
            "target_from",
            "computed",
            "class",
            "method",
            "line",
        ];
        Table::new(columns, rows)
    }

    fn totals(&self, names: &Self) -> Table {
        let rows = ACTIONS.map(|name| {
            let steps = || self.steps().map(|(_, step)| step).filter(|step| action_name(step.action) == name);
            let constant = steps().filter(|step| step.computed == 0).count();
            let is_named = |step: &&Step| {
                step.action.flag().is_some_and(|flag| names.flag_names.contains_key(&flag))
                    || step
                        .action
                        .destination()
                        .is_some_and(|destination| names.target(destination).is_some())
            };
            row![
                name,
                steps().count(),
                constant,
                steps().count() - constant,
                steps().filter(is_named).count()
            ]
        });
        Table::new(["action", "calls", "constant", "computed", "resolved"], rows)
    }
}

const ACTIONS: [&str; 4] = ["set", "read", "jump-event", "jump-field"];

fn action_name(action: Action) -> &'static str {
    let [set, read, jump_event, jump_field] = ACTIONS;
    match action {
        Action::Set { .. } => set,
        Action::Read { .. } => read,
        Action::JumpEvent { .. } => jump_event,
        Action::JumpField { .. } => jump_field,
    }
}

impl Survey for Story {
    const SUBJECTS: &'static [&'static str] = &["fl00", "scene-script"];
    const VIEWS: &'static [View] = &[
        View::new("story", "each flag that a scene sets or reads, and each jump that it makes").reported(),
        View::new("story-totals", "how many of those calls have constant arguments, and a known name"),
        View::new("story-graph", "the scenes, their jumps and their named flags, for Graphviz"),
    ];
    type Summary = Summary;

    fn summarise(node: &Node) -> Result<Option<Summary>> {
        Ok(match node.layer::<SceneScript>() {
            Some(script) => script.script.clone().map(Summary::Script),
            None => Volume::of(node).map(|volume| Summary::Volume(steps::of(node, volume))),
        })
    }

    fn merge(summaries: Vec<Surveyed<Summary>>) -> Self {
        let mut story = Self::default();
        for Surveyed { path, summary, .. } in summaries {
            match summary {
                Summary::Script(scene) => drop(story.scripts.insert(stem(&path).to_ascii_lowercase(), scene)),
                Summary::Volume(steps) => {
                    steps.iter().for_each(|step| story.learn(step));
                    story.scenes.push(Scene { path, steps });
                }
            }
        }
        story
    }

    fn render(&self, scope: &Scope, view: &str) -> Result<Media> {
        let around = if let [root] = scope.roots() { Some(Self::around(root)?) } else { None };
        let names = around.as_deref().unwrap_or(self);
        Ok(match view {
            "story-graph" => graph::dot(self, names).into(),
            "story-totals" => self.totals(names).into(),
            _ => self.table(names).into(),
        })
    }
}
