//! Names for the places in the code that something leads to.

use std::fmt;

use rustc_hash::FxHashMap;

use super::operand::ADDRESS;
use super::script::Script;

#[derive(Clone, Copy)]
pub(crate) struct Label {
    address: u32,
    pub begins_routine: bool,
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}_{}", if self.begins_routine { "routine" } else { "loc" }, self.address)
    }
}

pub(crate) struct Labels {
    by_address: FxHashMap<u32, Label>,
    /// The names of the entry points at each address, in table order.
    entries: FxHashMap<u32, Vec<String>>,
}

impl Labels {
    pub fn of(script: &Script) -> Self {
        let mut by_address = FxHashMap::default();
        let mut mark = |address, begins_routine| {
            if script.is_instruction(address) {
                by_address.entry(address).or_insert(Label { address, begins_routine }).begins_routine |=
                    begins_routine;
            }
        };
        let mut begins_routine = true;
        for instruction in script.instructions() {
            if std::mem::replace(&mut begins_routine, instruction.ends_routine()) {
                mark(instruction.address, true);
            }
            instruction.targets().for_each(|target| mark(target, false));
        }
        let nested = script
            .blocks()
            .flat_map(|(_, block)| block.iter().filter_map(|operand| operand.reference(ADDRESS)));
        nested.chain(script.entries().map(|entry| entry.address)).for_each(|target| mark(target, false));

        let (mut entries, mut uses) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::default());
        for entry in script.entries() {
            let name = match *uses.entry(entry.id).and_modify(|count| *count += 1).or_insert(1) {
                1 => format!("entry_{}", entry.id),
                again => format!("entry_{}_{again}", entry.id),
            };
            entries.entry(entry.address).or_default().push(name);
        }
        Self { by_address, entries }
    }

    pub fn at(&self, address: u32) -> Option<Label> {
        self.by_address.get(&address).copied()
    }

    pub fn entries_at(&self, address: u32) -> &[String] {
        self.entries.get(&address).map_or(&[], Vec::as_slice)
    }
}
