//! From the bytes of a method to its instructions.

use discdig_core::{Cursor, Error, Result};

use super::descriptor::Base;
use super::instruction::{
    Arithmetic, Comparison, Dispatch, Instruction, Kind, Op, Place, Shuffle, Switch, Test,
};

const WIDE: u8 = 0xC4;

/// Families of opcodes run through the kinds, comparisons and operators in these orders.
const KINDS: [Kind; 8] = {
    use Kind::*;
    [Int, Long, Float, Double, Reference, Byte, Char, Short]
};
const COMPARISONS: [Comparison; 6] = {
    use Comparison::*;
    [Eq, Ne, Lt, Ge, Gt, Le]
};
const OPERATORS: [Arithmetic; 11] = {
    use Arithmetic::*;
    [Add, Sub, Mul, Div, Rem, Shl, Shr, Ushr, And, Or, Xor]
};
const ARRAY_TYPES: [Base<'static>; 8] = {
    use Base::*;
    [Boolean, Char, Float, Double, Byte, Short, Int, Long]
};

/// Decodes `code`, which is shorter than 64 KiB. Offsets in errors count from its start.
pub(super) fn instructions(code: &[u8]) -> Result<Vec<Instruction>> {
    let mut decoder = Decoder { cursor: Cursor::new(code), length: code.len(), offset: 0 };
    let mut instructions = Vec::with_capacity(code.len() / 2 + 1);
    while decoder.cursor.position() < code.len() {
        decoder.offset = decoder.cursor.position() as u16;
        let first = decoder.cursor.u8()?;
        let opcode = if first == WIDE { decoder.cursor.u8()? } else { first };
        let op = if first == WIDE { decoder.wide(opcode)? } else { decoder.op(opcode)? };
        instructions.push(Instruction { offset: decoder.offset, opcode, op });
    }
    Ok(instructions)
}

struct Decoder<'a> {
    cursor: Cursor<'a>,
    length: usize,
    /// Of the instruction being decoded.
    offset: u16,
}

impl Decoder<'_> {
    #[inline]
    fn op(&mut self, opcode: u8) -> Result<Op> {
        let from = |first: u8| usize::from(opcode - first);
        let cursor = &mut self.cursor;
        Ok(match opcode {
            0x00 => Op::Nop,
            0x01 => Op::Null,
            0x02..=0x08 => Op::Int(i32::from(opcode) - 0x03),
            0x09..=0x0A => Op::Long((opcode - 0x09).into()),
            0x0B..=0x0D => Op::Float((opcode - 0x0B).into()),
            0x0E..=0x0F => Op::Double((opcode - 0x0E).into()),
            0x10 => Op::Int(cursor.i8()?.into()),
            0x11 => Op::Int(cursor.be_i16()?.into()),
            0x12 => Op::Constant(cursor.u8()?.into()),
            0x13..=0x14 => Op::Constant(cursor.be_u16()?),
            0x15..=0x19 => Op::Load(KINDS[from(0x15)], cursor.u8()?.into()),
            0x1A..=0x2D => Op::Load(KINDS[from(0x1A) / 4], from(0x1A) as u16 % 4),
            0x2E..=0x35 => Op::ArrayLoad(KINDS[from(0x2E)]),
            0x36..=0x3A => Op::Store(KINDS[from(0x36)], cursor.u8()?.into()),
            0x3B..=0x4E => Op::Store(KINDS[from(0x3B) / 4], from(0x3B) as u16 % 4),
            0x4F..=0x56 => Op::ArrayStore(KINDS[from(0x4F)]),
            0x57..=0x58 => Op::Shuffle(Shuffle::Pop(opcode - 0x56)),
            0x59..=0x5E => {
                Op::Shuffle(Shuffle::Dup { slots: (opcode - 0x59) / 3 + 1, under: (opcode - 0x59) % 3 })
            }
            0x5F => Op::Shuffle(Shuffle::Swap),
            0x60..=0x73 => Op::Arithmetic(KINDS[from(0x60) % 4], OPERATORS[from(0x60) / 4]),
            0x74..=0x77 => Op::Negate(KINDS[from(0x74)]),
            0x78..=0x83 => Op::Arithmetic(KINDS[from(0x78) % 2], OPERATORS[5 + from(0x78) / 2]),
            0x84 => Op::Increment(cursor.u8()?.into(), cursor.i8()?.into()),
            0x85..=0x90 => {
                // Each kind converts to the three others.
                let (source, other) = (from(0x85) / 3, from(0x85) % 3);
                Op::Convert(KINDS[source], KINDS[other + usize::from(other >= source)])
            }
            0x91..=0x93 => Op::Convert(Kind::Int, KINDS[5 + from(0x91)]),
            0x94 => Op::Compare(Kind::Long, 0),
            0x95..=0x98 => Op::Compare(KINDS[2 + from(0x95) / 2], [-1, 1][from(0x95) % 2]),
            0x99..=0x9E => Op::If(Test::Zero, COMPARISONS[from(0x99)], self.near()?),
            0x9F..=0xA4 => Op::If(Test::Ints, COMPARISONS[from(0x9F)], self.near()?),
            0xA5..=0xA6 => Op::If(Test::References, COMPARISONS[from(0xA5)], self.near()?),
            0xA7 => Op::Goto(self.near()?),
            0xA8 => Op::Jsr(self.near()?),
            0xA9 => Op::Ret(cursor.u8()?.into()),
            0xAA..=0xAB => Op::Switch(Box::new(self.switch(opcode == 0xAA)?)),
            0xAC..=0xB0 => Op::Return(Some(KINDS[from(0xAC)])),
            0xB1 => Op::Return(None),
            0xB2 => Op::Get(Place::Static, cursor.be_u16()?),
            0xB3 => Op::Put(Place::Static, cursor.be_u16()?),
            0xB4 => Op::Get(Place::Instance, cursor.be_u16()?),
            0xB5 => Op::Put(Place::Instance, cursor.be_u16()?),
            0xB6 => Op::Invoke(Dispatch::Virtual, cursor.be_u16()?),
            0xB7 => Op::Invoke(Dispatch::Special, cursor.be_u16()?),
            0xB8 => Op::Invoke(Dispatch::Static, cursor.be_u16()?),
            0xB9 => Op::Invoke(Dispatch::Interface, (cursor.be_u32()? >> 16) as u16),
            0xBA => Op::InvokeDynamic((cursor.be_u32()? >> 16) as u16),
            0xBB => Op::New(cursor.be_u16()?),
            0xBC => match ARRAY_TYPES.get(usize::from(cursor.u8()?.wrapping_sub(4))) {
                Some(&base) => Op::NewArray(base),
                None => return Err(self.fault("newarray names no primitive type")),
            },
            0xBD => Op::NewObjectArray(cursor.be_u16()?),
            0xBE => Op::ArrayLength,
            0xBF => Op::Throw,
            0xC0 => Op::CheckCast(cursor.be_u16()?),
            0xC1 => Op::InstanceOf(cursor.be_u16()?),
            0xC2 => Op::MonitorEnter,
            0xC3 => Op::MonitorExit,
            0xC5 => Op::NewMultiArray(cursor.be_u16()?, cursor.u8()?),
            0xC6..=0xC7 => Op::If(Test::Null, COMPARISONS[from(0xC6)], self.near()?),
            0xC8 => Op::Goto(self.far()?),
            0xC9 => Op::Jsr(self.far()?),
            _ => return Err(self.fault(format!("{opcode:#04x} is not an opcode"))),
        })
    }

    fn wide(&mut self, opcode: u8) -> Result<Op> {
        let slot = self.cursor.be_u16()?;
        Ok(match opcode {
            0x15..=0x19 => Op::Load(KINDS[usize::from(opcode - 0x15)], slot),
            0x36..=0x3A => Op::Store(KINDS[usize::from(opcode - 0x36)], slot),
            0x84 => Op::Increment(slot, self.cursor.be_i16()?),
            0xA9 => Op::Ret(slot),
            _ => return Err(self.fault(format!("opcode {opcode:#04x} has no wide form"))),
        })
    }

    fn switch(&mut self, is_table: bool) -> Result<Switch> {
        self.cursor.skip(self.cursor.position().wrapping_neg() % 4)?;
        let default = self.far()?;
        // A false count ends at the end of the code.
        let cases: Result<_> = if is_table {
            let (low, high) = (self.cursor.be_i32()?, self.cursor.be_i32()?);
            (low..=high).map(|value| Ok((value, self.far()?))).collect()
        } else {
            (0..self.cursor.be_u32()?).map(|_| Ok((self.cursor.be_i32()?, self.far()?))).collect()
        };
        Ok(Switch { cases: cases?, default })
    }

    fn near(&mut self) -> Result<u16> {
        self.cursor.be_i16().and_then(|distance| self.target(distance.into()))
    }

    fn far(&mut self) -> Result<u16> {
        self.cursor.be_i32().and_then(|distance| self.target(distance))
    }

    fn target(&self, distance: i32) -> Result<u16> {
        let target = u16::try_from(i64::from(self.offset) + i64::from(distance)).ok();
        target
            .filter(|&target| usize::from(target) < self.length)
            .ok_or_else(|| self.fault("a jump leaves its method"))
    }

    #[cold]
    fn fault(&self, message: impl Into<String>) -> Error {
        Error::damaged(self.offset.into(), message)
    }
}
