//! Small rewrites towards what a person would write, and the removal of jumps that nothing reaches, which
//! Java refuses.

use super::Outcome;
use super::expr::{Expr, Exprs};
use super::stmt::{Form, Label, Stmt};

pub fn tidy<'a>(body: &mut Vec<Stmt>, exprs: &mut Exprs<'a>, variables: usize) -> Outcome<()> {
    let mut mentions = vec![0; variables];
    for id in exprs.ids() {
        if let Expr::Local(var) = exprs[id].expr {
            mentions[var] += 1;
        }
    }
    Tidier { exprs, mentions, breaks: Vec::new(), cleanups: 0 }.sequence(body)?;
    drop_last_return(body);
    Ok(())
}

/// Drops each `return` after which the method would end anyway.
fn drop_last_return(body: &mut Vec<Stmt>) {
    match body.last_mut().map(|last| &mut last.form) {
        Some(Form::Return(None)) => drop(body.pop()),
        Some(Form::Try(body, catches, _)) => {
            catches.iter_mut().map(|catch| &mut catch.body).chain([body]).for_each(drop_last_return);
        }
        Some(form @ (Form::If(..) | Form::Synchronized(..))) => {
            form.bodies().into_iter().for_each(drop_last_return)
        }
        _ => {}
    }
}

struct Tidier<'a, 'm> {
    exprs: &'m mut Exprs<'a>,
    mentions: Vec<usize>,
    /// The `break`s that have been met and whose statements are still open.
    breaks: Vec<Option<Label>>,
    /// How many of the open statements have a `finally` or a lock.
    cleanups: usize,
}

impl<'a> Tidier<'a, '_> {
    /// Returns whether control can reach the end of `body`.
    fn sequence(&mut self, body: &mut Vec<Stmt>) -> Outcome<bool> {
        let mut completes = true;
        for mut statement in std::mem::replace(body, Vec::with_capacity(body.len())) {
            if !completes && matches!(statement.form, Form::Break(_) | Form::Continue(_) | Form::Return(None))
            {
                continue;
            }
            completes = self.statement(&mut statement.form)?;
            self.append(body, statement)?;
        }
        Ok(completes)
    }

    fn statement(&mut self, form: &mut Form) -> Outcome<bool> {
        let outer_breaks = self.breaks.len();
        let mut ends = Vec::new();
        let has_cleanup = matches!(form, Form::Try(_, _, Some(_)) | Form::Synchronized(..));
        self.cleanups += usize::from(has_cleanup);
        for body in form.bodies() {
            ends.push(self.sequence(body)?);
        }
        self.cleanups -= usize::from(has_cleanup);
        let mut is_broken = |label: Label, takes_plain: bool| {
            let is_own = |other: &mut Option<Label>| other.map_or(takes_plain, |other| other == label);
            self.breaks.extract_if(outer_breaks.., is_own).count() > 0
        };
        Ok(match form {
            Form::Break(label) => {
                self.breaks.push(*label);
                false
            }
            Form::Return(_) | Form::Throw(_) | Form::Continue(_) => false,
            Form::Loop(repeat) => is_broken(Label::Loop(repeat.header), true) || repeat.condition.is_some(),
            Form::Switch(block, _, cases) => {
                is_broken(Label::Switch(*block), true)
                    || ends.last() != Some(&false)
                    || cases.iter().all(|case| !case.is_default)
            }
            Form::Labelled(label, _) => is_broken(*label, false) || ends[0],
            Form::Try(_, _, Some(_)) => ends[0] && ends[1],
            _ => ends.is_empty() || ends.contains(&true),
        })
    }

    fn append(&mut self, body: &mut Vec<Stmt>, mut statement: Stmt) -> Outcome<()> {
        match &mut statement.form {
            Form::If(condition, then, otherwise) if then.is_empty() && !otherwise.is_empty() => {
                *condition = self.exprs.not(*condition)?;
                std::mem::swap(then, otherwise);
            }
            Form::Try(inner, catches, Some(_)) => {
                if let [Stmt { form: Form::Try(innermost, clauses, None), .. }] = &mut inner[..] {
                    *catches = std::mem::take(clauses);
                    *inner = std::mem::take(innermost);
                }
            }
            // The variable in which a result waited for a cleanup.
            Form::Return(Some(result)) if self.cleanups > 0 => {
                if let Some(&Stmt { form: Form::Expr(before), line }) = body.last()
                    && let Expr::Assign(target, None, value) = self.exprs[before].expr
                    && let Expr::Local(var) = self.exprs[target].expr
                    && self.exprs[*result].expr == Expr::Local(var)
                    && self.mentions[var] == 2
                {
                    (*result, statement.line) = (value, line);
                    body.pop();
                }
            }
            _ => {}
        }
        body.push(statement);
        Ok(())
    }
}
