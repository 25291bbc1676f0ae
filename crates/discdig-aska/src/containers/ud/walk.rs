//! Finds the objects of a ud file. Each begins on a sector and states its own length.

use discdig_core::data::STRIDE;
use discdig_core::{Data, ErrorKind, ReadAt, Result, confirm, limits};

use super::index;
use crate::assets::movie;
use crate::containers::norm::{self, Archive};
use crate::containers::slz;

pub(super) const SECTOR: u64 = 2048;

const FIRST_SHADER_RECORD: u64 = 0x2010;
const SHADER_MAGIC: u32 = 0x102A_1100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Archive,
    SoundBank,
    Movie,
    Packed,
    Texture,
    ShaderCache,
    ShaderLibrary,
    FileTable,
    Zeros,
    Unknown,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Archive => "archive",
            Self::SoundBank => "sound bank",
            Self::Movie => "movie",
            Self::Packed => "packed block",
            Self::Texture => "texture",
            Self::ShaderCache => "shader cache",
            Self::ShaderLibrary => "shader library",
            Self::FileTable => "file table",
            Self::Zeros => "zeros",
            Self::Unknown => "unknown",
        }
    }

    fn of(head: &[u8]) -> Option<Self> {
        Some(match head {
            [b'A', b'A', b'C', b' ', ..] => Self::SoundBank,
            [b'A', b'I', b'F', b' ', ..] => Self::Texture,
            [b'A', b'H', b'S', b'X', ..] => Self::ShaderCache,
            [0, 0, 0, 0xC, 0, 0, _, _, 0, 0, 0, 0, 0, 0, 0, 0, ..] => Self::ShaderLibrary,
            _ if head.starts_with(norm::MAGIC) => Self::Archive,
            _ if head.starts_with(&movie::MAGIC) => Self::Movie,
            _ if slz::Header::has_magic(head) => Self::Packed,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Object {
    pub offset: u64,
    pub size: u64,
    pub kind: Kind,
    /// It states a length that the file cannot hold, so it is taken to reach to the next object.
    pub is_cut: bool,
}

impl Object {
    pub fn name(&self) -> String {
        format!("{:08X}", self.offset)
    }

    pub fn end(&self) -> u64 {
        self.offset + self.size
    }
}

pub(super) fn objects(file: &Data) -> Result<Vec<Object>> {
    let (mut objects, mut offset) = (Vec::new(), 0);
    while offset < file.len() {
        limits::within("the number of objects", objects.len() as u64, limits::CHILDREN)?;
        let object = match object_at(file, offset)? {
            Some(object) if object.is_cut => {
                let (end, _) = next_start(file, object.end().next_multiple_of(SECTOR))?;
                Object { size: end - offset, ..object }
            }
            Some(object) => object,
            None => {
                let (end, is_zero) = next_start(file, offset)?;
                let kind = if is_zero { Kind::Zeros } else { Kind::Unknown };
                Object { offset, size: end - offset, kind, is_cut: false }
            }
        };
        objects.push(object);
        offset = object.end().next_multiple_of(SECTOR);
    }
    if let [
        first @ Object { kind: Kind::Unknown, size: index::SIZE, .. },
        Object { kind: Kind::ShaderCache, .. },
        ..,
    ] = &mut objects[..]
    {
        first.kind = Kind::FileTable;
    }
    Ok(objects)
}

/// The offset of the first object at or after `from`, or the end; and whether only zeros come before it.
fn next_start(file: &Data, from: u64) -> Result<(u64, bool)> {
    let (mut offset, mut stride, mut is_zero) = (from, SECTOR, true);
    while offset < file.len() {
        for sector in file.read_up_to(offset, stride)?.chunks(SECTOR as usize) {
            if Kind::of(sector).is_some() && object_at(file, offset)?.is_some() {
                return Ok((offset, is_zero));
            }
            is_zero = is_zero && *sector == [0; SECTOR as usize][..sector.len()];
            offset += SECTOR;
        }
        stride = STRIDE.min(stride * 2);
    }
    Ok((file.len(), is_zero))
}

/// The object at `offset`. If it is cut, its size covers only what is surely its own.
fn object_at(file: &Data, offset: u64) -> Result<Option<Object>> {
    let rest = file.tail(offset);
    let head = rest.read_up_to(0, slz::HEAD)?;
    let Some(kind) = Kind::of(&head) else { return Ok(None) };
    let whole = |size: u64| if size <= rest.len() { (size, false) } else { (1, true) };
    let measured = match kind {
        Kind::Archive => Archive::read(&rest).map(|archive| archive_size(&archive, rest.len())),
        Kind::Packed => slz::Header::parse(&head, rest.len()).map(|header| whole(header.payload.end)),
        Kind::Movie => movie::Properties::read(&rest).map(|movie| whole(movie.size)),
        Kind::ShaderCache => cache_size(&rest, &head).map(whole),
        Kind::ShaderLibrary => library_size(&rest, &head).map(whole),
        _ => head.be_u32_at(4).map(|size| whole(size.into())),
    };
    let (size, is_cut) = match measured {
        Ok((0, _)) => return Ok(None),
        Ok(measured) => measured,
        Err(error) => match error.kind() {
            ErrorKind::Truncated { .. } if kind != Kind::ShaderLibrary => (1, true),
            ErrorKind::Truncated { .. } | ErrorKind::Mismatch => return Ok(None),
            _ => return Err(error),
        },
    };
    Ok(Some(Object { offset, size, kind, is_cut }))
}

/// An entry that does not fit counts only by its first byte, so that a damaged size swallows nothing else.
fn archive_size(archive: &Archive, available: u64) -> (u64, bool) {
    let (mut size, mut is_cut) = (archive.data_start().min(available), false);
    for entry in &archive.entries {
        if entry.end() <= available {
            size = size.max(entry.end());
        } else if entry.size > 0 {
            is_cut = true;
            size = size.max(if entry.offset < available { entry.offset + 1 } else { 0 });
        }
    }
    (size, is_cut)
}

fn cache_size(cache: &Data, head: &[u8]) -> Result<u64> {
    (0..head.be_u16_at(0xC)?).try_fold(FIRST_SHADER_RECORD, |offset, _| {
        let stored = u16::from_be_bytes(cache.array(offset + 2)?);
        confirm(stored >= 0xC).map(|()| offset + u64::from(stored))
    })
}

fn library_size(library: &Data, head: &[u8]) -> Result<u64> {
    let offsets = library.read(0x10, 4 * u64::from(head.be_u32_at(4)?))?;
    // The top bit marks a pixel shader.
    let offsets = offsets.as_chunks().0.iter().map(|&word| u64::from(u32::from_be_bytes(word) << 1 >> 1));
    let Some(last) = offsets.max() else { return Ok(0) };
    let shader: [u8; 12] = library.array(last)?;
    confirm(shader.be_u32_at(0)? & !1 == SHADER_MAGIC)?;
    Ok(last + u64::from(shader.be_u32_at(4)?) + u64::from(shader.be_u32_at(8)?))
}
