//! Shortens the chain of a variable that each turn multiplies and adds to, as in `hash = hash * 31 + item`.
//!
//! Wrapping arithmetic is linear, so four turns from `x` give `x * factor^4` plus what they give from 0. A loop in front
//! of the original makes four turns at once that way, and only that last step waits for the turns before.

use kiln_ir::cfg::{Cfg, Loop};
use kiln_ir::*;
use rustc_hash::FxHashMap;

const TURNS: u32 = 4;
const LARGEST_BODY: usize = 20;

/// A loop with no branch but its test, which is `counter < bound`.
struct Counted {
    body: Vec<Value>,
    /// What the header's parameters are in the next turn.
    next: Operands,
    counter: usize,
    bound: Value,
    less: Condition,
}

pub(crate) fn shorten_recurrences(function: &mut Function) {
    let cfg = Cfg::new(function);
    let cold = cfg.cold_blocks(function);
    for found in cfg.loops().iter().filter(|found| !cold.contains(found.header)) {
        let Some(counted) = recognise(function, found) else { continue };
        let factors: Vec<_> = (0..counted.next.len()).map(|index| factor(function, found, &counted, index)).collect();
        if factors.iter().any(Option::is_some) {
            add_wide_loop(function, found, &counted, &factors);
        }
    }
}

fn recognise(function: &Function, found: &Loop) -> Option<Counted> {
    let header = &function[found.header];
    let test = &function[header.terminator.operand.filter(|_| header.terminator.exit == Exit::Branch)?];
    let (less, stay) = match test.op {
        Op::Compare(less @ (Condition::Less | Condition::LessUn)) => (less, 0),
        Op::Compare(Condition::GreaterEqual) => (Condition::Less, 1),
        Op::Compare(Condition::GreaterEqualUn) => (Condition::LessUn, 1),
        _ => return None,
    };
    let mut back = &header.terminator.edges[stay];
    if let &[_, latch] = &found.blocks[..]
        && back.target == latch
        && back.arguments.is_empty()
        && function[latch].terminator.exit == Exit::Jump
    {
        back = &function[latch].terminator.edges[0];
    } else if found.blocks.len() > 1 {
        return None;
    }
    let body: Vec<Value> = found.blocks.iter().flat_map(|&block| function[block].instructions.clone()).collect();
    let (counter, bound) = (header.parameters.iter().position(|&own| own == test.operands[0])?, test.operands[1]);
    let step = &function[*back.arguments.get(counter).filter(|_| back.target == found.header)?];
    let counts = step.op == Op::Binary(Binary::Add)
        && step.operands[0] == test.operands[0]
        && function.integer(step.operands[1]) == Some(1)
        && matches!(step.ty, Type::I32 | Type::I64);
    let is_fixed = !body.contains(&bound) && !header.parameters.contains(&bound);
    let is_plain = body.len() <= LARGEST_BODY && body.iter().all(|&value| can_repeat(function[value].op));
    (counts && is_fixed && is_plain).then(|| Counted { body, next: back.arguments.clone(), counter, bound, less })
}

fn can_repeat(op: Op) -> bool {
    let computes = matches!(op, Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Convert(_) | Op::Select);
    let locates = matches!(op, Op::FieldAddress(_) | Op::Index(_) | Op::Elements | Op::Length | Op::Extract(_));
    computes || locates || matches!(op, Op::Load(_, Access::Plain) | Op::Check(_))
}

/// What a turn multiplies the header's parameter by, if that is worth doing ahead and the loop has no other use for it.
fn factor(function: &Function, found: &Loop, counted: &Counted, index: usize) -> Option<i64> {
    let variable = function[found.header].parameters[index];
    let bits = match function[variable].ty {
        Type::I32 => 32,
        Type::I64 => 64,
        _ => return None,
    };
    let mut factors = FxHashMap::from_iter([(variable, 1_i64)]);
    for &value in &counted.body {
        let Instruction { op, ref operands, ty, .. } = function[value];
        if !operands.iter().any(|operand| factors.contains_key(operand)) {
            continue;
        }
        let (Op::Binary(operator), &[x, y]) = (op, &operands[..]) else { return None };
        let of = |operand| factors.get(&operand).copied().unwrap_or(0);
        let factor = match (operator, function.integer(x), function.integer(y)) {
            _ if ty != function[variable].ty => return None,
            (Binary::Add, ..) => of(x).wrapping_add(of(y)),
            (Binary::Subtract, ..) => of(x).wrapping_sub(of(y)),
            (Binary::Multiply, Some(constant), _) => of(y).wrapping_mul(constant),
            (Binary::Multiply, _, Some(constant)) => of(x).wrapping_mul(constant),
            (Binary::ShiftLeft, _, Some(count)) if (0..bits).contains(&count) => of(x) << count,
            _ => return None,
        };
        factors.insert(value, factor);
    }
    let feeds_another =
        counted.next.iter().enumerate().any(|(other, next)| other != index && factors.contains_key(next));
    // A plain sum is the C++ compiler's to vectorise.
    factors.get(&counted.next[index]).copied().filter(|factor| !feeds_another && factor.unsigned_abs() > 1)
}

fn add_wide_loop(function: &mut Function, found: &Loop, counted: &Counted, factors: &[Option<i64>]) {
    let originals = function[found.header].parameters.clone();
    let header = function.add_block(&function.types_of(&originals));
    let [middle, body] = [(); 2].map(|()| function.add_block(&[]));
    for (_, block) in function.blocks.iter_mut().filter(|(block, _)| !found.blocks.contains(block)) {
        let entries = block.terminator.edges.iter_mut().filter(|edge| edge.target == found.header);
        entries.for_each(|edge| edge.target = header);
    }
    let variables = function[header].parameters.clone();
    for (&variable, &original) in variables.iter().zip(&originals) {
        function[variable] = function[original].clone();
    }
    let integer = |function: &mut Function, like: Value, number: i64| {
        function.add_constant(Constant::of_integer(function[like].ty, number))
    };

    let (counter, bound) = (variables[counted.counter], counted.bound);
    let is_running = function.append(header, Op::Compare(counted.less), Type::I32, &[counter, bound]);
    let left = function.append(middle, Op::Binary(Binary::Subtract), function[counter].ty, &[bound, counter]);
    let turns = integer(function, counter, TURNS.into());
    let has_room = function.append(middle, Op::Compare(Condition::GreaterEqualUn), Type::I32, &[left, turns]);
    for (block, condition, onward) in [(header, is_running, middle), (middle, has_room, body)] {
        let edges = [Edge::new(onward, &[]), Edge::new(found.header, &variables)];
        function[block].terminator = Terminator::new(Exit::Branch, Some(condition), edges);
    }

    let start =
        |(&variable, factor): (&Value, &Option<i64>)| factor.map_or(variable, |_| integer(function, variable, 0));
    let mut current: Vec<Value> = variables.iter().zip(factors).map(start).collect();
    for _ in 0..TURNS {
        let mut copies: FxHashMap<Value, Value> = originals.iter().copied().zip(current).collect();
        for &value in &counted.body {
            let mut copy = function[value].clone();
            copy.operands.iter_mut().for_each(|operand| *operand = *copies.get(operand).unwrap_or(operand));
            let copy = function.values.push(copy);
            function[body].instructions.push(copy);
            copies.insert(value, copy);
        }
        current = counted.next.iter().map(|next| *copies.get(next).unwrap_or(next)).collect();
    }
    for ((next, &variable), factor) in current.iter_mut().zip(&variables).zip(factors) {
        if let Some(factor) = factor {
            let (power, ty) = (integer(function, variable, factor.wrapping_pow(TURNS)), function[variable].ty);
            let scaled = function.append(body, Op::Binary(Binary::Multiply), ty, &[variable, power]);
            *next = function.append(body, Op::Binary(Binary::Add), ty, &[scaled, *next]);
        }
    }
    function[body].terminator = Terminator::jump(Edge::new(header, &current));
}
