//! A node's stack of formats, and their joint answers.

use std::any::Any;
use std::sync::Arc;

use super::Node;
use crate::memo::race;
use crate::walk::Window;
use crate::{
    Audit, Data, Error, Facts, Format, Layer, Layout, Link, Media, Payload, Result, Role, Span, View,
};

/// One format opened on a node.
#[derive(Clone)]
pub struct Opened {
    /// The format.
    pub format: &'static Format,
    /// Its answers.
    pub layer: Arc<dyn Layer>,
    /// The bytes that it reads.
    pub data: Data,
}

#[derive(Default)]
pub(super) struct Stack {
    /// From the outermost in.
    pub layers: Vec<Opened>,
    /// The format that the innermost bytes are in, if they cannot be read, and why.
    pub broken: Option<(Option<&'static Format>, Error)>,
    pub content: Data,
    pub window: Option<Arc<Window>>,
}

impl Stack {
    pub fn failure(&self) -> Option<&(Option<&'static Format>, Error)> {
        self.broken.as_ref()
    }

    pub fn innermost(&self) -> Option<&'static Format> {
        self.broken.as_ref().and_then(|broken| broken.0).or(self.layers.last().map(|opened| opened.format))
    }

    pub fn layout(&self) -> Option<&Layout> {
        self.layers.iter().rev().find_map(|opened| opened.layer.layout())
    }
}

impl Node {
    pub(super) fn stack(&self) -> &Stack {
        race(&self.0.stack, || self.recognise(None).unwrap_or_default())
    }

    /// Whether it is, or may hold, one of the `wanted` formats. If not, it is left unopened.
    pub fn leads_to(&self, wanted: &[&str]) -> bool {
        if self.0.stack.get().is_none() {
            let Some(stack) = self.recognise(Some(wanted)) else { return false };
            let _ = self.0.stack.set(stack);
        }
        let registry = self.session().registry;
        self.is_folder()
            || self.formats().any(|format| registry.leads_to(format, wanted))
            || self.is_carved() && self.carvers_lead_to(wanted)
    }

    pub(super) fn carvers_lead_to(&self, wanted: &[&str]) -> bool {
        let registry = self.session().registry;
        registry.formats().any(|format| format.carve.is_some() && registry.leads_to(format, wanted))
    }

    /// Its layers, from the outermost in. The first call recognises the node.
    pub fn layers(&self) -> &[Opened] {
        &self.stack().layers
    }

    /// Its formats from the outermost in, including one that could not be opened.
    pub fn formats(&self) -> impl Iterator<Item = &'static Format> {
        let broken = self.stack().failure().and_then(|broken| broken.0);
        self.layers().iter().map(|opened| opened.format).chain(broken)
    }

    /// Its innermost format.
    pub fn format(&self) -> Option<&'static Format> {
        self.stack().innermost()
    }

    /// Whether any of its layers has this format id.
    pub fn is(&self, id: &str) -> bool {
        self.formats().any(|format| format.id == id)
    }

    /// Why its innermost bytes could not be opened, if they could not.
    pub fn failure(&self) -> Option<&Error> {
        self.stack().failure().map(|broken| &broken.1)
    }

    /// Its layer of type `L`, which gives a format's own typed view of the node.
    pub fn layer<L: Layer>(&self) -> Option<&L> {
        self.layers().iter().rev().find_map(|opened| (&*opened.layer as &dyn Any).downcast_ref())
    }

    /// Whether its children are files: it is a folder or a disc.
    pub fn holds_files(&self) -> bool {
        self.is_folder()
            || self.formats().any(|format| matches!(format.role, Role::Carrier | Role::FileSystem))
    }

    /// Whether it is a disc image, even one that cannot be read.
    pub fn is_disc(&self) -> bool {
        self.layout().is_some() || self.formats().any(|format| format.role == Role::Carrier)
    }

    /// Its innermost bytes: a disc's user data, a packed file's content.
    pub fn content(&self) -> Result<Data> {
        self.data().map(|_| self.stack().content.clone())
    }

    /// Its bytes with any compressing wrappers undone.
    pub fn unpacked(&self) -> Result<Data> {
        let mut layers = self.layers().iter();
        match layers.find(|opened| opened.format.role != Role::Wrapper) {
            Some(opened) => Ok(opened.data.clone()),
            None => match self.stack().failure() {
                Some((Some(format), error)) if format.role == Role::Wrapper => Err(error.clone()),
                _ => self.content(),
            },
        }
    }

    /// What its file system claims of its [`content`](Self::content), if it is a disc.
    pub fn layout(&self) -> Option<&Layout> {
        self.stack().layout()
    }

    pub(crate) fn window(&self) -> Option<&Window> {
        self.stack().window.as_deref()
    }

    /// The facts of all its layers.
    pub fn facts(&self) -> Result<Facts> {
        let mut facts = Facts::default();
        for opened in self.layers() {
            facts.add_inner(self.salvage(opened.layer.facts(self))?.unwrap_or_default());
        }
        Ok(facts)
    }

    /// The spans of its [`content`](Self::content).
    pub fn spans(&self) -> Result<Vec<Span>> {
        let innermost = self.layers().last().filter(|opened| opened.layer.inner().is_none());
        innermost.map_or(Ok(Vec::new()), |opened| opened.layer.spans(self))
    }

    /// The payloads of all its layers.
    pub fn payloads(&self) -> Result<Vec<Payload>> {
        let each = self.layers().iter().map(|opened| opened.layer.payloads(self));
        Ok(each.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// The links of all its layers.
    pub fn links(&self) -> Result<Vec<Link>> {
        let each = self.layers().iter().map(|opened| opened.layer.links(self));
        Ok(each.collect::<Result<Vec<_>>>()?.concat())
    }

    /// Runs the checks of its layers, or of the `only` one. Checks of every sector belong to the sweep.
    pub fn check(&self, only: Option<&Format>, audit: &mut Audit) -> Result<()> {
        for opened in self.layers().iter().filter(|opened| only.is_none_or(|only| only == opened.format)) {
            opened.format.checks.iter().for_each(|check| audit.tally(check, 0, 0));
            self.salvage(opened.layer.check(self, audit))?;
        }
        Ok(())
    }

    fn offered(&self) -> impl Iterator<Item = (&Opened, &'static View)> {
        let all = self
            .layers()
            .iter()
            .flat_map(|opened| opened.format.views.iter().map(move |view| (opened, view)));
        all.filter(|(opened, view)| opened.layer.offers(self, view))
    }

    /// The views that its layers offer.
    pub fn views(&self) -> impl Iterator<Item = &'static View> {
        self.offered().map(|(_, view)| view)
    }

    /// One of its layers' views; `None` if it has none of that name.
    pub fn render(&self, name: &str) -> Option<Result<Media>> {
        let (opened, view) = self.offered().find(|(_, view)| view.name == name)?;
        Some(opened.layer.render(self, view.name))
    }
}
