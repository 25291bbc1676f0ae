//! Type names as Microsoft's C++ compiler stores them for run-time type information.

pub(super) const PREFIX: &str = ".?A";

const KINDS: [(&str, &str); 4] = [("V", "class"), ("U", "struct"), ("T", "union"), ("W4", "enum")];
/// Each with what follows the type that it applies to.
const INDIRECTIONS: [(&str, &str); 5] =
    [("PA", "*"), ("PB", "const *"), ("QA", "*const"), ("AA", "&"), ("AB", "const &")];
const PRIMITIVES: [(&str, &str); 17] = [
    ("C", "signed char"),
    ("D", "char"),
    ("E", "unsigned char"),
    ("F", "short"),
    ("G", "unsigned short"),
    ("H", "int"),
    ("I", "unsigned int"),
    ("J", "long"),
    ("K", "unsigned long"),
    ("M", "float"),
    ("N", "double"),
    ("O", "long double"),
    ("X", "void"),
    ("_N", "bool"),
    ("_J", "__int64"),
    ("_K", "unsigned __int64"),
    ("_W", "wchar_t"),
];
const DEEPEST: usize = 32;
/// Repeats of repeats could otherwise grow without bound.
const LONGEST: usize = 1 << 14;

/// Whether it is a class, struct, union or enum, and the rest.
pub(super) fn split_kind(mangled: &str) -> Option<(&'static str, &str)> {
    KINDS.iter().find_map(|&(code, kind)| Some((kind, mangled.strip_prefix(code)?)))
}

/// A qualified name as C++ writes it; `None` if it uses something that is not known here.
pub(super) fn plain(mangled: &str) -> Option<String> {
    let mut parser = Parser { rest: mangled, seen: Vec::new() };
    parser.qualified(0).filter(|_| parser.rest.is_empty())
}

struct Parser<'a> {
    rest: &'a str,
    /// The fragments that a digit can repeat.
    seen: Vec<String>,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, code: &str) -> bool {
        self.rest.strip_prefix(code).map(|rest| self.rest = rest).is_some()
    }

    fn one_of(&mut self, table: &[(&str, &'static str)]) -> Option<&'static str> {
        table.iter().find(|(code, _)| self.eat(code)).map(|&(_, meaning)| meaning)
    }

    fn digit(&mut self) -> Option<usize> {
        let digit = self.rest.chars().next()?.to_digit(10)?;
        self.rest = &self.rest[1..];
        Some(digit as usize)
    }

    fn identifier(&mut self) -> Option<&'a str> {
        let (identifier, rest) = self.rest.split_once('@')?;
        self.rest = rest;
        Some(identifier).filter(|identifier| !identifier.is_empty() && !identifier.contains('?'))
    }

    /// Items up to a lone `@`.
    fn list(&mut self, mut item: impl FnMut(&mut Self) -> Option<String>) -> Option<Vec<String>> {
        let (mut items, mut len) = (Vec::new(), 0);
        while !self.eat("@") {
            items.push(item(self).inspect(|item| len += item.len()).filter(|_| len <= LONGEST)?);
        }
        Some(items)
    }

    fn qualified(&mut self, depth: usize) -> Option<String> {
        let mut fragments = self.list(|parser| parser.fragment(depth))?;
        fragments.reverse();
        (!fragments.is_empty()).then(|| fragments.join("::"))
    }

    fn fragment(&mut self, depth: usize) -> Option<String> {
        if let Some(index) = self.digit() {
            return self.seen.get(index).cloned();
        }
        let fragment = if self.eat("?$") {
            let name = self.identifier()?;
            let outer = std::mem::replace(&mut self.seen, vec![name.to_owned()]);
            let arguments = self.list(|parser| parser.argument(depth + 1))?;
            self.seen = outer;
            format!("{name}<{}>", arguments.join(", "))
        } else if self.eat("?A") {
            self.identifier().map(|_| "`anonymous namespace'".to_owned())?
        } else {
            self.identifier()?.to_owned()
        };
        if !self.seen.contains(&fragment) {
            self.seen.push(fragment.clone());
        }
        Some(fragment)
    }

    fn argument(&mut self, depth: usize) -> Option<String> {
        if depth > DEEPEST {
            None
        } else if self.eat("$0") {
            self.number()
        } else if self.one_of(&KINDS).is_some() {
            self.qualified(depth)
        } else if let Some(suffix) = self.one_of(&INDIRECTIONS) {
            let target = self.argument(depth + 1)?;
            Some(format!("{target}{}{suffix}", if target.ends_with('*') { "" } else { " " }))
        } else {
            self.one_of(&PRIMITIVES).map(str::to_owned)
        }
    }

    fn number(&mut self) -> Option<String> {
        let sign = if self.eat("?") { "-" } else { "" };
        let value = match self.digit() {
            Some(digit) => digit as u64 + 1,
            // Hexadecimal, written with A to P.
            None => self.identifier()?.bytes().try_fold(0_u64, |value, letter| {
                Some(
                    value.checked_mul(16)? + u64::from(letter.checked_sub(b'A').filter(|&digit| digit < 16)?),
                )
            })?,
        };
        Some(format!("{sign}{value}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_read_as_llvm_undname_reads_them() {
        for (mangled, expected) in [
            ("Var@sce@@", "sce::Var"),
            ("?$TArray@PAVCAIAStarPoint@@$0A@@Aska@@", "Aska::TArray<CAIAStarPoint *, 0>"),
            ("LoadNotify@ResourceManager@Aska@@", "Aska::ResourceManager::LoadNotify"),
            (
                "?$BtlShootCallback_StraightMove@VBtlArrowObject@@$0N@@@",
                "BtlShootCallback_StraightMove<BtlArrowObject, 13>",
            ),
            ("?$Pair@VA@N@@V12@@N@@", "N::Pair<N::A, N::A>"),
            ("?$T@$00$0?0$0BA@@@", "T<1, -1, 16>"),
            (
                "?$T@PBDPAPA_WABW4E@@@?A0x1f@@",
                "`anonymous namespace'::T<char const *, wchar_t **, E const &>",
            ),
        ] {
            assert_eq!(plain(mangled).as_deref(), Some(expected));
        }
    }

    #[test]
    fn what_is_not_known_is_not_guessed() {
        let deep = format!("?$T@{}H@@", "PA".repeat(1000));
        assert!(["?$T@P6AXXZ@@", "A@", "A@@B", "5@", &deep].iter().all(|mangled| plain(mangled).is_none()));
    }
}
