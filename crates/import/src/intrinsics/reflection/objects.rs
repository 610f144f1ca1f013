//! Makes the overlay's objects that stand for members in a closed program.

use super::lookup::{Property, field_flags, method_flags};
use crate::emit::Emitter;
use crate::failure::Result;
use kiln_ir::{Constant, FunctionId, Role, StaticObject, Type, Value};
use kiln_metadata::{Token, rows};
use kiln_types::{Field, Method, Ty};

impl Emitter<'_> {
    pub(super) fn method_info(&mut self, reflected: Ty, method: Method) -> Result<Value> {
        let (identity, signature) =
            (self.identity(reflected, method.owner(), method.token(), method.name())?, method.signature()?);
        let image = method.assembly().metadata();
        let rows: Vec<rows::Param> =
            image.params(Token(method.token()))?.filter_map(|token| image.get(token).ok()).collect();
        let mut parameters = Vec::new();
        for (sequence, &ty) in (1..).zip(&signature.parameters) {
            let row = rows.iter().find(|row| row.sequence == sequence);
            let name = row.map_or(Constant::Zero(Type::Ref), |row| Constant::string(row.name));
            let operands = [self.constant(name), self.descriptor(ty), self.i32(row.map_or(0, |row| row.flags.into()))];
            parameters.push(self.call_helper("NewParameter", &[], &operands)?);
        }
        let parameters =
            self.array_of(self.importer.universe.core_type("System.Reflection.ParameterInfo")?, &parameters)?;
        let (flags, invoker) =
            (self.i32(method_flags(method).into()), self.member_code("Invoke", Role::ForMethod(method))?);
        if method.is_constructor() {
            return self.call_helper("NewConstructor", &[], &[identity, flags, parameters, invoker]);
        }
        let result = self.descriptor(signature.result);
        self.call_helper("NewMethod", &[], &[identity, flags, parameters, invoker, result])
    }

    pub(super) fn field_info(&mut self, reflected: Ty, field: Field) -> Result<Value> {
        let identity = self.identity(reflected, field.owner(), field.token(), field.name())?;
        let (flags, ty) = (self.i32(field_flags(field).into()), self.descriptor(field.ty()?));
        let is_fixed = field.is_literal() || field.is_static() && field.is_read_only();
        let getter = self.member_code("GetField", Role::ForField(field))?;
        let setter = if is_fixed { self.i64(0) } else { self.member_code("SetField", Role::ForField(field))? };
        self.call_helper("NewField", &[], &[identity, flags, ty, getter, setter])
    }

    pub(super) fn property_info(&mut self, reflected: Ty, property: &Property) -> Result<Value> {
        let identity = self.identity(reflected, property.owner, property.token, property.row.name)?;
        let mut operands = vec![identity, self.i32(property.row.flags.into()), self.descriptor(property.ty)];
        for accessor in property.accessors {
            operands.push(if let Some(accessor) = accessor {
                self.method_info(reflected, accessor)?
            } else {
                self.zero(Type::Ref)
            });
        }
        self.call_helper("NewProperty", &[], &operands)
    }

    /// The object whose virtual methods create the attributes of a type and of its members.
    pub(super) fn attribute_source(&mut self, owner: Ty) -> Result<Value> {
        let class = self.importer.settings.overlay.find_type("Kiln.AttributeSource`1")?.instantiate(&[owner])?;
        Ok(self.constant(Constant::Object(StaticObject::shared(class)?)))
    }

    fn identity(&mut self, reflected: Ty, owner: Ty, token: u32, name: &str) -> Result<Value> {
        let (name, attributes) = (self.constant(Constant::string(name)), self.attribute_source(owner)?);
        let operands = [self.descriptor(reflected), self.descriptor(owner), self.i32(token as i32), name, attributes];
        self.call_helper("NewIdentity", &[], &operands)
    }

    fn member_code(&mut self, operation: &str, role: Role) -> Result<Value> {
        let method = self.importer.overlay.intrinsics.method(operation)?;
        Ok(self.constant(Constant::Function(FunctionId { method, role })))
    }
}
