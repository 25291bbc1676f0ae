//! What each instruction that does not jump does to the stack of expressions.

use super::Lifter;
use crate::decompile::expr::{BOOLEAN, Expr, INT, Id, NULL, STRING, VOID, Var};
use crate::decompile::types::is_boolean_like;
use crate::decompile::{DEEPEST, Outcome, Refusal};
use crate::{Base, Constant, Dispatch, MemberRef, Op, Place, Pool, Shuffle, Type};

impl<'a> Lifter<'a, '_> {
    /// Runs `op`, whose constants are in `pool` and whose slot, if it has one, is `var`.
    pub(super) fn step(&mut self, pool: &'a Pool, op: &Op, var: Option<Var>) -> Outcome<()> {
        let class = |index| Ok::<_, Refusal>(Type::of_class(pool.class(index)?)?);
        let array_of =
            |element: Type<'a>| Type { dimensions: element.dimensions.saturating_add(1), ..element };
        let (expr, ty) = match *op {
            Op::Nop => return Ok(()),
            Op::Null => (Expr::Null, NULL),
            Op::Int(_) | Op::Long(_) | Op::Float(_) | Op::Double(_) | Op::Constant(_) => op
                .constant(pool)
                .and_then(|constant| literal(pool, constant))
                .ok_or(Refusal::Newer("a kind of constant"))?,
            Op::Load(..) => match var {
                Some(var) => (Expr::Local(var), self.variables.all[var].ty),
                None => (Expr::This, Type::plain(Base::Class(&self.class.name))),
            },
            Op::Store(..) => {
                let (value, target) = (self.pop()?, self.local(var)?);
                return self.assign(target, value);
            }
            Op::ArrayLoad(kind) => {
                let (index, array) = (self.pop()?, self.pop()?);
                (Expr::Element(array, index), Type::of_kind(kind))
            }
            Op::ArrayStore(kind) => {
                let (value, index, array) = (self.pop()?, self.pop()?, self.pop()?);
                if self.initialise_element(array, index, value)? {
                    return Ok(());
                }
                let target = self.exprs.add(Expr::Element(array, index), Type::of_kind(kind))?;
                return self.assign(target, value);
            }
            Op::Shuffle(shuffle) => return self.shuffle(shuffle),
            Op::Arithmetic(kind, operator) => {
                let (b, a) = (self.pop()?, self.pop()?);
                (Expr::Binary(operator, a, b), Type::of_kind(kind))
            }
            Op::Negate(kind) => (Expr::Negate(self.pop()?), Type::of_kind(kind)),
            Op::Convert(_, kind) => (Expr::Cast(self.pop()?), Type::of_kind(kind)),
            Op::Compare(_, nan) => {
                let (b, a) = (self.pop()?, self.pop()?);
                (Expr::Order(a, b, nan), INT)
            }
            Op::Get(place, index) => self.field(place, pool.member(index)?)?,
            Op::Put(place, index) => {
                let value = self.pop()?;
                let (field, ty) = self.field(place, pool.member(index)?)?;
                let target = self.exprs.add(field, ty)?;
                return self.assign(target, value);
            }
            Op::Invoke(dispatch, index) => return self.invoke(dispatch, pool.member(index)?),
            Op::InvokeDynamic(_) => return Err(Refusal::Newer("invokedynamic")),
            Op::New(index) => (Expr::Unbuilt, class(index)?),
            Op::NewArray(base) => (Expr::NewArray(self.pop_several(1)?), array_of(Type::plain(base))),
            Op::NewObjectArray(index) => (Expr::NewArray(self.pop_several(1)?), array_of(class(index)?)),
            Op::NewMultiArray(index, lengths) => {
                (Expr::NewArray(self.pop_several(lengths.into())?), class(index)?)
            }
            Op::ArrayLength => (Expr::Length(self.pop()?), INT),
            Op::CheckCast(index) => (Expr::Cast(self.pop()?), class(index)?),
            Op::InstanceOf(index) => (Expr::InstanceOf(self.pop()?, class(index)?), BOOLEAN),
            _ => return Err(Refusal::Flow),
        };
        self.push(expr, ty)
    }

    pub(super) fn local(&mut self, var: Option<Var>) -> Outcome<Id> {
        let var = var.ok_or(Refusal::Variables)?;
        self.exprs.add(Expr::Local(var), self.variables.all[var].ty)
    }

    fn field(&mut self, place: Place, field: MemberRef<'a>) -> Outcome<(Expr<'a>, Type<'a>)> {
        let object = (place == Place::Instance).then(|| self.pop()).transpose()?;
        Ok((Expr::Field(object, field), field.field_type()?))
    }

    fn invoke(&mut self, dispatch: Dispatch, method: MemberRef<'a>) -> Outcome<()> {
        let signature = method.signature()?;
        let mut arguments = self.pop_several(signature.arity)?;
        let receiver = (dispatch != Dispatch::Static).then(|| self.pop()).transpose()?;
        if receiver.is_none() && self.inline_accessor(method, &arguments)? {
            return Ok(());
        }
        let method = self.library.real_constructor(method);
        arguments.truncate(if method.name == "<init>" { method.signature()?.arity } else { signature.arity });
        if let Some(object) = receiver.filter(|&object| self.exprs[object].expr == Expr::Unbuilt) {
            return self.construct(object, method, arguments);
        }
        if let Some(parts) =
            receiver.filter(|_| method.name == "toString").and_then(|buffer| self.concatenation(buffer))
        {
            return self.push(Expr::Concat(parts), STRING);
        }
        let call = Expr::Call { receiver, method, is_special: dispatch == Dispatch::Special, arguments };
        let call = self.exprs.add(call, signature.result)?;
        if signature.result == VOID {
            return self.emit(call);
        }
        self.stack.push(call);
        Ok(())
    }

    fn construct(&mut self, object: Id, method: MemberRef<'a>, arguments: Vec<Id>) -> Outcome<()> {
        let copies = self.stack.iter().rev().take_while(|&&top| top == object).count();
        if method.name != "<init>" || copies > 1 || arguments.contains(&object) {
            return Err(Refusal::Stack);
        }
        let built = self.exprs.add(Expr::New(method, arguments), self.exprs[object].ty)?;
        match self.stack.last_mut() {
            Some(top) if copies == 1 => *top = built,
            _ => self.emit(built)?,
        }
        Ok(())
    }

    fn shuffle(&mut self, shuffle: Shuffle) -> Outcome<()> {
        match shuffle {
            Shuffle::Pop(slots) => {
                let start = self.start_of(self.stack.len(), slots)?;
                self.stack.split_off(start).into_iter().try_for_each(|value| self.discard(value))?;
            }
            Shuffle::Dup { slots, under } => {
                let start = self.start_of(self.stack.len(), slots)?;
                let (place, end) = (self.start_of(start, under)?, self.stack.len());
                self.stack.extend_from_within(start..);
                self.stack[place..].rotate_right(end - start);
            }
            Shuffle::Swap => {
                let start = self.start_of(self.stack.len(), 2)?;
                // Operands are evaluated from left to right, so one of the two must have no effect.
                let is_inert = |&id: &Id| match self.exprs[id].expr {
                    Expr::New(constructor, ref arguments) => {
                        constructor.class == "java/lang/StringBuffer" && arguments.is_empty()
                    }
                    ref expr => expr.is_constant() || *expr == Expr::Unbuilt,
                };
                if !self.stack[start..].iter().any(is_inert) {
                    return Err(Refusal::Stack);
                }
                self.stack[start..].reverse();
            }
        }
        if self.stack.len() > DEEPEST { Err(Refusal::Size) } else { Ok(()) }
    }

    /// Where the values begin that fill the `slots` below `end`.
    fn start_of(&self, mut end: usize, slots: u8) -> Outcome<usize> {
        let mut left = usize::from(slots);
        while left > 0 {
            end = end.checked_sub(1).ok_or(Refusal::Stack)?;
            left = left.checked_sub(self.exprs[self.stack[end]].ty.slots()).ok_or(Refusal::Stack)?;
        }
        Ok(end)
    }

    fn discard(&mut self, value: Id) -> Outcome<()> {
        match self.exprs[value].expr {
            // The test for null with which `outer.new Inner()` begins.
            Expr::Call { receiver: Some(outer), method, .. }
                if method.name == "getClass" && self.stack.last() == Some(&outer) =>
            {
                Ok(())
            }
            _ if self.stack.last() == Some(&value) => Ok(()),
            _ if self.stack.contains(&value) => Err(Refusal::Stack),
            ref expr if expr.is_statement() => self.emit(value),
            // What stood before the dot of a static member.
            Expr::Local(_) | Expr::Field(None, _) => Ok(()),
            Expr::Field(Some(object), _) if self.exprs[object].expr == Expr::This => Ok(()),
            ref expr if expr.is_constant() => Ok(()),
            // It may throw, so it is kept, as the value of a variable that is never read.
            _ => {
                let var = self.new_variable(Type::of_kind(self.exprs[value].ty.kind()));
                if is_boolean_like(&self.exprs, value) {
                    (self.variables.all[var].ty, self.variables.all[var].is_typed) = (BOOLEAN, true);
                }
                let target = self.local(Some(var))?;
                self.assign(target, value)
            }
        }
    }
}

/// A constant that source can spell, and its type.
pub fn literal<'a>(pool: &'a Pool, constant: Constant<'a>) -> Option<(Expr<'a>, Type<'a>)> {
    Some(match constant {
        Constant::Int(value) => (Expr::Int(value), INT),
        Constant::Long(value) => (Expr::Long(value), Type::plain(Base::Long)),
        Constant::Float(value) => (Expr::Float(value), Type::plain(Base::Float)),
        Constant::Double(value) => (Expr::Double(value), Type::plain(Base::Double)),
        Constant::String { text, utf8 } => (Expr::String(text, pool.unpaired(utf8)), STRING),
        Constant::Class(name) => {
            (Expr::ClassLiteral(Type::of_class(name).ok()?), Type::plain(Base::Class("java/lang/Class")))
        }
        _ => return None,
    })
}
