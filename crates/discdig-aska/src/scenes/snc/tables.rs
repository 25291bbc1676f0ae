//! The string and data sections as tables.

use std::collections::BTreeSet;

use discdig_core::media::Table;
use discdig_core::row;
use rustc_hash::FxHashMap;

use super::operand::{BLOCK, STRING};
use super::printer::Printer;
use super::script::{Opcode, Script};

/// Latin-1 bytes as text.
pub(crate) fn latin1(bytes: &[u8]) -> String {
    encoding_rs::mem::decode_latin1(bytes).into_owned()
}

/// For each value of one kind, the address and opcode of every instruction that holds it.
fn users(script: &Script, kind: u8) -> FxHashMap<u32, Vec<(u32, Opcode)>> {
    let mut users = FxHashMap::<_, Vec<_>>::default();
    for instruction in script.instructions() {
        for value in instruction.operands.iter().filter_map(|operand| operand.reference(kind)) {
            users.entry(value).or_default().push((instruction.address, instruction.opcode));
        }
    }
    users
}

pub(super) fn strings(script: &Script) -> Table {
    let users = users(script, STRING);
    let rows = script.strings().map(|(offset, string)| {
        let users = users.get(&offset).map_or(&[][..], Vec::as_slice);
        let opcodes: BTreeSet<_> = users.iter().map(|(_, opcode)| opcode.to_string()).collect();
        row![offset, latin1(string), users.len(), Vec::from_iter(opcodes).join(" ")]
    });
    Table::new(["offset", "text", "uses", "opcodes"], rows)
}

pub(super) fn blocks(script: &Script) -> Table {
    let (users, mut printer) = (users(script, BLOCK), Printer::new(script));
    let rows = script.blocks().map(|(address, block)| {
        let users = users.get(&address).map_or(&[][..], Vec::as_slice);
        let (first, opcode) = users.first().map(|(address, opcode)| (*address, opcode.to_string())).unzip();
        printer.contents(address, block);
        row![address, block.len(), users.len(), first, opcode, printer.take()]
    });
    Table::new(["address", "count", "uses", "used_at", "opcode", "operands"], rows)
}
