//! The C++ types by which a debugger shows C# variables. They have the layouts of the types that the code uses, but
//! keep what that has no need for: the classes of references, inherited fields, enums and signs.

use crate::declarations::Declarations;
use crate::names::Symbol;
use crate::text::Scope;
use kiln_abi::object_layout::HEADER_SIZE;
use kiln_ir::Type;
use kiln_types::{Field, Primitive, Ty, TyKind};
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

/// How many references a debugger can follow from a variable. Types can lead on without end.
const DEEPEST: u32 = 5;
/// Longer gaps are shown as bytes.
const LONGEST_PADDING: u32 = 32;

#[derive(Default)]
pub struct ShownTypes {
    pub text: String,
    declared: FxHashSet<Symbol>,
    defined: FxHashSet<Ty>,
    /// The classes that pointers lead to, each with how many lead there.
    pending: VecDeque<(Ty, u32)>,
}

/// The type of a variable that is declared as `ty` in C#, and held as `storage`.
pub fn variable_type(declarations: &mut Declarations, ty: Ty, storage: Type) -> String {
    let name = spell(declarations, ty, storage, 0);
    while let Some((class, depth)) = declarations.shown.pending.pop_front() {
        define(declarations, class, Type::Ref, depth);
    }
    name
}

/// `total` for `<total>5__2` and `<total>k__BackingField`, and `state` for `<>1__state`.
pub fn source_name(field: Field) -> &'static str {
    match field.name().strip_prefix('<').and_then(|name| name.split_once('>')) {
        Some(("", rest)) => rest.split_once("__").map_or(rest, |(_, name)| name),
        Some((name, _)) => name,
        None => field.name(),
    }
}

fn spell(declarations: &mut Declarations, ty: Ty, storage: Type, depth: u32) -> String {
    let is_widened = storage == Type::I32;
    match (storage, ty.primitive(), ty.kind()) {
        (Type::Ref, ..) => {
            let is_opaque = ty.is_interface() || ty == ty.universe().known.object;
            if is_opaque || depth >= DEEPEST && ty != ty.universe().known.string {
                return declarations.ty(storage);
            }
            declarations.shown.pending.push_back((ty, depth + 1));
            declare(declarations, ty, storage, |name| format!("struct {name};")) + "*"
        }
        // A struct may point to its own type, whose fields are then still being spelled.
        (Type::Addr | Type::I64, _, TyKind::ByRef(target) | TyKind::Pointer(target)) => match Type::of(target) {
            Ok(storage @ Type::Struct(_)) if depth > 0 => {
                declare(declarations, target, storage, |name| format!("struct {name};")) + "*"
            }
            Ok(storage) => spell(declarations, target, storage, depth) + "*",
            Err(_) => declarations.ty(storage),
        },
        (Type::Struct(_), ..) => define(declarations, ty, storage, depth),
        _ if ty.is_enum() => enumeration(declarations, ty, storage, &ty.enum_members().unwrap_or_default()),
        (_, Some(Primitive::Bool), _) if is_widened => {
            enumeration(declarations, ty, storage, &[("False", 0), ("True", 1)])
        }
        (_, Some(Primitive::Bool), _) => "bool".into(),
        (_, Some(Primitive::Char), _) => if is_widened { "char32_t" } else { "char16_t" }.into(),
        (_, Some(Primitive::U32 | Primitive::U64 | Primitive::UIntPtr), _) => format!("u{}", declarations.ty(storage)),
        _ => declarations.ty(storage),
    }
}

fn declare(declarations: &mut Declarations, ty: Ty, storage: Type, declaration: impl FnOnce(&str) -> String) -> String {
    let name = declarations.context.names.of(Symbol::Shown(ty, storage));
    if declarations.shown.declared.insert(Symbol::Shown(ty, storage)) {
        line!(declarations.shown.text, "{}", declaration(&name));
    }
    name.to_string()
}

fn enumeration(declarations: &mut Declarations, ty: Ty, storage: Type, members: &[(&str, u64)]) -> String {
    let base = declarations.ty(storage);
    let exact = Type::of(ty).map_or_else(|_| base.clone(), |exact| declarations.ty(exact));
    if !storage.widened().is_integer() {
        return base;
    }
    declare(declarations, ty, storage, |name| {
        let mut scope = Scope::default();
        let member = |&(name, bits): &(&str, u64)| format!("{} = ({exact}){bits}U", scope.declare(name));
        format!("enum class {name} : {base} {{ {} }};", members.iter().map(member).collect::<Vec<_>>().join(", "))
    })
}

/// A class whose layout cannot be loaded stays incomplete.
fn define(declarations: &mut Declarations, ty: Ty, storage: Type, depth: u32) -> String {
    let name = declare(declarations, ty, storage, |name| format!("struct {name};"));
    if declarations.shown.defined.insert(ty)
        && let Some(members) = members(declarations, ty, depth)
    {
        let header = if storage == Type::Ref { "kiln::Descriptor* kiln_type; " } else { "" };
        line!(declarations.shown.text, "struct SHOWN({}) {name} {{ {header}{members}}};", alignment(storage));
    }
    name
}

fn alignment(storage: Type) -> u32 {
    if storage == Type::Ref { HEADER_SIZE } else { crate::structs::alignment_of(storage) }
}

fn members(declarations: &mut Declarations, ty: Ty, depth: u32) -> Option<String> {
    match ty.kind() {
        TyKind::Array(element) => {
            let element = spell(declarations, element, Type::of(element).ok()?, depth);
            return Some(format!("int32_t length; int32_t : 32; {element} items[0]; "));
        }
        TyKind::MultiArray(..) => return Some("int32_t length; ".into()),
        _ if ty == ty.universe().known.string => return Some("int32_t length; char16_t text[0]; ".into()),
        _ => {}
    }
    // What the library's own classes refer to is seldom looked at, unlike the items of its collections.
    let is_plumbing = ty.arguments().is_empty() && !declarations.context.importer.origin(ty.assembly()).is_user();
    let depth = if is_plumbing { DEEPEST } else { depth.max(1) };
    let (layout, mut scope, mut text) = (ty.layout().ok()?, Scope::default(), String::new());
    let mut end = if ty.is_value_type() { 0 } else { HEADER_SIZE };
    for &(field, offset) in &layout.fields {
        // Of fields that overlap, the first is shown.
        if offset >= end {
            let storage = Type::of_field(field);
            let shown = field.ty().map_or("Object*".into(), |ty| spell(declarations, ty, storage, depth));
            let count = if layout.repeat > 1 { format!("[{}]", layout.repeat) } else { String::new() };
            text += &format!("{}{shown} {}{count}; ", padding(end, offset), scope.declare(source_name(field)));
            end = offset + storage.size() * layout.repeat;
        }
    }
    Some(text + &padding(end, if ty.is_value_type() { layout.size } else { end }))
}

/// A debugger does not show a bit field without a name.
fn padding(from: u32, to: u32) -> String {
    match to.saturating_sub(from) {
        size @ ..=LONGEST_PADDING => "uint8_t : 8; ".repeat(size as usize),
        size => format!("uint8_t kiln_bytes_{from}[{size}]; "),
    }
}
