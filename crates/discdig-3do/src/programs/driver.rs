//! Controller drivers, `cport*.rom`: a short header and a signed executable.

use discdig_core::{
    Audit, Check, Child, Data, Evidence, Facts, Format, Holds, Layer, Node, Opening, ReadAt, Result, Span,
    SpanKind,
};
use serde::Serialize;

use super::header;

// A habit, because only the drivers of one release were there to try it on.
static CHECKSUM: Check = Check::habit("cport.checksum", "a driver's bytes add up to the sum in its header");

pub(super) static FORMAT: Format = Format {
    id: "cport",
    name: "3DO controller driver",
    holds: Holds::Only(&["aif-compressed", "aif"]),
    evidence: Evidence::RealFiles("the four drivers of OS 24.225"),
    checks: &[&CHECKSUM],
    sniff: |probe| {
        probe.head.get(20..).and_then(|rest| rest.strip_prefix(&[0; 12])).is_some_and(header::starts)
    },
    open,
    ..Format::BASE
};

const HEADER: u64 = 32;

#[derive(Serialize)]
struct Driver {
    #[serde(skip)]
    program: Data,
    /// Some directories list the file as longer than this.
    declared_size: u32,
    family: u32,
    family_version: u32,
    checksum: u32,
}

fn open(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    let header = opening.data.read(0, HEADER)?;
    let declared_size = header.be_u32_at(4)?;
    discdig_core::confirm(u64::from(declared_size) > HEADER)?;
    Ok(Box::new(Driver {
        program: opening.data.slice(0, declared_size.into())?.tail(HEADER),
        declared_size,
        family: header.be_u32_at(8)?,
        family_version: header.be_u32_at(12)?,
        checksum: header.be_u32_at(16)?,
    }))
}

impl Layer for Driver {
    fn facts(&self, _: &Node) -> Result<Facts> {
        Facts::of(self)
    }

    fn children(&self, _: &Node) -> Result<Vec<Child>> {
        Ok(vec![Child::file("program", self.program.clone())])
    }

    fn spans(&self, _: &Node) -> Result<Vec<Span>> {
        Ok(vec![
            Span::new(SpanKind::Structure, "header", 0, HEADER),
            Span::new(SpanKind::Content, "program", HEADER, self.program.len()),
        ])
    }

    fn check(&self, _: &Node, audit: &mut Audit) -> Result<()> {
        let bytes = self.program.read_all()?;
        let sum = bytes.iter().fold(0, |sum: u32, &byte| sum.wrapping_add(byte.into())) ^ 0xDEAD_BEEF;
        audit.check(&CHECKSUM, sum == self.checksum, 16, || {
            format!("the header's checksum is {:#010x}, and the bytes give {sum:#010x}", self.checksum)
        });
        Ok(())
    }
}
