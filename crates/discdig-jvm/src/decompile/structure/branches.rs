//! `if` and `switch`.

use std::collections::BTreeMap;

use super::{Builder, Place, Run};
use crate::decompile::Outcome;
use crate::decompile::expr::Id;
use crate::decompile::flow::BlockId;
use crate::decompile::lift::Exit;
use crate::decompile::stmt::{Case, Form, Stmt};

impl<'a> Builder<'a, '_> {
    pub(super) fn branch(
        &mut self,
        condition: Id,
        targets: [BlockId; 2],
        run: Run,
        out: &mut Vec<Stmt>,
    ) -> Outcome<Place> {
        let (here, next) = (run.start, run.start + 1);
        let is_then_next = self.layout.place[targets[0]] == next;
        let [near, far] = if is_then_next { targets } else { [targets[1], targets[0]] };
        let far_place = self.layout.place[far];
        let is_ahead = (next..=run.end).contains(&far_place);
        let can_nest =
            self.layout.place[near] == next && next < run.end && self.layout.follows_only(next, here);
        let middle = match can_nest {
            true if is_ahead => self.layout.extent(next, far_place),
            true if self.is_same(far, run.follow) => self.layout.extent(next, run.end),
            _ => next,
        };
        if middle == next {
            let condition = if is_then_next { self.exprs.not(condition)? } else { condition };
            out.push(self.at(here, Form::If(condition, vec![Form::Jump(far).into()], Vec::new())));
            out.push(Form::Jump(near).into());
            return Ok(next);
        }
        let mut end = middle;
        if middle == far_place && middle < run.end && self.layout.follows_only(middle, here) {
            let longest = self.layout.extent(middle, run.end);
            // Without a jump over it, what follows is no `else`: the first arm returns or breaks.
            if self.leads_to(next..middle, self.after(longest, run)) {
                end = longest;
            }
        }
        let follow = self.after(end, run);
        let then = self.sequence(Run { start: next, end: middle, follow })?;
        let otherwise = if end > middle {
            self.sequence(Run { start: middle, end, follow })?
        } else {
            vec![Form::Jump(far).into()]
        };
        let condition = if is_then_next { condition } else { self.exprs.not(condition)? };
        out.push(self.at(here, Form::If(condition, then, otherwise)));
        Ok(end)
    }

    pub(super) fn switch(
        &mut self,
        value: Id,
        table: &[(i32, BlockId)],
        default: BlockId,
        run: Run,
        out: &mut Vec<Stmt>,
    ) -> Outcome<Place> {
        let here = run.start;
        let mut targets: BTreeMap<Place, Vec<i32>> =
            BTreeMap::from([(self.layout.place[default], Vec::new())]);
        for &(value, target) in table.iter().filter(|case| case.1 != default) {
            targets.entry(self.layout.place[target]).or_default().push(value);
        }
        let limit = self.layout.extent(here, run.end).max(here + 1);
        let last = targets.range(here + 1..limit).next_back().map(|(&place, _)| place);
        let end = last.map_or(here + 1, |last| {
            self.end_of_switch(here, last, default, Run { end: run.end, start: limit, ..run })
        });
        let follow = self.after(end, run);

        let mut cases = Vec::new();
        let starts: Vec<_> = targets.range(here + 1..end).map(|(&place, _)| place).chain([end]).collect();
        for bounds in starts.windows(2) {
            let values = targets.remove(&bounds[0]).unwrap_or_default();
            let is_default = self.layout.order[bounds[0]] == default;
            cases.push(Case {
                values,
                is_default,
                body: self.case(bounds[0], bounds[1], self.after(bounds[1], run))?,
            });
        }
        for (place, values) in targets {
            let (target, is_default) = (self.layout.order[place], self.layout.order[place] == default);
            if !is_default || !self.is_same(target, follow) {
                cases.push(Case { values, is_default, body: vec![Form::Jump(target).into()] });
            }
        }
        if starts[0] != here + 1 {
            return Err(crate::decompile::Refusal::Flow);
        }
        out.push(self.at(here, Form::Switch(self.layout.order[here], value, cases)));
        // A value with no case goes on after the switch, so that must be where the default was.
        out.push(Form::Jump(follow).into());
        Ok(end)
    }

    /// Whether the `last` target of the switch at `here` is its last case or what follows it. `rest` begins
    /// where other code comes in.
    fn end_of_switch(&self, here: Place, last: Place, default: BlockId, rest: Run) -> Place {
        let longest = self.layout.extent(last, rest.start);
        let is_broken_to = self.layout.sources[last].iter().any(|&source| source > here && source + 1 < last);
        let onward =
            if let Exit::Goto(target) = *self.exit_at(longest.max(1) - 1) { Some(target) } else { None };
        let mut exits = onward.into_iter().chain([self.after(longest, rest)]);
        let is_passed = exits
            .any(|exit| !self.is_same(exit, self.layout.order[last]) && self.leads_to(here + 1..last, exit));
        let is_default = self.layout.order[last] == default;
        let is_case = if is_broken_to {
            is_passed && self.is_only_fallen_into(here, last)
        } else {
            is_passed || !is_default
        };
        if is_case { longest } else { last }
    }

    /// Whether only the case before `last` leads to it.
    fn is_only_fallen_into(&self, here: Place, last: Place) -> bool {
        let previous =
            (here + 1..last).rfind(|&place| self.layout.sources[place].contains(&here)).unwrap_or(here);
        self.layout.sources[last].iter().all(|&source| source == here || source >= previous)
    }

    /// Compilers send the ends of a case's branches straight to where its `break` goes.
    fn case(&mut self, start: Place, end: Place, next_case: BlockId) -> Outcome<Vec<Stmt>> {
        let follow = if let Exit::Goto(target) = *self.exit_at(end - 1) { target } else { next_case };
        let is_outward = !self.layout.place.get(follow).is_some_and(|place| (start..end).contains(place));
        let follow = if is_outward { follow } else { next_case };
        let mut body = self.sequence(Run { start, end, follow })?;
        body.push(Form::Jump(follow).into());
        Ok(body)
    }
}
