//! Leaves out the task of a call that has its result at once.
//!
//! A start gives a pair, which a call of `ToTask` turns into a task. In place of that task, three values flow through
//! the function: the pair's two, and whether the result is ready. Reading the task's state or result then chooses
//! between them and the real task. Any other use creates the task there, so no path may have two such uses: they would
//! see two objects.

use crate::snapshot::Snapshot;
use cranelift_entity::SecondaryMap;
use kiln_import::{Importer, TaskPart};
use kiln_ir::*;
use kiln_simplify::{remove_dead_code, simplify};
use kiln_types::Field;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};

/// Bounds the walk, which visits a block once for each set of holders that it can have.
const STATES_PER_BLOCK: usize = 16;
const ADDRESSED: &str = "the address of one of its fields is taken";

/// The variables that hold the task at one place.
type Holders = BTreeSet<Value>;

/// For each holder, the call that makes its task, and the type of that call's argument.
type Makers = FxHashMap<Value, (Op, Type)>;

/// Ends sort first, because splitting a block moves its end.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Site {
    End(Block),
    Instruction(Value),
}

/// What the paths on which the result is ready do with the task.
#[derive(Default)]
struct Uses {
    holders: Holders,
    /// Each with the holder that it uses.
    sites: BTreeMap<(Site, Value), Use>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    /// With its outcome for a task.
    NullTest(bool),
    Read(TaskPart),
    Escape,
}

/// What stands beside a holder, which is null when the result is ready.
#[derive(Clone, Copy)]
struct Companions {
    is_ready: Value,
    result: Value,
    maker: (Op, Type),
}

pub(crate) fn elide(program: &Snapshot, id: FunctionId, function: &mut Function) {
    let importer = program.importer;
    if calls_that_make_tasks(importer, function).is_empty() {
        return;
    }
    sink_structs(function);
    let mut makers = Makers::default();
    let (mut sources, mut sites) = (Vec::new(), BTreeMap::new());
    for (block, source) in calls_that_make_tasks(importer, function) {
        let maker = (function[source].op, function[function[source].operands[0]].ty);
        let fits = |uses: &Uses| uses.holders.iter().all(|holder| makers.get(holder).is_none_or(|&m| m == maker));
        let reason = match (Walk { importer, function, source }).find_uses(block) {
            Ok(uses) if fits(&uses) => {
                makers.extend(uses.holders.iter().map(|&holder| (holder, maker)));
                sources.push((block, source));
                sites.extend(uses.sites);
                continue;
            }
            Ok(_) => "one variable holds tasks of several types",
            Err(reason) => reason,
        };
        function.remark(function[source].position, format!("the task is created even if it is complete: {reason}"));
    }
    let mut companions: FxHashMap<Value, Companions> =
        sources.iter().map(|&(block, source)| (source, unpack(function, block, source))).collect();
    add_parameters(function, &makers, &mut companions);
    for ((site, holder), kind) in sites {
        rewrite(function, site, holder, kind, companions[&holder]);
    }
    *function = simplify(program, id, function.clone());
}

fn calls_that_make_tasks(importer: &Importer, function: &Function) -> Vec<(Block, Value)> {
    let placed = function.blocks.iter().flat_map(|(block, data)| data.instructions.iter().map(move |&v| (block, v)));
    placed.filter(|&(_, value)| importer.makes_task(function[value].op)).collect()
}

/// Makes each struct anew where it is used, since an awaiter needs its task only if it has to wait.
fn sink_structs(function: &mut Function) {
    fn remake(function: &mut Function, block: Block, operand: &mut Value) {
        if function[*operand].op == Op::MakeStruct {
            *operand = function.values.push(function[*operand].clone());
            place(function, block, *operand);
        }
    }
    fn place(function: &mut Function, block: Block, value: Value) {
        let mut operands = function[value].operands.clone();
        operands.iter_mut().for_each(|operand| remake(function, block, operand));
        function[value].operands = operands;
        function[block].instructions.push(value);
    }
    for block in function.blocks.keys() {
        for value in std::mem::take(&mut function[block].instructions) {
            place(function, block, value);
        }
    }
    remove_dead_code(function);
}

/// Follows one task along the paths that the function takes when its result is ready.
struct Walk<'a> {
    importer: &'a Importer,
    function: &'a Function,
    source: Value,
}

impl Walk<'_> {
    fn find_uses(&self, home: Block) -> Result<Uses, &'static str> {
        let function = self.function;
        let mut uses = Uses::default();
        let after = function[home].instructions.iter().position(|&value| value == self.source).unwrap_or_default() + 1;
        let (mut pending, mut seen) = (vec![(home, after, Holders::from([self.source]), false)], FxHashSet::default());
        while let Some((block, first, mut holders, mut has_escaped)) = pending.pop() {
            uses.holders.extend(&holders);
            let BlockData { instructions, terminator, .. } = &function[block];
            for site in instructions[first..].iter().map(|&value| Site::Instruction(value)).chain([Site::End(block)]) {
                if site == Site::Instruction(self.source) {
                    holders.remove(&self.source);
                }
                for (holder, kind) in self.uses_at(site, &holders)? {
                    if kind == Use::Escape && std::mem::replace(&mut has_escaped, true) {
                        return Err("it is passed on more than once");
                    }
                    uses.sites.insert((site, holder), kind);
                }
            }
            if terminator.uses().any(|used| self.part_at(used, &holders).is_some()) {
                return Err(ADDRESSED);
            }
            let taken = terminator.operand.and_then(|operand| terminator.edge_for(self.evaluate(operand, &holders)?));
            for (_, edge) in terminator.edges.iter().enumerate().filter(|edge| taken.is_none_or(|only| edge.0 == only))
            {
                let parameters = &function[edge.target].parameters;
                let passed = parameters.iter().zip(&edge.arguments).filter(|pair| holders.contains(pair.1));
                let kept = holders.iter().filter(|holder| !parameters.contains(holder));
                let next: Holders = kept.chain(passed.map(|pair| pair.0)).copied().collect();
                if !next.is_empty() && seen.insert((edge.target, next.clone(), has_escaped)) {
                    pending.push((edge.target, 0, next, has_escaped));
                }
            }
            if seen.len() > STATES_PER_BLOCK * function.blocks.len() {
                return Err("it flows through too many variables");
            }
        }
        let has = |wanted: fn(Use) -> bool| uses.sites.values().copied().any(wanted);
        let only_escapes = has(|kind| kind == Use::Escape) && !has(|kind| matches!(kind, Use::Read(_)));
        if only_escapes { Err("it is passed on, and not awaited here") } else { Ok(uses) }
    }

    fn uses_at(&self, site: Site, holders: &Holders) -> Result<Vec<(Value, Use)>, &'static str> {
        let function = self.function;
        let (op, operands) = match site {
            Site::Instruction(value) => (Some(function[value].op), &function[value].operands[..]),
            Site::End(block) => (None, function[block].terminator.operand.as_slice()),
        };
        let read = operands.iter().find_map(|&operand| self.part_at(operand, holders));
        let is_null = |value: Value| function.constant(value).is_some_and(Constant::is_zero);
        Ok(match (op, operands, read) {
            (Some(Op::Load(..)), _, Some((holder, part))) => vec![(holder, Use::Read(part))],
            (_, _, Some(_)) => return Err(ADDRESSED),
            (Some(Op::FieldAddress(field)), ..) if self.importer.task_part(field).is_some() => Vec::new(),
            (Some(Op::Compare(test @ (Condition::Equal | Condition::NotEqual))), &[x, y], _)
                if holders.contains(&x) && is_null(y) =>
            {
                vec![(x, Use::NullTest(test == Condition::NotEqual))]
            }
            _ => holders.iter().filter(|holder| operands.contains(holder)).map(|&held| (held, Use::Escape)).collect(),
        })
    }

    /// The holder and the part of its task that `address` points to.
    fn part_at(&self, address: Value, holders: &Holders) -> Option<(Value, TaskPart)> {
        match (self.function[address].op, &self.function[address].operands[..]) {
            (Op::FieldAddress(field), &[task]) if holders.contains(&task) => {
                Some((task, self.importer.task_part(field)?))
            }
            _ => None,
        }
    }

    /// An integer that depends on nothing but the task's state.
    fn evaluate(&self, value: Value, holders: &Holders) -> Option<i64> {
        let operand = |index: usize| self.evaluate(self.function[value].operands[index], holders);
        match self.function[value].op {
            Op::Load(..) => match self.part_at(self.function[value].operands[0], holders)?.1 {
                TaskPart::State(flags) => Some(flags.into()),
                TaskPart::Result => None,
            },
            Op::Binary(Binary::And) => Some(operand(0)? & operand(1)?),
            Op::Compare(Condition::Equal) => Some((operand(0)? == operand(1)?).into()),
            Op::Compare(Condition::NotEqual) => Some((operand(0)? != operand(1)?).into()),
            _ => self.function.integer(value),
        }
    }
}

/// Turns the call of `ToTask` into the task of its pair.
fn unpack(function: &mut Function, block: Block, source: Value) -> Companions {
    let pair = function[source].operands[0];
    let maker = (function[source].op, function[pair].ty);
    let [task, result] = fields_of(maker.1);
    function[source].op = Op::Extract(task);
    let null = function.add_constant(Constant::Zero(Type::Ref));
    let is_ready = function.add_value(Op::Compare(Condition::Equal), Type::I32, &[source, null]);
    let result = function.add_value(Op::Extract(result), Type::of_field(result).widened(), &[pair]);
    let BlockData { instructions, terminator, .. } = &mut function[block];
    if terminator.exit == Exit::Guard && instructions.last() == Some(&source) {
        *terminator = Terminator::jump(terminator.edges[0].clone());
    }
    let after = instructions.iter().position(|&value| value == source).unwrap_or_default() + 1;
    instructions.splice(after..after, [is_ready, result]);
    Companions { is_ready, result, maker }
}

fn fields_of(pair: Type) -> [Field; 2] {
    let named = |name| pair.plain_fields()?.iter().map(|field| field.0).find(|field| field.name() == name);
    ["Item1", "Item2"].map(|name| named(name).expect("a pair has two fields"))
}

/// Gives each holder that is a block's parameter two more beside it.
fn add_parameters(function: &mut Function, makers: &Makers, companions: &mut FxHashMap<Value, Companions>) {
    let mut widened: SecondaryMap<Block, Vec<(usize, Type)>> = SecondaryMap::new();
    for block in function.blocks.keys() {
        for (index, holder) in function[block].parameters.clone().into_iter().enumerate() {
            let Some(&maker) = makers.get(&holder) else { continue };
            let ty = Type::of_field(fields_of(maker.1)[1]).widened();
            let [is_ready, result] = [Type::I32, ty].map(|ty| function.add_value(Op::Parameter, ty, &[]));
            function[block].parameters.extend([is_ready, result]);
            companions.insert(holder, Companions { is_ready, result, maker });
            widened[block].push((index, ty));
        }
    }
    for block in function.blocks.keys() {
        let mut edges = std::mem::take(&mut function[block].terminator.edges);
        for edge in &mut edges {
            for &(index, ty) in &widened[edge.target] {
                let holder = function[edge.target].parameters[index];
                edge.arguments.extend(match companions.get(&edge.arguments[index]) {
                    Some(given) if given.maker == makers[&holder] => [given.is_ready, given.result],
                    _ => [Type::I32, ty].map(|ty| function.add_constant(Constant::zero(ty))),
                });
            }
        }
        function[block].terminator.edges = edges;
    }
}

fn rewrite(function: &mut Function, site: Site, holder: Value, kind: Use, companions: Companions) {
    let [ready, pending, rest] = branch_before(function, site, companions.is_ready);
    function.append(pending, Op::Builtin(builtins::UNLIKELY), Type::Void, &[]);
    let known = match kind {
        Use::NullTest(outcome) => function.add_constant(Constant::I32(outcome.into())),
        Use::Read(TaskPart::State(flags)) => function.add_constant(Constant::I32(flags)),
        Use::Read(TaskPart::Result) => companions.result,
        Use::Escape => make_task(function, ready, companions),
    };
    let (merged, actual) = match site {
        // The instruction moves to the other arm, and its name to the parameter.
        Site::Instruction(original) if kind != Use::Escape => {
            let mut moved = function[original].clone();
            if let Use::Read(_) = kind {
                moved.operands[0] = function.values.push(function[moved.operands[0]].clone());
                function[pending].instructions.push(moved.operands[0]);
            }
            let moved = function.values.push(moved);
            function[pending].instructions.push(moved);
            function[rest].instructions.remove(0);
            (function[original].op, function[original].operands) = (Op::Parameter, Operands::new());
            (original, moved)
        }
        _ => {
            let task = function.add_value(Op::Parameter, Type::Ref, &[]);
            let operands = match site {
                Site::Instruction(user) => &mut function[user].operands[..],
                Site::End(_) => function[rest].terminator.operand.as_mut_slice(),
            };
            operands.iter_mut().filter(|operand| **operand == holder).for_each(|operand| *operand = task);
            (task, holder)
        }
    };
    function[rest].parameters.push(merged);
    for (arm, value) in [(ready, known), (pending, actual)] {
        function[arm].terminator = Terminator::jump(Edge::new(rest, &[value]));
    }
}

/// Splits the site's block. Gives the two empty arms of a new branch, and the block that now starts with the site.
fn branch_before(function: &mut Function, site: Site, condition: Value) -> [Block; 3] {
    let (block, index) = match site {
        Site::End(block) => (block, function[block].instructions.len()),
        Site::Instruction(value) => (function.blocks.iter())
            .find_map(|(block, data)| Some((block, data.instructions.iter().position(|&other| other == value)?)))
            .expect("the walk found the instruction in a block"),
    };
    let [yes, no, rest] = [(); 3].map(|()| function.add_block(&[]));
    function[rest].instructions = function[block].instructions.split_off(index);
    let branch = Terminator::new(Exit::Branch, Some(condition), [yes.into(), no.into()]);
    function[rest].terminator = std::mem::replace(&mut function[block].terminator, branch);
    [yes, no, rest]
}

fn make_task(function: &mut Function, block: Block, companions: Companions) -> Value {
    let Companions { result, maker: (call, ty), .. } = companions;
    let (null, [task, _]) = (function.add_constant(Constant::Zero(Type::Ref)), fields_of(ty));
    let fields = ty.plain_fields().unwrap_or_default().iter();
    let parts: Operands = fields.map(|field| if field.0 == task { null } else { result }).collect();
    let pair = function.add_value(Op::MakeStruct, ty, &parts);
    let made = function.add_value(call, Type::Ref, &[pair]);
    function[block].instructions.extend([pair, made]);
    made
}
