//! Statements.

use super::expression::Rank;
use super::locals::Scribe;
use crate::decompile::expr::{BOOLEAN, Expr, INT, Id, OBJECT, Var};
use crate::decompile::stmt::{Case, Form, Label, Loop, Stmt};
use crate::{Base, Type};

const COUNTERS: [&str; 4] = ["i", "j", "k", "m"];

impl<'a> Scribe<'a, '_> {
    /// Writes from the opening brace to the closing one.
    pub fn block(&mut self, statements: &[Stmt]) {
        let scope = self.printer.locals.len();
        self.printer.open();
        self.statements(statements);
        self.printer.close();
        self.printer.locals.truncate(scope);
    }

    fn statements(&mut self, statements: &[Stmt]) {
        let mut last_line = None;
        for statement in statements {
            if self.body.constructor_call(statement).is_none() {
                self.declare_local_classes();
            }
            // The author left two lines or more here, for a comment or a pause.
            if last_line
                .zip(statement.line)
                .is_some_and(|(last, line): (u16, u16)| line > last.saturating_add(2))
            {
                self.printer.gap();
            }
            let start = self.printer.out.len();
            self.printer.begin(statement.line);
            self.statement(&statement.form);
            last_line = statement.line.filter(|_| {
                matches!(statement.form, Form::Expr(_) | Form::Declare(..))
                    && !self.printer.out[start..].contains('\n')
            });
            self.printer.end("");
        }
    }

    /// Declares each local class as soon as the variables that it captures are there.
    fn declare_local_classes(&mut self) {
        let is_ready = |captured: &[Var]| captured.iter().all(|&var| !self.locals[var].name.is_empty());
        let ready: Vec<_> = self.local_classes.extract_if(.., |(_, captured)| is_ready(captured)).collect();
        for (class, _) in ready {
            if self.printer.claim(class) {
                self.printer.declaration(class);
            }
        }
    }

    fn statement(&mut self, form: &Form) {
        match *form {
            Form::Expr(_) | Form::Declare(..) => self.simple(form, false),
            Form::Return(None) => self.printer.put("return"),
            Form::Return(Some(value)) => {
                self.printer.put("return ");
                self.converted(value, self.result, Rank::Assignment);
            }
            Form::Throw(value) => {
                self.printer.put("throw ");
                // A cast to `Throwable` would need a `throws` that the method does not have.
                let ty = Some(self.body.exprs[value].ty).filter(|&ty| ty != OBJECT);
                self.converted(
                    value,
                    ty.unwrap_or(Type::plain(Base::Class("java/lang/Throwable"))),
                    Rank::Assignment,
                );
            }
            Form::Break(label) => self.jump("break", label),
            Form::Continue(label) => self.jump("continue", label),
            _ => return self.compound(form),
        }
        self.printer.put(";");
    }

    fn compound(&mut self, form: &Form) {
        let (scope, labels) = (self.printer.locals.len(), self.labels.len());
        match *form {
            Form::If(condition, ref then, ref otherwise) => self.branch(condition, then, otherwise),
            Form::Loop(ref repeat) => self.repeat(repeat),
            Form::Switch(block, value, ref cases) => {
                self.label(Label::Switch(block), "choice", cases.iter().map(|case| &case.body[..]));
                self.switch(value, cases);
            }
            Form::Try(ref body, ref catches, ref finally) => {
                self.printer.put("try");
                self.block(body);
                for catch in catches {
                    self.printer.put(" catch (");
                    self.declare(catch.var, vec!["e".to_owned()]);
                    self.printer.put(")");
                    self.block(&catch.body);
                    self.printer.locals.truncate(scope);
                }
                if let Some(finally) = finally {
                    self.printer.put(" finally");
                    self.block(&finally.body);
                }
            }
            Form::Synchronized(object, ref body) => {
                self.heading("synchronized (", object, self.body.exprs[object].ty);
                self.block(body);
            }
            Form::Labelled(label, ref body) => {
                self.label(label, "block", [&body[..]]);
                match &body[..] {
                    [
                        only @ Stmt {
                            form: Form::Loop(_) | Form::Switch(..) | Form::If(..) | Form::Try(..),
                            ..
                        },
                    ] => self.compound(&only.form),
                    _ => {
                        self.printer.out.pop();
                        self.block(body);
                    }
                }
            }
            _ => {}
        }
        self.printer.locals.truncate(scope);
        self.labels.truncate(labels);
    }

    /// A statement that can stand in the heading of a `for`.
    fn simple(&mut self, form: &Form, is_counter: bool) {
        match *form {
            Form::Declare(var, value) => {
                let ty = self.body.variables[var].ty;
                let stems = if is_counter && ty == INT {
                    COUNTERS.map(str::to_owned).into()
                } else {
                    self.stems(var, value)
                };
                self.declare(var, stems);
                value.into_iter().for_each(|value| self.initialiser(value, ty));
            }
            Form::Expr(id) => self.effect(id),
            _ => {}
        }
    }

    pub fn initialiser(&mut self, value: Id, ty: Type<'a>) {
        self.printer.put(" = ");
        match self.body.exprs[value].expr {
            Expr::ArrayOf(..) if self.body.exprs[value].ty == ty => self.elements(value),
            _ => self.converted(value, ty, Rank::Assignment),
        }
    }

    fn heading(&mut self, opening: &str, value: Id, ty: Type<'a>) {
        self.printer.put(opening);
        self.converted(value, ty, Rank::Assignment);
        self.printer.put(")");
    }

    fn branch(&mut self, condition: Id, then: &[Stmt], otherwise: &[Stmt]) {
        self.heading("if (", condition, BOOLEAN);
        self.block(then);
        match otherwise {
            [] => {}
            [Stmt { form: Form::If(condition, then, otherwise), line }] => {
                // The line is begun again, so that it carries the number of this test.
                self.printer.out.truncate(self.printer.out.rfind('\n').map_or(0, |end| end + 1));
                self.printer.begin(*line);
                self.printer.put("} else ");
                self.branch(*condition, then, otherwise);
            }
            _ => {
                self.printer.put(" else");
                self.block(otherwise);
            }
        }
    }

    fn repeat(&mut self, repeat: &Loop) {
        self.label(Label::Loop(repeat.header), "loop", [&repeat.body[..]]);
        match repeat.condition {
            None => self.printer.put("while (true)"),
            Some(condition) if repeat.tests_last => {
                self.printer.put("do");
                self.block(&repeat.body);
                self.heading(" while (", condition, BOOLEAN);
                return self.printer.put(";");
            }
            Some(condition) if repeat.update.is_empty() => self.heading("while (", condition, BOOLEAN),
            Some(condition) => {
                self.printer.put("for (");
                repeat.init.iter().for_each(|init| self.simple(&init.form, true));
                self.printer.put("; ");
                self.converted(condition, BOOLEAN, Rank::Assignment);
                for (index, &update) in repeat.update.iter().enumerate() {
                    self.printer.put(if index == 0 { "; " } else { ", " });
                    self.effect(update);
                }
                self.printer.put(")");
            }
        }
        self.block(&repeat.body);
    }

    fn switch(&mut self, value: Id, cases: &[Case]) {
        let ty = self.body.exprs[value].ty;
        let fits = ty != BOOLEAN && cases.iter().flat_map(|case| &case.values).all(|&value| ty.holds(value));
        self.printer.put("switch (");
        self.exactly(value, if fits { ty } else { INT }, Rank::Assignment);
        self.printer.put(")");
        self.printer.open();
        for case in cases {
            for &value in &case.values {
                self.printer.begin(None);
                self.printer.put("case ");
                self.integer(value, if fits { ty } else { INT });
                self.printer.end(":");
            }
            if case.is_default {
                self.printer.whole_line("default:");
            }
            self.printer.indent += 1;
            self.statements(&case.body);
            self.printer.indent -= 1;
        }
        self.printer.close();
    }

    /// Writes a label, if anything in `bodies` names it.
    fn label<'s>(&mut self, label: Label, stem: &str, bodies: impl IntoIterator<Item = &'s [Stmt]>) {
        if bodies.into_iter().any(|body| names(body, label)) {
            let name = if self.labels.is_empty() {
                stem.to_owned()
            } else {
                format!("{stem}{}", self.labels.len() + 1)
            };
            self.printer.put(&name);
            self.printer.put(": ");
            self.labels.push((label, name));
        }
    }

    fn jump(&mut self, keyword: &str, label: Option<Label>) {
        self.printer.put(keyword);
        if let Some((_, name)) = self.labels.iter().rfind(|open| Some(open.0) == label) {
            self.printer.put(" ");
            self.printer.put(name);
        }
    }
}

fn names(body: &[Stmt], label: Label) -> bool {
    body.iter().any(|statement| match &statement.form {
        Form::Break(named) | Form::Continue(named) => *named == Some(label),
        Form::If(_, then, otherwise) => names(then, label) || names(otherwise, label),
        Form::Loop(repeat) => names(&repeat.body, label),
        Form::Switch(_, _, cases) => cases.iter().any(|case| names(&case.body, label)),
        Form::Try(body, catches, finally) => {
            let clauses =
                catches.iter().map(|catch| &catch.body).chain(finally.iter().map(|finally| &finally.body));
            clauses.chain([body]).any(|body| names(body, label))
        }
        Form::Synchronized(_, body) | Form::Labelled(_, body) => names(body, label),
        _ => false,
    })
}
