//! Where text or bytes occur, whose they are, and how often chance would put them there.

mod needle;
mod search;
mod view;

use std::ops::Range;
use std::sync::Arc;

use discdig_core::walk::{Job, Step, walk};
use discdig_core::{Data, Node, Owner, Result, Scope, chance};
pub use needle::Needle;
use search::{Found, Match};
use serde::Serialize;
pub use view::grep_view;

/// The most hits that are listed. Any more are only counted.
pub const MOST_HITS: usize = 200_000;

/// One place where the needle stands.
#[derive(Clone, Debug, Serialize)]
pub struct Hit {
    /// The deepest node that holds it.
    pub path: String,
    /// Its offset in that node's content; `None` in a view.
    pub offset: Option<u64>,
    /// Its line or row in a view, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    /// Whose sector it lies in; `None` in a view.
    pub owner: Option<Owner>,
    /// The hit and the text around it.
    pub context: String,
}

/// How many hits there are.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Total {
    /// All of them, listed or not.
    pub count: u64,
    /// How many as many random bytes would hold; `None` in a view.
    pub expected: Option<f64>,
    /// The chance that random bytes hold at least `count`.
    pub probability: Option<f64>,
}

/// The result of a search.
#[derive(Clone, Debug)]
pub struct Search {
    /// The hits, each once.
    pub hits: Vec<Hit>,
    /// Their number.
    pub total: Total,
}

/// Searches all the bytes of `scope`: a disc's whole user area, and what each wrapper holds.
pub fn grep(scope: &Scope, needle: &Needle) -> Result<Search> {
    let mut spaces: Vec<(Arc<Space>, Vec<Holder>)> = Vec::new();
    let mut index = std::collections::HashMap::new();
    for Claim { space, matches, holder } in
        walk(scope, &Grepping { scope, needle }, &None)?.into_iter().flatten()
    {
        let position = *index.entry(Arc::as_ptr(&space)).or_insert(spaces.len());
        if position == spaces.len() {
            spaces.push((space.clone(), vec![Holder::Unwanted; space.found.matches.len()]));
        }
        // Claims come in tree order, so the deepest is the last.
        spaces[position].1[matches].fill(holder);
    }
    let (mut hits, mut count, mut bytes) = (Vec::new(), 0, 0);
    for (space, holders) in &spaces {
        bytes += space.size;
        count += if scope.only().is_none() { space.found.unlisted } else { 0 };
        for ((found, context), holder) in space.found.matches.iter().zip(&space.contexts).zip(holders) {
            let Holder::Node(place) = holder else { continue };
            count += 1;
            if hits.len() < MOST_HITS {
                hits.push(place.hit(scope, found.offset, context));
            }
        }
    }
    let expected = bytes as f64 * needle.chance;
    Ok(Search {
        hits,
        total: Total { count, expected: Some(expected), probability: Some(chance::tail(count, expected)) },
    })
}

/// Bytes that were searched by themselves: a host file, a user area, the content of a wrapper.
struct Space {
    size: u64,
    found: Found,
    contexts: Vec<String>,
}

impl Space {
    fn search(node: &Node, needle: &Needle, data: &Data) -> Result<Arc<Self>> {
        let mut found = search::search(needle, data);
        node.salvage(found.unreadable.take().map_or(Ok(()), Err))?;
        let context = |&Match { offset, length }: &Match| {
            let before = offset.min(needle::CONTEXT as u64) as usize;
            let bytes = data.read_up_to(offset - before as u64, (before + length + needle::CONTEXT) as u64);
            bytes.map(|bytes| needle.context(&bytes, before..before + length)).unwrap_or_default()
        };
        Ok(Arc::new(Self { size: data.len(), contexts: found.matches.iter().map(context).collect(), found }))
    }

    /// The indexes of the matches that begin in `range`.
    fn within(&self, range: &Range<u64>) -> Range<usize> {
        let first_from = |offset| self.found.matches.partition_point(|found| found.offset < offset);
        first_from(range.start)..first_from(range.end)
    }
}

/// A node's word on some matches of a space.
struct Claim {
    space: Arc<Space>,
    matches: Range<usize>,
    holder: Holder,
}

#[derive(Clone)]
enum Holder {
    Node(Arc<Place>),
    /// They are outside `--only`, or are given again by the content of a wrapper.
    Unwanted,
}

struct Place {
    address: String,
    /// Where the node begins in the space.
    start: u64,
    owner: Owner,
}

impl Place {
    fn hit(&self, scope: &Scope, offset: u64, context: &str) -> Hit {
        let path = scope.relative(&self.address).to_owned();
        Hit {
            path,
            offset: Some(offset - self.start),
            line: None,
            owner: Some(self.owner),
            context: context.to_owned(),
        }
    }
}

struct Grepping<'a> {
    scope: &'a Scope,
    needle: &'a Needle,
}

/// The space that a node's children may lie in, with its bytes, and whether `--only` keeps them.
type Around = Option<(Arc<Space>, Data, bool)>;

impl Job for Grepping<'_> {
    type State = Around;
    type Output = Vec<Claim>;

    fn enter(&self, node: &Node, around: &Around) -> Result<Step<Around, Vec<Claim>>> {
        if node.is_folder() {
            return Ok(Step { output: None, descend: Some(around.clone()) });
        }
        let is_kept = self.scope.keeps(node) || around.as_ref().is_some_and(|around| around.2);
        let holder = |start| {
            if is_kept {
                Holder::Node(Arc::new(Place {
                    address: node.address().to_owned(),
                    start,
                    owner: Owner::File,
                }))
            } else {
                Holder::Unwanted
            }
        };
        let content = node.content()?;
        let mut claims = Vec::new();
        let (space, data, own) = match around
            .as_ref()
            .and_then(|(space, data, _)| Some((space, data, one_range(&content, data)?)))
        {
            Some((space, data, own)) => (space.clone(), data.clone(), own),
            None => {
                let space = Space::search(node, self.needle, &content)?;
                if let Some((outer, data, _)) = around {
                    // Literals show through packed data, so its hits stand only if the content has none.
                    let extents = node.data()?.extents_in(data);
                    let start = extents
                        .first()
                        .filter(|_| extents.len() == 1 && space.found.matches.is_empty())
                        .map(|extent| extent.start);
                    let holder = start.map_or(Holder::Unwanted, holder);
                    claims.extend(extents.iter().map(|extent| Claim {
                        space: outer.clone(),
                        matches: outer.within(extent),
                        holder: holder.clone(),
                    }));
                }
                (space, content.clone(), 0..content.len())
            }
        };
        let matches = space.within(&own);
        // Carving finds no wrappers, so an unknown file with no hit has nothing more to give.
        let descends = node.format().is_some() || !matches.is_empty();
        claims.push(Claim { space: space.clone(), matches, holder: holder(own.start) });
        if is_kept {
            claims.extend(outside_files(node, &content, &space, own.start));
        }
        Ok(Step { output: Some(claims), descend: descends.then_some(Some((space, data, is_kept))) })
    }
}

/// Where `inner` lies in `outer`, if it does so in one piece.
fn one_range(inner: &Data, outer: &Data) -> Option<Range<u64>> {
    let extents = inner.extents_in(outer);
    let is_one = extents.windows(2).all(|pair| pair[0].end == pair[1].start);
    Some(extents.first()?.start..extents.last()?.end).filter(|_| is_one)
}

/// The owners of a disc's matches, which begins at `base` of `space`. Its files then claim their own.
fn outside_files(disc: &Node, content: &Data, space: &Arc<Space>, base: u64) -> Vec<Claim> {
    let Some(layout) = disc.layout() else { return Vec::new() };
    let claim = |range: Range<u64>, address: String, start, owner| Claim {
        space: space.clone(),
        matches: space.within(&(base.saturating_add(range.start)..base.saturating_add(range.end))),
        holder: Holder::Node(Arc::new(Place { address, start: base + start, owner })),
    };
    let size = u64::from(layout.sector_size.max(1));
    let mut sectors: Vec<_> = space.found.matches[space.within(&(base..base + content.len()))]
        .iter()
        .map(|found| (found.offset - base) / size * size)
        .collect();
    sectors.dedup();
    let unowned = sectors.into_iter().map(|start| {
        let bytes = content.read_up_to(start, size).unwrap_or_default();
        let repeats =
            |pattern: &[u8]| bytes.iter().zip(pattern.iter().cycle()).all(|(byte, wanted)| byte == wanted);
        let owner = [(Some(&[0][..]), Owner::Zero), (layout.fill, Owner::Fill)]
            .into_iter()
            .find(|(pattern, _)| pattern.is_some_and(repeats));
        claim(
            start..start + size,
            disc.address().to_owned(),
            0,
            owner.map_or(Owner::Unowned, |found| found.1),
        )
    });
    let owned = layout.claims.iter().flat_map(|owned| {
        let Range { start, end } = owned.range;
        let whole = claim(start..end, disc.address().to_owned(), 0, owned.owner);
        let is_copy = owned.owner == Owner::FileCopy && owned.file_offset == 0 && start < content.len();
        let copy = is_copy.then(|| {
            claim(
                start..start.saturating_add(owned.used),
                disc.address_of(&owned.address()),
                start,
                owned.owner,
            )
        });
        std::iter::once(whole).chain(copy)
    });
    unowned.chain(owned).filter(|claim| !claim.matches.is_empty()).collect()
}
