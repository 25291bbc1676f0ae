//! Compressed data, decoded block by block through a bounded cache.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Source;
use crate::memo::lock;
use crate::{Error, Result, limits};

/// How many decoded bytes one source keeps, though never fewer than [`FEWEST_BLOCKS`].
const CACHE_BYTES: u64 = 16 << 20;
const FEWEST_BLOCKS: usize = 2;

/// Makes bytes in blocks of one size that decode independently. The engine decodes them in parallel.
pub trait Decoder: Send + Sync {
    /// The length of the whole output.
    fn size(&self) -> u64;

    /// The length of every block but the last.
    fn block_size(&self) -> u64;

    /// Decodes block `index`, which has `len` bytes. It must not use the thread pool itself.
    fn decode(&self, index: u64, len: usize) -> Result<Vec<u8>>;

    /// At least the first `len` bytes, where that is much quicker than the first block. Recognition uses it.
    fn decode_head(&self, _len: usize) -> Option<Result<Vec<u8>>> {
        None
    }
}

pub(super) struct Whole<F> {
    pub size: u64,
    pub decode: F,
}

impl<F: Fn() -> Result<Vec<u8>> + Send + Sync> Decoder for Whole<F> {
    fn size(&self) -> u64 {
        self.size
    }

    fn block_size(&self) -> u64 {
        self.size
    }

    fn decode(&self, _index: u64, _len: usize) -> Result<Vec<u8>> {
        (self.decode)()
    }
}

type Block = Arc<OnceLock<Result<Vec<u8>>>>;

#[derive(Default)]
struct Kept {
    blocks: FxHashMap<u64, Block>,
    oldest_first: VecDeque<u64>,
}

pub(super) struct Cache<D> {
    decoder: D,
    block_size: u64,
    kept: Mutex<Kept>,
}

thread_local! {
    /// Others wait for the block that this thread is decoding, so it must not wait for the pool in turn.
    static DECODING: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work`, which other threads may be waiting for, without letting its reads use the thread pool.
pub fn without_pool<T>(work: impl FnOnce() -> T) -> T {
    let was_decoding = DECODING.replace(true);
    let result = work();
    DECODING.set(was_decoding);
    result
}

impl<D: Decoder> Cache<D> {
    pub fn new(decoder: D) -> Self {
        Self { block_size: decoder.block_size().max(1), decoder, kept: Mutex::default() }
    }

    fn block(&self, index: u64) -> Block {
        let mut kept = lock(&self.kept);
        if let Some(block) = kept.blocks.get(&index) {
            return block.clone();
        }
        if kept.blocks.len() >= FEWEST_BLOCKS.max((CACHE_BYTES / self.block_size) as usize)
            && let Some(oldest) = kept.oldest_first.pop_front()
        {
            kept.blocks.remove(&oldest);
        }
        kept.oldest_first.push_back(index);
        kept.blocks.entry(index).or_default().clone()
    }

    fn decode(&self, index: u64) -> Result<Vec<u8>> {
        let start = index * self.block_size;
        let len = self.block_size.min(self.size() - start);
        let len = limits::within("the size of one compressed block", len, limits::IN_MEMORY)?;
        match without_pool(|| self.decoder.decode(index, len))? {
            bytes if bytes.len() == len => Ok(bytes),
            bytes => Err(Error::damaged(
                start,
                format!("{} bytes were unpacked, not the {len} declared", bytes.len()),
            )),
        }
    }

    /// Fills a `buffer` that lies within one block.
    fn copy(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let index = offset / self.block_size;
        let block = self.block(index);
        let bytes = block.get_or_init(|| self.decode(index)).as_ref().map_err(Error::clone)?;
        buffer.copy_from_slice(&bytes[(offset % self.block_size) as usize..][..buffer.len()]);
        Ok(())
    }
}

impl<D: Decoder> Source for Cache<D> {
    fn size(&self) -> u64 {
        self.decoder.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let in_first = self.block_size - offset % self.block_size;
        if buffer.len() as u64 <= in_first {
            return self.copy(offset, buffer);
        }
        let (first, rest) = buffer.split_at_mut(in_first as usize);
        let later = rest.chunks_mut(self.block_size as usize).zip(0..);
        let later = later.map(|(piece, step)| (offset + in_first + step * self.block_size, piece));
        let pieces: Vec<_> = std::iter::once((offset, first)).chain(later).collect();
        if DECODING.get() || pieces.len() == 2 {
            return pieces.into_iter().try_for_each(|(offset, piece)| self.copy(offset, piece));
        }
        // Collected first, so that the error is the earliest one whatever the number of threads.
        let results: Vec<_> =
            pieces.into_par_iter().map(|(offset, piece)| self.copy(offset, piece)).collect();
        results.into_iter().collect()
    }

    fn read_head(&self, buffer: &mut [u8]) -> Result<()> {
        match self.decoder.decode_head(buffer.len()).transpose()? {
            Some(head) if head.len() >= buffer.len() => head.read_at(0, buffer),
            _ => self.read_at(0, buffer),
        }
    }
}
