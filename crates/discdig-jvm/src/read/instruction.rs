//! Instructions, with the many spellings of one operation folded together.

use discdig_core::{Error, Result};

use super::descriptor::{Base, Signature, Type};
use super::pool::{Constant, Pool};

/// One instruction.
#[derive(Clone, Debug, PartialEq)]
pub struct Instruction {
    /// Its offset in the method's code.
    pub offset: u16,
    /// Its first byte, or the byte after `wide`.
    pub opcode: u8,
    /// What it does.
    pub op: Op,
}

/// What an instruction does. A `u16` is an index into the pool unless it is said to be something else.
#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    /// Nothing.
    Nop,
    /// Pushes `null`.
    Null,
    /// `iconst`, `bipush` or `sipush`.
    Int(i32),
    /// `lconst`.
    Long(i64),
    /// `fconst`.
    Float(f32),
    /// `dconst`.
    Double(f64),
    /// `ldc` in any width.
    Constant(u16),
    /// Pushes the local in this slot.
    Load(Kind, u16),
    /// Pops into the local in this slot.
    Store(Kind, u16),
    /// Adds an amount to the local in this slot.
    Increment(u16, i16),
    /// Pushes an element of an array.
    ArrayLoad(Kind),
    /// Pops into an element of an array.
    ArrayStore(Kind),
    /// Drops, copies or swaps the top of the stack.
    Shuffle(Shuffle),
    /// An operator with two operands.
    Arithmetic(Kind, Arithmetic),
    /// Unary minus.
    Negate(Kind),
    /// From the first kind to the second.
    Convert(Kind, Kind),
    /// Pushes -1, 0 or 1; the number is what it pushes if either operand is NaN.
    Compare(Kind, i8),
    /// Jumps to this offset if the test holds.
    If(Test, Comparison, u16),
    /// Jumps to this offset.
    Goto(u16),
    /// Calls the subroutine at this offset.
    Jsr(u16),
    /// Returns from a subroutine, to the address in this slot.
    Ret(u16),
    /// `tableswitch` or `lookupswitch`.
    Switch(Box<Switch>),
    /// Returns a value of this kind, or none.
    Return(Option<Kind>),
    /// Reads a field.
    Get(Place, u16),
    /// Writes a field.
    Put(Place, u16),
    /// Calls a method.
    Invoke(Dispatch, u16),
    /// Calls through a call site.
    InvokeDynamic(u16),
    /// Allocates an object, which a call of `<init>` then constructs.
    New(u16),
    /// Makes an array of a primitive type.
    NewArray(Base<'static>),
    /// Makes an array whose elements are of this class.
    NewObjectArray(u16),
    /// Makes an array of this array class, with lengths for so many dimensions.
    NewMultiArray(u16, u8),
    /// Pushes the length of an array.
    ArrayLength,
    /// Throws.
    Throw,
    /// Casts to a class.
    CheckCast(u16),
    /// Tests for a class.
    InstanceOf(u16),
    /// Takes a lock.
    MonitorEnter,
    /// Releases a lock.
    MonitorExit,
}

/// The types that instructions tell apart. `Byte` stands for `boolean` too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named as the specification names it")]
pub enum Kind {
    Int,
    Long,
    Float,
    Double,
    Reference,
    Byte,
    Char,
    Short,
}

/// Operations on slots of the stack, whatever they hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shuffle {
    /// Drops so many slots.
    Pop(u8),
    /// Copies the top `slots`, and puts the copy below them and `under` more.
    #[allow(missing_docs)]
    Dup { slots: u8, under: u8 },
    /// Swaps the top two slots.
    Swap,
}

/// The operators with two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named as the specification names it")]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    Ushr,
    And,
    Or,
    Xor,
}

/// What a conditional jump compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    /// An `int` with zero.
    Zero,
    /// Two `int`s.
    Ints,
    /// Two references.
    References,
    /// A reference with `null`.
    Null,
}

/// How a conditional jump compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "each is named as the specification names it")]
pub enum Comparison {
    Eq,
    Ne,
    Lt,
    Ge,
    Gt,
    Le,
}

/// Whose a field is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// A class's.
    Static,
    /// An object's.
    Instance,
}

/// How a call finds its method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dispatch {
    /// By the receiver's class.
    Virtual,
    /// As named: a constructor, a private method or a superclass's.
    Special,
    /// With no receiver.
    Static,
    /// By the receiver's class, through an interface.
    Interface,
}

/// The table of a switch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Switch {
    /// Each value and the offset that it leads to.
    pub cases: Vec<(i32, u16)>,
    /// The offset for any other value.
    pub default: u16,
}

impl Kind {
    /// How many slots it takes.
    pub fn slots(self) -> usize {
        if matches!(self, Self::Long | Self::Double) { 2 } else { 1 }
    }
}

impl Comparison {
    /// The comparison of integers that holds when this does not.
    #[must_use]
    pub fn opposite(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Lt => Self::Ge,
            Self::Ge => Self::Lt,
            Self::Gt => Self::Le,
            Self::Le => Self::Gt,
        }
    }
}

impl Op {
    /// The offsets that it may jump to.
    pub fn targets(&self) -> impl Iterator<Item = u16> {
        let (cases, last) = match *self {
            Self::If(_, _, target) | Self::Goto(target) | Self::Jsr(target) => (&[][..], Some(target)),
            Self::Switch(ref switch) => (&switch.cases[..], Some(switch.default)),
            _ => (&[][..], None),
        };
        cases.iter().map(|&(_, target)| target).chain(last)
    }

    /// Whether the next instruction can follow it.
    pub fn falls_through(&self) -> bool {
        !matches!(self, Self::Goto(_) | Self::Ret(_) | Self::Switch(_) | Self::Return(_) | Self::Throw)
    }

    /// The constant that it pushes, if that is all that it does.
    pub fn constant<'a>(&self, pool: &'a Pool) -> Option<Constant<'a>> {
        match *self {
            Self::Int(value) => Some(Constant::Int(value)),
            Self::Long(value) => Some(Constant::Long(value)),
            Self::Float(value) => Some(Constant::Float(value)),
            Self::Double(value) => Some(Constant::Double(value)),
            Self::Constant(index) => pool.get(index).ok(),
            _ => None,
        }
    }

    /// How many slots of the stack it pops, and how many it then pushes.
    pub fn effect(&self, pool: &Pool) -> Result<(usize, usize)> {
        let call = |signature: Signature<'_>, receiver: bool| {
            (
                signature.parameters().map(Type::slots).sum::<usize>() + usize::from(receiver),
                signature.result.slots(),
            )
        };
        let field = |index| Ok::<_, Error>(pool.member(index)?.field_type()?.slots());
        Ok(match *self {
            Self::Nop | Self::Increment(..) | Self::Goto(_) | Self::Ret(_) | Self::Return(None) => (0, 0),
            Self::Null | Self::Int(_) | Self::Float(_) | Self::Jsr(_) | Self::New(_) => (0, 1),
            Self::Long(_) | Self::Double(_) => (0, 2),
            Self::Constant(index) => {
                (0, 1 + usize::from(matches!(pool.get(index)?, Constant::Long(_) | Constant::Double(_))))
            }
            Self::Load(kind, _) => (0, kind.slots()),
            Self::Store(kind, _) | Self::Return(Some(kind)) => (kind.slots(), 0),
            Self::ArrayLoad(kind) => (2, kind.slots()),
            Self::ArrayStore(kind) => (2 + kind.slots(), 0),
            Self::Shuffle(Shuffle::Pop(slots)) => (slots.into(), 0),
            Self::Shuffle(Shuffle::Dup { slots, under }) => {
                ((slots + under).into(), (2 * slots + under).into())
            }
            Self::Shuffle(Shuffle::Swap) => (2, 2),
            Self::Arithmetic(kind, Arithmetic::Shl | Arithmetic::Shr | Arithmetic::Ushr) => {
                (kind.slots() + 1, kind.slots())
            }
            Self::Arithmetic(kind, _) => (2 * kind.slots(), kind.slots()),
            Self::Negate(kind) => (kind.slots(), kind.slots()),
            Self::Convert(from, to) => (from.slots(), to.slots()),
            Self::Compare(kind, _) => (2 * kind.slots(), 1),
            Self::If(Test::Ints | Test::References, ..) => (2, 0),
            Self::If(..) | Self::Switch(_) | Self::Throw | Self::MonitorEnter | Self::MonitorExit => (1, 0),
            Self::Get(place, index) => ((place == Place::Instance).into(), field(index)?),
            Self::Put(place, index) => (usize::from(place == Place::Instance) + field(index)?, 0),
            Self::Invoke(dispatch, index) => {
                call(pool.member(index)?.signature()?, dispatch != Dispatch::Static)
            }
            Self::InvokeDynamic(index) => match pool.get(index)? {
                Constant::CallSite(_, descriptor) => call(Signature::parse(descriptor)?, false),
                _ => {
                    return Err(Error::damaged(
                        8,
                        format!("the constant pool has no call site at index {index}"),
                    ));
                }
            },
            Self::NewMultiArray(_, dimensions) => (dimensions.into(), 1),
            Self::NewArray(_) | Self::NewObjectArray(_) | Self::ArrayLength => (1, 1),
            Self::CheckCast(_) | Self::InstanceOf(_) => (1, 1),
        })
    }
}

/// The specification's name for `opcode`.
pub fn mnemonic(opcode: u8) -> Option<&'static str> {
    static NAMES: std::sync::LazyLock<Vec<&str>> =
        std::sync::LazyLock::new(|| MNEMONICS.split(' ').collect());
    NAMES.get(usize::from(opcode)).copied()
}

const MNEMONICS: &str = "nop aconst_null iconst_m1 iconst_0 iconst_1 iconst_2 iconst_3 iconst_4 iconst_5 \
    lconst_0 lconst_1 fconst_0 fconst_1 fconst_2 dconst_0 dconst_1 bipush sipush ldc ldc_w ldc2_w \
    iload lload fload dload aload iload_0 iload_1 iload_2 iload_3 lload_0 lload_1 lload_2 lload_3 \
    fload_0 fload_1 fload_2 fload_3 dload_0 dload_1 dload_2 dload_3 aload_0 aload_1 aload_2 aload_3 \
    iaload laload faload daload aaload baload caload saload istore lstore fstore dstore astore \
    istore_0 istore_1 istore_2 istore_3 lstore_0 lstore_1 lstore_2 lstore_3 \
    fstore_0 fstore_1 fstore_2 fstore_3 dstore_0 dstore_1 dstore_2 dstore_3 \
    astore_0 astore_1 astore_2 astore_3 iastore lastore fastore dastore aastore bastore castore sastore \
    pop pop2 dup dup_x1 dup_x2 dup2 dup2_x1 dup2_x2 swap iadd ladd fadd dadd isub lsub fsub dsub \
    imul lmul fmul dmul idiv ldiv fdiv ddiv irem lrem frem drem ineg lneg fneg dneg \
    ishl lshl ishr lshr iushr lushr iand land ior lor ixor lxor iinc \
    i2l i2f i2d l2i l2f l2d f2i f2l f2d d2i d2l d2f i2b i2c i2s lcmp fcmpl fcmpg dcmpl dcmpg \
    ifeq ifne iflt ifge ifgt ifle if_icmpeq if_icmpne if_icmplt if_icmpge if_icmpgt if_icmple \
    if_acmpeq if_acmpne goto jsr ret tableswitch lookupswitch ireturn lreturn freturn dreturn areturn return \
    getstatic putstatic getfield putfield invokevirtual invokespecial invokestatic invokeinterface \
    invokedynamic new newarray anewarray arraylength athrow checkcast instanceof monitorenter monitorexit \
    wide multianewarray ifnull ifnonnull goto_w jsr_w";
