//! Seeded scripts and bytes, of any size.

use fastrand::Rng;

use super::{Operand, Script};

/// The commonest opcodes of the game: each one's published count in hundreds, and its signature.
const OPCODES: [(u16, usize, &str); 27] = [
    (0x0010, 1429, "h"),
    (0x0147, 218, "@@@@nnnnnnnnn@@nn"),
    (0x0007, 210, "n"),
    (0x0043, 161, "@@@n@@nn"),
    (0x0133, 148, "nnnnnnnnnnn@@nn"),
    (0x0131, 131, "eennnnnnnnnnn@@nn"),
    (0x0009, 127, "#"),
    (0x003E, 119, "hnnnnnnnnnnnnnnnnn@@nn"),
    (0x0040, 112, "nnnnn@@nnn"),
    (0x0001, 106, "&"),
    (0x014F, 94, "nnn"),
    (0x0005, 93, ""),
    (0x000F, 79, "nn"),
    (0x013B, 64, "nnnn"),
    (0x0134, 64, "nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn"),
    (0x0013, 62, "n"),
    (0x00D3, 54, "@@@@@@@n@@nn"),
    (0x0002, 49, "&"),
    (0x0166, 48, "ennnnnnnnnnnn"),
    (0x0032, 48, "hennnnnnnnnnnnn"),
    (0x0016, 45, "kn"),
    (0x00D7, 43, "nn@@nnn"),
    (0x0119, 43, "@ennhnnnnnnnn"),
    (0x0018, 41, "kn"),
    (0x0142, 40, "h$nnnnnnnnnn"),
    (0x0149, 10, "hennnnnnnnn"),
    (0x0003, 3, "&"),
];

struct Generator {
    rng: Rng,
    script: Script,
    addresses: Vec<u32>,
    strings: Vec<Operand>,
    handles: u32,
    marks: u32,
}

/// A sound script of about this many instructions, in the game's own mix, with about as many blocks.
pub fn random_script(seed: u64, instructions: usize) -> Script {
    let mut rng = Rng::with_seed(seed);
    let mut script = Script { unknown: rng.u32(..), has_strings_first: seed % 2 == 1, ..Script::new() };
    let awkward: [&[u8]; 4] = [b"$WEAPON", b"a \"b\"; c\\", b"caf\xE9\n[]", b"R:M:SK_HipR"];
    let strings = awkward.iter().map(|text| script.string(text)).collect();
    let mut generator = Generator { rng, script, addresses: vec![0], strings, handles: 0, marks: 0 };
    let weighted: Vec<_> =
        OPCODES.iter().flat_map(|&(opcode, count, kinds)| vec![(opcode, kinds); count]).collect();
    for _ in 0..instructions {
        let (opcode, kinds) = weighted[generator.rng.usize(..weighted.len())];
        generator.instruction(opcode, kinds);
    }
    let Generator { mut script, mut rng, addresses, .. } = generator;
    script.op(0x0005, &[]);
    let shared = addresses[rng.usize(..addresses.len())];
    script.entries = (1..=rng.u32(..4)).map(|id| [id, if id < 3 { shared } else { 0 }]).collect();
    script
}

impl Generator {
    fn instruction(&mut self, opcode: u16, kinds: &str) {
        self.addresses.push(self.script.here());
        let mut operands: Vec<_> = kinds.chars().map(|kind| self.operand(opcode, kind)).collect();
        let quaternions: &[usize] = if opcode == 0x0149 {
            &[5]
        } else if opcode == 0x0133 {
            &[0, 4]
        } else {
            &[]
        };
        for &first in quaternions {
            let (sine, cosine) = (6.0 * self.rng.f32()).sin_cos();
            operands[first..][..4].copy_from_slice(&Operand::numbers(&[
                0.6 * sine,
                0.8 * sine,
                -0.0,
                cosine,
            ]));
        }
        self.script.op(opcode, &operands);
    }

    fn operand(&mut self, opcode: u16, kind: char) -> Operand {
        match kind {
            'n' => self.number(),
            '$' => self.strings[self.rng.usize(..self.strings.len())],
            '@' if self.rng.u8(..40) == 0 => {
                self.marks += 2;
                self.script.block(&[Operand::of('m', self.marks - 1), Operand::of('m', self.marks)])
            }
            '@' => {
                let numbers: Vec<_> =
                    (0..[0, 1, 1, 1, 2, 2, 2, 8][self.rng.usize(..8)]).map(|_| self.number()).collect();
                self.script.block(&numbers)
            }
            '&' => {
                let origin = if opcode == 0x0001 { 0 } else { self.script.here() };
                Operand::of('&', self.addresses[self.rng.usize(..self.addresses.len())].wrapping_sub(origin))
            }
            'h' if self.handles == 0 || matches!(opcode, 0x0032 | 0x0149) => {
                self.handles += 1;
                Operand::of('h', 511 + self.handles)
            }
            'h' => Operand::of('h', 512 + self.rng.u32(..self.handles)),
            _ => Operand::of(kind, self.rng.u32(..600)).qualified(self.rng.u8(..2), 0),
        }
    }

    fn number(&mut self) -> Operand {
        match self.rng.u8(..100) {
            0 => Operand::float(f32::from_bits(self.rng.u32(..))),
            1 => Operand::int(self.rng.i32(..)),
            2 => Operand::float(self.rng.i8(-2..3).into())
                .qualified(self.rng.u8(..2), 0x0100 << self.rng.u8(..2)),
            3..30 => Operand::float(self.rng.i32(-9_000_000..9_000_000) as f32 / 1000.0),
            _ => Operand::int(self.rng.i32(0..5)),
        }
    }
}

/// Bytes that draw every kind of block and match from an LZX encoder: records, runs and noise.
pub fn mixed_bytes(seed: u64, len: usize) -> Vec<u8> {
    let (mut rng, mut bytes) = (Rng::with_seed(seed), Vec::new());
    while bytes.len() < len {
        let piece = 1 + rng.usize(..len.div_ceil(8).min(20_000));
        match rng.u8(..6) {
            0 => bytes.extend(std::iter::repeat_with(|| rng.u8(..)).take(piece)),
            1 => bytes.extend(b"pattern"[..rng.usize(1..8)].iter().cycle().take(piece / 4)),
            2 => bytes.extend(
                (0..piece as u32 / 4)
                    .flat_map(|step| (step as f32 + f32::from(rng.u8(..8)) / 8.0).to_be_bytes()),
            ),
            _ => bytes.extend(random_script(rng.u64(..), piece / 50).code),
        }
    }
    bytes.truncate(len);
    bytes
}
