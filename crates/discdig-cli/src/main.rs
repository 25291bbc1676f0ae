//! The `discdig` program: arguments, printing, progress, and the pages.

mod args;
mod commands;
mod pages;
mod print;
mod progress;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use discdig::{Error, ErrorKind, Result};

use crate::args::Arguments;
use crate::commands::{Context, Outcome};

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(Outcome::Clean) => ExitCode::SUCCESS,
        Ok(Outcome::Flagged) => ExitCode::from(1),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "discdig: {}", print::safe(&error.to_string()));
            ExitCode::from(2)
        }
    }
}

fn run(arguments: Arguments) -> Result<Outcome> {
    let threads = arguments.common.threads.map_or(0, std::num::NonZero::get);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(discdig::walk::STACK_SIZE);
    pool.build_global().map_err(|error| Error::usage(format!("cannot start threads: {error}")))?;
    // On a thread of the pool, so that parallel work starts without a handover.
    rayon::scope(|_| {
        let mut context = Context::new(arguments.common);
        let outcome = arguments.command.run(&mut context);
        context.finish(outcome)
    })
}

fn is_closed_pipe(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Output { source, .. } if source.kind() == io::ErrorKind::BrokenPipe)
}
