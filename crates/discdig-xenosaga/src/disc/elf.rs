//! A 32-bit ELF executable: the boot program, its overlays and the modules of the sound processor.

use discdig_core::media::{Cell, Table};
use discdig_core::{
    Audit, Check, Data, Error, Evidence, Facts, Format, Layer, Media, Node, Opening, Result, Span, SpanKind,
    View, row, text,
};
use object::read::elf::{ElfFile32, FileHeader, SectionHeader, Sym};
use object::{Endianness, elf};
use serde::Serialize;

static SECTIONS_PRESENT: Check = Check::rule("elf.sections-present", "a section lies wholly inside its file");

pub static ELF: Format = Format {
    id: "elf",
    name: "32-bit ELF executable",
    evidence: Evidence::RealFiles(
        "Xenosaga's boot program and overlays; all 14,988 symbols agree with the Python extractor's",
    ),
    views: &[View::new("symbols", "the symbol table"), View::new("sections", "the section table")],
    checks: &[&SECTIONS_PRESENT],
    sniff: |probe| probe.head.starts_with(b"\x7FELF\x01"),
    open,
    ..Format::BASE
};

pub struct Elf {
    data: Data,
}

/// A named symbol.
pub struct Symbol {
    pub name: String,
    pub address: u32,
    size: u32,
    info: u8,
    section: u16,
}

struct Section {
    name: String,
    kind: u32,
    address: u32,
    offset: u32,
    size: u32,
}

fn open(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    elf::FileHeader32::<Endianness>::parse(opening.probe.head).map_err(|_| Error::mismatch())?;
    Ok(Box::new(Elf { data: opening.data.clone() }))
}

impl Elf {
    fn read<T>(&self, read: impl FnOnce(&ElfFile32<'_>) -> object::Result<T>) -> Result<T> {
        let bytes = self.data.read_all()?;
        let read = ElfFile32::parse(&*bytes).and_then(|file| read(&file));
        read.map_err(|error| Error::damaged(0, format!("the ELF tables cannot be read: {error}")))
    }

    pub fn symbols(&self) -> Result<Vec<Symbol>> {
        self.read(|file| {
            let (endian, table) = (file.endian(), file.elf_symbol_table());
            let symbols = table.iter().filter(|symbol| symbol.st_name(endian) != 0).map(|symbol| {
                Ok(Symbol {
                    name: text::ascii(table.symbol_name(endian, symbol)?),
                    address: symbol.st_value(endian),
                    size: symbol.st_size(endian),
                    info: symbol.st_info().0,
                    section: symbol.st_shndx(endian).0,
                })
            });
            symbols.collect()
        })
    }

    fn sections(&self) -> Result<Vec<Section>> {
        self.read(|file| {
            let (endian, table) = (file.endian(), file.elf_section_table());
            let sections = table.iter().map(|section| {
                Ok(Section {
                    name: text::ascii(table.section_name(endian, section)?),
                    kind: section.sh_type(endian).0,
                    address: section.sh_addr(endian),
                    offset: section.sh_offset(endian),
                    size: section.sh_size(endian),
                })
            });
            sections.collect()
        })
    }
}

impl Section {
    fn is_stored(&self) -> bool {
        self.kind != elf::SHT_NOBITS.0 && self.size > 0
    }
}

impl Symbol {
    pub fn is_function(&self) -> bool {
        self.info & 15 == elf::STT_FUNC.0
    }

    fn kind(&self) -> String {
        named(&["NOTYPE", "OBJECT", "FUNC", "SECTION", "FILE"], self.info & 15)
    }

    fn binding(&self) -> String {
        named(&["LOCAL", "GLOBAL", "WEAK"], self.info >> 4)
    }
}

fn named(names: &[&str], number: u8) -> String {
    names.get(usize::from(number)).map_or_else(|| number.to_string(), |&name| name.to_owned())
}

impl Layer for Elf {
    fn facts(&self, _: &Node) -> Result<Facts> {
        #[derive(Serialize)]
        struct Program {
            machine: u16,
            entry: u32,
            flags: u32,
            sections: usize,
            symbols: usize,
        }
        Facts::of(&self.read(|file| {
            let (endian, header) = (file.endian(), file.elf_header());
            Ok(Program {
                machine: header.e_machine(endian).0,
                entry: header.e_entry(endian),
                flags: header.e_flags(endian).0,
                sections: file.elf_section_table().len(),
                symbols: file.elf_symbol_table().len(),
            })
        })?)
    }

    fn spans(&self, _: &Node) -> Result<Vec<Span>> {
        let tables = self.read(|file| {
            let (endian, header) = (file.endian(), file.elf_header());
            Ok([
                ("header", 0, size_of_val(header)),
                ("program headers", header.e_phoff(endian), size_of_val(file.elf_program_headers())),
                (
                    "section headers",
                    header.e_shoff(endian),
                    size_of_val(file.elf_section_table().iter().as_slice()),
                ),
            ])
        })?;
        let tables =
            tables.map(|(name, at, len)| Span::new(SpanKind::Structure, name, at.into(), len as u64));
        let stored = self.sections()?.into_iter().filter(Section::is_stored);
        let sections = stored.map(|section| {
            Span::new(SpanKind::Content, section.name, section.offset.into(), section.size.into())
        });
        Ok(tables.into_iter().chain(sections).filter(|span| !span.range.is_empty()).collect())
    }

    fn check(&self, _: &Node, audit: &mut Audit) -> Result<()> {
        for Section { name, offset, size, .. } in self.sections()?.into_iter().filter(Section::is_stored) {
            let is_present = self.data.slice(offset.into(), size.into()).is_ok();
            audit.check(&SECTIONS_PRESENT, is_present, u64::from(offset), || {
                format!("the file ends before the {size} bytes of section {name} do")
            });
        }
        Ok(())
    }

    fn render(&self, node: &Node, view: &str) -> Result<Media> {
        let hex = |value: u32| Cell::Hex(value.into());
        Ok(Media::Table(if view == "sections" {
            let rows = self.sections()?.into_iter().enumerate().map(|(index, section)| {
                row![
                    index,
                    section.name,
                    hex(section.kind),
                    hex(section.address),
                    hex(section.offset),
                    section.size
                ]
            });
            Table::new(["index", "name", "type", "va", "offset", "size"], rows)
        } else {
            let rows = self.symbols()?.into_iter().map(|symbol| {
                let Symbol { name, address, size, section, .. } = &symbol;
                row![node.name(), name, hex(*address), *size, symbol.kind(), symbol.binding(), *section]
            });
            Table::new(["binary", "name", "va", "size", "type", "bind", "shndx"], rows)
        }))
    }
}
