//! A chain: the pieces `XENOSAGA.n0`, `.n1` and so on, read as one run of sectors.

use std::ops::Range;

use discdig_core::{Child, Data, Result};
use discdig_disc::iso9660::{Iso9660, SECTOR};

use super::toc::{Entry, Toc};

/// Repeated over every unused byte of a chain, in phase with the sector.
pub const FILLER: &[u8; 32] = b"MONOLITHSOFT Xenosaga Episode.1\0";
/// A table's length is one byte of sectors.
const LONGEST_TOC: u64 = 255 * SECTOR;

/// One of the files that a chain is cut into.
pub struct Piece {
    pub name: String,
    /// Its bytes on the disc.
    pub extent: Range<u64>,
}

impl Piece {
    fn len(&self) -> u64 {
        self.extent.end - self.extent.start
    }
}

pub struct Chain {
    /// `chain0`.
    pub name: String,
    /// The table of contents, then the data.
    pub pieces: Vec<Piece>,
    pub toc: Toc,
    /// Whether the table ends in this game's filler or, as after a patch, in zeros.
    pub is_signed: bool,
}

/// The pieces of chain `number`, up to the first name that is missing.
pub fn pieces(iso: &Iso9660, number: u32) -> Vec<Piece> {
    let piece = |index| {
        let name = format!("XENOSAGA.{number}{index}");
        let entry = iso.root().iter().find(|entry| entry.name().eq_ignore_ascii_case(&name))?;
        let [extent] = entry.file_extents()? else { return None };
        Some(Piece { name: entry.name().to_owned(), extent: extent.clone() })
    };
    (0..10).map_while(piece).collect()
}

impl Chain {
    /// `None` if the first piece is not a table of contents of its own length.
    pub fn read(disc: &Data, number: u32, pieces: Vec<Piece>) -> Result<Option<Self>> {
        let Some(first) = pieces.first().filter(|first| first.len() <= LONGEST_TOC) else { return Ok(None) };
        let bytes = disc.read(first.extent.start, first.len())?;
        if bytes.first().is_none_or(|&sectors| u64::from(sectors) * SECTOR != first.len()) {
            return Ok(None);
        }
        let toc = Toc::read(&bytes);
        let unused = bytes.get(toc.len as usize..).unwrap_or_default();
        let is_zeroed =
            toc.damage.is_none() && !toc.entries.is_empty() && unused.iter().all(|&byte| byte == 0);
        let is_signed = is_zeroed || bytes.ends_with(FILLER);
        Ok(Some(Self { name: format!("chain{number}"), toc, pieces, is_signed }))
    }

    /// The offset of its first byte on the disc.
    pub fn start(&self) -> u64 {
        self.pieces[0].extent.start
    }

    /// The length of all its pieces.
    pub fn len(&self) -> u64 {
        self.pieces.iter().map(Piece::len).sum()
    }

    /// The piece that holds the first byte of `entry`, and the offset there.
    pub fn piece_of(&self, entry: &Entry) -> Option<(&Piece, u64)> {
        let mut offset = u64::from(entry.sector) * SECTOR;
        self.pieces.iter().find_map(|piece| match offset.checked_sub(piece.len()) {
            Some(rest) => {
                offset = rest;
                None
            }
            None => Some((piece, offset)),
        })
    }

    /// Whether a patch has put `entry` past the end of the pieces.
    pub fn is_beyond(&self, entry: &Entry) -> bool {
        u64::from(entry.sector) * SECTOR + u64::from(entry.size) > self.len()
    }

    /// Where `entry` lies on the disc: in one range, unless a rebuilt image has parted the pieces.
    pub fn extents(&self, entry: &Entry) -> Vec<Range<u64>> {
        let (mut skip, mut left) = (u64::from(entry.sector) * SECTOR, u64::from(entry.size));
        if self.is_beyond(entry) {
            // The game counts from the first piece and never looks at the others.
            let start = self.start() + skip;
            return std::iter::once(start..start + left).collect();
        }
        let mut extents: Vec<Range<u64>> = Vec::new();
        for piece in &self.pieces {
            let start = piece.extent.start + skip.min(piece.len());
            let len = left.min(piece.extent.end - start);
            (skip, left) = (skip.saturating_sub(piece.len()), left - len);
            match extents.last_mut() {
                Some(last) if last.end == start => last.end += len,
                _ if len > 0 => extents.push(start..start + len),
                _ => {}
            }
        }
        extents
    }

    /// As much of the stored bytes of `entry` as the image has.
    pub fn data(&self, disc: &Data, entry: &Entry) -> Data {
        Data::joined(
            self.extents(entry).iter().map(|extent| disc.clamped(extent.start, extent.end - extent.start)),
        )
    }

    /// Its folders and files.
    pub fn children(&self, disc: &Data) -> Vec<Child> {
        super::folders::nest(self.toc.entries.iter().map(|entry| {
            let (folder, name) = entry.path.rsplit_once('/').unwrap_or(("", &entry.path));
            let mut child = Child::file(name, self.data(disc, entry));
            child.sectors.extend(self.extents(entry).first().map(|extent| extent.start / SECTOR));
            (folder, child)
        }))
    }
}
