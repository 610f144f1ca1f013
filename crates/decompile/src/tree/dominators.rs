//! The graph of each region, in which a whole `try` is one node, with its dominators and loops.
//!
//! Dominators follow Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm".

use rustc_hash::FxHashSet;

use crate::flow::{BlockId, Exit, Function, reverse_postorder};

pub struct Graph {
    /// Reverse postorder, which follows the IL's where it can.
    pub order: Vec<BlockId>,
    pub rank: Vec<usize>,
    pub successors: Vec<Vec<BlockId>>,
    pub predecessors: Vec<Vec<BlockId>>,
    /// For the first block of a region, [`Self::root`].
    pub dominator: Vec<BlockId>,
    /// A node past the blocks, which leads to the start of each region.
    pub root: BlockId,
}

impl Graph {
    pub fn new(function: &Function) -> Self {
        let root = function.blocks.len();
        let mut successors = vec![Vec::new(); root + 1];
        successors[root].push(function.entry);
        for (id, block) in function.blocks.iter().enumerate() {
            for target in block.exit.targets() {
                let left = function.regions_from(block.region).take_while(|&it| it != function.blocks[target].region);
                let source = match block.exit {
                    Exit::Try(..) => root,
                    _ => left.last().map_or(id, |outermost| function.regions[outermost].owner),
                };
                successors[source].push(target);
            }
        }
        for targets in &mut successors {
            targets.sort_by_key(|&target| (function.blocks[target].offset, target));
            targets.dedup();
        }
        let order = reverse_postorder(root + 1, root, |node| successors[node].clone());
        let (mut rank, mut predecessors) = (vec![0; root + 1], vec![Vec::new(); root + 1]);
        for (position, &node) in order.iter().enumerate() {
            rank[node] = position;
            successors[node].iter().for_each(|&target| predecessors[target].push(node));
        }
        let mut graph = Self { order, rank, successors, predecessors, dominator: Vec::new(), root };
        graph.order.remove(0);
        graph.find_dominators();
        graph
    }

    fn find_dominators(&mut self) {
        const UNKNOWN: usize = usize::MAX;
        self.dominator = vec![UNKNOWN; self.root + 1];
        self.dominator[self.root] = self.root;
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &node in &self.order {
                let known = self.predecessors[node].iter().rev().copied().filter(|&it| self.dominator[it] != UNKNOWN);
                let common = known.reduce(|first, second| self.common_dominator(first, second)).unwrap_or(self.root);
                has_changed |= std::mem::replace(&mut self.dominator[node], common) != common;
            }
        }
    }

    fn common_dominator(&self, mut first: BlockId, mut second: BlockId) -> BlockId {
        while first != second {
            let later = if self.rank[first] > self.rank[second] { &mut first } else { &mut second };
            *later = self.dominator[*later];
        }
        first
    }

    fn is_back_edge(&self, from: BlockId, to: BlockId) -> bool {
        self.rank[to] <= self.rank[from] && self.common_dominator(from, to) == to
    }

    /// The blocks that jump back to `header`.
    pub fn latches(&self, header: BlockId) -> Vec<BlockId> {
        self.predecessors[header].iter().copied().filter(|&from| self.is_back_edge(from, header)).collect()
    }

    /// Whether some cycle can be entered in two places.
    pub fn is_irreducible(&self) -> bool {
        let is_tangled = |from: BlockId, to: BlockId| self.rank[to] <= self.rank[from] && !self.is_back_edge(from, to);
        self.order.iter().any(|&from| self.successors[from].iter().any(|&to| is_tangled(from, to)))
    }

    /// The blocks from which `header` can be reached again.
    pub fn loop_of(&self, header: BlockId) -> FxHashSet<BlockId> {
        let (mut members, mut pending) = (FxHashSet::from_iter([header]), self.latches(header));
        while let Some(node) = pending.pop() {
            if members.insert(node) {
                pending.extend(&self.predecessors[node]);
            }
        }
        members
    }
}
