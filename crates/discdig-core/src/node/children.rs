//! A node's children, and how an address finds one.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Node, Origin, State};
use crate::child::Identity;
use crate::memo::race;
use crate::{Body, Child, Error, Inner, Result, Role, limits, text};

/// What each child costs of the allowance, so that empty members cannot multiply without end.
const ENTRY_COST: u64 = 256;

pub(super) struct Listing {
    entries: Vec<Child>,
    by_name: FxHashMap<String, usize>,
    /// What is left of the allowance, and the cost by which the entries share that out.
    left: u64,
    cost: u64,
}

pub(super) fn allowance(size: u64) -> u64 {
    size.saturating_mul(limits::EXPANSION).saturating_add(limits::FREE_EXPANSION)
}

fn cost(entry: &Child) -> u64 {
    entry.body.size().saturating_add(ENTRY_COST)
}

impl Node {
    /// What its layers say about its children. Unknown bytes are carved at the first call.
    pub fn entries(&self) -> Result<&[Child]> {
        self.listing().map(|listing| &listing.entries[..])
    }

    /// Its children, in the order in which they are stored.
    pub fn children(&self) -> Result<impl ExactSizeIterator<Item = Node>> {
        let listing = self.listing()?;
        Ok((0..listing.entries.len()).map(|index| self.child_at(listing, index)))
    }

    /// The child of this name: looked up exactly, then without regard to case where its file system folds it.
    pub fn child(&self, name: &str) -> Result<Option<Node>> {
        let listing @ Listing { entries, by_name, .. } = self.listing()?;
        let folded = || entries.iter().position(|entry| entry.name.as_str().eq_ignore_ascii_case(name));
        let index = by_name.get(name).copied().or_else(|| self.folds_case().then(folded)?);
        Ok(index.map(|index| self.child_at(listing, index)))
    }

    /// The child of its parent that has this name.
    pub fn sibling(&self, name: &str) -> Result<Option<Node>> {
        self.parent().map_or(Ok(None), |parent| parent.child(name))
    }

    /// The node at `path` below it. A segment may end in `@OFFSET+LENGTH` or `@copyN`.
    pub fn find(&self, path: &str) -> Result<Node> {
        path.split('/').filter(|segment| !segment.is_empty()).try_fold(self.clone(), |node, segment| {
            node.segment(segment)?.ok_or_else(|| {
                let message = match node.failure() {
                    Some(error) => format!("`{segment}` cannot be reached: {}", error.kind()),
                    None => format!("there is no `{segment}` inside it"),
                };
                Error::usage(message).in_path(node.address())
            })
        })
    }

    fn segment(&self, segment: &str) -> Result<Option<Node>> {
        if let Some(child) = self.child(segment)? {
            return Ok(Some(child));
        }
        match segment.rsplit_once('@') {
            Some(("", suffix)) => self.derive(suffix),
            Some((name, suffix)) => self.segment(name)?.map_or(Ok(None), |node| node.derive(suffix)),
            None => Ok(None),
        }
    }

    /// The range or copy that `suffix` names after an `@`; `None` if it is neither.
    pub fn derive(&self, suffix: &str) -> Result<Option<Node>> {
        let refuse = |message: String| Error::usage(message).in_path(self.address());
        let range = suffix
            .split_once('+')
            .and_then(|(offset, len)| text::parse_number(offset).zip(text::parse_number(len)));
        let name = format!("{}@{suffix}", self.name());
        let entry = if let Some((offset, len)) = range {
            let content = self.content()?;
            let past_end = |_| refuse(format!("@{suffix} reaches past its {} bytes", content.len()));
            Child::file(name, content.slice(offset, len).map_err(past_end)?)
        } else if let Some(number) =
            suffix.strip_prefix("copy").and_then(|number| number.parse::<usize>().ok())
        {
            let Child { body, copies, sectors, tag, .. } = self.entry();
            let copies = if copies.is_empty() { std::slice::from_ref(body) } else { copies };
            let missing =
                || refuse(format!("there is no copy {number}; the last is @copy{}", copies.len() - 1));
            let copy = Child::new(name, copies.get(number).ok_or_else(missing)?.clone());
            Child { sectors: sectors.get(number).copied().into_iter().collect(), tag: tag.clone(), ..copy }
        } else {
            return Ok(None);
        };
        let address = format!("{}@{suffix}", self.address());
        Ok(Some(Self(State::new(self.session(), Some(self.clone()), address, entry, Origin::Derived).into())))
    }

    fn child_at(&self, listing: &Listing, index: usize) -> Node {
        let entry = &listing.entries[index];
        let separator = if self.address().is_empty() || self.address().ends_with('/') { "" } else { "/" };
        let address = [self.address(), separator, entry.name.as_str()].concat();
        let state = State::new(self.session(), Some(self.clone()), address, entry.clone(), Origin::Listed);
        let allowance = match entry.body {
            Body::Folder(_) => listing.left,
            _ => {
                let share = u128::from(listing.left) * u128::from(cost(entry)) / u128::from(listing.cost);
                state.allowance.min(share as u64)
            }
        };
        Self(Arc::new(State { index, allowance, ..state }))
    }

    fn folds_case(&self) -> bool {
        let file_system = if self.is_folder() { self.container() } else { Some(self) };
        file_system.is_some_and(|node| node.layers().last().is_some_and(|opened| opened.layer.folds_case()))
    }

    /// Whether other formats are looked for inside it.
    pub(super) fn is_carved(&self) -> bool {
        let is_unknown = |inner| matches!(inner, Some(Inner::Bytes(_)));
        let allowed = self.layers().last().is_none_or(|last| {
            last.layer.is_carved() || last.format.role == Role::Wrapper && is_unknown(last.layer.inner())
        });
        allowed && self.failure().is_none() && !matches!(self.entry().identity, Identity::Plain)
    }

    fn listing(&self) -> Result<&Listing> {
        let list = || {
            self.list().and_then(|entries| self.admit(entries)).map_err(|error| error.in_path(self.address()))
        };
        race(&self.0.children, list).as_ref().map_err(Error::clone)
    }

    fn list(&self) -> Result<Vec<Child>> {
        if let Body::Folder(list) = &self.entry().body {
            return list();
        }
        let mut entries = Vec::new();
        for (position, opened) in self.layers().iter().rev().enumerate() {
            if position == 0 || opened.format.role == Role::Carrier {
                entries.extend(opened.layer.children(self)?);
            }
        }
        if self.is_carved() {
            for carve in self.session().registry.formats().filter_map(|format| format.carve) {
                entries.extend(carve(self)?);
            }
        }
        Ok(entries)
    }

    /// Applies the limits, and makes the names unique.
    fn admit(&self, mut entries: Vec<Child>) -> Result<Listing> {
        if !entries.is_empty() {
            limits::within("the depth of nesting", self.0.depth + 1, limits::DEPTH)?;
        }
        limits::within("the number of entries", entries.len() as u64, limits::CHILDREN)?;
        let allowed = match self.container() {
            None if self.is_folder() => u64::MAX,
            // A cue sheet is far smaller than its disc.
            _ if self.formats().any(|format| format.role == Role::Carrier) => {
                allowance(self.content()?.len().max(1 << 20))
            }
            // What a file system opens itself can point anywhere on its disc, as a 3DO's tag table does.
            Some(disc)
                if matches!(self.entry().identity, Identity::Opened(..)) && disc.layout().is_some() =>
            {
                allowance(disc.content()?.len())
            }
            _ => self.0.allowance,
        };
        let cost = entries.iter().map(cost).fold(0, u64::saturating_add);
        let left = allowed
            .checked_sub(cost)
            .ok_or_else(|| Error::limit("the size of the members", cost, allowed))?;
        let mut by_name = FxHashMap::with_capacity_and_hasher(entries.len(), Default::default());
        for (index, entry) in entries.iter_mut().enumerate() {
            while by_name.contains_key(entry.name.as_str()) {
                entry.name = format!("{}~{index}", entry.name).into();
            }
            by_name.insert(entry.name.to_string(), index);
        }
        Ok(Listing { entries, by_name, left, cost })
    }
}
