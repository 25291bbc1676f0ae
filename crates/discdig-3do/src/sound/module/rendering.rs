//! A module played once through, by the `xmrsplayer` library.

use discdig_core::media::Sound;
use discdig_core::{Error, Result, limits};
use xmrs::prelude::Module;
use xmrsplayer::prelude::XmrsPlayer;

/// Nested pattern loops can make a small module play for days.
const MAX_SECONDS: u64 = 3600;
const BLOCK_FRAMES: u64 = 8192;

pub struct Song(Module);

impl Song {
    pub fn load(bytes: &[u8]) -> Result<Self> {
        let refused = |error| Error::unsupported(format!("the module player refuses it: {error:?}"));
        Module::load_mod(bytes).map(Self).map_err(refused)
    }

    pub fn seconds(&self) -> f64 {
        XmrsPlayer::new(&self.0, 1, 0).duration_seconds()
    }

    /// The song, cut off after `longest` seconds.
    pub fn into_sound(self, rate: u32, longest: f64) -> Result<Sound> {
        let seconds = self.seconds().min(longest);
        limits::within("the length of a module in seconds", seconds as u64, MAX_SECONDS)?;
        let frames = (seconds * f64::from(rate)).round() as u64;
        Ok(Sound::new(rate, 2, frames, move |listener| {
            let mut player = XmrsPlayer::new(&self.0, rate, 0);
            player.set_max_loop_count(1);
            let mut block = Vec::new();
            for first in (0..frames).step_by(BLOCK_FRAMES as usize) {
                // Ticks are whole numbers of frames, so the player may end a moment early.
                let frame = |_| <[i16; 2]>::from(player.sample(true).unwrap_or_default());
                block.clear();
                block.extend((first..frames.min(first + BLOCK_FRAMES)).map(frame));
                listener(block.as_flattened())?;
            }
            Ok(())
        }))
    }
}
