//! What a format declares, and what it sees while it is being recognised.

use std::any::Any;
use std::cell::RefCell;
use std::fmt;

use serde::Serialize;

use crate::{Check, Child, Data, Error, Finding, Layer, Node, Result, SurveyEntry, View};

/// One format: a `static` in its own module, built on [`Format::BASE`].
pub struct Format {
    /// Short and lower-case. Scripts depend on it.
    pub id: &'static str,
    /// What a person calls it.
    pub name: &'static str,
    /// Its place in the tree.
    pub role: Role,
    /// The formats that can lie anywhere inside it, so that `--only` opens no more than it must.
    pub holds: Holds,
    /// The format whose same bytes it reads more closely, as a game's own index does a file system. It is
    /// tried after that format and nowhere else; [`Opening::outer`] gives that layer.
    pub refines: Option<&'static str>,
    /// Why we believe that it is read rightly.
    pub evidence: Evidence,
    /// Its views.
    pub views: &'static [View],
    /// The `--set` keys that it reads.
    pub settings: &'static [Setting],
    /// Its checks. Those that a node gives no occasion for are listed as not exercised.
    pub checks: &'static [&'static Check],
    /// A quick look, with no reads: might the bytes be in this format?
    pub sniff: fn(&Probe<'_>) -> bool,
    /// Confirms by walking the bytes. [`Error::mismatch`] passes them on to the next format; any other
    /// error says that they are in this format and cannot be read.
    pub open: fn(&Opening<'_>) -> Result<Box<dyn Layer>>,
    /// Finds instances inside a node of unknown format, or one that is [`Layer::is_carved`].
    pub carve: Option<Carver>,
}

/// See [`Format::carve`].
pub type Carver = fn(&Node) -> Result<Vec<Child>>;

impl Format {
    /// A plain file with no header, which is known only from its container or `--as`.
    pub const BASE: Self = Self {
        id: "",
        name: "",
        role: Role::File,
        holds: Holds::Nothing,
        refines: None,
        evidence: Evidence::Inferred(""),
        views: &[],
        settings: &[],
        checks: &[],
        sniff: |_| false,
        open: |_| Err(Error::mismatch()),
        carve: None,
    };
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl fmt::Debug for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.id)
    }
}

/// Formats and surveys that belong together. Recognition tries formats in this order.
#[derive(Clone, Copy)]
pub struct Family {
    /// The formats.
    pub formats: &'static [&'static Format],
    /// The surveys.
    pub surveys: &'static [SurveyEntry],
}

/// A format's place in the tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// Carries a disc's sectors: `chd`, `cd`.
    Carrier,
    /// Its children are files: `opera`, `zip`.
    FileSystem,
    /// Compresses one thing, which `--unpack` gives: `arx`, `slz`.
    Wrapper,
    /// Anything else. Its children, if any, are members.
    File,
}

/// What can lie inside a format, as an inner layer or at any depth.
#[derive(Clone, Copy, Debug)]
pub enum Holds {
    /// No other format.
    Nothing,
    /// These formats, and what they hold.
    Only(&'static [&'static str]),
    /// Any format.
    Anything,
}

/// The best evidence that a format is read rightly, and a line that says what it is.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "kebab-case", tag = "grade", content = "detail")]
pub enum Evidence {
    /// Checked on real files.
    RealFiles(&'static str),
    /// Checked against an independent program, on made files.
    Peer(&'static str),
    /// Follows a specification or published research, and is tested on our own fixtures only.
    Published(&'static str),
    /// The layout is inferred, or only partly known.
    Inferred(&'static str),
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::RealFiles(detail) => write!(f, "real files: {detail}"),
            Self::Peer(detail) => write!(f, "independent program: {detail}"),
            Self::Published(detail) => write!(f, "published layout, own fixtures only: {detail}"),
            Self::Inferred(detail) => write!(f, "inferred or partial: {detail}"),
        }
    }
}

/// A key that users can give with `--set KEY=VALUE`.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Setting {
    /// The key.
    pub key: &'static str,
    /// What the value is.
    pub about: &'static str,
}

/// All that a sniff sees.
#[derive(Clone, Copy)]
pub struct Probe<'a> {
    /// The length of the bytes.
    pub size: u64,
    /// Their first 4 KiB, or all of them.
    pub head: &'a [u8],
    /// The node's name, as a hint.
    pub name: &'a str,
    /// The id of the layer around these bytes on the same node.
    pub outer: Option<&'static str>,
    /// The id of the disc or archive that holds the node; `None` for a file of the host.
    pub container: Option<&'static str>,
}

impl Probe<'_> {
    /// Whether the name ends in a dot and `extension`, in any case.
    pub fn has_extension(&self, extension: &str) -> bool {
        self.name.rsplit_once('.').is_some_and(|(_, own)| own.eq_ignore_ascii_case(extension))
    }
}

/// What [`Format::open`] works with.
pub struct Opening<'a> {
    /// The bytes to read.
    pub data: &'a Data,
    /// What the sniff saw.
    pub probe: Probe<'a>,
    /// The node, for its settings, parent and siblings. Its own layers are not there yet: do not ask for them.
    pub node: &'a Node,
    /// The user or the container named this format, so no confirmation is needed.
    pub is_named: bool,
    pub(crate) outer: Option<&'a dyn Layer>,
    pub(crate) findings: RefCell<Vec<Finding>>,
}

impl Opening<'_> {
    /// Reports a finding, which is dropped if the format turns out not to match.
    pub fn report(&self, finding: Finding) {
        self.findings.borrow_mut().push(finding);
    }

    /// The layer around these bytes, if it is an `L`.
    pub fn outer<L: Layer>(&self) -> Option<&L> {
        self.outer.and_then(|layer| (layer as &dyn Any).downcast_ref())
    }
}
