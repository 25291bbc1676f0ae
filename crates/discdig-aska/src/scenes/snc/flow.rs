//! The control-flow graph as Graphviz DOT: a box for each straight run, and a cluster for each routine.
//!
//! Nobody knows which opcodes jump, call or branch, so every run that does not end a routine also falls
//! through to the next, along a dashed edge.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::names::Names;
use super::printer::Printer;
use super::script::{Instruction, Script};

/// A longer run shows its first and last instructions only.
const LINES_AT_EACH_END: usize = 5;
const LONGEST_LINE: usize = 72;

pub(super) fn graph(script: &Script, names: &Names) -> String {
    let mut printer = Printer::new(script);
    printer.opens_blocks = false;
    let instructions: Vec<_> = script.instructions().collect();
    let goes_on = |one: &Instruction<'_>, next: &Instruction<'_>| {
        one.targets().next().is_none() && printer.labels.at(next.address).is_none()
    };
    let runs: Vec<_> = instructions.chunk_by(goes_on).collect();
    let ends_routine = |run: &[Instruction<'_>]| run.last().is_some_and(Instruction::ends_routine);

    let mut dot = String::from("digraph flow {\n  node [shape=box, fontname=\"monospace\", fontsize=10];\n");
    for routine in runs.chunk_by(|run, _| !ends_routine(run)) {
        let _ = writeln!(dot, "  subgraph cluster_{} {{\n    color=gray;", routine[0][0].address);
        for run in routine {
            let _ =
                writeln!(dot, "    at_{} [label=\"{}\"];", run[0].address, caption(&mut printer, run, names));
        }
        dot.push_str("  }\n");
    }
    for (index, run) in runs.iter().enumerate() {
        let (from, last) = (run[0].address, &run[run.len() - 1]);
        for target in last.targets().filter(|&target| script.is_instruction(target)).collect::<BTreeSet<_>>()
        {
            let _ = writeln!(dot, "  at_{from} -> at_{target} [label=\"{}\"];", last.opcode);
        }
        if let Some(next) = runs.get(index + 1).filter(|_| !ends_routine(run)) {
            let _ = writeln!(dot, "  at_{from} -> at_{} [style=dashed];", next[0].address);
        }
    }
    dot + "}\n"
}

/// The text of a run's box, escaped for DOT.
fn caption(printer: &mut Printer<'_>, run: &[Instruction<'_>], names: &Names) -> String {
    let entries = printer.labels.entries_at(run[0].address).iter().cloned();
    let label = printer.labels.at(run[0].address).map(|label| label.to_string());
    let mut lines: Vec<_> = entries.chain(label).map(|name| name + ":").collect();
    let hidden = LINES_AT_EACH_END..run.len().saturating_sub(LINES_AT_EACH_END);
    for (index, instruction) in run.iter().enumerate() {
        if hidden.len() < 2 || !hidden.contains(&index) {
            printer.write(format_args!("{}  ", instruction.address));
            printer.instruction(instruction, names);
            let mut line = printer.take();
            if line.len() > LONGEST_LINE {
                line.replace_range(line.floor_char_boundary(LONGEST_LINE).., "...");
            }
            lines.push(line);
        } else if index == hidden.start {
            lines.push(format!("... {} more", hidden.len()));
        }
    }
    lines
        .iter()
        .map(|line| line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;") + "\\l")
        .collect()
}
