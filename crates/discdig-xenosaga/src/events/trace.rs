//! Follows values across the operand stack of each method, in one pass from its first instruction to its last.

use std::collections::hash_map::Entry;

use discdig_core::{Error, Node, Result, limits};
use discdig_jvm::{Class, Code, Constant, Instruction, Method, Op, Shuffle};
use rustc_hash::FxHashMap;

use super::volume::{Member, report_on_class};

/// The game's deepest stack has 14 slots.
const DEEPEST_STACK: u64 = 255;

/// An instruction and where it stands.
pub struct Step<'a, 'i> {
    pub class: &'a Class,
    pub method: &'a Method,
    pub code: &'a Code,
    pub instruction: &'i Instruction,
    /// Whether a jump lands on it.
    pub is_target: bool,
}

/// Gives values a meaning.
pub trait Tracer<'a> {
    /// What is known of one slot of the stack. The default is nothing.
    type Value: Clone + Default;

    /// The value that an instruction pushes, given the slots that it pops.
    fn step(&mut self, step: &Step<'a, '_>, popped: &[Self::Value]) -> Result<Self::Value>;

    /// The value of a slot that two paths fill.
    fn merge(&mut self, one: Self::Value, other: Self::Value) -> Self::Value;
}

/// Traces every method of the volume `node`. One that is damaged is reported, and traced as far as it goes.
pub fn trace<'a>(node: &Node, members: &'a [Member], tracer: &mut impl Tracer<'a>) {
    for Member { path, class } in members {
        if let Err(error) = limit_text(class) {
            report_on_class(node, path, &error);
            continue;
        }
        for method in &class.methods {
            if let Some(code) = &method.code
                && let Err(error) = trace_method(class, method, code, tracer)
            {
                report_on_class(node, path, &error);
            }
        }
    }
}

/// Results repeat a name or a literal for each use, so a small class could ask for gigabytes of them.
fn limit_text(class: &Class) -> Result<()> {
    let lengths = class
        .pool
        .iter()
        .map(|(_, constant)| if let Constant::Utf8(text) = constant { text.len() } else { 0 });
    let code_bytes: usize =
        class.methods.iter().flat_map(|method| &method.code).map(|code| code.bytes.len()).sum();
    let most = lengths.max().unwrap_or(0) as u64 * code_bytes as u64;
    limits::within("a class's longest text times its code", most, limits::IN_MEMORY).map(drop)
}

fn trace_method<'a, T: Tracer<'a>>(
    class: &'a Class,
    method: &'a Method,
    code: &'a Code,
    tracer: &mut T,
) -> Result<()> {
    let instructions = code.instructions()?;
    let mut is_target = vec![false; code.bytes.len()];
    for target in instructions.iter().flat_map(|instruction| instruction.op.targets()) {
        is_target[usize::from(target)] = true;
    }
    // What lies on the stack where a later instruction is jumped to. Compilers leave it empty at a loop.
    let mut waiting: FxHashMap<u16, Vec<T::Value>> =
        code.handlers.iter().map(|handler| (handler.target, vec![T::Value::default()])).collect();
    let (mut stack, mut falls_through) = (Vec::<T::Value>::new(), true);
    for instruction @ Instruction { offset, op, .. } in &instructions {
        if !falls_through {
            stack = waiting.remove(offset).unwrap_or_default();
        } else if !waiting.is_empty()
            && let Some(other) = waiting.remove(offset)
        {
            merge(tracer, &mut stack, &other);
        }

        let (pops, pushes) = op.effect(&class.pool)?;
        let underflow =
            || Error::damaged(code.offset + u64::from(*offset), "an instruction finds its stack empty");
        let base = stack.len().checked_sub(pops).ok_or_else(underflow)?;
        match *op {
            Op::Shuffle(Shuffle::Swap) => stack.swap(base, base + 1),
            Op::Shuffle(Shuffle::Dup { slots, under }) => {
                stack.extend_from_within(base + usize::from(under)..);
                stack[base..].rotate_right(slots.into());
            }
            _ => {
                let step =
                    Step { class, method, code, instruction, is_target: is_target[usize::from(*offset)] };
                let value = tracer.step(&step, &stack[base..])?;
                stack.truncate(base);
                stack.extend([value, T::Value::default()].into_iter().take(pushes));
            }
        }
        limits::within("the depth of a method's stack", stack.len() as u64, DEEPEST_STACK)?;

        for target in op.targets().filter(|target| target > offset && !stack.is_empty()) {
            match waiting.entry(target) {
                Entry::Occupied(mut other) => merge(tracer, other.get_mut(), &stack),
                Entry::Vacant(vacant) => drop(vacant.insert(stack.clone())),
            }
        }
        if let Op::Jsr(_) = op {
            stack.pop();
        }
        falls_through = op.falls_through();
    }
    Ok(())
}

fn merge<'a, T: Tracer<'a>>(tracer: &mut T, stack: &mut [T::Value], other: &[T::Value]) {
    for (slot, other) in stack.iter_mut().zip(other) {
        *slot = tracer.merge(std::mem::take(slot), other.clone());
    }
}
