//! What views give: values that know nothing of the files or pages that they become.

mod animation;
mod film;
mod model;
mod picture;
mod sound;
mod table;
mod text;

pub use animation::Animation;
pub use film::{CodedFrame, Film, FrameRate, Player, Video};
pub use model::{Material, Mesh, Model, ModelNode, Primitive, Texture, Topology, Transform};
pub use picture::{Picture, Rgba};
pub use sound::{Listener, Loop, Sound};
pub use table::{Cell, Table};
pub use text::{Syntax, Text};

use crate::{Data, Result};

/// The result of a view.
pub enum Media {
    /// Lines of text.
    Text(Text),
    /// Rows under named columns.
    Table(Table),
    /// One picture.
    Picture(Picture),
    /// Pictures in a loop.
    Animation(Animation),
    /// Sampled sound.
    Sound(Sound),
    /// A film, whose frames are copied as they are.
    Film(Film),
    /// A film that is to be encoded anew as MP4, which takes an installed ffmpeg.
    Mp4(Film),
    /// A three-dimensional scene.
    Model(Model),
    /// Bytes that are in an open format already.
    File {
        /// The format's usual extension, without the dot.
        extension: &'static str,
        /// The bytes.
        data: Data,
    },
    /// Several named results, made one at a time: files of a folder, or sections of a page.
    Several(Parts),
}

/// The parts of [`Media::Several`].
pub type Parts = Box<dyn Iterator<Item = Result<Part>> + Send>;

/// One of several results.
pub struct Part {
    /// Its name without an extension: `000`, `ST0010`. A `/` makes folders.
    pub name: String,
    /// The result.
    pub media: Media,
}

impl Part {
    /// A named result.
    pub fn new(name: impl Into<String>, media: impl Into<Media>) -> Self {
        Self { name: name.into(), media: media.into() }
    }
}

impl Media {
    /// Parts that are made as they are taken, so that memory does not grow with their number.
    pub fn streamed(parts: impl Iterator<Item = Result<Part>> + Send + 'static) -> Self {
        Self::Several(Box::new(parts))
    }
}

impl From<Vec<Part>> for Media {
    fn from(parts: Vec<Part>) -> Self {
        Self::streamed(parts.into_iter().map(Ok))
    }
}

macro_rules! into_media {
    ($($kind:ident),*) => {$(
        impl From<$kind> for Media {
            fn from(value: $kind) -> Self {
                Self::$kind(value)
            }
        }
    )*};
}

into_media!(Text, Table, Picture, Animation, Sound, Film, Model);
