//! Runs the turns of an innermost loop that are certain to pass its tests in a copy that does not make them.
//!
//! ```text
//! guard:    unless every test passes in this turn, go to careful
//!           count the turns that will pass them too, up to a strip
//! fast:     make that many turns, with no tests and no poll
//! careful:  one turn as it was written, which may end the loop or throw; then back to guard
//! ```
//!
//! So a check that fails does so in the same turn as before, after the same stores. The test that ends the loop is one
//! more of those that are counted.

use super::guard::Guard;
use super::survey::{Motion, Purpose, Race, Site, Survey, Surveyor, Test};
use super::{STRIP, is_call, is_innermost};
use crate::checks::Point;
use crate::edges::{block_like, copy_blocks, funnel, keep_in_slots, redirect};
use crate::polls;
use crate::snapshot::Snapshot;
use kiln_ir::cfg::{Cfg, Loop};
use kiln_ir::*;

/// The C++ compiler unrolls a loop of so few turns, and then folds most of its checks.
const UNROLLED_TURNS: i64 = 8;
/// Counting costs a short loop about as much as its tests do, so a copy that cannot be vectorised must lose this many.
const FEWEST_TESTS: usize = 5;

/// Copies only loops of up to `largest` instructions. True when it changed one.
pub(crate) fn version(snapshot: &Snapshot, id: FunctionId, function: &mut Function, largest: usize) -> bool {
    let cfg = Cfg::new(function);
    let loops = cfg.loops();
    if loops.is_empty() {
        return false;
    }
    let cold = cfg.cold_blocks_by_shape(function);
    let mut surveyor = Surveyor::new(snapshot, id, function, &cfg, &cold);
    let (mut chosen, mut refusals) = (Vec::new(), Vec::new());
    let idle = cfg.cold_blocks(function);
    let is_idle = |header| idle.contains(header) && !cold.contains(header);
    for found in loops.iter().filter(|found| found.is_natural && is_innermost(found, &loops) && !is_idle(found.header))
    {
        match choose(&mut surveyor, found, largest) {
            Ok(survey) => chosen.extend(survey.map(|survey| (found, survey))),
            Err(reason) => refusals.push((found, reason)),
        }
    }
    for (found, reason) in refusals {
        let mut instructions = found.blocks.iter().flat_map(|&block| &function[block].instructions);
        if let Some(&check) = instructions.find(|&&value| function[value].op == Op::Check(Helper::IndexOutOfRange)) {
            function.remark(function[check].position, format!("the loop keeps its bounds checks: {reason}"));
        }
    }
    // Later loops come first, since their surveys mention values that earlier ones put in slots.
    for (found, survey) in chosen.iter().rev() {
        split(function, found, survey);
    }
    !chosen.is_empty()
}

fn choose(surveyor: &mut Surveyor, found: &Loop, largest: usize) -> Result<Option<Survey>, &'static str> {
    let function = surveyor.function;
    let calls = |&block: &Block| function[block].instructions.iter().any(|&value| is_call(function[value].op));
    if found.blocks.iter().any(|block| calls(block) && surveyor.is_in_every_turn(found, *block)) {
        return Err("each turn makes a call");
    }
    let survey = surveyor.survey(found, Purpose::Versioning);
    let races = || survey.tests.iter().filter_map(|test| test.race);
    if races().any(|race| is_unrolled(function, surveyor.cfg, found, race)) {
        return Ok(None);
    }
    let gains = survey.tests.len() + survey.initializations.len();
    let is_straight = races().next().is_some() && ways_out(function, found) == gains;
    let is_worthwhile = gains >= if is_straight { 2 } else { FEWEST_TESTS };
    let size: usize = found.blocks.iter().map(|&block| function[block].instructions.len()).sum();
    if is_worthwhile && size <= largest {
        return Ok(Some(survey));
    }
    if !found.blocks.iter().any(calls)
        && !polls::is_brief(function, surveyor.cfg, found)
        && let Some(strips) = survey_for_strips(surveyor, found)
    {
        return Ok(Some(strips));
    }
    Err(if is_worthwhile { "it is too large to copy" } else { "too few of its tests can be made ahead" })
}

/// Cutting a loop into strips takes a copy of its header alone, as long as the guard can fail no test but the count.
fn survey_for_strips(surveyor: &mut Surveyor, found: &Loop) -> Option<Survey> {
    let mut survey = surveyor.survey(found, Purpose::Counting);
    let header = &surveyor.function[found.header];
    for &value in header.parameters.iter().chain(&header.instructions) {
        let is_steady = matches!(survey.motions[value], Motion::Steady(_));
        if is_steady && !surveyor.prover.is_natural(value, Point::end_of(found.header)) {
            survey.motions[value] = Motion::Other;
        }
    }
    only_counts(surveyor.function, found, &survey).then_some(survey)
}

fn ways_out(function: &Function, found: &Loop) -> usize {
    let count = |&block: &Block| {
        let BlockData { instructions, terminator, .. } = &function[block];
        let leaves =
            terminator.exit != Exit::Guard && terminator.successors().any(|next| !found.blocks.contains(&next));
        usize::from(leaves) + instructions.iter().filter(|&&value| function[value].op.may_throw()).count()
    };
    found.blocks.iter().map(count).sum()
}

fn is_unrolled(function: &Function, cfg: &Cfg, found: &Loop, race: Race) -> bool {
    let Some(index) = function[found.header].parameters.iter().position(|&own| own == race.runner) else {
        return false;
    };
    let entries = cfg.predecessors[found.header].iter().filter(|source| !found.latches.contains(source));
    let edges = entries.flat_map(|&source| &function[source].terminator.edges);
    edges.filter(|edge| edge.target == found.header).all(|edge| {
        let span = function.integer(edge.arguments[index]).zip(function.integer(race.bound));
        // A loop that counts down from an array's end starts near its bound too, but moves away from it.
        let turns = span.zip(race.step).and_then(|((from, to), step)| to.checked_sub(from)?.checked_div(step));
        turns.is_some_and(|turns| (0..=UNROLLED_TURNS).contains(&turns))
    })
}

/// Whether the one test is the count at the end of a header that does nothing else.
fn only_counts(function: &Function, found: &Loop, survey: &Survey) -> bool {
    let [Test { site: Site::Branch(block, _), race: Some(_), .. }] = survey.tests[..] else { return false };
    block == found.header
        && survey.initializations.is_empty()
        && function[block].instructions.iter().all(|&value| function[value].op.effects() <= Effects::Reads)
}

/// The loop's own blocks become the fast copy.
fn split(function: &mut Function, found: &Loop, survey: &Survey) {
    let header = found.header;
    let skips_careful_turn = only_counts(function, found, survey);
    let body = keep_in_slots(function, &found.blocks);
    let outside: Vec<Block> = function.blocks.keys().filter(|block| !body.contains(block)).collect();
    let copies = copy_blocks(function, &body);
    let (careful, start) = (copies[0], block_like(function, header));
    redirect(function, &copies, careful, start);
    // The first turn runs the static constructors.
    redirect(function, &outside, header, if survey.initializations.is_empty() { start } else { careful });
    if let (true, Site::Branch(_, stays)) = (skips_careful_turn, survey.tests[0].site) {
        function[careful].terminator.edges[stays] = Edge::new(start, &function[careful].parameters);
    }

    let indexes = steady_indexes(function, &body, survey);
    let give_up = Edge::new(careful, &function[start].parameters);
    let mut guard = Guard::new(function, survey, &body, start);
    let last = make_tests(&mut guard, survey, &indexes, &give_up);
    let first_indexes: Vec<Value> = indexes.iter().map(|index| guard.first(index.extension)).collect();
    let (replacements, end) = (guard.hoist_reads(), guard.block);
    function[end].terminator = Terminator::jump(Edge::new(header, &give_up.arguments));

    let checks = survey.tests.iter().map(|test| test.site);
    for site in checks.chain(survey.initializations.iter().map(|&(block, value)| Site::Check(block, value))) {
        drop_test(function, site);
    }
    if let Some(last) = last {
        let turn = count_turns(function, &body, end, last, careful);
        indexes.iter().zip(first_indexes).for_each(|(index, first)| index.follow(function, first, turn));
    }
    function.replace_uses(&replacements);
}

/// Gives the number of the last fast turn, if they are counted.
fn make_tests(guard: &mut Guard, survey: &Survey, indexes: &[SteadyIndex], give_up: &Edge) -> Option<Value> {
    for test in &survey.tests {
        let condition = guard.first(test.condition);
        guard.require(condition, test.holds, give_up);
    }
    let mut races: Vec<Race> = survey.tests.iter().filter_map(|test| test.race).collect();
    for &SteadyIndex { narrow: runner, step, .. } in indexes {
        let has_race = |races: &[Race], relations: &[Condition]| {
            races.iter().any(|race| race.runner == runner && relations.contains(&race.relation))
        };
        if has_race(&races, &[Condition::LessUn]) {
            continue;
        }
        let (first, zero) = (guard.first(runner), guard.integer(Type::I32, 0));
        let is_natural = guard.add(Op::Compare(Condition::GreaterEqual), Type::I32, &[first, zero]);
        guard.require(is_natural, true, give_up);
        // Rising from there for one strip, it cannot wrap as an unsigned number.
        if !(0..=i64::from(i32::MAX) / STRIP).contains(&step) {
            races.push(Race { runner, step: Some(step), relation: Condition::GreaterEqual, bound: zero });
        }
    }
    for &race in &races {
        race.step.into_iter().for_each(|step| guard.count_until(race, step));
    }
    let last = guard.last_turn()?;
    for &race in races.iter().filter(|race| race.step.is_none()) {
        let is_inside = guard.is_inside_at(race, last);
        guard.require(is_inside, true, give_up);
    }
    Some(last)
}

fn drop_test(function: &mut Function, site: Site) {
    let (block, taken) = match site {
        Site::Branch(block, stays) => (block, stays),
        Site::Check(block, check) => {
            let data = &mut function[block];
            let is_guarded = data.terminator.exit == Exit::Guard && data.instructions.last() == Some(&check);
            data.instructions.retain(|&value| value != check);
            if !is_guarded {
                return;
            }
            (block, 0)
        }
    };
    function[block].terminator = Terminator::jump(function[block].terminator.edges[taken].clone());
}

/// Makes the loop go on to `afterwards` when turn `last` is done. Gives the number of the current turn.
fn count_turns(function: &mut Function, body: &[Block], entry: Block, last: Value, afterwards: Block) -> Value {
    let header = body[0];
    let latch = funnel(function, body, header);
    let turn = function.add_value(Op::Parameter, Type::I64, &[]);
    function[turn].name = Some("turn");
    function[header].parameters.push(turn);
    let [zero, one] = [0, 1].map(|number| function.add_constant(Constant::I64(number)));
    function[entry].terminator.edges[0].arguments.push(zero);
    let next = function.add_value(Op::Binary(Binary::Add), Type::I64, &[turn, one]);
    let goes_on = function.add_value(Op::Compare(Condition::LessUn), Type::I32, &[turn, last]);
    let mut edges = [header, afterwards].map(|target| Edge::new(target, &function[latch].parameters));
    edges[0].arguments.push(next);
    function[latch].instructions = vec![next, goes_on];
    function[latch].terminator = Terminator::new(Exit::Branch, Some(goes_on), edges);
    turn
}

/// A 32-bit index with a constant step. The C++ compiler must see that it does not wrap to treat it as a pointer.
struct SteadyIndex {
    block: Block,
    extension: Value,
    narrow: Value,
    step: i64,
}

fn steady_indexes(function: &Function, body: &[Block], survey: &Survey) -> Vec<SteadyIndex> {
    let instructions = || body.iter().flat_map(|&block| function[block].instructions.iter().map(move |&x| (block, x)));
    let is_index = |value: Value| {
        instructions().any(|(_, user)| matches!(function[user].op, Op::Index(_)) && function[user].operands[1] == value)
    };
    let is_counted = survey.tests.iter().any(|test| test.race.is_some());
    let extensions = instructions().filter(|&(_, value)| function[value].op == Op::Convert(Conversion::ZeroExtend));
    let index = |(block, extension): (Block, Value)| {
        let narrow = function[extension].operands[0];
        let Motion::Steady(Some(step)) = survey.motions[narrow] else { return None };
        (is_counted && is_index(extension)).then_some(SteadyIndex { block, extension, narrow, step })
    };
    extensions.filter_map(index).collect()
}

impl SteadyIndex {
    /// Computes the index from the number of the turn.
    fn follow(&self, function: &mut Function, first: Value, turn: Value) {
        let step = function.add_constant(Constant::I64(self.step));
        let travelled = function.add_value(Op::Binary(Binary::Multiply), Type::I64, &[turn, step]);
        function[self.block].instructions.insert(0, travelled);
        function[self.extension].op = Op::Binary(Binary::Add);
        function[self.extension].operands = [first, travelled][..].into();
    }
}
