//! The shape of a function's control flow.

use crate::builtins::UNLIKELY;
use crate::{Block, Exit, Function, Op, SELDOM, Terminator};
use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;

/// Order, predecessors and dominators of the reachable blocks.
pub struct Cfg {
    /// Reverse post-order.
    pub order: Vec<Block>,
    /// One entry for each edge.
    pub predecessors: SecondaryMap<Block, SmallVec<[Block; 2]>>,
    /// Position in `order`, counted from 1; 0 for an unreachable block.
    number: SecondaryMap<Block, u32>,
    dominator: SecondaryMap<Block, Option<Block>>,
    /// Where the blocks that each dominates start and end, in a pre-order of the tree of dominators.
    dominated: SecondaryMap<Block, (u32, u32)>,
}

/// The blocks of the cycles through `header`, whose last edges come from `latches`.
pub struct Loop {
    pub header: Block,
    pub latches: Vec<Block>,
    pub blocks: Vec<Block>,
    /// False when the loop can be entered without passing its header.
    pub is_natural: bool,
}

impl Cfg {
    pub fn new(function: &Function) -> Self {
        let order = reverse_post_order(function);
        let mut cfg = Self {
            predecessors: SecondaryMap::with_capacity(function.blocks.len()),
            number: SecondaryMap::with_capacity(function.blocks.len()),
            dominator: SecondaryMap::with_capacity(function.blocks.len()),
            dominated: SecondaryMap::with_capacity(function.blocks.len()),
            order,
        };
        for (number, &block) in (1..).zip(&cfg.order) {
            cfg.number[block] = number;
            for successor in function[block].terminator.successors() {
                cfg.predecessors[successor].push(block);
            }
        }
        cfg.find_dominators();
        cfg.number_dominator_tree();
        cfg
    }

    /// Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm". The ways up from a block's predecessors end where
    /// they meet an earlier one, or a landing pad that thousands of calls lead to would take quadratic time.
    fn find_dominators(&mut self) {
        let (mut last_search, mut search) = (SecondaryMap::<Block, u32>::with_capacity(self.order.len()), 0);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &self.order[1..] {
                search += 1;
                let processed = |&block: &Block| block == Function::ENTRY || self.dominator[block].is_some();
                let predecessors = self.predecessors[block].iter().copied().filter(processed);
                let dominator = predecessors.reduce(|mut common, mut other| {
                    while common != other && last_search[other] != search {
                        let later = if self.number[common] > self.number[other] { &mut common } else { &mut other };
                        last_search[*later] = search;
                        *later = self.dominator[*later].unwrap_or(Function::ENTRY);
                    }
                    common
                });
                changed |= std::mem::replace(&mut self.dominator[block], dominator) != dominator;
            }
        }
    }

    fn number_dominator_tree(&mut self) {
        // First each block's start is counted from its dominator's, and its end from its own start.
        for &block in self.order.iter().rev() {
            self.dominated[block].1 += 1;
            if let Some(parent) = self.dominator[block] {
                self.dominated[block].0 = 1 + self.dominated[parent].1;
                self.dominated[parent].1 += self.dominated[block].1;
            }
        }
        for &block in &self.order {
            let (offset, size) = self.dominated[block];
            let start = offset + self.dominator[block].map_or(0, |parent| self.dominated[parent].0);
            self.dominated[block] = (start, start + size);
        }
    }

    /// Where `block` is in [`Self::order`], counted from 1.
    pub fn position(&self, block: Block) -> u32 {
        self.number[block]
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.number[block] != 0
    }

    pub fn dominator(&self, block: Block) -> Option<Block> {
        self.dominator[block]
    }

    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let (start, end) = self.dominated[above];
        above == below || self.is_reachable(below) && (start..end).contains(&self.dominated[below].0)
    }

    /// The sources of the edges that go back to `block`. Every cycle has such an edge.
    pub fn latches(&self, block: Block) -> impl Iterator<Item = Block> {
        self.predecessors[block].iter().copied().filter(move |&source| self.number[source] >= self.number[block])
    }

    /// Outer loops come before the loops in them.
    pub fn loops(&self) -> Vec<Loop> {
        let mut loops = Vec::new();
        for &header in &self.order {
            let latches: Vec<_> = self.latches(header).collect();
            if latches.is_empty() {
                continue;
            }
            let mut seen = EntitySet::new();
            seen.insert(header);
            let (mut blocks, mut pending) = (vec![header], latches.clone());
            while let Some(block) = pending.pop() {
                if self.number[block] > self.number[header] && seen.insert(block) {
                    blocks.push(block);
                    pending.extend(&self.predecessors[block]);
                }
            }
            blocks.sort_by_key(|&block| self.number[block]);
            let is_natural = latches.iter().all(|&latch| self.dominates(header, latch));
            loops.push(Loop { header, latches, blocks, is_natural });
        }
        loops
    }

    /// Those that are cold by shape, and those that a training run did not get to.
    pub fn cold_blocks(&self, function: &Function) -> EntitySet<Block> {
        self.find_cold(function, |terminator, edge| terminator.share(edge) == Some(0.0))
    }

    /// Those that are cold, and those that are seldom reached.
    pub fn seldom_blocks(&self, function: &Function) -> EntitySet<Block> {
        self.find_cold(function, |terminator, edge| terminator.share(edge).is_some_and(|share| share <= SELDOM))
    }

    /// The blocks that run only on the way to a throw, after one, or where they are marked as unlikely. A decision
    /// that can change behaviour uses these, so that no profile can.
    pub fn cold_blocks_by_shape(&self, function: &Function) -> EntitySet<Block> {
        self.find_cold(function, |_, _| false)
    }

    fn find_cold(&self, function: &Function, is_untaken: fn(&Terminator, usize) -> bool) -> EntitySet<Block> {
        let mut cold = EntitySet::new();
        for &block in self.order.iter().rev() {
            let terminator = &function[block].terminator;
            let is_doomed = match terminator.exit {
                Exit::Return => false,
                Exit::Guard => cold.contains(terminator.edges[0].target),
                _ => terminator.successors().all(|successor| cold.contains(successor)),
            };
            let first = function[block].instructions.first().map(|&first| function[first].op);
            if is_doomed || first == Some(Op::Builtin(UNLIKELY)) {
                cold.insert(block);
            }
        }
        for &block in &self.order[1..] {
            let is_cold_edge = |source: Block| {
                let terminator = &function[source].terminator;
                let mut edges = (0..terminator.edges.len()).filter(|&edge| terminator.edges[edge].target == block);
                cold.contains(source)
                    || terminator.exit == Exit::Guard && terminator.edges[0].target != block
                    || terminator.odds.is_some() && edges.all(|edge| is_untaken(terminator, edge))
            };
            let mut entries = self.predecessors[block].iter().filter(|&&from| self.number[from] < self.number[block]);
            if entries.all(|&source| is_cold_edge(source)) {
                cold.insert(block);
            }
        }
        cold
    }
}

/// A block's first successor follows it where possible, which keeps the order of the source.
pub fn reverse_post_order(function: &Function) -> Vec<Block> {
    let mut order = Vec::with_capacity(function.blocks.len());
    let mut seen = EntitySet::with_capacity(function.blocks.len());
    seen.insert(Function::ENTRY);
    let mut path = vec![(Function::ENTRY, function[Function::ENTRY].terminator.successors())];
    while let Some((block, successors)) = path.last_mut() {
        match successors.next_back() {
            Some(next) if seen.insert(next) => path.push((next, function[next].terminator.successors())),
            Some(_) => {}
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}
