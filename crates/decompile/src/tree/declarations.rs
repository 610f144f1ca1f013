//! Declares each variable in the innermost list that holds all of its uses, just before the first.
//!
//! A variable that every path assigns before reading loses nothing there, since a list is entered only at its start.

use super::{Kind, Stmt, Tree};
use crate::expr::{Expr, Op, Var};
use crate::flow::{Function, Role};

/// A statement: its list, numbered in the order of a walk, and its index there.
#[derive(Clone, Copy)]
struct Position {
    list: usize,
    index: usize,
}

/// The statements of one list from the first that names a variable to the last.
#[derive(Clone, Copy)]
struct Home {
    first: Position,
    last: usize,
}

struct Survey {
    /// The statement that holds each list.
    parents: Vec<Position>,
    homes: Vec<Option<Home>>,
    /// Declared by the method, a `catch` or a `fixed`.
    is_bound: Vec<bool>,
}

pub fn place(tree: &mut Tree) {
    let variables = &tree.function.variables;
    let is_bound = variables.iter().map(|it| matches!(it.role, Role::This | Role::Parameter)).collect();
    let mut survey = Survey { parents: Vec::new(), homes: vec![None; variables.len()], is_bound };
    survey.list(&tree.body, Position { list: 0, index: 0 });

    let mut wanted = vec![Vec::new(); survey.parents.len()];
    for (var, home) in survey.homes.iter().enumerate().filter(|&(var, _)| !survey.is_bound[var]) {
        let Some(mut home) = *home else { continue };
        if variables[var].starts_as_default {
            // After the call of another constructor, which C# wants first.
            let index = usize::from(tree.body.first().is_some_and(|first| tree.is_constructor_call(first)));
            home = Home { first: Position { list: 0, index }, last: usize::MAX };
        }
        wanted[home.first.list].push((var, home));
    }
    declare(&mut tree.body, &tree.function, &mut wanted.into_iter());
}

impl Tree {
    /// Whether a statement is `base(...)` or `this(...)`.
    pub fn is_constructor_call(&self, stmt: &Stmt) -> bool {
        let is_call = |call: &Expr| {
            matches!(call.op, Op::Call(method, _) if method.is_constructor()) && call.args[0].var() == Some(0)
        };
        self.function.method.is_constructor() && stmt.kind == Kind::Do && stmt.value.as_ref().is_some_and(is_call)
    }
}

impl Survey {
    fn list(&mut self, body: &[Stmt], parent: Position) {
        let list = self.parents.len();
        self.parents.push(parent);
        for (index, stmt) in body.iter().enumerate() {
            self.statement(stmt, Position { list, index });
        }
    }

    fn statement(&mut self, stmt: &Stmt, at: Position) {
        if let Kind::Catch(var) | Kind::Fixed(var) = stmt.kind {
            self.is_bound[var] = true;
        }
        stmt.value.iter().for_each(|value| value.each_var(&mut |var| self.mention(var, at)));
        for (index, body) in stmt.bodies.iter().enumerate() {
            if is_scope(&stmt.kind, index) {
                self.list(body, at);
            } else {
                body.iter().for_each(|part| self.statement(part, at));
            }
        }
    }

    fn mention(&mut self, var: Var, mut at: Position) {
        let mut first = self.homes[var].map_or(at, |home| home.first);
        while first.list != at.list {
            let deeper = if first.list > at.list { &mut first } else { &mut at };
            *deeper = self.parents[deeper.list];
        }
        self.homes[var] = Some(Home { first, last: at.index });
    }
}

/// The heading of a `for` and the handlers of a `try` are lists that cannot hold declarations.
fn is_scope(kind: &Kind, body: usize) -> bool {
    !matches!((kind, body), (Kind::For, 0 | 1) | (Kind::Try, 1))
}

fn declare(body: &mut Vec<Stmt>, function: &Function, wanted: &mut impl Iterator<Item = Vec<(Var, Home)>>) {
    let mut here = wanted.next().unwrap_or_default();
    here.sort_by_key(|&(var, home)| std::cmp::Reverse((home.first.index, var)));
    let mut ends_at = None;
    for (index, mut stmt) in std::mem::take(body).into_iter().enumerate() {
        declare_within(&mut stmt, function, wanted);
        if let (Kind::For, [initializer, step, _]) = (&stmt.kind, &mut stmt.bodies[..]) {
            let is_stepped = |var| step.iter().filter_map(|it| it.value.as_ref()).any(|it| it.changes(var));
            initializer.extend(body.pop_if(|previous| match previous.kind {
                Kind::Declare(var) => ends_at == Some(index) && is_stepped(var),
                _ => previous.definition().is_some_and(|(var, _)| is_stepped(var)),
            }));
        }
        ends_at = None;
        while let Some((var, home)) = here.pop_if(|(_, home)| home.first.index == index) {
            let variable = &function.variables[var];
            let is_first_value = |(assigned, value): (Var, &Expr)| assigned == var && value.mentions(var) == 0;
            if !variable.starts_as_default && stmt.definition().is_some_and(is_first_value) {
                stmt.kind = Kind::Declare(var);
                stmt.value = stmt.value.map(|mut assignment| assignment.args.remove(1));
                ends_at = Some(home.last);
            } else {
                let value = variable.starts_as_default.then(|| Expr::leaf(Op::Default, variable.ty));
                body.push(Stmt { value, ..Stmt::plain(Kind::Declare(var)) });
            }
        }
        body.push(stmt);
    }
}

fn declare_within(stmt: &mut Stmt, function: &Function, wanted: &mut impl Iterator<Item = Vec<(Var, Home)>>) {
    for (index, body) in stmt.bodies.iter_mut().enumerate() {
        if is_scope(&stmt.kind, index) {
            declare(body, function, wanted);
        } else {
            body.iter_mut().for_each(|part| declare_within(part, function, wanted));
        }
    }
}
