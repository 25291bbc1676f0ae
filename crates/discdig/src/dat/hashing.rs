//! Hashes the tracks of each disc that a walk meets, within its one sweep.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use discdig_core::walk::{Job, Step};
use discdig_core::{Audit, Data, Dump, Node, Plan, Result, Role, Scope, lock};
use serde::Serialize;
use sha1::Digest;

/// The hashes of one track, in hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Hashes {
    /// Its length.
    pub size: u64,
    /// Its CRC-32.
    pub crc32: String,
    /// Its MD5.
    pub md5: String,
    /// Its SHA-1.
    pub sha1: String,
}

struct Hasher {
    size: u64,
    crc32: crc_fast::Digest,
    md5: md5::Md5,
    sha1: sha1::Sha1,
}

impl Default for Hasher {
    fn default() -> Self {
        Self {
            size: 0,
            crc32: crc_fast::Digest::new(crc_fast::CrcAlgorithm::Crc32IsoHdlc),
            md5: md5::Md5::new(),
            sha1: sha1::Sha1::new(),
        }
    }
}

impl Hasher {
    fn update(&mut self, bytes: &[u8]) {
        self.size += bytes.len() as u64;
        self.crc32.update(bytes);
        self.md5.update(bytes);
        self.sha1.update(bytes);
    }

    /// Hashes what the sweep did not give. MD5 is slower than the rest together, so it has a thread to itself.
    fn finish(self, track: &Data) -> Result<Hashes> {
        let Self { size, mut crc32, mut md5, mut sha1 } = self;
        let rest = track.tail(size);
        let mut bytes = rest.read_up_to(0, 0)?;
        for stride in rest.strides().chain(Some(rest.len()..rest.len())) {
            let others = || {
                crc32.update(&bytes);
                sha1.update(&bytes);
                rest.read(stride.start, stride.end - stride.start)
            };
            bytes = rayon::join(|| md5.update(&bytes), others).1?;
        }
        Ok(Hashes {
            size: track.len(),
            crc32: format!("{:08x}", crc32.finalize()),
            md5: hex::encode(md5.finalize()),
            sha1: hex::encode(sha1.finalize()),
        })
    }
}

/// A disc's tracks, each `None` if it cannot be read, and which of its checks vouch for what.
pub struct Dumped {
    pub(super) path: String,
    pub(super) tracks: Vec<Option<Hashes>>,
    pub(super) container_intact: Option<bool>,
    pub(super) sectors_consistent: Option<bool>,
}

/// The job that hashes the tracks of each disc.
pub struct Dumping<'a>(pub &'a Scope);

/// The hashers of a disc's tracks, by position.
#[derive(Default)]
struct Tapped(Mutex<BTreeMap<usize, Hasher>>);

fn tapped(disc: &Node) -> Result<Arc<Tapped>> {
    disc.memo(|| Ok(Tapped::default()))
}

impl Job for Dumping<'_> {
    /// Whether the node is a root.
    type State = bool;
    type Output = Dumped;

    fn plan(&self, disc: &Node, plan: &mut Plan) {
        let Ok(tapped) = tapped(disc) else { return };
        plan.tap = Some(Arc::new(move |track, offset, bytes| {
            let mut hashers = lock(&tapped.0);
            Some(hashers.entry(track).or_default())
                .filter(|hasher| hasher.size == offset)
                .into_iter()
                .for_each(|hasher| hasher.update(bytes));
        }));
    }

    fn enter(&self, node: &Node, &is_root: &bool) -> Result<Step<bool, Dumped>> {
        let is_on_a_disc = node.ancestors().any(|outer| outer.is_disc());
        Ok(Step { output: None, descend: (is_root || !is_on_a_disc && node.holds_files()).then_some(false) })
    }

    fn leave(&self, node: &Node, _: &bool, swept: &Audit) -> Result<Option<Dumped>> {
        if node.holds_files() && !node.is_disc() {
            return Ok(None);
        }
        let dump = node.layers().iter().rev().find_map(|opened| opened.layer.dump());
        let Dump { tracks, sector_checks } =
            dump.unwrap_or_else(|| Dump { tracks: vec![node.data().cloned()], sector_checks: &[] });
        let mut hashers = std::mem::take(&mut *lock(&tapped(node)?.0));
        let hash = |(position, track): (usize, Result<Data>)| {
            node.salvage(track.and_then(|track| hashers.remove(&position).unwrap_or_default().finish(&track)))
        };
        let tracks = tracks.into_iter().enumerate().map(hash).collect::<Result<_>>()?;

        let mut audit = Audit::default();
        node.formats()
            .filter(|format| format.role == Role::Carrier)
            .try_for_each(|carrier| node.check(Some(carrier), &mut audit))?;
        audit.tallies.merge(&swept.tallies);
        let held = |of_sectors: bool| {
            let tallies = audit.tallies.iter().filter(|tally| {
                tally.total > 0 && sector_checks.iter().any(|check| check.id == tally.id) == of_sectors
            });
            tallies
                .map(|tally| tally.passed == tally.total || tally.miss != discdig_core::Severity::Damage)
                .reduce(|a, b| a && b)
        };
        let is_unopened =
            node.layers().is_empty() && node.failure().is_some_and(discdig_core::Error::is_damage);
        let container_intact = if is_unopened { Some(false) } else { held(false) };
        Ok(Some(Dumped {
            path: self.0.relative(node.address()).to_owned(),
            tracks,
            container_intact,
            sectors_consistent: held(true),
        }))
    }
}
