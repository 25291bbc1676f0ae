//! What a layer says about each thing inside it.

use std::sync::Arc;

use crate::{Data, Format, Layer, Name, Result};

/// A name and a view of bytes, from which the engine makes a node.
#[derive(Clone)]
pub struct Child {
    /// Its name. The engine adds `~2` and so on where siblings share one.
    pub name: Name,
    /// What it holds.
    pub body: Body,
    /// Every copy, from copy 0, where there are several. They stand in when `body` cannot be read.
    pub copies: Vec<Body>,
    /// The first sector of each copy, on a disc.
    pub sectors: Vec<u64>,
    /// The type or id that the container gives it.
    pub tag: Option<String>,
    pub(crate) identity: Identity,
}

/// The bytes or entries of a [`Child`].
#[derive(Clone)]
pub enum Body {
    /// Bytes that cost nothing to describe.
    Bytes(Data),
    /// Bytes of a known size that hold a buffer or a handle, and so are made for each use.
    Deferred(u64, Arc<dyn Fn() -> Result<Data> + Send + Sync>),
    /// A folder, whose entries are made for each use.
    Folder(Arc<dyn Fn() -> Result<Vec<Child>> + Send + Sync>),
}

#[derive(Clone, Default)]
pub(crate) enum Identity {
    #[default]
    Recognise,
    Named(&'static Format),
    Opened(&'static Format, Arc<dyn Layer>),
    /// Only bytes: padding, or a remainder that would be taken for its parent again.
    Plain,
}

impl Body {
    /// A folder with these entries.
    pub fn folder(children: Vec<Child>) -> Self {
        Self::Folder(Arc::new(move || Ok(children.clone())))
    }

    /// Its length; 0 for a folder.
    pub fn size(&self) -> u64 {
        match self {
            Self::Bytes(data) => data.len(),
            Self::Deferred(size, _) => *size,
            Self::Folder(_) => 0,
        }
    }
}

impl Child {
    /// A child with any kind of body.
    pub fn new(name: impl Into<Name>, body: Body) -> Self {
        let identity = Identity::Recognise;
        Self { name: name.into(), body, copies: Vec::new(), sectors: Vec::new(), tag: None, identity }
    }

    /// A file or a member.
    pub fn file(name: impl Into<Name>, data: Data) -> Self {
        Self::new(name, Body::Bytes(data))
    }

    /// A folder.
    pub fn folder(name: impl Into<Name>, children: Vec<Child>) -> Self {
        Self::new(name, Body::folder(children))
    }

    /// States its format, which then opens it, inside any wrappers, without a sniff.
    #[must_use]
    pub fn named_as(self, format: &'static Format) -> Self {
        Self { identity: Identity::Named(format), ..self }
    }

    /// Gives its layer ready made, for what only the container can read: a clip, a frame with a shared palette.
    #[must_use]
    pub fn opened_as(self, format: &'static Format, layer: Arc<dyn Layer>) -> Self {
        Self { identity: Identity::Opened(format, layer), ..self }
    }

    /// Keeps it from being recognised or carved or, if it is a folder, from being listed before that is asked for.
    #[must_use]
    pub fn plain(self) -> Self {
        Self { identity: Identity::Plain, ..self }
    }

    /// Sets [`tag`](Self::tag).
    #[must_use]
    pub fn tagged(self, tag: impl Into<String>) -> Self {
        Self { tag: Some(tag.into()), ..self }
    }
}
