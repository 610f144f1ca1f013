//! Turns endless loops with a test at one end into `while`, `do` and `for`.

use super::{Kind, Label, Stmt, each_list, jumps};
use crate::expr::{Expr, Op};

pub fn shape(body: &mut Vec<Stmt>) {
    each_list(body, &mut |list| list.iter_mut().for_each(shape_one));
    jumps::drop_unused_labels(body);
}

fn shape_one(stmt: &mut Stmt) {
    let Kind::Forever(_) = stmt.kind else { return };
    let has_continue = stmt.has_own(&Kind::Continue);
    let mut body = stmt.bodies.remove(0);
    if let Some(test) = body.first().and_then(exit_test).filter(|_| !ends_in_label_and_test(&body)) {
        (stmt.kind, stmt.value, stmt.at) = (Kind::While, Some(test), body.remove(0).at);
    } else if let Some(test) = body.last().and_then(exit_test).filter(|_| !has_continue) {
        (stmt.kind, stmt.value, stmt.at) = (Kind::DoWhile, Some(test), body.pop().and_then(|last| last.at));
    }

    // What lies between the last label and the end is where `continue` led.
    let tail = body.iter().rposition(|stmt| stmt.kind != Kind::Do).map_or(0, |last| last + 1);
    let mut step = Vec::new();
    match body[..tail].last().map(|stmt| &stmt.kind) {
        _ if has_continue => {}
        Some(&Kind::Label(label)) if (stmt.kind == Kind::DoWhile) == (tail == body.len()) => {
            let is_step = continue_at(&mut body, label);
            step.extend(body.drain(if is_step { tail } else { body.len() }..));
        }
        _ if stmt.kind == Kind::While && tail < body.len() => step.extend(body.pop_if(|last| steps(last, &stmt.value))),
        _ => {}
    }
    if !step.is_empty() {
        stmt.kind = Kind::For;
        stmt.bodies = vec![Vec::new(), step];
    }
    stmt.bodies.push(body);
}

fn ends_in_label_and_test(body: &[Stmt]) -> bool {
    matches!(body, [.., Stmt { kind: Kind::Label(_), .. }, last] if exit_test(last).is_some())
}

/// For `if (x) break;`, the condition on which the loop goes on.
fn exit_test(stmt: &Stmt) -> Option<Expr> {
    match (&stmt.kind, &stmt.bodies[..]) {
        (Kind::If, [then, otherwise]) if otherwise.is_empty() && then.len() == 1 && then[0].kind == Kind::Break => {
            stmt.value.clone().map(Expr::negated)
        }
        _ => None,
    }
}

/// Whether a statement moves on something that the condition looks at.
fn steps(stmt: &Stmt, condition: &Option<Expr>) -> bool {
    let (Some(step), Some(condition)) = (&stmt.value, condition) else { return false };
    let is_step = step.is_compound_assignment() || matches!(step.op, Op::PostStep(_));
    is_step && condition.any(&mut |part| *part == step.args[0])
}

/// Returns whether any `goto` became a `continue`.
fn continue_at(body: &mut [Stmt], label: Label) -> bool {
    let mut has_changed = false;
    for stmt in body.iter_mut().filter(|stmt| !stmt.is_loop()) {
        if stmt.kind == Kind::Goto(label) {
            (stmt.kind, has_changed) = (Kind::Continue, true);
        }
        stmt.bodies.iter_mut().for_each(|body| has_changed |= continue_at(body, label));
    }
    has_changed
}
