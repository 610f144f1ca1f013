//! `Unsafe`, and copying and filling bytes.

use super::{Call, Expansion};
use crate::emit::{Emitter, Integer};
use crate::failure::{Result, invalid};
use kiln_ir::builtins::{COPY_BYTES, FILL_BYTES};
use kiln_ir::{Access, Binary, Condition, Op, Type, Value};

pub(super) fn expand_unsafe(out: &mut Emitter, call: Call) -> Expansion {
    let types = call.method.arguments();
    let storage = types.first().map_or(Ok(Type::U8), |&ty| Type::of(ty))?;
    let access = if call.name.ends_with("Unaligned") { Access::Unaligned } else { Access::Plain };
    Ok(Some(match (call.name, call.values) {
        ("As" | "AsRef" | "AsPointer", &[value]) => value,
        ("SizeOf", []) => out.i32(storage.size() as i32),
        ("NullRef", []) => out.zero(Type::Addr),
        ("IsNullRef", &[address]) => out.is_zero(address),
        ("SkipInit", _) => out.void(),
        ("Add" | "Subtract" | "AddByteOffset" | "SubtractByteOffset", &[start, count]) => {
            let element = if call.name.ends_with("ByteOffset") { Type::U8 } else { storage };
            let (count, backwards) = (out.convert_implicitly(count, Type::I64)?, call.name.starts_with("Subtract"));
            if out.ty(start) == Type::Addr {
                out.offset(element, start, count, backwards)
            } else {
                let size = out.i64(element.size().into());
                let bytes = out.binary(Binary::Multiply, count, size);
                out.binary(if backwards { Binary::Subtract } else { Binary::Add }, start, bytes)
            }
        }
        ("ByteOffset", &[origin, target]) => out.arithmetic(Binary::Subtract, target, origin)?,
        ("AreSame", &[x, y]) => out.compare(Condition::Equal, x, y),
        ("IsAddressLessThan", &[x, y]) => out.compare(Condition::LessUn, x, y),
        ("IsAddressGreaterThan", &[x, y]) => out.compare(Condition::GreaterUn, x, y),
        ("IsAddressLessThanOrEqualTo", &[x, y]) => out.compare(Condition::LessEqualUn, x, y),
        ("IsAddressGreaterThanOrEqualTo", &[x, y]) => out.compare(Condition::GreaterEqualUn, x, y),
        ("Read" | "ReadUnaligned", &[source]) => {
            let source = out.dereference(source)?;
            out.emit(Op::Load(storage, access), storage.widened(), &[source])
        }
        ("Write" | "WriteUnaligned", &[destination, value]) => {
            let destination = out.dereference(destination)?;
            out.emit(Op::Store(storage, access), Type::Void, &[destination, value])
        }
        ("Copy", &[destination, source]) => {
            let (source, destination) = (out.dereference(source)?, out.dereference(destination)?);
            let value = out.load(storage, source);
            out.emit(Op::Store(storage, access), Type::Void, &[destination, value])
        }
        ("CopyBlock" | "CopyBlockUnaligned" | "InitBlock" | "InitBlockUnaligned", &[destination, source, size]) => {
            let size = out.integer_from(size, Integer::unsigned(64))?;
            out.block_operation(call.name.starts_with("Copy"), destination, source, size)?;
            out.void()
        }
        ("Unbox", &[object]) => out.unbox(types[0], object)?,
        ("BitCast", &[value]) => {
            let target = Type::of(types[1])?;
            let is_plain_value = |ty: &kiln_types::Ty| ty.is_value_type() && ty.nullable_argument().is_none();
            if target.size() != storage.size() || !types.iter().all(is_plain_value) {
                return Ok(None);
            }
            match (storage.widened() == storage, target.widened() == target) {
                (true, true) => out.bitcast(target, value),
                (false, false) => out.narrow(target, value),
                _ => {
                    let address = out.spill(storage, value);
                    out.emit(Op::Load(target, Access::Unaligned), target.widened(), &[address])
                }
            }
        }
        _ => return Ok(None),
    }))
}

pub(super) fn expand_spans(out: &mut Emitter, call: Call) -> Expansion {
    Ok(Some(match (call.name, call.values) {
        ("GetArrayDataReference", &[array]) if !call.method.arguments().is_empty() => {
            out.check_not_null(array);
            out.emit(Op::Elements, Type::Addr, &[array])
        }
        ("Memmove", &[destination, source, size]) => out.builtin(COPY_BYTES, Type::Void, &[destination, source, size]),
        ("ClearWithoutReferences", &[destination, size]) => {
            let zero = out.i32(0);
            out.fill_bytes(destination, zero, size)
        }
        _ => return Ok(None),
    }))
}

pub(super) fn expand_marshal(out: &mut Emitter, call: Call) -> Expansion {
    let ty = match (call.name, call.method.arguments(), call.values) {
        ("SizeOf", &[ty], []) => Some(ty),
        ("SizeOf", [], &[ty]) if call.method.signature()?.parameters[0].name() == "Type" => out.constant_type(ty),
        _ => None,
    };
    Ok(ty.and_then(crate::interop::constant_size).map(|size| out.i32(size as i32)))
}

impl Emitter<'_> {
    pub(crate) fn fill_bytes(&mut self, destination: Value, byte: Value, size: Value) -> Value {
        self.builtin(FILL_BYTES, Type::Void, &[destination, byte, size])
    }

    /// `cpblk` or `initblk`: `source` is an address or a byte. Neither touches memory when the size is 0.
    pub(crate) fn block_operation(
        &mut self,
        copies: bool,
        destination: Value,
        source: Value,
        size: Value,
    ) -> Result<()> {
        let has_bytes = self.is_not_zero(size);
        self.when(has_bytes, |this| {
            let destination = this.dereference(destination)?;
            let (builtin, source) = if copies {
                (COPY_BYTES, this.dereference(source)?)
            } else {
                (FILL_BYTES, this.convert_implicitly(source, Type::I32)?)
            };
            this.builtin(builtin, Type::Void, &[destination, source, size]);
            Ok(())
        })
    }

    /// Fills `array` from the `available` bytes at `data`.
    pub(crate) fn initialize_array(
        &mut self,
        array: Value,
        element: Type,
        dimensions: u8,
        data: Value,
        available: usize,
    ) -> Result<()> {
        if !element.reference_offsets().is_empty() {
            return invalid("an array of references is initialised from bytes");
        }
        let length = self.length(array)?;
        let (length, size) = (self.integer_from(length, Integer::unsigned(64))?, self.i64(element.size().into()));
        let bytes = self.binary(Binary::Multiply, length, size);
        let is_too_long = self.compare_with(Condition::Greater, bytes, available as i64);
        self.when(is_too_long, |this| this.throw_with("ThrowInitialDataTooShort", &[]))?;
        let first = self.first_element(array, dimensions);
        self.builtin(COPY_BYTES, Type::Void, &[first, data, bytes]);
        Ok(())
    }
}
