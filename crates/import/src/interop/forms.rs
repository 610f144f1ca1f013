//! `Kiln.NativeForms`: what the overlay asks about the native form of a type.

use super::structures::{Structure, has_layout};
use super::{Marshalled, Problem, overlay_type};
use crate::emit::{Emitter, Typed};
use crate::failure::{Result, invalid};
use crate::result_type;
use kiln_ir::builtins::COPY_BYTES;
use kiln_ir::{Condition, Constant, FunctionId, Role, StaticObject, Type, Value};
use kiln_metadata::{Table, rows};
use kiln_types::{Assembly, Context, Method, Ty};
use rustc_hash::FxHashSet;

/// The types that a program can name without a reference to them.
const PRIMITIVES: [&str; 14] = [
    "Boolean", "Char", "SByte", "Byte", "Int16", "UInt16", "Int32", "UInt32", "Int64", "UInt64", "IntPtr", "UIntPtr",
    "Single", "Double",
];

pub(crate) fn expand(out: &mut Emitter, method: Method, values: &[Value]) -> Result<Value> {
    let result = result_type(method)?;
    let &[ty] = method.arguments() else { return find_marshaller(out, values[0]) };
    Ok(match method.name() {
        "HasLayout" => out.bool(has_layout(ty)),
        "New" => match ty.default_constructor().filter(|_| !ty.is_abstract()) {
            Some(constructor) => out.new_object(constructor, &[])?.value,
            None if ty.is_value_type() => out.zero(result),
            None => {
                let message = format!(
                    "Cannot dynamically create an instance of type '{ty}'. Reason: No parameterless constructor defined."
                );
                out.throw_problem(Problem::Throws("ThrowMissingMethod", message), result)?
            }
        },
        "Entry" | "Invoker" if !ty.is_delegate() => out.i64(0),
        "Entry" => {
            out.constant(Constant::Function(FunctionId { method: ty.method("Invoke")?, role: Role::NativeEntry }))
        }
        "Invoker" => {
            out.constant(Constant::Function(FunctionId { method: ty.method("Invoke")?, role: Role::ForType(ty) }))
        }
        "GetInstance" => out.call(ty.method("GetInstance")?, &[values[0].into()])?,
        name @ ("Size" | "OffsetOf") => match structure(ty) {
            Ok(structure) if name == "Size" => out.i32(structure.shape.size as i32),
            Ok(structure) => offset_of(out, ty, &structure, values[0])?,
            Err(problem @ Problem::Failure(_)) => out.throw_problem(problem, result)?,
            Err(_) => out.throw_problem(no_layout(ty), result)?,
        },
        name => match structure(ty) {
            Ok(structure) => convert_fields(out, name, ty, &structure, values).map(|()| out.void())?,
            Err(problem) => out.throw_problem(problem, result)?,
        },
    })
}

/// What `Marshal.SizeOf` gives, unless it throws.
pub(crate) fn constant_size(ty: Ty) -> Option<u32> {
    structure(ty).ok().filter(|_| ty.arguments().is_empty()).map(|structure| structure.shape.size)
}

fn structure(ty: Ty) -> Marshalled<Structure> {
    if has_layout(ty) { Structure::of(ty, 0) } else { Err(no_layout(ty)) }
}

fn no_layout(ty: Ty) -> Problem {
    let message = format!(
        "Type '{ty}' cannot be marshaled as an unmanaged structure; no meaningful size or offset can be computed."
    );
    Problem::Throws("ThrowArgument", message)
}

fn offset_of(out: &mut Emitter, ty: Ty, structure: &Structure, name: Value) -> Result<Value> {
    let equals = ty.universe().known.string.method("op_Equality")?;
    let visible = structure.members.iter().rev().map(|member| (member.field.name(), member.offset as i32));
    let cases = visible.map(|(name, offset)| (Constant::string(name), Constant::I32(offset)));
    choose_first(out, cases, Constant::I32(-1), |out, key| out.call(equals, &[name.into(), key.into()]))
}

fn convert_fields(out: &mut Emitter, name: &str, ty: Ty, structure: &Structure, values: &[Value]) -> Result<()> {
    let (owner, native) = match *values {
        [native] => (out.zero(Type::Addr), native),
        [value, native, ..] if ty.is_value_type() => (value, native),
        [variable, native, ..] => (out.load(Type::Ref, variable), native),
        [] => return invalid(format!("{name} takes an address")),
    };
    let native = out.bitcast(Type::Addr, native);
    if structure.is_blittable && name != "FreeFields" {
        // This takes in the bytes that no field names, such as the rest of a fixed buffer.
        let managed = if ty.is_value_type() { owner } else { out.first_field(ty, owner)? };
        let size = out.i64(structure.shape.size.into());
        let operands = if name == "FieldsToNative" { [native, managed, size] } else { [managed, native, size] };
        out.builtin(COPY_BYTES, Type::Void, &operands);
        return Ok(());
    }
    for member in &structure.members {
        let (offset, count) = (out.i64(member.offset.into()), out.i32(member.conversion.count as i32));
        let native = out.index(Type::U8, native, offset);
        if name == "FreeFields" {
            member.conversion.free(out, native, count)?;
            continue;
        }
        let managed = out.instance_field_address(owner, member.field)?;
        match values.get(2) {
            Some(&held) => member.conversion.write(out, [managed, native, count, held])?,
            None => member.conversion.read(out, managed, native, count)?,
        }
    }
    Ok(())
}

/// Reachability drops the test for each type that has no `Type` object.
fn find_marshaller(out: &mut Emitter, type_object: Value) -> Result<Value> {
    let universe = out.importer.universe;
    let mut types = PRIMITIVES
        .iter()
        .map(|name| universe.core_type(&format!("System.{name}")))
        .collect::<kiln_types::Result<Vec<_>>>()?;
    for assembly in user_assemblies(out) {
        let references = assembly.metadata().tokens(Table::TypeRef);
        types.extend(
            references.flat_map(|token| assembly.resolve_type(token.0, Context::EMPTY)).chain(assembly.types()),
        );
    }
    let is_nameable = |ty: Ty| !ty.is_open() && !ty.is_void() && !ty.is_byref_like() && !ty.name().contains(['<', '=']);
    let (mut cases, mut seen) = (Vec::new(), FxHashSet::default());
    for ty in types {
        if is_nameable(ty) && (has_layout(ty) || ty.is_delegate()) && ty.layout().is_ok() && seen.insert(ty) {
            let marshaller = StaticObject::shared(overlay_type(universe, "Marshaller", &[ty])?)?;
            cases.push((Constant::Descriptor(ty), Constant::Object(marshaller)));
        }
    }
    let wanted = out.coerce(Typed::from(type_object), Type::Ref)?;
    choose_first(out, cases, Constant::Zero(Type::Ref), |out, key| Ok(out.compare(Condition::Equal, wanted, key)))
}

/// The program's assembly, and those outside the class library that it refers to, directly or not.
fn user_assemblies(out: &Emitter) -> Vec<Assembly> {
    let (importer, mut found, mut next) = (out.importer, vec![out.importer.settings.entry], 0);
    while let Some(&user) = found.get(next) {
        let names = user.metadata().rows::<rows::AssemblyRef>().filter_map(|row| Some(row.ok()?.1.name));
        for assembly in names.filter_map(|name| importer.universe.assembly(name).ok()) {
            if importer.origin(assembly).is_user() && !found.contains(&assembly) {
                found.push(assembly);
            }
        }
        next += 1;
    }
    found
}

/// The value of the first pair whose key passes `test`.
fn choose_first(
    out: &mut Emitter,
    cases: impl IntoIterator<Item = (Constant, Constant)>,
    otherwise: Constant,
    test: impl Fn(&mut Emitter, Value) -> Result<Value>,
) -> Result<Value> {
    let done = out.add_block(&[otherwise.ty()]);
    for (key, value) in cases {
        let (key, value) = (out.constant(key), out.constant(value));
        let (matches, chosen, next) = (test(out, key)?, out.add_block(&[]), out.add_block(&[]));
        out.branch(matches, chosen, next);
        out.enter_merge(chosen);
        out.jump(done, &[value]);
        out.enter_merge(next);
    }
    let otherwise = out.constant(otherwise);
    out.jump(done, &[otherwise]);
    Ok(out.enter_merge(done).first().copied().unwrap_or(otherwise))
}
