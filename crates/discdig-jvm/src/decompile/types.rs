//! The types of variables, from what is stored in them and what is asked of them. The printer converts wherever
//! a type is not the one that is needed, so a poor choice here costs a cast and never the meaning.

use super::expr::{BOOLEAN, Expr, Exprs, INT, Id, NULL, OBJECT};
use super::library::Library;
use super::lift::{Exit, Lifted};
use super::variables::Variable;
use crate::{Arithmetic, Base, Comparison, Kind, Type};

/// Enough for a type to pass down any chain of copies that a person writes.
const ROUNDS: usize = 8;

/// What one round learns of a variable.
#[derive(Clone, Copy, Default)]
struct Evidence<'a> {
    /// The type that takes all that is stored, leaving constants aside.
    stored: Option<Type<'a>>,
    /// Classes with no common ancestor in sight are stored.
    is_unrelated: bool,
    /// More than one type is stored.
    is_varied: bool,
    /// The least and the greatest constant that is stored.
    constants: Option<(i32, i32)>,
    /// The narrowest type that it is used as.
    wanted: Option<Type<'a>>,
    is_number: bool,
    is_tested: bool,
}

struct Inference<'a, 'm> {
    library: &'a Library,
    exprs: &'m Exprs<'a>,
    evidence: Vec<Evidence<'a>>,
}

pub fn infer<'a>(
    library: &'a Library,
    exprs: &mut Exprs<'a>,
    variables: &mut [Variable<'a>],
    blocks: &[Lifted],
    result: Type<'a>,
) {
    retype(library, exprs, variables);
    let is_open = |variable: &Variable<'_>| {
        !variable.is_typed && matches!(variable.ty.kind(), Kind::Int | Kind::Reference)
    };
    for _ in 0..if variables.iter().any(is_open) { ROUNDS } else { 0 } {
        let mut inference =
            Inference { library, exprs, evidence: vec![Evidence::default(); variables.len()] };
        exprs.ids().for_each(|id| inference.observe(id));
        for block in blocks {
            match block.exit {
                Exit::Return(Some(value)) => inference.want(value, result),
                Exit::Throw(value) => {
                    inference.want(value, Type::plain(Base::Class("java/lang/RuntimeException")))
                }
                Exit::Switch(value, ..) => inference.want(value, INT),
                _ => {}
            }
        }
        let mut has_changed = false;
        for (variable, evidence) in
            variables.iter_mut().zip(inference.evidence).filter(|(variable, _)| is_open(variable))
        {
            let ty = if variable.ty.is_reference() { evidence.reference() } else { evidence.integer() };
            variable.is_mixed = evidence.is_varied && ty.is_reference();
            has_changed |= std::mem::replace(&mut variable.ty, ty) != ty;
        }
        if !has_changed {
            break;
        }
        retype(library, exprs, variables);
    }
    if variables.iter().any(|variable| variable.ty == NULL) {
        variables.iter_mut().filter(|variable| variable.ty == NULL).for_each(|variable| variable.ty = OBJECT);
        retype(library, exprs, variables);
    }
}

impl<'a> Evidence<'a> {
    fn reference(self) -> Type<'a> {
        match self.stored {
            Some(stored) if !self.is_unrelated => stored,
            _ => self.wanted.or(self.stored).unwrap_or(NULL),
        }
    }

    fn integer(self) -> Type<'a> {
        let holds_constants =
            |ty: Type<'_>| self.constants.is_none_or(|(least, most)| ty.holds(least) && ty.holds(most));
        let is_flag = self.stored == Some(BOOLEAN)
            || self.wanted == Some(BOOLEAN)
            || self.is_tested && self.stored.or(self.wanted).is_none();
        if is_flag && !self.is_number && holds_constants(BOOLEAN) {
            return BOOLEAN;
        }
        self.stored
            .or(self.wanted)
            .filter(|&ty| ty != BOOLEAN && ty.kind() == Kind::Int && holds_constants(ty))
            .unwrap_or(INT)
    }
}

impl<'a> Inference<'a, '_> {
    fn observe(&mut self, id: Id) {
        let exprs = self.exprs;
        let owner = |class| Type::of_class(class).unwrap_or(OBJECT);
        match exprs[id].expr {
            Expr::Assign(target, operator, value) => {
                if operator.is_none() || exprs[target].ty == BOOLEAN {
                    self.want(value, exprs[target].ty);
                }
                match (&exprs[target].expr, operator) {
                    (&Expr::Local(var), None) => self.store(var, value),
                    (&Expr::Local(var), Some(operator)) if is_logical(operator) => self.store(var, value),
                    _ if operator.is_some() && !exprs[target].ty.is_reference() => self.step(target),
                    _ => {}
                }
            }
            Expr::Call { receiver, method, ref arguments, .. } => {
                receiver.into_iter().for_each(|receiver| self.want(receiver, owner(method.class)));
                self.pass(method, arguments);
            }
            Expr::New(method, ref arguments) => self.pass(method, arguments),
            Expr::Field(Some(object), field) => self.want(object, owner(field.class)),
            Expr::Compare(Comparison::Eq | Comparison::Ne, a, b) => match (&exprs[a].expr, &exprs[b].expr) {
                (&Expr::Local(var), Expr::Int(0)) => self.evidence[var].is_tested = true,
                _ => self.pair(a, b),
            },
            Expr::Binary(operator, a, b) if is_logical(operator) => self.pair(a, b),
            Expr::Binary(_, a, b) | Expr::Compare(_, a, b) => {
                [a, b].into_iter().for_each(|operand| self.count(operand))
            }
            Expr::Element(_, a) | Expr::Negate(a) | Expr::Cast(a) => self.count(a),
            Expr::Step(target, _) => self.step(target),
            Expr::Concat(ref parts) => parts.iter().for_each(|&(part, ty)| self.want(part, ty)),
            Expr::ArrayOf(_, ref elements) => {
                elements
                    .iter()
                    .for_each(|&element| self.want(element, exprs[id].ty.element().unwrap_or(OBJECT)));
            }
            _ => {}
        }
    }

    fn pass(&mut self, method: crate::MemberRef<'a>, arguments: &[Id]) {
        let may_be_local =
            |&argument: &Id| matches!(self.exprs[argument].expr, Expr::Local(_) | Expr::Conditional(..));
        if arguments.iter().any(may_be_local)
            && let Ok(signature) = method.signature()
        {
            arguments.iter().zip(signature.parameters()).for_each(|(&argument, ty)| self.want(argument, ty));
        }
    }

    /// Two operands that are both numbers or both booleans.
    fn pair(&mut self, a: Id, b: Id) {
        for (one, other) in [(a, b), (b, a)] {
            match self.exprs[other].expr {
                _ if self.exprs[other].ty == BOOLEAN => self.want(one, BOOLEAN),
                Expr::Local(_) | Expr::Conditional(..) | Expr::Binary(..) | Expr::Int(0 | 1) => {}
                _ => self.count(one),
            }
        }
    }

    /// Arithmetic in place, which would wrap round sooner in a narrower type.
    fn step(&mut self, id: Id) {
        if let Expr::Local(var) = self.exprs[id].expr {
            (self.evidence[var].is_number, self.evidence[var].stored) = (true, Some(INT));
        }
    }

    fn count(&mut self, id: Id) {
        if let Expr::Local(var) = self.exprs[id].expr {
            self.evidence[var].is_number = true;
        }
    }

    fn want(&mut self, id: Id, ty: Type<'a>) {
        match self.exprs[id].expr {
            Expr::Local(var) if ty != NULL && ty != OBJECT => {
                let is_narrower =
                    |old: Type<'a>| ty == BOOLEAN || ty.widens_to(old) || extends(self.library, ty, old);
                if self.evidence[var].wanted.is_none_or(is_narrower) {
                    self.evidence[var].wanted = Some(ty);
                }
            }
            Expr::Conditional(_, a, b) => [a, b].into_iter().for_each(|arm| self.want(arm, ty)),
            _ => {}
        }
    }

    fn store(&mut self, var: usize, value: Id) {
        let (ty, evidence) = (self.exprs[value].ty, &mut self.evidence[var]);
        match self.exprs[value].expr {
            Expr::Int(constant) => {
                let (least, most) = evidence.constants.unwrap_or((constant, constant));
                evidence.constants = Some((least.min(constant), most.max(constant)));
            }
            Expr::Conditional(_, a, b) => [a, b].into_iter().for_each(|arm| self.store(var, arm)),
            _ if ty == NULL => {}
            _ => {
                let common = evidence.stored.map_or(Some(ty), |old| common(self.library, old, ty));
                evidence.is_varied |= evidence.stored.is_some_and(|old| old != ty);
                evidence.is_unrelated |= common.is_none();
                evidence.stored = common.or(Some(OBJECT));
            }
        }
    }
}

pub fn is_logical(operator: Arithmetic) -> bool {
    matches!(operator, Arithmetic::And | Arithmetic::Or | Arithmetic::Xor)
}

pub fn extends(library: &Library, narrow: Type<'_>, wide: Type<'_>) -> bool {
    narrow
        .class()
        .zip(wide.class())
        .is_some_and(|(narrow, wide)| library.ancestry(narrow).any(|name| name == wide))
}

/// The narrowest type that takes both, if one other than `Object` is in sight.
fn common<'a>(library: &'a Library, a: Type<'a>, b: Type<'a>) -> Option<Type<'a>> {
    match (a, b) {
        _ if a.widens_to(b) || a == NULL => Some(b),
        _ if b.widens_to(a) || b == NULL => Some(a),
        _ if !a.is_reference() => Some(if a == BOOLEAN || b == BOOLEAN { BOOLEAN } else { INT }),
        _ => {
            let mut ancestors = library.ancestry(a.class()?).map(|name| Type::plain(Base::Class(name)));
            ancestors.find(|&ancestor| ancestor != OBJECT && extends(library, b, ancestor))
        }
    }
}

/// Whether `id` is a boolean, or numbers that stand for one.
pub fn is_boolean_like(exprs: &Exprs<'_>, id: Id) -> bool {
    match exprs[id].expr {
        Expr::Int(value) => BOOLEAN.holds(value),
        Expr::Conditional(_, a, b) => is_boolean_like(exprs, a) && is_boolean_like(exprs, b),
        _ => exprs[id].ty == BOOLEAN,
    }
}

/// Brings the type of each expression into line with those of the variables.
fn retype<'a>(library: &'a Library, exprs: &mut Exprs<'a>, variables: &[Variable<'a>]) {
    for id in exprs.ids() {
        let are_booleans = |a, b| {
            let is_number = |id: Id| matches!(exprs[id].expr, Expr::Int(_));
            is_boolean_like(exprs, a) && is_boolean_like(exprs, b) && !(is_number(a) && is_number(b))
        };
        exprs[id].ty = match exprs[id].expr {
            Expr::Local(var) => variables[var].ty,
            Expr::Element(array, _) => exprs[array].ty.element().unwrap_or(exprs[id].ty),
            Expr::Assign(target, ..) | Expr::Step(target, _) => exprs[target].ty,
            Expr::Binary(operator, a, b) if is_logical(operator) && exprs[id].ty.kind() == Kind::Int => {
                if are_booleans(a, b) {
                    BOOLEAN
                } else {
                    INT
                }
            }
            Expr::Conditional(_, a, b) if are_booleans(a, b) => BOOLEAN,
            Expr::Conditional(_, a, b) => match (&exprs[a].expr, &exprs[b].expr) {
                // Java gives the other arm's type to a constant that fits it.
                (&Expr::Int(value), _) if exprs[b].ty != BOOLEAN && exprs[b].ty.holds(value) => exprs[b].ty,
                (_, &Expr::Int(value)) if exprs[a].ty != BOOLEAN && exprs[a].ty.holds(value) => exprs[a].ty,
                _ => common(library, exprs[a].ty, exprs[b].ty)
                    .map_or(OBJECT, |ty| if ty == BOOLEAN { INT } else { ty }),
            },
            _ => continue,
        };
    }
}
