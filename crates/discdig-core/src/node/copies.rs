//! A node's stored bytes, with other copies standing in where the first cannot be read.

use std::ops::Range;

use super::{Node, Reporter};
use crate::data::Source;
use crate::{Body, Data, Error, Finding, Result};

impl Node {
    pub(super) fn stored(&self) -> Result<Data> {
        let first = match &self.entry().body {
            Body::Bytes(data) => data.clone(),
            Body::Deferred(_, open) => open().map_err(|error| error.in_path(self.address()))?,
            Body::Folder(_) => return Err(Error::usage("a folder has no bytes").in_path(self.address())),
        };
        let copies = self.entry().copies.iter().enumerate().filter_map(|(number, copy)| match copy {
            Body::Bytes(data) => Some((number, data.clone())),
            _ => None,
        });
        let copies: Vec<_> = copies.collect();
        Ok(if copies.len() < 2 {
            first
        } else {
            Data::new(Redundant { first, copies, reporter: self.reporter() })
        })
    }
}

struct Redundant {
    first: Data,
    copies: Vec<(usize, Data)>,
    reporter: Reporter,
}

impl Source for Redundant {
    fn size(&self) -> u64 {
        self.first.len()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let len = buffer.len() as u64;
        let is_doubtful = |copy: &Data| copy.clamped(offset, len).is_doubtful();
        let cause = match self.first.read_into(offset, buffer) {
            Ok(()) if !is_doubtful(&self.first) => return Ok(()),
            Ok(()) => "is spoilt".to_owned(),
            Err(error) => format!("cannot be read: {}", error.kind()),
        };
        let sound =
            self.copies.iter().find(|(_, copy)| copy.read_into(offset, buffer).is_ok() && !is_doubtful(copy));
        let Some((number, _)) = sound else { return self.first.read_into(offset, buffer) };
        let message = format!("copy {number} was used where the first {cause}");
        self.reporter.report(Finding::damage("file.other-copy", message));
        Ok(())
    }

    fn backing(&self, range: Range<u64>) -> Vec<Data> {
        vec![self.first.clamped(range.start, range.end - range.start)]
    }
}
