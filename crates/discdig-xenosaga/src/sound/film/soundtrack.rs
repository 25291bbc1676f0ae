//! The sound of a PSS movie: Sony's `SShd` header, then ADPCM.

use discdig_core::{Check, Data, Error, Finding, ReadAt, Result};

use super::packets::Multiplex;
use crate::sound::adpcm::FRAME;
use crate::sound::track::{Channels, Track};

const HEADER: usize = 40;
const ADPCM: u32 = 0x10;
const HIGHEST_RATE: u32 = 192_000;
const LARGEST_BLOCK: usize = 64 << 10;

pub static FRAMES_VALID: Check =
    Check::rule("pss.frames-valid", "a frame of sound has a filter, a shift and flags that exist");
pub static SOUND_IS_WHOLE: Check =
    Check::rule("pss.sound-is-whole", "the packets hold the sound that its header gives, to within a block");

pub struct Soundtrack {
    /// The packets' bytes as they come. See [`Soundtrack::playable`].
    pub track: Track,
    /// How many bytes the header gives.
    pub declared: u64,
}

impl Soundtrack {
    /// `None` if the movie has no packets of sound.
    pub fn read(multiplex: &Multiplex) -> Result<Option<Self>> {
        let stream = &multiplex.sound.data;
        if stream.is_empty() {
            return Ok(None);
        }
        let header = stream.head(HEADER)?;
        if header.len() < HEADER || !header.starts_with(b"SShd") || !header[32..].starts_with(b"SSbd") {
            return Err(Error::damaged(0, "the sound does not begin with its `SShd` and `SSbd` headers"));
        }
        let [codec, rate, channels, block, declared] = [8, 12, 16, 20, 36].map(|at| header.le_u32_at(at));
        let (codec, rate, channels, block) = (codec?, rate?, channels?, block? as usize);
        let is_usual = (FRAME..=LARGEST_BLOCK).contains(&block) && block.is_multiple_of(FRAME);
        if codec != ADPCM || !(1..=2).contains(&channels) || !(1..=HIGHEST_RATE).contains(&rate) || !is_usual
        {
            return Err(Error::unsupported(format!(
                "the sound is of kind {codec:#x}, with {channels} channels at {rate} Hz in blocks of {block} \
                 bytes; only mono and stereo ADPCM is read"
            )));
        }
        let (channels, declared) =
            (if channels == 1 { Channels::Mono } else { Channels::Stereo }, declared?.into());
        let data = stream.clamped(HEADER as u64, declared);
        Ok(Some(Self {
            track: Track { data, rate, channels, block, validity: &FRAMES_VALID, offset: None },
            declared,
        }))
    }

    /// The track with its channels in step, and what it lacks.
    ///
    /// Packets are no multiple of a frame, so all that follows a lost one would be noise. The header's length
    /// tells how much a single loss took; after the first of several, nothing can be placed.
    pub fn playable(self, multiplex: &Multiplex) -> (Track, Option<Finding>) {
        let Self { mut track, declared } = self;
        let missing = declared - track.data.len();
        // `10B01_1.pss` and `2015.pss` hold 34 and 5 bytes less than they declare.
        if missing == 0 || missing < track.block as u64 && multiplex.losses.is_empty() {
            return (track, None);
        }
        let before = |offset: u64| track.data.clamped(0, offset.saturating_sub(HEADER as u64));
        let (data, remedy) = match &multiplex.losses[..] {
            [loss] if multiplex.end.is_some() && missing <= loss.bytes.end - loss.bytes.start => {
                let before = before(loss.sound_offset);
                let (silence, after) = (silence(missing), track.data.tail(before.len()));
                (Data::joined([before, silence, after]), "silence stands in for them")
            }
            [first, ..] => (before(first.sound_offset), "it is given as far as the first damaged pack"),
            [] => (track.data.clone(), "it stops early"),
        };
        track.data = data;
        (
            track,
            Some(
                SOUND_IS_WHOLE.missed(format!("the sound lacks {missing} of its {declared} bytes; {remedy}")),
            ),
        )
    }
}

fn silence(len: u64) -> Data {
    let zeros = Data::from(vec![0; LARGEST_BLOCK]);
    Data::joined((0..len).step_by(LARGEST_BLOCK).map(|start| zeros.clamped(0, len - start)))
}
