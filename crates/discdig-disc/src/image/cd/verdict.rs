//! The results of testing sectors: counts, and runs of bad sectors as findings.

use std::ops::{Index, IndexMut, Range};

use discdig_core::text::grouped;
use discdig_core::{Audit, Check, Finding};

use super::Track;

/// How many runs of bad sectors are reported one by one.
const MOST_RUNS: usize = 10_000;

pub static CHECKS: [&Check; 5] = [
    &Check::rule("cd.sync", "a data sector begins with the sync pattern"),
    &Check::rule("cd.address", "a data sector's header holds its own address and mode"),
    &Check::rule("cd.edc", "a data sector matches its EDC"),
    &Check::rule("cd.ecc", "a data sector matches the P and Q parity that is stored with it"),
    &Check::rule("cd.reserved", "the eight reserved bytes of a Mode 1 sector are zero"),
];

/// One of [`CHECKS`].
#[derive(Clone, Copy)]
pub enum Test {
    Sync,
    Address,
    Edc,
    Ecc,
    Reserved,
}

/// What each test made of one sector; `None` where it gave no occasion for it.
#[derive(Clone, Copy, Default)]
pub struct Verdict {
    tests: [Option<bool>; CHECKS.len()],
    /// It holds user data beyond the 2,048 bytes that a file system is given.
    pub is_form_2: bool,
}

impl Verdict {
    pub fn calls_for_a_finding(&self) -> bool {
        self.is_form_2 || self.tests.contains(&Some(false))
    }

    pub fn is_spoilt(&self) -> bool {
        self[Test::Edc] == Some(false)
    }

    /// Whether its own codes show that the user data is whole and in its place.
    pub fn vouches(&self) -> bool {
        self[Test::Edc] == Some(true) && self[Test::Address] == Some(true) && self[Test::Sync] == Some(true)
    }
}

impl Index<Test> for Verdict {
    type Output = Option<bool>;

    fn index(&self, test: Test) -> &Option<bool> {
        &self.tests[test as usize]
    }
}

impl IndexMut<Test> for Verdict {
    fn index_mut(&mut self, test: Test) -> &mut Option<bool> {
        &mut self.tests[test as usize]
    }
}

/// Sectors of one track, with neighbours joined.
#[derive(Clone, Default)]
pub struct Runs(Vec<Range<u64>>);

impl Runs {
    pub fn add(&mut self, run: Range<u64>) {
        match self.0.last_mut() {
            Some(last) if last.end == run.start => last.end = run.end,
            _ => self.0.push(run),
        }
    }

    fn append(&mut self, mut other: Self) {
        self.0.append(&mut other.0);
    }

    /// A finding for each run. Those of the disc's `main` track are placed on the files that own them.
    fn findings(mut self, track: &Track, is_main: bool, finding: impl Fn(String) -> Finding) -> Vec<Finding> {
        self.0.sort_by_key(|run| run.start);
        let mut joined = Self::default();
        self.0.into_iter().for_each(|run| joined.add(run));
        let (listed, rest) = joined.0.split_at(joined.0.len().min(MOST_RUNS));
        let number = track.number;
        let placed = listed.iter().map(|run| {
            let (first, last) = (track.first_lba + run.start as i64, track.first_lba + run.end as i64 - 1);
            let finding = finding(match run.end - run.start {
                1 => format!("sector {first} of track {number}"),
                _ => format!("sectors {first} to {last} of track {number}"),
            });
            let range = track.user_range(run.clone());
            if is_main && !range.is_empty() { finding.in_content(range) } else { finding }
        });
        let unlisted: u64 = rest.iter().map(|run| run.end - run.start).sum();
        let summary =
            (unlisted > 0).then(|| finding(format!("{} more sectors of track {number}", grouped(unlisted))));
        placed.chain(summary).collect()
    }
}

/// The verdicts on some sectors of one track.
#[derive(Clone, Default)]
pub struct Verdicts {
    passed: [u64; CHECKS.len()],
    total: [u64; CHECKS.len()],
    missed: [Runs; CHECKS.len()],
    form_2: Runs,
    /// Sectors that could not be read at all.
    pub lost: Runs,
    /// Sectors whose sync and parity came from the CHD decoder.
    pub regenerated: u64,
}

impl Verdicts {
    pub fn add(&mut self, sector: u64, verdict: Verdict) {
        for (test, holds) in verdict.tests.into_iter().enumerate() {
            self.total[test] += u64::from(holds.is_some());
            self.passed[test] += u64::from(holds == Some(true));
            if holds == Some(false) {
                self.missed[test].add(sector..sector + 1);
            }
        }
        if verdict.is_form_2 {
            self.form_2.add(sector..sector + 1);
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (test, missed) in other.missed.into_iter().enumerate() {
            self.passed[test] += other.passed[test];
            self.total[test] += other.total[test];
            self.missed[test].append(missed);
        }
        self.form_2.append(other.form_2);
        self.lost.append(other.lost);
        self.regenerated += other.regenerated;
    }

    pub fn tally(&self, audit: &mut Audit) {
        for (test, check) in CHECKS.iter().enumerate() {
            audit.tally(check, self.passed[test], self.total[test]);
        }
    }

    pub fn findings(self, track: &Track, is_main: bool) -> Vec<Finding> {
        const MISSES: [&str; CHECKS.len()] = [
            "the sync pattern is missing",
            "the header holds another address or mode, so sectors may be lost or out of place",
            "the EDC does not match, so the data is not what was written",
            "the ECC does not match",
            "the reserved bytes are not zero",
        ];
        let mut findings = self.lost.findings(track, is_main, |sectors| {
            Finding::damage("cd.unreadable", format!("{sectors}: the image cannot be read here"))
        });
        for ((runs, check), miss) in self.missed.into_iter().zip(CHECKS).zip(MISSES) {
            findings
                .extend(runs.findings(track, is_main, |sectors| check.missed(format!("{sectors}: {miss}"))));
        }
        // Film and sound interleave the two forms, so one finding spans each stretch of them.
        let mut stretches = Runs::default();
        let mut runs = self.form_2.0;
        runs.sort_by_key(|run| run.start);
        for run in runs {
            let near = stretches.0.last().map(|last| last.end).filter(|end| end + 32 > run.start);
            stretches.add(near.unwrap_or(run.start)..run.end);
        }
        findings.extend(stretches.findings(track, is_main, |sectors| {
            let message = "Form 2 sectors here hold 2,324 bytes, of which a file is given the first 2,048";
            Finding::unsupported("cd.form-2", format!("{sectors}: {message}"))
        }));
        findings
    }
}
