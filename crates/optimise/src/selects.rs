//! Turns a branch that only chooses between two cheap results into a choice of values.
//!
//! Which of two numbers is the larger, or whether a bit is set, tends to follow the data, and a branch on it is often
//! mispredicted. The C++ compiler converts only the very cheapest of those, and none whose sides make a check.

use cranelift_entity::SecondaryMap;
use kiln_ir::cfg::Cfg;
use kiln_ir::*;
use kiln_types::Ty;

/// `[condition, x, y]` Like `select`, but the C++ compiler is told to make no branch of it.
const CHOOSE: Builtin = Builtin::new("choose", Effects::Pure);
/// The most that both sides and the choices may cost together, in simple instructions.
const DEAREST: usize = 8;
/// A branch whose rarer side a training run took less often than this is predicted well enough.
const LEAST_SHARE: f32 = 0.05;
/// How far back to look for a read that shows an object to have a field.
const BLOCKS_SEARCHED: usize = 4;

pub(crate) fn replace_branches(function: &mut Function) {
    let cfg = Cfg::new(function);
    let cold = cfg.cold_blocks(function);
    let is_side = |function: &Function, block: Block| {
        cfg.predecessors[block].len() == 1 && function[block].parameters.is_empty() && !cold.contains(block)
    };
    let mut replacements = SecondaryMap::new();
    // Inner branches first, so that `a && b` has one left when its turn comes.
    for &block in cfg.order.iter().rev().filter(|&&block| !cold.contains(block)) {
        let terminator = &function[block].terminator;
        if terminator.exit == Exit::Branch
            && match terminator.share(0) {
                Some(share) => (LEAST_SHARE..=1.0 - LEAST_SHARE).contains(&share),
                None => terminator.operand.is_some_and(|condition| follows_data(function, condition)),
            }
            && terminator.successors().all(|successor| !cold.contains(successor))
        {
            let fork = share_openings(function, block, &is_side, &mut replacements);
            let earlier = std::iter::successors(Some(block), |&block| cfg.dominator(block)).take(BLOCKS_SEARCHED);
            convert(function, fork, &is_side, earlier);
        }
    }
    function.replace_uses(&replacements);
}

/// Other tests for equality mostly come out the same way each time.
fn follows_data(function: &Function, condition: Value) -> bool {
    let Instruction { op, ref operands, .. } = function[condition];
    let takes_bits = |op| matches!(op, Op::Binary(Binary::And | Binary::Remainder | Binary::RemainderUnsigned));
    match op {
        Op::Compare(Condition::Equal | Condition::NotEqual) => takes_bits(function[operands[0]].op),
        Op::Compare(_) => true,
        _ => takes_bits(op),
    }
}

type IsSide<'a> = dyn Fn(&Function, Block) -> bool + 'a;
type Replacements = SecondaryMap<Value, Option<Value>>;

/// Moves before the branch what both of its sides start with. Gives the block that then ends in the branch.
fn share_openings(
    function: &mut Function,
    mut fork: Block,
    is_side: &IsSide,
    replacements: &mut Replacements,
) -> Block {
    loop {
        let sides = [0, 1].map(|edge| function[fork].terminator.edges[edge].target);
        if !sides.iter().all(|&side| is_side(function, side)) {
            return fork;
        }
        let Some(twins) = find_twins(function, sides, replacements) else { return fork };
        match [0, 1].map(|side| pad_of(function, sides[side], twins[side])) {
            _ if !function[twins[0]].op.may_throw() => function[fork].instructions.push(twins[0]),
            [pad, other] if pad == other => fork = check_ahead(function, fork, twins, pad),
            _ => return fork,
        }
        sides.iter().for_each(|&side| function[side].instructions.retain(|value| !twins.contains(value)));
        replacements[twins[1]] = Some(twins[0]);
    }
}

/// Makes the test of two equal checks before the branch. When it fails, the branch says which of them throws, since their
/// stack traces differ. Gives the block that then ends in the branch.
fn check_ahead(function: &mut Function, fork: Block, twins: [Value; 2], pad: Option<Edge>) -> Block {
    let mut branch = std::mem::take(&mut function[fork].terminator);
    let holds = function[twins[0]].operands[0];
    let failures = twins.map(|check| {
        function[check].operands[0] = function.add_constant(Constant::I32(0));
        let terminator = pad.clone().map_or_else(Terminator::default, |pad| {
            Terminator::new(Exit::Guard, None, [function.add_block(&[]).into(), pad])
        });
        function.blocks.push(BlockData { instructions: vec![check], terminator, ..BlockData::default() }).into()
    });
    let failure = function.add_block(&[]);
    function[failure].terminator = Terminator::new(Exit::Branch, branch.operand, failures);
    for edge in branch.edges.iter_mut().filter(|_| pad.is_some()) {
        // What the side has left is pure, so it can wait until after the check.
        let (side, onward) = (edge.target, function[edge.target].terminator.edges[0].clone());
        if function[side].instructions.len() == 1 {
            *edge = onward.clone();
        }
        function[side].terminator = Terminator::jump(onward);
    }
    let next = function.blocks.push(BlockData { terminator: branch, ..BlockData::default() });
    function[fork].terminator = Terminator::new(Exit::Branch, Some(holds), [next.into(), failure.into()]);
    next
}

/// An instruction of each side that does the same as the other, and has only pure ones before it.
fn find_twins(function: &Function, sides: [Block; 2], replacements: &Replacements) -> Option<[Value; 2]> {
    let [first, second] = sides.map(|side| {
        let all = &function[side].instructions;
        let impure = all.iter().position(|&value| function[value].op.effects() != Effects::Pure);
        &all[..impure.map_or(all.len(), |index| index + 1)]
    });
    let operands = |value: Value| {
        let current = |&operand| std::iter::successors(Some(operand), |&value| replacements[value]).last();
        function[value].operands.iter().map(current)
    };
    let are_twins = |&[a, b]: &[Value; 2]| {
        let op = function[a].op;
        (op.effects() == Effects::Pure || matches!(op, Op::Load(_, Access::Plain) | Op::Check(_)))
            && (op, function[a].ty) == (function[b].op, function[b].ty)
            && operands(a).eq(operands(b))
    };
    first.iter().flat_map(|&a| second.iter().map(move |&b| [a, b])).find(are_twins)
}

/// Where the instruction goes on when it throws, if that is in this function.
fn pad_of(function: &Function, block: Block, value: Value) -> Option<Edge> {
    let BlockData { instructions, terminator, .. } = &function[block];
    (terminator.exit == Exit::Guard && instructions.last() == Some(&value)).then(|| terminator.edges[1].clone())
}

/// The object that a load reads a field of, and the class that declares the field.
fn field_read(function: &Function, load: Value) -> Option<(Value, Ty)> {
    let (Op::Load(_, Access::Plain), &[address]) = (function[load].op, &function[load].operands[..]) else {
        return None;
    };
    let (Op::FieldAddress(field), &[object]) = (function[address].op, &function[address].operands[..]) else {
        return None;
    };
    (function[object].ty == Type::Ref).then_some((object, field.owner()))
}

fn fields_read(function: &Function, block: Block) -> impl Iterator<Item = (Value, Ty)> {
    function[block].instructions.iter().filter_map(|&value| field_read(function, value))
}

/// Runs both sides of the branch and chooses among their results, where they are cheap and then meet. An object that has
/// been read as a class in an `earlier` block has all that class's fields, whichever way the branch goes.
fn convert(function: &mut Function, fork: Block, is_side: &IsSide, earlier: impl Iterator<Item = Block>) {
    let Terminator { operand: Some(condition), ref edges, .. } = function[fork].terminator else { return };
    let [(mut work, mut end), (other_work, other_end)] = [0, 1].map(|edge| match &edges[edge] {
        edge if is_side(function, edge.target) => {
            (function[edge.target].instructions.clone(), function[edge.target].terminator.clone())
        }
        edge => (Vec::new(), Terminator::jump(edge.clone())),
    });
    let first_side = work.len();
    work.extend(other_work);
    let meet = matches!(end.exit, Exit::Jump | Exit::Return)
        && end.exit == other_end.exit
        && end.successors().eq(other_end.successors());
    // With no work in the sides, the C++ compiler sees for itself, and may know a minimum or a maximum.
    if !meet || work.is_empty() {
        return;
    }
    let differing: Vec<(Value, Value)> = end.uses().zip(other_end.uses()).filter(|(x, y)| x != y).collect();
    let is_number = |&(x, _): &(Value, Value)| function[x].ty.is_integer() || function[x].ty.is_float();
    let read: Vec<_> = earlier.flat_map(|block| fields_read(function, block)).collect();
    let cost: Option<usize> = work.iter().map(|&value| cost_ahead(function, value, &work, &read)).sum();
    if !differing.iter().all(is_number) || cost.is_none_or(|cost| cost + differing.len() > DEAREST) {
        return;
    }
    for side in function[fork].terminator.clone().successors() {
        if is_side(function, side) {
            function[side] = BlockData::default();
        }
    }
    let condition = hide_if_merged(function, fork, condition);
    for (index, value) in work.into_iter().enumerate() {
        if let Op::Overflows(_) = function[value].op {
            // For the other side it adds or subtracts nothing, so that its check cannot fail there.
            let term = function[value].operands[1];
            let (ty, zero) = (function[term].ty, function.add_constant(Constant::zero(function[term].ty)));
            let choice = if index < first_side { [condition, term, zero] } else { [condition, zero, term] };
            function[value].operands[1] = function.append(fork, Op::Builtin(CHOOSE), ty, &choice);
        }
        function[fork].instructions.push(value);
    }
    let results = end.operand.iter_mut().chain(end.edges.iter_mut().flat_map(|edge| &mut edge.arguments));
    for (result, other) in results.zip(other_end.uses()).filter(|(result, other)| **result != *other) {
        *result = function.append(fork, Op::Builtin(CHOOSE), function[other].ty, &[condition, *result, other]);
    }
    function[fork].terminator = end;
}

/// clang makes a branch again of a choice by a flag that several ways bring, in the hope of threading one of them.
fn hide_if_merged(function: &mut Function, fork: Block, condition: Value) -> Value {
    let flag = match (function[condition].op, &function[condition].operands[..]) {
        (Op::Compare(Condition::Equal | Condition::NotEqual), &[flag, zero]) if function.integer(zero) == Some(0) => {
            flag
        }
        _ => condition,
    };
    let is_merged = function[flag].op == Op::Parameter && !function.parameters().contains(&flag);
    if is_merged { function.append(fork, Op::Builtin(builtins::OPAQUE), Type::I32, &[condition]) } else { condition }
}

/// `None` for what is slow, or is safe only on its own side of the branch.
fn cost_ahead(function: &Function, value: Value, work: &[Value], read: &[(Value, Ty)]) -> Option<usize> {
    use Binary::*;
    let Instruction { op, ty, ref operands, .. } = function[value];
    match op {
        Op::FieldAddress(field) => read.contains(&(operands[0], field.owner())).then_some(0),
        Op::Check(_) => work.contains(&overflow_ruled_out(function, operands[0])?).then_some(0),
        _ if !ty.is_integer() && !ty.is_float() => None,
        Op::Load(..) => read.contains(&field_read(function, value)?).then_some(1),
        Op::Builtin(CHOOSE) | Op::Overflows(Overflow::Add | Overflow::Subtract) => Some(1),
        Op::Binary(Divide | DivideUnsigned | Remainder | RemainderUnsigned) => {
            let divisor = function.integer(operands[1]).filter(|&divisor| divisor > 0)?;
            Some(if divisor.count_ones() == 1 { 2 } else { 4 })
        }
        Op::Convert(Conversion::FloatToSigned | Conversion::FloatToUnsigned | Conversion::UnsignedToFloat) => None,
        Op::Extract(_) | Op::Convert(Conversion::Truncate | Conversion::ZeroExtend) => Some(0),
        Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Convert(_) => Some(1),
        _ => None,
    }
}

/// The overflow that a check is against, as in the sums and counts of LINQ. Nothing after it is unsafe without it.
fn overflow_ruled_out(function: &Function, holds: Value) -> Option<Value> {
    let (Op::Compare(Condition::Equal), &[test, zero]) = (function[holds].op, &function[holds].operands[..]) else {
        return None;
    };
    (matches!(function[test].op, Op::Overflows(_)) && function.integer(zero) == Some(0)).then_some(test)
}
