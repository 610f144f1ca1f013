//! Addresses as C++ lvalues, such as `((List*)self)->_size` and `ELEMENTS(int32_t, items)[i]`.

use super::Printer;
use super::expressions::{Binding, Expression};
use kiln_ir::*;

impl Printer<'_, '_> {
    /// The variable of type `storage` at `address`.
    pub(super) fn place(&mut self, storage: Type, address: Value) -> Expression {
        match self.natural_place(address).filter(|place| place.1 == storage) {
            Some((place, _)) => place,
            None => {
                let ty = self.declarations.ty(storage);
                Expression::new(Binding::Prefix, format!("*{}", self.pointer(&ty, address).at(Binding::Prefix)))
            }
        }
    }

    /// What computes an address.
    pub(super) fn address(&mut self, value: Value) -> Expression {
        match (self.function[value].op, &self.function[value].operands[..]) {
            (Op::Elements, &[array]) => Expression::atom(format!("ELEMENTS(uint8_t, {})", self.value(array))),
            (Op::BoxData, &[object]) => Expression::atom(format!("BOXED(uint8_t, {})", self.object(object))),
            (Op::Constant(Constant::Static(field)), _) => {
                Expression::new(Binding::Prefix, format!("(Addr)&{}", self.declarations.static_field(field)))
            }
            (Op::Constant(Constant::Slot(slot)), _) => {
                Expression::new(Binding::Prefix, format!("(Addr)&{}", self.slot(slot)))
            }
            _ => {
                let (place, _) = self.defining_place(value).expect("every other address has a place");
                Expression::new(Binding::Prefix, format!("(Addr)&{}", place.at(Binding::Prefix)))
            }
        }
    }

    /// The lvalue that the address was made from, with its type, unless the address is held in a variable.
    fn natural_place(&mut self, address: Value) -> Option<(Expression, Type)> {
        let is_written_out = self.plan.is_inline(address) || self.function.constant(address).is_some();
        is_written_out.then(|| self.defining_place(address)).flatten()
    }

    fn defining_place(&mut self, address: Value) -> Option<(Expression, Type)> {
        let (text, storage) = match (self.function[address].op, &self.function[address].operands[..]) {
            (Op::Constant(Constant::Slot(slot)), _) if self.function[slot].count == 1 => {
                (self.slot(slot), self.function[slot].ty)
            }
            (Op::Constant(Constant::Static(field)), _) if matches!(field.initial_data(), Ok(None)) => {
                (self.declarations.static_field(field).to_string(), Type::of_field(field))
            }
            (Op::ThreadStatic(field), _) => {
                let (storage, offset) = (Type::of_field(field), self.declarations.thread_static_offset(field));
                (format!("THREAD_STATIC({}, {offset})", self.declarations.ty(storage)), storage)
            }
            (Op::FieldAddress(field), &[base]) => {
                let owner = match self.natural_place(base).filter(|place| place.1 == Type::Struct(field.owner())) {
                    Some((place, _)) => format!("{}.", place.at(Binding::Postfix)),
                    None => {
                        let ty = self.declarations.structure(field.owner());
                        format!("{}->", self.pointer(&ty, base).at(Binding::Postfix))
                    }
                };
                (owner + &self.declarations.member(field), Type::of_field(field))
            }
            (Op::Index(element), &[base, index]) => {
                let ty = self.declarations.ty(element);
                (format!("{}[{}]", self.pointer(&ty, base).at(Binding::Postfix), self.subscript(index)), element)
            }
            _ => return None,
        };
        Some((Expression::atom(text), storage))
    }

    /// A subscript widens by itself.
    fn subscript(&mut self, index: Value) -> Expression {
        let narrow = self.function[index].operands.first().copied().filter(|_| self.plan.is_inline(index));
        match (self.function[index].op, narrow, self.function.integer(index)) {
            (Op::Convert(Conversion::SignExtend), Some(narrow), _) => self.value(narrow),
            (Op::Convert(Conversion::ZeroExtend), Some(narrow), _) => self.value(narrow).cast("uint32_t"),
            (.., Some(number @ 0..)) => Expression::atom(number.to_string()),
            _ => self.value(index),
        }
    }

    /// `address` as a pointer to `ty`.
    fn pointer(&mut self, ty: &str, address: Value) -> Expression {
        let source = self.function[address].operands.first().copied().filter(|_| self.plan.is_inline(address));
        match (self.function[address].op, source) {
            (Op::Elements, Some(array)) => Expression::atom(format!("ELEMENTS({ty}, {})", self.value(array))),
            (Op::BoxData, Some(object)) => Expression::atom(format!("BOXED({ty}, {})", self.object(object))),
            (Op::Convert(Conversion::Bitcast), Some(word)) if self.function[word].ty == Type::I64 => {
                self.value(word).cast(&format!("{ty}*"))
            }
            _ => self.value(address).cast(&format!("{ty}*")),
        }
    }

    pub(super) fn load(&mut self, storage: Type, access: Access, address: Value) -> Expression {
        let ty = self.declarations.ty(storage);
        match access {
            Access::Volatile if self.needs_fence(storage, address) => {
                Expression::atom(format!("kiln::load_volatile<kiln::Unaligned<{ty}>>({}).value", self.value(address)))
            }
            Access::Volatile => Expression::atom(format!("kiln::load_volatile<{ty}>({})", self.value(address))),
            Access::Unaligned => Expression::atom(format!("UNALIGNED({ty}, {})", self.value(address))),
            Access::Plain | Access::Unlogged => self.place(storage, address),
        }
    }

    fn is_for_arm(&self) -> bool {
        self.declarations.context.importer.universe().target().is_arm()
    }

    /// Arm's ordered loads and stores fault at a misaligned address, so any that may be one gets a plain access and a fence.
    fn needs_fence(&self, storage: Type, address: Value) -> bool {
        self.is_for_arm() && storage != Type::Ref && storage.size() > 1 && !self.is_aligned(address, storage.size())
    }

    fn is_aligned(&self, address: Value, size: u32) -> bool {
        match (self.function[address].op, &self.function[address].operands[..]) {
            (Op::FieldAddress(field), &[base]) => offset_of(field).is_multiple_of(size) && self.is_aligned(base, size),
            (Op::Index(element), &[base, _]) => element.size().is_multiple_of(size) && self.is_aligned(base, size),
            (Op::Constant(Constant::Static(field)) | Op::ThreadStatic(field), _) => {
                !matches!(Type::of_field(field), Type::Struct(_)) && Type::of_field(field).size() >= size
            }
            (op, _) => op == Op::Elements || self.function[address].ty == Type::Ref,
        }
    }

    /// Whether a store with no ordering of its own may show an object to another thread, which must then see its contents.
    fn publishes(&self, storage: Type, access: Access, address: Value, value: Value) -> bool {
        let is_ordered = access == Access::Volatile || access == Access::Plain && storage == Type::Ref;
        let is_private = match self.function[self.function.base_of(address)].op {
            Op::Constant(Constant::Slot(_)) | Op::ThreadStatic(_) | Op::NewInFrame(_) => true,
            // Nothing was allocated after it, so whatever publishes it also orders what it is given.
            Op::New(_) | Op::NewArray(_) | Op::Box(_) => access == Access::Unlogged,
            _ => false,
        };
        !storage.reference_offsets().is_empty() && !is_ordered && !is_private && self.function.constant(value).is_none()
    }

    pub(super) fn store(&mut self, storage: Type, access: Access, address: Value, value: Value) {
        let stored = self.value(value);
        if self.is_for_arm() && self.publishes(storage, access, address, value) {
            self.say("kiln::release_fence();");
        }
        let statement = match access {
            Access::Plain if storage == Type::Ref => {
                let slot = self.place(storage, address).at(Binding::Prefix);
                return self.say(format!("kiln::store_reference(t, &{slot}, {stored});"));
            }
            Access::Volatile if self.needs_fence(storage, address) => {
                let (ty, address) = (self.declarations.ty(storage), self.value(address));
                format!("kiln::store_volatile({address}, kiln::Unaligned<{ty}>{{({ty})({stored})}});")
            }
            Access::Volatile => {
                format!("kiln::store_volatile<{}>({}, {stored});", self.declarations.ty(storage), self.value(address))
            }
            // Assignment need not zero the padding.
            Access::Plain | Access::Unlogged
                if matches!(self.function.constant(value), Some(Constant::Zero(Type::Struct(_)))) =>
            {
                format!("CLEAR({});", self.place(storage, address))
            }
            _ => format!("{} = {stored};", self.load(storage, access, address)),
        };
        self.say(statement);
        if let (false, &[first, ..]) = (access == Access::Unlogged, storage.reference_offsets()) {
            let size = storage.reference_offsets().iter().max().unwrap_or(&first) + 8 - first;
            let start = self.value(address).at(Binding::Sum);
            let start = if first == 0 { start } else { format!("{start} + {first}") };
            self.say(format!("kiln::write_barrier_range(t, {start}, {size});"));
        }
    }
}
