//! The blocks in the order of the source, and which runs of them can be nested.

use crate::decompile::flow::{BlockId, Flow, Role};
use crate::decompile::lift::{Exit, Lifted};
use crate::decompile::{Outcome, Refusal};

/// The most steps that turning loops round may take in one method.
const MOST_STEPS: usize = 1 << 26;

/// A place in the order.
pub type Place = usize;

pub struct Layout {
    pub order: Vec<BlockId>,
    /// The place of each block.
    pub place: Vec<Place>,
    /// For each place, the places that lead to it, in order. A handler is led to from the start of its `try`.
    pub sources: Vec<Vec<Place>>,
    /// For each place, the last that belongs to a loop or `try` that begins there.
    pub reach: Vec<Place>,
    pub regions: Vec<Region>,
}

/// The guards of one `try` or `synchronized`.
pub struct Region {
    pub start: Place,
    /// The last place that they cover.
    pub last: Place,
    pub guards: Vec<usize>,
    /// The place of each guard's handler.
    pub handlers: Vec<Place>,
}

impl Layout {
    pub fn new(flow: &Flow<'_>, blocks: &[Lifted]) -> Outcome<Self> {
        let mut is_kept: Vec<_> = blocks.iter().map(|block| block.exit != Exit::Gone).collect();
        let covered: Vec<Vec<BlockId>> = (0..flow.guards.len())
            .map(|guard| {
                let earlier = 0..flow.guards[guard].handler;
                earlier.filter(|&id| is_kept[id] && flow.blocks[id].guards.contains(&guard)).collect()
            })
            .collect();
        let mut predecessors = vec![Vec::new(); blocks.len()];
        for (id, block) in blocks.iter().enumerate() {
            block.exit.targets().for_each(|target| predecessors[target].push(id));
        }
        for (guard, covered) in flow.guards.iter().zip(&covered) {
            let Some(&first) = covered.first() else { continue };
            // A cleanup handler has no statements, but its place marks the end of what it guards.
            is_kept[guard.handler] = true;
            predecessors[guard.handler].push(first);
            if let Role::Finally(subroutine) = guard.role {
                predecessors[subroutine].push(guard.handler);
            }
        }
        let mut order: Vec<_> = (0..blocks.len()).filter(|&id| is_kept[id]).collect();
        // VisualAge puts the last call of a subroutine between the handler and the subroutine.
        let entry = |id| flow.guards.iter().find(|guard| guard.handler == id).and_then(|guard| guard.entry());
        order.sort_by_cached_key(|&id| (entry(id).unwrap_or(id), id));
        let mut layout = Self {
            order,
            place: vec![0; blocks.len()],
            sources: Vec::new(),
            reach: Vec::new(),
            regions: Vec::new(),
        };
        layout.number(0..layout.order.len());
        layout.put_tests_first(blocks, &predecessors)?;
        for (place, &id) in layout.order.iter().enumerate() {
            let mut sources: Vec<_> = predecessors[id].iter().map(|&before| layout.place[before]).collect();
            sources.sort_unstable();
            sources.dedup();
            layout.reach.push(sources.last().map_or(place, |&last| last.max(place)));
            layout.sources.push(sources);
        }
        covered.iter().enumerate().for_each(|(guard, covered)| layout.add_guard(flow, guard, covered));
        Ok(layout)
    }

    fn number(&mut self, places: std::ops::Range<Place>) {
        places.for_each(|place| self.place[self.order[place]] = place);
    }

    /// Turns round each loop that is entered by a jump to a test at its bottom.
    fn put_tests_first(&mut self, blocks: &[Lifted], predecessors: &[Vec<BlockId>]) -> Outcome<()> {
        let mut steps = 0;
        for last in 0..self.order.len() {
            for top in blocks[self.order[last]].exit.targets() {
                let span = self.place[top]..last + 1;
                if span.is_empty() {
                    continue;
                }
                let is_entered = |id: BlockId| {
                    id == 0 || predecessors[id].iter().any(|&before| !span.contains(&self.place[before]))
                };
                steps += span.len() + predecessors[top].len();
                if steps > MOST_STEPS {
                    return Err(Refusal::Size);
                }
                if let Some(entry @ 1..) = self.order[span.clone()].iter().position(|&id| is_entered(id)) {
                    self.order[span.clone()].rotate_left(entry);
                    self.number(span);
                    break;
                }
            }
        }
        Ok(())
    }

    fn add_guard(&mut self, flow: &Flow<'_>, guard: usize, covered: &[BlockId]) {
        let places = covered.iter().map(|&id| self.place[id]);
        let Some((start, last)) = places.clone().min().zip(places.max()) else { return };
        let handler = self.place[flow.guards[guard].handler];
        let is_catch = |guard: usize| matches!(flow.guards[guard].role, Role::Catch(_));
        let owner =
            if matches!(flow.guards[guard].role, Role::Unlock(_)) { start.saturating_sub(1) } else { start };
        self.reach[owner] =
            self.reach[owner].max(flow.guards[guard].entry().map_or(handler, |entry| self.place[entry]));
        match self
            .regions
            .iter_mut()
            .find(|region| (region.start, region.last) == (start, last) && is_catch(region.guards[0]))
        {
            Some(region) if is_catch(guard) => {
                region.guards.push(guard);
                region.handlers.push(handler);
            }
            _ => self.regions.push(Region { start, last, guards: vec![guard], handlers: vec![handler] }),
        }
    }

    /// The end of the longest run from `start`, up to `limit`, that is entered only at its first block and
    /// cuts no loop or `try` in two.
    pub fn extent(&self, start: Place, limit: Place) -> Place {
        let is_entered = |&place: &Place| self.sources[place].first().is_some_and(|&source| source < start);
        let mut end = (start + 1..limit).find(is_entered).unwrap_or(limit).max(start);
        for place in (start..end).rev() {
            if self.reach[place] >= end {
                end = place;
            }
        }
        end
    }

    /// Whether `place` is entered from `source` and from nowhere else before it.
    pub fn follows_only(&self, place: Place, source: Place) -> bool {
        self.sources[place].iter().take_while(|&&other| other < place).eq([&source])
    }

    /// The last place that jumps back to `place`.
    pub fn latch(&self, place: Place) -> Option<Place> {
        self.sources[place].last().copied().filter(|&last| last >= place)
    }
}
