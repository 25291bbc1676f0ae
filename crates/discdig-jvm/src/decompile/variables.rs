//! Slots split into variables: a load belongs with every store that can reach it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::expr::Var;
use super::flow::{BlockId, Flow};
use super::{Outcome, Refusal};
use crate::{Code, Kind, Op, Type};

/// The most steps that the search for stores may take in one method.
const MOST_STEPS: usize = 1 << 22;

#[derive(Clone, Debug)]
pub struct Variable<'a> {
    pub ty: Type<'a>,
    /// Whether the class file states its type.
    pub is_typed: bool,
    /// Its name in the original source, if the class file has that.
    pub name: Option<&'a str>,
    /// Whether it holds objects of several classes, so that its type is a guess at what they share.
    pub is_mixed: bool,
}

pub struct Variables<'a> {
    /// The parameters come first.
    pub all: Vec<Variable<'a>>,
    /// The variable of each instruction that uses a slot; `None` for `this`.
    pub of_instruction: Vec<Option<Var>>,
}

/// A slot, and the kind of value in it.
type Cell = (u16, u8);

/// Sets of instructions, parameters and block entries that share a variable.
struct Webs {
    parents: Vec<usize>,
}

impl Webs {
    fn add(&mut self) -> usize {
        self.parents.push(self.parents.len());
        self.parents.len() - 1
    }

    fn root(&mut self, mut member: usize) -> usize {
        while self.parents[member] != member {
            self.parents[member] = self.parents[self.parents[member]];
            member = self.parents[member];
        }
        member
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a.max(b)] = a.min(b);
    }
}

/// The slot and kind that `op` uses, and whether it needs the value that was there.
fn access(op: &Op) -> Option<(u16, Kind, bool)> {
    match *op {
        Op::Load(kind, slot) => Some((slot, kind, true)),
        Op::Increment(slot, _) => Some((slot, Kind::Int, true)),
        Op::Store(kind, slot) => Some((slot, kind, false)),
        _ => None,
    }
}

impl<'a> Variables<'a> {
    pub fn split(flow: &Flow<'_>, code: &'a Code, has_this: bool, parameters: &[Type<'a>]) -> Outcome<Self> {
        let named =
            |slot, offset| code.variables.iter().find(|row| row.slot == slot && row.range.contains(&offset));
        if code.variables.len() * flow.instructions.len() > MOST_STEPS * 16 {
            return Err(Refusal::Size);
        }
        // No compiler gives a parameter's slot to another variable.
        let (mut all, mut parameter_in) = (Vec::new(), FxHashMap::default());
        let mut first_local = usize::from(has_this);
        for &ty in parameters {
            parameter_in.insert(first_local, all.len());
            let name = named(first_local as u16, 0).map(|row| &*row.name);
            all.push(Variable { ty, is_typed: true, name, is_mixed: false });
            first_local += ty.slots();
        }
        let mut webs = connect(flow, first_local)?;
        // `x++` as a value, on anything but an `int`, copies the old value and stores the new.
        for (index, window) in flow.instructions.windows(6).enumerate() {
            if let (&Op::Load(kind, slot), Op::Shuffle(_), Op::Arithmetic(..)) =
                (&window[0].op, &window[1].op, &window[3].op)
                && let Some(store) = (4..6).find(|&step| window[step].op == Op::Store(kind, slot))
            {
                webs.join(index, index + store);
            }
        }
        let mut first_of_row = FxHashMap::default();
        let mut row_of = vec![None; if code.variables.is_empty() { 0 } else { flow.instructions.len() }];
        for (index, row_of) in row_of.iter_mut().enumerate() {
            let Some((slot, kind, is_read)) = access(&flow.instructions[index].op) else { continue };
            // A variable's range begins after its first store.
            let next = flow.instructions.get(index + 1).filter(|_| !is_read);
            let begun =
                next.and_then(|next| named(slot, next.offset).filter(|row| row.range.start == next.offset));
            let Some(row) = begun.or_else(|| named(slot, flow.instructions[index].offset)) else { continue };
            let ty = Type::parse(&row.descriptor)?;
            if ty.kind() == kind && !flow.is_thrown_store(index) {
                webs.join(index, *first_of_row.entry((slot, &row.name, row.range.start)).or_insert(index));
                *row_of = Some((ty, &*row.name));
            }
        }

        let mut of_web = FxHashMap::default();
        let mut of_instruction = vec![None; flow.instructions.len()];
        for (index, instruction) in flow.instructions.iter().enumerate() {
            let Some((slot, kind, is_read)) = access(&instruction.op) else { continue };
            if usize::from(slot) < first_local {
                let var = parameter_in.get(&slot.into()).copied();
                if var.map_or(slot != 0 || !is_read || kind != Kind::Reference, |var| {
                    all[var].ty.kind() != kind
                }) {
                    return Err(Refusal::Variables);
                }
                of_instruction[index] = var;
                continue;
            }
            let var = *of_web.entry(webs.root(index)).or_insert_with(|| {
                all.push(Variable { ty: Type::of_kind(kind), is_typed: false, name: None, is_mixed: false });
                all.len() - 1
            });
            if let Some(&Some((ty, name))) = row_of.get(index) {
                // One value under two declarations has neither for certain.
                let is_typed = all[var].name.is_none() || all[var].is_typed && all[var].ty == ty;
                all[var] = Variable {
                    ty: if is_typed { ty } else { Type::of_kind(kind) },
                    is_typed,
                    name: Some(name),
                    is_mixed: false,
                };
            }
            of_instruction[index] = Some(var);
        }
        Ok(Self { all, of_instruction })
    }
}

/// Joins each load of a slot from `first_local` up with the stores that reach it.
fn connect(flow: &Flow<'_>, first_local: usize) -> Outcome<Webs> {
    let mut webs = Webs { parents: (0..flow.instructions.len()).collect() };
    let mut stores: FxHashMap<(BlockId, Cell), Vec<usize>> = FxHashMap::default();
    // Each entry says: this member of a web takes the value that the cell has when the block begins.
    let mut pending = Vec::new();
    for (id, block) in flow.blocks.iter().enumerate().filter(|(_, block)| block.is_reachable) {
        for index in block.instructions.clone() {
            let Some((slot, kind, is_read)) = access(&flow.instructions[index].op) else { continue };
            let cell = (slot, kind as u8);
            match stores.get(&(id, cell)).and_then(|stores| stores.last()) {
                _ if usize::from(slot) < first_local => {}
                _ if !is_read => stores.entry((id, cell)).or_default().push(index),
                Some(&store) => webs.join(index, store),
                None => pending.push((index, id, cell)),
            }
        }
    }
    let (interrupted, called) = side_entrances(flow);
    let (mut entries, mut steps) = (FxHashMap::default(), 0);
    while let Some((member, id, cell)) = pending.pop() {
        if let Some(&entry) = entries.get(&(id, cell)) {
            webs.join(member, entry);
            continue;
        }
        let entry = webs.add();
        entries.insert((id, cell), entry);
        webs.join(member, entry);
        for &before in &flow.blocks[id].predecessors {
            match stores.get(&(before, cell)).and_then(|stores| stores.last()) {
                Some(&store) => webs.join(entry, store),
                None => pending.push((entry, before, cell)),
            }
        }
        let (interrupted, called) =
            (interrupted.get(&id).into_iter().flatten(), called.get(&id).into_iter().flatten());
        pending.extend(interrupted.clone().map(|&before| (entry, before, cell)));
        for &before in interrupted.chain(called) {
            stores.get(&(before, cell)).into_iter().flatten().for_each(|&store| webs.join(entry, store));
            steps += 1;
        }
        steps += 1 + flow.blocks[id].predecessors.len();
        if steps > MOST_STEPS {
            return Err(Refusal::Size);
        }
    }
    Ok(webs)
}

type Entrances = FxHashMap<BlockId, Vec<BlockId>>;

/// For a handler or subroutine, the blocks that can be left for it at any point; and for the block after a
/// `jsr`, the blocks of the subroutine.
fn side_entrances(flow: &Flow<'_>) -> (Entrances, Entrances) {
    let (mut interrupted, mut called) = (Entrances::default(), Entrances::default());
    for (id, block) in flow.blocks.iter().enumerate().filter(|(_, block)| block.is_reachable) {
        for entry in block.guards.iter().filter_map(|&guard| flow.guards[guard].entry()) {
            interrupted.entry(entry).or_default().push(id);
        }
        if let Op::Jsr(target) = flow.instructions[block.instructions.end - 1].op {
            let subroutine = flow.block_at(target);
            interrupted.entry(subroutine).or_default().push(id);
            called.insert(id + 1, reachable_from(flow, subroutine));
        }
    }
    (interrupted, called)
}

fn reachable_from(flow: &Flow<'_>, start: BlockId) -> Vec<BlockId> {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![start]);
    while let Some(id) = pending.pop() {
        if let Some(block) = flow.blocks.get(id).filter(|_| id >= start && seen.insert(id)) {
            pending.extend(&block.successors);
            let inner = block.guards.iter().filter(|guard| !flow.blocks[start].guards.contains(guard));
            pending.extend(inner.filter_map(|&guard| flow.guards[guard].entry()));
        }
    }
    seen.into_iter().collect()
}
