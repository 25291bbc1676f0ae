//! Headerless LZMA1 through liblzma, whose raw decoder no safe wrapper lets us reuse between hunks.
#![allow(unsafe_code)]

use std::{mem, ptr};

use liblzma_sys as sys;

/// A decoder that keeps its tables and dictionary from one stream to the next.
pub struct Lzma(Box<sys::lzma_stream>);

impl Default for Lzma {
    fn default() -> Self {
        // SAFETY: all zeros is `LZMA_STREAM_INIT`.
        Self(Box::new(unsafe { mem::zeroed() }))
    }
}

impl Lzma {
    /// Fills `output` from a stream with lc 3, lp 0 and pb 2. Returns whether that could be done.
    pub fn decode(&mut self, input: &[u8], output: &mut [u8]) -> bool {
        // SAFETY: the options are integers and pointers, for all of which zero is valid.
        let mut options: sys::lzma_options_lzma = unsafe { mem::zeroed() };
        (options.dict_size, options.lc, options.lp, options.pb) = (output.len().max(4096) as u32, 3, 0, 2);
        let filters = [
            sys::lzma_filter { id: sys::LZMA_FILTER_LZMA1, options: (&raw mut options).cast() },
            sys::lzma_filter { id: sys::LZMA_VLI_UNKNOWN, options: ptr::null_mut() },
        ];
        let stream = &mut *self.0;
        // SAFETY: the stream is new or was set up by this same call, and the filters end as liblzma demands.
        if unsafe { sys::lzma_raw_decoder(stream, filters.as_ptr()) } != sys::LZMA_OK {
            return false;
        }
        (stream.next_in, stream.avail_in) = (input.as_ptr(), input.len());
        (stream.next_out, stream.avail_out) = (output.as_mut_ptr(), output.len());
        // The stream has no end marker, so what the decoder makes of the bytes after the last is of no account.
        // SAFETY: both buffers outlive the call, and the pointers are set again before the next.
        unsafe { sys::lzma_code(stream, sys::LZMA_RUN) };
        stream.avail_out == 0
    }
}

impl Drop for Lzma {
    fn drop(&mut self) {
        // SAFETY: the stream is new or set up, and is not used again.
        unsafe { sys::lzma_end(&mut *self.0) }
    }
}
