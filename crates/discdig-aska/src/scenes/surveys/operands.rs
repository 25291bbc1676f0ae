//! What each operand of each opcode holds.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use discdig_core::media::{Cell, Table};
use discdig_core::{Media, Node, Result, Scope, Survey, Surveyed, View, row};
use rustc_hash::FxHashMap;

use super::counts::Counts;
use super::distinct;
use crate::scenes::snc::names::Names;
use crate::scenes::snc::operand::{ADDRESS, BLOCK, Kind, NUMBER, Operand, STRING};
use crate::scenes::snc::printer::Quoted;
use crate::scenes::snc::script::{Opcode, Script};
use crate::scenes::snc::{self, script_of};

const OPERANDS: View =
    View::new("operands", "each opcode's operands: their kinds, ranges and commonest values");
const KINDS: View = View::new("kinds", "each kind of operand: its count in code and in data, and its range");

const MOST_VALUES: usize = 5;

#[derive(Default)]
pub(crate) struct Operands {
    slots: FxHashMap<Slot, Values>,
    /// By kind: those in the code, and those in data blocks.
    kinds: FxHashMap<u8, [Extent; 2]>,
}

/// One operand of one opcode, where it is of one kind.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Slot {
    opcode: Opcode,
    arity: usize,
    index: usize,
    kind: u8,
}

#[derive(Default)]
struct Values {
    /// For a block, that of the numbers in it.
    extent: Extent,
    counts: Counts<Value>,
}

/// An operand as it compares between scripts, where offsets mean nothing.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Value {
    Plain(Operand),
    Text(Arc<[u8]>),
    BlockOf(usize),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plain(operand) => operand.fmt(f),
            Self::Text(text) => Quoted(text).fmt(f),
            Self::BlockOf(len) => write!(f, "list of {len}"),
        }
    }
}

/// How many operands there were, and the least and the greatest.
#[derive(Clone, Copy, Default)]
struct Extent {
    count: u64,
    floats: u64,
    ends: Option<[Operand; 2]>,
}

fn magnitude(operand: Operand) -> f64 {
    let is_signed = matches!(operand.kind(), NUMBER | ADDRESS);
    let whole = if is_signed { f64::from(operand.value() as i32) } else { operand.value().into() };
    operand.float().map_or(whole, f64::from)
}

impl Extent {
    fn add(&mut self, operand: Operand) {
        let ends = magnitude(operand).is_finite().then_some([operand; 2]);
        self.absorb(Self { count: 1, floats: operand.float().is_some().into(), ends });
    }

    fn absorb(&mut self, other: Self) {
        self.count += other.count;
        self.floats += other.floats;
        self.ends = self.ends.into_iter().chain(other.ends).reduce(|[least, most], [low, high]| {
            [
                if magnitude(low) < magnitude(least) { low } else { least },
                if magnitude(high) > magnitude(most) { high } else { most },
            ]
        });
    }

    fn cells(self) -> [Cell; 2] {
        let cell =
            |operand: Operand| operand.float().map_or(Cell::from(magnitude(operand) as i64), Cell::from);
        self.ends.map_or([Cell::Empty, Cell::Empty], |ends| ends.map(cell))
    }
}

impl Operands {
    fn of(script: &Script) -> Self {
        let mut census = Self::default();
        let texts: FxHashMap<_, Arc<[u8]>> =
            script.strings().map(|(offset, text)| (offset, text.into())).collect();
        let mut numbers = FxHashMap::<_, Extent>::default();
        for (address, block) in script.blocks() {
            let extent = numbers.entry(address).or_default();
            block.iter().filter(|operand| operand.kind() == NUMBER).for_each(|operand| extent.add(operand));
            block.iter().for_each(|operand| census.kinds.entry(operand.kind()).or_default()[1].add(operand));
        }
        for instruction in script.instructions() {
            for (index, operand) in instruction.operands.iter().enumerate() {
                let (arity, kind, at) = (instruction.operands.len(), operand.kind(), operand.value());
                census.kinds.entry(kind).or_default()[0].add(operand);
                let values =
                    census.slots.entry(Slot { opcode: instruction.opcode, arity, index, kind }).or_default();
                let value = match kind {
                    STRING => texts.get(&at).cloned().map(Value::Text),
                    BLOCK => {
                        values.extent.absorb(numbers.get(&at).copied().unwrap_or_default());
                        script.block(at).map(|block| Value::BlockOf(block.len()))
                    }
                    _ => {
                        values.extent.add(operand);
                        None
                    }
                };
                values.counts.add(value.unwrap_or(Value::Plain(operand)));
            }
        }
        census
    }

    fn slots(&self, names: &Names, chosen: Option<Opcode>) -> Table {
        let slots = self.slots.iter().filter(|(slot, _)| chosen.is_none_or(|opcode| opcode == slot.opcode));
        let rows = slots.collect::<BTreeMap<_, _>>().into_iter().map(|(slot, Values { extent, counts })| {
            let name = names.get(slot.opcode, slot.arity).and_then(|naming| naming.operand(slot.index));
            let (opcode, kind, [min, max]) =
                (slot.opcode.to_string(), Kind(slot.kind).to_string(), extent.cells());
            let (distinct, commonest) = (counts.things().len(), counts.commonest(MOST_VALUES));
            row![opcode, slot.index, name, kind, counts.total(), extent.floats, min, max, distinct, commonest]
        });
        Table::new(
            ["opcode", "operand", "name", "kind", "count", "floats", "min", "max", "distinct", "commonest"],
            rows,
        )
    }

    fn kinds(&self) -> Table {
        let rows = self.kinds.iter().collect::<BTreeMap<_, _>>().into_iter().map(|(&kind, &[code, data])| {
            let mut both = code;
            both.absorb(data);
            let [min, max] = both.cells();
            row![Kind(kind).to_string(), both.count, code.count, data.count, min, max]
        });
        Table::new(["kind", "count", "in_code", "in_data", "min", "max"], rows)
    }
}

impl Survey for Operands {
    const SUBJECTS: &'static [&'static str] = &[snc::ID];
    const VIEWS: &'static [View] = &[OPERANDS, KINDS];
    const IS_CENSUS: bool = true;
    type Summary = Self;

    fn summarise(node: &Node) -> Result<Option<Self>> {
        script_of(node).map(|script| Some(Self::of(&script)))
    }

    fn merge(scripts: Vec<Surveyed<Self>>) -> Self {
        let mut census = Self::default();
        for Surveyed { summary, .. } in distinct(&scripts) {
            for (slot, values) in &summary.slots {
                let sum = census.slots.entry(*slot).or_default();
                sum.extent.absorb(values.extent);
                sum.counts.absorb(&values.counts);
            }
            for (kind, extents) in &summary.kinds {
                let sums = census.kinds.entry(*kind).or_default();
                sums.iter_mut().zip(extents).for_each(|(sum, extent)| sum.absorb(*extent));
            }
        }
        census
    }

    fn render(&self, scope: &Scope, view: &str) -> Result<Media> {
        let root = &scope.roots()[0];
        let names = Names::of(root)?;
        Ok(Media::Table(if view == KINDS.name {
            self.kinds()
        } else {
            self.slots(&names, names.chosen(root)?)
        }))
    }
}
