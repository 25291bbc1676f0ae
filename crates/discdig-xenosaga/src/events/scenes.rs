//! What each volume is: its main class, its actors, and the tools that its developers left in it.

use discdig_core::media::{Cell, Table};
use discdig_core::{Media, Node, Result, Scope, Survey, Surveyed, View, row};
use discdig_jvm::Class;

use super::calls::ENGINE;
use super::volume::{EntryKind, Volume};

/// Each tool is known by how the names of its methods begin.
const DEBUG_TOOLS: [&str; 6] =
    ["CameraTool", "CameraTest", "CamHistory", "CaptureTool", "SoundstreamDebug", "STool"];

const COLUMNS: [&str; 10] = [
    "volume",
    "kind",
    "main_class",
    "source_file",
    "classes",
    "stubs",
    "methods",
    "code_bytes",
    "debug_tools",
    "inner_classes",
];

pub struct Scenes(Vec<[Cell; COLUMNS.len()]>);

/// The kind of scene that `class` is the main class of.
fn kind(class: &Class) -> Option<&'static str> {
    Some(match (class.superclass.as_deref()?, &*class.name) {
        (_, name) if name.starts_with(ENGINE) => return None,
        ("xeno/Scene", "SCEDummy") => "placeholder",
        ("xeno/Scene", _) => "cutscene",
        ("xeno/Stage", "JumpBattle") => "battle-jump",
        ("xeno/Stage", _) => "field",
        _ => return None,
    })
}

impl Survey for Scenes {
    const SUBJECTS: &'static [&'static str] = &["fl00"];
    const VIEWS: &'static [View] =
        &[View::new("scenes", "each volume's kind, main class, inner classes and debug tools").reported()];
    type Summary = [Cell; COLUMNS.len()];

    fn summarise(node: &Node) -> Result<Option<Self::Summary>> {
        let Some(volume) = Volume::of(node) else { return Ok(None) };
        let classes = || volume.classes(node).iter().map(|member| &*member.class);
        let methods = || classes().flat_map(|class| &class.methods);
        let main = classes().find_map(|class| Some((class, kind(class)?)));
        let is_library = classes().any(|class| class.name.starts_with(ENGINE));
        let tools =
            DEBUG_TOOLS.into_iter().filter(|tool| methods().any(|method| method.name.starts_with(tool)));
        let inner = classes().filter_map(|class| Some(class.name.split_once('$')?.1));
        Ok(Some(row![
            Cell::Empty,
            main.map(|(_, kind)| kind).or(is_library.then_some("library")),
            main.map(|(class, _)| &*class.name),
            main.and_then(|(class, _)| class.source_file.as_deref()),
            volume.count(EntryKind::Class),
            volume.count(EntryKind::Stub),
            methods().count(),
            methods().flat_map(|method| &method.code).map(|code| code.bytes.len()).sum::<usize>(),
            tools.collect::<Vec<_>>().join(" "),
            inner.collect::<Vec<_>>().join(" "),
        ]))
    }

    fn merge(volumes: Vec<Surveyed<Self::Summary>>) -> Self {
        let with_path = |Surveyed { path, mut summary, .. }: Surveyed<Self::Summary>| {
            summary[0] = path.into();
            summary
        };
        Self(volumes.into_iter().map(with_path).collect())
    }

    fn render(&self, _: &Scope, _: &str) -> Result<Media> {
        Ok(Table::new(COLUMNS, self.0.iter().cloned()).into())
    }
}
