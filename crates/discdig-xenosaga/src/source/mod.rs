//! The scripts of a volume as Java source, with the story's names beside its numbers.

mod api;

use discdig_core::media::Part;
use discdig_core::{Media, Node, Result, View};
use discdig_jvm::{Library, MemberRef, Style};

pub use api::Api;

use crate::events::story::{Action, RUNTIME, Story};
use crate::events::volume::Volume;

pub const VIEWS: &[View] = &[
    View::new("source", "its scripts as Java, with the story's flags and jumps named")
        .by_default()
        .covering_children(),
    View::new("numbered", "the same, with each statement's line in the original source").covering_children(),
];

/// The volumes in which the engine looks for a class before it looks in the scene's.
const LIBRARIES: [&str; 2] = ["system.evt", "base.evt"];

/// One file for each top-level class of the volume `node`.
pub fn render(node: &Node, volume: &Volume, view: &str) -> Result<Media> {
    let own = volume.classes(node);
    let mut classes: Vec<_> = own.iter().map(|member| member.class.clone()).collect();
    for library in LIBRARIES.into_iter().filter_map(|name| nearest(node, name)) {
        let members = Volume::of(&library).map_or(&[][..], |volume| volume.classes(&library));
        classes.extend(members.iter().map(|member| member.class.clone()));
    }
    let library = Library::from_iter(classes);
    let story = Story::around(node)?;
    let annotator = |callee: MemberRef<'_>, arguments: &[Option<i32>]| comment(&story, callee, arguments);
    let style = Style { is_numbered: view == "numbered", annotator: Some(&annotator) };
    let outermost = own.iter().map(|member| &member.class).filter(|class| !library.is_nested(&class.name));
    let parts =
        outermost.map(|class| Ok(Part::new(&*class.name, library.decompile(class, style)?.report_on(node))));
    Ok(parts.collect::<Result<Vec<_>>>()?.into())
}

/// The file of this name beside `node`, in a folder above it, or in the first chain of its disc or dump.
fn nearest(node: &Node, name: &str) -> Option<Node> {
    node.ancestors()
        .find_map(|folder| folder.find(name).or_else(|_| folder.find(&format!("chain0/{name}"))).ok())
}

/// The name of the flag that a call sets or reads, or the scene that it leads to.
fn comment(story: &Story, callee: MemberRef<'_>, arguments: &[Option<i32>]) -> Option<String> {
    let argument = |position: usize| *arguments.get(position)?;
    let action = Action::of_call(callee.name, callee.descriptor, [0, 1, 2].map(argument))
        .filter(|_| callee.class == RUNTIME)?;
    match action.destination() {
        Some(destination) => story.target(destination).map(|target| format!("to {}", target.scene)),
        None => story.flag_name(action.flag()?),
    }
}
