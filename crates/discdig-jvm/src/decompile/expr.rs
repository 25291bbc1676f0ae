//! Expressions. They live in one arena, so that a value that the stack copies keeps its identity.

use std::ops::{Index, IndexMut};

use super::{DEEPEST, Outcome, Refusal};
use crate::{Arithmetic, Base, Comparison, Kind, MemberRef, Type};

pub const BOOLEAN: Type<'_> = Type::plain(Base::Boolean);
pub const INT: Type<'_> = Type::plain(Base::Int);
pub const VOID: Type<'_> = Type::plain(Base::Void);
pub const OBJECT: Type<'_> = Type::plain(Base::Class("java/lang/Object"));
pub const STRING: Type<'_> = Type::plain(Base::Class("java/lang/String"));
/// The type of `null`, and of a reference of which nothing is known yet.
pub const NULL: Type<'_> = Type::plain(Base::Class(""));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Id(u32);

/// An index into a method's variables.
pub type Var = usize;

#[derive(Clone, Debug, PartialEq)]
pub enum Expr<'a> {
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    /// The text, and its exact code units if `str` cannot hold them.
    String(&'a str, Option<&'a [u16]>),
    Null,
    ClassLiteral(Type<'a>),
    This,
    Local(Var),
    /// An object between `new` and its constructor.
    Unbuilt,
    Field(Option<Id>, MemberRef<'a>),
    Element(Id, Id),
    Length(Id),
    Call {
        receiver: Option<Id>,
        method: MemberRef<'a>,
        is_special: bool,
        arguments: Vec<Id>,
    },
    New(MemberRef<'a>, Vec<Id>),
    /// An array with these lengths.
    NewArray(Vec<Id>),
    /// An array of this length, which begins with these elements.
    ArrayOf(usize, Vec<Id>),
    Negate(Id),
    Binary(Arithmetic, Id, Id),
    /// The result of `lcmp` or its kin, which only a jump can use; see [`Op::Compare`](crate::Op::Compare).
    Order(Id, Id, i8),
    Compare(Comparison, Id, Id),
    Not(Id),
    And(Id, Id),
    Or(Id, Id),
    Conditional(Id, Id, Id),
    Cast(Id),
    InstanceOf(Id, Type<'a>),
    Assign(Id, Option<Arithmetic>, Id),
    /// `x++` or `x--`.
    Step(Id, Arithmetic),
    /// Each part, with the type as which it is appended.
    Concat(Vec<(Id, Type<'a>)>),
}

#[derive(Clone, Debug)]
pub struct Node<'a> {
    pub expr: Expr<'a>,
    pub ty: Type<'a>,
    depth: u16,
}

#[derive(Default)]
pub struct Exprs<'a>(Vec<Node<'a>>);

impl Expr<'_> {
    /// Visits the operands, in the order in which they are evaluated.
    pub fn operands(&self, mut visit: impl FnMut(Id)) {
        use Expr::*;
        match *self {
            Field(Some(a), _) | Length(a) | Negate(a) | Not(a) | Cast(a) | InstanceOf(a, _) | Step(a, _) => {
                visit(a)
            }
            Element(a, b) | Binary(_, a, b) | Order(a, b, _) | Compare(_, a, b) => {
                [a, b].into_iter().for_each(visit)
            }
            And(a, b) | Or(a, b) | Assign(a, _, b) => [a, b].into_iter().for_each(visit),
            Conditional(a, b, c) => [a, b, c].into_iter().for_each(visit),
            Call { receiver, ref arguments, .. } => receiver.iter().chain(arguments).copied().for_each(visit),
            New(_, ref all) | NewArray(ref all) | ArrayOf(_, ref all) => all.iter().copied().for_each(visit),
            Concat(ref parts) => parts.iter().for_each(|part| visit(part.0)),
            _ => {}
        }
    }

    /// Whether it has the same value wherever it is evaluated.
    pub fn is_constant(&self) -> bool {
        use Expr::*;
        matches!(self, Int(_) | Long(_) | Float(_) | Double(_) | String(..) | Null | This)
    }

    pub fn is_one(&self) -> bool {
        matches!(self, Self::Int(1) | Self::Long(1) | Self::Float(1.0) | Self::Double(1.0))
    }

    /// Whether Java lets it stand as a statement.
    pub fn is_statement(&self) -> bool {
        matches!(self, Self::Call { .. } | Self::New(..) | Self::Assign(..) | Self::Step(..))
    }
}

impl<'a> Exprs<'a> {
    pub fn with_capacity(capacity: usize) -> Self {
        Self(Vec::with_capacity(capacity))
    }

    pub fn add(&mut self, expr: Expr<'a>, ty: Type<'a>) -> Outcome<Id> {
        let mut depth = 0;
        expr.operands(|operand| depth = depth.max(self[operand].depth));
        self.0.push(Node { expr, ty, depth: deeper(depth)? });
        Ok(Id(self.0.len() as u32 - 1))
    }

    /// Records that `operand` has been added to `parent`, which must not be part of another expression yet.
    pub fn adopt(&mut self, parent: Id, operand: Id) -> Outcome<()> {
        self[parent].depth = self[parent].depth.max(deeper(self[operand].depth)?);
        Ok(())
    }

    /// Every expression, in the order of their making.
    pub fn ids(&self) -> impl Iterator<Item = Id> + use<> {
        (0..self.0.len() as u32).map(Id)
    }

    /// Visits `root` and everything in it.
    pub fn walk(&self, root: Id, visit: &mut impl FnMut(&Expr<'a>)) {
        visit(&self[root].expr);
        self[root].expr.operands(|operand| self.walk(operand, visit));
    }

    pub fn contains(&self, root: Id, wanted: impl Fn(&Expr<'a>) -> bool) -> bool {
        let mut is_found = false;
        self.walk(root, &mut |expr| is_found |= wanted(expr));
        is_found
    }

    /// Confirms that source which spells out `roots` evaluates nothing twice, and can spell it all.
    pub fn confirm_trees(&self, mut roots: Vec<Id>) -> Outcome<()> {
        let mut is_seen = vec![false; self.0.len()];
        while let Some(id) = roots.pop() {
            let expr = &self[id].expr;
            let is_repeat = std::mem::replace(&mut is_seen[id.0 as usize], true) && !expr.is_constant();
            if is_repeat || matches!(expr, Expr::Unbuilt | Expr::Order(..)) {
                return Err(Refusal::Stack);
            }
            expr.operands(|operand| roots.push(operand));
        }
        Ok(())
    }

    /// The opposite of a condition, which is used up.
    pub fn not(&mut self, condition: Id) -> Outcome<Id> {
        self[condition].expr = match self[condition].expr {
            Expr::Not(inner) => return Ok(inner),
            // With a NaN, `a < b` and `a >= b` are both false.
            Expr::Compare(comparison, a, b)
                if matches!(comparison, Comparison::Eq | Comparison::Ne)
                    || !matches!(self[a].ty.base, Base::Float | Base::Double) =>
            {
                Expr::Compare(comparison.opposite(), a, b)
            }
            Expr::And(a, b) => Expr::Or(self.not(a)?, self.not(b)?),
            Expr::Or(a, b) => Expr::And(self.not(a)?, self.not(b)?),
            _ => return self.add(Expr::Not(condition), BOOLEAN),
        };
        Ok(condition)
    }
}

fn deeper(depth: u16) -> Outcome<u16> {
    if usize::from(depth) < DEEPEST { Ok(depth + 1) } else { Err(Refusal::Size) }
}

impl<'a> Index<Id> for Exprs<'a> {
    type Output = Node<'a>;

    fn index(&self, id: Id) -> &Node<'a> {
        &self.0[id.0 as usize]
    }
}

impl IndexMut<Id> for Exprs<'_> {
    fn index_mut(&mut self, id: Id) -> &mut Self::Output {
        &mut self.0[id.0 as usize]
    }
}

impl<'a> Type<'a> {
    pub(super) fn of_kind(kind: Kind) -> Self {
        Self::plain(match kind {
            Kind::Int => Base::Int,
            Kind::Long => Base::Long,
            Kind::Float => Base::Float,
            Kind::Double => Base::Double,
            Kind::Byte => Base::Byte,
            Kind::Char => Base::Char,
            Kind::Short => Base::Short,
            Kind::Reference => NULL.base,
        })
    }

    /// The kind of local that holds it.
    pub(super) fn kind(self) -> Kind {
        match self.base {
            _ if self.is_reference() => Kind::Reference,
            Base::Long => Kind::Long,
            Base::Float => Kind::Float,
            Base::Double => Kind::Double,
            _ => Kind::Int,
        }
    }

    pub(super) fn is_reference(self) -> bool {
        self.dimensions > 0 || matches!(self.base, Base::Class(_))
    }

    pub(super) fn class(self) -> Option<&'a str> {
        match self.base {
            Base::Class(name) if self.dimensions == 0 => Some(name),
            _ => None,
        }
    }

    pub(super) fn element(self) -> Option<Self> {
        Some(Self { dimensions: self.dimensions.checked_sub(1)?, ..self })
    }

    /// Whether this primitive type converts to `other` with no cast.
    pub(super) fn widens_to(self, other: Self) -> bool {
        let is_number = |own: Self| !own.is_reference() && own.base >= Base::Byte;
        let involves_char = other.base == Base::Char || (self.base, other.base) == (Base::Char, Base::Short);
        self == other || is_number(self) && is_number(other) && self.base < other.base && !involves_char
    }

    /// Whether this kind of `int` can hold `value`.
    pub(super) fn holds(self, value: i32) -> bool {
        match self.base {
            Base::Boolean => matches!(value, 0 | 1),
            Base::Byte => i8::try_from(value).is_ok(),
            Base::Char => u16::try_from(value).is_ok(),
            Base::Short => i16::try_from(value).is_ok(),
            _ => true,
        }
    }
}
