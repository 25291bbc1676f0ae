//! SLZ, the wrapper of tri-Ace's games, and the XCompress file that it holds on the Xbox 360.

mod header;
mod stream;

use std::ops::Range;

use discdig_core::{
    Audit, Check, Child, Data, Error, ErrorKind, Evidence, Facts, Finding, Format, Holds, Inner, Layer, Node,
    Opening, Result, Role, limits,
};
use serde::Serialize;

pub(super) use header::Header;
use header::Style;
use stream::Shape;

pub(super) static SLZ: Format = Format {
    id: "slz",
    name: "tri-Ace compressed block",
    role: Role::Wrapper,
    holds: Holds::Anything,
    evidence: Evidence::Published(
        "its LZX agrees with cabextract on real XNA streams; the headers and methods 1 to 3 follow published research",
    ),
    checks: &[&SLZ_UNPACKS],
    sniff: |probe| probe.size >= 0x10 && Header::has_magic(probe.head),
    open: open_slz,
    ..Format::BASE
};

pub(super) static XCOMPRESS: Format = Format {
    id: "xcompress",
    name: "Xbox 360 XCompress file",
    role: Role::Wrapper,
    holds: Holds::Anything,
    evidence: Evidence::Published(
        "its LZX agrees with cabextract on real XNA streams; the header follows published research",
    ),
    checks: &[&XCOMPRESS_UNPACKS],
    sniff: |probe| probe.head.starts_with(header::XCOMPRESS_MAGIC),
    open: open_xcompress,
    ..Format::BASE
};

static SLZ_UNPACKS: Check = Check::rule("slz.unpacks", "a block unpacks to the size that it states");
static XCOMPRESS_UNPACKS: Check =
    Check::rule("xcompress.unpacks", "a file unpacks to the size that it states");

/// The most that is read of a header.
pub(super) const HEAD: u64 = 0x20;

#[derive(Serialize)]
struct Packing {
    #[serde(skip_serializing_if = "Option::is_none")]
    slz_header: Option<Style>,
    #[serde(skip_serializing_if = "Option::is_none")]
    slz_method: Option<u8>,
    codec: &'static str,
    packed_size: u64,
    unpacked_size: u64,
    chunks: u64,
}

struct Wrapper {
    packing: Packing,
    output: Data,
    check: &'static Check,
}

impl Wrapper {
    fn new(opening: &Opening<'_>, shape: Option<Shape>, packed: Range<u64>, size: u64) -> Result<Self> {
        let packing = Packing {
            slz_header: None,
            slz_method: None,
            codec: shape.as_ref().map_or("stored", |shape| shape.codec.name()),
            packed_size: packed.end - packed.start,
            unpacked_size: size,
            chunks: shape.as_ref().map_or(0, Shape::chunk_count),
        };
        let output = match shape {
            Some(shape) => shape.output(opening.data, opening.node.reporter())?,
            None => opening.data.clamped(packed.start, size),
        };
        Ok(Self { packing, output, check: &SLZ_UNPACKS })
    }
}

fn open_slz(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    let (head, available) = (opening.probe.head, opening.data.len());
    let header = Header::parse(head, available)?;
    // A block that is cut out of a chain ends where its successor began.
    if (header.payload.end..available).contains(&header.next) {
        return Ok(Box::new(Chain(opening.data.clone())));
    }
    let end = header.payload.end.max(header.next);
    if end > available {
        opening.report(Finding::from_error(SLZ.id, &Error::truncated(0, end, available)).at(available));
    }
    let mut wrapper = Wrapper::new(opening, header.shape(head)?, header.payload, header.size)?;
    (wrapper.packing.slz_header, wrapper.packing.slz_method) = (Some(header.style), Some(header.method));
    Ok(Box::new(wrapper))
}

fn open_xcompress(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    let shape = header::xcompress(opening.probe.head, 0..opening.data.len())?;
    let (packed, size) = (shape.packed.clone(), shape.size);
    Ok(Box::new(Wrapper { check: &XCOMPRESS_UNPACKS, ..Wrapper::new(opening, Some(shape), packed, size)? }))
}

impl Layer for Wrapper {
    fn facts(&self, _: &Node) -> Result<Facts> {
        Facts::of(&self.packing)
    }

    fn inner(&self) -> Option<Inner> {
        Some(Inner::Bytes(self.output.clone()))
    }

    fn check(&self, _: &Node, audit: &mut Audit) -> Result<()> {
        let result = self.output.stream(|_| Ok(()));
        if !result.as_ref().is_err_and(|error| matches!(error.kind(), ErrorKind::Unsupported(_))) {
            let is_whole = result.is_ok() && self.output.len() == self.packing.unpacked_size;
            audit.tally(self.check, is_whole.into(), 1);
        }
        result
    }
}

/// Blocks that each point to the next. Each holds a file of its own, so they are children.
struct Chain(Data);

impl Layer for Chain {
    fn children(&self, _: &Node) -> Result<Vec<Child>> {
        let (mut blocks, mut rest) = (Vec::new(), self.0.clone());
        while !rest.is_empty() {
            limits::within("the number of chained blocks", blocks.len() as u64, limits::CHILDREN)?;
            let header = Header::parse(&rest.read_up_to(0, HEAD)?, rest.len()).ok();
            let len = header
                .filter(|header| header.next >= header.payload.end)
                .map_or(rest.len(), |header| header.next);
            blocks.push(Child::file(format!("{:03}", blocks.len()), rest.clamped(0, len)));
            rest = rest.tail(len);
        }
        Ok(blocks)
    }
}
