//! IPU, the small silent movies: MPEG intra pictures with none of MPEG's headers.

use std::sync::Arc;

use discdig_core::media::{CodedFrame, Film, FrameRate, Video};
use discdig_core::{
    Audit, Check, Data, Error, Evidence, Facts, Finding, Format, Layer, Media, Node, Opening, Payload,
    ReadAt, Result, Severity, Span, SpanKind, confirm, limits,
};
use serde::Serialize;

use super::{MOST_FRAMES, MP4, each_start_code};

const HEADER: usize = 16;
const FRAME_END: [u8; 4] = [0, 0, 1, 0xB0];
const MOVIE_END: [u8; 4] = [0, 0, 1, 0xB1];
const LARGEST_SIDE: u16 = 4096;
/// The file gives no rate. This is the fastest that the game shows.
const RATE: FrameRate = FrameRate { frames: 30_000, seconds: 1001 };
/// The declared frames and the size of `mvs0101.ipu`, which is cut short on the retail disc.
const CUT_AT_RETAIL: (u32, u64) = (93, 1_384_448);

static FRAMES_AGREE: Check = Check::rule("ipu.frames-agree", "there are as many frames as the header gives");

pub static IPU: Format = Format {
    id: "ipu",
    name: "PlayStation 2 IPU movie",
    evidence: Evidence::RealFiles("one movie of the Japanese disc, whose 150 frames FFmpeg decodes"),
    views: &[MP4],
    checks: &[&FRAMES_AGREE],
    sniff: |probe| probe.head.starts_with(b"ipum"),
    open,
    ..Format::BASE
};

#[derive(Serialize)]
struct Movie {
    #[serde(skip)]
    data: Data,
    width: u16,
    height: u16,
    frames: u32,
}

/// The whole frames.
struct Frames {
    data: Data,
    /// Where each begins, and then where the last ends.
    bounds: Vec<u64>,
    /// For each, how many zeros before its end code hold none of its bits.
    spare: Vec<u8>,
}

fn open(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    let header = opening.data.array::<HEADER>(0)?;
    let (width, height) = (header.le_u16_at(8)?, header.le_u16_at(10)?);
    confirm([width, height].iter().all(|side| (1..=LARGEST_SIDE).contains(side)))?;
    Ok(Box::new(Movie { data: opening.data.clone(), width, height, frames: header.le_u32_at(12)? }))
}

impl Frames {
    fn read(data: &Data) -> Result<Self> {
        let (mut bounds, mut spare, mut start) = (vec![HEADER as u64], Vec::new(), HEADER as u64);
        each_start_code(data, |offset, [code, ..]| {
            if code == FRAME_END[3] && offset > start {
                // The last block's code ends in the bits 10, so a zero byte is needed only after an odd one.
                let [before, last] = data.array(offset - 2)?;
                spare.push(u8::from(last == 0 && before & 1 == 0));
                start = offset + FRAME_END.len() as u64;
                bounds.push(start);
            }
            limits::within("the number of frames", spare.len() as u64, MOST_FRAMES).map(drop)
        })?;
        Ok(Self { data: data.clone(), bounds, spare })
    }

    fn end(&self) -> u64 {
        self.bounds[self.frames()]
    }
}

impl Video for Frames {
    fn codec(&self) -> [u8; 4] {
        *b"ipum"
    }

    fn ffmpeg_decoder(&self) -> Option<&'static str> {
        Some("ipu")
    }

    fn frames(&self) -> usize {
        self.spare.len()
    }

    fn coded_len(&self, index: usize) -> u64 {
        self.bounds[index + 1] - self.bounds[index] - u64::from(self.spare[index])
    }

    /// Without its spare byte, for which FFmpeg would drop it.
    fn coded(&self, index: usize) -> Result<CodedFrame> {
        let bits = self.data.read(self.bounds[index], self.coded_len(index) - FRAME_END.len() as u64)?;
        Ok(CodedFrame { bytes: [&bits[..], &FRAME_END].concat(), is_key: true })
    }
}

impl Movie {
    /// Reports on `node` if they are not as many as the header gives.
    fn frames(&self, node: &Node) -> Result<Arc<Frames>> {
        node.memo(|| {
            let frames = Frames::read(&self.data)?;
            if frames.frames() != self.frames as usize {
                let message =
                    format!("the header gives {} frames and {} are whole", self.frames, frames.frames());
                let finding = match self.is_cut_at_retail() {
                    true => Finding::new(
                        Severity::Note,
                        "ipu.cut-at-retail",
                        format!("{message}, as on the retail disc"),
                    ),
                    false => FRAMES_AGREE.missed(message),
                };
                node.report(finding.at(frames.end()));
            }
            Ok(frames)
        })
    }

    fn is_cut_at_retail(&self) -> bool {
        (self.frames, self.data.len()) == CUT_AT_RETAIL
    }
}

impl Layer for Movie {
    fn facts(&self, _: &Node) -> Result<Facts> {
        Facts::of(self)
    }

    fn spans(&self, node: &Node) -> Result<Vec<Span>> {
        let (start, end) = (HEADER as u64, self.frames(node)?.end());
        let mut spans = vec![
            Span::new(SpanKind::Structure, "header", 0, start),
            Span::new(SpanKind::Content, "frames", start, end - start),
        ];
        if let Some(rest) = self.data.read_up_to(end, 4096)?.strip_prefix(&MOVIE_END) {
            let (code, zeros) = (MOVIE_END.len() as u64, rest.iter().take_while(|&&byte| byte == 0).count());
            spans.push(Span::new(SpanKind::Structure, "end code", end, code));
            spans.push(Span::new(SpanKind::Padding, "padding", end + code, zeros as u64));
        }
        spans.retain(|span| !span.range.is_empty());
        Ok(spans)
    }

    fn check(&self, node: &Node, audit: &mut Audit) -> Result<()> {
        let agrees = self.frames(node)?.frames() == self.frames as usize;
        if !self.is_cut_at_retail() {
            audit.tally(&FRAMES_AGREE, agrees.into(), 1);
        }
        Ok(())
    }

    fn render(&self, node: &Node, _: &str) -> Result<Media> {
        let video = self.frames(node)?;
        if video.frames() == 0 {
            return Err(Error::damaged(HEADER as u64, "the movie has no whole frame"));
        }
        node.report(Finding::note(
            "ipu.rate-assumed",
            "the file gives no frame rate; 29.97 a second is assumed",
        ));
        Ok(Media::Mp4(Film {
            width: self.width.into(),
            height: self.height.into(),
            rate: RATE,
            video,
            sound: None,
        }))
    }

    fn payloads(&self, node: &Node) -> Result<Vec<Payload>> {
        let data = self.data.clamped(HEADER as u64, self.frames(node)?.end() - HEADER as u64);
        Ok(vec![Payload { name: "film0".into(), data }])
    }
}
