//! Access flags.

/// The flags of a class, field or method. Some bits mean one thing on a field and another on a method.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Access(pub u16);

#[allow(missing_docs, reason = "each is named as the specification names it")]
impl Access {
    pub const PUBLIC: Self = Self(0x0001);
    pub const PRIVATE: Self = Self(0x0002);
    pub const PROTECTED: Self = Self(0x0004);
    pub const STATIC: Self = Self(0x0008);
    pub const FINAL: Self = Self(0x0010);
    pub const SYNCHRONIZED: Self = Self(0x0020);
    pub const VOLATILE: Self = Self(0x0040);
    pub const TRANSIENT: Self = Self(0x0080);
    pub const NATIVE: Self = Self(0x0100);
    pub const INTERFACE: Self = Self(0x0200);
    pub const ABSTRACT: Self = Self(0x0400);
    pub const STRICT: Self = Self(0x0800);
    /// Set by the flag or, as older compilers do it, by the `Synthetic` attribute.
    pub const SYNTHETIC: Self = Self(0x1000);
}

impl Access {
    /// In the order in which source code gives them.
    const KEYWORDS: [(Self, &str); 11] = [
        (Self::PUBLIC, "public"),
        (Self::PROTECTED, "protected"),
        (Self::PRIVATE, "private"),
        (Self::ABSTRACT, "abstract"),
        (Self::STATIC, "static"),
        (Self::FINAL, "final"),
        (Self::TRANSIENT, "transient"),
        (Self::VOLATILE, "volatile"),
        (Self::SYNCHRONIZED, "synchronized"),
        (Self::NATIVE, "native"),
        (Self::STRICT, "strictfp"),
    ];

    /// Whether any of `flags` is set.
    pub fn has(self, flags: Self) -> bool {
        self.0 & flags.0 != 0
    }

    /// These flags less `flags`.
    #[must_use]
    pub fn without(self, flags: Self) -> Self {
        Self(self.0 & !flags.0)
    }

    /// Its modifiers as Java spells them.
    pub fn keywords(self) -> impl Iterator<Item = &'static str> {
        Self::KEYWORDS.into_iter().filter(move |&(flag, _)| self.has(flag)).map(|(_, keyword)| keyword)
    }
}

impl std::ops::BitOr for Access {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
