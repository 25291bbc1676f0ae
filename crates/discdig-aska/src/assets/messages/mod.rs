//! RMD: a sheet of glyphs, then messages that are written with them. No table says which character a glyph
//! is, so the text can be drawn but not spelled.

mod bank;
mod codes;

use std::sync::Arc;

use discdig_core::media::{Cell, Part, Table};
use discdig_core::{
    Audit, Check, Child, Data, Evidence, Facts, Format, Holds, Layer, Media, Node, Opening, Probe, ReadAt,
    Result, Span, View, confirm, row,
};
use serde::Serialize;

use super::spaced;
use super::texture::Texture;
use bank::Bank;

pub(super) static MESSAGES: Format = Format {
    id: "aska-messages",
    name: "ASKA font and messages (RMD)",
    holds: Holds::Only(&["aska-texture"]),
    evidence: Evidence::Inferred(
        "follows research on the retail discs and reads one published message; glyphs have no known characters",
    ),
    views: &[LIST, DRAWN, GLYPHS],
    checks: &[&TABLES_FIT, &MESSAGE_ENDS],
    sniff,
    open,
    ..Format::BASE
};

const LIST: View = View::new("messages", "each message's id, size, and glyph and control codes").by_default();
const DRAWN: View = View::new("drawn", "a picture of each message, in the bank's own glyphs");
const GLYPHS: View = View::new("glyphs", "each glyph's code and advance");

static TABLES_FIT: Check =
    Check::rule("aska-messages.tables-fit", "a bank's directory and metrics end inside it");
static MESSAGE_ENDS: Check =
    Check::rule("aska-messages.message-ends", "a message is known codes up to an end mark");

fn sniff(probe: &Probe<'_>) -> bool {
    probe.head.starts_with(b"AIF ")
        && probe.head.be_u32_at(4).is_ok_and(|sheet| u64::from(sheet) < probe.size)
}

struct Messages {
    data: Data,
    sheet: Data,
}

fn open(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    let size = opening.probe.head.be_u32_at(4)?.into();
    confirm(*opening.data.read_up_to(size, bank::MAGIC.len() as u64)? == *bank::MAGIC)?;
    Ok(Box::new(Messages { data: opening.data.clone(), sheet: opening.data.clamped(0, size) }))
}

impl Messages {
    fn bank(&self, node: &Node) -> Result<Arc<Bank>> {
        node.memo(|| {
            let bank = Bank::read(&self.data, self.sheet.len())?;
            for fault in bank.messages.iter().filter_map(|message| message.fault.clone()) {
                node.salvage::<()>(Err(fault))?;
            }
            Ok(bank)
        })
    }
}

impl Layer for Messages {
    fn facts(&self, node: &Node) -> Result<Facts> {
        #[derive(Serialize)]
        struct Totals {
            messages: usize,
            glyphs: usize,
            first_glyph: u32,
            cell: [u32; 2],
        }
        let bank = self.bank(node)?;
        let (messages, glyphs) = (bank.messages.len(), bank.metrics().len());
        Facts::of(&Totals { messages, glyphs, first_glyph: bank.first_glyph, cell: bank.cell })
    }

    fn children(&self, _: &Node) -> Result<Vec<Child>> {
        Ok(vec![Child::file("sheet", self.sheet.clone())])
    }

    fn spans(&self, node: &Node) -> Result<Vec<Span>> {
        Ok(self.bank(node)?.spans.clone())
    }

    fn check(&self, node: &Node, audit: &mut Audit) -> Result<()> {
        let bank = self.bank(node);
        audit.tally(&TABLES_FIT, bank.is_ok().into(), 1);
        bank?
            .messages
            .iter()
            .for_each(|message| audit.tally(&MESSAGE_ENDS, message.fault.is_none().into(), 1));
        Ok(())
    }

    fn render(&self, node: &Node, view: &str) -> Result<Media> {
        let bank = self.bank(node)?;
        Ok(if view == DRAWN.name {
            let sheet = Texture::read(&self.sheet)?.picture()?;
            Media::streamed((0..bank.messages.len()).map(move |index| {
                let message = &bank.messages[index];
                Ok(Part::new(format!("{index:05}_{}", message.id), bank.draw(message, &sheet)?))
            }))
        } else if view == GLYPHS.name {
            let glyphs = (u64::from(bank.first_glyph)..).zip(bank.metrics());
            let rows = glyphs.map(|(code, &[advance, unknown])| row![code, advance, unknown]);
            Table::new(["code", "advance", "unknown_byte"], rows).into()
        } else {
            let rows = bank.messages.iter().map(|message| {
                let offset = Cell::Hex(message.offset as u64);
                row![message.id, offset, message.width, message.height, spaced(bank.codes(message))]
            });
            Table::new(["id", "offset", "width", "height", "codes"], rows).into()
        })
    }
}
