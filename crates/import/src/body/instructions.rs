//! The meaning of each opcode.

use super::tail_calls::gives_up_frame;
use super::{Part, Prefixes, Translator};
use crate::emit::{Integer, Typed};
use crate::failure::{Result, invalid};
use kiln_ir::builtins::STACK_ALLOCATE;
use kiln_ir::{Binary, Condition, Constant, Conversion, Op, Overflow, Type, Unary, Value};
use kiln_metadata::il::{Opcode, Opcode::*, Operand};
use kiln_types::Member;

impl Translator<'_> {
    pub(super) fn translate_instruction(&mut self) -> Result<()> {
        match self.instruction().opcode {
            Constrained => self.prefixes.constrained = Some(self.type_operand()?),
            Volatile => self.prefixes.volatile = true,
            Unaligned => self.prefixes.unaligned = true,
            Readonly => self.prefixes.read_only = true,
            Tail => self.prefixes.tail = true,
            opcode => {
                self.translate_operation(opcode)?;
                self.prefixes = Prefixes::default();
            }
        }
        Ok(())
    }

    fn translate_operation(&mut self, opcode: Opcode) -> Result<()> {
        let result: Typed = match opcode {
            Nop | Break => return Ok(()),
            Dup => {
                let top = self.pop()?;
                self.push(top);
                top
            }
            Pop => return self.pop().map(drop),
            Ldnull | LdcI4 | LdcI8 | LdcR4 | LdcR8 | Ldstr => self.literal()?,
            Ldarg | Ldloc => self.load_variable()?,
            Ldarga | Ldloca => self.variable_address()?.into(),
            Starg | Stloc => return self.store_variable(),

            Br => return self.go_to(Some(self.instruction().offset), self.instruction().targets()[0]),
            Brtrue | Brfalse => {
                let (value, test) =
                    (self.pop_value()?, if opcode == Brtrue { Condition::NotEqual } else { Condition::Equal });
                let ty = self.out.ty(value);
                let zero = self.out.zero(ty);
                let condition = self.out.comparison(test, value, zero)?;
                return self.branch(condition);
            }
            Switch => return self.switch(),
            Ret => return self.return_from_method(),
            Leave => return self.leave(),
            Endfinally => return self.end_finally(),
            Endfilter if self.part != Part::Whole => {
                let verdict = self.pop_as(Type::I32)?;
                self.out.return_value(verdict);
                return Ok(());
            }
            Throw => {
                let exception = self.pop_as(Type::Ref)?;
                return self.out.throw_with("Throw", &[exception]);
            }
            Rethrow => return self.rethrow(),

            Call | Callvirt => return self.call_method(),
            Calli => return self.call_indirect(),
            Newobj => self.new_object()?,
            Ldftn => self.function_pointer()?.into(),
            Ldvirtftn => {
                let (method, receiver) = (self.method_named_by(self.instruction())?, self.pop()?);
                self.out.virtual_target(method, receiver)?.into()
            }

            Neg | Not => self.unary(if opcode == Neg { Unary::Negate } else { Unary::Not })?.into(),
            ConvR4 | ConvR8 | ConvRUn => {
                // The pair `conv.r.un; conv.r4` rounds once.
                let is_single = opcode == ConvR4 || opcode == ConvRUn && self.is_next(&[ConvR4]);
                let value = self.pop_value()?;
                self.out.float_from(value, if is_single { Type::F32 } else { Type::F64 }, opcode == ConvRUn)?.into()
            }
            Ckfinite => {
                let value = self.pop()?;
                self.out.check_finite(value.value)?;
                value
            }

            Box => self.box_value()?,
            Unbox => {
                let (ty, object) = (self.type_operand()?, self.pop_as(Type::Ref)?);
                self.out.unbox(ty, object)?.into()
            }
            UnboxAny | Castclass => {
                let (ty, object) = (self.type_operand()?, self.pop()?);
                let value = if opcode == UnboxAny { self.out.unbox_any(ty, object) } else { self.out.cast(ty, object) };
                Typed { value: value?, ty: (opcode == UnboxAny || ty.is_reference()).then_some(ty) }
            }
            Isinst => {
                let (ty, object) = (self.type_operand()?, self.pop()?);
                let operands =
                    [self.out.is_instance(ty, object)?, self.out.coerce(object, Type::Ref)?, self.out.zero(Type::Ref)];
                Typed { value: self.out.emit(Op::Select, Type::Ref, &operands), ty: ty.is_reference().then_some(ty) }
            }
            Sizeof => {
                let size = Type::of(self.type_operand()?)?.size();
                self.out.i32(size as i32).into()
            }
            Ldtoken => return self.load_token(),
            Localloc => self.allocate_on_stack()?.into(),
            Mkrefany | Refanyval | Refanytype => self.typed_reference(opcode)?.into(),

            Jmp => return self.jump_to_method(),
            Arglist => return invalid("arglist in a method without a variable argument list"),
            No => return invalid("CoreCLR does not accept the prefix no."),
            _ => return self.translate_family(opcode),
        };
        self.push(result);
        Ok(())
    }

    /// The opcodes that differ from their siblings only in a table entry.
    fn translate_family(&mut self, opcode: Opcode) -> Result<()> {
        let result = if let Some(op) = binary_of(opcode) {
            let (y, x) = (self.pop_value()?, self.pop_value()?);
            self.out.arithmetic(op, x, y)?
        } else if let Some(op) = overflow_of(opcode) {
            let (y, x) = (self.pop_value()?, self.pop_value()?);
            self.out.checked_arithmetic(op, x, y)?
        } else if let Some(condition) = condition_of(opcode) {
            let (y, x) = (self.pop_value()?, self.pop_value()?);
            if !self.instruction().targets().is_empty() {
                let is_taken = self.out.branch_test(condition, x, y)?;
                return self.branch(is_taken);
            }
            self.out.comparison(condition, x, y)?
        } else if let Some((target, check)) = conversion_of(opcode) {
            let value = self.pop_value()?;
            match check {
                Check::None => self.out.integer_from(value, target)?,
                Check::Signed | Check::Unsigned => {
                    self.out.integer_from_checked(value, target, check == Check::Unsigned)?
                }
            }
        } else {
            return self.access_memory(opcode);
        };
        self.push(result);
        Ok(())
    }

    fn literal(&mut self) -> Result<Typed> {
        let constant = match (self.instruction().opcode, &self.instruction().operand) {
            (LdcI4, &Operand::Int(number)) => Constant::I32(number as i32),
            (_, &Operand::Int(number)) => Constant::I64(number),
            (_, Operand::Float32(number)) => Constant::F32(number.to_bits()),
            (_, Operand::Float64(number)) => Constant::F64(number.to_bits()),
            (_, &Operand::Token(token)) => {
                return Ok(Typed::new(self.out.string_literal(token)?, self.out.importer.universe.known.string));
            }
            _ => Constant::Zero(Type::Ref),
        };
        Ok(self.out.constant(constant).into())
    }

    fn unary(&mut self, op: Unary) -> Result<Value> {
        let value = self.pop_value()?;
        let value = self.out.number(value)?;
        let ty = self.out.ty(value);
        if op == Unary::Not && ty.is_float() {
            return invalid("not of a floating-point number");
        }
        Ok(self.out.emit(Op::Unary(op), ty, &[value]))
    }

    fn box_value(&mut self) -> Result<Typed> {
        let (ty, value) = (self.type_operand()?, self.pop()?);
        if ty.nullable_argument().is_some() && self.is_next(&[Brtrue, Brfalse]) {
            let value = self.out.coerce(value, Type::of(ty)?)?;
            return Ok(self.out.has_value(ty, value)?.into());
        }
        self.out.box_value(ty, value)
    }

    fn load_token(&mut self) -> Result<()> {
        match self.out.method.member_operand(self.token())? {
            Member::Type(ty) => {
                self.out.check_loads(ty)?;
                let (handle, descriptor) =
                    (ty.universe().core_type("System.RuntimeTypeHandle")?, self.out.descriptor(ty));
                let handle = self.out.make_struct(handle, &[("m_type", descriptor)])?;
                self.push(handle);
                Ok(())
            }
            Member::Field(field) => self.use_field_data(field),
            Member::Method(method) => self.out.method_handle(method).map(|handle| self.push(handle)),
        }
    }

    fn allocate_on_stack(&mut self) -> Result<Value> {
        /// A larger buffer would weigh on the frame even when the path that needs it is not taken.
        const LARGEST_FIXED_BUFFER: i64 = 1024;
        let size = self.pop_value()?;
        let size = self.out.integer_from(size, Integer::unsigned(64))?;
        let offset = self.instruction().offset;
        let repeats = self.code[self.cursor..]
            .iter()
            .any(|later| gives_up_frame(later) || later.targets().iter().any(|&target| target <= offset));
        let address = match self.out.function.integer(size) {
            Some(bytes @ 1..=LARGEST_FIXED_BUFFER) if !repeats => {
                let buffer = kiln_ir::SlotData::buffer(Type::I64, (bytes as u32).div_ceil(8), "buffer");
                let slot = self.out.function.slots.push(buffer);
                self.out.constant(Constant::Slot(slot))
            }
            _ => self.out.builtin(STACK_ALLOCATE, Type::Addr, &[size]),
        };
        if self.body.init_locals {
            let zero = self.out.i32(0);
            self.out.fill_bytes(address, zero, size);
        }
        Ok(self.out.convert(Conversion::Bitcast, Type::I64, address))
    }

    fn typed_reference(&mut self, opcode: Opcode) -> Result<Value> {
        let reference = self.out.importer.universe.known.typed_reference;
        if opcode == Mkrefany {
            let (descriptor, address) =
                (self.type_operand().map(|ty| self.out.descriptor(ty))?, self.pop_as(Type::Addr)?);
            return self.out.make_struct(reference, &[("_value", address), ("_type", descriptor)]);
        }
        let value = self.pop_as(Type::of(reference)?)?;
        let held = self.out.extract(value, reference.field("_type")?);
        if opcode == Refanytype {
            return self
                .out
                .make_struct(reference.universe().core_type("System.RuntimeTypeHandle")?, &[("m_type", held)]);
        }
        let expected = self.type_operand().map(|ty| self.out.descriptor(ty))?;
        let differs = self.out.comparison(Condition::NotEqual, held, expected)?;
        self.out.when(differs, |out| {
            let Some(constructor) =
                reference.universe().core_type("System.InvalidCastException")?.default_constructor()
            else {
                return invalid("InvalidCastException has no default constructor");
            };
            let exception = out.new_object(constructor, &[])?;
            out.throw_with("Throw", &[exception.value])
        })?;
        Ok(self.out.extract(value, reference.field("_value")?))
    }
}

fn binary_of(opcode: Opcode) -> Option<Binary> {
    Some(match opcode {
        Add => Binary::Add,
        Sub => Binary::Subtract,
        Mul => Binary::Multiply,
        Div => Binary::Divide,
        DivUn => Binary::DivideUnsigned,
        Rem => Binary::Remainder,
        RemUn => Binary::RemainderUnsigned,
        And => Binary::And,
        Or => Binary::Or,
        Xor => Binary::Xor,
        Shl => Binary::ShiftLeft,
        Shr => Binary::ShiftRight,
        ShrUn => Binary::ShiftRightUnsigned,
        _ => return None,
    })
}

fn overflow_of(opcode: Opcode) -> Option<Overflow> {
    Some(match opcode {
        AddOvf => Overflow::Add,
        AddOvfUn => Overflow::AddUnsigned,
        SubOvf => Overflow::Subtract,
        SubOvfUn => Overflow::SubtractUnsigned,
        MulOvf => Overflow::Multiply,
        MulOvfUn => Overflow::MultiplyUnsigned,
        _ => return None,
    })
}

fn condition_of(opcode: Opcode) -> Option<Condition> {
    Some(match opcode {
        Beq | Ceq => Condition::Equal,
        BneUn => Condition::NotEqual,
        Blt | Clt => Condition::Less,
        Ble => Condition::LessEqual,
        Bgt | Cgt => Condition::Greater,
        Bge => Condition::GreaterEqual,
        BltUn | CltUn => Condition::LessUn,
        BleUn => Condition::LessEqualUn,
        BgtUn | CgtUn => Condition::GreaterUn,
        BgeUn => Condition::GreaterEqualUn,
        _ => return None,
    })
}

/// Whether a conversion checks for overflow, and how it then reads its operand.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Check {
    None,
    Signed,
    Unsigned,
}

fn conversion_of(opcode: Opcode) -> Option<(Integer, Check)> {
    const CONVERSIONS: [(Integer, [Opcode; 3]); 10] = [
        (Integer::signed(8), [ConvI1, ConvOvfI1, ConvOvfI1Un]),
        (Integer::signed(16), [ConvI2, ConvOvfI2, ConvOvfI2Un]),
        (Integer::signed(32), [ConvI4, ConvOvfI4, ConvOvfI4Un]),
        (Integer::signed(64), [ConvI8, ConvOvfI8, ConvOvfI8Un]),
        (Integer::signed(64), [ConvI, ConvOvfI, ConvOvfIUn]),
        (Integer::unsigned(8), [ConvU1, ConvOvfU1, ConvOvfU1Un]),
        (Integer::unsigned(16), [ConvU2, ConvOvfU2, ConvOvfU2Un]),
        (Integer::unsigned(32), [ConvU4, ConvOvfU4, ConvOvfU4Un]),
        (Integer::unsigned(64), [ConvU8, ConvOvfU8, ConvOvfU8Un]),
        (Integer::unsigned(64), [ConvU, ConvOvfU, ConvOvfUUn]),
    ];
    CONVERSIONS.iter().find_map(|(target, forms)| {
        let form = forms.iter().position(|&form| form == opcode)?;
        Some((*target, [Check::None, Check::Signed, Check::Unsigned][form]))
    })
}
