//! An assembler of SNC scripts.

use super::{padded, words};

/// The eight bytes of a tagged value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand(pub [u8; 8]);

impl Operand {
    /// An operand of any kind, such as `h` or `&`.
    pub fn of(kind: char, value: u32) -> Self {
        Self((u64::from(kind) << 56 | u64::from(value)).to_be_bytes())
    }

    /// An integer.
    pub fn int(value: i32) -> Self {
        Self::of('n', value as u32)
    }

    /// A float.
    pub fn float(value: f32) -> Self {
        Self::of('n', value.to_bits()).qualified(0, 0x0100)
    }

    /// Numbers as the game's compiler stores them: whole ones as integers, and the rest as floats.
    pub fn numbers(values: &[f32]) -> Vec<Self> {
        let is_whole = |value: f32| (value as i32 as f32).to_bits() == value.to_bits();
        values
            .iter()
            .map(|&value| if is_whole(value) { Self::int(value as i32) } else { Self::float(value) })
            .collect()
    }

    /// Sets its sub-kind and aux field.
    #[must_use]
    pub fn qualified(mut self, sub_kind: u8, aux: u16) -> Self {
        self.0[1] = sub_kind;
        self.0[2..4].copy_from_slice(&aux.to_be_bytes());
        self
    }
}

/// A script's sections.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Script {
    /// The word at 0x08.
    pub unknown: u32,
    /// The instructions.
    pub code: Vec<u8>,
    /// The blocks.
    pub data: Vec<u8>,
    /// The strings.
    pub strings: Vec<u8>,
    /// Each entry point's id and address.
    pub entries: Vec<[u32; 2]>,
    /// Whether the strings come before the entries, which they never do on the discs.
    pub has_strings_first: bool,
}

impl Script {
    /// A script with the four empty instructions that every real one begins with.
    pub fn new() -> Self {
        Self { unknown: 4, code: vec![0; 16], ..Self::default() }
    }

    /// The address of the next instruction.
    pub fn here(&self) -> u32 {
        self.code.len() as u32 / 4
    }

    /// Adds an instruction.
    pub fn op(&mut self, opcode: u16, operands: &[Operand]) {
        self.code.extend(words(&[(2 * operands.len() as u32) << 16 | u32::from(opcode)]));
        self.code.extend(operands.iter().flat_map(|operand| operand.0));
    }

    /// Adds an instruction with some operands, and then numbers.
    pub fn op_with(&mut self, opcode: u16, first: &[Operand], numbers: &[f32]) {
        self.op(opcode, &[first, &Operand::numbers(numbers)].concat());
    }

    /// Adds opcode 0149.
    pub fn spawn(&mut self, handle: u32, asset: u32, position: [f32; 3], rotation: [f32; 4], instance: u16) {
        let numbers = [&position[..], &rotation, &[1.0, instance.into()]].concat();
        self.op_with(0x0149, &[Operand::of('h', handle), Operand::of('e', asset)], &numbers);
    }

    /// Adds a block, and returns the `@` that points to it.
    pub fn block(&mut self, operands: &[Operand]) -> Operand {
        let pointer = Operand::of('@', self.data.len() as u32 / 4);
        self.data.extend(words(&[2 * operands.len() as u32]));
        self.data.extend(operands.iter().flat_map(|operand| operand.0));
        pointer
    }

    /// Adds a string, and returns the `$` that points to it.
    pub fn string(&mut self, text: impl AsRef<[u8]>) -> Operand {
        let pointer = Operand::of('$', self.strings.len() as u32);
        self.strings.extend(padded([text.as_ref(), &[0]].concat(), 4));
        pointer
    }

    /// The file.
    pub fn to_vec(&self) -> Vec<u8> {
        let entries = words(self.entries.as_flattened());
        let sections = [&self.code, &self.data, &self.strings, &entries];
        let mut file = padded([&b"-CNS00.3"[..], &words(&[self.unknown, 1])].concat(), 0x30);
        for index in if self.has_strings_first { [0, 1, 2, 3] } else { [0, 1, 3, 2] } {
            file = padded(file, 16);
            // The length of the entry table counts entries, and the others count words.
            let pair = [file.len() / 4, sections[index].len() / if index == 3 { 8 } else { 4 }];
            file[0x10 + 8 * index..][..8].copy_from_slice(&words(&pair.map(|number| number as u32)));
            file.extend(sections[index]);
        }
        file
    }
}
