//! Creating arrays and finding their elements.

use super::{Emitter, Typed};
use crate::failure::{Result, invalid, unsupported};
use kiln_ir::builtins::{ARRAY_LENGTH, ARRAY_LOWER_BOUND};
use kiln_ir::{Binary, Condition, Constant, Conversion, Helper, Op, SlotData, Type, Value};
use kiln_types::{ArrayAccessor, Ty, TyKind};

impl Emitter<'_> {
    pub fn new_array(&mut self, element: Ty, length: Value) -> Result<Typed> {
        if Type::of(element)?.size() > u16::MAX.into() || element.is_byref_like() {
            return invalid(format!("{element} cannot be the element of an array"));
        }
        let length = self.convert_implicitly(length, Type::I64)?;
        let array = self.emit(Op::NewArray(element.array()), Type::Ref, &[length]);
        let failed = self.is_zero(array);
        self.when(failed, |this| this.throw_with("ThrowAllocationFailed", &[length]))?;
        Ok(Typed::new(array, element.array()))
    }

    pub fn array_of(&mut self, element: Ty, items: &[Value]) -> Result<Value> {
        let (length, storage) = (self.i64(items.len() as i64), Type::of(element)?);
        let array = self.new_array(element, length)?.value;
        for (index, &item) in (0..).zip(items) {
            let index = self.i64(index);
            let address = self.element_address(array, index, storage)?;
            self.store(storage, address, item);
        }
        Ok(array)
    }

    pub fn type_array(&mut self, types: &[Ty]) -> Result<Value> {
        let descriptors: Vec<Value> = types.iter().map(|&ty| self.descriptor(ty)).collect();
        self.array_of(self.importer.universe.known.system_type, &descriptors)
    }

    pub fn length(&mut self, array: Value) -> Result<Value> {
        let array = self.convert_implicitly(array, Type::Ref)?;
        self.check_not_null(array);
        Ok(self.emit(Op::Length, Type::I32, &[array]))
    }

    /// Checks `index` against the length of an array or string, and gives it as a native integer.
    pub fn checked_index(&mut self, array: Value, index: Value) -> Result<Value> {
        let length = self.length(array)?;
        let index = match self.ty(index) {
            Type::I32 => self.convert(Conversion::ZeroExtend, Type::I64, index),
            _ => self.convert_implicitly(index, Type::I64)?,
        };
        let length = self.convert(Conversion::ZeroExtend, Type::I64, length);
        let is_inside = self.compare(Condition::LessUn, index, length);
        self.check(is_inside, Helper::IndexOutOfRange);
        Ok(index)
    }

    pub fn element_address(&mut self, array: Value, index: Value, element: Type) -> Result<Value> {
        let array = self.convert_implicitly(array, Type::Ref)?;
        let index = self.checked_index(array, index)?;
        let elements = self.emit(Op::Elements, Type::Addr, &[array]);
        Ok(self.index(element, elements, index))
    }

    /// A writable address of an element needs an array of exactly the type that the code expects.
    pub fn check_exact_array(&mut self, array: Value, expected: Ty) {
        let is_exact = self.emit(Op::IsExactly(expected), Type::I32, &[array]);
        self.check(is_exact, Helper::ArrayTypeMismatch);
    }

    /// Arrays of references are covariant, so what is stored must suit the array's own element type.
    pub fn check_array_store(&mut self, array: Typed, value: Typed) -> Result<()> {
        let object = self.importer.universe.known.object;
        let fits = |array: &Ty| {
            let element = array.element().filter(|element| element.is_reference());
            element.is_some_and(|element| value.ty.unwrap_or(object).can_cast_to(element).unwrap_or(false))
        };
        let suitable = array.ty.filter(fits).unwrap_or(object.array());
        let is_exact = self.emit(Op::IsExactly(suitable), Type::I32, &[array.value]);
        let is_covariant = self.is_zero(is_exact);
        self.when(is_covariant, |this| {
            let is_object = this.is_not_zero(value.value);
            this.when(is_object, |this| this.call_helper("CheckArrayStore", &[], &[array.value, value.value]).map(drop))
        })
    }

    pub fn new_multi_array(&mut self, ty: Ty, arguments: &[Typed]) -> Result<Typed> {
        let rank = match (ty.kind(), arguments) {
            (TyKind::Array(element), [length]) => return self.new_array(element, length.value),
            (TyKind::MultiArray(element, rank), _) => Type::of(element).map(|_| usize::from(rank))?,
            _ => return unsupported(format!("the constructor of {ty} that also creates its inner arrays")),
        };
        if arguments.len() != rank && arguments.len() != 2 * rank {
            return invalid(format!("{ty} has no constructor with {} arguments", arguments.len()));
        }
        let count = arguments.len() as u32;
        let slot = self.function.slots.push(SlotData::buffer(Type::I32, count, "shape"));
        let numbers = self.constant(Constant::Slot(slot));
        for (position, &argument) in (0..).zip(arguments) {
            let (position, argument) = (self.i64(position), self.coerce(argument, Type::I32)?);
            let address = self.index(Type::I32, numbers, position);
            self.store(Type::I32, address, argument);
        }
        let descriptor = self.emit(Op::Constructed(ty), Type::Ref, &[]);
        let helper = if arguments.len() == rank { "NewMultiArray" } else { "NewMultiArrayWithBounds" };
        Ok(Typed::new(self.call_helper(helper, &[], &[descriptor, numbers])?, ty))
    }

    /// `Get`, `Set` or `Address` of an array type. `is_read_only` is the `readonly.` prefix.
    pub fn access_array(
        &mut self,
        ty: Ty,
        accessor: ArrayAccessor,
        arguments: &[Typed],
        is_read_only: bool,
    ) -> Result<Value> {
        let rank = if let TyKind::MultiArray(_, rank) = ty.kind() { rank.into() } else { 1 };
        let (Some(element), true) =
            (ty.element(), arguments.len() == rank + 1 + usize::from(accessor == ArrayAccessor::Set))
        else {
            return invalid(format!("wrong number of indexes for {ty}"));
        };
        let (storage, array) = (Type::of(element)?, self.coerce(arguments[0], Type::Ref)?);
        let address = match ty.kind() {
            TyKind::Array(_) => self.element_address(array, arguments[1].value, storage)?,
            _ => self.multi_element_address(array, &arguments[1..=rank], storage)?,
        };
        Ok(match accessor {
            ArrayAccessor::Get => self.load(storage, address),
            ArrayAccessor::Set => {
                let value = Typed { value: self.coerce(arguments[rank + 1], storage.widened())?, ty: Some(element) };
                if storage == Type::Ref {
                    self.check_array_store(Typed::new(array, ty), value)?;
                }
                self.store(storage, address, value.value);
                self.void()
            }
            ArrayAccessor::Address => {
                if storage == Type::Ref && !is_read_only {
                    self.check_exact_array(array, ty);
                }
                address
            }
            ArrayAccessor::Constructor => return invalid("an array's constructor is called on an array"),
        })
    }

    fn multi_element_address(&mut self, array: Value, indexes: &[Typed], element: Type) -> Result<Value> {
        self.check_not_null(array);
        let rank = indexes.len() as i64;
        let mut flat = self.i32(0);
        for (dimension, &index) in (0..).zip(indexes) {
            let (length, position) = (self.dimension_length(array, dimension), self.i64(rank + dimension));
            let lower_bound = self.builtin(ARRAY_LOWER_BOUND, Type::I32, &[array, position]);
            let index = self.coerce(index, Type::I32)?;
            let index = self.binary(Binary::Subtract, index, lower_bound);
            let is_inside = self.compare(Condition::LessUn, index, length);
            self.check(is_inside, Helper::IndexOutOfRange);
            let scaled = self.binary(Binary::Multiply, flat, length);
            flat = self.binary(Binary::Add, scaled, index);
        }
        let (first, flat) =
            (self.first_element(array, rank as u8), self.convert(Conversion::ZeroExtend, Type::I64, flat));
        Ok(self.index(element, first, flat))
    }

    pub fn dimension_length(&mut self, array: Value, dimension: i64) -> Value {
        let dimension = self.i64(dimension);
        self.builtin(ARRAY_LENGTH, Type::I32, &[array, dimension])
    }

    /// Skips the lengths and lower bounds of that many dimensions.
    pub fn first_element(&mut self, array: Value, dimensions: u8) -> Value {
        let (shape, numbers) = (self.emit(Op::Elements, Type::Addr, &[array]), self.i64(2 * i64::from(dimensions)));
        self.index(Type::I32, shape, numbers)
    }
}
