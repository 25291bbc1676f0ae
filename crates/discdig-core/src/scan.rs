//! Readings of a whole disc that share its one sweep.

use std::any::TypeId;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use crate::memo::lock;
use crate::{Data, Node, Result};

/// Reads a node's content piece by piece, in parallel. [`Node::scan`] gives the results.
///
/// The results are kept with the node under the scan's type, so one type must mean one reading.
pub trait Scan: Send + Sync + 'static {
    /// What one piece gives.
    type Part: Send + Sync + 'static;

    /// The ranges to read; by default all of `content`, a stride at a time.
    fn pieces(&self, content: &Data) -> Vec<Range<u64>> {
        content.strides().collect()
    }

    /// Reads one piece. It may look a little past the piece's ends, for what straddles them.
    fn read(&self, content: &Data, piece: Range<u64>) -> Self::Part;
}

/// The results of a scan, in the order of its pieces.
pub struct Scanned<S: Scan>(Vec<S::Part>);

impl<S: Scan> std::ops::Deref for Scanned<S> {
    type Target = [S::Part];

    fn deref(&self) -> &[S::Part] {
        &self.0
    }
}

impl Node {
    /// The results of `scan`: those of the sweep if it was [planned](crate::Layer::plan), else read now.
    pub fn scan<S: Scan>(&self, scan: S) -> Result<Arc<Scanned<S>>> {
        self.memos().get_once(|| {
            let content = self.content()?;
            Ok(Scanned(
                scan.pieces(&content).into_par_iter().map(|piece| scan.read(&content, piece)).collect(),
            ))
        })
    }
}

/// What will be asked of a disc after its sweep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    /// Its checks.
    Verify,
    /// Its checks, its facts and its reported views.
    Report,
}

/// Takes bytes of a carrier's [`Dump`](crate::Dump), in order: the position of the track, the offset in it and
/// the bytes. A pass offers what it had to decode anyway, and the rest is read afterwards.
pub type Tap = Arc<dyn Fn(usize, u64, &[u8]) + Send + Sync>;

/// The scans that a sweep will feed.
pub struct Plan {
    /// What will be asked of the disc.
    pub purpose: Purpose,
    /// Set by a job that hashes the tracks.
    pub tap: Option<Tap>,
    node: Node,
    pub(crate) scans: Vec<(TypeId, Box<dyn Planned>)>,
}

impl Plan {
    pub(crate) fn new(node: &Node, purpose: Purpose) -> Self {
        Self { purpose, tap: None, node: node.clone(), scans: Vec::new() }
    }

    /// Adds a scan, unless it is planned or done already.
    pub fn add<S: Scan>(&mut self, scan: S) {
        let is_known = self.node.memos().has::<Scanned<S>>()
            || self.scans.iter().any(|(id, _)| *id == TypeId::of::<S>());
        if !is_known && let Ok(content) = self.node.content() {
            let pieces = scan.pieces(&content);
            let parts = pieces.iter().map(|_| Mutex::default()).collect();
            self.scans.push((TypeId::of::<S>(), Box::new(Pending { scan, content, pieces, parts })));
        }
    }
}

pub(crate) trait Planned: Send + Sync {
    fn pieces(&self) -> &[Range<u64>];
    fn read(&self, index: usize);
    fn finish(self: Box<Self>, node: &Node);
}

struct Pending<S: Scan> {
    scan: S,
    content: Data,
    pieces: Vec<Range<u64>>,
    parts: Vec<Mutex<Option<S::Part>>>,
}

impl<S: Scan> Planned for Pending<S> {
    fn pieces(&self) -> &[Range<u64>] {
        &self.pieces
    }

    fn read(&self, index: usize) {
        let part = self.scan.read(&self.content, self.pieces[index].clone());
        *lock(&self.parts[index]) = Some(part);
    }

    fn finish(self: Box<Self>, node: &Node) {
        if let Some(parts) = self.parts.iter().map(|part| lock(part).take()).collect() {
            node.memos().set(Ok(Scanned::<S>(parts)));
        }
    }
}
