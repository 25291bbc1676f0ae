//! The layer that every picture format opens as, and its views.

use std::sync::Arc;
use std::time::Duration;

use discdig_core::media::{Animation, Cell, Part, Picture, Rgba, Table};
use discdig_core::{
    Audit, Check, Child, Data, Error, Facts, Finding, Layer, Media, Node, Result, Span, View, limits, row,
};
use serde::Serialize;

use super::cel::packed;
use super::chunked::{Extras, carve};
use super::colour::{self, CLEAR, Palette};
pub(crate) use super::frame::Frame;
use super::frame::{Content, FrameFacts};
use super::settings;
use super::sheet::Sheet;

pub(crate) const VIEWS: &[View] = &[
    View::new("picture", "the picture").by_default(),
    View::new("frames", "each picture, numbered").by_default(),
    View::new("list", "a row for each picture, and for pixel data with no geometry").by_default(),
    View::new("animation", "the pictures in a loop"),
    View::new("sheet", "the pictures side by side"),
    View::new("orders", "a screen in five pixel orders side by side, the smoothest first"),
    View::new("roughness", "how rough a screen is in each of those orders"),
];

/// For animations that do not say: 15 frames a second.
const USUAL_SIXTIETHS: f64 = 4.0;
const GAP: u32 = 4;

/// The frames of one file.
#[derive(Default)]
pub(crate) struct Pictures {
    pub frames: Vec<Frame>,
    pub spans: Vec<Span>,
    /// Checks that were settled on opening, and whether each held. Opening has reported the misses.
    pub settled: Vec<(&'static Check, bool)>,
    pub extras: Extras,
    /// A palette that no frame need use.
    pub palette: Option<Palette>,
    /// Bytes after the last chunk, in which there may be more cels, and their offset.
    pub rest: Option<(u64, Data)>,
}

#[derive(Serialize)]
struct PictureFacts<'a> {
    frames: usize,
    #[serde(skip_serializing_if = "is_zero")]
    without_geometry: usize,
    #[serde(skip_serializing_if = "is_zero")]
    anti_aliased_pairs: usize,
    /// Of the first frame.
    #[serde(flatten)]
    first: Option<FrameFacts>,
    #[serde(flatten)]
    extras: &'a Extras,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Pictures {
    pub fn new(frames: Vec<Frame>, spans: Vec<Span>) -> Self {
        Self { frames, spans, ..Self::default() }
    }

    /// The colours that `--set palette=` takes from this file.
    pub(super) fn first_palette(&self) -> Option<Arc<[Rgba]>> {
        let of_cel = self.frames.iter().find_map(|frame| frame.cel()?.palette.as_ref());
        let widened = self
            .palette
            .as_ref()
            .or(of_cel)
            .map(|palette| palette.iter().copied().map(colour::opaque).collect());
        widened.or_else(|| self.frames.iter().find_map(|frame| frame.screen()?.palette.clone()))
    }

    /// The frame that frame `index` is the edge mask of.
    fn masked_by(&self, index: usize) -> Option<usize> {
        index.checked_sub(1).filter(|&earlier| self.frames[index].is_mask_of(&self.frames[earlier]))
    }

    /// The frames that can be drawn, with their numbers, completed by the user's settings.
    fn drawable(&self, node: &Node) -> Result<Vec<(usize, Frame)>> {
        let mut frames = Vec::new();
        for (index, frame) in self.frames.iter().enumerate() {
            let mut frame = frame.clone();
            if let Content::NoGeometry(data, palette) = &frame.content {
                if !settings::gives_geometry(node) {
                    continue;
                }
                let described = settings::describe(node, data, palette.clone());
                let Some(cel) = node.salvage(described)? else {
                    continue;
                };
                if cel.control.size.is_none() {
                    let message = "the size is a guess, from the rows as they read at the given depth";
                    node.report(Finding::note("pdat.size-guessed", message));
                }
                frame.content = cel.into();
            }
            let given = || node.memo(|| settings::palette(node)).map(|palette| (*palette).clone());
            match &mut frame.content {
                Content::Cel(cel) if cel.kind.is_coded && cel.palette.is_none() => {
                    let narrow = |&[red, green, blue, _]: &Rgba| {
                        colour::from_channels([red, green, blue].map(|level| u16::from(level >> 3)))
                    };
                    cel.palette = given()?.map(|colours| colours.iter().map(narrow).collect());
                }
                Content::Screen(screen) if screen.is_indexed() && screen.palette.is_none() => {
                    screen.palette = given()?;
                }
                _ => {}
            }
            frames.push((index, frame));
        }
        Ok(frames)
    }

    fn list(&self) -> Result<Table> {
        let mut rows = Vec::new();
        for (index, frame) in self.frames.iter().enumerate() {
            let facts = frame.facts()?;
            let cel = facts.as_ref().and_then(|facts| facts.cel.as_ref());
            let screen = facts.as_ref().and_then(|facts| facts.screen.as_ref());
            let storage = cel.map(|cel| cel.storage()).or(screen.map(|screen| screen.order.to_string()));
            let remark = match self.masked_by(index) {
                Some(earlier) => Some(format!("edge mask of frame {earlier}")),
                None if frame.has_geometry() => None,
                None => Some(guess(&frame.data().read_all()?)),
            };
            rows.push(row![
                index,
                Cell::Hex(frame.offset),
                frame.data().len(),
                facts.as_ref().map(|facts| facts.width),
                facts.as_ref().map(|facts| facts.height),
                facts.as_ref().map(|facts| facts.depth),
                storage,
                cel.and_then(|cel| cel.colours),
                cel.map(|cel| cel.position[0]),
                cel.map(|cel| cel.position[1]),
                cel.map(|cel| &cel.pixc),
                remark,
            ]);
        }
        let columns = [
            "frame", "offset", "bytes", "width", "height", "depth", "storage", "colours", "x", "y", "pixc",
            "remark",
        ];
        Ok(Table::new(columns, rows))
    }

    fn animation(&self, node: &Node) -> Result<Animation> {
        let (mut frames, mut pixels) = (Vec::new(), 0);
        for (_, frame) in self.drawable(node)?.iter().filter(|(index, _)| self.masked_by(*index).is_none()) {
            let picture = draw(node, frame)?;
            pixels += picture.pixels().len() as u64;
            limits::within("the number of pixels in an animation", pixels, limits::PIXELS)?;
            frames.push(picture);
        }
        let sixtieths = self.extras.sixtieths_per_frame.filter(|time| (1.0..=600.0).contains(time));
        Ok(Animation { frames, delay: Duration::from_secs_f64(sixtieths.unwrap_or(USUAL_SIXTIETHS) / 60.0) })
    }

    fn sheet(&self, node: &Node) -> Result<Picture> {
        let frames = self.drawable(node)?;
        let mut cell = [1, 1];
        for (_, frame) in &frames {
            let [width, height] = frame.size()?.unwrap_or_default();
            cell = [cell[0].max(width), cell[1].max(height)];
        }
        let pictures = frames.iter().map(|(_, frame)| draw(node, frame));
        Sheet::square(frames.len(), cell, GAP).draw(frames.len(), CLEAR, pictures)
    }

    fn orders(&self, node: &Node, view: &str) -> Result<Media> {
        let frames = self.drawable(node)?;
        let screen = frames.iter().find_map(|(_, frame)| frame.screen()).ok_or_else(nothing_to_draw)?;
        let candidates = screen.candidates()?;
        if view == "roughness" {
            let rows = candidates.iter().map(|candidate| {
                let [vertical, horizontal] = [candidate.vertical, candidate.horizontal];
                let ratio = (horizontal > 0.0).then(|| Cell::rounded(vertical / horizontal, 2));
                row![
                    candidate.order.to_string(),
                    Cell::rounded(vertical, 2),
                    Cell::rounded(horizontal, 2),
                    ratio
                ]
            });
            return Ok(Table::new(["order", "vertical", "horizontal", "ratio"], rows).into());
        }
        let count = candidates.len();
        let sheet = Sheet { columns: count as u32, cell: [screen.width, screen.whole_rows()], gap: GAP };
        sheet
            .draw(count, CLEAR, candidates.into_iter().map(|candidate| Ok(candidate.picture)))
            .map(Media::from)
    }
}

/// What packed rows give away about data with no geometry.
fn guess(bytes: &[u8]) -> String {
    match [4, 16].map(|depth| packed::rows_that_close(bytes, depth)) {
        [_, Some(rows)] => format!("no geometry; perhaps {rows} packed rows of 8 or 16 bits"),
        [Some(rows), _] => format!("no geometry; perhaps {rows} packed rows of 1 to 6 bits"),
        _ => "no geometry".to_owned(),
    }
}

fn nothing_to_draw() -> Error {
    Error::unsupported("it has no picture that can be drawn")
}

fn format_id(node: &Node) -> &'static str {
    node.format().map_or("cel", |format| format.id)
}

/// Draws a frame, and reports on `node` what was wrong or assumed.
fn draw(node: &Node, frame: &Frame) -> Result<Picture> {
    let mut audit = Audit::default();
    let picture = frame.draw(format_id(node), &mut audit);
    node.settle(audit);
    picture
}

impl Layer for Pictures {
    fn facts(&self, _node: &Node) -> Result<Facts> {
        let described = || self.frames.iter().filter(|frame| frame.has_geometry());
        Facts::of(&PictureFacts {
            frames: described().count(),
            without_geometry: self.frames.len() - described().count(),
            anti_aliased_pairs: (0..self.frames.len()).filter_map(|index| self.masked_by(index)).count(),
            first: described().next().map(Frame::facts).transpose()?.flatten(),
            extras: &self.extras,
        })
    }

    fn children(&self, _node: &Node) -> Result<Vec<Child>> {
        self.rest.as_ref().map_or(Ok(Vec::new()), |(offset, rest)| carve::cels_in(rest, *offset))
    }

    fn spans(&self, node: &Node) -> Result<Vec<Span>> {
        let mut spans = self.spans.clone();
        if let Some((offset, rest)) = &self.rest {
            spans.extend(carve::spans(node.entries()?, rest, *offset));
        }
        Ok(spans)
    }

    fn check(&self, node: &Node, audit: &mut Audit) -> Result<()> {
        self.settled.iter().for_each(|&(check, held)| audit.tally(check, held.into(), 1));
        for (_, frame) in self.drawable(node)? {
            // A screen's size was checked on opening, and its pixels cannot be wrong.
            if frame.screen().is_none_or(|screen| screen.orders.len() > 1) {
                node.salvage(frame.draw(format_id(node), audit))?;
            }
        }
        Ok(())
    }

    fn offers(&self, node: &Node, view: &View) -> bool {
        let is_drawn = self.frames.iter().any(Frame::has_geometry) || settings::gives_geometry(node);
        match view.name {
            "list" => !self.frames.is_empty(),
            "picture" => is_drawn && self.frames.len() == 1,
            "orders" | "roughness" => self.frames.iter().any(|frame| frame.screen().is_some()),
            _ => is_drawn && self.frames.len() > 1,
        }
    }

    fn render(&self, node: &Node, view: &str) -> Result<Media> {
        match view {
            "picture" => {
                draw(node, &self.drawable(node)?.first().ok_or_else(nothing_to_draw)?.1).map(Media::from)
            }
            "frames" => {
                let digits = (self.frames.len() - 1).to_string().len().max(3);
                let (frames, node) = (self.drawable(node)?, node.clone());
                // A frame that cannot be drawn costs only itself.
                Ok(Media::streamed(frames.into_iter().filter_map(move |(index, frame)| {
                    let part =
                        draw(&node, &frame).map(|picture| Part::new(format!("{index:0digits$}"), picture));
                    node.salvage(part).transpose()
                })))
            }
            "animation" => self.animation(node).map(Media::from),
            "sheet" => self.sheet(node).map(Media::from),
            "list" => self.list().map(Media::from),
            _ => self.orders(node, view),
        }
    }
}
