//! Replaces each `goto` that it can with nothing, `break`, `continue` or a copy of a short `return`.

use rustc_hash::FxHashSet;

use super::{Kind, Label, Stmt, completes, each_list, walk};
use crate::expr::Expr;
use crate::flow::{Exit, Function, RegionId};

/// The size of the largest expression that is copied to save a `goto`.
const COPY_LIMIT: usize = 8;

/// Where control goes from some place in the tree.
#[derive(Clone, Copy, Default)]
struct Context {
    /// By running off the end.
    next: Option<Label>,
    on_break: Option<Label>,
    on_continue: Option<Label>,
    is_in_try: bool,
}

pub fn remove(body: &mut Vec<Stmt>, function: &Function) {
    in_list(body, Context::default(), function);
    drop_unused_labels(body);
    each_list(body, &mut flatten);
}

fn in_list(body: &mut Vec<Stmt>, context: Context, function: &Function) {
    let mut reversed = Vec::with_capacity(body.len());
    let mut next = context.next;
    for mut stmt in body.drain(..).rev() {
        match stmt.kind {
            Kind::Goto(label) if Some(label) == next => continue,
            Kind::Goto(label) if Some(label) == context.on_break => stmt.kind = Kind::Break,
            Kind::Goto(label) if Some(label) == context.on_continue => stmt.kind = Kind::Continue,
            Kind::Goto(label) => stmt = short_exit(label, context, function).unwrap_or(stmt),
            _ => in_statement(&mut stmt, Context { next, ..context }, function),
        }
        next = if let Kind::Label(label) = stmt.kind { Some(label) } else { None };
        reversed.push(stmt);
    }
    body.extend(reversed.into_iter().rev());
}

fn in_statement(stmt: &mut Stmt, context: Context, function: &Function) {
    let inner = match stmt.kind {
        Kind::Forever(header) => {
            Context { next: Some(header), on_break: context.next, on_continue: Some(header), ..context }
        }
        Kind::Switch(_) => Context { on_break: context.next, ..context },
        Kind::Try => Context { is_in_try: true, ..context },
        _ => context,
    };
    match (&stmt.kind, &mut stmt.bodies[..]) {
        (Kind::Try, [body, handlers]) => {
            in_list(body, inner, function);
            handlers.iter_mut().for_each(|handler| in_statement(handler, inner, function));
        }
        (_, bodies) => bodies.iter_mut().for_each(|body| in_list(body, inner, function)),
    }
    if let Kind::Switch(cases) = &mut stmt.kind {
        if stmt.bodies.last().is_some_and(Vec::is_empty) {
            cases.pop();
            stmt.bodies.pop();
        }
        stmt.bodies.iter_mut().filter(|body| completes(body)).for_each(|body| body.push(Stmt::plain(Kind::Break)));
    }
}

/// The statement at `label`, if it is a short way out of the method that means the same here.
fn short_exit(label: Label, context: Context, function: &Function) -> Option<Stmt> {
    const METHOD: RegionId = 0;
    let block = function.blocks.get(label).filter(|block| block.steps.is_empty() && block.region == METHOD)?;
    let mut size = 0;
    let mut is_unfit = |part: &Expr| {
        size += 1;
        let may_differ = !part.is_inert() || part.var().is_some_and(|var| function.variables[var].is_shared);
        size > COPY_LIMIT || (context.is_in_try && may_differ)
    };
    let kind = match block.exit {
        _ if block.value.as_ref().is_some_and(|value| value.any(&mut is_unfit)) => return None,
        Exit::Return => Kind::Return,
        Exit::Throw if !context.is_in_try => Kind::Throw,
        _ => return None,
    };
    Some(Stmt::new(kind, block.value.clone(), block.exit_at))
}

/// Also drops the code that only those labels led to.
pub fn drop_unused_labels(body: &mut Vec<Stmt>) {
    let mut used = FxHashSet::default();
    walk(body, &mut |stmt| {
        if let Kind::Goto(label) = stmt.kind {
            used.insert(label);
        }
    });
    each_list(body, &mut |list| {
        let mut is_reached = true;
        list.retain(|stmt| match stmt.kind {
            Kind::Label(label) => {
                is_reached |= used.contains(&label);
                used.contains(&label)
            }
            _ => {
                let keeps = is_reached;
                is_reached = is_reached && stmt.completes();
                keeps
            }
        });
    });
}

/// Drops an `else` after a branch that does not complete, and prefers `if (x) break;` to its opposite.
fn flatten(list: &mut Vec<Stmt>) {
    for mut stmt in std::mem::take(list) {
        let (Kind::If, [first, second]) = (&stmt.kind, &mut stmt.bodies[..]) else {
            list.push(stmt);
            continue;
        };
        let is_jump = |body: &[Stmt]| matches!(body, [Stmt { kind: Kind::Break | Kind::Continue | Kind::Goto(_), .. }]);
        let swaps = match (completes(first), completes(second)) {
            _ if first.is_empty() || second.is_empty() => first.is_empty() && !second.is_empty(),
            (false, false) => is_jump(second) && !is_jump(first),
            (first_completes, second_completes) => first_completes && !second_completes && is_short(second),
        };
        if swaps {
            std::mem::swap(first, second);
            stmt.value = stmt.value.map(Expr::negated);
        }
        let rest = if completes(first) { Vec::new() } else { std::mem::take(second) };
        list.push(stmt);
        list.extend(rest);
    }
}

fn is_short(body: &[Stmt]) -> bool {
    body.len() <= 2 && body.iter().all(|stmt| stmt.bodies.is_empty())
}

/// Drops what the end of the method implies, and joins a `try` with the `finally` around it.
pub fn tidy(body: &mut Vec<Stmt>) {
    body.pop_if(|last| last.kind == Kind::Return && last.value.is_none());
    each_list(body, &mut |list| {
        for stmt in list {
            if let (Kind::Try, [body, handlers]) = (&stmt.kind, &mut stmt.bodies[..])
                && let [inner @ Stmt { kind: Kind::Try, .. }] = &mut body[..]
                && matches!(handlers[..], [Stmt { kind: Kind::Finally, .. }])
                && inner.bodies[1].iter().all(|handler| matches!(handler.kind, Kind::Catch(_)))
            {
                inner.bodies[1].append(handlers);
                stmt.bodies = std::mem::take(&mut inner.bodies);
            }
        }
    });
}
