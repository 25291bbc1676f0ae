//! Each jump becomes nothing, a `break` or a `continue`.

use super::END;
use crate::decompile::flow::BlockId;
use crate::decompile::stmt::{Form, Label, Stmt};
use crate::decompile::{Outcome, Refusal};

/// The most labelled blocks in one method, which each add to the depth of nesting.
const MOST_LABELS: usize = 256;

/// A loop or switch that is open, and where its `break` and `continue` lead.
struct Scope {
    label: Label,
    after: Option<BlockId>,
    next_round: Option<BlockId>,
}

struct Resolver<'m> {
    destination: &'m [BlockId],
    /// Whether each block only returns.
    returns: &'m [bool],
    scopes: Vec<Scope>,
    labels: usize,
}

pub fn resolve(mut body: Vec<Stmt>, destination: &[BlockId], returns: &[bool]) -> Outcome<Vec<Stmt>> {
    let mut resolver = Resolver { destination, returns, scopes: Vec::new(), labels: 0 };
    let unplaced = resolver.sequence(&mut body, Some(END))?;
    if unplaced.is_empty() { Ok(body) } else { Err(Refusal::Flow) }
}

impl Resolver<'_> {
    fn destination(&self, block: BlockId) -> BlockId {
        self.destination.get(block).copied().unwrap_or(block)
    }

    /// The block that control is at just before `statement`, if it is at the start of one.
    fn entry(&self, statement: &Stmt) -> Option<BlockId> {
        match statement.form {
            Form::Mark(block) | Form::Jump(block) => Some(self.destination(block)),
            _ => None,
        }
    }

    /// Resolves `body`, after which control is at `follow`. Returns the targets that need a labelled block
    /// further out.
    fn sequence(&mut self, body: &mut Vec<Stmt>, follow: Option<BlockId>) -> Outcome<Vec<BlockId>> {
        // Each target that a `break` waits for, and the first statement that holds such a `break`.
        let mut waiting: Vec<(BlockId, usize)> = Vec::new();
        let mut rest = std::mem::replace(body, Vec::with_capacity(body.len())).into_iter().peekable();
        while let Some(mut statement) = rest.next() {
            let after = rest.peek().map_or(follow, |next| self.entry(next));
            let position = body.len();
            let unplaced = match statement.form {
                Form::Mark(_) => continue,
                Form::Jump(target) if Some(self.destination(target)) == after => Vec::new(),
                Form::Jump(target) => {
                    let (form, unplaced) = self.jump(self.destination(target));
                    body.push(Stmt { form, ..statement });
                    unplaced.into_iter().collect()
                }
                _ => {
                    let unplaced = self.inside(&mut statement.form, after)?;
                    body.push(statement);
                    unplaced
                }
            };
            for target in unplaced {
                if waiting.iter().all(|other| other.0 != target) {
                    waiting.push((target, position));
                }
            }
            if let Some(index) = waiting.iter().position(|other| Some(other.0) == after) {
                let (target, start) = waiting.swap_remove(index);
                let group = body.split_off(start);
                body.push(Form::Labelled(Label::Before(target), group).into());
                waiting.iter_mut().for_each(|other| other.1 = other.1.min(start));
                self.labels += 1;
            }
            if self.labels + waiting.len() > MOST_LABELS {
                return Err(Refusal::Size);
            }
        }
        Ok(waiting.into_iter().map(|(target, _)| target).collect())
    }

    fn jump(&self, target: BlockId) -> (Form, Option<BlockId>) {
        let mut is_innermost_loop = true;
        for (depth, scope) in self.scopes.iter().rev().enumerate() {
            if scope.after == Some(target) && (depth == 0 || self.returns.get(target) != Some(&true)) {
                return (Form::Break((depth > 0).then_some(scope.label)), None);
            }
            if scope.next_round == Some(target) {
                return (Form::Continue((!is_innermost_loop).then_some(scope.label)), None);
            }
            is_innermost_loop &= scope.next_round.is_none();
        }
        match self.returns.get(target) {
            Some(true) => (Form::Return(None), None),
            _ => (Form::Break(Some(Label::Before(target))), Some(target)),
        }
    }

    fn inside(&mut self, form: &mut Form, after: Option<BlockId>) -> Outcome<Vec<BlockId>> {
        let mut unplaced = Vec::new();
        match form {
            Form::Loop(repeat) => {
                let next_round = Some(self.destination(repeat.next_round));
                self.scopes.push(Scope { label: Label::Loop(repeat.header), after, next_round });
                unplaced = self.sequence(&mut repeat.body, next_round)?;
                self.scopes.pop();
            }
            Form::Switch(block, _, cases) => {
                self.scopes.push(Scope { label: Label::Switch(*block), after, next_round: None });
                for index in 0..cases.len() {
                    // A case that only jumps away is not fallen into: each keeps its own `break`.
                    let next = cases
                        .get(index + 1)
                        .map(|next| next.body.first().and_then(|first| self.entry(first)));
                    let follow = next.map_or(after, |entry| entry.filter(|_| entry != after));
                    unplaced.extend(self.sequence(&mut cases[index].body, follow)?);
                }
                self.scopes.pop();
            }
            Form::Try(body, _, Some(finally)) => {
                unplaced = self.sequence(body, after)?;
                unplaced.extend(self.sequence(&mut finally.body, Some(finally.end))?);
            }
            _ => {
                for body in form.bodies() {
                    unplaced.extend(self.sequence(body, after)?);
                }
            }
        }
        Ok(unplaced)
    }
}
