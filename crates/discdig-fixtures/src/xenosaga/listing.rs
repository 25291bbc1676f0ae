//! Writes a disc of full size from a listing of the real one's tables of contents.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

use super::arx::arx_header;
use super::disc::{ChainFile, Disc};

const ARX_STREAM: usize = 0x88;

/// Writes `image` as a sparse file of 8.5 GB, and returns its chains.
///
/// `listing` has a heading, then chain, path, sector, size and packed (0 or 1) between tabs. A file holds the
/// bytes that `contents` gives for its chain and path if they have the listed size, and otherwise zeros.
pub fn write_listed_disc(
    listing: &Path,
    contents: impl Fn(usize, &str) -> Option<Vec<u8>>,
    image: &Path,
) -> io::Result<[Vec<ChainFile>; 3]> {
    let mut chains: [Vec<ChainFile>; 3] = Default::default();
    for line in fs::read_to_string(listing)?.lines().skip(1) {
        let cells: Vec<_> = line.split('\t').collect();
        let number = |column: usize| cells[column].parse::<usize>().map_err(io::Error::other);
        let (chain, path, size) = (number(0)?, cells[1].replace('\\', "/"), number(3)?);
        let bytes = match number(4)? {
            0 => contents(chain, &path).filter(|bytes| bytes.len() == size).unwrap_or_default(),
            _ => packed_zeros(size),
        };
        chains[chain].push(ChainFile { path, sector: Some(number(2)?), size, bytes });
    }
    let disc = Disc::new(chains);
    let (len, patches) = disc.patches();
    let mut file = File::create(image)?;
    file.set_len(len as u64)?;
    for (offset, bytes) in patches {
        file.seek(SeekFrom::Start(offset as u64))?;
        file.write_all(&bytes)?;
    }
    Ok(disc.chains)
}

/// The start of an ARX stream of `size` bytes whose other words are zero: literals, 32 to a control word.
fn packed_zeros(size: usize) -> Vec<u8> {
    let words = (size - ARX_STREAM) / 4;
    let literals = words - words.div_ceil(33);
    // A last control word with no literal would never be fetched, so it is given one table code.
    let needs_code = words % 33 == 1;
    let mut bytes = arx_header(4 * (literals + usize::from(needs_code)), size);
    if needs_code {
        bytes.resize(size - 1, 0);
        bytes.push(0x80);
    }
    bytes
}
