//! Moves the value of a variable that is used once into its use, where that keeps the order of evaluation.

use super::{Block, Function, Role, Step, Variable, idioms};
use crate::expr::{Expr, Op, Var};

/// How many steps ahead a copy's uses are looked for.
const COPY_WINDOW: usize = 64;

pub struct Inliner<'a> {
    pub variables: &'a [Variable],
    /// How often each variable is named, its assignments included.
    pub mentions: Vec<usize>,
    includes_locals: bool,
}

/// Leaves IL's locals as they are.
pub fn stack_values(function: &mut Function) {
    run(function, false);
}

pub fn everything(function: &mut Function) {
    run(function, true);
}

fn run(function: &mut Function, includes_locals: bool) {
    let mut inliner = Inliner { includes_locals, ..Inliner::new(&function.variables, &function.blocks) };
    for block in &mut function.blocks {
        inliner.in_block(block, |inliner, steps| {
            inliner.drop_unused(steps);
            inliner.combine_all(steps);
            while includes_locals && inliner.propagate_copies(steps) {
                inliner.combine_all(steps);
            }
        });
    }
}

enum Search {
    Placed,
    /// Something is evaluated first that the value must not be moved past.
    Blocked,
    NotHere,
}

/// A definition on its way to a use of its variable.
struct Move<'a> {
    var: Var,
    definition: &'a mut Expr,
    /// The assignment moves, not just its value.
    keeps_variable: bool,
}

impl<'a> Inliner<'a> {
    pub fn new(variables: &'a [Variable], blocks: &[Block]) -> Self {
        let mut mentions = vec![0; variables.len()];
        blocks.iter().flat_map(Block::exprs).for_each(|expr| expr.each_var(&mut |var| mentions[var] += 1));
        Self { variables, mentions, includes_locals: true }
    }

    /// Lets `change` see the exit's value as the last step.
    pub fn in_block(&mut self, block: &mut Block, change: impl FnOnce(&mut Self, &mut Vec<Step>)) {
        let Some(value) = block.value.take() else { return change(self, &mut block.steps) };
        block.steps.push(Step { expr: Expr::new(Op::Keyword("exit"), value.ty, [value]), at: block.exit_at });
        change(self, &mut block.steps);
        if let Some(mut last) = block.steps.pop() {
            (block.value, block.exit_at) = (last.expr.args.pop(), last.at);
        }
    }

    pub fn forget(&mut self, expr: &Expr) {
        expr.each_var(&mut |var| self.mentions[var] -= 1);
    }

    pub fn is_temporary(&self, var: Var) -> bool {
        let variable = &self.variables[var];
        variable.is_temporary() && (self.includes_locals || variable.role != Role::Local)
    }

    /// Values that were popped.
    fn drop_unused(&mut self, steps: &mut Vec<Step>) {
        let mut kept = Vec::with_capacity(steps.len());
        for mut step in steps.drain(..).rev() {
            let is_unused = |var: Var| self.variables[var].role == Role::Stack && self.mentions[var] == 1;
            if step.expr.definition().is_some_and(|(var, _)| is_unused(var)) {
                step.expr = step.expr.args.remove(1);
                if !step.expr.any(&mut |part| !part.is_inert()) {
                    self.forget(&step.expr);
                    continue;
                }
            }
            kept.push(step);
        }
        steps.extend(kept.into_iter().rev());
    }

    fn combine_all(&mut self, steps: &mut Vec<Step>) {
        for mut step in std::mem::take(steps) {
            loop {
                if steps.last_mut().is_some_and(|previous| self.combine(&mut previous.expr, &mut step.expr)) {
                    step.at = steps.pop().map_or(step.at, |previous| previous.at.join(step.at));
                } else if !(self.includes_locals && idioms::compound_assignment(self, &mut step.expr)) {
                    break;
                }
            }
            steps.push(step);
        }
    }

    /// Makes `next` do the work of both, if it can.
    fn combine(&mut self, previous: &mut Expr, next: &mut Expr) -> bool {
        let Some((var, _)) = previous.definition().filter(|&(var, _)| self.is_temporary(var)) else { return false };
        if self.mentions[var] == 2 && !previous.is_compound_assignment() {
            let search = self.place(next, &mut Move { var, definition: previous, keeps_variable: false });
            if let Search::Placed = search {
                self.mentions[var] = 0;
                return true;
            }
        }
        idioms::array_item(self, previous, next) || idioms::post_step(self, previous, next)
    }

    /// Turns steps into assignments within later ones, as far as it can.
    pub fn nest_assignments(&mut self, steps: &mut Vec<Step>) {
        while let [.., previous, last] = &mut steps[..] {
            let is_nested = match previous.expr.definition() {
                Some((var, value)) if !value.is_ref() && self.variables[var].role != Role::Pinned => {
                    let mut moved = Move { var, definition: &mut previous.expr, keeps_variable: true };
                    let is_placed = value_can_nest(moved.definition)
                        && matches!(self.place(&mut last.expr, &mut moved), Search::Placed);
                    self.mentions[var] -= usize::from(is_placed);
                    is_placed
                }
                _ => idioms::stored_value(self, &mut previous.expr, &mut last.expr),
            };
            if !is_nested {
                return;
            }
            last.at = last.at.join(previous.at);
            steps.remove(steps.len() - 2);
            self.combine_all(steps);
        }
    }

    fn place(&self, expr: &mut Expr, moved: &mut Move) -> Search {
        if let Some(var) = expr.var() {
            if var == moved.var {
                let definition = moved.definition.take();
                *expr = if moved.keeps_variable { definition } else { value_of(definition) };
                return Search::Placed;
            }
            let is_changed = self.may_change(&moved.definition.args[1], var);
            return if is_changed { Search::Blocked } else { Search::NotHere };
        }
        if !moved.keeps_variable && self.can_be_receiver(expr, moved) {
            expr.args[0].args[0] = value_of(moved.definition.take());
            return Search::Placed;
        }
        let is_lazy = matches!(expr.op, Op::And | Op::Or | Op::Conditional | Op::Coalesce);
        let starts_with_place = matches!(expr.op, Op::Assign | Op::PostStep(_) | Op::AddressOf);
        for (index, arg) in expr.args.iter_mut().enumerate().take(if is_lazy { 1 } else { usize::MAX }) {
            let search = match arg.var() {
                _ if !starts_with_place || index > 0 => self.place(arg, moved),
                Some(var) if var == moved.var => Search::Blocked,
                Some(_) => Search::NotHere,
                None if arg.is_place() => self.place_in_any(&mut arg.args, moved),
                None => self.place(arg, moved),
            };
            match search {
                Search::NotHere => {}
                Search::Placed if expr.op == Op::Not => {
                    *expr = expr.args.remove(0).negated();
                    return search;
                }
                _ => return search,
            }
        }
        if expr.is_inert() { Search::NotHere } else { Search::Blocked }
    }

    fn place_in_any(&self, exprs: &mut [Expr], moved: &mut Move) -> Search {
        let mut searches = exprs.iter_mut().map(|expr| self.place(expr, moved));
        searches.find(|search| !matches!(search, Search::NotHere)).unwrap_or(Search::NotHere)
    }

    /// Whether `user` takes the variable's address only to read a member, for which C# would make the same copy.
    fn can_be_receiver(&self, user: &Expr, moved: &Move) -> bool {
        let value = &moved.definition.args[1];
        let is_read = match user.op {
            Op::Call(method, _) => !method.is_static() && !method.name().starts_with("set_"),
            Op::Field(_) => true,
            _ => false,
        };
        is_read
            && user.args.first().and_then(Expr::addressed) == Some(moved.var)
            && !self.variables[moved.var].is_shared
            && (!value.is_place() || value.ty.underlying().primitive().is_some())
    }

    fn may_change(&self, expr: &Expr, var: Var) -> bool {
        (self.variables[var].is_shared && expr.has_effects()) || expr.changes(var)
    }

    /// Reads a variable in place of its copy. `copy = value; local = copy` counts as a copy of `local`.
    fn propagate_copies(&mut self, steps: &mut Vec<Step>) -> bool {
        let mut is_removed = vec![false; steps.len()];
        for index in 0..steps.len() {
            let (step, later) = steps[index..].split_first_mut().expect("the index is in range");
            let Some((copy, value)) = step.expr.definition().filter(|&(var, _)| self.is_temporary(var)) else {
                continue;
            };
            let ty = self.variables[copy].ty;
            if let Some(source) = value.var().filter(|&source| value.ty == ty && source != copy) {
                is_removed[index] = self.replace_copy(copy, source, self.mentions[copy] - 1, later);
                self.mentions[source] -= usize::from(is_removed[index]);
            } else if let Some((next, later)) = later.split_first_mut()
                && let Some((local, stored)) = next.expr.definition()
                && stored.var() == Some(copy)
                && (local != copy && self.variables[local].ty == ty && self.variables[copy].role == Role::Stack)
                && self.replace_copy(copy, local, self.mentions[copy] - 2, later)
            {
                next.expr.args[1] = step.expr.args[1].take();
                next.at = next.at.join(step.at);
                is_removed[index] = true;
            }
        }
        let mut flags = is_removed.iter();
        steps.retain(|_| flags.next() != Some(&true));
        is_removed.contains(&true)
    }

    /// Does nothing unless all `count` reads of `copy` come before either variable changes.
    fn replace_copy(&mut self, copy: Var, source: Var, count: usize, steps: &mut [Step]) -> bool {
        let mut found = 0;
        let mut end = 0;
        while found < count {
            let Some(Step { expr, .. }) = steps.get(end).filter(|_| end < COPY_WINDOW) else { return false };
            found += expr.mentions(copy);
            end += 1;
            let before_store = match expr.definition() {
                Some((target, value)) if target == source && found == count => value,
                _ => expr,
            };
            if self.may_change(before_store, source) || self.may_change(expr, copy) {
                return false;
            }
        }
        if count > 0 || self.variables[copy].role == Role::Stack {
            steps[..end].iter_mut().for_each(|step| step.expr.rename(copy, source));
            self.mentions[source] += count;
            self.mentions[copy] = 0;
        }
        self.mentions[copy] == 0
    }
}

/// What an assignment stores, in the type of its place.
pub fn value_of(mut assignment: Expr) -> Expr {
    assignment.args.remove(1).retyped(assignment.ty)
}

fn value_can_nest(assignment: &Expr) -> bool {
    assignment.args[1].op != Op::StackAlloc
}
