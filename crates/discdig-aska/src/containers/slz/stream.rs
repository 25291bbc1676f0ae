//! A packed payload as chunks that decode alone, and only when they are read.

use std::io::Read;
use std::ops::Range;
use std::sync::OnceLock;

use discdig_core::data::Decoder;
use discdig_core::{Data, Error, ErrorKind, Finding, Reporter, Result, limits};

use crate::codecs::{Unpacked, lz77, lzx};

/// Enough packed bytes for the head of any stream, even one that must read a whole Zstandard block.
const HEAD_INPUT: u64 = 0x2_1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Codec {
    Lz77(lz77::Dialect),
    Lzx(lzx::Window),
    Deflate,
    Zstandard,
}

/// How the chunks are told apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Framing {
    Whole,
    /// A big-endian u32 before each.
    LongSizes,
    /// A little-endian u16 before each.
    ShortSizes,
    /// Big-endian u16s in a table before them all. This layout is inferred.
    Table,
}

#[derive(Clone, Debug)]
pub(super) struct Shape {
    pub codec: Codec,
    pub framing: Framing,
    pub packed: Range<u64>,
    pub size: u64,
    pub chunk_size: u64,
}

#[derive(Clone)]
struct Chunk {
    packed: Range<u64>,
    is_raw: bool,
}

struct Stream {
    /// The block, from its header to the end of its payload.
    data: Data,
    shape: Shape,
    reporter: Reporter,
    /// The chunks, up to the first that cannot be found.
    chunks: OnceLock<Vec<Result<Chunk>>>,
}

impl Codec {
    pub fn name(self) -> &'static str {
        match self {
            Self::Lz77(_) => "lz77",
            Self::Lzx(_) => "lzx",
            Self::Deflate => "deflate",
            Self::Zstandard => "zstandard",
        }
    }

    fn unpack(self, packed: &[u8], size: usize, wanted: usize) -> Result<Unpacked> {
        let read = |decoder: &mut dyn Read| {
            let mut bytes = vec![0; wanted];
            decoder.read_exact(&mut bytes).map(|()| Unpacked::from(bytes))
        };
        let result = match self {
            Self::Lz77(dialect) => return lz77::unpack(dialect, packed, size, wanted),
            Self::Lzx(window) => return lzx::unpack(window, packed, size, wanted),
            // Some titles keep the zlib header, and nothing says which.
            Self::Deflate => read(&mut flate2::bufread::ZlibDecoder::new(packed))
                .or_else(|_| read(&mut flate2::bufread::DeflateDecoder::new(packed))),
            Self::Zstandard => zstd::Decoder::with_buffer(packed).and_then(|mut decoder| read(&mut decoder)),
        };
        result.map_err(|error| {
            Error::damaged(0, format!("the {} data cannot be unpacked: {error}", self.name()))
        })
    }
}

impl Shape {
    pub fn chunk_count(&self) -> u64 {
        self.size.div_ceil(self.chunk_size.max(1))
    }

    /// The output of the block `data`. Nothing is read yet.
    pub fn output(self, data: &Data, reporter: Reporter) -> Result<Data> {
        let data = data.clamped(0, self.packed.end);
        let most = data.len().saturating_mul(limits::EXPANSION).saturating_add(limits::FREE_EXPANSION);
        limits::within("the unpacked size", self.size, most)?;
        if self.size > 0 && (self.chunk_size == 0 || self.chunk_count() > data.len()) {
            let cause = format!("{} bytes cannot be in chunks of {} here", self.size, self.chunk_size);
            return Err(Error::damaged(self.packed.start, cause));
        }
        Ok(Data::decoded(Stream { data, shape: self, reporter, chunks: OnceLock::new() }))
    }
}

impl Stream {
    fn output_len(&self, index: u64) -> u64 {
        self.shape.chunk_size.min(self.shape.size - index * self.shape.chunk_size)
    }

    /// Chunk `index`, given where the one before it ends.
    fn chunk(&self, index: u64, after: u64) -> Result<Chunk> {
        let short = |start: u64, stated: u16| match (u64::from(stated), self.output_len(index)) {
            (stated, len) if stated == 0 || stated == len => {
                Chunk { packed: start..start + len, is_raw: true }
            }
            (stated, _) => Chunk { packed: start..start + stated, is_raw: false },
        };
        let long = |offset| self.data.array(offset).map(|word| u64::from(u32::from_be_bytes(word)));
        Ok(match self.shape.framing {
            Framing::Whole => Chunk { packed: self.shape.packed.clone(), is_raw: false },
            Framing::LongSizes => Chunk { packed: after + 4..after + 4 + long(after)?, is_raw: false },
            Framing::ShortSizes => short(after + 2, u16::from_le_bytes(self.data.array(after)?)),
            Framing::Table => {
                let table = self.shape.packed.start;
                let start = if index == 0 { table + long(table)? } else { after };
                short(start, u16::from_be_bytes(self.data.array(table + 4 + 2 * index)?))
            }
        })
    }

    fn find_chunks(&self) -> Vec<Result<Chunk>> {
        let (mut chunks, mut after) = (Vec::new(), self.shape.packed.start);
        for index in 0..self.shape.chunk_count() {
            chunks.push(self.chunk(index, after));
            let Some(Ok(chunk)) = chunks.last() else { return chunks };
            after = chunk.packed.end;
        }
        if self.data.len().saturating_sub(after) >= 16 {
            self.note("packed bytes are left after the last chunk", after);
        }
        chunks
    }

    fn note(&self, oddity: &str, offset: u64) {
        self.reporter.report(Finding::note("slz.unusual", oddity).at(offset));
    }

    /// The first `wanted` of a chunk's `size` bytes, from at most `input` of its packed bytes.
    fn unpack(&self, chunk: &Chunk, size: usize, wanted: usize, input: u64) -> Result<Vec<u8>> {
        let Range { start, end } = chunk.packed;
        if chunk.is_raw {
            return Ok(self.data.read(start, wanted as u64)?.into_owned());
        }
        let packed = self.data.read_up_to(start, input.min(end - start))?;
        let unpacked =
            self.shape.codec.unpack(&packed, size, wanted).map_err(|error| error.shifted(start))?;
        unpacked.oddity.inspect(|oddity| self.note(oddity, start));
        Ok(unpacked.bytes)
    }

    /// Where the layout is only inferred, a failure may well be ours.
    fn blame(&self, error: Error) -> Error {
        match error.kind() {
            ErrorKind::Damaged(_) | ErrorKind::Truncated { .. } if self.shape.framing == Framing::Table => {
                Error::unsupported(format!("the inferred PlayStation 3 chunk table does not fit: {error}"))
            }
            _ => error,
        }
    }
}

impl Decoder for Stream {
    fn size(&self) -> u64 {
        self.shape.size
    }

    fn block_size(&self) -> u64 {
        self.shape.chunk_size
    }

    fn decode(&self, index: u64, len: usize) -> Result<Vec<u8>> {
        let chunks = self.chunks.get_or_init(|| self.find_chunks());
        let chunk = chunks[(index as usize).min(chunks.len() - 1)].clone();
        chunk.and_then(|chunk| self.unpack(&chunk, len, len, u64::MAX)).map_err(|error| self.blame(error))
    }

    fn decode_head(&self, wanted: usize) -> Option<Result<Vec<u8>>> {
        let size = usize::try_from(self.output_len(0)).ok().filter(|&size| size > wanted)?;
        let first = self.chunk(0, self.shape.packed.start).ok()?;
        let input = match self.shape.codec {
            Codec::Lzx(_) => self.data.array(first.packed.start).and_then(lzx::frame_len).ok()? as u64,
            _ => HEAD_INPUT,
        };
        // On a failure the whole chunk is tried, which gives the true cause.
        self.unpack(&first, size, wanted, input).ok().map(Ok)
    }
}
