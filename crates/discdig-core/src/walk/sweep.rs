//! Reads a disc once, in address order, and runs each task when the bytes that it needs have gone by.
//!
//! No thread ever waits here: whichever finishes a piece of work starts what has become possible.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Mutex;

use super::Window;
use crate::data::STRIDE;
use crate::memo::lock;
use crate::{Body, Data, Error, Node, Pass, Progress, Result, Stride};

/// The most decoded bytes that are held. The start of a larger file is decoded a second time.
const WINDOW: u64 = 448 << 20;
/// How far the reading may run ahead of a task that is slow.
const LEAD: u64 = 96 << 20;
/// How far a task may look past its own ends and still find the bytes held.
const MARGIN: u64 = STRIDE / 4;
/// How many strides for each thread may be read ahead of the one that the in-order hash needs.
const STRIDES_AHEAD: usize = 8;

pub(super) struct Task<'a> {
    range: Range<u64>,
    work: Box<dyn Fn() -> Result<()> + Send + Sync + 'a>,
}

impl<'a> Task<'a> {
    pub fn new(range: Range<u64>, work: impl Fn() -> Result<()> + Send + Sync + 'a) -> Self {
        Self { range, work: Box::new(work) }
    }

    fn len(&self) -> u64 {
        self.range.end.saturating_sub(self.range.start)
    }
}

/// The bytes of `content` that a file spans; an empty range if it is not stored plainly there.
pub(super) fn range_of(file: &Node, content: &Data) -> Range<u64> {
    let Body::Bytes(data) = &file.entry().body else { return 0..0 };
    data.extents_in(content).into_iter().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..0)
}

pub(super) fn run(disc: &Node, pass: Option<&dyn Pass>, mut tasks: Vec<Task<'_>>) -> Result<()> {
    tasks.sort_by_key(|task| task.range.end);
    let strides = pass.map_or(0, Pass::strides);
    let progress = &*disc.session().progress;
    progress.expect(tasks.iter().map(Task::len).fold(strides as u64 * STRIDE, u64::saturating_add));
    let state = State {
        unfinished: tasks.iter().enumerate().map(|(index, task)| (task.range.start, index)).collect(),
        frontier: if strides == 0 { u64::MAX } else { 0 },
        ..State::default()
    };
    let threads = rayon::current_num_threads();
    let sweep =
        Sweep { pass, strides, tasks, window: disc.window(), progress, threads, state: Mutex::new(state) };
    rayon::scope(|scope| sweep.start_work(scope));
    sweep.window.inspect(|window| window.release_before(u64::MAX));
    lock(&sweep.state).fatal.take().map_or(Ok(()), Err)
}

struct Sweep<'a> {
    pass: Option<&'a dyn Pass>,
    strides: usize,
    /// By the offset of their ends.
    tasks: Vec<Task<'a>>,
    window: Option<&'a Window>,
    progress: &'a Progress,
    threads: usize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    workers: usize,
    next_stride: usize,
    /// Strides that are read and wait for their turn to be absorbed.
    waiting: BTreeMap<usize, (u64, Vec<u8>)>,
    absorbed: usize,
    is_absorbing: bool,
    /// All the content before this offset has gone by.
    frontier: u64,
    next_task: usize,
    /// The start and index of each task that is not done, and of each that is running.
    unfinished: BTreeSet<(u64, usize)>,
    running: BTreeSet<(u64, usize)>,
    fatal: Option<Error>,
}

enum Work {
    Absorb(u64, Vec<u8>),
    Task(usize),
    Read(usize),
}

impl Sweep<'_> {
    /// Starts a worker for each idle thread that there is work for.
    fn start_work<'s>(&'s self, scope: &rayon::Scope<'s>) {
        let mut state = lock(&self.state);
        while state.workers < self.threads
            && let Some(work) = self.take_work(&mut state)
        {
            state.workers += 1;
            scope.spawn(move |scope| {
                self.perform(work);
                lock(&self.state).workers -= 1;
                self.start_work(scope);
            });
        }
    }

    fn take_work(&self, state: &mut State) -> Option<Work> {
        if state.fatal.is_some() {
            return None;
        }
        if !state.is_absorbing
            && let Some((end, bytes)) = state.waiting.remove(&state.absorbed)
        {
            state.is_absorbing = true;
            return Some(Work::Absorb(end, bytes));
        }
        if let Some(task) = self.tasks.get(state.next_task)
            && task.range.end.saturating_add(MARGIN) <= state.frontier
        {
            state.running.insert((task.range.start, state.next_task));
            state.next_task += 1;
            return Some(Work::Task(state.next_task - 1));
        }
        let is_far_ahead = |&(_, index): &(u64, usize)| {
            let range = &self.tasks[index].range;
            state.frontier.saturating_sub(range.end) > LEAD
                || state.frontier.saturating_sub(range.start) > WINDOW
        };
        let may_read = state.next_stride < self.strides.min(state.absorbed + STRIDES_AHEAD * self.threads)
            && !state.running.iter().any(is_far_ahead);
        may_read.then(|| {
            state.next_stride += 1;
            Work::Read(state.next_stride - 1)
        })
    }

    fn perform(&self, work: Work) {
        match work {
            Work::Read(index) => {
                let Stride { end, content, in_order } =
                    self.pass.map(|pass| pass.read(index)).unwrap_or_default();
                if let Some(window) = self.window.filter(|_| !self.tasks.is_empty()) {
                    window.hold(end, content);
                }
                self.progress.advance(STRIDE);
                lock(&self.state).waiting.insert(index, (end, in_order));
            }
            Work::Absorb(end, bytes) => {
                if let Some(pass) = self.pass {
                    pass.absorb(bytes);
                }
                let mut state = lock(&self.state);
                state.is_absorbing = false;
                state.absorbed += 1;
                state.frontier =
                    if state.absorbed == self.strides { u64::MAX } else { end.max(state.frontier) };
                self.release(&state);
            }
            Work::Task(index) => {
                let task = &self.tasks[index];
                let result = (task.work)();
                self.progress.advance(task.len());
                let mut state = lock(&self.state);
                state.running.remove(&(task.range.start, index));
                state.unfinished.remove(&(task.range.start, index));
                state.fatal = state.fatal.take().or(result.err());
                self.release(&state);
            }
        }
    }

    fn release(&self, state: &State) {
        let Some(window) = self.window else { return };
        let needed = state.unfinished.first().map_or(u64::MAX, |(start, _)| start.saturating_sub(MARGIN));
        let overflow = if state.absorbed < self.strides { state.frontier.saturating_sub(WINDOW) } else { 0 };
        window.release_before(needed.max(overflow));
    }
}
