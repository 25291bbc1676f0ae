//! Logicware's `BRGR` archives. Two layouts share the magic number, and the arithmetic tells them apart.

use discdig_core::{
    Check, Cursor, Data, Error, Evidence, Format, Holds, Layer, Opening, ReadAt, Result, limits,
};
use serde::Serialize;

use super::archive::{Archive, Member, records};

/// The bits above these ask the loader for fixed memory.
const OFFSET_BITS: u32 = (1 << 30) - 1;

static FITS: Check =
    Check::rule("brgr.members-fit", "a member lies between the table and the end of the archive");

pub(super) static FORMAT: Format = Format {
    id: "brgr",
    name: "Logicware archive",
    holds: Holds::Anything,
    evidence: Evidence::Published(
        "Doom's source, and measurements of Wolfenstein 3D's disc; no real archive was read",
    ),
    checks: &[&FITS],
    sniff: |probe| probe.head.starts_with(b"BRGR") && probe.head.be_u16_at(4).is_ok_and(|high| high == 0),
    open,
    ..Format::BASE
};

#[derive(Serialize)]
#[serde(rename_all = "lowercase", tag = "layout")]
enum Layout {
    /// Wolfenstein 3D.
    Flat,
    /// Doom.
    Grouped { groups: u32 },
}

fn open(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    let (data, head) = (opening.data, opening.probe.head);
    let count = head.be_u32_at(4)?;
    let flat_len = 8 + 12 * u64::from(count);
    let is_flat = head.be_u32_at(12).map_or(count == 0, |first| u64::from(first) == flat_len);
    let (facts, table_len, members) = if is_flat {
        (Layout::Flat, flat_len, flat(data, count)?)
    } else {
        let directory = data.read(12, head.be_u32_at(8)?.into())?;
        let neither = || Error::damaged(4, "the table adds up in neither of the two layouts");
        let members = grouped(&directory, count).ok().flatten().ok_or_else(neither)?;
        (Layout::Grouped { groups: count }, 12 + directory.len() as u64, members)
    };
    Archive { data: data.clone(), table_len, members, alignment: 4, fits: &FITS, facts }.into_layer(opening)
}

fn flat(data: &Data, count: u32) -> Result<Vec<Member>> {
    let member = |record: &[u8; 12]| {
        let (id, offset, len) = (record.be_u32_at(0)?, record.be_u32_at(4)?, record.be_u32_at(8)?);
        Ok(Member { tag: Some(id.to_string()), ..Member::numbered(id as usize, offset.into(), len.into()) })
    };
    records(data, 8, count.into())?.iter().map(member).collect()
}

/// The members, if the groups take up exactly the `directory`.
fn grouped(directory: &[u8], groups: u32) -> Result<Option<Vec<Member>>> {
    let mut cursor = Cursor::new(directory);
    let mut members = Vec::new();
    for _ in 0..groups {
        let (kind, first, count) = (cursor.be_u32()?, cursor.be_u32()?, cursor.be_u32()?);
        limits::within("the number of members", members.len() as u64 + u64::from(count), limits::CHILDREN)?;
        for index in 0..count {
            let (offset, len) = (cursor.be_u32()? & OFFSET_BITS, cursor.be_u32()?);
            cursor.skip(4)?;
            let member = Member::numbered(first.wrapping_add(index) as usize, offset.into(), len.into());
            members.push(Member { tag: Some(kind.to_string()), ..member });
        }
    }
    Ok(cursor.rest().is_empty().then_some(members))
}
