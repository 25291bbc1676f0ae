use std::path::{Path, PathBuf};

use clap::Args;
use discdig::Result;
use discdig::jobs::report::{self, Assets};
use discdig::output::{Output, portable};

use super::{Context, Outcome};
use crate::pages;

/// Examine everything in one run, and write a folder that opens in a browser
#[derive(Args)]
#[command(
    after_help = "Examples:\n  discdig report game.chd\n  discdig report game.cue --no-assets -o to-publish"
)]
pub struct Report {
    path: PathBuf,
    /// The folder to write into [default: NAME-report]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Write no converted pictures, sound, film or scripts
    #[arg(long)]
    no_assets: bool,
    /// Write sound, film and models even when the input is over 1 GiB
    #[arg(long, conflicts_with = "no_assets")]
    all_assets: bool,
    /// Overwrite files that are there already
    #[arg(long)]
    force: bool,
}

/// `.` and `..` as the folders that they are, since pages are headed by a name.
pub fn with_a_name(path: &Path) -> PathBuf {
    let whole = path.file_name().is_none().then(|| path.canonicalize().ok()).flatten();
    whole.unwrap_or_else(|| path.to_owned())
}

impl Report {
    pub fn run(self, context: &mut Context) -> Result<Outcome> {
        let scope = context.open([with_a_name(&self.path)])?;
        let root = &scope.roots()[0];
        let name = match root.name().rsplit_once('.') {
            Some((stem, _)) if !stem.is_empty() && !root.is_folder() => stem,
            _ => root.name(),
        };
        let folder = self.output.unwrap_or_else(|| portable(&format!("{name}-report")).into());
        let output = Output::new(scope.session(), &folder, self.force)?;
        // First, so that an earlier report is noticed before any work is done.
        pages::report::write_style(&output)?;

        let assets = match (self.no_assets, self.all_assets) {
            (true, _) => Assets::None,
            (_, true) => Assets::All,
            _ => Assets::BySize,
        };
        let report = report::report(&scope, assets, &output)?;
        pages::report::write(&report, &output)?;
        if context.out.is_json {
            context.out.json_line(&report)?;
        } else {
            context.out.line(format_args!("{}: {}", report.name, pages::Conclusion::of(&report.verdict)))?;
            if report.assets_kept == Assets::PicturesAndScripts {
                context.out.line(pages::report::ONLY_LIGHT_ASSETS)?;
            }
            context.out.line(format_args!("Open {}", folder.join("index.html").display()))?;
        }
        Ok(Outcome::Clean)
    }
}
