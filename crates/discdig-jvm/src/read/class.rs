//! A class, its members and their attributes.

use std::fmt;
use std::sync::Arc;

use discdig_core::{Cursor, Error, ReadAt, Result};

use super::access::Access;
use super::decode;
use super::instruction::Instruction;
use super::pool::Pool;
use super::strings::Strings;

/// A class or interface. Names have `/` between their parts.
#[derive(Clone, Debug)]
pub struct Class {
    /// The version of the file's format.
    pub version: Version,
    /// Its constants.
    pub pool: Pool,
    /// Its flags, less `ACC_SUPER`, which says nothing about the source.
    pub access: Access,
    /// Its name.
    pub name: Arc<str>,
    /// Its superclass, which only `java/lang/Object` lacks.
    pub superclass: Option<Arc<str>>,
    /// What it implements or, if it is an interface, extends.
    pub interfaces: Vec<Arc<str>>,
    /// Its fields.
    pub fields: Vec<Field>,
    /// Its methods.
    pub methods: Vec<Method>,
    /// The name of the file that it was compiled from.
    pub source_file: Option<Arc<str>>,
    /// Each nested class that it is, declares or mentions.
    pub inner_classes: Vec<InnerClass>,
    /// The name of every attribute in the file, at any depth, in order.
    pub attribute_names: Vec<Arc<str>>,
    /// Its length in bytes.
    pub length: usize,
}

/// The version of a class file: 45.3 for JDK 1.0.2 and 1.1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub struct Version {
    pub major: u16,
    pub minor: u16,
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// A field.
#[derive(Clone, Debug)]
pub struct Field {
    /// Its flags.
    pub access: Access,
    /// Its name.
    pub name: Arc<str>,
    /// Its type: see [`Type::parse`](crate::Type::parse).
    pub descriptor: Arc<str>,
    /// The index of its `ConstantValue`.
    pub constant: Option<u16>,
}

/// A method. Constructors are named `<init>` and the static initialiser `<clinit>`.
#[derive(Clone, Debug)]
pub struct Method {
    /// Its flags.
    pub access: Access,
    /// Its name.
    pub name: Arc<str>,
    /// Its parameters and result: see [`Signature::parse`](crate::Signature::parse).
    pub descriptor: Arc<str>,
    /// Its body, unless it is abstract or native.
    pub code: Option<Code>,
    /// The classes in its `throws` clause.
    pub throws: Vec<Arc<str>>,
}

/// The body of a method.
#[derive(Clone, Debug)]
pub struct Code {
    /// The most slots that its stack holds.
    pub max_stack: u16,
    /// How many slots its locals take.
    pub max_locals: u16,
    /// The instructions, undecoded.
    pub bytes: Vec<u8>,
    /// The offset of those in the class file.
    pub offset: u64,
    /// The length of the whole `Code` attribute, less its name and length.
    pub attribute_length: usize,
    /// Its exception handlers, in the order in which they are tried.
    pub handlers: Vec<Handler>,
    /// Its line numbers, by offset.
    pub lines: Vec<Line>,
    /// The names of its locals, if it was compiled for debugging.
    pub variables: Vec<LocalVariable>,
}

/// A row of an exception table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Handler {
    /// The offsets that it guards.
    pub range: std::ops::Range<u16>,
    /// Where it begins.
    pub target: u16,
    /// What it catches; `None` is everything.
    pub class: Option<Arc<str>>,
}

/// Where the code of a source line begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    /// The offset in the code.
    pub offset: u16,
    /// The line.
    pub number: u16,
}

/// A row of a `LocalVariableTable`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LocalVariable {
    /// The offsets at which it has a value.
    pub range: std::ops::Range<u16>,
    /// Its name.
    pub name: Arc<str>,
    /// Its type.
    pub descriptor: Arc<str>,
    /// Its slot.
    pub slot: u16,
}

/// A row of `InnerClasses`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InnerClass {
    /// The nested class.
    pub inner: Arc<str>,
    /// The class that it is a member of; `None` if it was declared in a method.
    pub outer: Option<Arc<str>>,
    /// Its name in the source; `None` if it is anonymous.
    pub name: Option<Arc<str>>,
    /// Its flags in the source.
    pub access: Access,
}

impl InnerClass {
    /// The class that it is a member of or, if it is declared in a method, the outermost around it. That
    /// name is always shorter than its own, so following them comes to an end.
    pub(crate) fn declarer(&self) -> Option<&str> {
        let stated = self.outer.as_deref().filter(|outer| outer.len() < self.inner.len());
        stated.or_else(|| self.inner.split_once('$').map(|(outermost, _)| outermost))
    }
}

impl Code {
    /// Its instructions.
    pub fn instructions(&self) -> Result<Vec<Instruction>> {
        decode::instructions(&self.bytes).map_err(|error| error.shifted(self.offset))
    }

    /// The source line of the instruction at `offset`.
    pub fn line_at(&self, offset: u16) -> Option<u16> {
        self.lines[..self.lines.partition_point(|line| line.offset <= offset)].last().map(|line| line.number)
    }
}

impl Class {
    /// Reads the class at the start of `bytes`. Its instructions are decoded on demand.
    pub fn parse(bytes: &[u8], strings: Strings) -> Result<Self> {
        let (pool, cursor) = Pool::parse(bytes, strings)?;
        let mut reader = Reader { bytes, cursor, pool: &pool, attribute_names: Vec::new() };
        let mut access = Access(reader.cursor.be_u16()?).without(Access::SYNCHRONIZED);
        let (name, superclass) = (reader.class()?, reader.optional(Reader::class)?);
        let interfaces = reader.list(Reader::class)?;
        let (fields, methods) = (reader.list(Reader::field)?, reader.list(Reader::method)?);
        let (mut source_file, mut inner_classes) = (None, Vec::new());
        reader.attributes(&mut access, |reader, name| {
            match name {
                "SourceFile" => source_file = Some(reader.text()?),
                "InnerClasses" => inner_classes = reader.list(Reader::inner_class)?,
                _ => {}
            }
            Ok(())
        })?;
        Ok(Self {
            version: Version { minor: bytes.be_u16_at(4)?, major: bytes.be_u16_at(6)? },
            access,
            name,
            superclass,
            interfaces,
            fields,
            methods,
            source_file,
            inner_classes,
            length: reader.cursor.position(),
            attribute_names: reader.attribute_names,
            pool,
        })
    }

    /// How it is nested, if it is.
    pub fn nesting(&self) -> Option<&InnerClass> {
        self.inner_classes.iter().find(|row| row.inner == self.name)
    }
}

struct Reader<'a> {
    /// The file, up to the end of the attribute that is being read.
    bytes: &'a [u8],
    cursor: Cursor<'a>,
    pool: &'a Pool,
    attribute_names: Vec<Arc<str>>,
}

impl Reader<'_> {
    fn field(&mut self) -> Result<Field> {
        let mut access = Access(self.cursor.be_u16()?);
        let (name, descriptor, mut constant) = (self.text()?, self.text()?, None);
        self.attributes(&mut access, |reader, name| {
            if name == "ConstantValue" {
                constant = Some(reader.cursor.be_u16()?);
            }
            Ok(())
        })?;
        Ok(Field { access, name, descriptor, constant })
    }

    fn method(&mut self) -> Result<Method> {
        let mut access = Access(self.cursor.be_u16()?);
        let (name, descriptor, mut code, mut throws) = (self.text()?, self.text()?, None, Vec::new());
        self.attributes(&mut access, |reader, name| {
            match name {
                "Code" => code = Some(reader.code()?),
                "Exceptions" => throws = reader.list(Reader::class)?,
                _ => {}
            }
            Ok(())
        })?;
        Ok(Method { access, name, descriptor, code, throws })
    }

    fn code(&mut self) -> Result<Code> {
        let attribute_length = self.cursor.rest().len();
        let (max_stack, max_locals) = (self.cursor.be_u16()?, self.cursor.be_u16()?);
        let length = self.cursor.be_u32()?;
        let offset = self.cursor.position() as u64;
        let too_long =
            |_| Error::damaged(offset, format!("a method has {length} bytes of code; the most is 65,535"));
        let bytes = self.cursor.take(u16::try_from(length).map_err(too_long)?.into())?.to_vec();
        let handlers = self.list(Self::handler)?;
        let (mut lines, mut variables) = (Vec::new(), Vec::new());
        self.attributes(&mut Access::default(), |reader, name| {
            match name {
                "LineNumberTable" => lines.append(&mut reader.list(Reader::line)?),
                "LocalVariableTable" => variables.append(&mut reader.list(Reader::variable)?),
                _ => {}
            }
            Ok(())
        })?;
        lines.sort_by_key(|line| line.offset);
        Ok(Code { max_stack, max_locals, bytes, offset, attribute_length, handlers, lines, variables })
    }

    fn handler(&mut self) -> Result<Handler> {
        let range = self.cursor.be_u16()?..self.cursor.be_u16()?;
        Ok(Handler { range, target: self.cursor.be_u16()?, class: self.optional(Self::class)? })
    }

    fn line(&mut self) -> Result<Line> {
        Ok(Line { offset: self.cursor.be_u16()?, number: self.cursor.be_u16()? })
    }

    fn variable(&mut self) -> Result<LocalVariable> {
        let start = self.cursor.be_u16()?;
        let range = start..start.saturating_add(self.cursor.be_u16()?);
        Ok(LocalVariable { range, name: self.text()?, descriptor: self.text()?, slot: self.cursor.be_u16()? })
    }

    fn inner_class(&mut self) -> Result<InnerClass> {
        let (inner, outer) = (self.class()?, self.optional(Self::class)?);
        // JDK 1.1 gives an anonymous class an empty name.
        let name = self.optional(Self::text)?.filter(|name| !name.is_empty());
        let access = Access(self.cursor.be_u16()?).without(Access::SYNCHRONIZED);
        Ok(InnerClass { inner, outer, name, access })
    }

    /// Lets `read` see the body of each attribute, and nothing beyond it.
    fn attributes(
        &mut self,
        access: &mut Access,
        mut read: impl FnMut(&mut Self, &str) -> Result<()>,
    ) -> Result<()> {
        for _ in 0..self.cursor.be_u16()? {
            let (name, length) = (self.text()?, self.cursor.be_u32()?);
            let start = self.cursor.position();
            self.cursor.skip(length as usize)?;
            if &*name == "Synthetic" {
                *access = *access | Access::SYNTHETIC;
            }
            self.attribute_names.push(name.clone());
            let outer = (self.bytes, self.cursor.clone());
            self.bytes = &self.bytes[..self.cursor.position()];
            self.cursor = Cursor::at(self.bytes, start);
            read(self, &name)?;
            (self.bytes, self.cursor) = outer;
        }
        Ok(())
    }

    fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let count = usize::from(self.cursor.be_u16()?);
        let mut items = Vec::with_capacity(count.min(self.cursor.rest().len()));
        for _ in 0..count {
            items.push(read(self)?);
        }
        Ok(items)
    }

    /// Reads an index that may be 0.
    fn optional<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        if self.cursor.rest().starts_with(&[0, 0]) {
            self.cursor.skip(2).map(|()| None)
        } else {
            read(self).map(Some)
        }
    }

    fn class(&mut self) -> Result<Arc<str>> {
        let offset = self.cursor.position() as u64;
        self.pool.shared_class(self.cursor.be_u16()?).cloned().map_err(|error| error.at(offset))
    }

    fn text(&mut self) -> Result<Arc<str>> {
        let offset = self.cursor.position() as u64;
        self.pool.text(self.cursor.be_u16()?).cloned().map_err(|error| error.at(offset))
    }
}
