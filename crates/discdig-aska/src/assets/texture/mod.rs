//! AIF, the engine's texture.

mod header;
mod pixels;

use discdig_core::media::Picture;
use discdig_core::{
    Audit, Check, Data, Evidence, Facts, Finding, Format, Layer, Media, Node, Result, Span, SpanKind, View,
};
use serde::Serialize;

use super::model::MODEL;
pub(super) use header::Identity;
use header::{Header, PAGE};
use pixels::{Coding, Level};

pub(super) static TEXTURE: Format = Format {
    id: "aska-texture",
    name: "ASKA texture (AIF)",
    evidence: Evidence::Published(
        "agrees with eight real headers, xenia's tiling and FFmpeg's DXT; the place of a top level of 16 pixels or less is inferred",
    ),
    views: &[View::new("picture", "the top level").by_default()],
    checks: &[&LEVEL_FITS, &ON_PAGE, &IN_CORNER],
    sniff: |probe| Header::has_magic(probe.head),
    open: |opening| Ok(Box::new(Texture::read(opening.data)?)),
    ..Format::BASE
};

static LEVEL_FITS: Check = Check::rule("aska-texture.level-fits", "the top level ends inside the texture");
static ON_PAGE: Check = Check::habit(
    "aska-texture.on-page",
    "the pixels begin at the next multiple of 4096 in the file that holds the header",
);
static IN_CORNER: Check = Check::habit(
    "aska-texture.in-corner",
    "a top level with a side of 16 pixels or less begins in the corner of its tile",
);

pub(super) struct Texture {
    data: Data,
    header: Header,
}

impl Texture {
    pub fn read(data: &Data) -> Result<Self> {
        Ok(Self { data: data.clone(), header: Header::parse(&data.head(header::SIZE as usize)?)? })
    }

    pub fn identity(&self) -> Identity {
        self.header.identity
    }

    pub fn picture(&self) -> Result<Picture> {
        self.with_level(|level| level.decode())?
    }

    fn with_level<T>(&self, work: impl FnOnce(Level<'_>) -> T) -> Result<T> {
        let (Header { width, height, pitch, .. }, (coding, range)) = (&self.header, self.header.top_level()?);
        let bytes = self.data.read(range.start, range.end - range.start)?;
        Ok(work(Level { bytes: &bytes, coding, pitch: *pitch, width: *width, height: *height }))
    }

    fn is_small(&self) -> bool {
        self.header.width.min(self.header.height) <= 16
    }

    fn displacement(&self) -> Result<Option<Finding>> {
        let message =
            "its corner is blank and the padding beside it is not, so it is read from 16 pixels along";
        let is_moved = self.is_small() && self.with_level(|level| level.displacement())?.is_some();
        Ok(is_moved.then(|| IN_CORNER.missed(message).at(self.header.pixels)))
    }

    /// Where it begins in the model that embeds it; 0 if it stands alone.
    fn origin(&self, node: &Node) -> u64 {
        let model = node.parent().filter(|parent| parent.is(MODEL.id)).and_then(|model| model.content().ok());
        model.and_then(|model| self.data.extents_in(&model).pop()).map_or(0, |extent| extent.start)
    }
}

impl Layer for Texture {
    fn facts(&self, _: &Node) -> Result<Facts> {
        #[derive(Serialize)]
        struct Summary {
            identity: String,
            width: usize,
            height: usize,
            depth: u16,
            format_code: u32,
            coding: Option<Coding>,
            unknown_flags: u32,
            bytes_after_top_level: Option<u64>,
        }
        let header = &self.header;
        Facts::of(&Summary {
            identity: header.identity.to_string(),
            width: header.width,
            height: header.height,
            depth: header.depth,
            format_code: header.format,
            coding: Coding::of(header.format),
            unknown_flags: header.flags,
            bytes_after_top_level: header
                .top_level()
                .ok()
                .and_then(|(_, top)| header.size.checked_sub(top.end)),
        })
    }

    fn spans(&self, _: &Node) -> Result<Vec<Span>> {
        let gap = self.header.pixels.saturating_sub(header::SIZE);
        let mut spans = vec![
            Span::new(SpanKind::Structure, "header", 0, header::SIZE),
            Span::new(SpanKind::Padding, "padding", header::SIZE, gap),
        ];
        if let Ok((_, top)) = self.header.top_level() {
            spans.push(Span::new(SpanKind::Content, "top level", top.start, top.end - top.start));
            let rest = self.header.size.saturating_sub(top.end);
            spans.push(Span::new(SpanKind::Unknown, "smaller levels", top.end, rest));
        }
        Ok(spans)
    }

    fn check(&self, node: &Node, audit: &mut Audit) -> Result<()> {
        let (pixels, origin) = (self.header.pixels, self.origin(node));
        let expected = (origin + header::SIZE).next_multiple_of(PAGE) - origin;
        audit.check(&ON_PAGE, pixels == expected, 0x2C, || {
            format!("the pixels are read from {pixels:#x} as the header says, and not from {expected:#x}")
        });
        let (end, size) = (self.header.top_level()?.1.end, self.header.size.min(self.data.len()));
        let fits = audit.check(&LEVEL_FITS, end <= size, size, || {
            format!("the texture is cut short: its top level ends at {end:#x}")
        });
        if fits && self.is_small() {
            let miss = self.displacement()?;
            audit.tally(&IN_CORNER, miss.is_none().into(), 1);
            audit.findings.extend(miss);
        }
        Ok(())
    }

    fn render(&self, node: &Node, _: &str) -> Result<Media> {
        self.displacement()?.into_iter().for_each(|note| node.report(note));
        self.picture().map(Media::from)
    }
}
