//! Sorts a stream's chunks into tracks, by tag and channel. Each new header begins a new track.

use std::collections::BTreeMap;

use discdig_core::{Data, Finding, ReadAt, Result, limits, text};

use super::chunks::{self, COMMON_LEN, Chunk, FILL, HEADER, Met, Tag};
use super::cinepak;

/// The payload of one chunk.
#[derive(Clone, Copy)]
pub struct Piece {
    pub offset: u64,
    pub len: u32,
    pub time: u32,
    pub subtype: Tag,
    /// In a Cinepak frame, the bytes that a standard one does not have.
    pub alignment: u8,
}

impl Piece {
    pub fn data(&self, stream: &Data) -> Data {
        stream.clamped(self.offset, self.len.into())
    }
}

#[derive(Clone, Copy)]
pub struct FilmHeader {
    pub codec: Tag,
    pub width: u32,
    pub height: u32,
    /// Meant as frames a second, but retail discs have twice that, or rubbish.
    pub scale: Option<u32>,
    pub frames: Option<u32>,
}

#[derive(Clone, Copy)]
pub struct SoundHeader {
    pub bits: u32,
    pub rate: u32,
    pub channels: u32,
    pub codec: Tag,
    pub count: u32,
}

#[derive(Clone, Copy)]
pub enum Header {
    Film(FilmHeader),
    Sound(SoundHeader),
    Animation {
        frames: Option<u32>,
    },
    /// A file that was cut into pieces.
    Joined {
        kind: Tag,
        len: u32,
    },
    /// Chunks that we cannot read, each kept from after its subtype.
    Other(Tag),
}

pub struct Track {
    pub header: Header,
    pub channel: u32,
    /// Where its first chunk is.
    pub offset: u64,
    /// How often the clock had started again when its last chunk came. Only tracks of one era play together.
    pub era: u32,
    pub pieces: Vec<Piece>,
}

impl Track {
    /// Its payloads end to end.
    pub fn data(&self, stream: &Data) -> Data {
        Data::joined(self.pieces.iter().map(|piece| piece.data(stream)))
    }

    /// The stamp of its first payload.
    pub fn start(&self) -> u32 {
        self.pieces.first().map_or(0, |piece| piece.time)
    }

    pub fn end_offset(&self) -> u64 {
        self.pieces.last().map_or(self.offset, |piece| piece.offset)
    }
}

/// What the stream header declares.
#[derive(Clone, Copy)]
pub struct StreamHeader {
    pub block_size: u32,
    /// A bit for each sound channel that is on at the start.
    pub enabled_sound: u32,
}

/// All that one walk of a stream finds.
#[derive(Default)]
pub struct Multiplex {
    pub header: Option<StreamHeader>,
    pub chunks: Vec<Chunk>,
    pub tracks: Vec<Track>,
    /// By id.
    pub findings: BTreeMap<String, Vec<Finding>>,
    /// The track that each tag and channel is adding to. Pieces of files are also told apart by subtype.
    open: BTreeMap<Key, usize>,
    era: u32,
}

type Key = (Tag, u32, Tag);

impl Multiplex {
    pub fn read(data: &Data) -> Result<Self> {
        let mut multiplex = Self::default();
        chunks::walk(data, |met| match met {
            Met::Gap(finding) => multiplex.report(finding),
            Met::Chunk(chunk, head) => {
                multiplex.chunks.push(chunk);
                if multiplex.add(chunk, head).is_err() {
                    let message = format!("this {} chunk is too short for its fields", chunk.label());
                    multiplex.report(Finding::damage("stream.short-chunk", message).at(chunk.offset));
                }
            }
        })?;
        Ok(multiplex)
    }

    fn report(&mut self, finding: Finding) {
        let kind = self.findings.entry(finding.id.clone()).or_default();
        // One more than is kept, so that the session can tell that some were left out.
        if kind.len() <= limits::FINDINGS_OF_A_KIND {
            kind.push(finding);
        }
    }

    fn add(&mut self, chunk: Chunk, head: &[u8]) -> Result<()> {
        let word = |at| head.be_u32_at(at);
        let key = (chunk.tag, chunk.channel, if chunk.tag == *b"JOIN" { chunk.subtype } else { [0; 4] });
        let is_open = self.open.contains_key(&key);
        match (&chunk.tag, &chunk.subtype) {
            (&FILL | b"CTRL" | b"DACQ", _) => {}
            (&HEADER, _) => {
                self.header.get_or_insert(StreamHeader { block_size: word(24)?, enabled_sound: word(48)? });
            }
            (b"FILM" | b"EZFL" | b"EZQF", b"FHDR") => {
                // Only FILM is Cinepak's subscriber, whatever the others put in the codec field.
                let codec = if chunk.tag == *b"FILM" { head.array_at(24)? } else { chunk.tag };
                let (scale, frames) = (Some(word(36)?), Some(word(40)?));
                let header = FilmHeader { codec, height: word(28)?, width: word(32)?, scale, frames };
                self.begin(key, chunk, Header::Film(header));
            }
            (b"FILM" | b"EZFL" | b"EZQF", b"FRME" | b"DFRM") if is_open || is_cinepak(chunk, head) => {
                if !is_open {
                    let (width, height) = (head.be_u16_at(32)?.into(), head.be_u16_at(34)?.into());
                    let header = FilmHeader { codec: *b"cvid", width, height, scale: None, frames: None };
                    self.begin(key, chunk, Header::Film(header));
                    self.report_headless(chunk, "the size is taken from this frame");
                }
                let len = word(24)?;
                let frame = &head[28..];
                let alignment = cinepak::alignment_len(&frame[..frame.len().min(len as usize)]);
                self.append(key, chunk, 28, len).alignment = alignment as u8;
            }
            (b"SNDS", b"SHDR") => {
                let (codec, count) = (head.array_at(52)?, word(60)?);
                let header =
                    SoundHeader { bits: word(40)?, rate: word(44)?, channels: word(48)?, codec, count };
                self.begin(key, chunk, Header::Sound(header));
            }
            (b"SNDS", b"SSMP") if is_open => drop(self.append(key, chunk, 24, word(20)?)),
            (b"SANM", b"AHDR") => self.begin(key, chunk, Header::Animation { frames: Some(word(28)?) }),
            (b"SANM", b"ACCB" | b"FRME") => {
                let start = if chunk.subtype == *b"FRME" { 24 } else { COMMON_LEN };
                word(start as usize)?;
                if !is_open {
                    self.begin(key, chunk, Header::Animation { frames: None });
                }
                self.append(key, chunk, start, chunk.len - start);
            }
            // These only move the cel on the screen.
            (b"SANM", b"APOS" | b"AMAP") => {}
            (b"JOIN", &kind) if head.array_at(20)? == *b"JHDR" => {
                let (len, piece_len) = (word(24)?, word(36)?);
                self.begin(key, chunk, Header::Joined { kind, len });
                self.append(key, chunk, 40, piece_len);
            }
            (b"JOIN", _) if is_open => drop(self.append(key, chunk, 28, word(24)?)),
            _ => self.add_other(chunk),
        }
        Ok(())
    }

    fn add_other(&mut self, chunk: Chunk) {
        let key = (chunk.tag, chunk.channel, [0xFF; 4]);
        if !self.open.contains_key(&key) {
            self.begin(key, chunk, Header::Other(chunk.tag));
            if let (b"SNDS", b"SSMP") | (b"FILM", b"FRME") | (b"JOIN", _) = (&chunk.tag, &chunk.subtype) {
                self.report_headless(chunk, "its chunks are given as they are");
            } else {
                let message =
                    format!("discdig cannot read {} chunks; they are given as they are", chunk.label());
                self.report(Finding::unsupported("stream.subscriber", message).at(chunk.offset));
            }
        }
        let start = if chunk.len < COMMON_LEN { 8 } else { COMMON_LEN };
        self.append(key, chunk, start, chunk.len - start);
    }

    fn report_headless(&mut self, chunk: Chunk, outcome: &str) {
        let message =
            format!("{} on channel {} has no header; {outcome}", text::ascii(&chunk.tag), chunk.channel);
        self.report(Finding::damage("stream.no-header", message).at(chunk.offset));
    }

    fn begin(&mut self, key: Key, chunk: Chunk, header: Header) {
        let before = self.open.insert(key, self.tracks.len()).map(|index| &self.tracks[index]);
        // Streams that were joined end to end each count from zero.
        if matches!(header, Header::Film(_) | Header::Sound(_))
            && before.is_some_and(|track| {
                track.era == self.era && track.pieces.last().is_some_and(|last| chunk.time < last.time)
            })
        {
            self.era += 1;
        }
        self.tracks.push(Track {
            header,
            channel: chunk.channel,
            offset: chunk.offset,
            era: self.era,
            pieces: Vec::new(),
        });
    }

    /// Adds the `declared` bytes at `start` of the chunk, or as many as it has, to an open track.
    fn append(&mut self, key: Key, chunk: Chunk, start: u32, declared: u32) -> &mut Piece {
        let len = declared.min(chunk.len - start);
        if len < declared {
            let message =
                format!("this {} chunk declares {declared} bytes and has room for {len}", chunk.label());
            self.report(Finding::damage("stream.short-chunk", message).at(chunk.offset));
        }
        let track = &mut self.tracks[self.open[&key]];
        track.era = self.era;
        let Chunk { offset, time, subtype, .. } = chunk;
        track.pieces.push_mut(Piece { offset: offset + u64::from(start), len, time, subtype, alignment: 0 })
    }
}

fn is_cinepak(chunk: Chunk, head: &[u8]) -> bool {
    chunk.tag == *b"FILM" && head.get(28..).is_some_and(|frame| cinepak::alignment_len(frame) > 0)
}
