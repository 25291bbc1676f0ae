//! The whole examination in one sweep: checks, map, hashes, assets and the views that formats offer to it.

mod exhibit;
mod notes;
mod sections;

use discdig_core::{Error, Node, Purpose, Result, Scope};
use exhibit::Exhibiting;
pub use exhibit::{Exhibit, Shape};
pub use notes::Note;
use sections::Reporting;
pub use sections::{Block, Content, Section};
use serde::Serialize;

use super::map::{Map, Mapping, Within};
use super::{Asset, Both, Convert, Info, Inventory, Level, Record, Verdict, examine, info};
use crate::output::{Output, Place};

/// Past this many bytes of input, [`Assets::BySize`] keeps pictures and scripts only.
pub const LARGE_INPUT: u64 = 1 << 30;

/// What goes into `assets/`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Assets {
    /// All of them up to [`LARGE_INPUT`], and pictures and scripts above it.
    #[default]
    BySize,
    /// Everything that `convert` writes.
    All,
    /// No sound, film or models.
    PicturesAndScripts,
    /// Nothing.
    None,
}

impl Assets {
    /// What this choice comes to for `root`.
    pub fn for_input(self, root: &Node) -> Self {
        match self {
            Self::BySize if input_size(root) > LARGE_INPUT => Self::PicturesAndScripts,
            Self::BySize => Self::All,
            chosen => chosen,
        }
    }
}

/// All that is known about one disc, folder or file.
#[derive(Serialize)]
pub struct Report {
    /// Its name. Nothing in a report says where on the host it lies.
    pub name: String,
    /// Its formats and facts.
    pub info: Info,
    /// Its checks and findings.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// Its sectors and bytes.
    pub map: Map,
    /// The views that formats and surveys offer to the report.
    pub sections: Vec<Section>,
    /// The hash lists in `notes/`.
    pub notes: Vec<Note>,
    /// Which assets were written. It is never [`Assets::BySize`].
    pub assets_kept: Assets,
    /// The files in `assets/`.
    pub assets: Vec<Asset<Exhibit>>,
    /// Every node, in tree order.
    pub records: Vec<Record>,
}

impl Report {
    /// The records of one level.
    pub fn records_of(&self, level: Level) -> impl Iterator<Item = &Record> {
        self.records.iter().filter(move |record| record.level == level)
    }
}

/// Examines the one root of `scope`, and writes `assets/`, `views/` and `notes/` into `output`.
pub fn report(scope: &Scope, assets: Assets, output: &Output) -> Result<Report> {
    let ([root], None) = (scope.roots(), scope.only()) else {
        return Err(Error::usage("a report is of all of one path"));
    };
    let assets_kept = assets.for_input(root);
    let exhibiting = Exhibiting { output, assets: assets_kept };
    let (convert, mapping) = (Convert::new(scope, &exhibiting), Mapping(scope));
    let (inventory, reporting) = (Inventory(scope), Reporting { scope, exhibiting: &exhibiting });
    let start = (
        Some((Some(Inventory::START), Some(Within::Nothing))),
        Some(((assets_kept != Assets::None).then(|| Place::at("assets")), Some(()))),
    );
    let job = Both(&Both(&inventory, &mapping), &Both(&convert, &reporting));
    let (mut verdict, outputs) = examine(scope, Purpose::Report, &job, start)?;

    let (mut records, mut marks, mut assets, mut shown) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (account, results) in outputs {
        let ((record, mark), (asset, views)) = (account.unwrap_or_default(), results.unwrap_or_default());
        records.extend(record);
        marks.extend(mark);
        assets.extend(asset.filter(|asset| !asset.files.is_empty()));
        shown.extend(views.into_iter().flatten());
    }
    shown.extend(reporting.surveys(&verdict.surveys)?);

    sections::move_sheets(&mut shown, &mut assets);

    let name = root.name().to_owned();
    let map = Map { path: name.clone(), ..Map::new(root, marks)? };
    let info = Info { path: name.clone(), ..info(root)? };
    let notes = notes::write(&records, &shown, &name, output)?;
    // The map, the facts and the surveys' views have had their say since the verdict was drawn up.
    verdict.findings = scope.findings();
    // One on the image around the root has that image's whole address.
    for finding in &mut verdict.findings {
        if let Some(outer) = root.ancestors().find(|outer| outer.address() == finding.path) {
            finding.path = outer.name().to_owned();
        }
    }
    Ok(Report {
        name,
        info,
        verdict,
        map,
        sections: sections::gather(shown),
        notes,
        assets_kept,
        assets,
        records,
    })
}

/// A disc's user data, a file's length, or all the files of a folder.
fn input_size(node: &Node) -> u64 {
    if node.is_folder() {
        node.children().into_iter().flatten().map(|child| stored_size(&child)).fold(0, u64::saturating_add)
    } else {
        node.content().map_or(0, |content| content.len()).max(node.size())
    }
}

fn stored_size(node: &Node) -> u64 {
    if node.is_folder() { input_size(node) } else { node.size() }
}
