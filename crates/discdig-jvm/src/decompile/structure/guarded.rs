//! `try` and `synchronized`.

use rustc_hash::FxHashSet;

use super::layout::Region;
use super::{Builder, Place, Run};
use crate::decompile::expr::{Expr, Id};
use crate::decompile::flow::Role;
use crate::decompile::lift::{Cleanup, Exit};
use crate::decompile::stmt::{Catch, Finally, Form, Stmt};
use crate::decompile::{Outcome, Refusal};

impl<'a> Builder<'a, '_> {
    /// Takes the outermost `try` that begins at `place`, unless a loop that begins there too is around it.
    pub(super) fn region_at(&mut self, place: Place, latch: Option<Place>) -> Outcome<Option<Region>> {
        let candidates = self.layout.regions.iter().enumerate().filter(|(_, region)| region.start == place);
        let Some((index, region)) = candidates.max_by_key(|(_, region)| region.handlers[0]) else {
            return Ok(None);
        };
        if let Some(latch) = latch {
            let is_loop_outside = match self.flow.guards[region.guards[0]].role {
                Role::Finally(subroutine) => {
                    let inside = self.armed(place, Cleanup::Subroutine(subroutine));
                    let mut latches = self.layout.sources[place].iter().filter(|&&source| source >= place);
                    let stays = |source: &Place| {
                        inside.contains(source) && !matches!(self.exit_at(*source), Exit::Leave(..))
                    };
                    match (latches.clone().all(stays), latches.any(stays)) {
                        (false, true) => return Err(Refusal::Handlers),
                        (all, _) => !all,
                    }
                }
                _ => latch >= region.handlers[0],
            };
            if is_loop_outside {
                return Ok(None);
            }
        }
        Ok(Some(self.layout.regions.swap_remove(index)))
    }

    pub(super) fn guarded(&mut self, region: Region, run: Run, out: &mut Vec<Stmt>) -> Outcome<Place> {
        let last_guard = &self.flow.guards[region.guards[region.guards.len() - 1]];
        let last_clause = self.layout.place[last_guard.entry().ok_or(Refusal::Handlers)?];
        if !region.handlers.is_sorted() || last_clause >= run.end || region.handlers[0] <= run.start {
            return Err(Refusal::Handlers);
        }
        let end = self.layout.extent(last_clause, run.end).max(last_clause + 1);
        let follow = self.after(end, run);
        let body = Run { start: run.start, end: region.handlers[0], follow };
        if let Role::Finally(subroutine) = last_guard.role {
            if last_clause != body.end + 1 {
                return Err(Refusal::Handlers);
            }
            self.confirm_cleanup(body, Cleanup::Subroutine(subroutine))?;
            self.confirm_results(body, last_clause..end)?;
            let body = self.under_guards(&region, body)?;
            self.clause_ends.push(last_guard.handler);
            let clause = self.sequence(Run { start: last_clause, end, follow: last_guard.handler })?;
            self.clause_ends.pop();
            out.push(
                Form::Try(body, Vec::new(), Some(Finally { end: last_guard.handler, body: clause })).into(),
            );
            return Ok(end);
        }
        let (body, mut catches) = (self.under_guards(&region, body)?, Vec::new());
        for (index, &start) in region.handlers.iter().enumerate() {
            let var = self.blocks[self.layout.order[start]].caught.take().ok_or(Refusal::Handlers)?;
            let end = region.handlers.get(index + 1).copied().unwrap_or(end);
            catches.push(Catch { var, body: self.sequence(Run { start, end, follow })? });
        }
        out.push(Form::Try(body, catches, None).into());
        Ok(end)
    }

    pub(super) fn synchronized(
        &mut self,
        object: Id,
        slot: u16,
        run: Run,
        out: &mut Vec<Stmt>,
    ) -> Outcome<Place> {
        let is_own = |region: &Region| {
            region.start == run.start + 1 && self.flow.guards[region.guards[0]].role == Role::Unlock(slot)
        };
        let index = self.layout.regions.iter().position(is_own).ok_or(Refusal::Handlers)?;
        let region = self.layout.regions.swap_remove(index);
        let end = region.handlers[0] + 1;
        if end > run.end {
            return Err(Refusal::Handlers);
        }
        let body = Run { start: region.start, end: end - 1, follow: self.after(end, run) };
        self.confirm_cleanup(body, Cleanup::Unlock(slot))?;
        let body = self.under_guards(&region, body)?;
        out.push(self.at(run.start, Form::Synchronized(object, body)));
        Ok(end)
    }

    fn under_guards(&mut self, region: &Region, body: Run) -> Outcome<Vec<Stmt>> {
        self.guards.extend(region.guards.iter().rev());
        let statements = self.sequence(body);
        self.guards.truncate(self.guards.len().saturating_sub(region.guards.len()));
        statements
    }

    /// The places that control can reach from `start` while `cleanup` is still to be run.
    fn armed(&self, start: Place, cleanup: Cleanup) -> FxHashSet<Place> {
        let (mut armed, mut pending) = (FxHashSet::default(), vec![start]);
        let own = self.flow.guards.iter().position(|guard| match (guard.role, cleanup) {
            (Role::Finally(a), Cleanup::Subroutine(b)) => a == b,
            _ => false,
        });
        while let Some(place) = pending.pop() {
            if !armed.insert(place) {
                continue;
            }
            match self.exit_at(place) {
                Exit::Leave(run, _) if *run == cleanup => {}
                exit => pending.extend(exit.targets().filter_map(|target| self.layout.place.get(target))),
            }
            let inner = self.layout.regions.iter().filter(|region| region.start == place);
            let is_within = |region: &&Region| {
                place != start
                    || own.is_none_or(|own| {
                        region.handlers[0] < self.layout.place[self.flow.guards[own].handler]
                    })
            };
            let entries = inner
                .filter(is_within)
                .flat_map(|region| &region.guards)
                .filter_map(|&guard| self.flow.guards[guard].entry());
            pending.extend(entries.map(|entry| self.layout.place[entry]));
        }
        armed
    }

    /// The code reads a result after the `clause` has run, and the source before, so that must not set it.
    fn confirm_results(&self, body: Run, clause: std::ops::Range<Place>) -> Outcome<()> {
        let (mut set, mut roots) = (Vec::new(), Vec::new());
        for block in clause.map(|place| &self.blocks[self.layout.order[place]]) {
            block
                .statements
                .iter()
                .for_each(|statement| statement.form.expressions(&mut |id| roots.push(id)));
            roots.extend(block.exit.operand());
        }
        for root in roots {
            self.exprs.walk(root, &mut |expr| {
                if let Expr::Assign(target, ..) | Expr::Step(target, _) = *expr {
                    set.push(&self.exprs[target].expr);
                }
            });
        }
        let is_changed = |place| matches!(*self.exit_at(place), Exit::Return(Some(result)) if set.contains(&&self.exprs[result].expr));
        if (body.start..body.end).any(is_changed) { Err(Refusal::Handlers) } else { Ok(()) }
    }

    /// Confirms that the code runs `cleanup` as the statement would: once on each way out of `body`, with
    /// nothing but a jump or a return between that and the way out.
    fn confirm_cleanup(&self, body: Run, cleanup: Cleanup) -> Outcome<()> {
        let armed = self.armed(body.start, cleanup);
        let is_idle = |place: Place| {
            let block = &self.blocks[self.layout.order[place]];
            let is_plain = |value: Id| {
                self.exprs[value].expr.is_constant() || matches!(self.exprs[value].expr, Expr::Local(_))
            };
            block.statements.is_empty()
                && match block.exit {
                    Exit::Goto(_) | Exit::Leave(..) | Exit::Gone | Exit::Ret => true,
                    Exit::Return(value) => value.is_none_or(is_plain),
                    _ => false,
                }
        };
        let inside = body.start..body.end;
        let is_cleanup = |place: Place| matches!(self.exit_at(place), Exit::Leave(run, _) if *run == cleanup);
        let stays_armed = |source: &Place| {
            armed.contains(source) && !is_cleanup(*source) || *self.exit_at(*source) == Exit::Gone
        };
        let is_sound =
            inside.clone().all(|place| armed.contains(&place) || is_idle(place) && !is_cleanup(place))
                && armed.iter().all(|&place| {
                    let is_handler = self.blocks[self.layout.order[place]].caught.is_some();
                    (inside.contains(&place) || is_idle(place))
                        && !matches!(self.exit_at(place), Exit::Return(_))
                        && (place == body.start
                            || is_handler
                            || self.layout.sources[place].iter().all(stays_armed))
                });
        if is_sound { Ok(()) } else { Err(Refusal::Handlers) }
    }
}
