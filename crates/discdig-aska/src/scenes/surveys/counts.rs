//! How often each of some things occurs.

use std::cmp::Reverse;
use std::fmt::Display;
use std::hash::Hash;

use rustc_hash::FxHashMap;

pub(super) struct Counts<T>(FxHashMap<T, u64>);

impl<T> Default for Counts<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T: Clone + Hash + Ord> Counts<T> {
    pub fn add(&mut self, thing: T) {
        *self.0.entry(thing).or_default() += 1;
    }

    pub fn absorb(&mut self, other: &Self) {
        other.0.iter().for_each(|(thing, count)| *self.0.entry(thing.clone()).or_default() += count);
    }

    pub fn total(&self) -> u64 {
        self.0.values().sum()
    }

    /// The things, in no order.
    pub fn things(&self) -> impl ExactSizeIterator<Item = &T> {
        self.0.keys()
    }

    /// The things with their counts, the commonest first.
    pub fn ranked(&self) -> Vec<(&T, u64)> {
        let mut ranked: Vec<_> = self.0.iter().map(|(thing, &count)| (thing, count)).collect();
        ranked.sort_unstable_by_key(|&(thing, count)| (Reverse(count), thing));
        ranked
    }

    /// The `most` commonest, as `0010 (42), 0007 (3)`.
    pub fn commonest(&self, most: usize) -> String
    where
        T: Display,
    {
        let each = self.ranked().into_iter().take(most).map(|(thing, count)| format!("{thing} ({count})"));
        each.collect::<Vec<_>>().join(", ")
    }
}
