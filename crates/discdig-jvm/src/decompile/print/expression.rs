//! Operators, literals and conversions.

use std::fmt::Write;

use super::locals::Scribe;
use super::{INDENT, WIDTH};
use crate::decompile::expr::{BOOLEAN, Expr, INT, Id, NULL, OBJECT, STRING};
use crate::decompile::types::{extends, is_boolean_like, is_logical};
use crate::{Arithmetic, Base, Comparison, Kind, Type, literal};

/// How tightly an operator binds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Assignment,
    Conditional,
    Or,
    And,
    Bitwise,
    Equality,
    Relational,
    Shift,
    Additive,
    Multiplicative,
    Unary,
    Primary,
}

/// The symbol and rank of an operator, and the ranks that its left and right operands need. Mixed bitwise
/// operators get parentheses that Java could do without.
fn spelling(operator: Arithmetic) -> (&'static str, Rank, Rank, Rank) {
    use Rank::*;
    match operator {
        Arithmetic::Add => ("+", Additive, Additive, Multiplicative),
        Arithmetic::Sub => ("-", Additive, Additive, Multiplicative),
        Arithmetic::Mul => ("*", Multiplicative, Multiplicative, Unary),
        Arithmetic::Div => ("/", Multiplicative, Multiplicative, Unary),
        Arithmetic::Rem => ("%", Multiplicative, Multiplicative, Unary),
        Arithmetic::Shl => ("<<", Shift, Unary, Unary),
        Arithmetic::Shr => (">>", Shift, Unary, Unary),
        Arithmetic::Ushr => (">>>", Shift, Unary, Unary),
        Arithmetic::And => ("&", Bitwise, Unary, Unary),
        Arithmetic::Or => ("|", Bitwise, Unary, Unary),
        Arithmetic::Xor => ("^", Bitwise, Unary, Unary),
    }
}

impl<'a> Scribe<'a, '_> {
    /// Writes something of `rank` where `needed` is the least that can stand without parentheses.
    fn ranked(&mut self, rank: Rank, needed: Rank, write: impl FnOnce(&mut Self)) {
        self.printer.put(if rank < needed { "(" } else { "" });
        write(self);
        self.printer.put(if rank < needed { ")" } else { "" });
    }

    pub fn cast(&mut self, id: Id, ty: Type<'a>, needed: Rank) {
        self.ranked(Rank::Unary, needed, |this| {
            this.printer.put("(");
            this.printer.put_type(ty);
            this.printer.put(") ");
            this.number(id, Rank::Unary);
        });
    }

    /// Writes `id` where Java converts it to `ty` as an assignment does.
    pub fn converted(&mut self, id: Id, ty: Type<'a>, needed: Rank) {
        let node = &self.body.exprs[id];
        match node.expr {
            _ if ty == BOOLEAN => self.boolean(id, true, needed),
            Expr::Int(value) if ty.holds(value) && ty.base == Base::Char => self.integer(value, ty),
            Expr::Int(value) if ty.holds(value) => self.expression(id, needed),
            Expr::Cast(inner) if node.ty == ty && self.is_widening(id) => self.number(inner, needed),
            Expr::Conditional(condition, a, b) if node.ty == OBJECT => {
                self.conditional(condition, [a, b], ty, needed)
            }
            _ if self.needs_downcast(id, ty) => self.cast(id, ty, needed),
            _ if !ty.is_reference() && !node.ty.widens_to(ty) && (node.ty, ty) != (BOOLEAN, INT) => {
                self.cast(id, ty, needed)
            }
            _ => self.number(id, needed),
        }
    }

    /// Writes `id` so that its type is `ty` itself.
    pub fn exactly(&mut self, id: Id, ty: Type<'a>, needed: Rank) {
        let node = &self.body.exprs[id];
        match node.expr {
            _ if ty == BOOLEAN => self.boolean(id, true, needed),
            Expr::Int(value) if ty.base == Base::Char && ty.holds(value) => self.integer(value, ty),
            _ if node.ty == ty || (node.ty, ty) == (BOOLEAN, INT) => self.number(id, needed),
            _ => self.cast(id, ty, needed),
        }
    }

    /// Whether the code treats `id` as a `ty` and the source could not tell that it is one.
    pub fn needs_downcast(&self, id: Id, ty: Type<'a>) -> bool {
        let node = &self.body.exprs[id];
        let is_guess = matches!(node.expr, Expr::Local(var) if self.body.variables[var].is_mixed);
        ty.is_reference()
            && ty != OBJECT
            && ty != node.ty
            && (node.ty == OBJECT || is_guess && !extends(self.printer.library, node.ty, ty))
    }

    fn is_widening(&self, id: Id) -> bool {
        let exprs = &self.body.exprs;
        matches!(exprs[id].expr, Expr::Cast(inner) if exprs[inner].ty.kind() != exprs[id].ty.kind() && exprs[inner].ty.widens_to(exprs[id].ty))
    }

    /// Writes `id` where a boolean cannot stand.
    fn number(&mut self, id: Id, needed: Rank) {
        if self.body.exprs[id].ty != BOOLEAN {
            return self.expression(id, needed);
        }
        self.ranked(Rank::Conditional, needed, |this| {
            this.boolean(id, true, Rank::Or);
            this.printer.put(" ? 1 : 0");
        });
    }

    /// Writes the condition that `id` is `sense`.
    fn boolean(&mut self, id: Id, sense: bool, needed: Rank) {
        let exprs = &self.body.exprs;
        match exprs[id].expr {
            Expr::Int(value) => self.printer.put(if (value != 0) == sense { "true" } else { "false" }),
            Expr::Not(inner) => self.boolean(inner, !sense, needed),
            Expr::And(a, b) | Expr::Or(a, b) => {
                let is_and = matches!(exprs[id].expr, Expr::And(..)) == sense;
                let (symbol, rank) = if is_and { (" && ", Rank::And) } else { (" || ", Rank::Or) };
                self.ranked(rank, needed, |this| {
                    this.boolean(a, sense, rank);
                    this.printer.put(symbol);
                    this.boolean(b, sense, rank);
                });
            }
            Expr::Conditional(condition, a, b) => match (&exprs[a].expr, &exprs[b].expr) {
                (&Expr::Int(first @ (0 | 1)), &Expr::Int(second)) if first + second == 1 => {
                    self.boolean(condition, sense == (first == 1), needed)
                }
                _ => self.ranked(Rank::Conditional, needed, |this| {
                    this.boolean(condition, true, Rank::Or);
                    this.printer.put(" ? ");
                    this.boolean(a, sense, Rank::Or);
                    this.printer.put(" : ");
                    this.boolean(b, sense, Rank::Conditional);
                }),
            },
            Expr::Compare(comparison, a, b) => self.comparison(comparison, [a, b], sense, needed),
            Expr::Binary(Arithmetic::Xor, a, b) if exprs[id].ty == BOOLEAN && exprs[b].expr.is_one() => {
                self.boolean(a, !sense, needed)
            }
            _ if exprs[id].ty != BOOLEAN => self.ranked(Rank::Equality, needed, |this| {
                this.expression(id, Rank::Shift);
                this.printer.put(if sense { " != 0" } else { " == 0" });
            }),
            _ if sense => self.expression(id, needed),
            _ => self.ranked(Rank::Unary, needed, |this| {
                this.printer.put("!");
                this.expression(id, Rank::Unary);
            }),
        }
    }

    fn comparison(&mut self, comparison: Comparison, [a, b]: [Id; 2], sense: bool, needed: Rank) {
        let exprs = &self.body.exprs;
        let is_equality = matches!(comparison, Comparison::Eq | Comparison::Ne);
        let is_flag = |id| is_boolean_like(exprs, id) && !matches!(exprs[id].expr, Expr::Int(_));
        let are_flags = is_equality
            && (is_flag(a) && is_boolean_like(exprs, b) || is_boolean_like(exprs, a) && is_flag(b));
        if are_flags && exprs[b].expr == Expr::Int(0) {
            return self.boolean(a, sense == (comparison == Comparison::Ne), needed);
        }
        if !sense && !is_equality && matches!(exprs[a].ty.kind(), Kind::Float | Kind::Double) {
            return self.ranked(Rank::Unary, needed, |this| {
                this.printer.put("!");
                this.comparison(comparison, [a, b], true, Rank::Unary);
            });
        }
        let symbol = [" == ", " != ", " < ", " >= ", " > ", " <= "]
            [if sense { comparison } else { comparison.opposite() } as usize];
        self.ranked(if is_equality { Rank::Equality } else { Rank::Relational }, needed, |this| {
            if are_flags {
                this.boolean(a, true, Rank::Shift);
                this.printer.put(symbol);
                return this.boolean(b, true, Rank::Shift);
            }
            this.promoted(a, !this.is_widening(b), Rank::Shift);
            this.printer.put(symbol);
            match exprs[b].expr {
                Expr::Int(value @ (9 | 10 | 13 | 32..)) if exprs[a].ty.base == Base::Char => {
                    this.integer(value, exprs[a].ty)
                }
                _ => this.promoted(b, true, Rank::Shift),
            }
        });
    }

    /// Writes an operand, without its widening cast if the other operand `implies` that.
    fn promoted(&mut self, id: Id, implies: bool, needed: Rank) {
        match self.body.exprs[id].expr {
            Expr::Cast(inner) if implies && self.is_widening(id) && !self.is_widening(inner) => {
                self.number(inner, needed)
            }
            _ => self.number(id, needed),
        }
    }

    /// Writes `id` as a statement.
    pub fn effect(&mut self, id: Id) {
        match self.as_step(id) {
            Some((target, symbol)) => {
                self.expression(target, Rank::Primary);
                self.printer.put(symbol);
            }
            None => self.expression(id, Rank::Assignment),
        }
    }

    fn as_step(&self, id: Id) -> Option<(Id, &'static str)> {
        match self.body.exprs[id].expr {
            Expr::Assign(target, Some(Arithmetic::Add), amount) if self.is_unit(target, amount) => {
                Some((target, "++"))
            }
            Expr::Assign(target, Some(Arithmetic::Sub), amount) if self.is_unit(target, amount) => {
                Some((target, "--"))
            }
            _ => None,
        }
    }

    fn is_unit(&self, target: Id, amount: Id) -> bool {
        let exprs = &self.body.exprs;
        exprs[amount].expr.is_one() && exprs[amount].ty.kind() == exprs[target].ty.kind()
    }

    /// Writes `id` with the type that it has.
    pub fn expression(&mut self, id: Id, needed: Rank) {
        let (exprs, ty) = (&self.body.exprs, self.body.exprs[id].ty);
        match exprs[id].expr {
            Expr::Int(value) => self.integer(value, INT),
            Expr::Long(value) => self.printer.out.extend([itoa::Buffer::new().format(value), "L"]),
            Expr::Float(value) => self.decimal(value, value.into(), "java/lang/Float", "f"),
            Expr::Double(value) => self.decimal(value, value, "java/lang/Double", ""),
            Expr::String(_, Some(units)) => literal::string(&mut self.printer.out, units.iter().copied()),
            Expr::String(text, None) => literal::string(&mut self.printer.out, text.encode_utf16()),
            Expr::Null => self.printer.put("null"),
            Expr::ClassLiteral(class) => self.printer.put_class_literal(class),
            Expr::Element(array, index) => {
                let is_new = matches!(exprs[array].expr, Expr::NewArray(_) | Expr::ArrayOf(..));
                self.ranked(if is_new { Rank::Unary } else { Rank::Primary }, Rank::Primary, |this| {
                    this.expression(array, Rank::Primary)
                });
                self.subscript(index);
            }
            Expr::Length(array) => {
                self.expression(array, Rank::Primary);
                self.printer.put(".length");
            }
            Expr::NewArray(ref lengths) => {
                self.printer.put("new ");
                self.printer.put_type(Type::plain(ty.base));
                lengths.iter().for_each(|&length| self.subscript(length));
                (lengths.len()..ty.dimensions.into()).for_each(|_| self.printer.put("[]"));
            }
            Expr::ArrayOf(..) => {
                self.printer.put("new ");
                self.printer.put_type(ty);
                self.printer.put(" ");
                self.elements(id);
            }
            Expr::Negate(inner) => self.ranked(Rank::Unary, needed, |this| {
                this.printer.put("-");
                let has_sign = exprs[inner].expr.is_constant();
                this.ranked(if has_sign { Rank::Unary } else { Rank::Primary }, Rank::Primary, |this| {
                    this.number(inner, Rank::Primary)
                });
            }),
            Expr::Binary(operator, a, b) => self.binary(operator, [a, b], ty, needed),
            Expr::Compare(..) | Expr::Not(_) | Expr::And(..) | Expr::Or(..) => self.boolean(id, true, needed),
            Expr::Conditional(..) if ty == BOOLEAN => self.boolean(id, true, needed),
            Expr::Conditional(condition, a, b) => self.conditional(condition, [a, b], ty, needed),
            Expr::Cast(inner) => self.cast(inner, ty, needed),
            Expr::InstanceOf(inner, class) => self.ranked(Rank::Relational, needed, |this| {
                this.expression(inner, Rank::Shift);
                this.printer.put(" instanceof ");
                this.printer.put_type(class);
            }),
            Expr::Assign(target, operator, value) => match self.as_step(id) {
                Some((_, symbol)) => self.ranked(Rank::Unary, needed, |this| {
                    this.printer.put(symbol);
                    this.expression(target, Rank::Primary);
                }),
                None => {
                    self.ranked(Rank::Assignment, needed, |this| this.assignment(target, operator, value))
                }
            },
            Expr::Step(target, operator) => {
                self.expression(target, Rank::Primary);
                self.printer.put(if operator == Arithmetic::Add { "++" } else { "--" });
            }
            Expr::Concat(ref parts) => self.ranked(Rank::Additive, needed, |this| this.concatenation(parts)),
            _ => self.member(id),
        }
    }

    fn subscript(&mut self, index: Id) {
        self.printer.put("[");
        self.number(index, Rank::Assignment);
        self.printer.put("]");
    }

    fn binary(&mut self, operator: Arithmetic, [a, b]: [Id; 2], ty: Type<'a>, needed: Rank) {
        let exprs = &self.body.exprs;
        if operator == Arithmetic::Xor && matches!(exprs[b].expr, Expr::Int(-1) | Expr::Long(-1)) {
            return self.ranked(Rank::Unary, needed, |this| {
                this.printer.put("~");
                this.number(a, Rank::Unary);
            });
        }
        let (symbol, rank, left, right) = spelling(operator);
        let left =
            if matches!(exprs[a].expr, Expr::Binary(same, ..) if same == operator) { rank } else { left };
        self.ranked(rank, needed, |this| {
            match ty {
                BOOLEAN => this.boolean(a, true, left),
                _ => this.promoted(a, rank != Rank::Shift && !this.is_widening(b), left),
            }
            this.printer.out.extend([" ", symbol, " "]);
            this.right_operand(operator, b, ty, right);
        });
    }

    /// Writes the second operand of an `operator` whose first is a `left`.
    fn right_operand(&mut self, operator: Arithmetic, id: Id, left: Type<'a>, needed: Rank) {
        let node = &self.body.exprs[id];
        match node.expr {
            _ if left == BOOLEAN => self.boolean(id, true, needed),
            Expr::Int(mask @ (10.. | ..-9)) if is_logical(operator) => {
                self.printer.put(&format!("{mask:#X}"))
            }
            Expr::Concat(ref parts) if parts.len() == 1 && left == STRING => self.part(parts[0], needed),
            _ => self.promoted(id, node.ty == left, needed),
        }
    }

    fn assignment(&mut self, target: Id, operator: Option<Arithmetic>, value: Id) {
        let ty = self.body.exprs[target].ty;
        self.expression(target, Rank::Primary);
        self.printer.out.extend([" ", operator.map_or("", |operator| spelling(operator).0), "= "]);
        match operator {
            Some(operator) => self.right_operand(operator, value, ty, Rank::Assignment),
            None => self.converted(value, ty, Rank::Assignment),
        }
    }

    fn conditional(&mut self, condition: Id, [a, b]: [Id; 2], ty: Type<'a>, needed: Rank) {
        let (first, second) = (self.body.exprs[a].ty, self.body.exprs[b].ty);
        // Before Java 5, one arm must have a type that takes the other.
        let needs_cast = ty.is_reference()
            && first != second
            && ![first, second].iter().any(|&own| own == ty || own == NULL);
        self.ranked(Rank::Conditional, needed, |this| {
            this.boolean(condition, true, Rank::Or);
            for (arm, symbol, rank) in [(a, " ? ", Rank::Or), (b, " : ", Rank::Conditional)] {
                this.printer.put(symbol);
                match this.body.exprs[arm].expr {
                    _ if needs_cast && arm == a => this.cast(arm, ty, rank),
                    Expr::Cast(_) if !ty.is_reference() => this.number(arm, rank),
                    _ => this.converted(arm, ty, rank),
                }
            }
        });
    }

    fn concatenation(&mut self, parts: &[(Id, Type<'a>)]) {
        let has_string =
            parts.len() > 1 && parts[..2].iter().any(|&(part, _)| self.body.exprs[part].ty == STRING);
        for (index, &part) in parts.iter().enumerate() {
            self.printer.put(if index > 0 {
                " + "
            } else if has_string {
                ""
            } else {
                "\"\" + "
            });
            self.part(part, Rank::Multiplicative);
        }
    }

    fn part(&mut self, (id, ty): (Id, Type<'a>), needed: Rank) {
        let is_alike =
            ty.is_reference() || ty == INT && matches!(self.body.exprs[id].ty.base, Base::Byte | Base::Short);
        if is_alike { self.expression(id, needed) } else { self.exactly(id, ty, needed) }
    }

    /// Writes the braces of an array initialiser: on one line if that fits, or else over several.
    pub fn elements(&mut self, array: Id) {
        let exprs = &self.body.exprs;
        let (Expr::ArrayOf(length, elements), Some(ty)) = (&exprs[array].expr, exprs[array].ty.element())
        else {
            return;
        };
        let start = self.printer.out.len();
        self.printer.indent += 1;
        let mut texts = Vec::with_capacity(*length);
        for index in 0..*length {
            match elements.get(index) {
                Some(&inner) if matches!(exprs[inner].expr, Expr::ArrayOf(..)) && exprs[inner].ty == ty => {
                    self.elements(inner)
                }
                Some(&element) => self.converted(element, ty, Rank::Assignment),
                None => self.printer.put(if ty.is_reference() {
                    "null"
                } else if ty == BOOLEAN {
                    "false"
                } else {
                    "0"
                }),
            }
            texts.push(self.printer.out.split_off(start));
        }
        let column = start - self.printer.out.rfind('\n').map_or(0, |end| end + 1);
        if column + texts.iter().map(|text| text.len() + 2).sum::<usize>() <= WIDTH {
            self.printer.indent -= 1;
            return self.printer.out.extend(["{", &texts.join(", "), "}"]);
        }
        self.printer.end("{");
        let room =
            if ty.is_reference() { 0 } else { WIDTH.saturating_sub(self.printer.indent * INDENT.len()) };
        let mut line = String::new();
        for text in texts {
            if !line.is_empty() && line.len() + text.len() >= room {
                self.printer.whole_line(std::mem::take(&mut line).trim_end());
            }
            line.extend([&text, ", "]);
        }
        self.printer.whole_line(line.trim_end());
        self.printer.close();
    }

    pub fn integer(&mut self, value: i32, ty: Type<'a>) {
        match u16::try_from(value) {
            Ok(unit) if ty.base == Base::Char => literal::character(&mut self.printer.out, unit),
            _ => self.printer.put(itoa::Buffer::new().format(value)),
        }
    }

    /// Writes the shortest decimal that gives exactly `value`, which is `wide` as a double.
    fn decimal(&mut self, value: impl std::fmt::Debug, wide: f64, class: &'a str, suffix: &str) {
        if wide.is_finite() {
            let _ = write!(self.printer.out, "{value:?}{suffix}");
            return;
        }
        self.printer.put_class(class);
        self.printer.put(if wide.is_nan() {
            ".NaN"
        } else if wide > 0.0 {
            ".POSITIVE_INFINITY"
        } else {
            ".NEGATIVE_INFINITY"
        });
    }
}
