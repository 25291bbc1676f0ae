//! The claims that seven published discs made about the platform, as checks. A miss is only ever a note.

pub(super) mod files;
pub(crate) mod volume;

use std::collections::BTreeMap;

use discdig_core::{Audit, Check, text};

/// How habits fared. However often one is broken it gives one note, about the first miss.
#[derive(Default)]
pub(crate) struct Observations(BTreeMap<&'static str, Observed>);

struct Observed {
    check: &'static Check,
    passed: u64,
    total: u64,
    /// The address of the first miss, where that is not the node being checked, and what is wrong with it.
    miss: Option<(String, String)>,
}

impl Observations {
    fn of(&mut self, check: &'static Check) -> &mut Observed {
        self.0.entry(check.id).or_insert(Observed { check, passed: 0, total: 0, miss: None })
    }

    pub fn observe(&mut self, check: &'static Check, holds: bool, miss: impl FnOnce() -> String) {
        let observed = self.of(check);
        observed.passed += u64::from(holds);
        observed.total += 1;
        if !holds && observed.miss.is_none() {
            observed.miss = Some((String::new(), miss()));
        }
    }

    /// Adds those of the node at `address`.
    pub(super) fn merge(&mut self, other: &Self, address: &str) {
        for theirs in other.0.values() {
            let ours = self.of(theirs.check);
            ours.passed += theirs.passed;
            ours.total += theirs.total;
            ours.miss =
                ours.miss.take().or_else(|| Some((address.to_owned(), theirs.miss.as_ref()?.1.clone())));
        }
    }

    pub fn settle(self, audit: &mut Audit) {
        for Observed { check, passed, total, miss } in self.0.into_values() {
            audit.tally(check, passed, total);
            let Some((address, mut message)) = miss else { continue };
            if total - passed > 1 {
                message += &format!(
                    "; {} of {} break this habit",
                    text::grouped(total - passed),
                    text::grouped(total)
                );
            }
            audit.report_on(&address, check.missed(message));
        }
    }
}

/// Declares each habit as a `static`, and all of them as `CHECKS`.
macro_rules! habits {
    ($($name:ident $id:literal $statement:literal;)*) => {
        $(static $name: discdig_core::Check = discdig_core::Check::habit($id, $statement);)*
        pub const CHECKS: &[&discdig_core::Check] = &[$(&$name),*];
    };
}
use habits;
