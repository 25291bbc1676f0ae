//! The part of a disc that the sweep has decoded and its tasks have yet to read.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use crate::data::Source;
use crate::memo::lock;
use crate::{Data, Result};

/// A carrier's user data. Reads are served from the strides that are held, and else by the carrier.
pub(crate) struct Window {
    carrier: Data,
    /// By the offset of their ends.
    strides: Mutex<BTreeMap<u64, Arc<Vec<u8>>>>,
}

impl Window {
    pub fn new(carrier: Data) -> Self {
        Self { carrier, strides: Mutex::default() }
    }

    pub fn hold(&self, end: u64, bytes: Vec<u8>) {
        if !bytes.is_empty() && bytes.len() as u64 <= end {
            lock(&self.strides).insert(end, Arc::new(bytes));
        }
    }

    pub fn release_before(&self, offset: u64) {
        let mut strides = lock(&self.strides);
        while strides.first_key_value().is_some_and(|(&end, _)| end <= offset) {
            strides.pop_first();
        }
    }
}

impl Source for Window {
    fn size(&self) -> u64 {
        self.carrier.len()
    }

    fn read_at(&self, mut offset: u64, mut buffer: &mut [u8]) -> Result<()> {
        while !buffer.is_empty() {
            let next =
                lock(&self.strides).range(offset + 1..).next().map(|(&end, bytes)| (end, bytes.clone()));
            let Some((end, bytes)) = next else { return self.carrier.read_into(offset, buffer) };
            let start = end - bytes.len() as u64;
            let reach = if offset < start { start } else { end };
            let (now, later) = buffer.split_at_mut((reach - offset).min(buffer.len() as u64) as usize);
            match offset.checked_sub(start) {
                Some(within) => bytes.read_at(within, now)?,
                None => self.carrier.read_into(offset, now)?,
            }
            offset += now.len() as u64;
            buffer = later;
        }
        Ok(())
    }

    fn backing(&self, range: Range<u64>) -> Vec<Data> {
        vec![self.carrier.clamped(range.start, range.end - range.start)]
    }
}
