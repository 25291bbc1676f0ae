//! The census of opcodes, and the patterns that hint at what an unnamed one does.

use std::collections::BTreeMap;

use discdig_core::media::{Cell, Table};
use discdig_core::{Media, Node, Result, Scope, Survey, Surveyed, View, row};

use super::counts::Counts;
use super::distinct;
use crate::scenes::snc::names::Names;
use crate::scenes::snc::operand::{self, Operands, Signature};
use crate::scenes::snc::script::Opcode;
use crate::scenes::snc::{self, script_of};

const OPCODES: View =
    View::new("opcodes", "each opcode's count, arity, signatures and commonest neighbours").reported();
const QUATERNIONS: View = View::new("quaternions", "the runs of four operands that are unit quaternions");
const FAMILIES: View = View::new("families", "the opcodes that end in the same kinds, such as @@nn");

const MOST_SIGNATURES: usize = 8;
const MOST_NEIGHBOURS: usize = 3;
/// How many kinds at the end of a signature name its family.
const TAIL: usize = 4;

#[derive(Default)]
pub(crate) struct Opcodes(BTreeMap<Opcode, Profile>);

#[derive(Default)]
struct Profile {
    scripts: u64,
    signatures: Counts<Signature>,
    before: Counts<Opcode>,
    after: Counts<Opcode>,
    /// By the number of their first operand.
    runs: Vec<Runs>,
}

/// How often four operands in a row were numbers, and what those were like.
#[derive(Clone, Copy, Default)]
struct Runs {
    total: u64,
    unit: u64,
    /// Unit runs that are more than a 1 among zeros, which flags also look like.
    turned: u64,
}

impl Profile {
    fn run(&mut self, first: usize) -> &mut Runs {
        self.runs.resize(self.runs.len().max(first + 1), Runs::default());
        &mut self.runs[first]
    }

    fn count_runs(&mut self, operands: Operands<'_>) {
        for (first, numbers) in
            (0..operands.len()).filter_map(|first| Some((first, operands.numbers(first)?)))
        {
            let (run, is_unit) = (self.run(first), operand::is_unit(numbers));
            run.total += 1;
            run.unit += u64::from(is_unit);
            run.turned += u64::from(is_unit && numbers.iter().filter(|&&part| part != 0.0).count() > 1);
        }
    }

    fn absorb(&mut self, other: &Self) {
        self.scripts += 1;
        self.signatures.absorb(&other.signatures);
        self.before.absorb(&other.before);
        self.after.absorb(&other.after);
        for (first, other) in other.runs.iter().enumerate() {
            let run = self.run(first);
            *run = Runs {
                total: run.total + other.total,
                unit: run.unit + other.unit,
                turned: run.turned + other.turned,
            };
        }
    }

    /// The runs that are unit quaternions nine times in ten, and not always trivial ones.
    fn quaternions(&self) -> impl Iterator<Item = (usize, Runs)> {
        self.runs
            .iter()
            .copied()
            .enumerate()
            .filter(|(_, run)| run.turned > 0 && 10 * run.unit >= 9 * run.total)
    }

    /// Its operand counts, the commonest first.
    fn arities(&self) -> Vec<usize> {
        let mut arities = Vec::new();
        for (signature, _) in self.signatures.ranked() {
            arities.extend(Some(signature.0.len()).filter(|arity| !arities.contains(arity)));
        }
        arities
    }
}

impl Survey for Opcodes {
    const SUBJECTS: &'static [&'static str] = &[snc::ID];
    const VIEWS: &'static [View] = &[OPCODES, QUATERNIONS, FAMILIES];
    const IS_CENSUS: bool = true;
    type Summary = Self;

    fn summarise(node: &Node) -> Result<Option<Self>> {
        let (script, mut census) = (script_of(node)?, Self::default());
        let (mut instructions, mut before) = (script.instructions().peekable(), None);
        while let Some(instruction) = instructions.next() {
            let profile = census.0.entry(instruction.opcode).or_default();
            profile.signatures.add(instruction.operands.signature());
            profile.count_runs(instruction.operands);
            before.replace(instruction.opcode).inspect(|&before| profile.before.add(before));
            instructions.peek().inspect(|next| profile.after.add(next.opcode));
        }
        Ok(Some(census))
    }

    fn merge(scripts: Vec<Surveyed<Self>>) -> Self {
        let mut census = Self::default();
        for (opcode, profile) in distinct(&scripts).flat_map(|script| &script.summary.0) {
            census.0.entry(*opcode).or_default().absorb(profile);
        }
        census
    }

    fn render(&self, scope: &Scope, view: &str) -> Result<Media> {
        let names = Names::of(&scope.roots()[0])?;
        Ok(Media::Table(match view {
            _ if view == QUATERNIONS.name => self.quaternions(&names),
            _ if view == FAMILIES.name => self.families(),
            _ => self.opcodes(&names),
        }))
    }
}

impl Opcodes {
    /// Each opcode with its name, if any of its operand counts agrees with one.
    fn named<'a>(&'a self, names: &'a Names) -> impl Iterator<Item = (String, Option<&'a str>, &'a Profile)> {
        self.0.iter().map(|(&opcode, profile)| {
            (
                opcode.to_string(),
                profile.arities().into_iter().find_map(|arity| names.name(opcode, arity)),
                profile,
            )
        })
    }

    fn opcodes(&self, names: &Names) -> Table {
        let rows = self.named(names).map(|(opcode, name, profile)| {
            let arity = match &profile.arities()[..] {
                [arity] => Cell::from(*arity),
                several => several.iter().map(usize::to_string).collect::<Vec<_>>().join(", ").into(),
            };
            let signatures = match &profile.signatures.ranked()[..] {
                [(signature, _)] => signature.to_string(),
                _ => profile.signatures.commonest(MOST_SIGNATURES),
            };
            let [before, after] =
                [&profile.before, &profile.after].map(|counts| counts.commonest(MOST_NEIGHBOURS));
            row![opcode, name, profile.signatures.total(), profile.scripts, arity, signatures, before, after]
        });
        Table::new(["opcode", "name", "count", "scripts", "arity", "signatures", "before", "after"], rows)
    }

    fn quaternions(&self, names: &Names) -> Table {
        let rows = self.named(names).flat_map(|(opcode, name, profile)| {
            profile
                .quaternions()
                .map(move |(first, run)| row![&opcode, name, first, run.total, run.unit, run.turned])
        });
        Table::new(["opcode", "name", "first_operand", "runs", "unit", "turned"], rows)
    }

    fn families(&self) -> Table {
        let mut families = BTreeMap::<Signature, BTreeMap<Opcode, u64>>::new();
        for (&opcode, profile) in &self.0 {
            for (signature, count) in profile.signatures.ranked() {
                let Some(tail) = signature.0.last_chunk::<TAIL>() else { continue };
                *families.entry(Signature(tail.to_vec())).or_default().entry(opcode).or_default() += count;
            }
        }
        let mut families: Vec<_> = families.into_iter().filter(|(_, members)| members.len() > 1).collect();
        families.sort_by_key(|(_, members)| std::cmp::Reverse(members.len()));
        let rows = families.into_iter().map(|(tail, members)| {
            let opcodes: Vec<_> = members.keys().map(Opcode::to_string).collect();
            row![tail.to_string(), members.len(), members.values().sum::<u64>(), opcodes.join(" ")]
        });
        Table::new(["tail", "opcodes", "instructions", "members"], rows)
    }
}
