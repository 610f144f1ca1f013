//! The addresses of fields, and the static constructors that guard them.

use super::{Emitter, Typed};
use crate::failure::{Result, invalid, unsupported};
use kiln_ir::{Constant, Op, Type, Value};
use kiln_types::{Assembly, Field, Ty, TypeError};

impl Emitter<'_> {
    /// `owner` is an object, the address of a struct, or a struct.
    pub fn instance_field_address(&mut self, owner: Value, field: Field) -> Result<Value> {
        if field.is_static() {
            return self.static_field_address(field);
        }
        if let Some(accessor) = self.importer.overlay.accessor(field)? {
            let owner = self.addressable(owner);
            return self.call(accessor, &[owner.into()]);
        }
        if !field.owner().layout()?.fields.iter().any(|laid_out| laid_out.0 == field) {
            return unsupported(format!("the field {field}"));
        }
        field.offset()?;
        let base = match self.ty(owner) {
            Type::Ref => {
                self.check_not_null(owner);
                owner
            }
            _ => {
                let address = self.addressable(owner);
                self.dereference(address)?
            }
        };
        // The one field of a primitive or an enum is the whole of it.
        let is_whole = field.owner().underlying().primitive().is_some();
        Ok(if is_whole { self.bitcast(Type::Addr, base) } else { self.field_address(base, field) })
    }

    fn addressable(&mut self, value: Value) -> Value {
        match self.ty(value) {
            ty @ (Type::Struct(_) | Type::Vector(..) | Type::I32 | Type::F32 | Type::F64) => self.spill(ty, value),
            _ => value,
        }
    }

    pub fn static_field_address(&mut self, field: Field) -> Result<Value> {
        if field.is_literal() {
            return Err(TypeError::MissingField { name: field.to_string() }.into());
        }
        if !field.is_static() {
            return invalid(format!("{field} has no static storage"));
        }
        if let Some(accessor) = self.importer.overlay.accessor(field)? {
            return self.call(accessor, &[]);
        }
        Type::of(field.ty()?)?;
        field.initial_data()?;
        self.initialize_module(field.owner().assembly());
        self.initialize(field.owner());
        Ok(if field.is_thread_static() {
            self.emit(Op::ThreadStatic(field), Type::Addr, &[])
        } else {
            self.constant(Constant::Static(field))
        })
    }

    /// Loads a field by name from an object that is not null.
    pub fn load_field(&mut self, object: Value, owner: Ty, name: &str) -> Result<Typed> {
        let field = owner.field(name)?;
        let address = self.instance_field_address(object, field)?;
        Ok(Typed::new(self.load(Type::of_field(field), address), field.ty()?))
    }

    pub fn store_field(&mut self, object: Value, owner: Ty, name: &str, value: Value) -> Result<()> {
        let field = owner.field(name)?;
        let address = self.instance_field_address(object, field)?;
        self.store(Type::of_field(field), address, value);
        Ok(())
    }

    /// Runs the static constructor of `ty`, unless this is that constructor.
    pub fn initialize(&mut self, ty: Ty) {
        let Some(constructor) = self.importer.class_constructor(ty) else { return };
        let replacement = self.importer.overlay.replacement(constructor).ok().flatten();
        if replacement.unwrap_or(constructor) != self.method {
            self.emit(Op::Initialize(ty), Type::Void, &[]);
        }
    }

    /// An assembly's module initialiser runs before another assembly first uses it.
    pub fn initialize_module(&mut self, assembly: Assembly) {
        if assembly != self.method.assembly()
            && assembly != self.importer.universe.corelib()
            && let Some(initializer) = assembly.module_initializer()
        {
            self.initialize(initializer.owner());
        }
    }
}
