//! `while`, `for` and `do`.

use super::{Builder, Place, Run};
use crate::decompile::expr::{Expr, Id};
use crate::decompile::flow::BlockId;
use crate::decompile::lift::Exit;
use crate::decompile::stmt::{Form, Loop, Stmt};
use crate::decompile::{Outcome, Refusal};

impl<'a> Builder<'a, '_> {
    /// Adds the loop that begins `run`, whose last jump back is at `latch`.
    pub(super) fn repeat(&mut self, latch: Place, run: Run, out: &mut Vec<Stmt>) -> Outcome<Place> {
        let (top, header) = (run.start, self.layout.order[run.start]);
        self.is_looping[top] = true;
        let end = self.end_of_loop(latch, run)?;
        let (init, update, body) = Default::default();
        let mut repeat =
            Loop { header, next_round: header, init, condition: None, tests_last: false, update, body };
        let (mut body, mut exit, mut line) = (Run { start: top, end, follow: header }, None, None);
        let is_inside = |target: BlockId| (top..end).contains(&self.layout.place[target]);
        let last = self.layout.order[end - 1];
        let has_one_latch = self.layout.sources[top].iter().filter(|&&source| source >= top).eq([&(end - 1)]);
        let is_bare = |id: BlockId| self.confirm_guards(id).is_ok() && self.is_unguarded(id, header);

        if let Exit::If(condition, then, otherwise) = self.blocks[header].exit
            && self.blocks[header].statements.is_empty()
            && is_inside(then) != is_inside(otherwise)
            && is_bare(header)
        {
            let (first, outside) = if is_inside(then) { (then, otherwise) } else { (otherwise, then) };
            let may_update = has_one_latch && end - top > 1 && is_bare(last);
            repeat.condition = Some(if first == then { condition } else { self.exprs.not(condition)? });
            repeat.body.push(Form::Jump(first).into());
            (body.start, exit, line) = (top + 1, Some(outside), self.blocks[header].line);
            if may_update && self.blocks[last].exit == Exit::Goto(header) {
                repeat.update = self.take_update(last, condition, line);
            }
        } else if let Exit::If(condition, then, otherwise) = self.blocks[last].exit
            && has_one_latch
            && is_inside(then) != is_inside(otherwise)
            && is_bare(last)
        {
            repeat.condition = Some(if then == header { condition } else { self.exprs.not(condition)? });
            (repeat.tests_last, exit) = (true, Some(if then == header { otherwise } else { then }));
        }
        if repeat.tests_last || !repeat.update.is_empty() {
            // What has been taken out of the last block is now a place of its own.
            repeat.next_round = self.destination.len();
            self.destination.push(repeat.next_round);
            self.blocks[last].exit = Exit::Goto(repeat.next_round);
            if self.blocks[last].statements.is_empty() {
                self.destination[repeat.next_round] = last;
            }
            body.follow = repeat.next_round;
        }
        repeat.body.append(&mut self.sequence(body)?);
        out.push(Stmt { form: Form::Loop(Box::new(repeat)), line });
        out.extend(exit.map(|exit| Form::Jump(exit).into()));
        Ok(end)
    }

    /// The place after the loop: past its last jump back, and past whatever begins inside it.
    fn end_of_loop(&self, latch: Place, run: Run) -> Outcome<Place> {
        let (mut end, mut place) = (latch + 1, run.start);
        while place < end && end <= run.end {
            let last_handler = self
                .layout
                .regions
                .iter()
                .filter(|region| region.start == place)
                .flat_map(|region| &region.handlers)
                .max();
            let reach = if place == run.start {
                last_handler.map_or(place, |_| self.layout.reach[place])
            } else {
                self.layout.reach[place]
            };
            if reach >= end {
                end = self.layout.extent(reach, run.end).max(reach + 1);
            }
            place += 1;
        }
        if end > run.end {
            return Err(Refusal::Flow);
        }
        // The body may end with statements that never come round again.
        let exit = self
            .exit_at(run.start)
            .targets()
            .find(|&target| !(run.start..end).contains(&self.layout.place[target]));
        let limit = match exit {
            Some(exit) if matches!(self.exit_at(run.start), Exit::If(..)) => match self.layout.place[exit] {
                place if (end..=run.end).contains(&place) => place,
                _ => run.end,
            },
            _ => end,
        };
        Ok(self.layout.extent(run.start, limit).max(end))
    }

    /// Whether no `try` inside the loop at `header` has the block `id` in its body or as a clause.
    fn is_unguarded(&self, id: BlockId, header: BlockId) -> bool {
        let (top, place) = (self.layout.place[header], self.layout.place[id]);
        let is_inside = |start: Place| (top..=place).contains(&start);
        self.layout
            .regions
            .iter()
            .all(|region| !is_inside(region.start) || region.handlers.iter().all(|&handler| handler < place))
    }

    /// Takes from the end of the block `last` what the `for` had between its second semicolon and its body.
    fn take_update(&mut self, last: BlockId, condition: Id, line: Option<u16>) -> Vec<Id> {
        let statements = &mut self.blocks[last].statements;
        let is_one_line = statements.first().is_some_and(|first| first.line == line) && statements.len() > 2;
        let mut update = Vec::new();
        while let Some(&Stmt { form: Form::Expr(id), line: own_line }) = statements.last()
            && let Expr::Assign(target, ..) | Expr::Step(target, _) = self.exprs[id].expr
        {
            let counter = &self.exprs[target].expr;
            let is_tested =
                matches!(counter, Expr::Local(_)) && self.exprs.contains(condition, |expr| expr == counter);
            let is_in_header = line.is_some() && own_line <= line && !is_one_line;
            if !(is_in_header || is_tested && update.is_empty()) {
                break;
            }
            update.insert(0, id);
            statements.pop();
        }
        update
    }
}
