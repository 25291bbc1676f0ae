//! 3DO executables, the system files that hold them, and signatures.

pub(crate) mod aif;
pub(crate) mod boot_code;
pub(crate) mod census;
mod compression;
mod disassembly;
mod driver;
mod header;
mod os_code;
mod relocations;
pub(crate) mod signature;
pub(crate) mod stamps;
pub(crate) mod time;

use discdig_core::{Family, Span, SpanKind, SurveyEntry};

/// No program that runs is larger than this.
pub(crate) const CONSOLE_MEMORY: u64 = 3 << 20;

/// The formats and surveys of this module.
pub static FAMILY: Family = Family {
    formats: &[&compression::FORMAT, &aif::FORMAT, &os_code::FORMAT, &boot_code::FORMAT, &driver::FORMAT],
    surveys: &[SurveyEntry::of::<census::Census>()],
};

/// Spans that follow one another from 0, each up to its end. Those that are empty or past `size` are left out.
pub(crate) fn spans_up_to(
    ends: impl IntoIterator<Item = (SpanKind, &'static str, u64)>,
    size: u64,
) -> Vec<Span> {
    let (mut spans, mut start) = (Vec::new(), 0);
    for (kind, label, end) in ends {
        let end = end.min(size);
        if end > start {
            spans.push(Span::new(kind, label, start, end - start));
            start = end;
        }
    }
    spans
}
