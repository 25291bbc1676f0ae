//! The types of fields and methods.

use std::fmt;

use discdig_core::{Error, ErrorKind, Result};

/// A type less its array dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "each is named as Java names it")]
pub enum Base<'a> {
    Void,
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
    /// A name with `/` between its parts.
    Class(&'a str),
}

/// A Java type. It displays as source would give it, with its package: `java.lang.String[]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Type<'a> {
    /// The type of the innermost elements.
    pub base: Base<'a>,
    /// 0 unless it is an array.
    pub dimensions: u8,
}

impl<'a> Type<'a> {
    /// A type that is not an array.
    pub const fn plain(base: Base<'a>) -> Self {
        Self { base, dimensions: 0 }
    }

    /// The type of a field's descriptor: `I`, `[Ljava/lang/String;`.
    pub fn parse(descriptor: &'a str) -> Result<Self> {
        match Self::split(descriptor) {
            Some((own, "")) if own.base != Base::Void => Ok(own),
            _ => Err(malformed(descriptor)),
        }
    }

    /// The type that a class constant names, which is a descriptor only if it is an array.
    pub fn of_class(name: &'a str) -> Result<Self> {
        if name.starts_with('[') { Self::parse(name) } else { Ok(Self::plain(Base::Class(name))) }
    }

    /// How many slots of the stack or of the locals it takes.
    pub fn slots(self) -> usize {
        match (self.base, self.dimensions) {
            (Base::Void, _) => 0,
            (Base::Long | Base::Double, 0) => 2,
            _ => 1,
        }
    }

    /// The type at the start of `text`, and the rest.
    fn split(text: &'a str) -> Option<(Self, &'a str)> {
        let dimensions = text.bytes().take_while(|&byte| byte == b'[').count();
        let mut rest = text.get(dimensions + 1..)?;
        let base = match text.as_bytes()[dimensions] {
            b'V' if dimensions == 0 => Base::Void,
            b'Z' => Base::Boolean,
            b'B' => Base::Byte,
            b'C' => Base::Char,
            b'S' => Base::Short,
            b'I' => Base::Int,
            b'J' => Base::Long,
            b'F' => Base::Float,
            b'D' => Base::Double,
            b'L' => {
                let (name, after) = rest.split_once(';')?;
                rest = after;
                Base::Class(name)
            }
            _ => return None,
        };
        Some((Self { base, dimensions: dimensions.try_into().ok()? }, rest))
    }
}

impl<'a> Base<'a> {
    /// Its keyword, or the name of its class.
    pub fn name(self) -> &'a str {
        match self {
            Self::Void => "void",
            Self::Boolean => "boolean",
            Self::Byte => "byte",
            Self::Char => "char",
            Self::Short => "short",
            Self::Int => "int",
            Self::Long => "long",
            Self::Float => "float",
            Self::Double => "double",
            Self::Class(name) => name,
        }
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.base.name().replace('/', "."), "[]".repeat(self.dimensions.into()))
    }
}

/// The parameters and result of a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature<'a> {
    /// The part of the descriptor between its parentheses.
    pub arguments: &'a str,
    /// What it returns.
    pub result: Type<'a>,
    /// How many parameters it has, not counting `this`.
    pub arity: usize,
}

impl<'a> Signature<'a> {
    /// The signature of a method's descriptor: `(IF)V`.
    pub fn parse(descriptor: &'a str) -> Result<Self> {
        let parse = || {
            let inside = descriptor.strip_prefix('(')?;
            let (mut rest, mut arity) = (inside, 0);
            while !rest.starts_with(')') {
                (_, rest) = Type::split(rest).filter(|(own, _)| own.base != Base::Void)?;
                arity += 1;
            }
            let (result, _) = Type::split(&rest[1..]).filter(|(_, after)| after.is_empty())?;
            Some(Self { arguments: &inside[..inside.len() - rest.len()], result, arity })
        };
        parse().ok_or_else(|| malformed(descriptor))
    }

    /// The type of each parameter.
    pub fn parameters(self) -> impl Iterator<Item = Type<'a>> {
        std::iter::successors(Type::split(self.arguments), |(_, rest)| Type::split(rest)).map(|(own, _)| own)
    }
}

#[cold]
fn malformed(descriptor: &str) -> Error {
    ErrorKind::Damaged(format!("{descriptor:?} is not a type descriptor")).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signatures_split_into_types() {
        let signature = Signature::parse("(J[[Ljava/lang/String;Z)[F").unwrap();
        let parameters: Vec<_> = signature.parameters().map(|own| (own.to_string(), own.slots())).collect();
        assert_eq!(
            parameters,
            [("long".into(), 2), ("java.lang.String[][]".into(), 1), ("boolean".into(), 1)]
        );
        assert_eq!((signature.arity, signature.result.to_string()), (3, "float[]".into()));
        for wrong in ["", "(", "(V)V", "()", "()VV", "(Lopen)V", "([)V", "(é)V"] {
            assert!(Signature::parse(wrong).is_err(), "{wrong}");
        }
    }
}
