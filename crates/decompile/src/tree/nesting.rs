//! Nests blocks along the dominator tree, much as in Ramsey's "Beyond Relooper".
//!
//! A block with one way in goes where it is jumped to. Any other goes after its dominator, under a label. So each
//! `goto` leads to a label of its own list or of one around it, as C# demands, whatever the graph.

use rustc_hash::FxHashSet;

use super::dominators::Graph;
use super::{Kind, Stmt};
use crate::flow::{BlockId, Exit, Function, Handler, HandlerKind};
use crate::listing::Span;

#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// Where its one predecessor jumps to it.
    Inline,
    /// A case of the `switch` that dominates it, which other cases jump to.
    Case,
    After(BlockId),
    EndOfLoop(BlockId),
    AfterLoop(BlockId),
}

struct Nester<'a> {
    function: &'a Function,
    graph: Graph,
    places: Vec<Place>,
    is_header: Vec<bool>,
    /// The blocks whose place names each block, in order.
    followers: Vec<Vec<BlockId>>,
}

pub fn nest(function: &Function) -> Vec<Stmt> {
    let graph = Graph::new(function);
    let count = graph.root + 1;
    let (places, is_header, followers) = (vec![Place::Inline; count], vec![false; count], vec![Vec::new(); count]);
    let mut nester = Nester { function, graph, places, is_header, followers };
    nester.choose_places();
    nester.region(function.entry)
}

impl Nester<'_> {
    fn choose_places(&mut self) {
        let graph = &self.graph;
        let mut children = vec![Vec::new(); graph.root + 1];
        for &node in &graph.order {
            let (dominator, latches) = (graph.dominator[node], graph.latches(node).len());
            let follows_try = self.function.blocks.get(dominator).is_some_and(|it| matches!(it.exit, Exit::Try(..)));
            if graph.predecessors[node].len() - latches > 1 || follows_try {
                self.places[node] = Place::After(dominator);
            }
            self.is_header[node] = latches > 0;
            children[dominator].push(node);
        }
        let is_irreducible = graph.is_irreducible();
        let mut loops: Vec<FxHashSet<BlockId>> = Vec::new();
        for header in graph.order.clone() {
            if self.is_header[header] {
                let members = self.graph.loop_of(header);
                let outer = loops.iter().rfind(|outer| outer.contains(&header));
                self.place_around_loop(header, &members, outer, &children, is_irreducible);
                loops.push(members);
            }
        }
        for &node in &self.graph.order {
            if let Place::After(owner) | Place::EndOfLoop(owner) | Place::AfterLoop(owner) = self.places[node] {
                self.followers[owner].push(node);
            }
        }
        for &node in self.graph.order.iter().filter(|_| !is_irreducible) {
            if let Exit::Switch(_) = self.function.blocks[node].exit
                && let Some((_, earlier)) = self.followers[node].split_last()
            {
                for &case in earlier {
                    if self.places[case] != Place::After(node) || !self.graph.successors[node].contains(&case) {
                        break;
                    }
                    self.places[case] = Place::Case;
                }
            }
        }
    }

    /// Chooses the block that `break` leads to, and the one that `continue` does.
    fn place_around_loop(
        &mut self,
        header: BlockId,
        members: &FxHashSet<BlockId>,
        outer: Option<&FxHashSet<BlockId>>,
        children: &[Vec<BlockId>],
        is_irreducible: bool,
    ) {
        let (graph, blocks) = (&self.graph, &self.function.blocks);
        let is_free = |&node: &BlockId| !members.contains(&node) && !matches!(self.places[node], Place::AfterLoop(_));
        let mut exits: Vec<_> = members.iter().flat_map(|&member| &children[member]).copied().filter(is_free).collect();
        exits.sort_by_key(|&exit| graph.rank[exit]);
        let is_shared = |&exit: &BlockId| graph.predecessors[exit].len() > 1 + graph.latches(exit).len();
        let only_returns = |exit: BlockId| blocks[exit].steps.is_empty() && matches!(blocks[exit].exit, Exit::Return);
        let last = members.iter().copied().max_by_key(|&member| (blocks[member].offset, member)).unwrap_or(header);
        let near = || exits.iter().rev().copied().filter(|exit| outer.is_none_or(|outer| outer.contains(exit)));

        let follow = (near().find(|exit| is_shared(exit) && !only_returns(*exit)))
            .or_else(|| graph.successors[last].iter().copied().rfind(|next| !members.contains(next)))
            .or_else(|| near().find(|&exit| blocks[exit].offset > blocks[last].offset));
        let is_later = |exit: BlockId| follow.is_some_and(|follow| graph.rank[exit] > graph.rank[follow]);
        let moves = |&exit: &BlockId| Some(exit) == follow || (is_shared(&exit) && (is_irreducible || is_later(exit)));
        for exit in exits.iter().copied().filter(moves).collect::<Vec<_>>() {
            self.places[exit] = Place::AfterLoop(header);
        }
        if let [latch] = graph.latches(header)[..]
            && latch != header
            && matches!(self.places[latch], Place::After(_))
            && graph.successors[latch].iter().all(|&next| next == header || Some(next) == follow)
        {
            self.places[latch] = Place::EndOfLoop(header);
        }
    }

    fn region(&self, entry: BlockId) -> Vec<Stmt> {
        let mut out = Vec::new();
        self.block(entry, &mut out);
        out
    }

    fn block(&self, id: BlockId, out: &mut Vec<Stmt>) {
        if self.is_header[id] || self.places[id] != Place::Inline {
            out.push(Stmt::plain(Kind::Label(id)));
        }
        if !self.is_header[id] {
            return self.contents(id, out);
        }
        let mut body = Vec::new();
        self.contents(id, &mut body);
        self.placed(id, Place::EndOfLoop(id), &mut body);
        out.push(Stmt::plain(Kind::Forever(id)).with([body]));
        self.placed(id, Place::AfterLoop(id), out);
    }

    fn placed(&self, owner: BlockId, place: Place, out: &mut Vec<Stmt>) {
        self.followers[owner].iter().filter(|&&id| self.places[id] == place).for_each(|&id| self.block(id, out));
    }

    fn contents(&self, id: BlockId, out: &mut Vec<Stmt>) {
        let block = &self.function.blocks[id];
        out.extend(block.steps.iter().map(|step| Stmt::new(Kind::Do, Some(step.expr.clone()), step.at)));
        let at = block.exit_at;
        let exit = |kind| Stmt::new(kind, block.value.clone(), at);
        let offset = |target: BlockId| self.function.blocks[target].offset;
        match &block.exit {
            &Exit::Goto(target) => out.extend(self.jump(id, target, at)),
            &Exit::Branch(yes, no) if offset(yes) <= offset(no) => {
                out.push(exit(Kind::If).with([yes, no].map(|target| self.jump(id, target, at))));
            }
            &Exit::Branch(yes, no) => {
                let test = Stmt::new(Kind::If, block.value.clone().map(|test| test.negated()), at);
                out.push(test.with([no, yes].map(|target| self.jump(id, target, at))));
            }
            Exit::Switch(cases) => {
                let bodies: Vec<_> = cases.iter().map(|&(_, target)| self.jump(id, target, at)).collect();
                out.push(exit(Kind::Switch(cases.iter().map(|(values, _)| values.clone()).collect())).with(bodies));
            }
            Exit::Return => out.push(exit(Kind::Return)),
            Exit::Throw => out.push(exit(Kind::Throw)),
            Exit::EndFinally => out.push(exit(Kind::Goto(self.end_of(id)))),
            Exit::Try(body, handlers) => {
                let handlers = handlers.iter().map(|handler| self.handler(handler)).collect();
                out.push(Stmt::plain(Kind::Try).with([self.region(*body), handlers]));
            }
            Exit::Removed => {}
        }
        self.placed(id, Place::After(id), out);
    }

    fn jump(&self, from: BlockId, to: BlockId, at: Span) -> Vec<Stmt> {
        let is_here = matches!(self.places[to], Place::Inline | Place::Case) && self.graph.dominator[to] == from;
        if is_here { self.region(to) } else { vec![Stmt::new(Kind::Goto(to), None, at)] }
    }

    /// The label at the end of the region that holds `block`.
    fn end_of(&self, block: BlockId) -> usize {
        self.graph.root + self.function.blocks[block].region
    }

    fn handler(&self, handler: &Handler) -> Stmt {
        let mut body = self.region(handler.entry);
        let kind = match handler.kind {
            HandlerKind::Catch(exception) => {
                let filter = handler.filter.map(|filter| self.region(filter)).unwrap_or_default();
                let start = self.function.blocks[handler.filter.unwrap_or(handler.entry)].offset;
                return Stmt::new(Kind::Catch(exception), None, Span { start, end: start }).with([filter, body]);
            }
            HandlerKind::Finally => Kind::Finally,
            HandlerKind::Fault => Kind::Fault,
        };
        body.push(Stmt::plain(Kind::Label(self.end_of(handler.entry))));
        Stmt::plain(kind).with([body])
    }
}
