//! One track: where it lies on the disc, where its sectors are stored, and what each of them should hold.

use std::ops::Range;
use std::sync::Arc;

use discdig_core::{Data, Error, ErrorKind, Finding, Result};

use super::reading::Reading;
use super::verdict::{Test, Verdict};
use crate::image::chd::Hunks;
use crate::image::sector::{self, FORM_2_USER, FRAME, HEADLESS, Kind, Mode, RAW, Raw, USER};

/// The longest gap before a track that a sheet may leave at the end of the track before: three seconds.
const LONGEST_GAP: u64 = 225;

/// One track of a [`Cd`](super::Cd).
#[derive(Clone)]
pub struct Track {
    /// Its number, from 1.
    pub number: u8,
    /// What it holds.
    pub mode: Mode,
    /// How many bytes of each sector the image keeps: 2,352, or fewer for a cooked track.
    pub sector_size: usize,
    /// The address of its first stored sector.
    pub first_lba: i64,
    /// How many sectors are stored, those of the pregap included.
    pub sectors: u64,
    /// How many of them lie before `INDEX 01`.
    pub stored_pregap: u64,
    /// How many sectors before it take up addresses but are not stored.
    pub pregap: u64,
    /// The same, after it.
    pub postgap: u64,
    /// The file that a cue sheet keeps it in.
    pub file: Option<String>,
    pub(in crate::image) store: Store,
    pub(in crate::image) precedes_audio: bool,
}

/// Where a track's sectors are.
#[derive(Clone)]
pub(in crate::image) enum Store {
    /// Sectors `stride` bytes apart, with audio little-endian.
    File { data: Data, stride: usize },
    /// Frames of a CHD, with audio big-endian.
    Chd { hunks: Arc<Hunks>, first_frame: u64 },
    /// In a file that is missing or that we cannot read. The sheet has reported it.
    Absent,
}

/// Which tests a sector is given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Depth {
    /// Those that show its user data to be whole and in its place.
    Reading,
    /// All but those of the sync and parity, which would compare the CHD decoder with itself.
    Regenerated,
    Full,
}

impl Track {
    /// A track at the start of a disc, with no gaps.
    pub(in crate::image) fn new(
        number: u8,
        mode: Mode,
        sector_size: usize,
        sectors: u64,
        store: Store,
    ) -> Self {
        Self {
            number,
            mode,
            sector_size,
            first_lba: 0,
            sectors,
            stored_pregap: 0,
            pregap: 0,
            postgap: 0,
            file: None,
            store,
            precedes_audio: false,
        }
    }

    /// Its bytes as a Redump `.bin` holds them: the stored pregap included, ECC rebuilt, audio little-endian
    /// and no subchannel data. Long reads from a CHD are decoded in parallel, and tested against its CRCs.
    pub fn bytes(&self) -> Result<Data> {
        match &self.store {
            Store::Absent => {
                let message = format!("the file of track {} is missing or cannot be read", self.number);
                Err(Error::from(ErrorKind::Damaged(message)))
            }
            Store::File { data, stride } if *stride == self.sector_size => Ok(data.clone()),
            _ => Ok(Reading::stored(self)),
        }
    }

    /// The address of `INDEX 01`, where the track proper begins.
    pub fn start_lba(&self) -> i64 {
        self.first_lba + self.stored_pregap as i64
    }

    pub(super) fn is_present(&self) -> bool {
        !matches!(self.store, Store::Absent)
    }

    /// Whether its sectors are stored with their EDC and ECC.
    pub(super) fn has_codes(&self) -> bool {
        self.mode != Mode::Audio && self.sector_size >= HEADLESS
    }

    /// Where these sectors lie in its user data, which begins at `INDEX 01`.
    pub(super) fn user_range(&self, sectors: Range<u64>) -> Range<u64> {
        let offset = |sector: u64| sector.saturating_sub(self.stored_pregap) * USER as u64;
        offset(sectors.start)..offset(sectors.end)
    }

    /// Which of its sectors lie among `frames`, when it is stored from `first_frame` on, and their bytes there.
    pub(super) fn among(&self, first_frame: u64, frames: Range<u64>) -> Option<(u64, Range<usize>)> {
        let (start, end) = (frames.start.max(first_frame), frames.end.min(first_frame + self.sectors));
        let offset = |frame| (frame - frames.start) as usize * FRAME;
        (start < end).then(|| (start - first_frame, offset(start)..offset(end)))
    }

    /// Tests sector `index`, and returns its user data too.
    pub(super) fn inspect<'a>(&self, index: u64, stored: &'a [u8], depth: Depth) -> (Verdict, &'a [u8]) {
        let stored = &stored[..self.sector_size];
        let mut verdict = Verdict::default();
        if !self.has_codes() || self.is_gap(index, stored) {
            verdict.is_form_2 = self.sector_size == FORM_2_USER;
            return (verdict, &stored[..USER]);
        }
        let mut whole: Raw;
        let (raw, kind) = if let Some(raw) = stored.first_chunk() {
            let kind = Kind::of(raw, self.mode);
            verdict[Test::Sync] = (depth != Depth::Regenerated).then(|| sector::has_sync(raw));
            verdict[Test::Address] = Some(kind.header_holds(raw, self.first_lba + index as i64));
            (raw, kind)
        } else {
            whole = [0; RAW];
            whole[RAW - HEADLESS..].copy_from_slice(stored);
            (&whole, Kind::of(&whole, Mode::Mode2))
        };
        verdict[Test::Edc] = kind.edc_holds(raw);
        if depth == Depth::Full {
            verdict[Test::Ecc] = kind.ecc_holds(raw);
        }
        if depth != Depth::Reading {
            verdict[Test::Reserved] = kind.reserved_holds(raw);
        }
        let user = &stored[kind.user_start() - (RAW - stored.len())..];
        verdict.is_form_2 = kind == Kind::Form2 && !sector::is_zero(&user[USER..FORM_2_USER]);
        (verdict, &user[..USER])
    }

    /// A data track's pregap may begin as audio, and some sheets end one with the next track's silence.
    fn is_gap(&self, index: u64, stored: &[u8]) -> bool {
        let is_before = index < self.stored_pregap && self.sector_size == RAW && !sector::has_sync(stored);
        is_before || self.precedes_audio && index + LONGEST_GAP >= self.sectors && sector::is_zero(stored)
    }

    /// The mode and address that the first two sectors of the track proper agree on.
    pub(in crate::image) fn identify(&self) -> Option<(Mode, i64)> {
        let bytes = self.bytes().ok().filter(|_| self.sector_size == RAW)?;
        let pair = bytes.read(self.stored_pregap * RAW as u64, 2 * RAW as u64).ok()?;
        sector::identify(&pair[..RAW], &pair[RAW..])
    }

    /// Believes the sectors where they contradict the track list, which cannot show a jump between sessions.
    pub(super) fn reconcile(&mut self, report: &dyn Fn(Finding)) {
        // Looking at every audio track of a CHD would cost a hunk each, and its audio is stored swapped.
        let is_worth_a_look = self.mode != Mode::Audio || matches!(self.store, Store::File { .. });
        let Some((mode, lba)) = is_worth_a_look.then(|| self.identify()).flatten() else { return };
        let number = self.number;
        if mode != self.mode {
            let (listed, found) = (self.mode.name(), mode.name());
            let message =
                format!("track {number} is listed as {listed}, but is read as the {found} that it holds");
            report(Finding::note("cd.mode", message));
            self.mode = mode;
        }
        // Track 1 has nothing before it to jump from, so there a wrong address means lost sectors.
        if lba != self.start_lba() && (number != 1 || lba == 0) {
            let listed = self.start_lba();
            let message = format!(
                "track {number} begins at LBA {lba} by its own headers, and at {listed} by the track list; \
                 addresses are checked from {lba}"
            );
            report(Finding::note("cd.address-jump", message));
            self.first_lba += lba - listed;
        }
    }
}
