//! The artists' node names in models (ASF), collision files (ACF) and animations (AAF).
//!
//! Each reader touches only the records that hold names, so most of a packed model stays packed.

use discdig_core::{Data, Error, ReadAt, Result, text};

/// The bytes of a name, padded with NULs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeName([u8; 32]);

impl NodeName {
    /// The name that `bytes` spell up to their first NUL; `None` if no node can have it.
    pub fn new(bytes: &[u8]) -> Option<Self> {
        let (bytes, mut name) = (text::until_nul(bytes), [0; 32]);
        name.get_mut(..bytes.len())?.copy_from_slice(bytes);
        (!bytes.is_empty()).then_some(Self(name))
    }

    fn at(data: &Data, offset: u64) -> Result<Option<Self>> {
        data.array::<32>(offset).map(|field| Self::new(&field))
    }
}

/// The names in `data`, in file order; none if it is in none of the three formats.
pub(crate) fn read(data: &Data) -> Result<Vec<NodeName>> {
    match &data.head(4)?[..] {
        b"ASF " => of_model(data),
        b"ACF " => of_collision(data),
        b"AAF " => of_animation(data),
        _ => Ok(Vec::new()),
    }
}

const CHUNK_HEADER: u64 = 16;

/// The offset and tag of each ASF chunk from `offset` on, up to the first that cannot be followed.
pub(crate) fn chunks(data: &Data, mut offset: u64) -> impl Iterator<Item = Result<(u64, [u8; 4])>> {
    std::iter::from_fn(move || {
        let start = offset;
        (data.len().saturating_sub(start) >= CHUNK_HEADER).then(|| {
            offset = u64::MAX;
            let header: [u8; CHUNK_HEADER as usize] = data.array(start)?;
            let step = u64::from(match header.be_u32_at(12)? {
                0 => header.be_u32_at(4)?,
                step => step,
            });
            if step >= CHUNK_HEADER && !header.starts_with(b"eof_") {
                offset = start + step;
            }
            Ok((start, header.array_at(0)?))
        })
    })
}

fn of_model(model: &Data) -> Result<Vec<NodeName>> {
    for chunk in chunks(model, 0x20) {
        let (tree, [b't', b'r', b'e', b'e']) = chunk? else { continue };
        let count = u32::from_be_bytes(model.array(tree + 0x10)?);
        let names = chunks(model, tree + 0xC0).take(count as usize).map(|node| match node? {
            (node, [b'a', b't', b't', b'r']) => NodeName::at(model, node + 0x10),
            (other, _) => Err(Error::damaged(other, "the node tree holds something that is not a node")),
        });
        return names.filter_map(Result::transpose).collect();
    }
    Ok(Vec::new())
}

fn of_collision(file: &Data) -> Result<Vec<NodeName>> {
    /// For branches, leaves and primitives: where the header has their count and their offset, the size of
    /// one, and where its name is.
    const ARRAYS: [(usize, usize, u64, usize); 3] =
        [(0x12, 0x1C, 0x40, 0x10), (0x14, 0x20, 0x40, 0x10), (0x16, 0x24, 0x30, 0)];
    let (header, mut names) = (file.array::<0x30>(0)?, Vec::new());
    for (count, offset, size, name) in ARRAYS {
        let records =
            file.read_up_to(header.be_u32_at(offset)?.into(), u64::from(header.be_u16_at(count)?) * size)?;
        names.extend(
            records.chunks_exact(size as usize).filter_map(|record| NodeName::new(&record[name..][..32])),
        );
    }
    Ok(names)
}

fn of_animation(file: &Data) -> Result<Vec<NodeName>> {
    let (mut record, mut names) = (0x24, Vec::new());
    for _ in 0..u16::from_be_bytes(file.array(0x14)?) {
        let header: [u8; 0x28] = file.array(record)?;
        names.extend(NodeName::new(&header[8..]));
        match u64::from(header.be_u32_at(4)?) {
            size @ 0x28.. => record += size,
            _ => return Err(Error::damaged(record, "an animation record is shorter than its own header")),
        }
    }
    Ok(names)
}
