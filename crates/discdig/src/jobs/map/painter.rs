//! Ranges painted over one another, so that each position ends with exactly one value.

use std::collections::BTreeMap;
use std::ops::Range;

/// A value for each position below a length.
pub struct Painter<T> {
    /// Each value holds from its key to the next.
    starts: BTreeMap<u64, T>,
    len: u64,
}

impl<T: Copy + PartialEq> Painter<T> {
    pub fn new(len: u64, ground: T) -> Self {
        Self { starts: BTreeMap::from([(0, ground)]), len }
    }

    pub fn paint(&mut self, range: Range<u64>, value: T) {
        let (start, end) = (range.start, range.end.min(self.len));
        if start >= end {
            return;
        }
        if let Some((_, &after)) = self.starts.range(..=end).next_back() {
            self.starts.insert(end, after);
        }
        self.starts.extract_if(start..end, |_, _| true).for_each(drop);
        self.starts.insert(start, value);
    }

    /// The runs of one value, in order.
    pub fn runs(&self) -> Vec<(Range<u64>, T)> {
        let mut runs: Vec<(Range<u64>, T)> = Vec::new();
        for (&start, &value) in self.starts.range(..self.len) {
            match runs.last_mut() {
                Some((_, last)) if *last == value => continue,
                Some((range, _)) => range.end = start,
                None => {}
            }
            runs.push((start..self.len, value));
        }
        runs
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Painter;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn agrees_with_painting_each_position(strokes in prop::collection::vec((0..40u64, 0..40u64, 0..3u8), 0..12)) {
            let (mut painter, mut plain) = (Painter::new(32, 0), vec![0; 32]);
            for (start, end, value) in strokes {
                painter.paint(start..end, value);
                (start..end.min(32)).for_each(|position| plain[position as usize] = value);
            }
            let spread: Vec<_> = painter.runs().into_iter().flat_map(|(range, value)| range.map(move |_| value)).collect();
            prop_assert_eq!(spread, plain);
        }
    }
}
