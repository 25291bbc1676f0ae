//! A class as its source had it: synthetic members hidden, and initialisers taken back out of constructors.

use rustc_hash::FxHashMap;

use super::expr::{Expr, Id};
use super::library::Library;
use super::stmt::{Form, Stmt};
use super::{Body, Outcome};
use crate::{Access, Class, Dispatch, Field, MemberRef, Method, Op, Signature};

pub struct Members<'a> {
    pub methods: Vec<Routine<'a>>,
    /// The initialiser of each field that has one.
    pub initialisers: FxHashMap<&'a str, Initialiser>,
}

pub struct Routine<'a> {
    pub method: &'a Method,
    pub body: Option<Outcome<Body<'a>>>,
}

#[derive(Clone, Copy)]
pub struct Initialiser {
    /// The index of the method whose body holds the value.
    pub method: usize,
    pub value: Id,
    pub line: Option<u16>,
}

/// A parameter that the compiler added to the constructor of an inner class.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hidden<'a> {
    Outer,
    /// The value of the local variable with this name.
    Captured(&'a str),
    /// The value of a local variable that only the initialisers use, so that no field names it.
    Passed,
}

impl<'a> Hidden<'a> {
    /// What the synthetic field of this name holds.
    pub fn in_field(name: &'a str) -> Option<Self> {
        if name.starts_with("this$") {
            Some(Self::Outer)
        } else {
            name.strip_prefix("val$").map(Self::Captured)
        }
    }
}

pub fn is_shown(field: &Field) -> bool {
    let is_cache = field.name.starts_with("class$") || field.name.starts_with("array$");
    !(is_cache && field.access.has(Access::SYNTHETIC)) && Hidden::in_field(&field.name).is_none()
}

/// For each parameter of `constructor`, what it stands for if the source does not have it.
pub fn hidden_parameters<'a>(library: &'a Library, constructor: MemberRef<'_>) -> Vec<Option<Hidden<'a>>> {
    let nesting = library.nesting(constructor.class).filter(|_| constructor.name == "<init>");
    let Some((nesting, signature)) = nesting.zip(constructor.signature().ok()) else { return Vec::new() };
    let mut hidden = vec![None; signature.arity];
    if let Some(first) = hidden.first_mut()
        && !library.is_local(constructor.class)
    {
        let is_outer = signature.parameters().next().and_then(|ty| ty.class()) == nesting.outer.as_deref();
        *first = (is_outer && !nesting.access.has(Access::STATIC)).then_some(Hidden::Outer);
        return hidden;
    }
    let Some(class) = library.class(constructor.class) else { return hidden };
    let own =
        class.methods.iter().find(|own| &*own.name == "<init>" && *own.descriptor == *constructor.descriptor);
    let instructions = own.and_then(|own| own.code.as_ref()?.instructions().ok()).unwrap_or_default();
    let slots = signature.parameters().scan(1, |slot, ty| Some(std::mem::replace(slot, *slot + ty.slots())));
    let slots: Vec<_> = slots.collect();
    for pair in instructions.windows(2) {
        if let (&Op::Load(_, slot), &Op::Put(_, field)) = (&pair[0].op, &pair[1].op)
            && let (Ok(index), Ok(field)) = (slots.binary_search(&slot.into()), class.pool.member(field))
        {
            hidden[index] = hidden[index].or(Hidden::in_field(field.name));
        }
    }
    if nesting.name.is_none() {
        let before_super = instructions
            .iter()
            .take_while(|instruction| !matches!(instruction.op, Op::Invoke(Dispatch::Special, _)));
        for (hidden, &slot) in hidden.iter_mut().zip(&slots) {
            if !before_super
                .clone()
                .any(|instruction| matches!(instruction.op, Op::Load(_, own) if usize::from(own) == slot))
            {
                hidden.get_or_insert(Hidden::Passed);
            }
        }
    }
    hidden
}

impl Method {
    pub(super) fn reference<'a>(&'a self, class: &'a Class) -> MemberRef<'a> {
        MemberRef { class: &class.name, name: &self.name, descriptor: &self.descriptor }
    }
}

impl<'a> Members<'a> {
    pub fn new(library: &'a Library, class: &'a Class) -> Self {
        let is_implied = |method: &Method| {
            let own = method.reference(class);
            let is_bridge = method.access.has(Access::VOLATILE) || own.name == "class$";
            method.access.has(Access::SYNTHETIC)
                && (is_bridge || library.accessor(own).is_some() || library.real_constructor(own) != own)
        };
        let methods = class.methods.iter().filter(|method| !is_implied(method)).map(|method| {
            let body = method.code.as_ref().map(|code| Body::new(library, class, method, code));
            Routine { method, body }
        });
        let mut members = Self { methods: methods.collect(), initialisers: FxHashMap::default() };
        let positions = class
            .fields
            .iter()
            .enumerate()
            .map(|(position, field)| (&*field.name, (position, field)))
            .collect();
        let fields = Fields { class, positions };
        for routine in members.methods.iter_mut().filter(|routine| &*routine.method.name == "<init>") {
            if let Some(Ok(body)) = &mut routine.body {
                fields.drop_implied_stores(body);
            }
        }
        members.hoist(&fields, "<clinit>");
        members.hoist(&fields, "<init>");
        members
    }

    /// Moves the stores with which all the methods of this `name` begin to the declarations of their fields.
    fn hoist(&mut self, fields: &Fields<'a>, name: &str) {
        let mut bodies = Vec::new();
        for (index, routine) in
            self.methods.iter_mut().enumerate().filter(|(_, routine)| &*routine.method.name == name)
        {
            let Some(Ok(body)) = &mut routine.body else { return };
            // A constructor that begins with `this(…)` runs no initialisers.
            match body.statements.first().and_then(|first| body.constructor_call(first)) {
                Some((called, _)) if called.class == &*fields.class.name => {}
                call => bodies.push((index, usize::from(call.is_some()), body)),
            }
        }
        let Some((method, start, first)) = bodies.first() else { return };
        let (mut count, mut next_position) = (0, 0);
        while let Some(statement) = first.statements.get(start + count)
            && let Some((position, field, value)) = fields.store(first, statement)
            && position >= next_position
            && field.access.has(Access::STATIC) == (name == "<clinit>")
            && !first.exprs.contains(value, |expr| fields.is_out_of_reach(expr, position))
            && bodies[1..].iter().all(|(_, start, other)| {
                let same =
                    other.statements.get(start + count).and_then(|statement| fields.store(other, statement));
                same.is_some_and(|(own, _, own_value)| {
                    own == position && is_alike((first, value), (other, own_value))
                })
            })
        {
            self.initialisers
                .insert(&field.name, Initialiser { method: *method, value, line: statement.line });
            (count, next_position) = (count + 1, position + 1);
        }
        for (_, start, body) in bodies {
            body.statements.drain(start..(start + count).min(body.statements.len()));
        }
    }
}

/// Whether two methods have the same expression.
fn is_alike((a, a_root): (&Body<'_>, Id), (b, b_root): (&Body<'_>, Id)) -> bool {
    let (x, y) = (&a.exprs[a_root], &b.exprs[b_root]);
    let (mut xs, mut ys) = (Vec::new(), Vec::new());
    x.expr.operands(|id| xs.push(id));
    y.expr.operands(|id| ys.push(id));
    let is_same_operation = match (&x.expr, &y.expr) {
        (Expr::Field(_, p), Expr::Field(_, q)) | (Expr::New(p, _), Expr::New(q, _)) => p == q,
        (Expr::Call { method: p, is_special: s, .. }, Expr::Call { method: q, is_special: t, .. }) => {
            (p, s) == (q, t)
        }
        (Expr::Binary(p, ..), Expr::Binary(q, ..)) => p == q,
        (Expr::ArrayOf(p, _), Expr::ArrayOf(q, _)) => p == q,
        (Expr::NewArray(_), Expr::NewArray(_)) | (Expr::Cast(_), Expr::Cast(_)) => true,
        (Expr::Float(p), Expr::Float(q)) => p.to_bits() == q.to_bits(),
        (Expr::Double(p), Expr::Double(q)) => p.to_bits() == q.to_bits(),
        (p, q) => p == q,
    };
    is_same_operation
        && x.ty == y.ty
        && xs.len() == ys.len()
        && xs.into_iter().zip(ys).all(|(x, y)| is_alike((a, x), (b, y)))
}

impl<'a> Body<'a> {
    /// The constructor and arguments of `this(…)` or `super(…)`.
    pub fn constructor_call(&self, statement: &Stmt) -> Option<(MemberRef<'a>, &[Id])> {
        let Form::Expr(id) = statement.form else { return None };
        match self.exprs[id].expr {
            Expr::Call { method, ref arguments, .. } if method.name == "<init>" => Some((method, arguments)),
            _ => None,
        }
    }
}

struct Fields<'a> {
    class: &'a Class,
    positions: FxHashMap<&'a str, (usize, &'a Field)>,
}

impl<'a> Fields<'a> {
    fn own(&self, field: MemberRef<'_>) -> Option<(usize, &'a Field)> {
        self.positions.get(field.name).copied().filter(|_| field.class == &*self.class.name)
    }

    /// The position, field and value of a statement that only sets a field of this object or class.
    fn store(&self, body: &Body<'a>, statement: &Stmt) -> Option<(usize, &'a Field, Id)> {
        let Form::Expr(id) = statement.form else { return None };
        let Expr::Assign(target, None, value) = body.exprs[id].expr else { return None };
        let Expr::Field(object, field) = body.exprs[target].expr else { return None };
        let (position, field) = self.own(field)?;
        object.is_none_or(|object| body.exprs[object].expr == Expr::This).then_some((position, field, value))
    }

    /// Whether the initialiser of the field at `position` could not hold `expr`.
    fn is_out_of_reach(&self, expr: &Expr<'_>, position: usize) -> bool {
        match *expr {
            Expr::Local(_) => true,
            Expr::Field(_, field) => {
                self.own(field).is_some_and(|(later, field)| later >= position && is_shown(field))
            }
            _ => false,
        }
    }

    /// Drops the stores to synthetic fields, and to those whose declarations state a constant.
    fn drop_implied_stores(&self, body: &mut Body<'a>) {
        let mut statements = std::mem::take(&mut body.statements);
        statements.retain(|statement| {
            self.store(body, statement).is_none_or(|(_, field, value)| {
                let stated = field.constant.and_then(|index| {
                    super::lift::literal(&self.class.pool, self.class.pool.get(index).ok()?)
                });
                is_shown(field)
                    && !(field.access.has(Access::FINAL)
                        && stated.is_some_and(|(stated, _)| stated == body.exprs[value].expr))
            })
        });
        body.statements = statements;
    }
}

/// The signature of `method`, or one with no parameters if its descriptor is broken.
pub fn signature(descriptor: &str) -> Signature<'_> {
    Signature::parse(descriptor).unwrap_or(Signature { arguments: "", result: super::expr::VOID, arity: 0 })
}
