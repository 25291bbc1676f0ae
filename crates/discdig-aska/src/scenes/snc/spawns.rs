//! The two instructions of Infinite Undiscovery that put an object in the scene.

use discdig_core::{Error, Node, Result, Setting};
use rustc_hash::FxHashMap;

use super::operand::{ASSET, HANDLE, Operand, STRING};
use super::script::{Instruction, Opcode, Script};
use super::tables::latin1;

pub(super) const POSITION: Setting = Setting {
    key: "spawn-position",
    about: "the first of opcode 0032's three position operands; 4 is assumed",
};
pub(super) const ROTATION: Setting = Setting {
    key: "spawn-rotation",
    about: "the first of opcode 0032's three angles; they are assumed to follow the position",
};

const WITH_QUATERNION: (Opcode, usize) = (Opcode(0x0149), 11);
const WITH_ANGLES: (Opcode, usize) = (Opcode(0x0032), 15);
/// The operand of 0032 that is sometimes a handle.
const PARENT: usize = 3;
/// Instructions that begin with a handle and a node's name: their opcode, operand count and meaning.
const BINDINGS: [(Opcode, usize, &str); 3] =
    [(Opcode(0x0105), 8, "control"), (Opcode(0x0106), 13, "light"), (Opcode(0x0142), 12, "bone")];

/// Where opcode 0032 keeps its position and its angles, which nobody has published.
#[derive(Clone, Copy)]
pub(crate) struct AngleLayout {
    pub position: usize,
    rotation: usize,
    pub is_assumed: bool,
}

impl AngleLayout {
    pub fn of(node: &Node) -> Result<Self> {
        let index = |setting: Setting| match node.setting::<usize>(setting.key)? {
            Some(index) if !(2..=WITH_ANGLES.1 - 3).contains(&index) => Err(Error::usage(format!(
                "--set {}={index}: give an operand number from 2 to 12",
                setting.key
            ))),
            index => Ok(index),
        };
        let given = index(POSITION)?;
        let position = given.unwrap_or(PARENT + 1);
        Ok(Self { position, rotation: index(ROTATION)?.unwrap_or(position + 3), is_assumed: given.is_none() })
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Rotation {
    Quaternion([f32; 4]),
    Degrees([f32; 3]),
}

pub(crate) struct Spawn<'a> {
    pub instruction: Instruction<'a>,
    pub handle: u32,
    pub asset: u32,
    pub parent: Option<u32>,
    pub position: Option<[f32; 3]>,
    pub rotation: Option<Rotation>,
    pub scale: Option<f32>,
    pub instance: Option<Operand>,
    pub has_angles: bool,
}

/// The rotation of a spawn that gives it as a quaternion.
#[inline]
pub(super) fn quaternion(instruction: &Instruction<'_>) -> Option<[f32; 4]> {
    ((instruction.opcode, instruction.operands.len()) == WITH_QUATERNION)
        .then(|| instruction.operands.numbers(5))?
}

pub(crate) fn spawns(script: &Script, layout: AngleLayout) -> impl Iterator<Item = Spawn<'_>> {
    script.instructions().filter_map(move |instruction| {
        let operands = instruction.operands;
        let has_angles = match (instruction.opcode, operands.len()) {
            WITH_QUATERNION => false,
            WITH_ANGLES => true,
            _ => return None,
        };
        Some(Spawn {
            instruction,
            handle: operands.get(0)?.reference(HANDLE)?,
            asset: operands.get(1)?.reference(ASSET)?,
            parent: operands.get(PARENT)?.reference(HANDLE).filter(|&parent| parent != 0),
            position: operands.numbers(if has_angles { layout.position } else { 2 }),
            rotation: match has_angles {
                true => operands.numbers(layout.rotation).map(Rotation::Degrees),
                false => quaternion(&instruction).map(Rotation::Quaternion),
            },
            scale: operands.get(9)?.number().filter(|_| !has_angles),
            instance: operands.get(operands.len() - 1),
            has_angles,
        })
    })
}

/// For each handle, what is bound to it (`light Dlt_Key_sun`) or spawned under it (`child h521`), once each.
pub(crate) fn attachments(script: &Script, layout: AngleLayout) -> FxHashMap<u32, Vec<String>> {
    /// Bounds on one cell of a table.
    const MOST: usize = 64;
    const LONGEST_NAME: usize = 128;
    let bound = script.instructions().filter_map(|Instruction { opcode, operands, .. }| {
        let (.., meaning) =
            BINDINGS.iter().find(|binding| (binding.0, binding.1) == (opcode, operands.len()))?;
        let name = script.string(operands.get(1)?.reference(STRING)?)?;
        Some((
            operands.get(0)?.reference(HANDLE)?,
            format!("{meaning} {}", latin1(&name[..name.len().min(LONGEST_NAME)])),
        ))
    });
    let children =
        spawns(script, layout).filter_map(|spawn| Some((spawn.parent?, format!("child h{}", spawn.handle))));
    let mut attachments = FxHashMap::<_, Vec<_>>::default();
    for (handle, attachment) in bound.chain(children).filter(|&(handle, _)| handle != 0) {
        let list = attachments.entry(handle).or_default();
        if list.len() <= MOST && !list.contains(&attachment) {
            list.push(if list.len() < MOST { attachment } else { "and more".to_owned() });
        }
    }
    attachments
}
