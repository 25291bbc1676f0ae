//! What a stream's tracks turn out to be: clips that play, and members that are handed on.

use std::collections::BTreeMap;
use std::sync::Arc;

use discdig_core::{Audit, Check, Child, Data, Finding, Node, Opening, Result, limits, text};

use super::cels;
use super::clip::{self, Clip, FilmTrack, Placed, SoundTrack};
use super::film::Frames;
use super::timing::{TICKS_A_SECOND, Timing};
use super::tracks::{FilmHeader, Header, Piece, SoundHeader, Track};
use crate::sound::{Codec, Samples};

pub static FRAMES: Check = Check::habit("stream.frames", "a clip has as many frames as its header declares");
pub static SAMPLES: Check =
    Check::habit("stream.samples", "a sound has as many bytes or samples as its header declares");
pub static JOINED: Check =
    Check::rule("stream.joined-length", "the pieces of a file add up to its declared length");

/// Pairing films with sounds tries each against each.
const MAX_TRACKS: u64 = 1 << 14;
const MAX_SIDE: u32 = 4096;

#[derive(Default)]
pub struct Contents {
    /// What [`Self::tracks`] gives, in the order of the stream.
    tracks: Vec<(String, Track, bool)>,
    pub films: Vec<FilmTrack>,
    pub sounds: Vec<SoundTrack>,
    pub clips: Vec<Clip>,
}

fn place<T>(name: &str, track: &Track, ticks: f64, content: T) -> Arc<Placed<T>> {
    let (start, bytes) = (f64::from(track.start()), track.offset..track.end_offset());
    Arc::new(Placed {
        name: name.to_owned(),
        channel: track.channel,
        era: track.era,
        bytes,
        ticks: start..start + ticks,
        content,
    })
}

impl Contents {
    pub fn of(opening: &Opening<'_>, tracks: Vec<Track>, enabled_sound: u32) -> Result<Self> {
        limits::within("the number of tracks", tracks.len() as u64, MAX_TRACKS)?;
        let (mut contents, mut counts) = (Self::default(), BTreeMap::new());
        for track in tracks {
            let stem = match track.header {
                Header::Film(_) => "film".to_owned(),
                Header::Sound(_) => "sound".to_owned(),
                Header::Animation { .. } => "cels".to_owned(),
                Header::Joined { .. } => "join".to_owned(),
                Header::Other(tag) => text::ascii(tag.trim_ascii_end()),
            };
            let number = counts.entry(stem.clone()).and_modify(|count| *count += 1).or_insert(0u32);
            let name = format!("{stem}{number}");
            let is_understood = match track.header {
                _ if track.pieces.is_empty() => true,
                Header::Film(header) => contents.add_film(opening, &name, &track, header),
                Header::Sound(header) => contents.add_sound(opening, &name, &track, header),
                Header::Animation { .. } | Header::Joined { .. } => true,
                Header::Other(_) => false,
            };
            if let Some((check, Some(message))) =
                count(&name, &track).filter(|(check, _)| check.id == JOINED.id)
            {
                opening.report(check.missed(message).at(track.offset));
            }
            contents.tracks.push((name, track, is_understood));
        }
        let films: Vec<_> =
            contents.films.iter().filter(|film| is_drawable(&film.content)).cloned().collect();
        let sounds: Vec<_> =
            contents.sounds.iter().filter(|sound| sound.content.is_decodable()).cloned().collect();
        contents.clips = clip::pair(&films, &sounds, enabled_sound);
        Ok(contents)
    }

    /// Returns whether we can draw it.
    fn add_film(&mut self, opening: &Opening<'_>, name: &str, track: &Track, header: FilmHeader) -> bool {
        let stamps: Vec<_> = track.pieces.iter().map(|piece| piece.time).collect();
        let (stream, reporter) = (opening.data.clone(), opening.node.reporter());
        let frames =
            Frames { stream, header, pieces: track.pieces.clone(), timing: Timing::of(&stamps), reporter };
        if !frames.is_cinepak() {
            let codec = text::ascii(&header.codec);
            let message = format!(
                "{name} is in the codec {codec}, which discdig cannot decode; its frames are in {name}/"
            );
            opening.report(Finding::unsupported("stream.codec", message).at(track.offset));
        } else if !is_drawable(&frames) {
            let FilmHeader { width, height, .. } = header;
            let message =
                format!("{name} declares {width} × {height} pixels, and a side must be 1 to {MAX_SIDE}");
            opening.report(Finding::damage("stream.film-header", message).at(track.offset));
        }
        for &frame in &frames.timing.jumps {
            let message =
                format!("the clock jumps at frame {frame} of {name}, which is shown at the usual step");
            opening.report(Finding::note("stream.clock-jump", message).at(track.pieces[frame].offset));
        }
        is_drawable(&self.films.push_mut(place(name, track, frames.timing.ticks(), Arc::new(frames))).content)
    }

    /// Returns whether we can decode it.
    fn add_sound(&mut self, opening: &Opening<'_>, name: &str, track: &Track, header: SoundHeader) -> bool {
        let SoundHeader { bits, rate, channels, codec, .. } = header;
        match Samples::new(Codec::named(codec, bits), rate.into(), channels, bits, track.data(opening.data)) {
            Ok(samples) => {
                samples
                    .caveat("stream")
                    .into_iter()
                    .for_each(|finding| opening.report(finding.at(track.offset)));
                let ticks = samples.recording.seconds().unwrap_or(0.0) * TICKS_A_SECOND;
                self.sounds.push_mut(place(name, track, ticks, samples)).content.is_decodable()
            }
            Err(message) => {
                opening.report(Finding::damage("stream.sound-header", message).at(track.offset));
                false
            }
        }
    }

    /// The clip for which the stream itself stands, if it has just one.
    pub fn only_clip(&self) -> Option<&Clip> {
        self.clips.first().filter(|_| self.clips.len() == 1)
    }

    /// Each track, and whether we understand its payloads.
    pub fn tracks(&self) -> impl Iterator<Item = (&str, &Track, bool)> {
        self.tracks.iter().map(|(name, track, is_understood)| (name.as_str(), track, *is_understood))
    }

    pub fn children(&self, node: &Node, stream: &Data) -> Result<Vec<Child>> {
        let clips = self.clips.iter().filter(|_| self.only_clip().is_none());
        let mut children: Vec<_> = clips
            .map(|clip| {
                Child::file(clip.name(), clip.data()).opened_as(&clip::FORMAT, Arc::new(clip.clone()))
            })
            .collect();
        for (name, track, is_understood) in self.tracks().filter(|(_, track, _)| !track.pieces.is_empty()) {
            let pieces = || {
                let piece = |(index, piece): (usize, &Piece)| {
                    Child::file(format!("{index:05}"), piece.data(stream)).tagged(text::ascii(&piece.subtype))
                };
                track.pieces.iter().enumerate().map(piece)
            };
            children.push(match track.header {
                Header::Film(_) | Header::Sound(_) if is_understood => continue,
                Header::Film(_) => Child::folder(name, pieces().map(Child::plain).collect()),
                Header::Sound(_) => Child::file(name, track.data(stream)).plain(),
                Header::Animation { .. } => Child::folder(name, cels::frames(node, stream, track)?),
                Header::Joined { kind, .. } => {
                    let kind = text::ascii(kind.trim_ascii_end());
                    Child::file(format!("{name}.{}", kind.to_ascii_lowercase()), track.data(stream))
                        .tagged(kind)
                }
                Header::Other(_) => Child::folder(name, pieces().collect()),
            });
        }
        Ok(children)
    }

    pub fn check(&self, audit: &mut Audit) -> Result<()> {
        for (name, track, _) in self.tracks() {
            if let Some((check, miss)) = count(name, track) {
                audit.check(check, miss.is_none(), track.offset, || miss.unwrap_or_default());
            }
        }
        let mut films = self.films.iter().filter(|film| is_drawable(&film.content));
        films.try_for_each(|film| film.content.check(audit))
    }
}

fn is_drawable(frames: &Frames) -> bool {
    frames.is_cinepak()
        && [frames.header.width, frames.header.height].iter().all(|side| (1..=MAX_SIDE).contains(side))
}

/// Compares what a track's header declares with what it holds: the check, and the message if it misses.
fn count(name: &str, track: &Track) -> Option<(&'static Check, Option<String>)> {
    let bytes = || track.pieces.iter().map(|piece| u64::from(piece.len)).sum::<u64>();
    let (check, declared, counted, unit) = match track.header {
        Header::Film(header) => (&FRAMES, header.frames?, track.pieces.len() as u64, "frames"),
        Header::Animation { frames } => (
            &FRAMES,
            frames?,
            track.pieces.iter().filter(|piece| cels::is_frame(piece)).count() as u64,
            "frames",
        ),
        Header::Sound(SoundHeader { count, codec, bits, channels, .. }) => {
            // The count is of bytes in real streams of a byte a sample. Its unit in others is not known.
            let samples = bytes() * 8 / Codec::named(codec, bits).stored_bits()?;
            let is_samples =
                [Some(samples), samples.checked_div(channels.into())].contains(&Some(count.into()));
            (&SAMPLES, count, if is_samples { count.into() } else { bytes() }, "bytes")
        }
        Header::Joined { len, .. } => (&JOINED, len, bytes(), "bytes"),
        Header::Other(_) => return None,
    };
    let miss = (u64::from(declared) != counted)
        .then(|| format!("{name} declares {declared} {unit} and has {counted}"));
    Some((check, miss))
}
