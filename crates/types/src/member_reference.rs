//! Finding the method or field that a MemberRef names.

use kiln_metadata::{Table, Token, rows, signature};

use crate::signature::{DeclaredSignature, Decoder};
use crate::{Assembly, Context, Field, Member, Method, Result, Ty, TyKind, TypeError};

/// A resolved MemberRef.
#[derive(Clone, Copy)]
pub(crate) struct Reference {
    member: Member,
    /// Whether the owner mentions the generic parameters of the code that uses the reference.
    needs_context: bool,
}

impl Reference {
    pub fn load(assembly: Assembly, token: Token) -> Result<Self> {
        let row: rows::MemberRef = assembly.row(token)?;
        // The call site of a vararg method.
        if row.parent.is(Table::MethodDef) {
            return Ok(Self { member: Member::Method(assembly.method_definition(row.parent)?), needs_context: false });
        }
        let parent = assembly.open_type(row.parent)?;
        let member = if signature::is_field(row.signature) {
            Member::Field(find_field(assembly, parent, &row)?)
        } else {
            Member::Method(find_method(assembly, parent, &row)?)
        };
        Ok(Self { member, needs_context: row.parent.is(Table::TypeSpec) && parent.is_open() })
    }

    pub fn resolve(self, context: Context) -> Result<Member> {
        Ok(match self.member {
            Member::Method(method) if self.needs_context => {
                Member::Method(method.with_owner(method.owner().substitute(context)?))
            }
            Member::Field(field) if self.needs_context => {
                Member::Field(field.with_owner(field.owner().substitute(context)?))
            }
            member => member,
        })
    }
}

/// Fields are not looked for in base classes.
fn find_field(assembly: Assembly, parent: Ty, row: &rows::MemberRef) -> Result<Field> {
    let tree = assembly.read(|_| signature::field(row.signature))?;
    let wanted = Decoder::new(assembly).ty(&tree)?.substitute(parent.definition().context())?;
    let found = parent.fields().iter().find(|field| field.name() == row.name && field.definition().ty() == Ok(wanted));
    found.copied().ok_or_else(|| TypeError::MissingField { name: format!("{}.{}", own_name(parent), row.name) })
}

fn find_method(assembly: Assembly, parent: Ty, row: &rows::MemberRef) -> Result<Method> {
    if parent.is_array() {
        let parameter_count = assembly.read(|_| signature::method(row.signature))?.parameters.len();
        if let Some(accessor) = parent.find_array_method(row.name, parameter_count) {
            return Ok(accessor);
        }
    }
    let definition = parent.definition();
    let wanted = DeclaredSignature::read(assembly, row.signature, definition)?;
    let search = |class: Ty| wanted.first_match(&wanted.signature, class.overloads(row.name));
    let found = match row.name {
        ".ctor" | ".cctor" => search(definition),
        _ => definition.find_in_ancestors(|class| Ok(search(class)))?,
    };
    let method = found.ok_or_else(|| {
        let (result, parameters) = (spelled(wanted.signature.result), spelled_all(&wanted.signature.parameters, ", "));
        TypeError::MissingMethod { name: format!("{result} {}.{}({parameters})", own_name(parent), row.name) }
    })?;
    Ok(method.with_owner(method.owner().substitute(parent.context())?))
}

fn own_name(ty: Ty) -> String {
    crate::assembly::qualified(ty.namespace(), ty.name())
}

/// As CoreCLR writes a type in the signature of a method that is missing.
fn spelled(ty: Ty) -> String {
    match ty.kind() {
        TyKind::Named if ty.primitive().is_some() => ty.name().to_owned(),
        TyKind::Named if ty.arguments().is_empty() => own_name(ty),
        TyKind::Named => format!("{}<{}>", own_name(ty), spelled_all(ty.arguments(), ",")),
        TyKind::Array(element) => spelled(element) + "[]",
        TyKind::MultiArray(element, rank) => {
            format!("{}[{}]", spelled(element), ",".repeat(usize::from(rank).max(1) - 1))
        }
        TyKind::Pointer(element) => spelled(element) + "*",
        TyKind::ByRef(element) => spelled(element) + " ByRef",
        TyKind::FunctionPointer(signature) => {
            format!("{} ({})", spelled(signature.result), spelled_all(&signature.parameters, ", "))
        }
        TyKind::Parameter { position, of_method } => format!("{}{position}", if of_method { "!!" } else { "!" }),
    }
}

fn spelled_all(types: &[Ty], separator: &str) -> String {
    types.iter().map(|&ty| spelled(ty)).collect::<Vec<_>>().join(separator)
}
