//! Statements.

use super::expr::{Id, Var};
use super::flow::BlockId;

#[derive(Debug)]
pub struct Stmt {
    pub form: Form,
    /// Its line in the original source, if that is known.
    pub line: Option<u16>,
}

#[derive(Debug)]
pub enum Form {
    Expr(Id),
    Declare(Var, Option<Id>),
    Return(Option<Id>),
    Throw(Id),
    If(Id, Vec<Stmt>, Vec<Stmt>),
    Loop(Box<Loop>),
    Switch(BlockId, Id, Vec<Case>),
    Try(Vec<Stmt>, Vec<Catch>, Option<Finally>),
    Synchronized(Id, Vec<Stmt>),
    Labelled(Label, Vec<Stmt>),
    Break(Option<Label>),
    Continue(Option<Label>),
    /// Where a block begins. It lasts until jumps are resolved.
    Mark(BlockId),
    /// A `goto`. It lasts until jumps are resolved.
    Jump(BlockId),
}

/// What a `break` or `continue` names: the innermost statement around it that has this label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    /// A group of statements that this block follows.
    Before(BlockId),
    /// The loop that begins at this block.
    Loop(BlockId),
    /// The switch that ends this block.
    Switch(BlockId),
}

#[derive(Debug)]
pub struct Loop {
    pub header: BlockId,
    /// Where `continue` leads.
    pub next_round: BlockId,
    pub init: Vec<Stmt>,
    pub condition: Option<Id>,
    pub tests_last: bool,
    pub update: Vec<Id>,
    pub body: Vec<Stmt>,
}

#[derive(Debug)]
pub struct Case {
    pub values: Vec<i32>,
    pub is_default: bool,
    pub body: Vec<Stmt>,
}

#[derive(Debug)]
pub struct Catch {
    pub var: Var,
    pub body: Vec<Stmt>,
}

#[derive(Debug)]
pub struct Finally {
    /// What the subroutine's `ret` jumps to.
    pub end: BlockId,
    pub body: Vec<Stmt>,
}

impl From<Form> for Stmt {
    fn from(form: Form) -> Self {
        Self { form, line: None }
    }
}

impl Form {
    /// The sequences of statements directly inside it.
    pub fn bodies(&mut self) -> Vec<&mut Vec<Stmt>> {
        match self {
            Self::If(_, then, otherwise) => vec![then, otherwise],
            Self::Loop(repeat) => vec![&mut repeat.body],
            Self::Switch(_, _, cases) => cases.iter_mut().map(|case| &mut case.body).collect(),
            Self::Try(body, catches, finally) => {
                let handlers = catches.iter_mut().map(|catch| &mut catch.body);
                [body]
                    .into_iter()
                    .chain(handlers)
                    .chain(finally.iter_mut().map(|last| &mut last.body))
                    .collect()
            }
            Self::Synchronized(_, body) | Self::Labelled(_, body) => vec![body],
            _ => Vec::new(),
        }
    }

    /// Visits the expressions that are not in one of its [`bodies`](Self::bodies).
    pub fn expressions(&self, visit: &mut impl FnMut(Id)) {
        match *self {
            Self::Expr(id) | Self::Declare(_, Some(id)) | Self::Return(Some(id)) | Self::Throw(id) => {
                visit(id)
            }
            Self::If(id, ..) | Self::Switch(_, id, _) | Self::Synchronized(id, _) => visit(id),
            Self::Loop(ref repeat) => repeat.condition.iter().chain(&repeat.update).copied().for_each(visit),
            _ => {}
        }
    }
}
