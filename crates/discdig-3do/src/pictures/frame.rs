//! One picture of a file, and what can be said about it.

use discdig_core::media::Picture;
use discdig_core::{Audit, Data, Error, Finding, Result};
use serde::Serialize;

use super::cel::Cel;
use super::cel::control::flag;
use super::colour::Palette;
use super::screen::Screen;
use super::screen::order::Order;

#[derive(Clone)]
pub(crate) struct Frame {
    /// Where its pixel data starts in the node.
    pub offset: u64,
    pub content: Content,
}

#[derive(Clone)]
pub(crate) enum Content {
    Cel(Cel),
    Screen(Screen),
    /// Pixel data whose control block the program builds as it runs, as in Crash 'n Burn.
    NoGeometry(Data, Option<Palette>),
}

impl From<Cel> for Content {
    fn from(cel: Cel) -> Self {
        Self::Cel(cel)
    }
}

impl From<Screen> for Content {
    fn from(screen: Screen) -> Self {
        Self::Screen(screen)
    }
}

impl Frame {
    pub fn new(offset: u64, content: impl Into<Content>) -> Self {
        Self { offset, content: content.into() }
    }

    pub fn cel(&self) -> Option<&Cel> {
        if let Content::Cel(cel) = &self.content { Some(cel) } else { None }
    }

    pub fn screen(&self) -> Option<&Screen> {
        if let Content::Screen(screen) = &self.content { Some(screen) } else { None }
    }

    pub fn has_geometry(&self) -> bool {
        !matches!(self.content, Content::NoGeometry(..))
    }

    /// Its stored pixels.
    pub fn data(&self) -> &Data {
        match &self.content {
            Content::Cel(Cel { pixels, .. }) | Content::Screen(Screen { pixels, .. }) => pixels,
            Content::NoGeometry(data, _) => data,
        }
    }

    pub fn size(&self) -> Result<Option<[u32; 2]>> {
        match &self.content {
            Content::Cel(cel) => cel.size().map(Some),
            Content::Screen(screen) => Ok(Some([screen.width, screen.height])),
            Content::NoGeometry(..) => Ok(None),
        }
    }

    /// Whether it is the 4-bit edge mask of `earlier`, the two making an anti-aliased pair.
    pub fn is_mask_of(&self, earlier: &Self) -> bool {
        self.cel().zip(earlier.cel()).is_some_and(|(mask, cel)| {
            (mask.kind.depth, cel.kind.depth) == (4, 16)
                && mask.control.size == cel.control.size
                && mask.control.position == cel.control.position
        })
    }

    /// Draws it, and tells `audit` what was wrong or assumed. `format` begins the ids of the notes.
    pub fn draw(&self, format: &str, audit: &mut Audit) -> Result<Picture> {
        let drawn = match &self.content {
            Content::Cel(cel) => cel.draw(self.offset, audit),
            Content::Screen(screen) => screen.draw().map(|(picture, order)| {
                let mut note = |cause, message| {
                    audit.report(Finding::note(&format!("{format}.{cause}"), message).at(self.offset));
                };
                if screen.orders.len() > 1 {
                    note(
                        "order-measured",
                        format!("it is drawn as {order}, going by its roughness; see --view orders"),
                    );
                }
                if screen.is_indexed() && screen.palette.is_none() {
                    note(
                        "no-palette",
                        "its colours are unknown, so it is drawn grey; see --set palette=PATH".into(),
                    );
                }
                picture
            }),
            Content::NoGeometry(..) => Err(Error::unsupported("the pixel data has no geometry")),
        };
        drawn.map_err(|error| error.shifted(self.offset))
    }

    pub fn facts(&self) -> Result<Option<FrameFacts>> {
        let Some([width, height]) = self.size()? else { return Ok(None) };
        let (depth, cel, screen) = match &self.content {
            Content::Cel(cel) => (cel.kind.depth, Some(CelFacts::of(cel)), None),
            Content::Screen(screen) => (screen.depth, None, Some(ScreenFacts::of(screen)?)),
            Content::NoGeometry(..) => return Ok(None),
        };
        Ok(Some(FrameFacts { width, height, depth, cel, screen }))
    }
}

#[derive(Serialize)]
pub(crate) struct FrameFacts {
    pub width: u32,
    pub height: u32,
    pub depth: u32,
    #[serde(flatten)]
    pub cel: Option<CelFacts>,
    #[serde(flatten)]
    pub screen: Option<ScreenFacts>,
}

/// All that a still leaves out: the position, scale and blending are listed, not applied.
#[derive(Serialize)]
pub(crate) struct CelFacts {
    coded: bool,
    packed: bool,
    lrform: bool,
    /// `ccb` or `pdat`.
    preamble: &'static str,
    pub colours: Option<usize>,
    black_is_transparent: bool,
    blends: bool,
    pub position: [f64; 2],
    scale: [f64; 2],
    flags: String,
    pub pixc: String,
    pre0: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pre1: Option<String>,
}

impl CelFacts {
    pub fn of(cel: &Cel) -> Self {
        let control = &cel.control;
        let hex = |word: u32| format!("{word:#010x}");
        let fixed = |value: i32, bits: u32| f64::from(value) / f64::from(1 << bits);
        Self {
            coded: cel.kind.is_coded,
            packed: cel.is_packed(),
            lrform: cel.kind.is_lrform,
            preamble: if control.has(flag::HOLDS_PREAMBLE) { "ccb" } else { "pdat" },
            colours: cel.palette.as_ref().map(|palette| palette.len()),
            black_is_transparent: !control.has(flag::DRAWS_BLACK),
            blends: [false, true].iter().any(|&mode| control.processor(mode).reads_frame_buffer()),
            position: control.position.map(|value| fixed(value, 16)),
            scale: [fixed(control.scale[0], 20), fixed(control.scale[1], 16)],
            flags: hex(control.flags),
            pixc: hex(control.pixc),
            pre0: hex(control.preamble.0[0]),
            pre1: (!cel.is_packed()).then(|| hex(control.preamble.0[1])),
        }
    }

    /// How it is stored, as one word: `coded+packed`.
    pub fn storage(&self) -> String {
        let coding = if self.coded { "coded" } else { "uncoded" };
        let packing = if self.packed { "packed" } else { "unpacked" };
        format!("{coding}+{packing}{}", if self.lrform { "+lrform" } else { "" })
    }
}

#[derive(Serialize)]
pub(crate) struct ScreenFacts {
    pub order: Order,
    order_is_measured: bool,
    z24: bool,
    vdl_tables: u64,
}

impl ScreenFacts {
    fn of(screen: &Screen) -> Result<Self> {
        Ok(Self {
            order: if let [order] = screen.orders[..] { order } else { screen.draw()?.1 },
            order_is_measured: screen.orders.len() > 1,
            z24: screen.depth == 32,
            vdl_tables: screen.tables.as_ref().map_or(0, |tables| tables.count()),
        })
    }
}
