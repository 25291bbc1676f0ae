//! The files of a report, with what a page must know to show them.

use discdig_core::media::{Picture, Syntax};
use discdig_core::{Media, Node, Result};
use serde::Serialize;

use super::Assets;
use crate::jobs::Keeper;
use crate::output::{Output, Written};

/// A file that a view became.
#[derive(Clone, Debug, Serialize)]
pub struct Exhibit {
    /// Its path and length.
    #[serde(flatten)]
    pub written: Written,
    /// What it holds.
    #[serde(flatten)]
    pub shape: Shape,
    /// For a film, the path of its contact sheet, where its format reports one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
}

/// The kind and measures of one result.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase", tag = "kind")]
pub enum Shape {
    /// A picture, or several in a loop.
    Picture {
        /// Its width in pixels.
        width: u32,
        /// Its height in pixels.
        height: u32,
        /// 1 for a still.
        frames: usize,
    },
    /// Sampled sound.
    Sound {
        /// Its length.
        seconds: f64,
        /// Frames a second.
        rate: u32,
        /// Samples in a frame.
        channels: u16,
    },
    /// A film.
    Film {
        /// Its width in pixels.
        width: u32,
        /// Its height in pixels.
        height: u32,
        /// How many frames it has.
        frames: usize,
        /// Its length.
        seconds: f64,
        /// Whether it has sound.
        has_sound: bool,
    },
    /// A script, a listing or other text.
    Text {
        /// Its language.
        #[serde(skip)]
        syntax: Syntax,
    },
    /// Rows under named columns.
    Table {
        /// How many rows.
        rows: usize,
    },
    /// Anything else, such as a model.
    File,
}

impl Shape {
    /// The shape of one result. It decodes nothing.
    pub fn of(media: &Media) -> Self {
        match media {
            Media::Picture(picture) => Self::of_frames(std::slice::from_ref(picture)),
            Media::Animation(animation) => Self::of_frames(&animation.frames),
            Media::Sound(sound) => {
                Self::Sound { seconds: sound.seconds(), rate: sound.rate, channels: sound.channels }
            }
            Media::Film(film) | Media::Mp4(film) => Self::Film {
                width: film.width,
                height: film.height,
                frames: film.video.frames(),
                seconds: film.seconds(),
                has_sound: film.sound.is_some(),
            },
            Media::Text(text) => Self::Text { syntax: text.syntax },
            Media::Table(table) => Self::Table { rows: table.rows.len() },
            Media::Model(_) | Media::File { .. } | Media::Several(_) => Self::File,
        }
    }

    fn of_frames(frames: &[Picture]) -> Self {
        let most = |side: fn(&Picture) -> u32| frames.iter().map(side).max().unwrap_or(0);
        Self::Picture { width: most(Picture::width), height: most(Picture::height), frames: frames.len() }
    }
}

/// Writes the results that the choice of assets keeps.
pub(super) struct Exhibiting<'a> {
    pub output: &'a Output,
    pub assets: Assets,
}

impl Keeper for Exhibiting<'_> {
    type Kept = Exhibit;

    fn keep(&self, node: &Node, media: Media, path: &str) -> Result<Option<Exhibit>> {
        let shape = Shape::of(&media);
        let is_heavy = matches!(shape, Shape::Sound { .. } | Shape::Film { .. } | Shape::File);
        if self.assets == Assets::None || self.assets == Assets::PicturesAndScripts && is_heavy {
            return Ok(None);
        }
        Ok(self.output.keep(node, media, path)?.map(|written| Exhibit { written, shape, sheet: None }))
    }
}
