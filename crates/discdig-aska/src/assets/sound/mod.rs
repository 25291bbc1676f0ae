//! AAC sound banks, which hold XMA2 and have nothing to do with MPEG's AAC.

mod bank;
mod wave;

pub(super) use bank::BANK;
pub(super) use wave::SOUND;
