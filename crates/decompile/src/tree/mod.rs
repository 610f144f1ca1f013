//! A method as nested statements, and the passes that make them from its graph.

mod bindings;
mod declarations;
mod dominators;
mod jumps;
mod loops;
mod nesting;

use kiln_types::Method;
use rustc_hash::FxHashSet;

use crate::error::Result;
use crate::expr::{Expr, Var};
use crate::flow::{Block, BlockId, Exit, Function, Style, Values};
use crate::listing::{Span, Symbols};

pub struct Tree {
    /// The graph that the statements were made from.
    pub function: Function,
    pub body: Vec<Stmt>,
}

#[derive(Clone)]
pub struct Stmt {
    pub kind: Kind,
    pub value: Option<Expr>,
    pub bodies: Vec<Vec<Stmt>>,
    pub at: Option<Span>,
}

/// A block of the graph, or a number past them for a place that is no block.
pub type Label = BlockId;

#[derive(Clone, PartialEq)]
pub enum Kind {
    Do,
    /// With its first value, if any.
    Declare(Var),
    Return,
    Throw,
    /// Two bodies.
    If,
    /// One body, which starts again at the label.
    Forever(Label),
    While,
    DoWhile,
    /// The bodies are the initialiser, the step and the loop's own.
    For,
    /// The values of each body. The default has none.
    Switch(Vec<Values>),
    /// The protected body, and the list of handlers.
    Try,
    /// The bodies are the filter, if it is not just the value, and the handler.
    Catch(Var),
    Finally,
    Fault,
    /// The value is what is pinned.
    Fixed(Var),
    Label(Label),
    Goto(Label),
    Break,
    Continue,
}

/// The plainest first.
const STYLES: [Style; 3] = [
    Style { assigns_in_conditions: false, switches_on_comparisons: true },
    Style { assigns_in_conditions: true, switches_on_comparisons: true },
    Style { assigns_in_conditions: true, switches_on_comparisons: false },
];

impl Tree {
    /// `None` for a method without IL.
    pub fn of(method: Method, symbols: &Symbols) -> Result<Option<Self>> {
        let Some(function) = Function::read(method, symbols)? else { return Ok(None) };
        let mut best = Self::in_style(function.clone(), STYLES[0]);
        for &style in &STYLES[1..] {
            best.improve(|_| Some(Self::in_style(function.clone(), style)));
        }
        // A state machine's jumps are what there is to see in it.
        while function.state.is_none()
            && [false, true].into_iter().any(|before| best.improve(|tree| tree.with_copies(before)))
        {}
        bindings::recover(&mut best);
        declarations::place(&mut best);
        Ok(Some(best))
    }

    /// Takes another attempt at the method, if that needs fewer `goto`s.
    fn improve(&mut self, attempt: impl FnOnce(&Self) -> Option<Self>) -> bool {
        let count = gotos(&self.body).len();
        let better = (count > 0).then(|| attempt(self)).flatten().filter(|other| gotos(&other.body).len() < count);
        better.map(|better| *self = better).is_some()
    }

    /// Repeats the short blocks that `goto`s lead to, or those just before them.
    fn with_copies(&self, before: bool) -> Option<Self> {
        let (mut function, labels) = (self.function.clone(), FxHashSet::from_iter(gotos(&self.body)));
        let is_wanted = |id, block: &Block| match block.exit {
            Exit::Goto(next) if before => labels.contains(&next),
            _ => !before && labels.contains(&id),
        };
        function.copy_blocks(is_wanted).then(|| Self::in_style(function, STYLES[0]))
    }

    fn in_style(mut function: Function, style: Style) -> Self {
        function.simplify(style);
        let mut body = nesting::nest(&function);
        jumps::remove(&mut body, &function);
        loops::shape(&mut body);
        jumps::tidy(&mut body);
        Self { function, body }
    }
}

impl Stmt {
    pub fn new(kind: Kind, value: Option<Expr>, at: Span) -> Self {
        Self { kind, value, bodies: Vec::new(), at: Some(at) }
    }

    /// A statement that stands for no instruction.
    pub fn plain(kind: Kind) -> Self {
        Self { kind, value: None, bodies: Vec::new(), at: None }
    }

    pub fn with(self, bodies: impl Into<Vec<Vec<Stmt>>>) -> Self {
        Self { bodies: bodies.into(), ..self }
    }

    pub fn is_loop(&self) -> bool {
        matches!(self.kind, Kind::Forever(_) | Kind::While | Kind::DoWhile | Kind::For)
    }

    /// The variable that this statement only assigns, and the value.
    pub fn definition(&self) -> Option<(Var, &Expr)> {
        self.value.as_ref().filter(|_| self.kind == Kind::Do)?.definition()
    }

    /// Whether control can go on to the next statement, by C#'s rules.
    pub fn completes(&self) -> bool {
        match &self.kind {
            Kind::Return | Kind::Throw | Kind::Goto(_) | Kind::Break | Kind::Continue => false,
            Kind::If => self.bodies.iter().any(|body| completes(body)),
            Kind::Forever(_) | Kind::For if self.value.is_none() => self.has_own(&Kind::Break),
            Kind::Switch(cases) => !cases.iter().any(Vec::is_empty) || self.has_own(&Kind::Break),
            Kind::Try => {
                let mut catches = self.bodies[1].iter().filter(|handler| matches!(handler.kind, Kind::Catch(_)));
                completes(&self.bodies[0]) || catches.any(|catch| completes(&catch.bodies[1]))
            }
            Kind::Fixed(_) => completes(&self.bodies[0]),
            _ => true,
        }
    }

    /// Whether a `break` or `continue` inside belongs to this statement, or to one around it.
    pub fn has_own(&self, jump: &Kind) -> bool {
        self.bodies.iter().flatten().any(|inner| {
            let captures = inner.is_loop() || (*jump == Kind::Break && matches!(inner.kind, Kind::Switch(_)));
            inner.kind == *jump || (!captures && inner.has_own(jump))
        })
    }
}

pub fn completes(body: &[Stmt]) -> bool {
    body.last().is_none_or(Stmt::completes)
}

/// Outer statements before inner ones.
pub fn walk<'a>(body: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in body {
        visit(stmt);
        stmt.bodies.iter().for_each(|body| walk(body, visit));
    }
}

/// Inner lists before outer ones.
fn each_list(body: &mut Vec<Stmt>, change: &mut impl FnMut(&mut Vec<Stmt>)) {
    body.iter_mut().flat_map(|stmt| &mut stmt.bodies).for_each(|body| each_list(body, change));
    change(body);
}

/// The label of each `goto`.
fn gotos(body: &[Stmt]) -> Vec<Label> {
    let mut labels = Vec::new();
    walk(body, &mut |stmt| labels.extend(if let Kind::Goto(label) = stmt.kind { Some(label) } else { None }));
    labels
}

pub fn mentions(body: &[Stmt], var: Var) -> usize {
    let mut count = 0;
    walk(body, &mut |stmt| count += stmt.value.as_ref().map_or(0, |value| value.mentions(var)));
    count
}
