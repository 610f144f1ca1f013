//! The handles of methods and fields, which the code that builds an expression tree loads.

use kiln_types::{Member, Method, Ty, TyKind};

use super::code::{Code, list};
use super::expressions::Expressions;
use super::literals;

impl Expressions<'_> {
    /// C# has no way to name a method's or a field's handle, so the legal form asks reflection.
    pub fn member_handle(self, member: Member) -> Code {
        let (owner, name, kind) = match member {
            Member::Method(method) => (method.owner(), method.name(), "Method"),
            Member::Field(field) => (field.owner(), field.name(), "Field"),
            Member::Type(ty) => (ty, "", "Type"),
        };
        let (scope, ty) = (self.scope, self.scope.ty(owner));
        if !scope.is_legal {
            return Code::primary(format!("__{}of({ty}.{})", kind.to_lowercase(), scope.identifier(name)));
        }
        let flags = scope.core_type(owner, "System.Reflection.BindingFlags");
        let flags = ["Public", "NonPublic", "Static", "Instance", "DeclaredOnly"]
            .map(|flag| format!("{flags}.{flag}"))
            .join(" | ");
        let lookup = match member {
            Member::Method(method) => self.method_lookup(method, &flags),
            Member::Field(field) => {
                format!("GetField({}, {flags})", literals::text(scope.field_name(field).trim_start_matches('@')))
            }
            Member::Type(_) => String::new(),
        };
        Code::primary(format!("typeof({ty}).{lookup}.{kind}Handle"))
    }

    fn method_lookup(self, method: Method, flags: &str) -> String {
        let generic = method.uninstantiated();
        let types = generic.signature().map_or(&[][..], |signature| &signature.parameters);
        let types = list(types.iter().map(|&ty| self.type_object(ty, generic)));
        let types = format!("new {}[] {{ {types} }}", self.scope.core_type(method.owner(), "System.Type"));
        if method.is_constructor() {
            return format!("GetConstructor({flags}, {types})");
        }
        let name = literals::text(self.scope.method_name(method).trim_start_matches('@'));
        let lookup = format!("GetMethod({name}, {}, {flags}, {types})", method.generic_arity());
        let arguments = list(method.arguments().iter().map(|&ty| format!("typeof({})", self.scope.ty(ty))));
        if arguments.is_empty() { lookup } else { format!("{lookup}.MakeGenericMethod({arguments})") }
    }

    /// A parameter's type for `GetMethod`, which may mention the generic parameters of the method that is sought.
    fn type_object(self, ty: Ty, sought: Method) -> String {
        let (system_type, inner) = (self.scope.core_type(ty, "System.Type"), |ty| self.type_object(ty, sought));
        match (ty.kind(), sought.arguments().iter().position(|&parameter| parameter == ty)) {
            (_, Some(position)) => format!("{system_type}.MakeGenericMethodParameter({position})"),
            (TyKind::ByRef(target), _) => inner(target) + ".MakeByRefType()",
            (TyKind::Array(element), _) if ty.is_open() => inner(element) + ".MakeArrayType()",
            (TyKind::Named, _) if ty.is_open() && sought.generic_arity() > 0 => {
                let arguments = list(ty.arguments().iter().map(|&argument| inner(argument)));
                format!("{system_type}.MakeGenericSignatureType(typeof({}), {arguments})", self.scope.unbound(ty))
            }
            _ => format!("typeof({})", self.scope.ty(ty)),
        }
    }
}
