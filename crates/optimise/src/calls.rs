//! What the call graph says about each function.

use kiln_import::Importer;
use kiln_ir::cfg::Cfg;
use kiln_ir::{BlockData, Constant, Exit, Function, FunctionId, Op, Role, Value};
use kiln_reach::{Item, Program};
use kiln_simplify::Profile;
use rustc_hash::{FxHashMap, FxHashSet};

/// The default knows nothing, which keeps each function's code independent of the program around it.
#[derive(Default)]
pub struct Facts {
    /// The calls that cannot throw.
    quiet: FxHashSet<Op>,
    cold: FxHashSet<FunctionId>,
    /// At least one function of every cycle of calls.
    recursive: FxHashSet<FunctionId>,
}

impl Facts {
    pub(crate) fn of(importer: &Importer, program: &Program, profile: Profile) -> Self {
        if profile == Profile::Dev {
            return Self { recursive: find_recursive(program), ..Self::default() };
        }
        Self {
            quiet: find_quiet_calls(program, unguarded),
            cold: find_cold(importer, program),
            recursive: find_recursive(program),
        }
    }

    pub fn may_throw(&self, op: Op) -> bool {
        op.may_throw() && !self.quiet.contains(&op)
    }

    /// Whether the function runs only in static constructors, around exceptions, or on a null `this`, or where no
    /// training run went.
    pub fn is_cold(&self, id: FunctionId) -> bool {
        self.cold.contains(&id)
    }

    pub(crate) fn is_recursive(&self, id: FunctionId) -> bool {
        self.recursive.contains(&id)
    }
}

/// The functions that an instruction may run or make a pointer to.
fn callees(program: &Program, op: Op) -> Vec<FunctionId> {
    match op {
        Op::Call(callee) | Op::Constant(Constant::Function(callee)) => vec![callee],
        Op::CallVirtual(selector) | Op::VirtualTarget(selector) => {
            program.selectors[&selector].targets.iter().copied().collect()
        }
        Op::Constant(Constant::ThreadId) => vec![program.helpers[&kiln_ir::Helper::ThreadId]],
        Op::IsInstance(_) => op.helper().map(|helper| program.helpers[&helper]).into_iter().collect(),
        _ => Vec::new(),
    }
}

/// The calls that no stack trace can pass through, since nothing below them throws, not even to catch it again.
pub fn find_untraceable_calls(program: &Program) -> FxHashSet<Op> {
    find_quiet_calls(program, |block| &block.instructions)
}

/// What a guarded instruction throws leaves the function only through an exit that unwinds.
fn unguarded(block: &BlockData) -> &[Value] {
    &block.instructions[..block.instructions.len() - usize::from(block.terminator.exit == Exit::Guard)]
}

/// `counted` gives the instructions of a block whose exceptions matter.
fn find_quiet_calls(program: &Program, counted: fn(&BlockData) -> &[Value]) -> FxHashSet<Op> {
    // A virtual call is treated as a function that calls each of its targets.
    let mut callers: FxHashMap<Op, Vec<Op>> = FxHashMap::default();
    let mut quiet = FxHashSet::default();
    let mut throwing = Vec::new();
    for (&selector, known) in &program.selectors {
        quiet.insert(Op::CallVirtual(selector));
        throwing.extend(program.is_open.then_some(Op::CallVirtual(selector)));
        known
            .targets
            .iter()
            .for_each(|&target| callers.entry(Op::Call(target)).or_default().push(Op::CallVirtual(selector)));
    }
    for (&id, function) in &program.functions {
        quiet.insert(Op::Call(id));
        if function.blocks.values().any(|block| block.terminator.exit == Exit::Unwind) {
            throwing.push(Op::Call(id));
        }
        for op in
            function.blocks.values().flat_map(counted).map(|&value| function[value].op).filter(|op| op.may_throw())
        {
            match op {
                Op::Call(_) | Op::CallVirtual(_) => callers.entry(op).or_default().push(Op::Call(id)),
                _ => throwing.push(Op::Call(id)),
            }
        }
    }
    while let Some(call) = throwing.pop() {
        if quiet.remove(&call) {
            throwing.extend(callers.remove(&call).unwrap_or_default());
        }
    }
    quiet
}

fn find_cold(importer: &Importer, program: &Program) -> FxHashSet<FunctionId> {
    let mut cold: FxHashSet<FunctionId> = program.functions.keys().copied().collect();
    let in_data = program.objects.iter().flat_map(|object| &object.contents().addresses);
    let mut pending: Vec<FunctionId> =
        in_data.flat_map(|&(_, address)| callees(program, Op::Constant(address))).collect();
    pending.extend(
        program.expected.iter().filter_map(|item| if let Item::Function(id) = *item { Some(id) } else { None }),
    );
    // What the training run did not call through a pointer or a table, a later run is not likely to.
    let is_not_idle = |&id: &FunctionId| !importer.past(id).is_idle();
    pending.retain(is_not_idle);
    pending.extend(program.functions.keys().filter(|&&id| id == program.start || importer.past(id).is_surely_hot()));
    let (mut seen, mut never_ends) = (FxHashSet::default(), FxHashMap::default());
    while let Some(id) = pending.pop() {
        if id.role == Role::NullReceiver || !cold.remove(&id) {
            continue;
        }
        let function: &Function = &program.functions[&id];
        let cfg = Cfg::new(function);
        let (cold_blocks, was_counted) = (cfg.cold_blocks(function), importer.past(id).is_own());
        for &block in &cfg.order {
            // A call that never returns may still be the program's main loop, and a pointer may be called anywhere.
            let mut is_warm = |op: Op| {
                !cold_blocks.contains(block)
                    || *never_ends.entry(op).or_insert_with(|| {
                        let mut bodies = callees(program, op).into_iter().map(|callee| &program.functions[&callee]);
                        bodies.any(|body| !returns(body) && loops(body))
                    })
            };
            let calls = function[block].instructions.iter().map(|&value| function[value].op).filter(|&op| is_warm(op));
            let pointers =
                function.uses_in(block).map(|value| function[value].op).filter(|op| matches!(op, Op::Constant(_)));
            for op in calls.chain(pointers).filter(|&op| seen.insert((op, was_counted))) {
                let is_certain = !was_counted || matches!(op, Op::Call(_));
                pending.extend(callees(program, op).into_iter().filter(|id| is_certain || is_not_idle(id)));
            }
        }
    }
    cold
}

fn returns(function: &Function) -> bool {
    function.blocks.values().any(|block| block.terminator.exit == Exit::Return)
}

fn loops(function: &Function) -> bool {
    !Cfg::new(function).loops().is_empty()
}

/// The targets of the edges that go back in a depth-first walk of the direct calls.
fn find_recursive(program: &Program) -> FxHashSet<FunctionId> {
    let direct_calls = |id: FunctionId| {
        let function: &Function = &program.functions[&id];
        function
            .instructions()
            .filter_map(|value| if let Op::Call(callee) = function[value].op { Some(callee) } else { None })
    };
    let mut recursive = FxHashSet::default();
    let mut is_on_path: FxHashMap<FunctionId, bool> = FxHashMap::default();
    for &root in program.functions.keys() {
        let mut path = Vec::new();
        let mut next = Some(root);
        loop {
            match next.map(|id| (id, is_on_path.get(&id).copied())) {
                Some((id, None)) => {
                    is_on_path.insert(id, true);
                    path.push((id, direct_calls(id)));
                }
                Some((id, Some(true))) => _ = recursive.insert(id),
                Some(_) => {}
                None => is_on_path.extend(path.pop().map(|(id, _)| (id, false))),
            }
            let Some((_, calls)) = path.last_mut() else { break };
            next = calls.next();
        }
    }
    recursive
}
