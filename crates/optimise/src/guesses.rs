//! Turns a virtual or delegate call that has few targets into tests and direct calls, which can then be inlined.

use crate::edges::CallSite;
use crate::flow::Reader;
use crate::snapshot::Snapshot;
use kiln_import::Effort;
use kiln_ir::cfg::Cfg;
use kiln_ir::*;
use kiln_reach::Program;
use kiln_simplify::{Surroundings, accepts, group_by_target, simplify, targets};
use kiln_types::{Method, Ty};
use rustc_hash::FxHashMap;

/// More tests than this cost more than the indirect call.
const MOST_TARGETS: usize = 4;
const MOST_TARGETS_WITH_REDUCED_EFFORT: usize = 2;
/// A direct call of anything larger gains too little.
const LARGEST_TARGET: usize = 60;
const LARGEST_TARGET_WHEN_SPARING: usize = 20;
/// What is inlined brings indirect calls of its own, which the next round guesses at while the caller is small.
const ROUNDS: usize = 3;
const LARGEST_CALLER: usize = 400;
/// Up to this size, later rounds still guess at the calls in loops.
const LARGEST_CALLER_WITH_LOOPS: usize = 3000;
/// Escape analysis inlines too, so guessing starts once more after it.
const WAVES: usize = 2;

/// The code of every delegate that is created from a constant, with the delegate's type, by that type's definition.
pub(crate) struct DelegateTargets(FxHashMap<Ty, Vec<(Ty, FunctionId)>>);

impl DelegateTargets {
    pub fn of(program: &Program) -> Self {
        let mut found = Vec::new();
        for function in program.functions.values() {
            for store in function.instructions().map(|value| &function[value]) {
                if let (Op::Store(..), &[address, code]) = (store.op, &store.operands[..])
                    && let Op::New(class) = function[function.base_of(address)].op
                    && class.is_delegate()
                {
                    match function[code].op {
                        Op::Constant(Constant::Function(target)) => found.push((class, target)),
                        Op::VirtualTarget(selector) => {
                            found.extend(program.selectors[&selector].targets.iter().map(|&target| (class, target)))
                        }
                        _ => {}
                    }
                }
            }
        }
        for object in program.objects.iter().filter(|object| object.class().is_delegate()) {
            for &(_, address) in &object.contents().addresses {
                if let Constant::Function(target) = address {
                    found.push((object.class(), target));
                }
            }
        }
        let mut by_definition: FxHashMap<Ty, Vec<_>> = FxHashMap::default();
        found.into_iter().for_each(|known| by_definition.entry(known.0.definition()).or_default().push(known));
        Self(by_definition)
    }

    fn likely_for(&self, declared: Ty) -> Vec<FunctionId> {
        let related = self.0.get(&declared.definition()).into_iter().flatten();
        let mut likely = Vec::new();
        for &(_, target) in related.filter(|(class, _)| class.can_cast_to(declared).unwrap_or(false)) {
            if !likely.contains(&target) {
                likely.push(target);
            }
            if likely.len() > MOST_TARGETS {
                break;
            }
        }
        likely
    }
}

/// One way that a call may go.
struct Guess {
    target: FunctionId,
    /// The one class that has this target, which is cheaper to test for than the code's address.
    class: Option<Ty>,
}

/// What is left once every guess has missed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rest {
    Nothing,
    Unlikely,
    Likely,
}

struct Plan {
    guesses: Vec<Guess>,
    rest: Rest,
}

/// Which calls a round guesses at.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    Everywhere,
    Loops,
    Nowhere,
}

impl Scope {
    fn after_growth(function: &Function) -> Self {
        match function.instructions().count() {
            0..=LARGEST_CALLER => Self::Everywhere,
            size if size <= LARGEST_CALLER_WITH_LOOPS => Self::Loops,
            _ => Self::Nowhere,
        }
    }
}

pub(crate) fn guess_targets(program: &Snapshot, id: FunctionId, function: &mut Function) {
    if program.facts.is_cold(id) {
        return;
    }
    let mut scope = Scope::Everywhere;
    if program.traits(id).effort.is_reduced() {
        if guess_once(program, id, function, scope) {
            *function = simplify(program, id, function.clone());
        }
        return;
    }
    for _ in 0..WAVES {
        let mut rounds = 0;
        while rounds < ROUNDS && guess_once(program, id, function, scope) {
            *function = simplify(program, id, function.clone());
            scope = Scope::after_growth(function);
            rounds += 1;
        }
        if rounds == 0 || !program.options.runs("escape") {
            return;
        }
        // What was inlined may create objects, or be given them.
        crate::escape::replace_objects(program, id, function);
        scope = Scope::after_growth(function);
    }
}

/// True when a call was split.
fn guess_once(program: &Snapshot, id: FunctionId, function: &mut Function, scope: Scope) -> bool {
    let is_indirect = |call: Value| {
        matches!(function[call].op, Op::CallVirtual(_) | Op::CallIndirect) && !function[call].is_left_alone
    };
    if scope == Scope::Nowhere || !function.instructions().any(is_indirect) {
        return false;
    }
    let cfg = Cfg::new(function);
    let cold = cfg.cold_blocks(function);
    let loops = (scope == Scope::Loops).then(|| cfg.loops());
    let may_grow = |block| loops.as_ref().is_none_or(|loops| loops.iter().any(|found| found.blocks.contains(&block)));
    let mut flow = program.flow().reader(program.importer, program.program, id, function);
    let (mut plans, effort) = (Vec::new(), program.traits(id).effort);
    for &block in cfg.order.iter().filter(|&&block| !cold.contains(block) && may_grow(block)) {
        // From the end, so that splitting the block leaves the earlier calls where they are.
        for (index, &call) in
            function[block].instructions.iter().enumerate().rev().filter(|(_, call)| is_indirect(**call))
        {
            plans.push((block, index, function[call].position, plan(program, &mut flow, function, call, effort)));
        }
    }
    let serves_user = |id| program.traits(id).effort > Effort::Library;
    let mut has_changed = false;
    for (block, index, position, plan) in plans {
        match plan {
            Ok(plan) if serves_user(id) || plan.guesses.iter().any(|guess| serves_user(guess.target)) => {
                split(function, block, index, &plan);
                has_changed = true;
            }
            Ok(_) => function.remark(position, "indirect: the call stays within the class library".into()),
            Err(reason) => function.remark(position, format!("indirect: {reason}")),
        }
    }
    has_changed
}

fn plan(
    program: &Snapshot,
    flow: &mut Reader,
    function: &Function,
    call: Value,
    effort: Effort,
) -> Result<Plan, String> {
    let (all, what) = match function[call].op {
        Op::CallVirtual(selector) => {
            (virtual_targets(program, flow, function, selector, function[call].operands[0]), selector.to_string())
        }
        _ => {
            let code = &function[function[call].operands[0]];
            let delegate = code
                .operands
                .first()
                .filter(|_| matches!(code.op, Op::Load(..)))
                .map(|&address| function.base_of(address));
            // Where a cached delegate meets a new one, only the flow knows the type.
            let type_of =
                |delegate| function.declared_type(delegate).or_else(|| Some(flow.kinds(delegate)?.first()?.0));
            let declared = delegate.and_then(type_of).filter(|ty| ty.is_delegate());
            let (Some(delegate), Some(declared)) = (delegate, declared) else {
                return Err("where the code comes from is not known".into());
            };
            (delegate_targets(program, flow, function, call, delegate, declared), declared.to_string())
        }
    };
    let mut plan = all.ok_or_else(|| format!("{what} has more than {MOST_TARGETS} targets"))?;
    let count = plan.guesses.len();
    let largest = if effort == Effort::Sparing { LARGEST_TARGET_WHEN_SPARING } else { LARGEST_TARGET };
    plan.guesses.retain(|guess| {
        let shape = program.callee(guess.target).map(|body| body.shape);
        let keeps_handlers = |shape| (program as &dyn Surroundings).keeps_handlers(guess.target, shape);
        shape.is_some_and(|shape| shape.size <= largest && shape.returns && !keeps_handlers(shape))
            && !program.traits(guess.target).forbids_inlining
    });
    match plan.guesses.len() {
        kept if effort.is_reduced() && kept > MOST_TARGETS_WITH_REDUCED_EFFORT => {
            Err(format!("{what} has {kept} targets, in an assembly too large to test for them all"))
        }
        0 => Err(format!("no target of {what} is small enough to inline")),
        kept if kept < count => Ok(Plan { rest: Rest::Likely, ..plan }),
        _ => Ok(plan),
    }
}

fn virtual_targets(
    program: &Snapshot,
    flow: &mut Reader,
    function: &Function,
    selector: Method,
    receiver: Value,
) -> Option<Plan> {
    let certain = targets(program, function, selector, receiver, MOST_TARGETS);
    let classes = flow.kinds(receiver).map(|kinds| kinds.into_iter().map(|kind| kind.0).collect::<Vec<_>>());
    let likely = classes.and_then(|classes| group_by_target(program.importer, selector, &classes, MOST_TARGETS));
    let likely = likely
        .filter(|likely| !likely.is_empty() && certain.as_ref().is_none_or(|certain| likely.len() < certain.len()));
    let required = program.importer.receiver_type(selector);
    let compiled = || {
        let classes = program.program.hierarchy.search(function.declared_type(receiver).unwrap_or(required));
        group_by_target(program.importer, selector, &classes, MOST_TARGETS)
    };
    let likely = likely.or_else(|| (program.program.is_open && certain.is_none()).then(compiled)?);
    let rest = if likely.is_some() { Rest::Unlikely } else { Rest::Nothing };
    // An array type that is made at run time shares its code with another.
    let guess = |(target, classes): (FunctionId, Vec<Ty>)| Guess {
        target,
        class: Some(classes[0]).filter(|class| classes.len() == 1 && !class.is_array()),
    };
    Some(Plan { guesses: likely.or(certain)?.into_iter().map(guess).collect(), rest })
}

fn delegate_targets(
    program: &Snapshot,
    flow: &mut Reader,
    function: &Function,
    call: Value,
    delegate: Value,
    declared: Ty,
) -> Option<Plan> {
    let flowing: Option<Vec<FunctionId>> =
        flow.kinds(delegate).and_then(|kinds| kinds.into_iter().map(|kind| kind.1).collect());
    // Without the flow, the delegate may well be a list of delegates.
    let (likely, rest) = match flowing.filter(|flowing| !flowing.is_empty()) {
        Some(flowing) => (flowing, Rest::Unlikely),
        None => (program.delegate_targets().likely_for(declared), Rest::Likely),
    };
    let Instruction { ty, ref operands, .. } = function[call];
    let fitting = likely.iter().filter(|&&target| accepts(target, function.types_of(&operands[1..]), ty));
    (likely.len() <= MOST_TARGETS)
        .then(|| Plan { guesses: fitting.map(|&target| Guess { target, class: None }).collect(), rest })
}

/// Replaces the call at `index` by a chain of tests, each with a call of its own.
fn split(function: &mut Function, block: Block, index: usize, plan: &Plan) {
    let site = CallSite::cut(function, block, index);
    let original = &site.original;
    let finish = |function: &mut Function, block: Block, target: Option<FunctionId>| {
        let skipped = usize::from(target.is_some() && original.op == Op::CallIndirect);
        site.call_from(function, block, target.map_or(original.op, Op::Call), &original.operands[skipped..]);
    };
    let (tested, last) = plan.guesses.split_at(plan.guesses.len() - usize::from(plan.rest == Rest::Nothing));
    let (mut current, subject) = (block, original.operands[0]);
    for guess in tested {
        let (actual, expected) = match (guess.class, original.op) {
            (Some(class), _) => {
                (site.append(function, current, Op::DescriptorOf, Type::Ref, &[subject]), Constant::Descriptor(class))
            }
            (None, Op::CallVirtual(selector)) => (
                site.append(function, current, Op::VirtualTarget(selector), Type::I64, &[subject]),
                Constant::Function(guess.target),
            ),
            (None, _) => (subject, Constant::Function(guess.target)),
        };
        let expected = function.add_constant(expected);
        let is_hit = site.append(function, current, Op::Compare(Condition::Equal), Type::I32, &[actual, expected]);
        let (hit, miss) = (function.add_block(&[]), function.add_block(&[]));
        function[current].terminator = Terminator::new(Exit::Branch, Some(is_hit), [hit.into(), miss.into()]);
        finish(function, hit, Some(guess.target));
        current = miss;
    }
    if plan.rest == Rest::Unlikely {
        site.append(function, current, Op::Builtin(builtins::UNLIKELY), Type::Void, &[]);
    }
    finish(function, current, last.first().map(|guess| guess.target));
}
