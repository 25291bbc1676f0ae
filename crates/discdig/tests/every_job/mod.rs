//! All that can be asked of an input. The mutation test and the fuzz targets share it.

use discdig::Scope;
use discdig::jobs::report::Assets;
use discdig::jobs::{self, Taking};
use discdig::output::Output;

use crate::common::render_every_view;

/// Runs the jobs that read a whole input, and renders every view.
pub fn run_every_job(scope: &Scope) {
    let folder = tempfile::tempdir().unwrap();
    let output = |name| Output::new(scope.session(), &folder.path().join(name), false).unwrap();
    if let Ok(report) = jobs::report::report(scope, Assets::All, &output("report")) {
        assert_eq!(report.map.owners.owners.values().sum::<u64>(), report.map.owners.sectors);
    }
    let _ = jobs::extract(scope, Taking { deep: true, unpack: true }, &output("files"));
    let _ = jobs::grep::grep(scope, &jobs::grep::Needle::text("a", false).unwrap());
    render_every_view(scope);
}
