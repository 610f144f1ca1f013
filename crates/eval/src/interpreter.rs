//! Runs functions one instruction at a time. It stops where an exception would be thrown.

use crate::datum::{Bytes, Datum};
use crate::machine::{Machine, Outcome, Stop, stop};
use crate::{builtins, numbers, vectors};
use cranelift_entity::SecondaryMap;
use kiln_abi::object_layout::{ARRAY_DATA_OFFSET, HEADER_SIZE};
use kiln_import::Importer;
use kiln_ir::{Constant, Exit, Function, FunctionId, Helper, Instruction, Op, Type, Value, arithmetic, offset_of};
use kiln_types::{Method, Ty};
use smallvec::SmallVec;

type Data = SmallVec<[Datum; 3]>;

pub(crate) struct Interpreter<'a, M> {
    pub importer: &'a Importer,
    pub machine: M,
}

struct Frame<'a> {
    function: &'a Function,
    values: SecondaryMap<Value, Option<Datum>>,
    /// Stands in for the result of an instruction that stops.
    recover: Recovery,
}

type Recovery = fn(Stop, Type) -> Outcome<Datum>;

impl<M: Machine> Interpreter<'_, M> {
    pub fn call(&mut self, id: FunctionId, arguments: &[Datum]) -> Outcome<Datum> {
        // The overlay would search lists that exist only once the whole program is known.
        if let (true, [object, target]) = (id == self.importer.helper(Helper::IsInstance), arguments) {
            let target = described_by(&self.machine, target)?;
            return self.is_instance(object, target.nullable_argument().unwrap_or(target));
        }
        self.enter(id, arguments, |stop, _| Err(stop))
    }

    /// Takes zero for whatever the function cannot find out, so what it does is only likely.
    pub fn rehearse(&mut self, id: FunctionId) -> Outcome<Datum> {
        self.enter(id, &[], |_, ty| Ok(Datum::zero(ty)))
    }

    fn enter(&mut self, id: FunctionId, arguments: &[Datum], recover: Recovery) -> Outcome<Datum> {
        let function = self.machine.body(id)?;
        if function.parameters().len() != arguments.len() {
            return stop("calls a function with the wrong arguments");
        }
        self.machine.enter_frame()?;
        let values = SecondaryMap::with_capacity(function.values.len());
        let result = self.run(&mut Frame { function: &function, values, recover }, arguments.into());
        self.machine.leave_frame();
        result
    }

    fn run(&mut self, frame: &mut Frame, mut arguments: Data) -> Outcome<Datum> {
        let function = frame.function;
        let mut block = &function[Function::ENTRY];
        loop {
            self.machine.spend(block.instructions.len() + 1)?;
            for (&parameter, argument) in block.parameters.iter().zip(arguments) {
                frame.values[parameter] = Some(argument);
            }
            for &value in &block.instructions {
                let operands = self.values(frame, &function[value].operands)?;
                let result = self.execute(function, &function[value], &operands);
                frame.values[value] = Some(result.or_else(|stop| (frame.recover)(stop, function[value].ty))?);
            }
            let terminator = &block.terminator;
            let operand = terminator.operand.map_or(Ok(Datum::VOID), |operand| self.value(frame, operand))?;
            let taken = match terminator.exit {
                Exit::Return => return Ok(operand),
                Exit::Jump | Exit::Guard => Some(0),
                Exit::Branch | Exit::Switch => terminator.edge_for(operand.integer()?),
                Exit::Unwind | Exit::Unreachable => None,
            };
            let Some(edge) = taken.map(|taken| &terminator.edges[taken]) else { return stop("throws") };
            arguments = self.values(frame, &edge.arguments)?;
            block = &function[edge.target];
        }
    }

    fn values(&mut self, frame: &mut Frame, values: &[Value]) -> Outcome<Data> {
        let mut data = Data::new();
        for &value in values {
            data.push(self.value(frame, value)?);
        }
        Ok(data)
    }

    fn value(&mut self, frame: &mut Frame, value: Value) -> Outcome<Datum> {
        if let Some(known) = &frame.values[value] {
            return Ok(known.clone());
        }
        let datum = match frame.function.constant(value).expect("a value is defined before it is used") {
            number @ (Constant::I32(_) | Constant::I64(_) | Constant::F32(_) | Constant::F64(_)) => {
                Datum::Number(number)
            }
            Constant::Zero(ty) => Datum::zero(ty),
            Constant::Slot(slot) => {
                let slot = frame.function[slot];
                self.machine.reserve(u64::from(slot.ty.size()) * u64::from(slot.count))?
            }
            symbol => self.machine.locate(symbol)?,
        };
        Ok(frame.values[value].insert(datum).clone())
    }

    fn execute(&mut self, function: &Function, instruction: &Instruction, operands: &[Datum]) -> Outcome<Datum> {
        let (machine, ty) = (&mut self.machine, instruction.ty);
        let first_type = || function[instruction.operands[0]].ty;
        match (instruction.op, operands) {
            (Op::Unary(op), [x]) => numbers::unary(op, ty, x),
            (Op::Binary(op), [x, y]) => numbers::binary(op, ty, x, y),
            (Op::Overflows(op), [x, y]) => {
                Ok(Datum::bool(arithmetic::overflows(op, first_type(), x.integer()?, y.integer()?)))
            }
            (Op::Compare(condition), [x, y]) => numbers::compare(condition, x, y),
            (Op::Convert(conversion), [x]) => numbers::convert(conversion, first_type(), ty, x),
            (Op::Select, [condition, x, y]) => Ok(if condition.integer()? != 0 { x } else { y }.clone()),
            (Op::MakeStruct, _) => {
                let mut bytes = Bytes::zeroed(ty.size() as usize);
                for (&(field, offset), value) in ty.plain_fields().unwrap_or_default().iter().zip(operands) {
                    bytes.set(offset as usize, Type::of_field(field), value)?;
                }
                Ok(Datum::Aggregate(bytes))
            }
            (Op::Extract(field), [x]) => x.aggregate()?.get(offset_of(field) as usize, Type::of_field(field)),

            (Op::FieldAddress(field), [base]) => base.plus(offset_of(field).into()),
            (Op::Index(element), [base, index]) => base.plus(index.integer()?.wrapping_mul(element.size().into())),
            (Op::Elements, [array]) => array.plus(ARRAY_DATA_OFFSET.into()),
            (Op::BoxData, [object]) => object.plus(HEADER_SIZE.into()),
            (Op::Length, [array]) => machine.load(&array.plus(HEADER_SIZE.into())?, Type::I32),
            (Op::Load(storage, _), [address]) => machine.load(address, storage),
            (Op::Store(storage, _), [address, value]) => machine.store(address, storage, value).map(|()| Datum::VOID),

            (Op::Check(_), [condition]) if condition.integer()? != 0 => Ok(Datum::VOID),
            (Op::Check(_), _) => stop("throws"),
            (Op::Reflected(..), _) => Ok(Datum::VOID),
            (Op::Initialize(class), []) => machine.initialize(class).map(|()| Datum::VOID),

            (Op::New(class), []) => machine.allocate(class, None),
            (Op::NewArray(class), [length]) => machine.allocate(class, Some(length.integer()? as u64)),
            (Op::Box(class), [value]) => {
                let object = machine.allocate(class, None)?;
                machine.store(&object.plus(HEADER_SIZE.into())?, Type::of(class)?, value).map(|()| object)
            }
            (Op::Constructed(class), []) => machine.locate(Constant::Descriptor(class)),
            (Op::DescriptorOf, [object]) => machine.locate(Constant::Descriptor(machine.class_of(object)?)),
            (Op::IsInstance(target), [object]) => self.is_instance(object, target),
            (Op::IsExactly(target), [object]) => Ok(Datum::bool(machine.class_of(object)? == target)),

            (Op::Call(callee), _) => self.call(callee, operands),
            (Op::CallVirtual(selector), [object, ..]) => self.call(self.dispatch(selector, object)?, operands),
            (Op::VirtualTarget(selector), [object]) => {
                let target = self.dispatch(selector, object)?;
                self.machine.locate(Constant::Function(target))
            }
            (Op::CallIndirect, [code, arguments @ ..]) => match machine.symbol_at(code)? {
                Constant::Function(callee) => self.call(callee, arguments),
                _ => stop("calls what is not a function"),
            },
            (Op::Builtin(builtin), [Datum::Aggregate(_), ..]) => vectors::run(builtin.name, first_type(), ty, operands),
            (Op::Builtin(builtin), _) => builtins::run(machine, builtin.name, ty, operands),
            (Op::CallNative(native), _) => builtins::run(machine, native.symbol.unwrap_or("native code"), ty, operands),
            (Op::ThreadStatic(field), _) => stop(format!("uses the thread-static field {field}")),
            (Op::Refusal(refusal), _) => stop(format!("needs {}", refusal.what)),
            (op, _) => stop(format!("needs {op:?}")),
        }
    }

    fn is_instance(&self, object: &Datum, target: Ty) -> Outcome<Datum> {
        Ok(Datum::bool(!object.is_null() && self.machine.class_of(object)?.can_cast_to(target)?))
    }

    fn dispatch(&self, selector: Method, object: &Datum) -> Outcome<FunctionId> {
        let class = self.machine.class_of(object)?;
        if !class.can_cast_to(self.importer.receiver_type(selector))? {
            return stop(format!("calls {selector} on a {class}"));
        }
        Ok(self.importer.resolve(class, selector)?)
    }
}

pub(crate) fn described_by(machine: &impl Machine, descriptor: &Datum) -> Outcome<Ty> {
    if let Constant::Descriptor(ty) = machine.symbol_at(descriptor)? { Ok(ty) } else { stop("takes code for a type") }
}
