//! Works out a node's stack of formats: sniff, then open, from the outside in.

use std::cell::RefCell;
use std::sync::Arc;

use super::Node;
use super::layers::{Opened, Stack};
use crate::child::Identity;
use crate::walk::Window;
use crate::{Data, Error, ErrorKind, Finding, Format, Inner, Layer, Opening, Probe, Result, Role, limits};

const HEAD: usize = 4096;

/// What came of trying formats on some bytes.
enum Attempt {
    Opened(&'static Format, Arc<dyn Layer>),
    Broken(Option<&'static Format>, Error),
    Unknown,
    /// None of the formats that the bytes may be in is of interest, so none was opened.
    Unwanted,
}

impl Node {
    /// The stack, or `None` as soon as it is plain that it cannot lead to a `wanted` format.
    pub(super) fn recognise(&self, wanted: Option<&[&str]>) -> Option<Stack> {
        let mut stack = Stack::default();
        let first = match (self.is_folder(), self.data()) {
            (true, _) => return Some(stack),
            (false, Err(error)) => return Some(self.broken(stack, None, error)),
            (false, Ok(data)) => match (&self.entry().identity, self.0.forced) {
                (Identity::Opened(format, layer), forced)
                    if forced.is_none_or(|forced| forced == *format) =>
                {
                    Inner::Opened(format, layer.clone(), data.clone())
                }
                (Identity::Plain, None) => return Some(Stack { content: data.clone(), ..stack }),
                _ => Inner::Bytes(data.clone()),
            },
        };
        let mut next = Some(first);
        loop {
            let attempt = match next {
                Some(Inner::Opened(format, layer, data)) => {
                    stack.content = data;
                    Attempt::Opened(format, layer)
                }
                Some(Inner::Bytes(data)) => {
                    stack.content = data;
                    if stack.layers.last().is_some_and(|outer| outer.format.role == Role::Carrier) {
                        let window = Arc::new(Window::new(stack.content));
                        stack.content = Data::shared(window.clone());
                        stack.window = Some(window);
                    }
                    self.attempt(&stack, None, wanted)
                }
                None => match stack.innermost().filter(|&last| self.0.forced != Some(last)) {
                    Some(last)
                        if self
                            .session()
                            .registry
                            .formats()
                            .any(|format| format.refines == Some(last.id)) =>
                    {
                        self.attempt(&stack, Some(last.id), None)
                    }
                    _ => Attempt::Unknown,
                },
            };
            let (format, layer) = match attempt {
                Attempt::Opened(format, layer) => (format, layer),
                Attempt::Broken(format, error) => return Some(self.broken(stack, format, error)),
                Attempt::Unknown => return Some(stack),
                Attempt::Unwanted => return None,
            };
            if let Err(error) =
                limits::within("the number of layers", stack.layers.len() as u64 + 1, limits::LAYERS)
            {
                return Some(self.broken(stack, Some(format), error));
            }
            next = layer.inner();
            stack.layers.push(Opened { format, layer, data: stack.content.clone() });
        }
    }

    fn broken(&self, stack: Stack, format: Option<&'static Format>, error: Error) -> Stack {
        let stack = Stack { broken: Some((format, error.clone())), ..stack };
        self.report(Finding::from_error(stack.innermost().map_or("file", |format| format.id), &error));
        stack
    }

    /// The format that the user or the container named, until it is in the stack.
    fn named_format(&self, stack: &Stack) -> Option<&'static Format> {
        let by_container =
            if let Identity::Named(format) = self.entry().identity { Some(format) } else { None };
        self.0
            .forced
            .or(by_container)
            .filter(|&named| stack.layers.iter().all(|opened| opened.format != named))
    }

    fn attempt(&self, stack: &Stack, refining: Option<&str>, wanted: Option<&[&str]>) -> Attempt {
        let head = match stack.content.head(HEAD) {
            Ok(head) => head,
            Err(error) => return Attempt::Broken(None, error),
        };
        let probe = Probe {
            size: stack.content.len(),
            head: &head,
            name: self.name(),
            outer: stack.layers.last().map(|outer| outer.format.id),
            container: self.container().and_then(Node::format).map(|format| format.id),
        };
        let registry = self.session().registry;
        let named = self.named_format(stack);
        // A named format still lies inside its carriers, its wrappers and the format that it refines.
        let is_outside = |named: &Format, format: &Format| {
            format != named
                && (matches!(format.role, Role::Carrier | Role::Wrapper) || named.refines == Some(format.id))
        };
        let mut candidates: Vec<_> = registry
            .formats()
            .filter(|format| {
                format.refines == refining && named.is_none_or(|named| is_outside(named, format))
            })
            .filter(|format| (format.sniff)(&probe))
            .collect();
        match named {
            Some(named) if named.refines == refining && (named.sniff)(&probe) => candidates.insert(0, named),
            _ => candidates.extend(named),
        }
        if let Some(wanted) = wanted
            && !stack
                .layers
                .iter()
                .any(|opened| wanted.contains(&opened.format.id) || opened.format.role == Role::Carrier)
            && !candidates.iter().any(|format| registry.leads_to(format, wanted))
            && !self.carvers_lead_to(wanted)
        {
            return Attempt::Unwanted;
        }
        for format in candidates {
            let is_named = named == Some(format);
            match self.open(format, stack, probe, is_named) {
                Ok(layer) => return Attempt::Opened(format, layer.into()),
                Err(error) if matches!(error.kind(), ErrorKind::Mismatch) && !is_named => {}
                Err(error) => return Attempt::Broken(Some(format), error),
            }
        }
        Attempt::Unknown
    }

    fn open(
        &self,
        format: &Format,
        stack: &Stack,
        probe: Probe<'_>,
        is_named: bool,
    ) -> Result<Box<dyn Layer>> {
        let outer = stack.layers.last().map(|outer| &*outer.layer);
        let opening = Opening {
            data: &stack.content,
            probe,
            node: self,
            is_named,
            outer,
            findings: RefCell::default(),
        };
        let layer = (format.open)(&opening);
        if !layer.as_ref().is_err_and(|error| matches!(error.kind(), ErrorKind::Mismatch)) {
            opening.findings.take().into_iter().for_each(|finding| self.report(finding));
        }
        layer
    }
}
