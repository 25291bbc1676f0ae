//! `os_code` and `misc_code`: the parts of the operating system, each with its load address, signed together.

use discdig_core::{
    Audit, Check, Child, Data, Error, Evidence, Facts, Format, Holds, Layer, Node, Opening, ReadAt, Result,
    Span, SpanKind, limits, text,
};
use serde::Serialize;

use super::{header, signature};

static SIGNATURE: Check = Check::rule("os-code.signature", "`os_code` or `misc_code` is as it was signed");

pub(super) static FORMAT: Format = Format {
    id: "os-code",
    name: "3DO operating system (os_code, misc_code)",
    holds: Holds::Only(&["aif-compressed", "aif"]),
    evidence: Evidence::RealFiles("both files of OS 24.225"),
    settings: &[signature::KEY_SETTING],
    checks: &[&SIGNATURE],
    sniff: |probe| probe.head.starts_with(&MAGIC) && probe.head.get(16..).is_some_and(header::starts),
    open,
    ..Format::BASE
};

const MAGIC: [u8; 4] = [0, 4, 0, 0];
/// The length of the file's header, and of each member's.
const PAIR: u64 = 8;

#[derive(Serialize)]
struct Member {
    name: String,
    load_address: u32,
    offset: u64,
    size: u64,
}

#[derive(Serialize)]
struct OsCode {
    #[serde(skip)]
    data: Data,
    signature_offset: u64,
    members: Vec<Member>,
}

fn open(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    let data = opening.data.clone();
    let signature_offset = u32::from_be_bytes(data.array(4)?).into();
    let mut os = OsCode { data, signature_offset, members: Vec::new() };
    if let Err(error) = os.read_members() {
        opening.report(discdig_core::Finding::from_error(FORMAT.id, &error));
    }
    Ok(Box::new(os))
}

impl OsCode {
    fn read_members(&mut self) -> Result<()> {
        while self.members_end() + PAIR <= self.signature_offset {
            let pair: [u8; PAIR as usize] = self.data.array(self.members_end())?;
            let (load_address, size) = (pair.be_u32_at(0)?, u64::from(pair.be_u32_at(4)?));
            if load_address == 0 {
                break;
            }
            limits::within("the number of members", self.members.len() as u64, limits::CHILDREN)?;
            let offset = self.members_end() + PAIR;
            if offset + size > self.signature_offset {
                return Err(Error::damaged(
                    offset - 4,
                    format!("a member of {size} bytes runs into the signature"),
                ));
            }
            // `Misc` has its name in the usual place, though it does not flag a 3DO header.
            let head = self.data.slice(offset, size)?.head(header::NAME_FIELD.end)?;
            let name = match head.get(header::NAME_FIELD).map(text::until_nul) {
                Some(name @ [_, ..]) if name.iter().all(u8::is_ascii_graphic) => text::ascii(name),
                _ => format!("{load_address:08X}"),
            };
            self.members.push(Member { name, load_address, offset, size });
        }
        Ok(())
    }

    fn members_end(&self) -> u64 {
        self.members.last().map_or(PAIR, |member| member.offset + member.size)
    }
}

impl Layer for OsCode {
    fn facts(&self, _: &Node) -> Result<Facts> {
        Facts::of(self)
    }

    fn children(&self, _: &Node) -> Result<Vec<Child>> {
        let child =
            |member: &Member| Child::file(&*member.name, self.data.clamped(member.offset, member.size));
        Ok(self.members.iter().map(child).collect())
    }

    fn spans(&self, _: &Node) -> Result<Vec<Span>> {
        let mut spans = vec![Span::new(SpanKind::Structure, "header", 0, PAIR)];
        for member in &self.members {
            spans.push(Span::new(SpanKind::Structure, "load address", member.offset - PAIR, PAIR));
            spans.push(Span::new(SpanKind::Content, member.name.clone(), member.offset, member.size));
        }
        let end = self.members_end();
        if (end..=self.data.len().saturating_sub(signature::LENGTH)).contains(&self.signature_offset) {
            spans.push(Span::new(SpanKind::Padding, "end of list", end, self.signature_offset - end));
            spans.push(Span::new(SpanKind::Structure, "signature", self.signature_offset, signature::LENGTH));
        }
        Ok(spans)
    }

    fn check(&self, node: &Node, audit: &mut Audit) -> Result<()> {
        let signed = self.data.slice(0, self.signature_offset + signature::LENGTH)?;
        signature::judge_whole(node, &signed)?.record(audit, &SIGNATURE, "the file", self.signature_offset);
        Ok(())
    }
}
