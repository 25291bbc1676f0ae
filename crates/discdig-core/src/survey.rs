//! What spans files: a summary of each node, merged in path order.

use std::any::Any;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::Xxh3;

use crate::memo::lock;
use crate::walk::{Job, Step, walk};
use crate::{Audit, Check, Media, Node, Result, Scope, View};

/// Views and checks over any set of nodes: a story graph, a census of opcodes.
pub trait Survey: Sized + Send + Sync + 'static {
    /// The ids of the formats whose nodes it summarises.
    const SUBJECTS: &'static [&'static str];
    /// Its views.
    const VIEWS: &'static [View];
    /// Its checks.
    const CHECKS: &'static [&'static Check] = &[];
    /// Whether it is a census, in which identical contents count once: see [`Surveyed::is_repeat`].
    const IS_CENSUS: bool = false;

    /// What it keeps of one node.
    type Summary: Send + Sync + 'static;

    /// Summarises one subject, or passes over it. It must not ask for this same survey.
    fn summarise(node: &Node) -> Result<Option<Self::Summary>>;

    /// Merges the summaries, which are in path order.
    fn merge(summaries: Vec<Surveyed<Self::Summary>>) -> Self;

    /// One of its [`VIEWS`](Self::VIEWS).
    fn render(&self, scope: &Scope, view: &str) -> Result<Media>;

    /// Runs its [`CHECKS`](Self::CHECKS). [`Audit::report_on`] names the node of a finding.
    fn check(&self, _audit: &mut Audit) {}
}

/// One node's summary.
pub struct Surveyed<T> {
    /// The node's whole address.
    pub address: String,
    /// Its path as results give it.
    pub path: String,
    /// In a census, whether an earlier node had the same content.
    pub is_repeat: bool,
    /// The summary.
    pub summary: T,
}

struct Gathered {
    address: String,
    fingerprint: Option<u128>,
    summary: Box<dyn Any + Send + Sync>,
}

/// A [`Survey`] as the registry lists it.
pub struct SurveyEntry {
    /// [`Survey::SUBJECTS`].
    pub subjects: &'static [&'static str],
    /// [`Survey::VIEWS`].
    pub views: &'static [View],
    /// [`Survey::CHECKS`].
    pub checks: &'static [&'static Check],
    /// Takes the survey of a scope, if that is not done, and gives one of its views.
    pub render: fn(&Scope, &str) -> Result<Media>,
    /// Takes the survey of a scope, if that is not done, and runs its checks.
    pub check: fn(&Scope, &mut Audit) -> Result<()>,
    gather: fn(&Node) -> Result<Option<Gathered>>,
    keep: fn(&Scope, Vec<Gathered>),
}

impl SurveyEntry {
    /// The entry for `S`.
    pub const fn of<S: Survey>() -> Self {
        Self {
            subjects: S::SUBJECTS,
            views: S::VIEWS,
            checks: S::CHECKS,
            render: |scope, view| scope.survey::<S>()?.render(scope, view),
            check: |scope, audit| scope.survey::<S>().map(|survey| survey.check(audit)),
            gather: gather::<S>,
            keep: |scope, gathered| scope.memo().set(Ok(merge::<S>(scope, gathered))),
        }
    }

    /// Its checks, less those that are named for a subject other than `format`.
    pub fn checks_of(&self, format: &str) -> impl Iterator<Item = &'static Check> {
        let is_anothers = move |owner: &str| owner != format && self.subjects.contains(&owner);
        self.checks.iter().copied().filter(move |check| !check.id.split('.').next().is_some_and(is_anothers))
    }

    /// Whether it summarises `node`.
    pub fn has_subject(&self, node: &Node) -> bool {
        self.subjects.iter().any(|id| node.is(id))
    }
}

fn gather<S: Survey>(node: &Node) -> Result<Option<Gathered>> {
    let Some(summary) = S::summarise(node)? else { return Ok(None) };
    let fingerprint = S::IS_CENSUS.then(|| fingerprint(node)).transpose()?;
    Ok(Some(Gathered { address: node.address().to_owned(), fingerprint, summary: Box::new(summary) }))
}

fn fingerprint(node: &Node) -> Result<u128> {
    let mut hasher = Xxh3::new();
    node.content()?.stream(|bytes| {
        hasher.update(bytes);
        Ok(())
    })?;
    Ok(hasher.digest128())
}

fn merge<S: Survey>(scope: &Scope, mut gathered: Vec<Gathered>) -> S {
    gathered.sort_by(|a, b| a.address.cmp(&b.address));
    let mut seen = FxHashSet::default();
    let summaries = gathered.into_iter().filter_map(|Gathered { address, fingerprint, summary }| {
        let is_repeat = fingerprint.is_some_and(|fingerprint| !seen.insert(fingerprint));
        let path = scope.relative(&address).to_owned();
        Some(Surveyed { address, path, is_repeat, summary: *summary.downcast().ok()? })
    });
    S::merge(summaries.collect())
}

/// Takes surveys in the course of another job's walk, so that they need no walk of their own.
pub struct Surveying(Vec<(&'static SurveyEntry, Mutex<Vec<Gathered>>)>);

impl Surveying {
    /// Starts these surveys.
    pub fn new(surveys: impl IntoIterator<Item = &'static SurveyEntry>) -> Self {
        Self(surveys.into_iter().map(|survey| (survey, Mutex::default())).collect())
    }

    /// Shows them one node.
    pub fn visit(&self, node: &Node) -> Result<()> {
        for (survey, gathered) in self.0.iter().filter(|(survey, _)| survey.has_subject(node)) {
            let summary = node.salvage((survey.gather)(node))?.flatten();
            lock(gathered).extend(summary);
        }
        Ok(())
    }

    /// Merges each survey and keeps it with `scope`, even an empty one, which would else cost a walk of its
    /// own when a view asks for it. Returns those that met a subject.
    pub fn finish(&self, scope: &Scope) -> Vec<&'static SurveyEntry> {
        let mut taken = Vec::new();
        for (survey, gathered) in &self.0 {
            let gathered = std::mem::take(&mut *lock(gathered));
            taken.extend((!gathered.is_empty()).then_some(*survey));
            (survey.keep)(scope, gathered);
        }
        taken
    }
}

struct Gather(SurveyEntry);

impl Job for Gather {
    type State = ();
    type Output = Gathered;

    fn wanted(&self) -> Option<&[&'static str]> {
        Some(self.0.subjects)
    }

    fn enter(&self, node: &Node, (): &()) -> Result<Step<(), Gathered>> {
        let summary =
            if self.0.has_subject(node) { node.salvage((self.0.gather)(node))?.flatten() } else { None };
        Ok(Step { output: summary, descend: Some(()) })
    }
}

impl Scope {
    /// The survey `S` of these nodes and all that they hold. It is taken once.
    pub fn survey<S: Survey>(&self) -> Result<Arc<S>> {
        self.memo().get_once(|| {
            let everything = Scope::new(self.roots().to_vec(), None)?;
            Ok(merge(self, walk(&everything, &Gather(SurveyEntry::of::<S>()), &())?))
        })
    }
}

impl Node {
    /// The survey `S` of this node and all that it holds; see [`Node::surroundings`] for its context.
    pub fn survey<S: Survey>(&self) -> Result<Arc<S>> {
        Scope::from(self.clone()).survey()
    }
}
