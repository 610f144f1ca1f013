//! Turns a virtual or delegate call that has few targets into tests and direct calls, which can then be inlined.

use crate::snapshot::Snapshot;
use kiln_ir::cfg::Cfg;
use kiln_ir::*;
use kiln_reach::Program;
use kiln_simplify::{Surroundings, accepts, simplify, targets};
use kiln_types::Ty;

/// More tests than this cost more than the indirect call.
const MOST_TARGETS: usize = 4;
/// A direct call of anything larger gains too little.
const LARGEST_TARGET: usize = 60;

/// The code of every delegate that is created from a constant, with the delegate's type.
pub(crate) struct DelegateTargets(Vec<(Ty, FunctionId)>);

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
        Self(found)
    }

    fn likely_for(&self, declared: Ty) -> Vec<FunctionId> {
        let fits = |class: Ty| {
            class == declared
                || class.definition() == declared.definition() && class.can_cast_to(declared).unwrap_or(false)
        };
        let mut likely = Vec::new();
        for &(_, target) in self.0.iter().filter(|known| fits(known.0)) {
            if !likely.contains(&target) && likely.len() <= MOST_TARGETS {
                likely.push(target);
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

pub(crate) fn guess_targets(program: &Snapshot, id: FunctionId, function: &mut Function) {
    if program.facts.is_cold(id) {
        return;
    }
    let cfg = Cfg::new(function);
    let (cold, serves_user) = (cfg.cold_blocks(function), program.importer.serves_user(id));
    let mut has_changed = false;
    for &block in cfg.order.iter().filter(|&&block| !cold.contains(block)) {
        // From the end, so that splitting the block leaves the earlier calls where they are.
        for index in (0..function[block].instructions.len()).rev() {
            let call = function[block].instructions[index];
            let Some((guesses, is_complete)) = guesses_for(program, function, call) else { continue };
            if serves_user || guesses.iter().any(|guess| program.importer.serves_user(guess.target)) {
                split(function, block, index, &guesses, is_complete);
                has_changed = true;
            }
        }
    }
    if has_changed {
        *function = simplify(program, id, function.clone());
    }
}

/// The targets worth testing for, and whether the call has no other.
fn guesses_for(program: &Snapshot, function: &mut Function, call: Value) -> Option<(Vec<Guess>, bool)> {
    let Instruction { op, ty, operands, position, .. } = function[call].clone();
    let (all, what): (Option<Vec<Guess>>, String) = match op {
        Op::CallVirtual(selector) => {
            let guess = |(target, classes): (FunctionId, Vec<Ty>)| Guess {
                target,
                class: Some(classes[0]).filter(|class| classes.len() == 1 && !class.is_array()),
            };
            (
                targets(program, function, selector, operands[0], MOST_TARGETS)
                    .map(|all| all.into_iter().map(guess).collect()),
                selector.to_string(),
            )
        }
        Op::CallIndirect if matches!(function[operands[0]].op, Op::Load(..)) => {
            let declared = function
                .declared_type(function.base_of(function[operands[0]].operands[0]))
                .filter(|ty| ty.is_delegate())?;
            let likely = program.delegate_targets().likely_for(declared);
            let fitting = likely.iter().filter(|&&target| accepts(target, function.types_of(&operands[1..]), ty));
            (
                (likely.len() <= MOST_TARGETS).then(|| fitting.map(|&target| Guess { target, class: None }).collect()),
                declared.to_string(),
            )
        }
        _ => return None,
    };
    let Some(mut all) = all else {
        function.remark(position, format!("indirect: {what} has more than {MOST_TARGETS} targets"));
        return None;
    };
    let count = all.len();
    all.retain(|guess| {
        let is_small =
            program.callee(guess.target).is_some_and(|body| body.shape.size <= LARGEST_TARGET && body.shape.returns);
        is_small && !program.traits(guess.target).forbids_inlining
    });
    if all.is_empty() {
        function.remark(position, format!("indirect: no target of {what} is small enough to inline"));
        return None;
    }
    // A delegate can also be a list of delegates.
    let is_complete = all.len() == count && op != Op::CallIndirect;
    Some((all, is_complete))
}

/// Replaces the call at `index` by a chain of tests, each with a call of its own.
fn split(function: &mut Function, block: Block, index: usize, guesses: &[Guess], is_complete: bool) {
    let rest = function[block].instructions.split_off(index + 1);
    let Some(call) = function[block].instructions.pop() else { return };
    let original = function[call].clone();
    let mut terminator = std::mem::take(&mut function[block].terminator);
    let unwind = (rest.is_empty() && terminator.exit == Exit::Guard).then(|| terminator.edges.remove(1));
    if unwind.is_some() {
        terminator.exit = Exit::Jump;
    }
    // The call's value lives on as the parameter of the block where the ways meet.
    let parameters = if original.ty == Type::Void { Vec::new() } else { vec![call] };
    function[call].declared = function.declared_type(call);
    (function[call].op, function[call].operands) = (Op::Parameter, Operands::new());
    let after = function.blocks.push(BlockData { parameters, instructions: rest, terminator });
    let append = |function: &mut Function, block: Block, op, ty, operands: &[Value]| {
        let value = function.add_value(op, ty, operands);
        function[value].position = original.position;
        function[block].instructions.push(value);
        value
    };
    let finish = |function: &mut Function, block: Block, target: Option<FunctionId>| {
        let skipped = usize::from(target.is_some() && original.op == Op::CallIndirect);
        let result =
            append(function, block, target.map_or(original.op, Op::Call), original.ty, &original.operands[skipped..]);
        let onward = Edge::new(after, if original.ty == Type::Void { &[] } else { std::slice::from_ref(&result) });
        function[block].terminator = Terminator::new(
            if unwind.is_some() { Exit::Guard } else { Exit::Jump },
            None,
            [onward].into_iter().chain(unwind.clone()),
        );
    };
    let (tested, last) = guesses.split_at(guesses.len() - usize::from(is_complete));
    let (mut current, subject) = (block, original.operands[0]);
    for guess in tested {
        let (actual, expected) = match (guess.class, original.op) {
            (Some(class), _) => {
                (append(function, current, Op::DescriptorOf, Type::Ref, &[subject]), Constant::Descriptor(class))
            }
            (None, Op::CallVirtual(selector)) => (
                append(function, current, Op::VirtualTarget(selector), Type::I64, &[subject]),
                Constant::Function(guess.target),
            ),
            (None, _) => (subject, Constant::Function(guess.target)),
        };
        let expected = function.add_constant(expected);
        let is_hit = append(function, current, Op::Compare(Condition::Equal), Type::I32, &[actual, expected]);
        let (hit, miss) = (function.add_block(&[]), function.add_block(&[]));
        function[current].terminator = Terminator::new(Exit::Branch, Some(is_hit), [hit.into(), miss.into()]);
        finish(function, hit, Some(guess.target));
        current = miss;
    }
    finish(function, current, last.first().map(|guess| guess.target));
}
