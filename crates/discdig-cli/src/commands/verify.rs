use std::path::PathBuf;

use clap::Args;
use discdig::jobs::{self, Verdict};
use discdig::media::Table;
use discdig::{Result, Severity, row, text};

use super::{Context, Outcome};
use crate::print::{Printer, counted};

/// Run every check at any depth, and list the findings
#[derive(Args)]
#[command(after_help = "Examples:\n  discdig verify game.chd\n  discdig verify --only cd game.cue")]
pub struct Verify {
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
}

impl Verify {
    pub fn run(self, context: &mut Context) -> Result<Outcome> {
        let verdict = jobs::verify(&context.open_untold(&self.paths)?)?;
        if context.out.is_json {
            context.out.json_line(&verdict)
        } else {
            print(&mut context.out, &verdict)
        }?;
        Ok(Outcome::flagged_if(verdict.is_damaged()))
    }
}

fn print(out: &mut Printer, verdict: &Verdict) -> Result<()> {
    let rows = verdict.checks.iter().filter(|tally| tally.total > 0).map(|tally| {
        let result = match tally.miss {
            _ if tally.passed == tally.total => "ok",
            Severity::Damage => "FAILED",
            Severity::Unsupported | Severity::Note => "unusual",
        };
        row![result, tally.id, text::grouped(tally.passed), "of", text::grouped(tally.total), tally.statement]
    });
    out.columns(&Table::new([""; 6], rows), false, "")?;
    let idle: Vec<_> = verdict.checks.iter().filter(|tally| tally.total == 0).map(|tally| tally.id).collect();
    if !idle.is_empty() {
        out.line(format_args!("\nNot exercised: {}", idle.join(", ")))?;
    }
    out.text(if verdict.checks.is_empty() || verdict.findings.is_empty() { "" } else { "\n" })?;
    verdict.findings.iter().try_for_each(|finding| out.line(finding))?;

    if let Some(comparison) = &verdict.published {
        out.section(&comparison.title(), &comparison.table())?;
        out.line(discdig::published::Comparison::HOW_TO_REPORT)?;
    }

    let count =
        |severity| verdict.findings.iter().filter(|finding| finding.severity == severity).count() as u64;
    let conclusion = match count(Severity::Damage) {
        0 if verdict.checks.len() == idle.len() => "Nothing could be checked".to_owned(),
        0 => "No damage found".to_owned(),
        damage => format!("DAMAGED: {}", counted(damage, "finding")),
    };
    out.line(format_args!(
        "\n{conclusion}; {} unsupported, {}.",
        count(Severity::Unsupported),
        counted(count(Severity::Note), "note")
    ))
}
