//! The track list in a CHD's metadata.

use std::sync::Arc;

use discdig_core::{Error, Result, text};

use super::Hunks;
use super::header::Metadata;
use crate::image::cd::{Store, Track};
use crate::image::sector::{FORM_2_USER, FRAME, HEADLESS, Mode, RAW, USER};

/// Each track is padded to a multiple of this many frames.
const ALIGNMENT: u64 = 4;

/// The tracks; none if the CHD holds something other than a CD.
pub fn read(hunks: &Arc<Hunks>, metadata: &[Metadata]) -> Result<Vec<Track>> {
    if metadata.iter().any(|entry| matches!(&entry.tag, b"CHCD" | b"CHGT")) {
        return Err(Error::unsupported(
            "its track list is in an old form; `chdman copy` brings it up to date",
        ));
    }
    let (mut tracks, mut first_frame, mut lba) = (Vec::new(), 0, 0);
    for entry in metadata.iter().filter(|entry| matches!(&entry.tag, b"CHT2" | b"CHTR" | b"CHGD")) {
        let line = text::ascii(text::until_nul(&entry.bytes));
        let fault = |fault: &str| Error::damaged(entry.offset, format!("the CHD's track `{line}` {fault}"));
        let (mut track, frames) = parse(&line).ok_or_else(|| fault("cannot be understood"))?;
        if usize::from(track.number) != tracks.len() + 1 {
            return Err(fault("is out of order"));
        } else if hunks.header.unit_size as usize != FRAME
            || (first_frame + frames) * FRAME as u64 > hunks.header.size
        {
            return Err(fault("does not fit the frames that are stored"));
        }
        track.store = Store::Chd { hunks: hunks.clone(), first_frame };
        track.first_lba = (lba + track.pregap) as i64;
        lba += track.pregap + frames + track.postgap;
        first_frame += frames.next_multiple_of(ALIGNMENT);
        tracks.push(track);
    }
    Ok(tracks)
}

/// A track that has no place yet, and how many frames it takes up.
fn parse(line: &str) -> Option<(Track, u64)> {
    let field = |key: &str| line.split(' ').find_map(|pair| pair.strip_prefix(key)?.strip_prefix(':'));
    let count = |key| field(key).map_or(Some(0), |value| value.parse::<u32>().ok().map(u64::from));
    let (mode, sector_size) = match field("TYPE")? {
        "AUDIO" => (Mode::Audio, RAW),
        "MODE1_RAW" => (Mode::Mode1, RAW),
        "MODE1" => (Mode::Mode1, USER),
        "MODE2_RAW" => (Mode::Mode2, RAW),
        "MODE2" | "MODE2_FORM_MIX" => (Mode::Mode2, HEADLESS),
        "MODE2_FORM1" => (Mode::Mode2, USER),
        "MODE2_FORM2" => (Mode::Mode2, FORM_2_USER),
        _ => return None,
    };
    // On a GD-ROM the frames include padding up to the next track's address.
    let (frames, pregap) = (count("FRAMES")?, count("PREGAP")?);
    let sectors = frames.checked_sub(count("PAD")?)?;
    let is_stored = field("PGTYPE").is_some_and(|kind| kind.starts_with('V'));
    let track = Track {
        stored_pregap: if is_stored { pregap } else { 0 },
        pregap: if is_stored { 0 } else { pregap },
        postgap: count("POSTGAP")?,
        ..Track::new(field("TRACK")?.parse().ok()?, mode, sector_size, sectors, Store::Absent)
    };
    (track.stored_pregap <= sectors).then_some((track, frames))
}
