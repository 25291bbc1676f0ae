//! The extent of a class and of its parts, found without decoding any of it.

use discdig_core::{Cursor, Error, Result};

/// The first four bytes of a class file.
pub const MAGIC: [u8; 4] = [0xCA, 0xFE, 0xBA, 0xBE];
/// The offset of the pool's count, after the magic number and the version.
pub(crate) const POOL_OFFSET: usize = 8;

/// The tags of the constant pool.
pub(super) mod tag {
    pub const UTF8: u8 = 1;
    pub const INTEGER: u8 = 3;
    pub const FLOAT: u8 = 4;
    pub const LONG: u8 = 5;
    pub const DOUBLE: u8 = 6;
    pub const CLASS: u8 = 7;
    pub const STRING: u8 = 8;
    pub const FIELD: u8 = 9;
    pub const METHOD: u8 = 10;
    pub const INTERFACE_METHOD: u8 = 11;
    pub const NAME_AND_TYPE: u8 = 12;
    pub const METHOD_HANDLE: u8 = 15;
    pub const METHOD_TYPE: u8 = 16;
    pub const DYNAMIC: u8 = 17;
    pub const INVOKE_DYNAMIC: u8 = 18;
    pub const MODULE: u8 = 19;
    pub const PACKAGE: u8 = 20;
}

/// Where each part of a class begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outline {
    /// The flags, name, superclass and interfaces, which follow the pool.
    pub declaration: usize,
    /// The fields.
    pub fields: usize,
    /// The methods.
    pub methods: usize,
    /// The class's own attributes.
    pub attributes: usize,
    /// The length of the whole class, which no header states.
    pub length: usize,
}

impl Outline {
    /// Walks the class at the start of `bytes`; other bytes may follow it. A pool count of 0 is let pass.
    pub fn of(bytes: &[u8]) -> Result<Self> {
        let mut cursor = walk_pool(bytes, |_| Ok(()))?;
        let declaration = cursor.position();
        cursor.skip(6)?;
        let interfaces = cursor.be_u16()?;
        cursor.skip(2 * usize::from(interfaces))?;
        let fields = cursor.position();
        skip_members(&mut cursor)?;
        let methods = cursor.position();
        skip_members(&mut cursor)?;
        let attributes = cursor.position();
        skip_attributes(&mut cursor)?;
        Ok(Self { declaration, fields, methods, attributes, length: cursor.position() })
    }
}

/// One constant, undecoded.
pub(super) struct Stored<'a> {
    pub offset: usize,
    pub tag: u8,
    /// What follows the tag; for text, what follows the length.
    pub body: &'a [u8],
}

/// Shows each constant to `visit`, and returns a cursor at the end of the pool.
pub(super) fn walk_pool<'a>(
    bytes: &'a [u8],
    mut visit: impl FnMut(Stored<'a>) -> Result<()>,
) -> Result<Cursor<'a>> {
    use tag::*;
    if !bytes.starts_with(&MAGIC) {
        return Err(Error::damaged(0, "a class file must begin with CA FE BA BE"));
    }
    let mut cursor = Cursor::at(bytes, POOL_OFFSET);
    let count = u32::from(cursor.be_u16()?);
    let mut index = 1;
    while index < count {
        let offset = cursor.position();
        let tag = cursor.u8()?;
        let length = match tag {
            UTF8 => cursor.be_u16()?.into(),
            CLASS | STRING | METHOD_TYPE | MODULE | PACKAGE => 2,
            METHOD_HANDLE => 3,
            INTEGER | FLOAT | FIELD..=NAME_AND_TYPE | DYNAMIC | INVOKE_DYNAMIC => 4,
            LONG | DOUBLE => 8,
            _ => {
                return Err(Error::damaged(
                    offset as u64,
                    format!("constant {index} has the unknown tag {tag}"),
                ));
            }
        };
        visit(Stored { offset, tag, body: cursor.take(length)? })?;
        index += if matches!(tag, LONG | DOUBLE) { 2 } else { 1 };
    }
    Ok(cursor)
}

fn skip_members(cursor: &mut Cursor<'_>) -> Result<()> {
    (0..cursor.be_u16()?).try_for_each(|_| cursor.skip(6).and_then(|()| skip_attributes(cursor)))
}

fn skip_attributes(cursor: &mut Cursor<'_>) -> Result<()> {
    for _ in 0..cursor.be_u16()? {
        cursor.skip(2)?;
        let length = cursor.be_u32()?;
        cursor.skip(length as usize)?;
    }
    Ok(())
}
