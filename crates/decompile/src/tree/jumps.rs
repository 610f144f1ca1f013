//! Replaces each `goto` that it can with nothing, `break`, `continue` or a copy of a short `return`.

use rustc_hash::FxHashSet;

use super::{Kind, Label, Stmt, completes, each_list, gotos};
use crate::expr::Expr;
use crate::flow::{Exit, Function, RegionId};

/// Where control goes from some place in the tree.
#[derive(Clone, Copy, Default)]
struct Context {
    /// By running off the end.
    next: Option<Label>,
    on_break: Option<Label>,
    on_continue: Option<Label>,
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
            Kind::Goto(label) => stmt = short_exit(label, function).unwrap_or(stmt),
            _ => in_statement(&mut stmt, Context { next, ..context }, function),
        }
        next = if let Kind::Label(label) = stmt.kind { Some(label) } else { None };
        reversed.push(stmt);
    }
    body.extend(reversed.into_iter().rev());
}

fn in_statement(stmt: &mut Stmt, context: Context, function: &Function) {
    let inner = match stmt.kind {
        Kind::Forever(header) => Context { next: Some(header), on_break: context.next, on_continue: Some(header) },
        Kind::Switch(_) => Context { on_break: context.next, ..context },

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

/// The statement at `label`, if it returns nothing, a constant, or a variable that no `finally` on the way changes.
fn short_exit(label: Label, function: &Function) -> Option<Stmt> {
    const METHOD: RegionId = 0;
    let block = function.blocks.get(label).filter(|block| block.steps.is_empty() && block.region == METHOD)?;
    let is_plain = |value: &Expr| {
        value.args.is_empty() && value.is_inert() && value.var().is_none_or(|var| !function.variables[var].is_shared)
    };
    (matches!(block.exit, Exit::Return) && block.value.as_ref().is_none_or(is_plain))
        .then(|| Stmt::new(Kind::Return, block.value.clone(), block.exit_at))
}

/// Also drops the code that only those labels led to.
pub fn drop_unused_labels(body: &mut Vec<Stmt>) {
    let used = FxHashSet::from_iter(gotos(body));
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
            (true, false) => is_short(second),
            (true, true) => is_chain(first) && !is_chain(second),
            (false, true) => false,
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

/// Whether a branch could follow `else` as `else if ... else`.
fn is_chain(body: &[Stmt]) -> bool {
    matches!(body, [only] if only.kind == Kind::If && !only.bodies[1].is_empty())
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
