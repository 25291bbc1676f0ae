//! Reads every sector of a disc for what it holds: zeros, the mastering fill or something else.

use std::ops::Range;

use discdig_core::{Data, Layout, Scan};
use memchr::memmem::Finder;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Zero,
    Fill,
    Other,
    Unreadable,
}

#[derive(Clone, Copy)]
pub struct Sector {
    pub content: Content,
    /// How often the fill text begins in it.
    pub fills: u16,
}

#[derive(Default)]
pub struct Sectors {
    pub sectors: Vec<Sector>,
    /// Fill texts that end in the sector after the one where they begin.
    pub straddling: u64,
    /// Fill texts that begin between a claim's last used byte and the end of its last sector.
    pub in_slack: u64,
}

pub struct SectorScan {
    size: usize,
    zero: Vec<u8>,
    /// A whole sector of fill, and the finder of one text.
    fill: Option<(Vec<u8>, Finder<'static>)>,
    /// In order.
    slack: Vec<Range<u64>>,
}

impl SectorScan {
    pub fn new(layout: &Layout) -> Self {
        let size = layout.sector_size.max(1) as usize;
        let fill = layout.fill.filter(|text| !text.is_empty());
        let slack =
            layout.claims.iter().map(|claim| claim.range.start.saturating_add(claim.used)..claim.range.end);
        let mut slack: Vec<_> = slack.filter(|slack| !slack.is_empty()).collect();
        slack.sort_by_key(|slack| slack.start);
        let fill = fill.map(|text| (text.iter().copied().cycle().take(size).collect(), Finder::new(text)));
        Self { size, zero: vec![0; size], fill, slack }
    }

    fn is_slack(&self, offset: u64) -> bool {
        let after = self.slack.partition_point(|slack| slack.start <= offset);
        after > 0 && self.slack[after - 1].contains(&offset)
    }

    /// `bytes` run a little past the sectors of the piece, for a text that straddles its end.
    fn classify(&self, bytes: &[u8], piece: &Range<u64>, found: &mut Sectors) {
        let own = &bytes[..(piece.end - piece.start) as usize];
        for (sector, start) in own.chunks(self.size).zip((0..).step_by(self.size)) {
            let mut fills = 0;
            let content = match &self.fill {
                _ if sector == &self.zero[..sector.len()] => Content::Zero,
                Some((whole, finder)) if sector == whole => {
                    fills = self.size / finder.needle().len();
                    found.in_slack +=
                        if self.is_slack(piece.start + start as u64) { fills as u64 } else { 0 };
                    Content::Fill
                }
                Some((_, finder)) => {
                    let reach = bytes.len().min(start + sector.len() + finder.needle().len() - 1);
                    for position in finder.find_iter(&bytes[start..reach]) {
                        fills += 1;
                        found.straddling += u64::from(position + finder.needle().len() > sector.len());
                        found.in_slack += u64::from(self.is_slack(piece.start + (start + position) as u64));
                    }
                    Content::Other
                }
                None => Content::Other,
            };
            found.sectors.push(Sector { content, fills: fills.try_into().unwrap_or(u16::MAX) });
        }
    }
}

impl Scan for SectorScan {
    type Part = Sectors;

    fn pieces(&self, content: &Data) -> Vec<Range<u64>> {
        let step = discdig_core::data::STRIDE.next_multiple_of(self.size as u64);
        (0..content.len())
            .step_by(step as usize)
            .map(|start| start..content.len().min(start + step))
            .collect()
    }

    fn read(&self, content: &Data, piece: Range<u64>) -> Sectors {
        let mut found = Sectors::default();
        let beyond = self.fill.as_ref().map_or(0, |(_, finder)| finder.needle().len() as u64);
        if let Ok(bytes) = content.read_up_to(piece.start, piece.end - piece.start + beyond) {
            self.classify(&bytes, &piece, &mut found);
            return found;
        }
        for start in piece.clone().step_by(self.size) {
            match content.read_up_to(start, self.size as u64) {
                Ok(bytes) => self.classify(&bytes, &(start..start + bytes.len() as u64), &mut found),
                Err(_) => found.sectors.push(Sector { content: Content::Unreadable, fills: 0 }),
            }
        }
        found
    }
}
