//! Why something could not be read or done.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

/// A result with discdig's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A cause, with the node and offset where it arose.
#[derive(Clone, Debug)]
pub struct Error(Box<Located>);

#[derive(Clone, Debug)]
struct Located {
    kind: ErrorKind,
    path: Option<String>,
    offset: Option<u64>,
}

/// The causes of an [`Error`]. "Your dump is damaged" and "we cannot read this" are different news.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The bytes are not in this format, so recognition tries the next.
    #[error("the bytes are not in this format")]
    Mismatch,
    /// The data contradicts its own format.
    #[error("{0}")]
    Damaged(String),
    /// The data ends before something that it declares.
    #[error("the data is cut short: {needed} bytes are needed and {available} remain")]
    Truncated {
        /// Bytes asked for.
        needed: u64,
        /// Bytes that were there.
        available: u64,
    },
    /// Sound as far as we know, but we cannot read it.
    #[error("{0}")]
    Unsupported(String),
    /// Past one of the stated [`limits`](crate::limits).
    #[error("{what} is {value}, past the limit of {limit}")]
    Limit {
        /// What was measured.
        what: &'static str,
        /// What the data asks for.
        value: u64,
        /// The most that is allowed.
        limit: u64,
    },
    /// The host could not read an input.
    #[error("cannot read: {0}")]
    Input(Arc<io::Error>),
    /// The host could not write an output.
    #[error("cannot write {}: {source}", path.display())]
    Output {
        /// The file or stream being written.
        path: PathBuf,
        /// What the host said.
        source: Arc<io::Error>,
    },
    /// The request cannot be met as it stands: no such node, view or setting.
    #[error("{0}")]
    Usage(String),
}

impl Error {
    /// The bytes are not in this format.
    pub fn mismatch() -> Self {
        ErrorKind::Mismatch.into()
    }

    /// The data contradicts its format at `offset`.
    pub fn damaged(offset: u64, message: impl Into<String>) -> Self {
        Self::from(ErrorKind::Damaged(message.into())).at(offset)
    }

    /// `needed` bytes were wanted at `offset` of data that has `len` in all.
    #[cold]
    pub fn truncated(offset: u64, needed: u64, len: u64) -> Self {
        Self::from(ErrorKind::Truncated { needed, available: len.saturating_sub(offset) }).at(offset)
    }

    /// The data may be sound, but we cannot read it.
    pub fn unsupported(message: impl Into<String>) -> Self {
        ErrorKind::Unsupported(message.into()).into()
    }

    /// `what` is past its limit.
    pub fn limit(what: &'static str, value: u64, limit: u64) -> Self {
        ErrorKind::Limit { what, value, limit }.into()
    }

    /// The user asked for something that cannot be done; the message says what to change.
    pub fn usage(message: impl Into<String>) -> Self {
        ErrorKind::Usage(message.into()).into()
    }

    /// Reading an input failed.
    pub fn input(source: io::Error) -> Self {
        source.downcast().unwrap_or_else(|source| ErrorKind::Input(Arc::new(source)).into())
    }

    /// Writing `path` failed. A read error that travelled through an [`io`] interface stays what it was.
    pub fn output(path: impl AsRef<Path>, source: io::Error) -> Self {
        source.downcast().unwrap_or_else(|source| {
            ErrorKind::Output { path: path.as_ref().to_owned(), source: Arc::new(source) }.into()
        })
    }

    /// Sets the offset.
    #[must_use]
    pub fn at(mut self, offset: u64) -> Self {
        self.0.offset = Some(offset);
        self
    }

    /// Moves the offset on by `base`, for an error that was found in a slice.
    #[must_use]
    pub fn shifted(mut self, base: u64) -> Self {
        self.0.offset = self.0.offset.map(|offset| offset.saturating_add(base));
        self
    }

    /// Names the node, unless a deeper one is named already.
    #[must_use]
    pub fn in_path(mut self, path: &str) -> Self {
        self.0.path.get_or_insert_with(|| path.to_owned());
        self
    }

    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    /// The address of the node where it arose.
    pub fn path(&self) -> Option<&str> {
        self.0.path.as_deref()
    }

    /// The offset where it arose.
    pub fn offset(&self) -> Option<u64> {
        self.0.offset
    }

    /// Whether the data is damaged or missing, as against beyond us.
    pub fn is_damage(&self) -> bool {
        matches!(self.kind(), ErrorKind::Damaged(_) | ErrorKind::Truncated { .. } | ErrorKind::Input(_))
    }

    /// Whether it ends a whole job. Any other error costs only its own node.
    pub fn is_fatal(&self) -> bool {
        matches!(self.kind(), ErrorKind::Output { .. } | ErrorKind::Usage(_))
    }
}

/// Goes on only when `holds`; otherwise the bytes are not in the format that is being tried.
pub fn confirm(holds: bool) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::mismatch()) }
}

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Self {
        Self(Box::new(Located { kind, path: None, offset: None }))
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = self.path() {
            write!(f, "{path}: ")?;
        }
        write!(f, "{}", self.kind())?;
        self.offset().map_or(Ok(()), |offset| write!(f, " (at offset {offset:#x})"))
    }
}

impl std::error::Error for Error {}
