//! Which locals are read before they are assigned, and which slots hold several unrelated temporaries in turn.

use std::collections::BTreeSet;

use kiln_types::{Method, TyKind};
use rustc_hash::FxHashMap;

use super::{BlockId, Exit, Function, RegionKind, Role};
use crate::expr::{Expr, Op, Var};
use crate::parameters::{self, Passing};

/// Sets [`Variable::is_shared`](super::Variable::is_shared).
pub fn find_shared(function: &mut Function) {
    let mut shared = Vec::new();
    let mut assigned_aside = BTreeSet::new();
    let mut named_in = FxHashMap::<Var, BTreeSet<_>>::default();
    for block in &function.blocks {
        let runs_aside =
            |&region: &usize| matches!(function.regions[region].kind, RegionKind::Filter | RegionKind::Finally);
        let handler = function.regions_from(block.region).find(runs_aside);
        for expr in block.exprs() {
            find_escapes(expr, false, &mut shared);
            expr.each_var(&mut |var| named_in.entry(var).or_default().extend([handler]));
            expr.any(&mut |part| {
                assigned_aside.extend(part.changed().filter(|_| handler.is_some()));
                false
            });
        }
    }
    shared.extend(assigned_aside.into_iter().filter(|var| named_in[var].len() > 1));
    for var in shared {
        function.variables[var].is_shared = true;
    }
}

/// Collects the variables whose address may outlive the expression that takes it.
fn find_escapes(expr: &Expr, is_kept: bool, escaped: &mut Vec<Var>) {
    let can_hold_address =
        |expr: &Expr| matches!(expr.ty.kind(), TyKind::ByRef(_) | TyKind::Pointer(_)) || expr.ty.is_byref_like();
    if is_kept {
        escaped.extend(expr.addressed());
    }
    match expr.op {
        // The address of a field is as good as that of its struct.
        Op::AddressOf => expr.args[0].args.iter().for_each(|arg| find_escapes(arg, is_kept, escaped)),
        Op::Field(_) | Op::Deref => expr.args.iter().for_each(|arg| find_escapes(arg, false, escaped)),
        Op::Call(..) | Op::New(_) => {
            expr.args.iter().for_each(|arg| find_escapes(arg, can_hold_address(expr), escaped))
        }
        _ => expr.args.iter().for_each(|arg| find_escapes(arg, true, escaped)),
    }
}

/// Visits the variables that an expression reads, then with `true` those that it overwrites whole.
fn accesses(expr: &mut Expr, visit: &mut impl FnMut(&mut Var, bool)) {
    let is_out = |method: Method, index: usize| {
        let index = index.checked_sub(usize::from(!method.is_static() && !matches!(expr.op, Op::New(_))));
        index.is_some_and(|index| parameters::passing(method, index) == Passing::Out)
    };
    let overwrites = |(index, arg): (usize, &Expr)| match expr.op {
        Op::Assign => index == 0 && arg.var().is_some(),
        Op::Call(method, _) | Op::New(method) => arg.addressed().is_some() && is_out(method, index),
        _ => false,
    };
    let overwritten: Vec<_> = expr.args.iter().enumerate().filter(|&arg| overwrites(arg)).map(|(at, _)| at).collect();
    if let Op::Var(var) = &mut expr.op {
        visit(var, false);
    }
    for (_, arg) in expr.args.iter_mut().enumerate().filter(|(index, _)| !overwritten.contains(index)) {
        accesses(arg, visit);
    }
    for index in overwritten {
        let arg = &mut expr.args[index];
        if let Op::Var(var) = if arg.op == Op::AddressOf { &mut arg.args[0].op } else { &mut arg.op } {
            visit(var, true);
        }
    }
}

struct Edges {
    normal: Vec<BlockId>,
    /// The handlers that may start at any point of the block.
    exceptional: Vec<BlockId>,
}

fn edges(function: &Function, block: BlockId) -> Edges {
    let block = &function.blocks[block];
    let mut edges = Edges { normal: block.exit.targets(), exceptional: Vec::new() };
    for id in function.regions_from(block.region) {
        let region = function.regions[id];
        let Exit::Try(_, handlers) = &function.blocks[region.owner].exit else { continue };
        for handler in handlers {
            match region.kind {
                RegionKind::Try => edges.exceptional.push(handler.filter.unwrap_or(handler.entry)),
                RegionKind::Filter if matches!(block.exit, Exit::Return) => edges.normal.push(handler.entry),
                _ => {}
            }
        }
    }
    if let Exit::Try(body, _) = block.exit {
        edges.normal = vec![body];
    }
    edges
}

/// The locals that each block may read before assigning them.
fn live_locals(function: &mut Function, order: &[BlockId], edges: &[Edges]) -> Vec<BTreeSet<Var>> {
    let mut live = vec![BTreeSet::new(); function.blocks.len()];
    let mut assigned = live.clone();
    for (id, block) in function.blocks.iter_mut().enumerate() {
        for expr in block.exprs_mut() {
            accesses(expr, &mut |&mut var, overwrites| match function.variables[var].role {
                Role::Local if overwrites => drop(assigned[id].insert(var)),
                Role::Local if !assigned[id].contains(&var) => drop(live[id].insert(var)),
                _ => {}
            });
        }
    }
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &block in order.iter().rev() {
            let after = edges[block].normal.iter().flat_map(|&next| live[next].difference(&assigned[block]));
            let during = edges[block].exceptional.iter().flat_map(|&handler| &live[handler]);
            let more: Vec<_> = after.chain(during).filter(|var| !live[block].contains(var)).copied().collect();
            has_changed |= !more.is_empty();
            live[block].extend(more);
        }
    }
    live
}

/// Gives each group of assignments that reach common reads a variable of its own, unless the source names the local.
pub fn split_locals(function: &mut Function) {
    let order = function.order();
    let edges: Vec<_> = (0..function.blocks.len()).map(|block| edges(function, block)).collect();
    let live = live_locals(function, &order, &edges);

    let mut webs = Webs::default();
    let at_entry: Vec<FxHashMap<Var, usize>> =
        live.iter().map(|live| live.iter().map(|&var| (var, webs.add())).collect()).collect();
    let is_split: Vec<_> = function
        .variables
        .iter()
        .map(|each| each.role == Role::Local && each.is_temporary() && !each.is_shared)
        .collect();
    let mut visited = Vec::new();
    for &block in &order {
        let mut current = at_entry[block].clone();
        let handlers = || edges[block].exceptional.iter().map(|&handler| &at_entry[handler]);
        handlers().for_each(|handler| webs.join_all(&current, handler));
        for expr in function.blocks[block].exprs_mut() {
            accesses(expr, &mut |&mut var, overwrites| {
                if is_split[var] && overwrites {
                    let web = webs.add();
                    current.insert(var, web);
                    handlers().filter_map(|handler| handler.get(&var)).for_each(|&other| webs.join(web, other));
                }
                visited.extend(is_split[var].then(|| current[&var]));
            });
        }
        edges[block].normal.iter().for_each(|&next| webs.join_all(&current, &at_entry[next]));
    }

    let mut renamed = FxHashMap::default();
    let mut visited = visited.into_iter();
    for &block in &order {
        for expr in function.blocks[block].exprs_mut() {
            accesses(expr, &mut |var, _| {
                if let Some(web) = is_split[*var].then(|| visited.next()).flatten() {
                    *var = *renamed.entry(webs.root(web)).or_insert_with(|| {
                        function.variables.push(function.variables[*var].clone());
                        function.variables.len() - 1
                    });
                }
            });
        }
    }
    for (&var, &web) in &at_entry[function.entry] {
        function.variables[renamed.get(&webs.root(web)).copied().unwrap_or(var)].starts_as_default = true;
    }
}

/// Disjoint sets of assignments and block entries.
#[derive(Default)]
struct Webs {
    parents: Vec<usize>,
}

impl Webs {
    fn add(&mut self) -> usize {
        self.parents.push(self.parents.len());
        self.parents.len() - 1
    }

    fn root(&mut self, mut web: usize) -> usize {
        while self.parents[web] != web {
            self.parents[web] = self.parents[self.parents[web]];
            web = self.parents[web];
        }
        web
    }

    fn join(&mut self, first: usize, second: usize) {
        let root = self.root(first);
        self.parents[root] = self.root(second);
    }

    fn join_all(&mut self, sources: &FxHashMap<Var, usize>, targets: &FxHashMap<Var, usize>) {
        for (var, &target) in targets {
            sources.get(var).into_iter().for_each(|&source| self.join(source, target));
        }
    }
}
