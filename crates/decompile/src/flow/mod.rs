//! A method as a graph of blocks, and the passes that grow its expressions and shrink its graph.
//!
//! Import gives every value on the evaluation stack a variable. Inlining then rebuilds expressions wherever the order
//! of evaluation allows, so a pattern that no pass knows still comes out right, with more variables.

mod arithmetic;
mod blocks;
mod branches;
mod calls;
mod copies;
mod idioms;
mod import;
mod inline;
mod instructions;
mod liveness;
pub mod switches;

use kiln_types::{Method, Ty};

use crate::error::Result;
use crate::expr::{Expr, Op, Var};
use crate::listing::{Span, Symbols};

pub type BlockId = usize;
pub type RegionId = usize;

#[derive(Clone)]
pub struct Function {
    pub method: Method,
    /// The arguments come first, `this` among them.
    pub variables: Vec<Variable>,
    pub blocks: Vec<Block>,
    /// The first is the whole method.
    pub regions: Vec<Region>,
    pub entry: BlockId,
    /// The local in which a state machine keeps its number.
    pub state: Option<Var>,
}

#[derive(Clone)]
pub struct Variable {
    pub ty: Ty,
    pub name: Option<String>,
    pub role: Role,
    /// Whether it can change where it is not named: through a stored address, or in a filter or `finally` block.
    pub is_shared: bool,
    /// Whether some path reads it before any assignment.
    pub starts_as_default: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    This,
    Parameter,
    Local,
    Pinned,
    Exception,
    /// A value on the evaluation stack.
    Stack,
    /// A place on the stack where paths with different values meet.
    Merge,
    /// A value on the stack that C# accepts only as a variable.
    Kept,
}

#[derive(Clone)]
pub struct Step {
    pub expr: Expr,
    pub at: Span,
}

#[derive(Clone, Default)]
pub struct Block {
    pub offset: u32,
    pub region: RegionId,
    pub steps: Vec<Step>,
    pub exit: Exit,
    /// What the exit tests, returns or throws.
    pub value: Option<Expr>,
    pub exit_at: Span,
}

/// Inclusive ranges, in order.
pub type Values = Vec<(i128, i128)>;

#[derive(Clone, Default)]
pub enum Exit {
    Goto(BlockId),
    /// To the first when true.
    Branch(BlockId, BlockId),
    /// The targets differ, and the last is the default.
    Switch(Vec<(Values, BlockId)>),
    /// Also the end of a filter.
    Return,
    Throw,
    EndFinally,
    Try(BlockId, Vec<Handler>),
    #[default]
    Removed,
}

#[derive(Clone, Copy)]
pub struct Handler {
    pub kind: HandlerKind,
    pub filter: Option<BlockId>,
    pub entry: BlockId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HandlerKind {
    /// The variable has the type that is caught.
    Catch(Var),
    Finally,
    Fault,
}

#[derive(Clone, Copy)]
pub struct Region {
    pub kind: RegionKind,
    pub parent: RegionId,
    /// The block whose exit is this region's `Try`.
    pub owner: BlockId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RegionKind {
    Method,
    Try,
    Catch,
    Filter,
    /// Or `fault`.
    Finally,
}

/// Choices that can each save or cost a `goto`.
#[derive(Clone, Copy)]
pub struct Style {
    pub assigns_in_conditions: bool,
    pub switches_on_comparisons: bool,
}

impl Function {
    /// `None` for a method without IL.
    pub fn read(method: Method, symbols: &Symbols) -> Result<Option<Self>> {
        let Some(body) = method.body()? else { return Ok(None) };
        let mut function = import::import(method, &body, symbols)?;
        inline::stack_values(&mut function);
        function.name_state();
        branches::thread_jumps(&mut function);
        liveness::find_shared(&mut function);
        branches::return_early(&mut function);
        liveness::split_locals(&mut function);
        inline::everything(&mut function);
        Ok(Some(function))
    }

    /// With a name it stays one variable, though most of what is stored in it is never read.
    fn name_state(&mut self) {
        let mut definitions = self.blocks.iter().flat_map(Block::exprs).filter_map(Expr::definition);
        let is_copy = |&(var, value): &(Var, &Expr)| value.is_state() && self.variables[var].role == Role::Local;
        self.state = definitions.find(is_copy).map(|(var, _)| var);
        if let Some(state) = self.state {
            self.variables[state].name = Some("state".to_owned());
        }
    }

    pub fn simplify(&mut self, style: Style) {
        branches::thread_jumps(self);
        switches::recover(self, style);
        inline::everything(self);
        while branches::merge(self, style) {
            inline::everything(self);
        }
    }

    pub fn add_variable(&mut self, ty: Ty, role: Role) -> Var {
        self.variables.push(Variable { ty, name: None, role, is_shared: false, starts_as_default: false });
        self.variables.len() - 1
    }

    pub fn read_of(&self, var: Var) -> Expr {
        Expr::leaf(Op::Var(var), self.variables[var].ty)
    }

    /// A region, then those around it.
    pub fn regions_from(&self, region: RegionId) -> impl Iterator<Item = RegionId> {
        std::iter::successors(Some(region), |&region| (region != 0).then(|| self.regions[region].parent))
    }

    /// How many edges lead to each block. The entry has one more.
    pub fn entrances(&self) -> Vec<usize> {
        let mut counts = vec![0; self.blocks.len()];
        let targets = self.blocks.iter().flat_map(|block| block.exit.targets());
        targets.chain([self.entry]).for_each(|target| counts[target] += 1);
        counts
    }

    /// The blocks that can run, each before its successors except in loops.
    pub fn order(&self) -> Vec<BlockId> {
        reverse_postorder(self.blocks.len(), self.entry, |block| self.blocks[block].exit.targets())
    }

    fn remove_unreachable(&mut self) {
        let mut is_reached = vec![false; self.blocks.len()];
        self.order().into_iter().for_each(|block| is_reached[block] = true);
        for (block, _) in self.blocks.iter_mut().zip(is_reached).filter(|(_, is_reached)| !is_reached) {
            *block = Block::default();
        }
    }
}

impl Variable {
    /// Whether the compiler made it up, as far as the PDB tells.
    pub fn is_temporary(&self) -> bool {
        matches!(self.role, Role::Local | Role::Stack | Role::Merge) && self.name.is_none()
    }
}

impl Block {
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.steps.iter().map(|step| &step.expr).chain(&self.value)
    }

    pub fn exprs_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        self.steps.iter_mut().map(|step| &mut step.expr).chain(&mut self.value)
    }
}

impl Exit {
    pub fn targets(&self) -> Vec<BlockId> {
        match self {
            Self::Goto(target) => vec![*target],
            Self::Branch(first, second) => vec![*first, *second],
            Self::Switch(cases) => cases.iter().map(|&(_, target)| target).collect(),
            Self::Try(body, handlers) => {
                let entries = handlers.iter().flat_map(|handler| handler.filter.into_iter().chain([handler.entry]));
                [*body].into_iter().chain(entries).collect()
            }
            Self::Return | Self::Throw | Self::EndFinally | Self::Removed => Vec::new(),
        }
    }

    /// Changes where jumps lead. A `Try` keeps its entries.
    fn redirect(&mut self, new_target: impl Fn(BlockId) -> BlockId) {
        match self {
            Self::Goto(target) => *target = new_target(*target),
            Self::Branch(first, second) => (*first, *second) = (new_target(*first), new_target(*second)),
            Self::Switch(cases) => {
                *self =
                    switches::grouped(cases.drain(..).map(|(values, target)| (values, new_target(target))).collect());
            }
            _ => {}
        }
    }
}

/// Where it is free to choose, earlier successors come first.
pub fn reverse_postorder(count: usize, root: usize, successors: impl Fn(usize) -> Vec<usize>) -> Vec<usize> {
    let (mut order, mut is_seen) = (Vec::new(), vec![false; count]);
    is_seen[root] = true;
    let mut path = vec![(root, successors(root))];
    while let Some((node, remaining)) = path.last_mut() {
        match remaining.pop() {
            Some(next) if std::mem::replace(&mut is_seen[next], true) => {}
            Some(next) => path.push((next, successors(next))),
            None => {
                order.push(*node);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}
