//! The opcodes that read and write fields, array elements and raw memory.

use super::Translator;
use crate::emit::{Integer, Typed};
use crate::failure::{Result, invalid};
use crate::intrinsics;
use kiln_ir::{Access, Constant, Op, Type, Value};
use kiln_metadata::il::{Opcode, Opcode::*};
use kiln_types::{Field, Ty, TyKind};

impl Translator<'_> {
    pub(super) fn access_memory(&mut self, opcode: Opcode) -> Result<()> {
        match opcode {
            LdindI1 | LdindU1 | LdindI2 | LdindU2 | LdindI4 | LdindU4 | LdindI8 | LdindI | LdindR4 | LdindR8
            | LdindRef | Ldobj => {
                let ((storage, ty), pointer) = (self.accessed_type(opcode)?, self.pop()?);
                let address = self.out.dereference(pointer.value)?;
                self.load(storage, address, ty.or_else(|| referenced_class(pointer, storage)));
            }
            StindI1 | StindI2 | StindI4 | StindI8 | StindI | StindR4 | StindR8 | StindRef | Stobj => {
                let ((storage, _), value, pointer) = (self.accessed_type(opcode)?, self.pop()?, self.pop_value()?);
                let address = self.out.dereference(pointer)?;
                self.store(storage, address, value)?;
            }
            Initobj => {
                let ((storage, _), pointer) = (self.accessed_type(opcode)?, self.pop_value()?);
                let (address, zero) = (self.out.dereference(pointer)?, self.out.zero(storage));
                self.store(storage, address, zero.into())?;
            }
            Cpobj => {
                self.access_memory(Ldobj)?;
                self.access_memory(Stobj)?;
            }
            Cpblk | Initblk => {
                let (size, source, destination) = (self.pop_value()?, self.pop_value()?, self.pop_value()?);
                let size = self.out.integer_from(size, Integer::unsigned(64))?;
                self.out.block_operation(opcode == Cpblk, destination, source, size)?;
            }
            Ldsfld if self.load_cached_delegate()? => {}
            Ldfld | Ldflda | Ldsfld | Ldsflda => self.read_field(opcode)?,
            Stfld | Stsfld => {
                let (field, value) = (self.field_operand()?, self.pop()?);
                let address = self.field_address(field, opcode == Stfld)?;
                self.store(Type::of(field.ty()?)?, address, value)?;
            }
            _ => self.access_array(opcode)?,
        }
        Ok(())
    }

    fn access_array(&mut self, opcode: Opcode) -> Result<()> {
        match opcode {
            Newarr => {
                let (element, length) = (self.type_operand()?, self.pop_value()?);
                let array = self.out.new_array(element, length)?;
                self.push(array);
            }
            Ldlen => {
                let array = self.pop_value()?;
                let length = self.out.length(array)?;
                let length = self.out.integer_from(length, Integer::unsigned(64))?;
                self.push(length);
            }
            Ldelema => {
                let (element, index, array) = (self.type_operand()?, self.pop_value()?, self.pop_as(Type::Ref)?);
                let address = self.out.element_address(array, index, Type::of(element)?)?;
                if element.is_reference() && !self.prefixes.read_only {
                    self.out.check_exact_array(array, element.array());
                }
                self.push(address);
            }
            LdelemI1 | LdelemU1 | LdelemI2 | LdelemU2 | LdelemI4 | LdelemU4 | LdelemI8 | LdelemI | LdelemR4
            | LdelemR8 | LdelemRef | Ldelem => {
                let ((storage, ty), index, array) = (self.accessed_type(opcode)?, self.pop_value()?, self.pop()?);
                let address = self.out.element_address(array.value, index, storage)?;
                self.load(storage, address, ty.or_else(|| referenced_class(array, storage)));
            }
            StelemI1 | StelemI2 | StelemI4 | StelemI8 | StelemI | StelemR4 | StelemR8 | StelemRef | Stelem => {
                let ((storage, _), value, index, array) =
                    (self.accessed_type(opcode)?, self.pop()?, self.pop_value()?, self.pop()?);
                let array = Typed { value: self.out.coerce(array, Type::Ref)?, ..array };
                let address = self.out.element_address(array.value, index, storage)?;
                if storage == Type::Ref {
                    let value = Typed { value: self.out.coerce(value, Type::Ref)?, ..value };
                    self.out.check_array_store(array, value)?;
                }
                self.store(storage, address, value)?;
            }
            _ => return invalid(format!("{} cannot stand here", opcode.name())),
        }
        Ok(())
    }

    /// How the opcode, or its operand, says that memory is laid out.
    fn accessed_type(&self, opcode: Opcode) -> Result<(Type, Option<Ty>)> {
        let storage = match opcode {
            LdindI1 | LdelemI1 => Type::I8,
            LdindU1 | LdelemU1 | StindI1 | StelemI1 => Type::U8,
            LdindI2 | LdelemI2 => Type::I16,
            LdindU2 | LdelemU2 | StindI2 | StelemI2 => Type::U16,
            LdindI4 | LdindU4 | LdelemI4 | LdelemU4 | StindI4 | StelemI4 => Type::I32,
            LdindI8 | LdindI | LdelemI8 | LdelemI | StindI8 | StindI | StelemI8 | StelemI => Type::I64,
            LdindR4 | LdelemR4 | StindR4 | StelemR4 => Type::F32,
            LdindR8 | LdelemR8 | StindR8 | StelemR8 => Type::F64,
            LdindRef | LdelemRef | StindRef | StelemRef => Type::Ref,
            _ => {
                let ty = self.type_operand()?;
                return Ok((Type::of(ty)?, Some(ty)));
            }
        };
        Ok((storage, None))
    }

    fn read_field(&mut self, opcode: Opcode) -> Result<()> {
        let field = self.field_operand()?;
        let (ty, is_instance) = (field.ty()?, matches!(opcode, Ldfld | Ldflda));
        let storage = Type::of(ty)?;
        let is_extraction = |top: &Typed| {
            let owner = self.out.ty(top.value);
            owner == Type::Struct(field.owner()) && owner.plain_fields().is_some() && !field.is_static()
        };
        if let (Ldsfld, Some(constant)) = (opcode, intrinsics::field_value(field)) {
            let value = self.out.constant(constant);
            self.push(Typed::new(value, ty));
        } else if opcode == Ldfld
            && self.stack.last().is_some_and(is_extraction)
            && self.out.importer.overlay.accessor(field)?.is_none()
        {
            let owner = self.pop_value()?;
            let value = self.out.extract(owner, field);
            self.push(Typed::new(value, ty));
        } else {
            let address = self.field_address(field, is_instance)?;
            match opcode {
                Ldfld | Ldsfld => self.load(storage, address, Some(ty)),
                _ => self.push(address),
            }
        }
        Ok(())
    }

    fn field_address(&mut self, field: Field, has_owner: bool) -> Result<Value> {
        if !has_owner {
            return self.out.static_field_address(field);
        }
        let owner = self.pop_value()?;
        self.machine_variable(field).map_or_else(|| self.out.instance_field_address(owner, field), Ok)
    }

    /// A field's handle mostly serves only to name the data for the call that follows.
    pub(super) fn use_field_data(&mut self, field: Field) -> Result<()> {
        if self.expand_data_helper(field)? {
            self.cursor += 1;
            return Ok(());
        }
        self.out.field_handle(field).map(|handle| self.push(handle))
    }

    /// False when the next instruction is not such a call.
    fn expand_data_helper(&mut self, field: Field) -> Result<bool> {
        let callee =
            self.peek(1).filter(|next| next.opcode == Call).map(|next| self.method_named_by(next)).transpose()?;
        let helper = callee.filter(|callee| callee.owner().is("System.Runtime.CompilerServices", "RuntimeHelpers"));
        let (Some(helper), Some(data)) = (helper, field.initial_data()?) else { return Ok(false) };
        let address = self.out.constant(Constant::Static(field));
        match (helper.name(), helper.arguments(), self.stack.last().and_then(|top| top.ty).map(Ty::kind)) {
            ("CreateSpan", &[element], _) => {
                let length = self.out.i32((data.len() as u32 / Type::of(element)?.size().max(1)) as i32);
                let span = self
                    .out
                    .make_struct(helper.signature()?.result, &[("_reference", address), ("_length", length)])?;
                self.push(span);
            }
            ("InitializeArray", [], Some(kind @ (TyKind::Array(element) | TyKind::MultiArray(element, _)))) => {
                let (array, dimensions) = (self.pop()?, if let TyKind::MultiArray(_, rank) = kind { rank } else { 0 });
                self.out.initialize_array(array.value, Type::of(element)?, dimensions, address, data.len())?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn access(&self) -> Access {
        match self.prefixes {
            prefixes if prefixes.volatile => Access::Volatile,
            prefixes if prefixes.unaligned => Access::Unaligned,
            _ => Access::Plain,
        }
    }

    fn load(&mut self, storage: Type, address: Value, ty: Option<Ty>) {
        let access = self.access();
        let value = self.out.emit(Op::Load(storage, access), storage.widened(), &[address]);
        let position = self.out.position;
        let load = &mut self.out.function[value];
        if matches!(load.op, Op::Load(..)) && load.position == position {
            load.declared = ty;
        }
        self.push(Typed { value, ty });
    }

    fn store(&mut self, storage: Type, address: Value, value: Typed) -> Result<()> {
        let (value, access) = (self.out.coerce(value, storage.widened())?, self.access());
        self.out.emit(Op::Store(storage, access), Type::Void, &[address, value]);
        Ok(())
    }
}

/// The declared class of the reference that an array or a managed pointer holds.
fn referenced_class(container: Typed, storage: Type) -> Option<Ty> {
    container.ty?.element().filter(|element| storage == Type::Ref && element.is_reference())
}
