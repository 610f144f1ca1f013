//! What the compiler made for a method: its state machine, closure classes, lambdas and local functions.

use kiln_metadata::il::{self, Opcode, Operand, OperandKind};
use kiln_types::{AttributeValue, Field, Member, Method, Ty};

use crate::Decompiler;

pub(crate) const STATE_FIELD: &str = "<>1__state";
pub(crate) const COMPILER_SERVICES: &str = "System.Runtime.CompilerServices";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Companions {
    /// State machines and closure classes.
    pub types: Vec<Ty>,
    /// Lambdas, local functions and the methods of `types`, with their own companions.
    pub methods: Vec<Method>,
    /// The static fields that cache their delegates.
    pub fields: Vec<Field>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MachineKind {
    Iterator,
    Async,
    AsyncIterator,
}

/// The type that holds the body of an iterator or async method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StateMachine {
    pub kind: MachineKind,
    pub ty: Ty,
    pub move_next: Method,
    pub state: Field,
}

/// Whether a type or member has one of the names that C# cannot spell, which Roslyn gives to what it makes.
pub fn is_compiler_made(name: &str) -> bool {
    name.starts_with('<')
}

impl Decompiler<'_> {
    pub fn state_machine(&self, method: Method) -> Option<StateMachine> {
        let (kind, attribute) = method.attributes().into_iter().find_map(|attribute| match attribute.type_name() {
            (COMPILER_SERVICES, "IteratorStateMachineAttribute") => Some((MachineKind::Iterator, attribute)),
            (COMPILER_SERVICES, "AsyncStateMachineAttribute") => Some((MachineKind::Async, attribute)),
            (COMPILER_SERVICES, "AsyncIteratorStateMachineAttribute") => Some((MachineKind::AsyncIterator, attribute)),
            _ => None,
        })?;
        let [AttributeValue::Type(Some(ty))] = attribute.arguments().ok()?.fixed[..] else { return None };
        Some(StateMachine { kind, ty, move_next: ty.method("MoveNext").ok()?, state: ty.field(STATE_FIELD).ok()? })
    }

    /// Definitions, in the order in which they are first needed.
    pub fn companions(&self, method: Method) -> Companions {
        let mut found = Companions { methods: vec![method.definition()], ..Companions::default() };
        let mut next = 0;
        while let Some(&user) = found.methods.get(next) {
            next += 1;
            if let Some(machine) = self.state_machine(user) {
                found.add_type(machine.ty);
            }
            for member in created_or_used(user).unwrap_or_default() {
                match member {
                    Member::Type(ty) if ty.name().starts_with("<>c__DisplayClass") => found.add_type(ty.definition()),
                    Member::Method(used) if is_nested_function(used.name()) => {
                        add(&mut found.methods, used.definition());
                    }
                    Member::Field(field) if matches!(field.owner().name(), "<>c" | "<>O") || is_cache(field) => {
                        add(&mut found.fields, field.definition());
                    }
                    _ => {}
                }
            }
        }
        found.methods.remove(0);
        found
    }
}

impl Companions {
    fn add_type(&mut self, ty: Ty) {
        add(&mut self.types, ty);
        ty.methods().iter().for_each(|&method| add(&mut self.methods, method));
    }
}

fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

/// `<Main>b__0_1` is a lambda, and `<Main>g__Name|0_1` a local function.
fn is_nested_function(name: &str) -> bool {
    is_compiler_made(name) && (name.contains(">b__") || name.contains(">g__"))
}

fn is_cache(field: Field) -> bool {
    field.is_static() && field.name().starts_with("<>9")
}

/// The members that a method names, the types that it creates, and the structs among its locals.
fn created_or_used(method: Method) -> Option<Vec<Member>> {
    let (assembly, context) = (method.assembly(), method.context());
    let body = method.body().ok()??;
    let locals = assembly.resolve_locals(body.locals_token, context).unwrap_or_default();
    let mut members: Vec<_> =
        locals.iter().filter(|local| local.ty.is_value_type()).map(|local| Member::Type(local.ty)).collect();
    for instruction in il::decode(body.code).ok()? {
        let Operand::Token(token) = instruction.operand else { continue };
        if matches!(instruction.opcode.operand_kind(), OperandKind::Method | OperandKind::Field) {
            members.extend(assembly.resolve_token(token, context).ok().map(|member| match member {
                Member::Method(constructor) if instruction.opcode == Opcode::Newobj => {
                    Member::Type(constructor.owner())
                }
                other => other,
            }));
        }
    }
    Some(members)
}
