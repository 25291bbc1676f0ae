//! The flags that one volume sets and reads, and the jumps that it makes.

use std::collections::VecDeque;
use std::fmt;

use discdig_core::Node;

use crate::events::calls::{self, Argument, Call, Site};
use crate::events::volume::Volume;

pub const RUNTIME: &str = "xeno/util/Runtime";
const FLAG_LABEL: &str = "XEVEFLAG:";
const JUMP_LABEL: &str = "XEVEJNAME:";

/// A run of bits in the game's array of flags.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Flag {
    pub first_bit: i32,
    pub bits: i32,
}

/// The scene script that a jump runs. It displays as the script's name: `ev1060`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Destination {
    Event(i32),
    Field(i32),
}

impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (prefix, number) = match self {
            Self::Event(number) => ("ev", number),
            Self::Field(number) => ("cf", number),
        };
        // The engine keeps the last four digits.
        write!(f, "{prefix}{:04}", number.rem_euclid(10_000))
    }
}

/// What a call does. An argument that is computed is `None`.
#[derive(Clone, Copy)]
pub enum Action {
    Set { first_bit: Option<i32>, bits: Option<i32>, value: Option<i32> },
    Read { first_bit: Option<i32>, bits: Option<i32> },
    JumpEvent { number: Option<i32> },
    JumpField { number: Option<i32>, entrance: Option<i32> },
}

pub struct Step {
    pub site: Site,
    pub action: Action,
    /// How many of its arguments are computed.
    pub computed: usize,
    /// The name that a debug print before it gives to its flag or its destination.
    pub label: Option<String>,
}

impl Action {
    fn of(call: &Call) -> Option<Self> {
        Self::of_call(
            &call.callee.name,
            &call.callee.descriptor,
            [0, 1, 2].map(|position| call.int(position)),
        )
    }

    /// What a method of [`RUNTIME`] does with these constant arguments.
    pub fn of_call(name: &str, descriptor: &str, [first, second, third]: [Option<i32>; 3]) -> Option<Self> {
        Some(match (name, descriptor) {
            ("setFlags", "(III)V") => Self::Set { first_bit: first, bits: second, value: third },
            ("getFlags", "(II)I") => Self::Read { first_bit: first, bits: second },
            ("jumpEvent", "(I)V") => Self::JumpEvent { number: first },
            ("jumpCF", "(II)V") => Self::JumpField { number: first, entrance: second },
            _ => return None,
        })
    }

    pub fn flag(self) -> Option<Flag> {
        let (Self::Set { first_bit, bits, .. } | Self::Read { first_bit, bits }) = self else { return None };
        Some(Flag { first_bit: first_bit?, bits: bits? })
    }

    pub fn destination(self) -> Option<Destination> {
        match self {
            Self::JumpEvent { number } => number.map(Destination::Event),
            Self::JumpField { number, .. } => number.map(Destination::Field),
            Self::Set { .. } | Self::Read { .. } => None,
        }
    }

    pub fn is_jump(self) -> bool {
        matches!(self, Self::JumpEvent { .. } | Self::JumpField { .. })
    }
}

/// The steps of the volume `node`, in the order of its code.
pub fn of(node: &Node, volume: &Volume) -> Vec<Step> {
    let calls = calls::of(node, volume, |callee| callee.class == RUNTIME || callee.name == "println");
    let same_method = |a: &Call, b: &Call| {
        a.site.offset < b.site.offset && a.site.method == b.site.method && a.site.class == b.site.class
    };
    calls.chunk_by(same_method).flat_map(of_method).collect()
}

/// A flag label lists one name for each `setFlags` that follows it.
fn of_method(calls: &[Call]) -> Vec<Step> {
    let (mut steps, mut flag_names, mut jump_name) = (Vec::new(), VecDeque::new(), None);
    for call in calls {
        if call.callee.is("xeno/vm/System", "println")
            && let [Some(Argument::Text(text))] = &*call.arguments
        {
            if let Some(names) = text.strip_prefix(FLAG_LABEL) {
                flag_names = names.split(';').map(str::trim).filter(|name| !name.is_empty()).collect();
            } else if let Some(name) = text.strip_prefix(JUMP_LABEL) {
                jump_name = name.split_whitespace().next();
            }
        } else if let Some(action) = Action::of(call) {
            let label = match action {
                Action::Set { .. } => flag_names.pop_front(),
                Action::Read { .. } => None,
                Action::JumpEvent { .. } | Action::JumpField { .. } => jump_name.take(),
            };
            let computed = call.arguments.iter().filter(|argument| argument.is_none()).count();
            steps.push(Step { site: call.site.clone(), action, computed, label: label.map(str::to_owned) });
        }
    }
    steps
}
