//! Evaluates one instruction.

use super::budget::Excess;
use super::evaluator::{Evaluator, Flow, Task};
use super::state::{Abstract, Path, State};
use kiln_abi::object_layout::{ARRAY_DATA_OFFSET, HEADER_SIZE};
use kiln_ir::builtins::KEEP_ALIVE;
use kiln_ir::*;
use kiln_simplify::{Settled, settle};
use kiln_types::Ty;

impl Evaluator<'_> {
    pub fn instruction(&mut self, state: &mut State, function: &Function, value: Value) -> Flow {
        let Instruction { op, ty, ref operands, .. } = function[value];
        self.out.position = state.top().inlined.place(&mut self.out.function, function, value);
        let operands: Vec<Abstract> = operands.iter().map(|&operand| self.value(state, operand)).collect();
        if let Some((callee, skipped)) = self.callee(state, op, ty, &operands) {
            return self.call(state, value, callee, ty, &operands[skipped..]);
        }
        let result = match self.evaluate_virtually(state, value, op, ty, &operands) {
            Some(result) => result,
            None => self.leave_for_run_time(state, op, ty, &operands)?,
        };
        if let (Abstract::Residual(real), true) = (&result, op.effects() == Effects::Allocates) {
            self.out.function[*real].is_left_alone |= self.verdicts.is_too_costly((state.top().context, value));
        }
        self.finish_instruction(state, result);
        Ok(())
    }

    /// The function that a call runs, and how many operands come before its arguments.
    fn callee(&mut self, state: &State, op: Op, ty: Type, operands: &[Abstract]) -> Option<(FunctionId, usize)> {
        match (op, operands.first()) {
            (Op::Call(callee), _) => Some((callee, 0)),
            (Op::CallVirtual(selector), Some(receiver)) => match self.class_of(state, receiver) {
                Some(class) => Some((self.resolve(class, selector)?, 0)),
                None => {
                    let receiver = real_value(state, receiver)?;
                    let Settled::Call(callee, _) = settle(self.program, &mut self.out, op, ty, &[receiver]) else {
                        return None;
                    };
                    Some((callee, 0))
                }
            },
            (Op::CallIndirect, Some(code)) => {
                let Constant::Function(callee) = self.out.function.constant(real_value(state, code)?)? else {
                    return None;
                };
                let arguments = operands[1..].iter().map(|operand| self.type_of(operand)).collect();
                kiln_simplify::accepts(callee, arguments, ty).then_some((callee, 1))
            }
            _ => None,
        }
    }

    fn resolve(&self, class: Ty, selector: kiln_types::Method) -> Option<FunctionId> {
        let importer = self.program.importer;
        class.can_cast_to(importer.receiver_type(selector)).ok()?.then(|| importer.resolve(class, selector).ok())?
    }

    fn class_of(&self, state: &State, value: &Abstract) -> Option<Ty> {
        let &Abstract::Object(object) = value else { return None };
        let (Op::New(class) | Op::Box(class) | Op::NewArray(class)) = state.virtual_object(object)?.op else {
            return None;
        };
        Some(class)
    }

    pub fn type_of(&self, value: &Abstract) -> Type {
        match *value {
            Abstract::Residual(value) | Abstract::Literal(value) | Abstract::Known(value) => self.out.ty(value),
            Abstract::Object(_) => Type::Ref,
            Abstract::Inside(..) => Type::Addr,
            Abstract::Aggregate(ty, _) => ty,
        }
    }

    /// The result of an instruction that needs no code, because it concerns virtual objects.
    fn evaluate_virtually(
        &mut self,
        state: &mut State,
        value: Value,
        op: Op,
        ty: Type,
        operands: &[Abstract],
    ) -> Option<Abstract> {
        let integer = |this: &Self, operand| this.out.known_integer(real_value(state, operand)?);
        match (op, operands) {
            (Op::New(_) | Op::Box(_), _) => self.allocate(state, value, op, 0, operands.first()),
            (Op::NewArray(_), [length]) => self.allocate(state, value, op, integer(self, length)?, None),
            (Op::MakeStruct, _) => Some(Abstract::Aggregate(ty, operands.into())),
            (Op::Extract(field), [Abstract::Aggregate(whole, parts)]) => {
                Some(parts[whole.plain_fields()?.iter().position(|part| part.0 == field)?].clone())
            }
            (Op::Select, [condition, x, y]) => Some(if integer(self, condition)? != 0 { x.clone() } else { y.clone() }),
            (Op::Compare(test @ (Condition::Equal | Condition::NotEqual)), [x, y]) => {
                let are_equal = are_same(state, x, y).or_else(|| are_same(state, y, x))?;
                Some(Abstract::Literal(self.out.bool(are_equal == (test == Condition::Equal))))
            }
            (_, [Abstract::Object(object) | Abstract::Inside(object, _), ..]) => {
                state.virtual_object(*object)?;
                self.access_virtual(state, *object, op, operands)
            }
            _ => None,
        }
    }

    /// An instruction whose first operand is the virtual `object`, or an address in it.
    fn access_virtual(&mut self, state: &mut State, object: usize, op: Op, operands: &[Abstract]) -> Option<Abstract> {
        let path = if let Abstract::Inside(_, path) = &operands[0] { path.clone() } else { Path::default() };
        let inside = |index, distance| Some(Abstract::Inside(object, path.then(op, index, distance)));
        let class = self.class_of(state, &Abstract::Object(object))?;
        let constant = match op {
            Op::FieldAddress(field) => return inside(0, offset_of(field)),
            Op::BoxData => return inside(0, HEADER_SIZE),
            Op::Elements => return inside(0, ARRAY_DATA_OFFSET),
            Op::Index(element) => {
                let index = u16::try_from(self.out.known_integer(real_value(state, &operands[1])?)?).ok()?;
                return inside(
                    index.into(),
                    u32::from(index).checked_mul(element.size()).filter(|&bytes| bytes <= u16::MAX.into())?,
                );
            }
            Op::Load(storage, _) => return self.load(state, object, path.offset, storage),
            Op::Store(storage, _) => {
                self.store(state, object, path.offset, storage, &operands[1]).map(|()| Constant::Zero(Type::Void))?
            }
            Op::Builtin(KEEP_ALIVE) => Constant::Zero(Type::Void),
            Op::Length if class.is_array() => Constant::I32(state.virtual_object(object)?.length as i32),
            Op::DescriptorOf => Constant::Descriptor(class),
            Op::IsInstance(target) => Constant::I32(class.can_cast_to(target).ok()?.into()),
            Op::IsExactly(target) => Constant::I32((class == target).into()),
            Op::VirtualTarget(selector) => Constant::Function(self.resolve(class, selector)?),
            _ => return None,
        };
        let result = self.out.constant(constant);
        // What is found out about the class must last through joins, or a later test would take paths for other classes.
        let tells_class = matches!(op, Op::DescriptorOf | Op::IsInstance(_) | Op::IsExactly(_));
        Some(self.classify(result, if tells_class { Abstract::Known } else { Abstract::Literal }))
    }

    pub fn leave_for_run_time(
        &mut self,
        state: &mut State,
        op: Op,
        ty: Type,
        operands: &[Abstract],
    ) -> Result<Abstract, Excess> {
        self.budget.spend(state, 1)?;
        let is_address =
            |value| matches!(self.out.function.constant(value), Some(Constant::Descriptor(_) | Constant::Function(_)));
        let tests_target =
            operands.iter().any(|operand| matches!(*operand, Abstract::Known(known) if is_address(known)));
        let operands: Operands = operands.iter().map(|operand| self.residualise(state, operand, &Use(op))).collect();
        let handler = state.handler_depth().filter(|_| op.may_throw()).map(|depth| (depth, self.out.add_block(&[])));
        self.out.unwind = handler.map(|(_, pad)| pad.into());
        let settled =
            if op.may_throw() { Settled::Open } else { settle(self.program, &mut self.out, op, ty, &operands) };
        let result = if let Settled::Value(result) = settled { result } else { self.out.emit(op, ty, &operands) };
        self.out.unwind = None;
        if let Some((depth, pad)) = handler.filter(|&(_, pad)| self.out.has_predecessors(pad)) {
            let unwound = State { frames: state.frames[..depth].to_vec(), objects: state.objects.clone() };
            self.tasks.push(Task { block: pad, state: unwound, edge: Some(1) });
        }
        let plain = match op {
            Op::Compare(_) if tests_target => Abstract::Known,
            Op::Compare(_) => Abstract::Literal,
            _ => Abstract::Residual,
        };
        Ok(self.classify(result, plain))
    }
}

/// The value at run time, if there is one without creating anything.
pub fn real_value(state: &State, value: &Abstract) -> Option<Value> {
    match *value {
        Abstract::Residual(value) | Abstract::Literal(value) | Abstract::Known(value) => Some(value),
        Abstract::Object(object) => match state.objects[object] {
            super::state::Object::Real(value) => Some(value),
            super::state::Object::Virtual(_) => None,
        },
        Abstract::Inside(..) | Abstract::Aggregate(..) => None,
    }
}

/// Whether `x`, if it is virtual, equals `y`. Nothing else can refer to an object that does not exist yet.
fn are_same(state: &State, x: &Abstract, y: &Abstract) -> Option<bool> {
    let (&Abstract::Object(object) | &Abstract::Inside(object, _)) = x else { return None };
    state.virtual_object(object)?;
    Some(match (x, y) {
        (Abstract::Inside(_, ours), Abstract::Inside(other, theirs)) => {
            *other == object && ours.offset == theirs.offset
        }
        _ => x == y,
    })
}

/// Says why an instruction needs its operands to exist.
struct Use(Op);

impl std::fmt::Display for Use {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.0 {
            Op::Call(callee) => write!(out, "it is passed to {callee}, which is not inlined"),
            Op::CallVirtual(selector) => write!(out, "it is passed to a virtual call of {selector}"),
            Op::CallIndirect => {
                out.write_str("it is passed to a delegate or function pointer whose target is not known")
            }
            Op::Store(..) => out.write_str("it is stored in memory"),
            Op::Index(_) => out.write_str("it is indexed by a number that is not constant"),
            _ => out.write_str("its address is needed"),
        }
    }
}
