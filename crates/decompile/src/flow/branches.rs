//! Shrinks the graph: joins blocks, and turns branches into `&&`, `||`, `?:` and `??`.

use super::inline::{Inliner, value_of};
use super::{Block, BlockId, Exit, Function, RegionKind, Role, Step, Style};
use crate::expr::{Comparison, Expr, Op};

/// Lets jumps skip empty blocks.
pub fn thread_jumps(function: &mut Function) {
    let mut landing: Vec<_> = (0..function.blocks.len()).collect();
    // Twice, for jumps backward.
    let order = function.order();
    for &id in order.iter().rev().chain(order.iter().rev()) {
        if let Block { exit: Exit::Goto(target), steps, .. } = &function.blocks[id]
            && steps.is_empty()
        {
            landing[id] = landing[*target];
        }
    }
    for block in &mut function.blocks {
        block.exit.redirect(|target| landing[target]);
        if let &[first, ref rest @ ..] = &block.exit.targets()[..]
            && rest.iter().all(|&other| other == first)
            && let Some(expr) = block.value.take()
        {
            block.steps.extend(expr.any(&mut |part| !part.is_inert()).then_some(Step { expr, at: block.exit_at }));
            block.exit = Exit::Goto(first);
        }
    }
    function.remove_unreachable();
}

/// `result = value; goto end`, where `end` only returns `result`, is how a `return` leaves a `try` or a Debug build.
pub fn return_early(function: &mut Function) {
    let returned = |block: &Block| match (&block.exit, &block.value) {
        (Exit::Return, Some(value)) if block.steps.is_empty() && block.region == 0 => value.var(),
        _ => None,
    };
    let mut sources = vec![Vec::new(); function.blocks.len()];
    for (id, block) in function.blocks.iter().enumerate() {
        if let (&Exit::Goto(end), Some(last)) = (&block.exit, block.steps.last())
            && let Some(var) = returned(&function.blocks[end])
            && last.expr.definition().is_some_and(|(assigned, _)| assigned == var)
            && (function.variables[var].is_temporary() && !function.variables[var].is_shared)
            && function.variables[var].role == Role::Local
        {
            sources[end].push(id);
        }
    }
    for (end, sources) in sources.into_iter().enumerate() {
        for source in sources {
            function.blocks[source].value = function.blocks[end].value.clone();
            function.blocks[source].exit = Exit::Return;
        }
    }
    function.remove_unreachable();
}

/// Returns whether anything changed.
pub fn merge(function: &mut Function, style: Style) -> bool {
    thread_jumps(function);
    let (order, entrances) = (function.order(), function.entrances());
    let mut merger = Merger {
        inliner: Inliner::new(&function.variables, &function.blocks),
        blocks: &mut function.blocks,
        entrances,
    };
    let mut has_changed = false;
    for &id in order.iter().rev() {
        let is_filter = function.regions[merger.blocks[id].region].kind == RegionKind::Filter;
        let nests = style.assigns_in_conditions || is_filter;
        while merger.short_circuit(id, nests)
            || merger.chosen_test(id, nests)
            || merger.conditional(id)
            || merger.sequence(id)
        {
            has_changed = true;
        }
    }
    for block in merger.blocks.iter_mut().filter(|block| function.regions[block.region].kind == RegionKind::Filter) {
        // The first step of a filter may name the exception, which is for the `catch` to do.
        let names_exception = |step: &Step| {
            let source = step.expr.definition().and_then(|(_, value)| value.var());
            source.is_some_and(|var| function.variables[var].role == Role::Exception)
        };
        if !has_changed && block.value.is_some() {
            let first = block.steps.first().is_some_and(names_exception).then(|| block.steps.remove(0));
            merger.inliner.in_block(block, Inliner::nest_assignments);
            block.steps.splice(..0, first);
        }
    }
    has_changed
}

struct Merger<'a> {
    blocks: &'a mut [Block],
    entrances: Vec<usize>,
    inliner: Inliner<'a>,
}

impl Merger<'_> {
    fn is_only_reached_from(&self, block: BlockId, source: BlockId) -> bool {
        self.entrances[block] == 1 && block != source && self.blocks[block].region == self.blocks[source].region
    }

    fn sequence(&mut self, id: BlockId) -> bool {
        let Exit::Goto(next) = self.blocks[id].exit else { return false };
        if !self.is_only_reached_from(next, id) || matches!(self.blocks[next].exit, Exit::Try(..)) {
            return false;
        }
        let Block { steps, exit, value, exit_at, .. } = std::mem::take(&mut self.blocks[next]);
        let block = &mut self.blocks[id];
        block.steps.extend(steps);
        (block.exit, block.value, block.exit_at) = (exit, value, exit_at);
        true
    }

    /// Nests a block's assignments, but only if that leaves `count` steps.
    fn compact(&mut self, id: BlockId, count: usize) -> bool {
        const STEP_LIMIT: usize = 6;
        let length = self.blocks[id].steps.len();
        if length == count || length > STEP_LIMIT {
            return length == count;
        }
        let mut block = self.blocks[id].clone();
        let mut saved = Vec::new();
        block.exprs().for_each(|expr| expr.each_var(&mut |var| saved.push((var, self.inliner.mentions[var]))));
        self.inliner.in_block(&mut block, Inliner::nest_assignments);
        if block.steps.len() != count {
            saved.into_iter().for_each(|(var, count)| self.inliner.mentions[var] = count);
            return false;
        }
        self.blocks[id] = block;
        true
    }

    /// The targets of a block that only tests something, and that only `source` leads to.
    fn test_after(&self, source: BlockId, id: BlockId) -> Option<(BlockId, BlockId)> {
        match self.blocks[id].exit {
            Exit::Branch(yes, no) if self.is_only_reached_from(id, source) && yes != no => Some((yes, no)),
            _ => None,
        }
    }

    fn becomes_test(&mut self, id: BlockId, nests_assignments: bool) -> bool {
        self.blocks[id].steps.is_empty() || (nests_assignments && self.compact(id, 0))
    }

    /// A test that chooses between two others with the same targets.
    fn chosen_test(&mut self, id: BlockId, nests_assignments: bool) -> bool {
        let Exit::Branch(first, second) = self.blocks[id].exit else { return false };
        let is_in_order = self.blocks[first].offset < self.blocks[second].offset;
        let Some(((yes, no), other)) = self.test_after(id, first).zip(self.test_after(id, second)) else {
            return false;
        };
        if ![(yes, no), (no, yes)].contains(&other)
            || ![first, second].iter().all(|&arm| self.becomes_test(arm, nests_assignments))
        {
            return false;
        }
        let [first, second] = [first, second].map(|arm| std::mem::take(&mut self.blocks[arm]));
        let block = &mut self.blocks[id];
        let second_test = second.value.map(|test| if other.0 == yes { test } else { test.negated() });
        let tests = match is_in_order {
            true => [block.value.take(), first.value, second_test],
            false => [block.value.take().map(Expr::negated), second_test, first.value],
        };
        let tests: Vec<_> = tests.into_iter().flatten().collect();
        (block.value, block.exit) = (Some(Expr::test(Op::Conditional, tests)), Exit::Branch(yes, no));
        block.exit_at = block.exit_at.join(first.exit_at).join(second.exit_at);
        [yes, no].into_iter().for_each(|target| self.entrances[target] -= 1);
        true
    }

    /// Two tests in a row that share a target.
    fn short_circuit(&mut self, id: BlockId, nests_assignments: bool) -> bool {
        let Exit::Branch(yes, no) = self.blocks[id].exit else { return false };
        for (second, shared) in [(yes, no), (no, yes)] {
            let Some((then, otherwise)) = self.test_after(id, second) else { continue };
            if ![then, otherwise].contains(&shared) || !self.becomes_test(second, nests_assignments) {
                continue;
            }
            let taken = std::mem::take(&mut self.blocks[second]);
            let block = &mut self.blocks[id];
            let (Some(first_test), Some(second_test)) = (block.value.take(), taken.value) else { return false };
            let tests = [(first_test, second == yes), (second_test, otherwise == shared)];
            let tests = tests.map(|(test, leads_on)| if leads_on { test } else { test.negated() });
            block.value = Some(Expr::test(Op::And, tests));
            block.exit = Exit::Branch(if then == shared { otherwise } else { then }, shared);
            block.exit_at = block.exit_at.join(taken.exit_at);
            self.entrances[shared] -= 1;
            return true;
        }
        false
    }

    /// Two arms that each only leave a value on the stack.
    fn conditional(&mut self, id: BlockId) -> bool {
        let Exit::Branch(yes, no) = self.blocks[id].exit else { return false };
        let result = |arm: BlockId| match (&self.blocks[arm].exit, self.blocks[arm].steps.last()?.expr.definition()?) {
            (&Exit::Goto(end), (var, _)) if self.is_only_reached_from(arm, id) => Some((end, var)),
            _ => None,
        };
        let Some((end, var)) = result(yes).filter(|&same| result(no) == Some(same)) else { return false };
        // A pattern leaves its verdict in a local.
        let is_verdict = |arm: BlockId| {
            let steps = &self.blocks[arm].steps;
            steps.len() == 1 && steps[0].expr.is_bool() && steps[0].expr.args[1].is_number()
        };
        let is_pattern = self.inliner.is_temporary(var) && is_verdict(yes) && is_verdict(no);
        let is_value = self.inliner.variables[var].role == Role::Merge || is_pattern;
        if !is_value || !self.compact(yes, 1) || !self.compact(no, 1) {
            return false;
        }
        let Some(test) = self.blocks[id].value.take() else { return false };
        // Roslyn puts the second arm first.
        let is_in_order = self.blocks[yes].offset >= self.blocks[no].offset;
        let [first, second] = [yes, no].map(|arm| std::mem::take(&mut self.blocks[arm]).steps.remove(0));
        let (place, at) = (first.expr.args[0].clone(), first.at.join(second.at));
        let (first, second) = (value_of(first.expr), value_of(second.expr));
        let value = if is_in_order { choice(test, first, second) } else { choice(test.negated(), second, first) };
        let block = &mut self.blocks[id];
        block.steps.push(Step { expr: Expr::assign(place, value), at: at.join(block.exit_at) });
        block.exit = Exit::Goto(end);
        self.entrances[end] -= 1;
        true
    }
}

fn choice(test: Expr, yes: Expr, no: Expr) -> Expr {
    let is_tested = |value: &Expr| {
        let value = if value.op == Op::Retype { &value.args[0] } else { value };
        value.var().is_some() && test.args[0] == *value && test.args[1].op == Op::Null && value.ty.is_reference()
    };
    match (&test.op, yes.int().filter(|_| yes.is_bool()), no.int().filter(|_| no.is_bool())) {
        (_, Some(1), Some(0)) => test,
        (_, Some(0), Some(1)) => test.negated(),
        (_, Some(0), _) => Expr::test(Op::And, [test.negated(), no]),
        (_, Some(_), _) => Expr::test(Op::Or, [test, no]),
        (_, _, Some(0)) => Expr::test(Op::And, [test, yes]),
        (_, _, Some(_)) => Expr::test(Op::Or, [test.negated(), yes]),
        (Op::Compare { op: Comparison::NotEqual, .. }, ..) if is_tested(&yes) => {
            Expr::new(Op::Coalesce, yes.ty, [yes, no])
        }
        (Op::Compare { op: Comparison::Equal, .. }, ..) if is_tested(&no) => Expr::new(Op::Coalesce, no.ty, [no, yes]),
        _ => Expr::new(Op::Conditional, yes.ty, [test, yes, no]),
    }
}
