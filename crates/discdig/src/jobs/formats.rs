//! The registry, described.

use discdig_core::{Evidence, Role, Setting, View};
use serde::Serialize;

use crate::REGISTRY;

/// One format.
#[derive(Clone, Debug, Serialize)]
pub struct FormatInfo {
    /// Its id.
    pub id: &'static str,
    /// What a person calls it.
    pub name: &'static str,
    /// Its place in the tree.
    pub role: Role,
    /// Its views.
    pub views: Vec<ViewInfo>,
    /// The views of the surveys that it is a subject of.
    pub surveys: Vec<ViewInfo>,
    /// The settings that it reads.
    pub settings: &'static [Setting],
    /// The ids of its checks.
    pub checks: Vec<&'static str>,
    /// Why we believe that it is read rightly.
    pub evidence: Evidence,
}

/// One view.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct ViewInfo {
    /// Its name.
    pub name: &'static str,
    /// What it shows.
    pub about: &'static str,
}

/// Every format, in the order in which they are tried.
pub fn formats() -> Vec<FormatInfo> {
    let describe = |view: &View| ViewInfo { name: view.name, about: view.about };
    let formats = REGISTRY.formats().map(|format| {
        let surveys = || REGISTRY.surveys().filter(|survey| survey.subjects.contains(&format.id));
        FormatInfo {
            id: format.id,
            name: format.name,
            role: format.role,
            views: format.views.iter().map(describe).collect(),
            surveys: surveys().flat_map(|survey| survey.views).map(describe).collect(),
            settings: format.settings,
            checks: format
                .checks
                .iter()
                .copied()
                .chain(surveys().flat_map(|survey| survey.checks_of(format.id)))
                .map(|check| check.id)
                .collect(),
            evidence: format.evidence,
        }
    });
    formats.collect()
}
