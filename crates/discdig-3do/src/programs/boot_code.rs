//! `boot_code`: a scrambled executable, signed both before and after it was scrambled.

use discdig_core::{
    Audit, Check, Child, Data, Evidence, Facts, Format, Holds, Layer, Node, Opening, Result, Span, SpanKind,
    limits,
};
use serde::Serialize;

use super::header::{self, Header};
use super::relocations::Relocations;
use super::signature::{self, Verdict};

static SIGNATURES: Check =
    Check::rule("boot-code.signatures", "`boot_code` is as it was signed, inside and out");

pub(super) static FORMAT: Format = Format {
    id: "boot-code",
    name: "3DO boot code",
    holds: Holds::Only(&["aif-compressed", "aif"]),
    evidence: Evidence::RealFiles("that of OS 24.225, whose two signatures verify"),
    settings: &[signature::KEY_SETTING],
    checks: &[&SIGNATURES],
    sniff: |probe| is_scrambled(probe.head),
    open,
    ..Format::BASE
};

fn is_scrambled(head: &[u8]) -> bool {
    head.get(..0x14).is_some_and(|head| header::starts(&unscramble(head)))
}

/// The pad is a zero and then the system key's modulus.
fn unscramble(bytes: &[u8]) -> Vec<u8> {
    let pad = signature::SYSTEM_KEY.modulus.as_ref().shr_vartime(8).to_be_bytes();
    bytes.iter().zip(pad.iter().cycle()).map(|(byte, pad)| (byte ^ pad).rotate_left(4)).collect()
}

fn unscrambled(stored: &Data) -> Result<Data> {
    limits::within("the size of the boot code", stored.len(), super::CONSOLE_MEMORY)?;
    Ok(unscramble(&stored.read_all()?).into())
}

/// Judges the outer signature of boot code at its signed length, and then any inner one.
pub(crate) fn judge(node: &Node, stored: &Data) -> Result<Vec<(&'static str, Verdict)>> {
    let mut verdicts = vec![("boot code", signature::judge_whole(node, stored)?)];
    if is_scrambled(&stored.head(0x14)?) {
        let inner = unscrambled(&stored.clamped(0, stored.len() - signature::LENGTH))?;
        verdicts.push(("boot code, unscrambled", signature::judge_whole(node, &inner)?));
    }
    Ok(verdicts)
}

#[derive(Serialize)]
struct BootCode {
    #[serde(skip)]
    stored: Data,
    #[serde(skip)]
    program: Data,
    /// With both signatures. Directories list the file as longer or shorter than this.
    signed_size: u64,
}

fn open(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    let whole = unscrambled(opening.data)?;
    // Where the list is unreadable the child says why.
    let list = Relocations::read(&whole, &Header::read(&whole)?).ok().flatten();
    let program = whole.clamped(0, list.map_or(u64::MAX, |list| list.end()));
    let signed_size = program.len() + 2 * signature::LENGTH;
    Ok(Box::new(BootCode { stored: opening.data.clone(), program, signed_size }))
}

impl Layer for BootCode {
    fn facts(&self, _: &Node) -> Result<Facts> {
        Facts::of(self)
    }

    fn children(&self, _: &Node) -> Result<Vec<Child>> {
        Ok(vec![Child::file("program", self.program.clone())])
    }

    fn spans(&self, _: &Node) -> Result<Vec<Span>> {
        let ends = [
            (SpanKind::Content, "scrambled program", self.program.len()),
            (SpanKind::Structure, "signatures", self.signed_size),
            (SpanKind::Padding, "padding", u64::MAX),
        ];
        Ok(super::spans_up_to(ends, self.stored.len()))
    }

    /// A file that was extracted from a disc of 1994 ends before its signatures do.
    fn check(&self, node: &Node, audit: &mut Audit) -> Result<()> {
        let Ok(signed) = self.stored.slice(0, self.signed_size) else { return Ok(()) };
        for (part, verdict) in judge(node, &signed)? {
            verdict.record(audit, &SIGNATURES, part, self.program.len());
        }
        Ok(())
    }
}
