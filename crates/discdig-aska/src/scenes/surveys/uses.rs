//! Every use of an opcode, with what stands around it.

use discdig_core::media::Table;
use discdig_core::{Media, Node, Result, Scope, Survey, Surveyed, View, row};

use super::distinct;
use crate::scenes::snc::names::Names;
use crate::scenes::snc::printer::Printer;
use crate::scenes::snc::script::{Instruction, Opcode};
use crate::scenes::snc::{self, script_of};

pub(crate) struct Uses(Vec<Surveyed<Vec<Use>>>);

pub(crate) struct Use {
    address: u32,
    opcode: Opcode,
    arity: usize,
    operands: String,
    before: Option<String>,
    after: Option<String>,
}

impl Survey for Uses {
    const SUBJECTS: &'static [&'static str] = &[snc::ID];
    const VIEWS: &'static [View] = &[View::new(
        "instructions",
        "each use of the opcode that --set opcode= gives, with its blocks and neighbours",
    )];
    const IS_CENSUS: bool = true;
    type Summary = Vec<Use>;

    fn summarise(node: &Node) -> Result<Option<Vec<Use>>> {
        let (script, names) = (script_of(node)?, Names::of(node)?);
        let (chosen, mut printer) = (names.chosen(node)?, Printer::new(&script));
        let instructions: Vec<_> = script.instructions().collect();
        let wanted = instructions
            .iter()
            .enumerate()
            .filter(|(_, one)| chosen.is_none_or(|opcode| opcode == one.opcode));
        let uses = wanted.map(|(index, instruction @ Instruction { address, opcode, operands })| {
            printer.opens_blocks = false;
            let [before, after] = [index.wrapping_sub(1), index + 1].map(|index| {
                let neighbour = instructions.get(index)?;
                // With every instruction listed, a neighbour's operands are in the next row.
                match chosen {
                    Some(_) => printer.instruction(neighbour, &names),
                    None => printer.write(format_args!("{}", neighbour.opcode)),
                }
                Some(printer.take())
            });
            printer.opens_blocks = true;
            printer.operands(instruction, names.get(*opcode, operands.len()));
            Use {
                address: *address,
                opcode: *opcode,
                arity: operands.len(),
                operands: printer.take(),
                before,
                after,
            }
        });
        Ok(Some(uses.collect()))
    }

    fn merge(scripts: Vec<Surveyed<Vec<Use>>>) -> Self {
        Self(scripts)
    }

    fn render(&self, scope: &Scope, _: &str) -> Result<Media> {
        let names = Names::of(&scope.roots()[0])?;
        let uses = distinct(&self.0).flat_map(|script| script.summary.iter().map(|one| (&script.path, one)));
        let rows = uses.map(|(path, Use { address, opcode, arity, operands, before, after })| {
            row![
                path,
                *address,
                opcode.to_string(),
                names.name(*opcode, *arity),
                operands,
                before.as_ref(),
                after.as_ref()
            ]
        });
        Ok(Table::new(["script", "address", "opcode", "name", "operands", "before", "after"], rows).into())
    }
}
