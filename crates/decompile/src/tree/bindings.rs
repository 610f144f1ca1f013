//! The statements that declare a variable of their own: `fixed` and `catch`.

use super::{Kind, Stmt, Tree, each_list, mentions, walk};
use crate::expr::{Expr, Op, Var};
use crate::flow::{Function, Role};

pub fn recover(tree: &mut Tree) {
    let mut totals = vec![0; tree.function.variables.len()];
    walk(&tree.body, &mut |stmt| stmt.value.iter().for_each(|value| value.each_var(&mut |var| totals[var] += 1)));
    let mut recovery = Recovery { function: &mut tree.function, totals };
    recovery.pins(&mut tree.body);
    each_list(&mut tree.body, &mut |list| {
        list.retain(|stmt| recovery.released(stmt).is_none());
        list.iter_mut().for_each(|stmt| recovery.catch(stmt));
        *list = std::mem::take(list).into_iter().flat_map(without_unpinning).collect();
    });
}

/// A `fixed` that is left by a jump has a `try` around it, whose `finally` only released the pin.
fn without_unpinning(mut stmt: Stmt) -> Vec<Stmt> {
    match (&stmt.kind, &stmt.bodies[..]) {
        (Kind::Try, [body, handlers])
            if matches!(body.last(), Some(Stmt { kind: Kind::Fixed(_), .. }))
                && handlers.iter().all(|it| it.kind == Kind::Finally && it.bodies[0].is_empty()) =>
        {
            stmt.bodies.remove(0)
        }
        _ => vec![stmt],
    }
}

struct Recovery<'a> {
    function: &'a mut Function,
    /// How often each variable is named in the whole method.
    totals: Vec<usize>,
}

/// The statements that Roslyn writes for the heading of a `fixed`.
struct Pin {
    variable: Var,
    source: Expr,
    /// The variable that gets the address, if that depends on a test for null.
    pointer: Option<Var>,
    length: usize,
}

impl Recovery<'_> {
    fn pinned<'a>(&self, stmt: &'a Stmt) -> Option<(Var, &'a Expr)> {
        stmt.definition().filter(|&(var, _)| self.function.variables[var].role == Role::Pinned)
    }

    /// The pinned variable that a statement clears.
    fn released(&self, stmt: &Stmt) -> Option<Var> {
        self.pinned(stmt).filter(|(_, value)| value.is_zero()).map(|(var, _)| var)
    }

    fn pins(&mut self, list: &mut Vec<Stmt>) {
        let mut index = 0;
        while index < list.len() {
            if let Some(pin) = self.start_of_pin(&list[index..]) {
                let heading: Vec<_> = list.drain(index..index + pin.length).collect();
                let end = list[index..].iter().position(|stmt| self.released(stmt) == Some(pin.variable));
                let body = list.drain(index..end.map_or(list.len(), |end| index + end)).collect();
                list.insert(index, self.fixed(pin, &heading, body));
            }
            list[index].bodies.iter_mut().for_each(|body| self.pins(body));
            index += 1;
        }
    }

    fn start_of_pin(&self, list: &[Stmt]) -> Option<Pin> {
        match self.pinned(&list[0]).filter(|_| self.released(&list[0]).is_none()) {
            // `pin = array; pointer = pin == null || pin.Length == 0 ? null : &pin[0];`
            Some((variable, array)) if self.function.variables[variable].ty.is_array() => {
                let next = list.get(1)?;
                let choice = if next.kind == Kind::If { next.bodies[0].first()? } else { next };
                let source = array.clone().retyped(self.function.variables[variable].ty);
                Some(Pin { variable, source, pointer: Some(choice.definition()?.0), length: 2 })
            }
            Some((variable, address)) => {
                address.is_ref().then(|| Pin { variable, source: address.clone(), pointer: None, length: 1 })
            }
            // `if (x == null) pointer = null; else { pin = ref x.GetPinnableReference(); pointer = pin; }`
            None => list[0].bodies.iter().filter(|_| list[0].kind == Kind::If).find_map(|arm| {
                let [first, second] = &arm[..] else { return None };
                let ((variable, call), (pointer, _)) = (self.pinned(first)?, second.definition()?);
                let is_standard = matches!(call.op, Op::Call(method, _) if method.name() == "GetPinnableReference")
                    && list[0].bodies.iter().flatten().count() == 3;
                is_standard.then(|| Pin { variable, source: call.args[0].clone(), pointer: Some(pointer), length: 1 })
            }),
        }
    }

    fn fixed(&mut self, pin: Pin, heading: &[Stmt], mut body: Vec<Stmt>) -> Stmt {
        let pinned = self.function.variables[pin.variable].ty;
        let mut var = self.function.add_variable(pinned.element().map_or(pinned, |it| it.pointer()), Role::Kept);
        self.totals.push(0);
        if let Some(pointer) = pin.pointer {
            let copy = Expr::assign(self.function.read_of(pointer), self.function.read_of(var));
            body.insert(0, Stmt { value: Some(copy), ..Stmt::plain(Kind::Do) });
            self.totals[pointer] = self.totals[pointer] + 1 - mentions(heading, pointer);
        } else {
            self.rename_reads(&mut body, pin.variable, var);
        }
        while let Some(named) = self.only_copy(var, &body) {
            var = named;
            body.remove(0);
        }
        Stmt { kind: Kind::Fixed(var), value: Some(pin.source), bodies: vec![body], at: heading[0].at }
    }

    /// The variable that the first statement copies `var` to, if it can take the place of `var` in the heading.
    fn only_copy(&self, var: Var, body: &[Stmt]) -> Option<Var> {
        let (copy, value) = body.first()?.definition()?;
        let mut is_changed = false;
        walk(&body[1..], &mut |stmt| is_changed |= stmt.value.as_ref().is_some_and(|it| it.changes(copy)));
        let variable = &self.function.variables[copy];
        let is_alike = value.var() == Some(var) && value.ty == variable.ty && variable.role != Role::Parameter;
        (is_alike && !is_changed && mentions(body, var) == 1 && self.totals[copy] == mentions(body, copy))
            .then_some(copy)
    }

    fn rename_reads(&self, body: &mut Vec<Stmt>, pin: Var, var: Var) {
        each_list(body, &mut |list| {
            for stmt in list.iter_mut().filter(|stmt| self.pinned(stmt).is_none_or(|(assigned, _)| assigned != pin)) {
                stmt.value.iter_mut().for_each(|value| value.rename(pin, var));
            }
        });
    }

    /// Names the exception as the source did, and makes a filter that is one expression the `when` condition.
    fn catch(&mut self, stmt: &mut Stmt) {
        let Kind::Catch(exception) = stmt.kind else { return };
        let first = usize::from(stmt.bodies[0].is_empty());
        if let Some((named, value)) = stmt.bodies[first].first().and_then(Stmt::definition)
            && (value.var(), self.totals[exception]) == (Some(exception), 1)
            && (self.function.variables[named].role, self.function.variables[named].ty) == (Role::Local, value.ty)
            && stmt.bodies.iter().map(|body| mentions(body, named)).sum::<usize>() == self.totals[named]
        {
            stmt.kind = Kind::Catch(named);
            stmt.bodies[first].remove(0);
        }
        if let [Stmt { kind: Kind::Return, value, at, .. }] = &mut stmt.bodies[0][..] {
            (stmt.value, stmt.at) = (value.take(), *at);
            stmt.bodies[0].clear();
        }
    }
}
