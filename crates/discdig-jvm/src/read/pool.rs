//! The constant pool.

use std::sync::Arc;

use discdig_core::{Cursor, Error, ReadAt, Result};
use rustc_hash::FxHashMap;

use super::descriptor::{Signature, Type};
use super::outline::{POOL_OFFSET, Stored, tag, walk_pool};
use super::strings::{Decoded, Strings};

/// The constants of a class, with their text decoded.
#[derive(Clone, Debug)]
pub struct Pool {
    entries: Vec<Entry>,
    /// The code units of each text that has half of a surrogate pair, which `str` cannot hold.
    unpaired: FxHashMap<u16, Vec<u16>>,
    malformed: Vec<(u16, u64)>,
}

#[derive(Clone, Debug)]
enum Entry {
    /// Index 0, and the second half of a long or a double.
    Gap,
    Utf8(Arc<str>),
    Int(i32),
    Float(f32),
    Long(i64),
    Double(f64),
    Class(u16),
    String(u16),
    Field(u16, u16),
    Method(u16, u16),
    InterfaceMethod(u16, u16),
    NameAndType(u16, u16),
    CallSite(u16),
    Newer(u8),
}

/// A constant, with its references to others followed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant<'a> {
    /// Text: a name, a descriptor, or the content of a string.
    Utf8(&'a str),
    /// An `int`, or anything narrower.
    Int(i32),
    /// A `float`.
    Float(f32),
    /// A `long`.
    Long(i64),
    /// A `double`.
    Double(f64),
    /// A class's name with `/` between its parts, or an array's descriptor.
    Class(&'a str),
    /// A string literal.
    String {
        /// What it says.
        text: &'a str,
        /// The index of the [`Utf8`](Self::Utf8) constant that holds that.
        utf8: u16,
    },
    /// A field.
    Field(MemberRef<'a>),
    /// A method of a class.
    Method(MemberRef<'a>),
    /// A method of an interface.
    InterfaceMethod(MemberRef<'a>),
    /// A name and a descriptor.
    NameAndType(&'a str, &'a str),
    /// The name and descriptor of an `invokedynamic`.
    CallSite(&'a str, &'a str),
    /// The tag of any other kind that came with Java 7 or later.
    Newer(u8),
}

/// A field or method as an instruction names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MemberRef<'a> {
    /// The class: `java/lang/String`.
    pub class: &'a str,
    /// The member's name.
    pub name: &'a str,
    /// Its descriptor: `I`, `(II)V`.
    pub descriptor: &'a str,
}

impl<'a> MemberRef<'a> {
    /// The type of a field.
    pub fn field_type(&self) -> Result<Type<'a>> {
        Type::parse(self.descriptor)
    }

    /// The parameters and result of a method.
    pub fn signature(&self) -> Result<Signature<'a>> {
        Signature::parse(self.descriptor)
    }
}

impl Pool {
    /// Reads the pool of the class in `bytes`, and returns a cursor at its end.
    pub(super) fn parse(bytes: &[u8], strings: Strings) -> Result<(Self, Cursor<'_>)> {
        let mut entries = Vec::with_capacity(usize::from(bytes.be_u16_at(POOL_OFFSET)?).min(bytes.len() / 3));
        entries.push(Entry::Gap);
        let mut pool = Self { entries, unpaired: FxHashMap::default(), malformed: Vec::new() };
        let end = walk_pool(bytes, |stored| pool.add(&stored, strings))?;
        Ok((pool, end))
    }

    fn add(&mut self, &Stored { offset, tag, body }: &Stored<'_>, strings: Strings) -> Result<()> {
        let (first, second) = (|| body.be_u16_at(0), || body.be_u16_at(2));
        let entry = match tag {
            tag::UTF8 => Entry::Utf8(self.decode(strings, strings.trim(body), offset)),
            tag::INTEGER => Entry::Int(body.be_i32_at(0)?),
            tag::FLOAT => Entry::Float(body.be_f32_at(0)?),
            tag::LONG => Entry::Long(body.be_u64_at(0)?.cast_signed()),
            tag::DOUBLE => Entry::Double(f64::from_bits(body.be_u64_at(0)?)),
            tag::CLASS => Entry::Class(first()?),
            tag::STRING => Entry::String(first()?),
            tag::FIELD => Entry::Field(first()?, second()?),
            tag::METHOD => Entry::Method(first()?, second()?),
            tag::INTERFACE_METHOD => Entry::InterfaceMethod(first()?, second()?),
            tag::NAME_AND_TYPE => Entry::NameAndType(first()?, second()?),
            tag::INVOKE_DYNAMIC => Entry::CallSite(second()?),
            _ => Entry::Newer(tag),
        };
        self.entries.push(entry);
        if matches!(tag, tag::LONG | tag::DOUBLE) {
            self.entries.push(Entry::Gap);
        }
        Ok(())
    }

    fn decode(&mut self, strings: Strings, stored: &[u8], offset: usize) -> Arc<str> {
        if stored.is_ascii()
            && let Ok(plain) = str::from_utf8(stored)
        {
            return plain.into();
        }
        let index = self.entries.len() as u16;
        match strings.decode(stored) {
            Decoded::Text(text) => text.into(),
            Decoded::Unpaired(units) => {
                let text = String::from_utf16_lossy(&units);
                self.unpaired.insert(index, units);
                text.into()
            }
            Decoded::Malformed(text) => {
                self.malformed.push((index, offset as u64));
                text.into()
            }
        }
    }

    /// The index of every constant.
    pub fn indices(&self) -> impl Iterator<Item = u16> {
        (0..=u16::MAX)
            .zip(&self.entries)
            .filter(|(_, entry)| !matches!(entry, Entry::Gap))
            .map(|(index, _)| index)
    }

    /// Every constant whose references are sound, with its index.
    pub fn iter(&self) -> impl Iterator<Item = (u16, Constant<'_>)> {
        self.indices().filter_map(|index| Some((index, self.get(index).ok()?)))
    }

    /// The index and offset of each text that is not in the class's encoding, and so is shown with `%XX`.
    pub fn malformed(&self) -> &[(u16, u64)] {
        &self.malformed
    }

    /// The constant at `index`.
    pub fn get(&self, index: u16) -> Result<Constant<'_>> {
        Ok(match *self.entry(index) {
            Entry::Gap => return Err(wrong_kind(index, "constant")),
            Entry::Utf8(ref text) => Constant::Utf8(text),
            Entry::Int(value) => Constant::Int(value),
            Entry::Float(value) => Constant::Float(value),
            Entry::Long(value) => Constant::Long(value),
            Entry::Double(value) => Constant::Double(value),
            Entry::Class(name) => Constant::Class(self.text(name)?),
            Entry::String(utf8) => Constant::String { text: self.text(utf8)?, utf8 },
            Entry::Field(..) => Constant::Field(self.member(index)?),
            Entry::Method(..) => Constant::Method(self.member(index)?),
            Entry::InterfaceMethod(..) => Constant::InterfaceMethod(self.member(index)?),
            Entry::NameAndType(name, descriptor) => {
                Constant::NameAndType(self.text(name)?, self.text(descriptor)?)
            }
            Entry::CallSite(pair) => {
                let (name, descriptor) = self.name_and_type(pair)?;
                Constant::CallSite(name, descriptor)
            }
            Entry::Newer(tag) => Constant::Newer(tag),
        })
    }

    /// The name of the class at `index`.
    pub fn class(&self, index: u16) -> Result<&str> {
        self.shared_class(index).map(AsRef::as_ref)
    }

    /// The field or method at `index`.
    pub fn member(&self, index: u16) -> Result<MemberRef<'_>> {
        match *self.entry(index) {
            Entry::Field(class, pair) | Entry::Method(class, pair) | Entry::InterfaceMethod(class, pair) => {
                let (name, descriptor) = self.name_and_type(pair)?;
                Ok(MemberRef { class: self.class(class)?, name, descriptor })
            }
            _ => Err(wrong_kind(index, "field or method")),
        }
    }

    /// The exact code units of the text at `index`, if `str` cannot hold them.
    pub(crate) fn unpaired(&self, index: u16) -> Option<&[u16]> {
        self.unpaired.get(&index).map(Vec::as_slice)
    }

    pub(super) fn shared_class(&self, index: u16) -> Result<&Arc<str>> {
        match *self.entry(index) {
            Entry::Class(name) => self.text(name),
            _ => Err(wrong_kind(index, "class")),
        }
    }

    pub(super) fn text(&self, index: u16) -> Result<&Arc<str>> {
        match self.entry(index) {
            Entry::Utf8(text) => Ok(text),
            _ => Err(wrong_kind(index, "text")),
        }
    }

    fn name_and_type(&self, index: u16) -> Result<(&str, &str)> {
        match *self.entry(index) {
            Entry::NameAndType(name, descriptor) => Ok((self.text(name)?, self.text(descriptor)?)),
            _ => Err(wrong_kind(index, "name and type")),
        }
    }

    fn entry(&self, index: u16) -> &Entry {
        self.entries.get(usize::from(index)).unwrap_or(&Entry::Gap)
    }
}

#[cold]
fn wrong_kind(index: u16, wanted: &str) -> Error {
    Error::damaged(POOL_OFFSET as u64, format!("the constant pool has no {wanted} at index {index}"))
}
