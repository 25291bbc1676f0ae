//! A Cinepak encoder for flat-coloured pictures.
//!
//! Each strip's codebooks only ever gain entries, by sparse updates. A decoder that forgets them between
//! frames, even at a key frame, or shares them between strips, shows the wrong picture.

use std::collections::HashMap;

/// Red, green and blue.
pub type Rgb = [u8; 3];

/// Four luma values, then U and V.
type Entry = [u8; 6];

/// Turns a standard frame into the 3DO's: a dummy element after the header, and a length that is 8 short.
pub fn for_3do(frame: &[u8]) -> Vec<u8> {
    let len = (frame.len() as u32 - 2).to_be_bytes();
    [&frame[..1], &len[1..], &frame[4..10], &[0xFE, 0, 0, 6, 0, 0], &frame[10..]].concat()
}

fn element(kind: u8, body: &[u8]) -> Vec<u8> {
    [&(u32::from(kind) << 24 | (body.len() as u32 + 4)).to_be_bytes(), body].concat()
}

fn entry(pixels: [Rgb; 4]) -> Entry {
    let luma =
        pixels.map(|[red, green, blue]| (2 * i32::from(red) + 4 * i32::from(green) + i32::from(blue)) / 7);
    let chroma = |channel: usize| (0..4).map(|at| i32::from(pixels[at][channel]) - luma[at]).sum::<i32>() / 8;
    [luma[0], luma[1], luma[2], luma[3], chroma(2), chroma(0)].map(|value| value as u8)
}

#[derive(Clone, Default)]
struct Codebook {
    entries: Vec<Entry>,
    indexes: HashMap<Entry, u8>,
    sent: usize,
}

impl Codebook {
    /// The entry's index, or the nearest one's when the book is full.
    fn index(&mut self, entry: Entry) -> u8 {
        *self.indexes.entry(entry).or_insert_with(|| {
            if self.entries.len() < 256 {
                self.entries.push(entry);
            }
            let value = |entry: &Entry, at: usize| {
                if at < 4 { i32::from(entry[at]) } else { 3 * i32::from(entry[at] as i8) }
            };
            let distance =
                |other| (0..6).map(|at| (value(other, at) - value(&entry, at)).pow(2)).sum::<i32>();
            (0..=255)
                .zip(&self.entries)
                .min_by_key(|(_, other)| distance(other))
                .map_or(0, |(index, _)| index)
        })
    }

    /// The element that sends what is new: the whole-book `kind` at first, and the sparse one after.
    fn update(&mut self, kind: u8) -> Vec<u8> {
        let new = std::mem::replace(&mut self.sent, self.entries.len())..self.entries.len();
        if new.start == 0 {
            return element(kind, self.entries.as_flattened());
        }
        let mut body = Vec::new();
        for first in (0..new.end).step_by(32) {
            let group = (first..first + 32).filter(|index| new.contains(index));
            body.extend(group.clone().fold(0u32, |mask, index| mask | 1 << (31 - index % 32)).to_be_bytes());
            body.extend(group.flat_map(|index| self.entries[index]));
        }
        element(kind | 1, &body)
    }
}

/// Flag words, mixed in with the indexes.
#[derive(Default)]
struct Vectors {
    bytes: Vec<u8>,
    word_at: usize,
    flags: usize,
}

impl Vectors {
    fn flag(&mut self, is_set: bool) {
        if self.flags.is_multiple_of(32) {
            self.word_at = self.bytes.len();
            self.bytes.extend([0; 4]);
        }
        self.bytes[self.word_at + self.flags % 32 / 8] |= u8::from(is_set) << (7 - self.flags % 8);
        self.flags += 1;
    }
}

/// Encodes the pictures of one film in turn.
pub struct Encoder {
    width: usize,
    height: usize,
    /// The V1 and V4 codebooks of each strip.
    strips: Vec<[Codebook; 2]>,
    last: Vec<Rgb>,
}

impl Encoder {
    /// An encoder for pictures of any size, cut into so many `strips`.
    pub fn new(width: usize, height: usize, strips: usize) -> Self {
        Self { width, height, strips: vec![Default::default(); strips], last: Vec::new() }
    }

    /// A standard frame. A key frame paints every block; the first must be one.
    pub fn encode(&mut self, picture: &[Rgb], is_key: bool) -> Vec<u8> {
        let (rows, count) = (self.height.div_ceil(4), self.strips.len());
        let strip =
            |index| self.strip(picture, is_key, index, rows * index / count..rows * (index + 1) / count);
        let strips: Vec<u8> = (0..count).flat_map(strip).collect();
        self.last = picture.to_vec();
        let fields = [self.width, self.height, count].map(|field| (field as u16).to_be_bytes());
        // Flag 1: the strips keep their own codebooks.
        element(1, &[fields.as_flattened(), &strips].concat())
    }

    fn strip(
        &mut self,
        picture: &[Rgb],
        is_key: bool,
        index: usize,
        rows: std::ops::Range<usize>,
    ) -> Vec<u8> {
        let (width, height, [v1, v4]) = (self.width, self.height, &mut self.strips[index]);
        let quarters = |picture: &[Rgb], left: usize, top: usize| -> [[Rgb; 4]; 4] {
            let pixel = |x: usize, y: usize| picture[y.min(height - 1) * width + x.min(width - 1)];
            let corners = [(0, 0), (1, 0), (0, 1), (1, 1)];
            corners
                .map(|(across, down)| corners.map(|(x, y)| pixel(left + across * 2 + x, top + down * 2 + y)))
        };
        let mut vectors = Vectors::default();
        for (left, top) in rows.clone().flat_map(|row| (0..width).step_by(4).map(move |left| (left, row * 4)))
        {
            let block = quarters(picture, left, top);
            if !is_key {
                let changes = block != quarters(&self.last, left, top);
                vectors.flag(changes);
                if !changes {
                    continue;
                }
            }
            let entries = block.map(entry);
            let is_coarse =
                entries.iter().all(|entry| entry[..4] == [entry[0]; 4] && entry[4..] == entries[0][4..]);
            vectors.flag(!is_coarse);
            if is_coarse {
                vectors.bytes.push(v1.index(entry(block.map(|quarter| quarter[0]))));
            } else {
                vectors.bytes.extend(entries.map(|entry| v4.index(entry)));
            }
        }
        let rectangle = [0, 0, rows.len() * 4, width].map(|field| (field as u16).to_be_bytes()).concat();
        let inter = u8::from(!is_key);
        element(
            0x10 | inter,
            &[rectangle, v4.update(0x20), v1.update(0x22), element(0x30 | inter, &vectors.bytes)].concat(),
        )
    }
}
