//! What each instruction does to the stack.

use kiln_metadata::il::{Instruction, Opcode, Operand, OperandKind};
use kiln_metadata::{Table, Token};
use kiln_types::{Field, Member, Primitive, Ty, TyKind};

use super::import::Importer;
use super::{Role, arithmetic};
use crate::error::Result;
use crate::expr::{Dispatch, Expr, Op};
use crate::numbers::{self, Class};

impl Importer {
    pub fn instruction(&mut self, instruction: &Instruction) -> Result<()> {
        use Opcode::*;
        match (instruction.opcode, &instruction.operand) {
            (Nop | Break, _) => self.at.start = self.at.end,
            (Volatile | Unaligned | Tail | Readonly | No | Br, _) => {}
            (Leave | Endfinally | Rethrow, _) => self.stack.clear(),
            (Pop, _) => drop(self.pop()?),
            (Dup, _) => {
                let top = self.pop()?;
                self.stack.extend([top.clone(), top]);
            }
            (Ldnull, _) => self.stack.push(Expr::leaf(Op::Null, self.object())),
            (LdcI4, &Operand::Int(value)) => self.constant(Op::Int(value), Primitive::I32),
            (LdcI8, &Operand::Int(value)) => self.constant(Op::Int(value), Primitive::I64),
            (_, &Operand::Float32(value)) => self.constant(Op::Float(value.into()), Primitive::F32),
            (_, &Operand::Float64(value)) => self.constant(Op::Float(value), Primitive::F64),
            (_, Operand::Variable(_)) => self.access_variable(instruction)?,
            (opcode, &Operand::Token(token)) => self.with_token(opcode, token)?,
            (opcode, Operand::Target(_)) => {
                let condition = self.condition(opcode)?;
                self.exit_with(condition);
            }
            (Ret, _) if self.function.method.signature()?.result.is_void() => {}
            (Ret | Throw | Switch, _) => {
                let value = self.pop()?;
                self.exit_with(value);
            }
            (Endfilter, _) => {
                let value = arithmetic::truth(self.pop()?);
                self.exit_with(value);
            }
            (Ldlen, _) => {
                let array = self.pop()?;
                let array =
                    if array.ty.is_array() { array } else { array.retyped(self.object().universe().known.array) };
                self.push(Expr::new(Op::Length, self.primitive(Primitive::I32), [array]));
            }
            (Localloc, _) => {
                let memory = Expr::new(Op::StackAlloc, self.primitive(Primitive::U8).pointer(), [self.pop()?]);
                let pointer = self.save(memory, Role::Kept);
                self.stack.push(pointer);
            }
            (Cpblk, _) => self.call_unsafe("CopyBlockUnaligned", &[])?,
            (Initblk, _) => self.call_unsafe("InitBlockUnaligned", &[])?,
            (Arglist, _) => self.apply(Op::Keyword("__arglist"), self.core_type("System.RuntimeArgumentHandle")?, 0)?,
            (Refanytype, _) => {
                let ty = Expr::new(Op::Keyword("__reftype"), self.core_type("System.Type")?, [self.pop()?]);
                let getter = ty.ty.method("get_TypeHandle")?;
                self.push(Expr::new(Op::Call(getter, Dispatch::Virtual), getter.signature()?.result, [ty]));
            }
            (Ckfinite, _) => {
                let value = self.pop()?;
                self.push(Expr::new(Op::Finite, value.ty, [value]));
            }
            (opcode, _) => match opcode.name().split_once('.') {
                Some((access @ ("ldind" | "stind" | "ldelem" | "stelem"), suffix)) => {
                    let ty = arithmetic::suffix_type(suffix).map_or(self.object(), |each| self.primitive(each));
                    self.access_memory(access, ty)?;
                }
                _ => self.arithmetic(opcode)?,
            },
        }
        Ok(())
    }

    pub fn primitive(&self, primitive: Primitive) -> Ty {
        self.object().universe().primitive(primitive)
    }

    pub fn core_type(&self, name: &str) -> Result<Ty> {
        Ok(self.object().universe().core_type(name)?)
    }

    fn object(&self) -> Ty {
        self.function.method.owner().universe().known.object
    }

    fn constant(&mut self, op: Op, primitive: Primitive) {
        self.stack.push(Expr::leaf(op, self.primitive(primitive)));
    }

    pub fn exit_with(&mut self, value: Expr) {
        self.function.blocks[self.block].value = Some(value);
    }

    pub fn apply(&mut self, op: Op, ty: Ty, arity: usize) -> Result<()> {
        let args = self.pop_many(arity)?;
        self.push(Expr::new(op, ty, args));
        Ok(())
    }

    fn access_variable(&mut self, instruction: &Instruction) -> Result<()> {
        let var = self.variable(instruction)?;
        let place = self.function.read_of(var);
        match instruction.opcode {
            Opcode::Ldarg if !self.is_reassigned[var] => self.stack.push(place),
            Opcode::Ldarg | Opcode::Ldloc => self.push(place),
            Opcode::Ldarga | Opcode::Ldloca => self.stack.push(place.address()),
            _ => {
                let value = self.pop()?;
                self.emit(Expr::assign(place, value));
            }
        }
        Ok(())
    }

    fn with_token(&mut self, opcode: Opcode, token: u32) -> Result<()> {
        let (assembly, context) = (self.function.method.assembly(), self.function.method.context());
        let universe = assembly.universe();
        match opcode {
            Opcode::Ldstr => self.stack.push(Expr::leaf(Op::Text(assembly.user_string(token)?), universe.known.string)),
            Opcode::Calli => self.call_pointer(assembly.resolve_signature(token, context)?)?,
            Opcode::Ldtoken => {
                let member = assembly.resolve_token(token, context)?;
                let (handle, is_unbound) = match member {
                    Member::Type(ty) => ("Type", !Token(token).is(Table::TypeSpec) && !ty.arguments().is_empty()),
                    Member::Method(_) => ("Method", false),
                    Member::Field(_) => ("Field", false),
                };
                let ty = self.core_type(&format!("System.Runtime{handle}Handle"))?;
                self.stack.push(Expr::leaf(Op::Handle(member, is_unbound), ty));
            }
            _ => match opcode.operand_kind() {
                OperandKind::Type => self.with_type(opcode, assembly.resolve_type(token, context)?)?,
                OperandKind::Field => self.with_field(opcode, assembly.resolve_field(token, context)?)?,
                _ => self.with_method(opcode, assembly.resolve_method(token, context)?)?,
            },
        }
        Ok(())
    }

    fn with_type(&mut self, opcode: Opcode, ty: Ty) -> Result<()> {
        let typed_reference = ty.universe().known.typed_reference;
        match opcode {
            Opcode::Constrained => self.constrained = Some(ty),
            Opcode::Sizeof => self.constant(Op::SizeOf(ty), Primitive::I32),
            Opcode::Box => {
                let value = self.pop()?.retyped(ty);
                self.push(Expr::new(Op::Box, self.object(), [value]));
            }
            Opcode::Castclass | Opcode::UnboxAny if self.stack.last().is_some_and(|top| top.ty == ty) => {}
            Opcode::Castclass if !ty.is_reference() => {
                let value = Expr::new(Op::Cast, ty, [self.pop()?]);
                self.push(Expr::new(Op::Box, self.object(), [value]));
            }
            Opcode::Castclass | Opcode::UnboxAny => self.apply(Op::Cast, ty, 1)?,
            Opcode::Isinst => self.apply(Op::TryCast(ty), if ty.is_reference() { ty } else { self.object() }, 1)?,
            Opcode::Unbox => self.call_unsafe("Unbox", &[ty])?,
            Opcode::Newarr => {
                let length = self.pop()?;
                let length = if length.int().is_some_and(|it| it < 0) { self.save(length, Role::Kept) } else { length };
                self.push(Expr::new(Op::NewArray, ty.array(), [length]));
            }
            Opcode::Initobj => {
                let place = deref(self.pop()?, ty);
                self.emit(Expr::assign(place, Expr::leaf(Op::Default, ty)));
            }
            Opcode::Cpobj => {
                let [to, from] = self.pop_array()?;
                self.emit(Expr::assign(deref(to, ty), deref(from, ty)));
            }
            Opcode::Mkrefany => self.apply(Op::Keyword("__makeref"), typed_reference, 1)?,
            Opcode::Refanyval => self.apply(Op::Keyword("__refvalue"), ty.by_ref(), 1)?,
            _ => self.access_memory(opcode.name(), ty)?,
        }
        Ok(())
    }

    /// `access` is the name of an instruction, without a suffix.
    fn access_memory(&mut self, access: &str, ty: Ty) -> Result<()> {
        let stored = access.starts_with("st").then(|| self.pop()).transpose()?;
        let place = if access.contains("elem") {
            let [array, index] = self.pop_array()?;
            let array = if array.ty.is_array() { array } else { array.retyped(ty.array()) };
            Expr::new(Op::Element, array.ty.element().unwrap_or(ty), [array, index])
        } else {
            let address = self.pop()?;
            let declared = address.ty.element().filter(|&declared| has_same_bits(declared, ty, stored.is_some()));
            deref(address, declared.unwrap_or(ty))
        };
        match stored {
            Some(value) => self.emit(Expr::assign(place, value)),
            None if access == "ldelema" => self.push(place.address()),
            None if numbers::is_small(ty) && !has_same_bits(place.ty, ty, false) => self.push(place.retyped(ty)),
            None => self.push(place),
        }
        Ok(())
    }

    fn with_field(&mut self, opcode: Opcode, field: Field) -> Result<()> {
        use Opcode::*;
        let stored = matches!(opcode, Stfld | Stsfld).then(|| self.pop()).transpose()?;
        let target = matches!(opcode, Ldfld | Ldflda | Stfld).then(|| self.pop()).transpose()?;
        if target.is_none() && !field.is_static() {
            return Err(self.invalid("an instance field is used as a static one"));
        }
        let place = Expr::new(Op::Field(field), field.ty()?, Vec::from_iter(target.filter(|_| !field.is_static())));
        match (stored, field.initial_data()?) {
            (Some(value), _) => self.emit(Expr::assign(place, value)),
            (None, Some(data)) if opcode == Ldsflda => {
                self.stack.push(Expr::leaf(Op::Data(data), self.primitive(Primitive::U8).by_ref()));
            }
            (None, _) if matches!(opcode, Ldflda | Ldsflda) => self.push(place.address()),
            (None, _) => self.push(place),
        }
        Ok(())
    }
}

/// The place of type `ty` that `address` points to.
pub fn deref(mut address: Expr, ty: Ty) -> Expr {
    if address.op == Op::AddressOf && address.args[0].ty == ty {
        return address.args.remove(0);
    }
    Expr::new(Op::Deref, ty, [address])
}

/// Whether an access as `accessed` to a place of type `declared` is just a use of that place.
fn has_same_bits(declared: Ty, accessed: Ty, is_store: bool) -> bool {
    match (numbers::class(declared), numbers::class(accessed)) {
        (Class::Pointer, Class::Native) => true,
        (Class::Object, Class::Object) => true,
        (_, Class::Object) => matches!(declared.kind(), TyKind::Parameter { .. }),
        (Class::Other, _) | (_, Class::Other) => declared == accessed,
        (first, second) => {
            let extends_alike = numbers::is_unsigned(declared) == numbers::is_unsigned(accessed);
            (first, numbers::size(declared)) == (second, numbers::size(accessed))
                && (is_store || extends_alike || !numbers::is_small(declared))
        }
    }
}
