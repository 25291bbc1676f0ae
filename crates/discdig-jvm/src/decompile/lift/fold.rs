//! Branches that are really `&&`, `||` and `?:`.

use super::{Exit, Lifter};
use crate::decompile::expr::{BOOLEAN, Expr, Id};
use crate::decompile::flow::BlockId;
use crate::decompile::{Outcome, Refusal};
use crate::{Comparison, Test, Type};

impl Lifter<'_, '_> {
    /// Takes up the stack that the blocks before `id` leave, and goes on in the last of them if it can.
    pub(super) fn enter(&mut self, id: BlockId) -> Outcome<()> {
        self.current = id;
        let earlier = self.blocks[id].predecessors.iter().copied().filter(|&before| before < id);
        let mut arrivals: Vec<_> = earlier.filter(|&before| !self.blocks[before].stack.is_empty()).collect();
        if arrivals.is_empty() {
            return Ok(());
        }
        if arrivals.len() != self.blocks[id].predecessors.len() {
            return Err(Refusal::Stack);
        }
        arrivals.sort_unstable();
        for arrival in std::mem::take(&mut arrivals) {
            arrivals.push(arrival);
            while let [.., first, second] = arrivals[..]
                && let Some(test) = self.fold_values(first, second, id)?
            {
                arrivals.truncate(arrivals.len() - 2);
                arrivals.push(test);
            }
        }
        let before = arrivals[0];
        if arrivals.iter().any(|&other| self.blocks[other].stack != self.blocks[before].stack) {
            return Err(Refusal::Stack);
        }
        self.line = self.blocks[before].line;
        match self.blocks[before].exit {
            Exit::Goto(_) if arrivals.len() == 1 && self.shares_guards(before, id) => {
                self.stack = std::mem::take(&mut self.blocks[before].stack);
                self.absorb(before, id, self.flow.blocks[id].successors.clone());
                self.current = before;
            }
            Exit::Leave(..) if arrivals.len() == 1 => {
                self.stack = std::mem::take(&mut self.blocks[before].stack)
            }
            // The arm of a `?:` within a larger expression. If it is never folded, the method is refused.
            _ => self.stack.clone_from(&self.blocks[before].stack),
        }
        Ok(())
    }

    /// Folds two arms that each leave a value for `join` into their test, and returns that.
    fn fold_values(&mut self, first: BlockId, second: BlockId, join: BlockId) -> Outcome<Option<BlockId>> {
        let Some((test, condition)) = self.common_test(first, second) else { return Ok(None) };
        let value = |arm: BlockId| {
            let (&value, below) = self.blocks[arm].stack.split_last()?;
            (self.blocks[arm].exit == Exit::Goto(join) && *below == self.blocks[test].stack).then_some(value)
        };
        let Some((a, b)) = value(first).zip(value(second)) else { return Ok(None) };
        let condition = self.towards(test, condition, first)?;
        let choice = self.choice(condition, a, b)?;
        self.blocks[test].stack.push(choice);
        self.blocks[test].exit = Exit::Goto(join);
        self.blocks[join].predecessors.retain(|&before| before != second);
        self.absorb(test, first, [join]);
        self.absorb(test, second, []);
        Ok(Some(test))
    }

    /// Folds the current block into those before it for as long as it is only part of their condition.
    pub(super) fn fold_conditions(&mut self) -> Outcome<()> {
        self.fold_jump_over();
        while let Exit::If(..) = self.blocks[self.current].exit
            && let Some(test) = self.only_predecessor(self.current)
            && self.blocks[test].stack == self.blocks[self.current].stack
            && (self.fold_short_circuit(test, self.current)? || self.fold_tests(test, self.current)?)
        {
            self.current = test;
        }
        Ok(())
    }

    /// Folds the `goto` by which the first arm of a `?:` that is a condition gets past the second.
    fn fold_jump_over(&mut self) {
        let id = self.current;
        if let Exit::Goto(onward) = self.blocks[id].exit
            && let Some(test) = self.only_predecessor(id)
            && let Exit::If(condition, then, otherwise) = self.blocks[test].exit
            && otherwise == id
            && ![id, id + 1, onward].contains(&then)
            && onward != id
            && self.blocks[id].stack == self.blocks[test].stack
            && self.blocks[id].line == self.blocks[test].line
        {
            self.blocks[test].exit = Exit::If(condition, then, onward);
            self.absorb(test, id, [onward]);
            self.current = test;
        }
    }

    fn fold_short_circuit(&mut self, test: BlockId, second: BlockId) -> Outcome<bool> {
        let (&Exit::If(a, a_then, a_else), &Exit::If(b, b_then, b_else)) =
            (&self.blocks[test].exit, &self.blocks[second].exit)
        else {
            return Ok(false);
        };
        let shared = if a_then == second { a_else } else { a_then };
        if shared != b_then && shared != b_else || b_then == b_else {
            return Ok(false);
        }
        // The second condition keeps its sense, so that a long chain is not turned over at every link.
        let condition = if shared == b_then {
            Expr::Or(self.towards(test, a, shared)?, b)
        } else {
            Expr::And(self.towards(test, a, second)?, b)
        };
        self.blocks[test].exit = Exit::If(self.exprs.add(condition, BOOLEAN)?, b_then, b_else);
        self.blocks[shared].predecessors.retain(|&before| before != test);
        self.absorb(test, second, [b_then, b_else]);
        Ok(true)
    }

    /// Folds `a ? b : c` where it is a condition, and so never has a value on the stack.
    fn fold_tests(&mut self, test: BlockId, second: BlockId) -> Outcome<bool> {
        let Exit::If(_, then, otherwise) = self.blocks[test].exit else { return Ok(false) };
        let first = if then == second { otherwise } else { then };
        let Some((_, condition)) = self.common_test(first, second) else { return Ok(false) };
        let (&Exit::If(a, a_then, a_else), &Exit::If(b, b_then, b_else)) =
            (&self.blocks[first].exit, &self.blocks[second].exit)
        else {
            return Ok(false);
        };
        let is_same = [(b_then, b_else), (b_else, b_then)].contains(&(a_then, a_else));
        // With nothing on the stack, an `if` with an `else` says the same, and is what people write.
        let is_statement =
            self.blocks[test].stack.is_empty() && self.blocks[first].line != self.blocks[test].line;
        if !is_same || is_statement || self.blocks[first].stack != self.blocks[test].stack {
            return Ok(false);
        }
        let a = if a_then == b_then { a } else { self.exprs.not(a)? };
        let choice = Expr::Conditional(self.towards(test, condition, first)?, a, b);
        self.blocks[test].exit = Exit::If(self.exprs.add(choice, BOOLEAN)?, b_then, b_else);
        for target in [b_then, b_else] {
            self.blocks[target].predecessors.retain(|&before| before != first);
        }

        self.absorb(test, first, []);
        self.absorb(test, second, [b_then, b_else]);
        Ok(true)
    }

    /// The block and the condition that choose between two arms with no statements.
    fn common_test(&self, first: BlockId, second: BlockId) -> Option<(BlockId, Id)> {
        let test =
            self.only_predecessor(first).filter(|&test| self.only_predecessor(second) == Some(test))?;
        let Exit::If(condition, ..) = self.blocks[test].exit else { return None };
        (first < second).then_some((test, condition))
    }

    /// The one block that leads to `id`, if `id` has no statements and could be folded into it.
    fn only_predecessor(&self, id: BlockId) -> Option<BlockId> {
        let [before] = self.blocks[id].predecessors[..] else { return None };
        (before < id && self.blocks[id].statements.is_empty() && self.shares_guards(before, id))
            .then_some(before)
    }

    fn shares_guards(&self, before: BlockId, id: BlockId) -> bool {
        let (outer, inner) = (&self.flow.blocks[before].guards, &self.flow.blocks[id].guards);
        outer == inner || !self.blocks[id].can_throw && inner.iter().all(|guard| outer.contains(guard))
    }

    /// The `condition` of `test`, in the sense in which it leads to `target`.
    fn towards(&mut self, test: BlockId, condition: Id, target: BlockId) -> Outcome<Id> {
        match self.blocks[test].exit {
            Exit::If(_, then, _) if then == target => Ok(condition),
            _ => self.exprs.not(condition),
        }
    }

    /// Removes the block `gone`, whose jumps to `targets` now come from `keeper`.
    fn absorb(&mut self, keeper: BlockId, gone: BlockId, targets: impl IntoIterator<Item = BlockId>) {
        for target in targets {
            let jumps = self.blocks[target].predecessors.iter_mut();
            jumps.filter(|before| **before == gone).for_each(|before| *before = keeper);
        }
        self.blocks[keeper].can_throw |= std::mem::take(&mut self.blocks[gone]).can_throw;
    }

    /// Pops the operands of a conditional jump.
    pub(super) fn condition(&mut self, test: Test, comparison: Comparison) -> Outcome<Id> {
        let last = self.pop()?;
        let (a, b) = match (test, &self.exprs[last].expr) {
            (Test::Zero, &Expr::Order(a, b, nan)) => {
                let holds_for_nan = match comparison {
                    Comparison::Lt | Comparison::Le => nan < 0,
                    Comparison::Gt | Comparison::Ge => nan > 0,
                    Comparison::Eq | Comparison::Ne => false,
                };
                if holds_for_nan {
                    let opposite = self.exprs.add(Expr::Compare(comparison.opposite(), a, b), BOOLEAN)?;
                    return self.exprs.add(Expr::Not(opposite), BOOLEAN);
                }
                (a, b)
            }
            (Test::Zero, _) => (last, self.exprs.add(Expr::Int(0), Type::of_kind(crate::Kind::Int))?),
            (Test::Null, _) => (last, self.exprs.add(Expr::Null, Type::of_kind(crate::Kind::Reference))?),
            (Test::Ints | Test::References, _) => (self.pop()?, last),
        };
        self.exprs.add(Expr::Compare(comparison, a, b), BOOLEAN)
    }
}
