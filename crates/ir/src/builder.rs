//! Appends instructions to a function, folding them and reusing what is already known.

mod scopes;

use crate::*;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use scopes::Scopes;
use smallvec::SmallVec;

/// Remembering more loads than this finds little, and makes each load slower to add.
const REMEMBERED_LOADS: usize = 12;

/// What memory is known to hold: address, type and value.
type Memory = Vec<(Value, Type, Value)>;

pub struct Builder {
    pub function: Function,
    /// Where an instruction that throws continues; `None` is the caller.
    pub unwind: Option<Edge>,
    pub position: Option<Position>,
    /// `None` after a terminator, when instructions are dropped as unreachable.
    current: Option<Block>,
    constants: FxHashMap<Constant, Value>,
    scopes: Scopes,
    /// The source and edge number of each edge into a block.
    incoming: SecondaryMap<Block, SmallVec<[(Block, usize); 2]>>,
    /// As of the end of each block.
    memory: SecondaryMap<Block, Memory>,
}

impl Builder {
    pub fn new(parameters: &[Type], result: Type) -> Self {
        Self {
            function: Function::new(parameters, result),
            unwind: None,
            position: None,
            current: Some(Function::ENTRY),
            constants: FxHashMap::default(),
            scopes: Scopes::default(),
            incoming: SecondaryMap::new(),
            memory: SecondaryMap::new(),
        }
    }

    /// Starts a new version of `source`.
    pub fn like(source: &Function) -> Self {
        let mut builder = Self::new(&source.types_of(source.parameters()), source.result);
        (builder.function.keeps_frame, builder.function.remarks) = (source.keeps_frame, source.remarks.clone());
        (builder.function.inlined_calls, builder.function.heat) = (source.inlined_calls.clone(), source.heat);
        builder.function.takes_hot_calls = source.takes_hot_calls;
        builder.function.declare_parameters_like(Function::ENTRY, source, Function::ENTRY);
        builder
    }

    pub fn parameters(&self) -> Operands {
        self.function.parameters().into()
    }

    pub fn current_block(&self) -> Option<Block> {
        self.current
    }

    pub fn is_reachable(&self) -> bool {
        self.current.is_some()
    }

    pub fn has_predecessors(&self, block: Block) -> bool {
        !self.incoming[block].is_empty()
    }

    pub fn ty(&self, value: Value) -> Type {
        self.function[value].ty
    }

    pub fn constant(&mut self, constant: Constant) -> Value {
        *self.constants.entry(constant).or_insert_with(|| self.function.add_constant(constant))
    }

    pub fn add_block(&mut self, parameters: &[Type]) -> Block {
        self.function.add_block(parameters)
    }

    pub fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        if let Op::Constant(constant) = op {
            return self.constant(constant);
        }
        let Some(block) = self.current else { return self.constant(Constant::zero(ty)) };
        if let Some(folded) = self.fold(op, ty, operands) {
            return folded;
        }
        if op == Op::Builtin(builtins::UNLIKELY) && !self.starts_side_of_branch(block) {
            return self.zero(ty);
        }
        let effects = op.effects();
        let is_repeatable = effects == Effects::Pure || matches!(op, Op::Initialize(_));
        if let Some(known) = self.recall(block, op, ty, operands, is_repeatable) {
            return known;
        }

        let value = self.function.append(block, op, ty, operands);
        self.function[value].position = self.position;
        if effects >= Effects::Writes {
            self.memory[block].clear();
        }
        let block = if op.may_throw() { self.guard(block) } else { block };
        if is_repeatable {
            self.scopes.define(block, op, ty, operands, value);
        }
        match op {
            Op::Check(_) if self.function.integer(operands[0]) == Some(0) => self.terminate(Terminator::default()),
            Op::Check(_) => self.assume(operands[0], true),
            Op::Load(storage, Access::Plain) => self.remember(block, operands[0], storage, value),
            Op::Store(storage, Access::Plain) if storage == storage.widened() => {
                self.remember(block, operands[0], storage, operands[1]);
            }
            Op::Box(boxed) => {
                let data = self.emit(Op::BoxData, Type::Addr, &[value]);
                if let Ok(storage) = Type::of(boxed) {
                    self.remember(block, data, storage, operands[0]);
                }
            }
            _ => {}
        }
        value
    }

    fn starts_side_of_branch(&self, block: Block) -> bool {
        self.function[block].instructions.is_empty()
            && matches!(self.incoming[block][..], [(source, _)] if self.function[source].terminator.exit == Exit::Branch)
    }

    fn recall(&self, block: Block, op: Op, ty: Type, operands: &[Value], is_repeatable: bool) -> Option<Value> {
        match op {
            Op::Load(storage, Access::Plain) => {
                let known = self.memory[block].iter().find(|known| (known.0, known.1) == (operands[0], storage));
                known.map(|known| known.2)
            }
            _ if is_repeatable => self.scopes.find(block, op, ty, operands),
            _ => None,
        }
    }

    fn remember(&mut self, block: Block, address: Value, storage: Type, value: Value) {
        let memory = &mut self.memory[block];
        if memory.len() == REMEMBERED_LOADS {
            memory.remove(0);
        }
        memory.push((address, storage, value));
    }

    /// Ends the block after an instruction that may throw, if this function handles that. Gives the block that follows.
    fn guard(&mut self, block: Block) -> Block {
        let Some(unwind) = self.unwind.clone() else { return block };
        let next = self.add_block(&[]);
        self.terminate(Terminator::new(Exit::Guard, None, [next.into(), unwind]));
        self.enter(next, Some(block));
        self.memory[next] = self.memory[block].clone();
        next
    }

    /// Records that `condition` is, or is not, zero in all that the current block dominates.
    pub fn assume(&mut self, condition: Value, holds: bool) {
        let Some(block) = self.current else { return };
        let (yes, no) = (self.bool(holds), self.bool(!holds));
        let Instruction { op, operands, .. } = self.function[condition].clone();
        match op {
            Op::Compare(test) => {
                let (x, y) = (operands[0], operands[1]);
                for (test, outcome) in [(test, yes), (test.inverse(self.ty(x)), no)] {
                    self.scopes.define(block, Op::Compare(test), Type::I32, &[x, y], outcome);
                    if self.function.constant(y).is_none() {
                        self.scopes.define(block, Op::Compare(test.swapped()), Type::I32, &[y, x], outcome);
                    }
                }
            }
            Op::IsInstance(_) | Op::IsExactly(_) => {
                self.scopes.define(block, op, Type::I32, &operands, yes);
                if holds {
                    self.assume_not_null(operands[0]);
                }
            }
            _ => {}
        }
        if let (Op::Compare(test @ (Condition::Equal | Condition::NotEqual)), &[inner, zero]) = (op, &operands[..])
            && self.function.integer(zero) == Some(0)
            && matches!(self.function[inner].op, Op::IsInstance(_) | Op::IsExactly(_))
        {
            self.assume(inner, holds == (test == Condition::NotEqual));
        }
    }

    pub fn assume_not_null(&mut self, value: Value) {
        let Some(block) = self.current else { return };
        let null = self.zero(self.ty(value));
        for (test, outcome) in [(Condition::NotEqual, true), (Condition::Equal, false)] {
            let outcome = self.bool(outcome);
            self.scopes.define(block, Op::Compare(test), Type::I32, &[value, null], outcome);
        }
    }

    /// The value of an integer here, when a constant or an earlier test settles it.
    pub fn known_integer(&self, value: Value) -> Option<i64> {
        self.function.integer(value).or_else(|| {
            let Instruction { op, ty, ref operands, .. } = self.function[value];
            self.function.integer(self.scopes.find(self.current?, op, ty, operands)?)
        })
    }

    /// Ends the current block. A branch or switch whose way is known becomes a jump.
    pub fn terminate(&mut self, mut terminator: Terminator) {
        let Some(block) = self.current else { return };
        if let (Exit::Branch | Exit::Switch, Some(operand)) = (terminator.exit, terminator.operand) {
            let taken = match self.known_integer(operand) {
                Some(known) => terminator.edge_for(known),
                None => terminator.edges.iter().all(|edge| *edge == terminator.edges[0]).then_some(0),
            };
            if let Some(taken) = taken {
                terminator = Terminator::jump(terminator.edges.swap_remove(taken));
            }
        }
        if let (Exit::Unwind, Some(unwind)) = (terminator.exit, &self.unwind) {
            terminator = Terminator::jump(unwind.clone());
        }
        for (number, edge) in terminator.edges.iter().enumerate() {
            self.incoming[edge.target].push((block, number));
        }
        self.function[block].terminator = terminator;
        self.current = None;
    }

    /// Continues in a block that may yet gain predecessors. What holds in `dominator` holds in it.
    pub fn enter(&mut self, block: Block, dominator: Option<Block>) {
        self.scopes.nest(block, dominator);
        self.current = Some(block);
    }

    /// Continues in a loop header that dominates the predecessors it has yet to gain.
    pub fn enter_loop(&mut self, block: Block) {
        let sources = self.incoming[block].iter().map(|&(source, _)| source);
        match sources.map(Some).reduce(|a, b| self.scopes.common(a?, b?)) {
            Some(dominator) => self.enter(block, dominator),
            None => self.current = None,
        }
    }

    /// Continues in a block that has all its predecessors, and gives the values of its parameters.
    pub fn enter_merge(&mut self, block: Block) -> Operands {
        let incoming = self.incoming[block].clone();
        let values = self.drop_uniform_parameters(block, &incoming);
        let [(source, number)] = incoming[..] else {
            self.enter_loop(block);
            return values;
        };
        let Terminator { exit, operand, .. } = self.function[source].terminator;
        if exit == Exit::Jump {
            self.function[source].terminator = Terminator::default();
            self.current = Some(source);
            return values;
        }
        self.enter(block, Some(source));
        match (exit, operand) {
            // What the source's last instruction established does not hold when it threw; see `guard`.
            (Exit::Guard, _) => return values,
            (Exit::Branch, Some(condition)) => self.assume(condition, number == 0),
            _ => {}
        }
        self.memory[block] = self.memory[source].clone();
        values
    }

    fn drop_uniform_parameters(&mut self, block: Block, incoming: &[(Block, usize)]) -> Operands {
        let mut values: Operands = self.function[block].parameters[..].into();
        for index in (0..values.len()).rev() {
            let argument =
                |&(source, number): &(Block, usize)| self.function[source].terminator.edges[number].arguments[index];
            let Some(first) = incoming.first().map(argument) else { break };
            if incoming.iter().all(|edge| argument(edge) == first) {
                values[index] = first;
                self.function[block].parameters.remove(index);
                for &(source, number) in incoming {
                    self.function[source].terminator.edges[number].arguments.remove(index);
                }
            }
        }
        values
    }
}

/// Shorthands for `emit` and `terminate`.
impl Builder {
    pub fn i32(&mut self, number: i32) -> Value {
        self.constant(Constant::I32(number))
    }

    pub fn i64(&mut self, number: i64) -> Value {
        self.constant(Constant::I64(number))
    }

    pub fn bool(&mut self, truth: bool) -> Value {
        self.i32(truth.into())
    }

    pub fn integer(&mut self, ty: Type, number: i64) -> Value {
        self.constant(Constant::of_integer(ty, number))
    }

    pub fn zero(&mut self, ty: Type) -> Value {
        self.constant(Constant::zero(ty))
    }

    /// The address of a new slot.
    pub fn temporary(&mut self, ty: Type) -> Value {
        let slot = self.function.add_slot(ty, None);
        self.constant(Constant::Slot(slot))
    }

    /// The address of a new slot that holds `value`.
    pub fn spill(&mut self, storage: Type, value: Value) -> Value {
        let address = self.temporary(storage);
        self.store(storage, address, value);
        address
    }

    pub fn binary(&mut self, op: Binary, x: Value, y: Value) -> Value {
        self.emit(Op::Binary(op), self.ty(x), &[x, y])
    }

    pub fn compare(&mut self, condition: Condition, x: Value, y: Value) -> Value {
        self.emit(Op::Compare(condition), Type::I32, &[x, y])
    }

    pub fn compare_with(&mut self, condition: Condition, x: Value, number: i64) -> Value {
        let y = if number == 0 { self.zero(self.ty(x)) } else { self.integer(self.ty(x), number) };
        self.compare(condition, x, y)
    }

    pub fn is_not_zero(&mut self, value: Value) -> Value {
        self.compare_with(Condition::NotEqual, value, 0)
    }

    pub fn is_zero(&mut self, value: Value) -> Value {
        self.compare_with(Condition::Equal, value, 0)
    }

    pub fn convert(&mut self, conversion: Conversion, ty: Type, value: Value) -> Value {
        self.emit(Op::Convert(conversion), ty, &[value])
    }

    pub fn bitcast(&mut self, ty: Type, value: Value) -> Value {
        self.convert(Conversion::Bitcast, ty, value)
    }

    /// What `value` would be after a round trip through memory of type `storage`.
    pub fn narrow(&mut self, storage: Type, value: Value) -> Value {
        Conversion::narrowing(storage).map_or(value, |conversion| self.convert(conversion, Type::I32, value))
    }

    pub fn field_address(&mut self, base: Value, field: kiln_types::Field) -> Value {
        self.emit(Op::FieldAddress(field), Type::Addr, &[base])
    }

    pub fn index(&mut self, element: Type, address: Value, index: Value) -> Value {
        self.emit(Op::Index(element), Type::Addr, &[address, index])
    }

    pub fn load(&mut self, storage: Type, address: Value) -> Value {
        self.emit(Op::Load(storage, Access::Plain), storage.widened(), &[address])
    }

    pub fn store(&mut self, storage: Type, address: Value, value: Value) {
        self.emit(Op::Store(storage, Access::Plain), Type::Void, &[address, value]);
    }

    pub fn check(&mut self, condition: Value, otherwise: Helper) {
        self.emit(Op::Check(otherwise), Type::Void, &[condition]);
    }

    pub fn check_not_null(&mut self, value: Value) {
        let condition = self.is_not_zero(value);
        self.check(condition, Helper::NullReference);
    }

    pub fn builtin(&mut self, builtin: Builtin, ty: Type, operands: &[Value]) -> Value {
        self.emit(Op::Builtin(builtin), ty, operands)
    }

    pub fn jump(&mut self, target: Block, arguments: &[Value]) {
        self.terminate(Terminator::jump(Edge::new(target, arguments)));
    }

    pub fn branch(&mut self, condition: Value, yes: impl Into<Edge>, no: impl Into<Edge>) {
        self.terminate(Terminator::new(Exit::Branch, Some(condition), [yes.into(), no.into()]));
    }

    /// Returns `value`, which is ignored when the function gives no result.
    pub fn return_value(&mut self, value: Value) {
        let operand = (self.function.result != Type::Void).then_some(value);
        self.terminate(Terminator::new(Exit::Return, operand, []));
    }
}
