//! Checks that a function is well formed.
//!
//! Checked: each use is dominated by its definition; operand and result types; edge arguments; the shape of each
//! terminator. Not checked: the arguments of calls against their callees, and that accesses follow their checks.

use crate::cfg::Cfg;
use crate::*;
use cranelift_entity::SecondaryMap;

#[derive(Debug, PartialEq, Eq)]
pub struct VerifyError {
    /// The block, or the instruction, at fault.
    pub place: String,
    pub problem: &'static str,
}

impl std::fmt::Display for VerifyError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}: {}", self.place, self.problem)
    }
}

impl std::error::Error for VerifyError {}

pub fn verify(function: &Function) -> Result<(), VerifyError> {
    let cfg = Cfg::new(function);
    // Where each value first exists: the result of a guarded instruction only does so along the first edge.
    let mut homes: SecondaryMap<Value, Option<(Block, usize)>> = SecondaryMap::new();
    for &block in &cfg.order {
        let data = &function[block];
        for &parameter in &data.parameters {
            homes[parameter] = Some((block, 0));
        }
        for (index, &value) in (1..).zip(&data.instructions) {
            homes[value] = Some((block, index));
        }
    }
    let is_available = |value: Value, block: Block, index: usize| match (function[value].op, homes[value]) {
        (Op::Constant(Constant::Slot(slot)), _) => function.slots.is_valid(slot),
        (Op::Constant(_), _) => true,
        (_, Some((home, at))) if home == block => at < index,
        (_, Some((home, _))) if guarded(function, home) == Some(value) => {
            let next = function[home].terminator.edges[0].target;
            cfg.dominator(next) == Some(home) && cfg.dominates(next, block)
        }
        (_, home) => home.is_some_and(|(home, _)| cfg.dominates(home, block)),
    };
    for &block in &cfg.order {
        let data = &function[block];
        for (index, &value) in (1..).zip(&data.instructions) {
            let fault = |problem| Err(VerifyError { place: format!("{block}, instruction {index}"), problem });
            if !function[value].operands.iter().all(|&operand| is_available(operand, block, index)) {
                return fault("an operand is not defined on every path");
            }
            if !is_well_typed(function, &function[value]) {
                return fault("the types do not suit the instruction");
            }
        }
        let problem = if data.terminator.uses().all(|value| is_available(value, block, usize::MAX)) {
            terminator_problem(function, block)
        } else {
            Some("an operand is not defined on every path")
        };
        if let Some(problem) = problem {
            return Err(VerifyError { place: format!("{block}, terminator"), problem });
        }
    }
    Ok(())
}

fn guarded(function: &Function, block: Block) -> Option<Value> {
    let data = &function[block];
    data.instructions
        .last()
        .copied()
        .filter(|_| data.terminator.exit == Exit::Guard && data.terminator.edges.len() == 2)
}

fn terminator_problem(function: &Function, block: Block) -> Option<&'static str> {
    let Terminator { exit, operand, edges, .. } = &function[block].terminator;
    let operand = operand.map_or(Type::Void, |value| function[value].ty);
    let has_its_shape = match exit {
        Exit::Jump => (operand, edges.len()) == (Type::Void, 1),
        Exit::Branch => (operand, edges.len()) == (Type::I32, 2),
        Exit::Switch => operand == Type::I32 && !edges.is_empty(),
        Exit::Guard => (operand, edges.len()) == (Type::Void, 2),
        Exit::Return => (operand, edges.len()) == (function.result, 0),
        Exit::Unwind | Exit::Unreachable => (operand, edges.len()) == (Type::Void, 0),
    };
    let suits =
        |edge: &Edge| function.types_of(&edge.arguments) == function.types_of(&function[edge.target].parameters);
    if !has_its_shape {
        Some("the operand or the number of edges is wrong")
    } else if !edges.iter().all(suits) {
        Some("the arguments of an edge do not match the parameters of its target")
    } else if edges.iter().any(|edge| edge.target == Function::ENTRY) {
        Some("an edge leads to the entry block")
    } else if *exit == Exit::Guard {
        let thrower = guarded(function, block).filter(|&value| function[value].op.may_throw());
        match thrower {
            None => Some("the instruction before a guard cannot throw"),
            Some(value) => {
                edges[1].arguments.contains(&value).then_some("a result is used after its instruction threw")
            }
        }
    } else {
        None
    }
}

fn is_well_typed(function: &Function, instruction: &Instruction) -> bool {
    use Type::*;
    let ty = instruction.ty;
    let is_number = |ty: Type| ty.is_integer() || ty.is_float();
    let operands = function.types_of(&instruction.operands);
    if ty != ty.widened() || operands.contains(&Void) {
        return false;
    }
    match (instruction.op, &operands[..]) {
        (Op::Unary(op), &[x]) => x == ty && (ty.is_integer() || op == Unary::Negate && ty.is_float()),
        (Op::Binary(op), &[x, y]) if op >= Binary::ShiftLeft => x == ty && ty.is_integer() && y == I32,
        (Op::Binary(op), &[x, y]) => {
            let takes_floats = op <= Binary::Remainder && op != Binary::DivideUnsigned;
            x == ty && y == ty && (ty.is_integer() || takes_floats && ty.is_float() || matches!(ty, Vector(..)))
        }
        (Op::Overflows(_), &[x, y]) => x == y && x.is_integer() && ty == I32,
        (Op::Compare(_), &[x, y]) => x == y && (is_number(x) || matches!(x, Ref | Addr)) && ty == I32,
        (Op::Convert(conversion), &[x]) => match conversion {
            Conversion::ToI8 | Conversion::ToU8 | Conversion::ToI16 | Conversion::ToU16 => (x, ty) == (I32, I32),
            Conversion::Truncate => (x, ty) == (I64, I32),
            Conversion::SignExtend | Conversion::ZeroExtend => (x, ty) == (I32, I64),
            Conversion::SignedToFloat | Conversion::UnsignedToFloat => x.is_integer() && ty.is_float(),
            Conversion::FloatToSigned | Conversion::FloatToUnsigned => x.is_float() && ty.is_integer(),
            Conversion::ResizeFloat => x.is_float() && ty.is_float(),
            Conversion::Bitcast => x.size() == ty.size(),
        },
        (Op::Select, &[I32, x, y]) => x == ty && y == ty,
        (Op::MakeStruct, _) => ty.plain_fields().is_some_and(|fields| {
            fields.iter().map(|&(field, _)| Type::of_field(field).widened()).eq(operands.iter().copied())
        }),
        (Op::Extract(field), &[x]) => x == Struct(field.owner()) && ty == Type::of_field(field).widened(),
        (Op::FieldAddress(_), [Ref | Addr]) | (Op::Index(_), [Addr, I64]) => ty == Addr,
        (Op::Elements | Op::BoxData, [Ref]) | (Op::ThreadStatic(_), []) => ty == Addr,
        (Op::Length | Op::IsInstance(_) | Op::IsExactly(_), [Ref]) => ty == I32,
        (Op::DescriptorOf, [Ref]) | (Op::New(_) | Op::Constructed(_), []) | (Op::NewArray(_), [I64]) => ty == Ref,
        (Op::NewInFrame(_), [Addr, I64, I64]) => ty == Ref,
        (Op::Box(boxed), &[x]) => ty == Ref && Type::of(boxed).is_ok_and(|storage| storage.widened() == x),
        (Op::Load(storage, _), [Addr]) => ty == storage.widened(),
        (Op::Store(storage, _), &[Addr, x]) => ty == Void && x == storage.widened(),
        (Op::Check(_), [I32]) | (Op::Initialize(_) | Op::Refusal(_) | Op::Boxes(_) | Op::Reflected(..), []) => {
            ty == Void
        }
        (Op::Exists(_), []) => ty == I32,
        (Op::VirtualTarget(_), [Ref]) => ty == I64,
        (Op::CallVirtual(_), [Ref, ..]) | (Op::CallIndirect, [I64, ..]) => true,
        (Op::CallNative(native), operands) => native.symbol.is_some() || operands.first() == Some(&I64),
        (Op::Call(_) | Op::Builtin(_), _) => true,
        _ => false,
    }
}
