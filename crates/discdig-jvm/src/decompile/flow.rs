//! The control-flow graph: instructions cut into blocks, and what guards each block.

use std::ops::Range;

use super::{Outcome, Refusal};
use crate::{Arithmetic, Code, Instruction, Kind, Op};

pub type BlockId = usize;

/// The most pairs of a block and a row of the exception table.
const MOST_GUARDED: usize = 1 << 22;

pub struct Flow<'a> {
    pub instructions: Vec<Instruction>,
    pub blocks: Vec<Block>,
    pub guards: Vec<Guard<'a>>,
    /// The block of each instruction that begins one, by offset.
    starts: Vec<u16>,
}

#[derive(Default)]
pub struct Block {
    pub instructions: Range<usize>,
    /// A subroutine call leads to the instruction after it.
    pub successors: Vec<BlockId>,
    /// Empty for a block that cannot be reached by a jump.
    pub predecessors: Vec<BlockId>,
    /// The guards that cover it, innermost first.
    pub guards: Vec<usize>,
    pub is_reachable: bool,
    pub can_throw: bool,
}

/// An exception handler, with all the rows that lead to it.
pub struct Guard<'a> {
    pub handler: BlockId,
    pub role: Role<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role<'a> {
    Catch(&'a str),
    /// It calls the subroutine at this block, and throws again.
    Finally(BlockId),
    /// It releases the lock in this slot, and throws again.
    Unlock(u16),
}

impl<'a> Flow<'a> {
    pub fn new(code: &'a Code) -> Outcome<Self> {
        let instructions = code.instructions()?;
        let mut starts = vec![0];
        for (instruction, next) in
            instructions.iter().zip(instructions.iter().skip(1).map(Some).chain([None]))
        {
            let before = starts.len();
            starts.extend(instruction.op.targets());
            let is_monitor = matches!(instruction.op, Op::MonitorEnter | Op::MonitorExit);
            if starts.len() > before || !instruction.op.falls_through() || is_monitor {
                starts.extend(next.map(|next| next.offset));
            }
        }
        let bounds = code.handlers.iter().flat_map(|row| [row.range.start, row.range.end, row.target]);
        starts.extend(bounds.filter(|&offset| usize::from(offset) != code.bytes.len()));
        starts.sort_unstable();
        starts.dedup();
        let mut flow =
            Self { instructions, blocks: Vec::with_capacity(starts.len()), guards: Vec::new(), starts };
        flow.cut()?;
        flow.add_guards(code)?;
        flow.connect()?;
        Ok(flow)
    }

    /// The block at `offset`, which a jump or a handler names.
    pub fn block_at(&self, offset: u16) -> BlockId {
        self.starts.partition_point(|&start| start < offset)
    }

    /// The lock that the subroutine at `block` releases, if that is all that it does.
    pub fn unlocking_subroutine(&self, block: BlockId) -> Option<u16> {
        match self.ops_from(block) {
            [Some(Op::Store(..)), Some(&Op::Load(_, lock)), Some(Op::MonitorExit), Some(Op::Ret(_)), _] => {
                Some(lock)
            }
            _ => None,
        }
    }

    /// Whether the instruction at `index` takes an exception or a return address. Compilers are careless of
    /// those in their tables of variables.
    pub fn is_thrown_store(&self, index: usize) -> bool {
        let mut entries = self.guards.iter().flat_map(|guard| [Some(guard.handler), guard.entry()]).flatten();
        entries.any(|entry| self.blocks[entry].instructions.start == index)
    }

    fn ops_from(&self, block: BlockId) -> [Option<&Op>; 5] {
        let first = self.blocks[block].instructions.start;
        std::array::from_fn(|step| self.instructions.get(first + step).map(|instruction| &instruction.op))
    }

    fn cut(&mut self) -> Outcome<()> {
        let index = |offset| self.instructions.binary_search_by_key(offset, |instruction| instruction.offset);
        for (block, start) in self.starts.iter().enumerate() {
            let end = self.starts.get(block + 1).map_or(Ok(self.instructions.len()), index);
            let (Ok(start), Ok(end)) = (index(start), end) else { return Err(Refusal::Flow) };
            let last = &self.instructions[end - 1].op;
            let jumps =
                last.targets().filter(|_| !matches!(last, Op::Jsr(_))).map(|target| self.block_at(target));
            let successors = jumps.chain(last.falls_through().then_some(block + 1)).collect();
            let can_throw =
                self.instructions[start..end].iter().any(|instruction| can_throw(&instruction.op));
            self.blocks.push(Block { instructions: start..end, successors, can_throw, ..Block::default() });
        }
        Ok(())
    }

    fn add_guards(&mut self, code: &'a Code) -> Outcome<()> {
        if code.handlers.len() * (self.blocks.len() + code.handlers.len()) > MOST_GUARDED {
            return Err(Refusal::Size);
        }
        for row in &code.handlers {
            let handler = self.block_at(row.target);
            if handler == self.blocks.len() {
                return Err(Refusal::Flow);
            }
            let role = row.class.as_deref().map_or_else(|| self.cleanup(handler), Role::Catch);
            let guard = self.guards.iter().position(|guard| guard.handler == handler).unwrap_or_else(|| {
                self.guards.push(Guard { handler, role });
                self.guards.len() - 1
            });
            if self.guards[guard].role != role {
                return Err(Refusal::Newer("one handler for several exceptions"));
            }
            for block in self.block_at(row.range.start)..self.block_at(row.range.end) {
                if !self.blocks[block].guards.contains(&guard) {
                    self.blocks[block].guards.push(guard);
                }
            }
        }
        Ok(())
    }

    /// What a handler of everything is for.
    fn cleanup(&self, handler: BlockId) -> Role<'a> {
        use Op::{Jsr, Load, MonitorExit, Store, Throw};
        match self.ops_from(handler) {
            [Some(&Load(_, lock)), Some(MonitorExit), Some(Throw), ..] => Role::Unlock(lock),
            [
                Some(Store(_, kept)),
                Some(&Load(_, lock)),
                Some(MonitorExit),
                Some(Load(_, thrown)),
                Some(Throw),
            ] if kept == thrown => Role::Unlock(lock),
            [Some(Store(_, kept)), Some(&Jsr(target)), Some(Load(_, thrown)), Some(Throw), _]
                if kept == thrown =>
            {
                let subroutine = self.block_at(target);
                self.unlocking_subroutine(subroutine).map_or(Role::Finally(subroutine), Role::Unlock)
            }
            _ => Role::Catch("java/lang/Throwable"),
        }
    }

    /// Finds what can be reached. The code of a cleanup handler is left out: the statement implies it.
    fn connect(&mut self) -> Outcome<()> {
        let mut pending = vec![0];
        while let Some(id) = pending.pop() {
            let block = self.blocks.get_mut(id).ok_or(Refusal::Flow)?;
            if !std::mem::replace(&mut block.is_reachable, true) {
                pending.extend(&block.successors);
                pending.extend(block.guards.iter().filter_map(|&guard| self.guards[guard].entry()));
            }
        }
        for id in 0..self.blocks.len() {
            for index in 0..self.blocks[id].successors.len() * usize::from(self.blocks[id].is_reachable) {
                let successor = self.blocks[id].successors[index];
                self.blocks[successor].predecessors.push(id);
            }
        }
        Ok(())
    }
}

impl Guard<'_> {
    /// The first block of its `catch` or `finally` clause.
    pub fn entry(&self) -> Option<BlockId> {
        match self.role {
            Role::Catch(_) => Some(self.handler),
            Role::Finally(subroutine) => Some(subroutine),
            Role::Unlock(_) => None,
        }
    }
}

fn can_throw(op: &Op) -> bool {
    use Op::*;
    matches!(op, Get(..) | Put(..) | Invoke(..) | Throw | CheckCast(_) | MonitorEnter | ArrayLength)
        || matches!(
            op,
            ArrayLoad(_) | ArrayStore(_) | New(_) | NewArray(_) | NewObjectArray(_) | NewMultiArray(..)
        )
        || matches!(op, Arithmetic(Kind::Int | Kind::Long, self::Arithmetic::Div | self::Arithmetic::Rem))
}
