//! Every check of the scripts. They are all taken here, so that a script on both discs counts once.

use std::collections::BTreeMap;

use discdig_core::media::Table;
use discdig_core::{Audit, Check, Finding, Media, Node, Result, Scope, Survey, Surveyed, View, row};

use super::{distinct, spawns};
use crate::scenes::snc::checks::{self, Usage};
use crate::scenes::snc::operand::Signature;
use crate::scenes::snc::script::Opcode;
use crate::scenes::snc::{self, script_of};

static ONE_ARITY: Check = Check::habit("snc.one-arity", "an opcode always has the same number of operands");
static ONE_SIGNATURE: Check =
    Check::habit("snc.one-signature", "an opcode always has the same kinds of operands");

pub(crate) struct Soundness(Vec<Surveyed<Summary>>);

pub(crate) struct Summary {
    usage: Usage,
    /// Its bytes, instructions, blocks, strings and entries.
    sizes: [usize; 5],
}

impl Survey for Soundness {
    const SUBJECTS: &'static [&'static str] = &[snc::ID];
    const VIEWS: &'static [View] =
        &[View::new("scripts", "each scene script's totals, and whether it is a repeat")];
    const CHECKS: &'static [&'static Check] = &[
        &checks::SECTIONS_TILE,
        &checks::STRING_LANDS,
        &checks::DATA_LANDS,
        &checks::CODE_LANDS,
        &checks::ENTRY_LANDS,
        &checks::NESTED_LANDS,
        &checks::HANDLES_DENSE,
        &checks::MARKS_DENSE,
        &checks::UNIT_QUATERNION,
        &ONE_ARITY,
        &ONE_SIGNATURE,
        &spawns::IN_BOUNDS,
        &spawns::ON_MESH,
    ];
    const IS_CENSUS: bool = true;
    type Summary = Summary;

    fn summarise(node: &Node) -> Result<Option<Summary>> {
        if node.failure().is_some() {
            let mut usage = Usage::default();
            usage.audit.tally(&checks::SECTIONS_TILE, 0, 1);
            return Ok(Some(Summary { usage, sizes: [0; 5] }));
        }
        let script = script_of(node)?;
        let mut usage = Usage::of(&script);
        node.salvage(spawns::check(node, &script, &mut usage.audit))?;
        let (instructions, blocks, entries) =
            (script.instructions().len(), script.blocks().len(), script.entries().len());
        Ok(Some(Summary {
            usage,
            sizes: [script.bytes().len(), instructions, blocks, script.strings().count(), entries],
        }))
    }

    fn merge(scripts: Vec<Surveyed<Summary>>) -> Self {
        Self(scripts)
    }

    fn render(&self, _: &Scope, _: &str) -> Result<Media> {
        let rows = self.0.iter().map(|Surveyed { path, is_repeat, summary, .. }| {
            let [size, instructions, blocks, strings, entries] = summary.sizes;
            row![path, size, instructions, blocks, strings, entries, summary.usage.handles.len(), *is_repeat]
        });
        let columns = ["script", "size", "instructions", "blocks", "strings", "entries", "handles", "repeat"];
        Ok(Table::new(columns, rows).into())
    }

    fn check(&self, audit: &mut Audit) {
        // Each opcode's signatures, with the first script that has each.
        let mut opcodes = BTreeMap::<Opcode, BTreeMap<&Signature, &str>>::new();
        for Surveyed { address, path, summary: Summary { usage, .. }, .. } in distinct(&self.0) {
            audit.tallies.merge(&usage.audit.tallies);
            usage.audit.findings.iter().for_each(|finding| audit.report_on(address, finding.clone()));
            for (opcode, signature) in &usage.signatures {
                opcodes.entry(*opcode).or_default().entry(signature).or_insert(path);
            }
        }
        for (opcode, signatures) in &opcodes {
            let Some((first, first_path)) = signatures.first_key_value() else { continue };
            let differing = |other: Option<(&&Signature, &&str)>| {
                let (other, other_path) = other.unwrap_or((first, first_path));
                format!("opcode {opcode} takes {first} in {first_path} and {other} in {other_path}")
            };
            let longer = signatures.iter().find(|(other, _)| other.0.len() != first.0.len());
            audit.check(&ONE_ARITY, longer.is_none(), None, || differing(longer));
            audit.check(&ONE_SIGNATURE, signatures.len() == 1, None, || {
                differing(signatures.last_key_value())
            });
        }
        let repeats = self.0.len() - distinct(&self.0).count();
        if repeats > 0 {
            let message =
                format!("{repeats} of {} scripts repeat an earlier one, and are counted once", self.0.len());
            audit.report(Finding::note("snc.repeats", message));
        }
    }
}
