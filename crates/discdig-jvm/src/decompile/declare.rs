//! Each variable is declared in the innermost block that holds all its uses, as late as it can be.

use super::expr::{Expr, Exprs, Id, Var};
use super::stmt::{Form, Stmt};

struct Declarer<'a, 'm> {
    exprs: &'m Exprs<'a>,
    /// For each variable that needs a declaration, the numbers of the first and last statements that mention it.
    spans: Vec<Option<(usize, usize)>>,
    /// For each statement, the number after those of all the statements inside it.
    ends: Vec<usize>,
}

/// Declares the variables from `first_local` on.
pub fn declare<'a>(body: &mut Vec<Stmt>, exprs: &Exprs<'a>, first_local: Var, variables: usize) {
    if first_local == variables {
        return;
    }
    let mut declarer = Declarer { exprs, spans: vec![None; variables], ends: Vec::new() };
    declarer.measure(body);
    let locals = (first_local..variables).filter_map(|var| Some((declarer.spans[var]?, var)));
    let mut locals: Vec<_> = locals.collect();
    locals.sort_unstable();
    declarer.place(body, 0, &locals);
}

type Local = ((usize, usize), Var);

impl<'a> Declarer<'a, '_> {
    fn measure(&mut self, body: &mut [Stmt]) {
        for statement in body {
            let number = self.ends.len();
            self.ends.push(number);
            statement.form.expressions(&mut |id| {
                self.exprs.walk(id, &mut |expr| {
                    if let Expr::Local(var) = *expr {
                        self.spans[var].get_or_insert((number, number)).1 = number;
                    }
                });
            });
            statement.form.bodies().into_iter().for_each(|body| self.measure(body));
            if let Form::Try(_, catches, _) = &statement.form {
                catches.iter().for_each(|catch| self.spans[catch.var] = None);
            }
            self.ends[number] = self.ends.len();
        }
    }

    /// The number after the statements of `body`, whose first has the number `first`.
    fn end_of(&self, body: &[Stmt], first: usize) -> usize {
        body.iter().fold(first, |number, _| self.ends[number])
    }

    /// Declares `locals`, which are mentioned only in `body` and are in the order of their first mention.
    fn place(&self, body: &mut Vec<Stmt>, mut number: usize, mut locals: &[Local]) {
        if locals.is_empty() {
            return;
        }
        // The variable that the statement before declared, and the number of its last mention.
        let mut just_declared = None;
        for mut statement in std::mem::take(body) {
            let end = self.ends[number];
            let own;
            (own, locals) = locals.split_at(locals.partition_point(|local| local.0.0 < end));
            let (mut own, mut first) = (own.to_vec(), number + 1);
            for inner in statement.form.bodies() {
                let after = self.end_of(inner, first);
                let within: Vec<_> =
                    own.extract_if(.., |local| local.0.0 >= first && local.0.1 < after).collect();
                self.place(inner, first, &within);
                first = after;
            }
            if let Form::Loop(repeat) = &mut statement.form
                && let Some(var) = self.assigned(body.last())
                && repeat.update.iter().any(|&id| self.exprs.contains(id, |expr| *expr == Expr::Local(var)))
                && own.is_empty()
                && just_declared.is_none_or(|last| last < end)
            {
                repeat.init.extend(body.pop());
            }
            just_declared = None;
            for ((_, last), var) in own {
                match self.first_value(&statement.form, var) {
                    Some(value) => {
                        (statement.form, just_declared) = (Form::Declare(var, Some(value)), Some(last))
                    }
                    None => body.push(Form::Declare(var, None).into()),
                }
            }
            body.push(statement);
            number = end;
        }
    }

    /// The variable that `statement` only sets.
    fn assigned(&self, statement: Option<&Stmt>) -> Option<Var> {
        match statement?.form {
            Form::Declare(var, Some(_)) => Some(var),
            Form::Expr(id) => match self.exprs[id].expr {
                Expr::Assign(target, None, _) => match self.exprs[target].expr {
                    Expr::Local(var) => Some(var),
                    _ => None,
                },
                _ => None,
            },
            _ => None,
        }
    }

    fn first_value(&self, form: &Form, var: Var) -> Option<Id> {
        let Form::Expr(id) = *form else { return None };
        let Expr::Assign(target, None, value) = self.exprs[id].expr else { return None };
        (self.exprs[target].expr == Expr::Local(var)).then_some(value)
    }
}
