//! Turns a virtual or delegate call that has few targets into tests and direct calls, which can then be inlined.

use crate::edges::CallSite;
use crate::flow::Reader;
use crate::observed;
use crate::snapshot::Snapshot;
use kiln_import::Effort;
use kiln_ir::cfg::Cfg;
use kiln_ir::*;
use kiln_reach::Program;
use kiln_simplify::{Shape, Surroundings, accepts, group_by_target, simplify, targets};
use kiln_types::{Method, Ty};
use rustc_hash::FxHashMap;

/// More tests than this cost more than the indirect call.
const MOST_TARGETS: usize = 4;
const MOST_TARGETS_WITH_REDUCED_EFFORT: usize = 2;
/// A direct call of anything larger gains too little.
const LARGEST_TARGET: usize = 60;
const LARGEST_TARGET_WHEN_SPARING: usize = 20;
/// A test for a target that had a smaller share of a training run's calls costs more than it saves.
const SMALLEST_SHARE: f32 = 0.08;
/// What is inlined brings indirect calls of its own, which the next round guesses at while the caller is small.
const ROUNDS: usize = 3;
const LARGEST_CALLER: usize = 400;
/// Up to this size, later rounds still guess at the calls in loops.
const LARGEST_CALLER_WITH_LOOPS: usize = 10_000;
/// Escape analysis inlines too, so guessing starts again after it.
const WAVES: usize = 3;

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
pub(crate) struct Guess {
    pub target: FunctionId,
    /// The one class that has this target, which is cheaper to test for than the code's address.
    pub class: Option<Ty>,
    /// Of a training run's calls.
    pub share: Option<f32>,
}

impl Guess {
    /// An array type that is made at run time shares its code with another.
    pub fn for_classes(target: FunctionId, classes: &[Ty]) -> Self {
        let class = classes.first().copied().filter(|class| classes.len() == 1 && !class.is_array());
        Self { target, class, share: None }
    }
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

impl Plan {
    /// Orders the guesses by what a training run saw, and drops those that it seldom did. A method's counts mix all its
    /// callers, so what is known about this call comes first.
    fn weighed(known: Option<Self>, observed: Vec<Guess>) -> Option<Self> {
        let share_of = |target| observed.iter().find(|seen| seen.target == target).and_then(|seen| seen.share);
        let known_share = |plan: &Self| plan.guesses.iter().filter_map(|guess| share_of(guess.target)).sum::<f32>();
        let mut plan = match known {
            Some(plan) if plan.guesses.len() == 1 && plan.rest != Rest::Likely => return Some(plan),
            Some(mut plan) if plan.rest != Rest::Likely && known_share(&plan) > 0.0 => {
                let total = known_share(&plan);
                plan.guesses
                    .iter_mut()
                    .for_each(|guess| guess.share = Some(share_of(guess.target).unwrap_or(0.0) / total));
                plan.guesses.sort_by(|a, b| b.share.unwrap_or_default().total_cmp(&a.share.unwrap_or_default()));
                plan
            }
            _ => Self { guesses: observed, rest: Rest::Unlikely },
        };
        let count = plan.guesses.len();
        if plan.rest != Rest::Nothing || plan.guesses.last().is_some_and(|guess| guess.share == Some(0.0)) {
            plan.guesses.retain(|guess| guess.share >= Some(SMALLEST_SHARE));
            plan.guesses.truncate(MOST_TARGETS);
        }
        if plan.rest != Rest::Nothing || plan.guesses.len() < count {
            let covered: f32 = plan.guesses.iter().filter_map(|guess| guess.share).sum();
            plan.rest = if covered > 0.999 { Rest::Unlikely } else { Rest::Likely };
        }
        Some(plan).filter(|plan| !plan.guesses.is_empty())
    }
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
    let (known, what) = match function[call].op {
        Op::CallVirtual(selector) => {
            (virtual_targets(program, flow, function, selector, function[call].operands[0]), Some(selector.to_string()))
        }
        _ => match delegate_of(flow, function, call) {
            Some((delegate, declared)) => {
                (delegate_targets(program, flow, function, call, delegate, declared), Some(declared.to_string()))
            }
            None => (None, None),
        },
    };
    let all = match observed::targets(program, function, call) {
        Some(observed) if observed.is_own || known.is_none() => Plan::weighed(known, observed.guesses),
        _ => known,
    };
    let mut plan = all.ok_or_else(|| match &what {
        Some(what) => format!("{what} has more than {MOST_TARGETS} targets"),
        None => "where the code comes from is not known".into(),
    })?;
    let what = what.as_deref().unwrap_or("the call");
    let count = plan.guesses.len();
    let largest = if effort == Effort::Sparing { LARGEST_TARGET_WHEN_SPARING } else { LARGEST_TARGET };
    plan.guesses.retain(|guess| {
        let shape = program.callee(guess.target).map(|body| body.shape);
        let keeps_handlers = |shape| (program as &dyn Surroundings).keeps_handlers(guess.target, shape);
        let is_hot = function[call].heat() * guess.share.unwrap_or(1.0) >= HOT;
        let is_small = |shape: Shape| shape.size <= largest || is_hot && shape.suits_hot_call();
        shape.is_some_and(|shape| is_small(shape) && shape.returns && !keeps_handlers(shape))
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

/// The delegate that an indirect call invokes, and its type.
fn delegate_of(flow: &mut Reader, function: &Function, call: Value) -> Option<(Value, Ty)> {
    let code = &function[function[call].operands[0]];
    let delegate = function.base_of(*code.operands.first().filter(|_| matches!(code.op, Op::Load(..)))?);
    // Where a cached delegate meets a new one, only the flow knows the type.
    let declared = function.declared_type(delegate).or_else(|| Some(flow.kinds(delegate)?.first()?.0))?;
    declared.is_delegate().then_some((delegate, declared))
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
    if let Some(&usual) = classes.iter().flatten().find(|&&class| is_default_string_comparer(class))
        && let Ok(target) = program.importer.resolve(usual, selector)
    {
        return Some(Plan { guesses: vec![Guess::for_classes(target, &[usual])], rest: Rest::Likely });
    }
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
    let guess = |(target, classes): (FunctionId, Vec<Ty>)| Guess::for_classes(target, &classes);
    Some(Plan { guesses: likely.or(certain)?.into_iter().map(guess).collect(), rest })
}

/// Any table of strings may come to have one of several comparers, but nearly all keep this one.
fn is_default_string_comparer(class: Ty) -> bool {
    class.name() == "OrdinalComparer"
        && class
            .declaring_type()
            .is_some_and(|outer| outer.is("System.Collections.Generic", "NonRandomizedStringEqualityComparer"))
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
        .then(|| Plan { guesses: fitting.map(|&target| Guess::for_classes(target, &[])).collect(), rest })
}

/// Replaces the call at `index` by a chain of tests, each with a call of its own.
fn split(function: &mut Function, block: Block, index: usize, plan: &Plan) {
    let site = CallSite::cut(function, block, index);
    let original = &site.original;
    let finish = |function: &mut Function, block: Block, guess: Option<&Guess>| {
        let skipped = usize::from(guess.is_some() && original.op == Op::CallIndirect);
        let op = guess.map_or(original.op, |guess| Op::Call(guess.target));
        let call = site.call_from(function, block, op, &original.operands[skipped..]);
        if let (Some(position), Some(share)) = (&mut function[call].position, guess.and_then(|guess| guess.share)) {
            position.heat *= share;
        }
    };
    let (tested, last) = plan.guesses.split_at(plan.guesses.len() - usize::from(plan.rest == Rest::Nothing));
    let (mut current, subject, mut share_left) = (block, original.operands[0], 1.0);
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
        if let Some(share) = guess.share {
            // A miss is cold only if `Rest` says so.
            let hits = (share / share_left).clamp(0.001, 0.999);
            function[current].terminator.odds = Some([hits, 1.0 - hits].into());
            share_left = (share_left - share).max(f32::EPSILON);
        }
        finish(function, hit, Some(guess));
        current = miss;
    }
    if plan.rest == Rest::Unlikely {
        site.append(function, current, Op::Builtin(builtins::UNLIKELY), Type::Void, &[]);
    }
    finish(function, current, last.first());
}
