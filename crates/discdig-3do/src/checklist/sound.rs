//! The `sound` view: how much there is, and what it asks of the disc and of the drive.

use std::collections::BTreeMap;

use discdig_core::media::{Cell, Part, Table};
use discdig_core::{Media, Result, row};

use super::{CD_SECTORS, Disc, percent};
use crate::opera::SECTOR;
use crate::sound::{Codec, Recording};

/// What the console's double-speed drive delivers in a second.
const DRIVE: u64 = 2 * CD_SECTORS_A_SECOND * SECTOR;
const CD_SECTORS_A_SECOND: u64 = 75;

#[derive(Default)]
struct Total {
    recordings: u64,
    seconds: f64,
    bytes: u64,
}

impl Total {
    fn add(&mut self, recording: &Recording) {
        self.recordings += 1;
        self.seconds += recording.seconds().unwrap_or(0.0);
        self.bytes += recording.stored_bytes;
    }

    /// Such as `50:38.08`.
    fn time(&self) -> String {
        let hundredths = (self.seconds * 100.0).round() as u64;
        format!("{}:{:02}.{:02}", hundredths / 6000, hundredths / 100 % 60, hundredths % 100)
    }
}

pub(super) fn render(disc: Disc<'_>) -> Result<Media> {
    let holdings = disc.holdings()?;
    let mut kinds = BTreeMap::<_, Total>::new();
    let [mut all, mut in_files, mut eight_bit] = <[Total; 3]>::default();
    for holding in holdings.iter().map(|held| &held.summary) {
        let is_stream = holding.format == "stream";
        for recording @ Recording { codec, rate, channels, bits, .. } in &holding.recordings {
            kinds.entry((is_stream, *codec, *bits, rate.to_bits(), *channels)).or_default().add(recording);
            all.add(recording);
            if !is_stream {
                in_files.add(recording);
            }
            if *codec == Codec::Pcm8 {
                eight_bit.add(recording);
            }
        }
    }

    let rows = kinds.into_iter().map(|((is_stream, codec, bits, rate, channels), total)| {
        let rate = f64::from_bits(rate);
        let speed = codec
            .stored_bits()
            .map(|stored| (rate * f64::from(channels) * stored as f64 / 8.0).round() as u64);
        row![
            if is_stream { "streams" } else { "files" },
            codec.to_string(),
            bits,
            Cell::rounded(rate, 3),
            channels,
            total.recordings,
            speed.map(|_| total.time()),
            total.bytes,
            percent(total.bytes, disc.size()),
            speed,
            speed.map(|speed| percent(speed, DRIVE)),
        ]
    });
    let columns = [
        "in",
        "codec",
        "bits",
        "rate",
        "channels",
        "recordings",
        "time",
        "bytes",
        "disc_percent",
        "bytes_a_second",
        "drive_percent",
    ];

    // A film's sound has to stay beside its frames, so only that of files could have been a track.
    let unclaimed: u64 = disc.places().gaps(disc.size()).iter().map(|gap| gap.end - gap.start).sum();
    let as_audio = (in_files.seconds * CD_SECTORS_A_SECOND as f64).round() as u64;
    let pressing =
        (disc.size() - unclaimed).saturating_sub(in_files.bytes).div_ceil(SECTOR).saturating_add(as_audio);
    let figures = [
        row!["recordings", all.recordings],
        row!["time", all.time()],
        row!["bytes", all.bytes],
        row!["disc_percent", percent(all.bytes, disc.size())],
        row!["time_outside_streams", in_files.time()],
        row!["sectors_as_cd_audio", as_audio],
        row!["cd_percent_with_cd_audio", percent(pressing, CD_SECTORS)],
        row!["would_fit_as_cd_audio", (in_files.recordings > 0).then_some(pressing <= CD_SECTORS)],
        row!["recordings_that_sdx2_would_better", eight_bit.recordings],
        row!["bytes_that_sdx2_would_better", eight_bit.bytes],
    ];
    Ok(vec![
        Part::new("totals", Table::new(["figure", "value"], figures)),
        Part::new("kinds", Table::new(columns, rows)),
    ]
    .into())
}
