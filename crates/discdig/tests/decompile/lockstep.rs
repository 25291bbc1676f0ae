//! Compares two compilations of a method by running them side by side on symbols, down both sides of every
//! branch. They must read, write, call, test and return the same things in the same order. It shares nothing
//! with the decompiler but the reader, and does not follow exceptions.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use discdig_jvm::{
    Access, Arithmetic, Base, Class, Comparison, Constant, Dispatch, Instruction, Kind, Method, Op, Shuffle,
    Signature, Test,
};

/// A value, as a hash of how it was made. A long or a double is two of them. It is odd if it may be a boolean.
type Symbol = u64;

fn symbol(of: impl Hash) -> Symbol {
    let mut hasher = DefaultHasher::new();
    of.hash(&mut hasher);
    hasher.finish() & !1
}

/// Something that a method does, and where it can go next.
#[derive(Debug)]
struct Event {
    what: String,
    operands: Vec<Symbol>,
    /// `None` for the next instruction.
    next: Option<Vec<Arm>>,
}

/// An offset, and a value that is pushed on the way there.
type Arm = (u16, Option<Symbol>);

#[derive(Clone)]
struct Machine<'a> {
    class: &'a Class,
    code: &'a [Instruction],
    position: usize,
    /// The offset that it last jumped to.
    entered: u16,
    stack: Vec<Symbol>,
    locals: HashMap<u16, Symbol>,
    /// The operands of the last `lcmp` or its kin, and what it gives for NaN.
    order: Option<(Vec<Symbol>, i8)>,
    new_arrays: Vec<Symbol>,
}

/// How the methods of two classes differ, if they do. Adds to the count of `methods`.
pub fn difference(original: &Class, copy: &Class, methods: &mut usize) -> Option<String> {
    let fields = |class: &Class| {
        let shown = class.fields.iter().filter(|field| !field.access.has(Access::SYNTHETIC));
        let value = |index| class.pool.get(index).map(spelled).ok();
        Vec::from_iter(shown.map(|field| {
            (field.access, field.name.clone(), field.descriptor.clone(), field.constant.map(value))
        }))
    };
    if (&original.superclass, &original.interfaces, fields(original))
        != (&copy.superclass, &copy.interfaces, fields(copy))
    {
        return Some(format!("{}: the declarations differ", original.name));
    }
    let differences = original.methods.iter().filter_map(|method| {
        *methods += 1;
        let twin = copy
            .methods
            .iter()
            .find(|twin| (&twin.name, &twin.descriptor) == (&method.name, &method.descriptor));
        let outcome =
            twin.map_or(Err("it is missing".to_owned()), |twin| compare((original, method), (copy, twin)));
        outcome.err().map(|why| format!("{}.{}: {why}", original.name, method.name))
    });
    differences.reduce(|all, one| all + "\n" + &one)
}

fn compare(a: (&Class, &Method), b: (&Class, &Method)) -> Result<(), String> {
    let codes = [a.1, b.1]
        .map(|method| method.code.as_ref().map_or(Vec::new(), |code| code.instructions().expect("code")));
    if codes.iter().any(Vec::is_empty) {
        return if codes[0] == codes[1] { Ok(()) } else { Err("only one has code".into()) };
    }
    let mut pending = vec![[Machine::new(a, &codes[0]), Machine::new(b, &codes[1])]];
    let mut seen = HashSet::new();
    while let Some([mut a, mut b]) = pending.pop() {
        let (x, y) = (a.run(), b.run());
        if (&x.what, &x.operands) != (&y.what, &y.operands) {
            return Err(format!("{x:?} at {} became {y:?}", a.code[a.position - 1].offset));
        }
        // Each arm of a `?:` is followed as far as the use of its value.
        if seen.insert((a.position, b.position, a.stack.len().min(1) * usize::from(a.entered))) {
            match x.next.zip(y.next) {
                None => pending.push([a, b]),
                Some((xs, ys)) => pending.extend(xs.into_iter().zip(ys).map(|(x, y)| [a.down(x), b.down(y)])),
            }
        }
    }
    Ok(())
}

fn spelled(constant: Constant<'_>) -> String {
    match constant {
        Constant::String { text, .. } => format!("{text:?}"),
        other => format!("{other:?}"),
    }
}

impl<'a> Machine<'a> {
    fn new((class, method): (&'a Class, &Method), code: &'a [Instruction]) -> Self {
        let (mut locals, mut slot) = (HashMap::new(), u16::from(!method.access.has(Access::STATIC)));
        for ty in Signature::parse(&method.descriptor).expect("a descriptor").parameters() {
            locals.insert(slot, symbol(slot) | Symbol::from(ty.base == Base::Boolean));
            slot += ty.slots() as u16;
        }
        Self {
            class,
            code,
            position: 0,
            entered: 0,
            stack: Vec::new(),
            locals,
            order: None,
            new_arrays: Vec::new(),
        }
    }

    fn at(&self, offset: u16) -> Self {
        Self {
            position: self.code.partition_point(|instruction| instruction.offset < offset),
            entered: offset,
            ..self.clone()
        }
    }

    fn down(&self, (offset, value): Arm) -> Self {
        let mut machine = self.at(offset);
        machine.stack.extend(value);
        machine
    }

    /// Runs to the next event.
    fn run(&mut self) -> Event {
        let event = (0..100_000).find_map(|_| self.step());
        event.unwrap_or(Event { what: "loops for ever".into(), operands: Vec::new(), next: Some(Vec::new()) })
    }

    fn step(&mut self) -> Option<Event> {
        let (pool, op) = (&self.class.pool, &self.code[self.position].op);
        self.position += 1;
        let (pops, pushes) = op.effect(pool).expect("a sound instruction");
        let mut operands = self.stack.split_off(self.stack.len() - pops);
        let constant = |constant| symbol((spelled(constant), Vec::<Symbol>::new()));
        let [zero, one] = [0, 1].map(|value| constant(Constant::Int(value)) | 1);
        let lands = |target| self.at(target).skip_gotos();
        let zeros = [zero, constant(Constant::Float(0.0)), symbol(("Null", Vec::<Symbol>::new()))];
        let (mut next, mut is_event, mut is_boolean) =
            (None, true, matches!(op, Op::Int(0 | 1) | Op::ArrayLoad(Kind::Byte)));
        let what = match *op {
            Op::Goto(target) => {
                *self = self.at(target);
                return None;
            }
            // Old javac computes and drops the condition of an empty `if`, which the source keeps in a variable.
            Op::Shuffle(Shuffle::Pop(1)) if [zero, one].contains(&operands[0]) => {
                return Some(self.store(u16::MAX - 1, operands[0]));
            }
            Op::Shuffle(shuffle) => {
                match shuffle {
                    Shuffle::Pop(_) => operands.clear(),
                    Shuffle::Dup { under, .. } => self.stack.extend(&operands[under.into()..]),
                    Shuffle::Swap => operands.reverse(),
                }
                self.stack.extend(operands);
                return None;
            }
            Op::Load(_, slot) => {
                self.stack.extend(vec![self.locals.get(&slot).copied().unwrap_or(slot.into()); pushes]);
                return None;
            }
            Op::Store(_, slot) => return Some(self.store(slot, operands[0])),
            Op::Increment(slot, amount) => {
                let old = self.locals.get(&slot).copied().unwrap_or(slot.into());
                return Some(self.store(slot, old.wrapping_add(step(amount.into())) & !1));
            }
            // `x += -1`, `x -= 1` and `iinc` are all one.
            Op::Arithmetic(Kind::Int, operator @ (Arithmetic::Add | Arithmetic::Sub))
                if let Some(Constant::Int(amount)) = self.code[self.position - 2].op.constant(pool) =>
            {
                let amount = if operator == Arithmetic::Add { amount } else { amount.wrapping_neg() };
                self.stack.push(operands[0].wrapping_add(step(amount)) & !1);
                return None;
            }
            // Old javac's `!x`, for which ecj branches.
            Op::Arithmetic(Kind::Int, Arithmetic::Xor) if operands[1] == one && operands[0] & 1 == 1 => {
                let offset = self.code[self.position].offset;
                let next = Some(vec![(offset, Some(one)), (offset, Some(zero))]);
                return Some(Event { what: "if Eq 0".into(), operands: vec![operands[0], zero], next });
            }
            // ecj drops a test that leads to the same place whatever its outcome.
            Op::If(_, _, target) if lands(target) == lands(self.code[self.position].offset) => {
                self.order = None;
                return None;
            }
            Op::Switch(ref table) if table.cases.iter().all(|case| lands(case.1) == lands(table.default)) => {
                *self = self.at(table.default);
                return None;
            }
            Op::Compare(_, nan) => {
                self.order = Some((operands, nan));
                self.stack.push(0);
                return None;
            }
            Op::If(test, comparison, target) => {
                let (own, nan) = self.order.take().unwrap_or((operands, 0));
                operands = own;
                operands.extend((operands.len() == 1).then_some(if test == Test::Null {
                    zeros[2]
                } else {
                    zeros[0]
                }));
                let mut targets = vec![target, self.code[self.position].offset];
                let plain = comparison.min(comparison.opposite());
                targets.rotate_left((plain != comparison).into());
                // ecj makes `x != false` of `x == true`.
                if plain == Comparison::Eq && operands[1] == one && operands[0] & 1 == 1 {
                    operands[1] = zero;
                    targets.reverse();
                }
                next = Some(targets.into_iter().map(|target| (target, None)).collect());
                format!("if {plain:?} {}", if plain == Comparison::Eq { 0 } else { nan })
            }
            Op::Switch(ref table) => {
                let cases: Vec<_> =
                    table.cases.iter().filter(|case| lands(case.1) != lands(table.default)).collect();
                next = Some(
                    cases
                        .iter()
                        .map(|case| case.1)
                        .chain([table.default])
                        .map(|target| (target, None))
                        .collect(),
                );
                format!("switch {:?}", Vec::from_iter(cases.iter().map(|case| case.0)))
            }
            Op::Return(_) | Op::Throw => {
                next = Some(Vec::new());
                format!("{op:?}")
            }
            // Compilers differ on whether an initialiser stores the zeros.
            Op::ArrayStore(_) if self.new_arrays.contains(&operands[0]) && zeros.contains(&operands[2]) => {
                return None;
            }
            // ecj makes `x += 1f` of `x = 1f + x`.
            Op::Arithmetic(Kind::Float, Arithmetic::Add | Arithmetic::Mul) => {
                operands.sort_unstable();
                is_event = false;
                format!("{op:?}")
            }
            Op::ArrayLoad(_) | Op::ArrayStore(_) => format!("{op:?}"),
            Op::Get(_, index) | Op::Put(_, index) => {
                let field = pool.member(index).expect("a field");
                // Compilers differ on when an inner class stores its outer object.
                is_event = !field.name.starts_with("this$");
                is_boolean = field.descriptor == "Z";
                format!("field {pops} {field:?}")
            }
            Op::Invoke(dispatch, index) => {
                let method = pool.member(index).expect("a method");
                is_boolean = method.descriptor.ends_with(")Z");
                format!("call {} {method:?}", dispatch == Dispatch::Special)
            }
            _ => {
                is_event = false;
                match *op {
                    Op::New(index)
                    | Op::NewObjectArray(index)
                    | Op::CheckCast(index)
                    | Op::InstanceOf(index) => {
                        format!("{:?} {:?}", std::mem::discriminant(op), pool.class(index).ok())
                    }
                    _ => op.constant(pool).map_or_else(|| format!("{op:?}"), spelled),
                }
            }
        };
        let result = symbol((&what, &operands)) | Symbol::from(is_boolean);
        self.new_arrays.extend(matches!(op, Op::NewArray(_) | Op::NewObjectArray(_)).then_some(result));
        self.stack.extend(vec![result; pushes]);
        is_event.then_some(Event { what, operands, next })
    }

    /// A variable that is set holds a new symbol, even if another has the same value.
    fn store(&mut self, slot: u16, value: Symbol) -> Event {
        let count = self.locals.entry(u16::MAX).or_default();
        *count += 1;
        let stored = symbol((value, *count)) | value & 1;
        self.locals.insert(slot, stored);
        Event { what: "store".into(), operands: vec![value], next: None }
    }

    fn skip_gotos(mut self) -> usize {
        for _ in 0..self.code.len() {
            match self.code[self.position].op {
                Op::Goto(target) => self = self.at(target),
                // One bare `return` is as good as another.
                Op::Return(None) => return usize::MAX,
                _ => break,
            }
        }
        self.position
    }
}

fn step(amount: i32) -> Symbol {
    i64::from(amount).cast_unsigned().wrapping_mul(0x9E37_79B9_7F4A_7C16)
}
