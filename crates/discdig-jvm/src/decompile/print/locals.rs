//! The writer of one method, and the names that it gives to variables.

use super::{Printer, identifier};
use crate::decompile::Body;
use crate::decompile::expr::{Expr, Exprs, Id, Var};
use crate::decompile::members::{Hidden, hidden_parameters};
use crate::decompile::stmt::Label;
use crate::decompile::variables::Variable;
use crate::{Base, Class, Signature, Type};

/// Past this many names of one stem, a variable is named by its index.
const MOST_NAMESAKES: usize = 200;

pub struct Scribe<'a, 'p> {
    pub printer: &'p mut Printer<'a>,
    pub body: &'p Body<'a>,
    /// What the method returns.
    pub result: Type<'a>,
    pub locals: Vec<Local<'a>>,
    /// The labels that are open, and their names.
    pub labels: Vec<(Label, String)>,
    /// The local classes that it creates and has yet to declare, with the variables that each captures.
    pub local_classes: Vec<(&'a Class, Vec<Var>)>,
}

#[derive(Clone, Default)]
pub struct Local<'a> {
    /// Empty until it is declared.
    pub name: String,
    /// The name that the class file gives it.
    stated: Option<&'a str>,
    is_captured: bool,
    /// It is the parameter that brings the outer object.
    pub is_outer: bool,
}

impl<'a> Body<'a> {
    /// The body of a method that has none.
    pub fn of_parameters(signature: Signature<'a>) -> Self {
        let variables = signature
            .parameters()
            .map(|ty| Variable { ty, is_typed: true, name: None, is_mixed: false })
            .collect();
        Self { exprs: Exprs::default(), variables, statements: Vec::new() }
    }
}

impl<'a, 'p> Scribe<'a, 'p> {
    pub fn new(printer: &'p mut Printer<'a>, body: &'p Body<'a>, result: Type<'a>) -> Self {
        let locals = body
            .variables
            .iter()
            .map(|variable| Local { stated: variable.name, ..Local::default() })
            .collect();
        Self { printer, body, result, locals, labels: Vec::new(), local_classes: Vec::new() }
    }

    /// Names the parameters that the source did not have, and the variables that local classes capture.
    pub fn hide_parameters(&mut self, hidden: &[Option<Hidden<'a>>]) {
        let class = self.printer.classes.last().map_or("", |class| &class.name);
        for (index, (local, hidden)) in self.locals.iter_mut().zip(hidden).enumerate() {
            match hidden {
                Some(Hidden::Passed) => {
                    local.name = self.printer.passed.remove(&(class, index)).unwrap_or_default()
                }
                Some(Hidden::Outer) => local.is_outer = true,
                Some(Hidden::Captured(name)) => local.name = identifier(name).into(),
                None => {}
            }
        }
        let (library, exprs) = (self.printer.library, &self.body.exprs);
        for id in exprs.ids() {
            let Expr::New(constructor, ref arguments) = exprs[id].expr else { continue };
            let Some(class) = library.class(constructor.class).filter(|class| library.is_local(&class.name))
            else {
                continue;
            };
            let mut captured = Vec::new();
            for (&argument, hidden) in arguments.iter().zip(hidden_parameters(library, constructor)) {
                let Expr::Local(var) = exprs[argument].expr else { continue };
                match hidden {
                    Some(Hidden::Captured(name)) => self.locals[var].stated = Some(name),
                    Some(Hidden::Passed) => {}
                    _ => continue,
                }
                self.locals[var].is_captured = true;
                captured.push(var);
            }
            if class.nesting().is_some_and(|row| row.name.is_some()) {
                self.local_classes.push((class, captured));
            }
        }
    }

    pub fn parameters(&mut self, vars: impl Iterator<Item = Var>) {
        self.printer.put("(");
        for (index, var) in vars.enumerate() {
            self.printer.put(if index > 0 { ", " } else { "" });
            self.declare(var, self.stems(var, None));
        }
        self.printer.put(")");
    }

    /// Writes the type of `var` and a name for it, which comes into scope.
    pub fn declare(&mut self, var: Var, stems: Vec<String>) {
        let is_free = |name: &String| {
            let is_stated = self.locals.iter().any(|local| local.stated == Some(name));
            !is_stated
                && !self.printer.locals.contains(name)
                && !self.printer.field_names.contains(&**name)
                && identifier(name) == **name
        };
        let stated = self.locals[var].stated.map(|name| identifier(name).into_owned());
        let is_crowded = self.printer.locals.len() > MOST_NAMESAKES * 4;
        let stem = stems.first().cloned().unwrap_or_default();
        let numbered = (2..MOST_NAMESAKES).map(|number| format!("{stem}{number}"));
        let is_own = |name: &String| {
            self.locals.iter().all(|local| local.name != *name) || !self.printer.locals.contains(name)
        };
        let name = if is_crowded {
            None
        } else {
            stated.filter(is_own).or_else(|| stems.into_iter().chain(numbered).find(is_free))
        };
        let name = name.unwrap_or_else(|| format!("{stem}${var}"));
        self.printer.put(if self.locals[var].is_captured { "final " } else { "" });
        self.printer.put_type(self.body.variables[var].ty);
        self.printer.put(" ");
        self.printer.put(&name);
        self.printer.locals.push(name.clone());
        self.locals[var].name = name;
    }

    /// Names that would suit `var`, best first, given its first `value`.
    pub fn stems(&self, var: Var, value: Option<Id>) -> Vec<String> {
        let ty = self.body.variables[var].ty;
        let noun = match ty.base {
            Base::Boolean => "flag".to_owned(),
            Base::Char if ty.dimensions == 0 => "c".to_owned(),
            Base::Byte if ty.dimensions == 0 => "b".to_owned(),
            Base::Float | Base::Double if ty.dimensions == 0 => "f".to_owned(),
            Base::Class("java/lang/String") => "text".to_owned(),
            Base::Class(name) if name.ends_with("Exception") && ty.dimensions == 0 => "e".to_owned(),
            Base::Class(name) => lower_camel(self.printer.imports.short(name)),
            _ if ty.dimensions == 0 => "n".to_owned(),
            primitive => primitive.name().to_owned(),
        };
        let by_type = if ty.dimensions > 0 { noun + "s" } else { noun };
        value
            .and_then(|value| self.noun_of(value))
            .filter(|noun| identifier(noun) == **noun)
            .into_iter()
            .chain([by_type])
            .collect()
    }

    /// What `value` is, if the method that gives it says so.
    fn noun_of(&self, value: Id) -> Option<String> {
        match self.body.exprs[value].expr {
            Expr::Cast(inner) => self.noun_of(inner),
            Expr::Length(_) => Some("length".to_owned()),
            Expr::Call { method, .. } if matches!(method.name, "size" | "length") => {
                Some(method.name.to_owned())
            }
            Expr::Call { method, .. } => {
                let noun = ["get", "create", "read", "next"]
                    .iter()
                    .find_map(|verb| method.name.strip_prefix(verb))?;
                noun.starts_with(char::is_uppercase).then(|| lower_camel(noun))
            }
            _ => None,
        }
    }
}

/// `MAPUnit` gives `mapUnit`.
fn lower_camel(name: &str) -> String {
    let capitals = name.bytes().take_while(u8::is_ascii_uppercase).count();
    let begins_word = capitals > 1 && name.as_bytes().get(capitals).is_some_and(u8::is_ascii_lowercase);
    let (head, tail) = name.split_at(capitals - usize::from(begins_word));
    match identifier(&(head.to_ascii_lowercase() + tail)) {
        lowered if capitals == 0 || lowered.contains('$') => "object".to_owned(),
        lowered => lowered.into_owned(),
    }
}
