//! The listing, which holds every word of a script but its padding.

use super::names::Names;
use super::operand::{BLOCK, STRING};
use super::printer::{Printer, Quoted};
use super::script::Script;

pub(super) fn listing(script: &Script, names: &Names) -> String {
    let mut printer = Printer::new(script);
    preface(&mut printer, script);
    for instruction in script.instructions() {
        if let Some(label) = printer.labels.at(instruction.address) {
            let entries: String = printer
                .labels
                .entries_at(instruction.address)
                .iter()
                .flat_map(|name| [name, ":\n"])
                .collect();
            printer
                .write(format_args!("{}{entries}{label}:\n", if label.begins_routine { "\n" } else { "" }));
        }
        printer.write(format_args!("{:>8}  ", instruction.address));
        printer.instruction(&instruction, names);
        printer.text.push('\n');
    }
    leftovers(&mut printer, script);
    printer.take()
}

fn preface(printer: &mut Printer<'_>, script: &Script) {
    let header = &script.header;
    printer.write(format_args!(
        "; SNC scene script, version {}, word at 0x08 = {}\n",
        header.version, header.unknown
    ));
    printer.write(format_args!(
        "; instructions {}, blocks {}, strings {}, entries {}\n",
        script.instructions().len(),
        script.blocks().len(),
        script.strings().count(),
        script.entries().len()
    ));
    for entry in script.entries() {
        let remark = if script.is_instruction(entry.address) { "" } else { ", which is no instruction" };
        printer.write(format_args!("; entry {} is at {}{remark}\n", entry.id, entry.address));
    }
    for fault in header.faults.iter().chain(&script.faults) {
        printer.write(format_args!("; damaged: {fault}\n"));
    }
}

/// The blocks and strings that no instruction led to.
fn leftovers(printer: &mut Printer<'_>, script: &Script) {
    let mut heading = "\n; not used by the code\n";
    for (address, block) in script.blocks() {
        if !printer.has_shown(BLOCK, address) {
            printer.write(format_args!("{}          @{address}[", std::mem::take(&mut heading)));
            printer.contents(address, block);
            printer.text.push_str("]\n");
        }
    }
    for (offset, string) in script.strings() {
        if !printer.has_shown(STRING, offset) {
            printer.write(format_args!(
                "{}          ${offset}:{}\n",
                std::mem::take(&mut heading),
                Quoted(string)
            ));
        }
    }
}
