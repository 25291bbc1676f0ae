//! An executable that is unpacked to how it lies in memory, and the C++ type names in it.

use discdig_core::media::{Cell, Table};
use discdig_core::{
    Data, Evidence, Facts, Finding, Format, Layer, Media, Node, Probe, ReadAt, Result, View, row,
};
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::demangle::{self, PREFIX};

pub(crate) static IMAGE: Format = Format {
    id: "xex-image",
    name: "Xbox 360 executable, unpacked",
    evidence: Evidence::Peer("its type names agree with llvm-undname, on real and made names"),
    views: &[View::new("rtti", "the names of the C++ classes, structs, unions and enums").by_default()],
    sniff,
    open: |opening| Ok(Box::new(Image(opening.data.clone()))),
    ..Format::BASE
};

/// The PE signature, and the machine number of the big-endian PowerPC.
const SIGNATURE: &[u8] = b"PE\0\0\xF2\x01";
const LONGEST_NAME: usize = 4096;

fn sniff(probe: &Probe<'_>) -> bool {
    let signature =
        probe.head.le_u32_at(0x3C).and_then(|offset| probe.head.bytes_at(offset as usize, SIGNATURE.len()));
    probe.head.starts_with(b"MZ") && signature.is_ok_and(|signature| signature == SIGNATURE)
}

struct Image(Data);

struct TypeName {
    offset: usize,
    kind: &'static str,
    mangled: String,
    plain: Option<String>,
}

impl Image {
    /// Each distinct name, in file order.
    fn types(&self) -> Result<Vec<TypeName>> {
        let (bytes, mut seen) = (self.0.read_all()?, FxHashSet::default());
        let mut unread = 0;
        let types = memchr::memmem::find_iter(&bytes, PREFIX).filter_map(|offset| {
            // A name begins on a word, and never inside another.
            let rest = &bytes[offset..bytes.len().min(offset + LONGEST_NAME)];
            let len = (offset % 4 == 0 && offset >= unread)
                .then(|| rest.iter().position(|byte| !byte.is_ascii_graphic()))??;
            unread = offset + len;
            let mangled =
                str::from_utf8(&rest[..len]).ok().filter(|&name| rest[len] == 0 && seen.insert(name))?;
            let (kind, name) = demangle::split_kind(&mangled[PREFIX.len()..])?;
            Some(TypeName { offset, kind, mangled: mangled.to_owned(), plain: demangle::plain(name) })
        });
        Ok(types.collect())
    }
}

impl Layer for Image {
    fn facts(&self, _: &Node) -> Result<Facts> {
        #[derive(Serialize)]
        struct Totals {
            type_names: usize,
            undecoded_names: usize,
        }
        let types = self.types()?;
        Facts::of(&Totals {
            type_names: types.len(),
            undecoded_names: types.iter().filter(|name| name.plain.is_none()).count(),
        })
    }

    fn render(&self, node: &Node, _: &str) -> Result<Media> {
        let mut types = self.types()?;
        types.sort_by(|a, b| (a.plain.is_none(), &a.plain).cmp(&(b.plain.is_none(), &b.plain)));
        let undecoded = types.iter().filter(|name| name.plain.is_none()).count();
        if undecoded > 0 {
            let message =
                format!("{undecoded} of {} type names are shown only as they are stored", types.len());
            node.report(Finding::note("xex-image.undecoded", message));
        }
        let rows = types
            .into_iter()
            .map(|name| row![Cell::Hex(name.offset as u64), name.kind, name.plain, name.mangled]);
        Ok(Table::new(["offset", "kind", "name", "mangled"], rows).into())
    }
}
