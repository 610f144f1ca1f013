//! Prints the declarations of a library's exports, for C11 and C++.

use anyhow::{Context, Result, bail, ensure};
use kiln_import::Export;
use kiln_ir::has_explicit_layout;
use kiln_types::{Primitive, Signature, Ty, TyKind};
use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};

pub(super) const FIRST_LINE: &str = "/* Written by kiln, which replaces it when the library is built again. */";

/// The keywords of C and C++, and the macros that their compilers and this header's includes define.
const RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await \
    co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype default delete do \
    double dynamic_cast else enum errno explicit export extern false float for friend goto if inline int linux long \
    mutable namespace new noexcept not not_eq NULL nullptr operator or or_eq private protected public register \
    reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct switch \
    template this thread_local throw true try typedef typeid typename typeof union unix unsigned using virtual void \
    volatile wchar_t while xor xor_eq";

pub(super) fn is_free_name(name: &str) -> bool {
    let is_standard_type = name.ends_with("_t") && ["int", "uint", "char"].iter().any(|start| name.starts_with(start));
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && !is_standard_type
        && !RESERVED.split(' ').any(|word| word == name)
}

#[derive(Default)]
struct Printer {
    names: HashMap<Ty, String>,
    /// At file scope.
    taken: HashSet<String>,
    macros: HashSet<String>,
    /// Structs that a pointer has named.
    pending: Vec<Ty>,
    defined: HashSet<Ty>,
    typedefs: String,
    definitions: String,
}

pub(super) fn print(exports: &[Export]) -> Result<String> {
    let mut printer =
        Printer { taken: exports.iter().map(|export| export.name.clone()).collect(), ..Printer::default() };
    let mut functions = String::new();
    for Export { name, function } in exports {
        let method = function.method;
        let declaration = printer.function(method.signature()?, name, &method.parameter_names());
        writeln!(functions, "{};", declaration.with_context(|| format!("cannot export {method}"))?)?;
    }
    while let Some(ty) = printer.pending.pop() {
        // One that C cannot describe stays incomplete, which is enough for a pointer.
        printer.define(ty).ok();
    }
    let parts = [printer.typedefs, printer.definitions, functions];
    let body =
        parts.iter().filter(|part| !part.is_empty()).map(|part| part.trim_end()).collect::<Vec<_>>().join("\n\n");
    let mut hasher = DefaultHasher::new();
    body.hash(&mut hasher);
    let guard = format!("KILN_LIBRARY_{:016X}", hasher.finish());
    Ok(format!(
        "{FIRST_LINE}\n#ifndef {guard}\n#define {guard}\n\n#include <stdbool.h>\n#include <stdint.h>\n\n\
         #ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n{body}\n\n#ifdef __cplusplus\n}}\n#endif\n\n#endif\n"
    ))
}

impl Printer {
    fn function(&mut self, signature: &Signature, name: &str, parameter_names: &[&str]) -> Result<String> {
        let result = self.by_value(signature.result)?;
        let types = signature.parameters.iter().map(|&ty| self.by_value(ty)).collect::<Result<Vec<_>>>()?;
        let mut scope = self.taken.clone();
        let parameter = |(position, ty): (usize, String)| match parameter_names.get(position) {
            Some(name) => format!("{ty} {}", fresh_name(name, &mut scope)),
            None => ty,
        };
        let parameters: Vec<String> = types.into_iter().enumerate().map(parameter).collect();
        Ok(format!("{result} {name}({})", if parameters.is_empty() { "void".into() } else { parameters.join(", ") }))
    }

    fn by_value(&mut self, ty: Ty) -> Result<String> {
        let name = self.name(ty)?;
        if is_struct(ty) {
            self.define(ty)?;
        }
        Ok(name)
    }

    fn name(&mut self, ty: Ty) -> Result<String> {
        if let Some(name) = self.names.get(&ty) {
            return Ok(name.clone());
        }
        let name = match (ty.kind(), ty.underlying().primitive()) {
            (TyKind::Pointer(target), _) => return Ok(self.name(target).unwrap_or("void".into()) + "*"),
            (TyKind::FunctionPointer(signature), _) if signature.unmanaged => {
                let parts = signature.parts().into_iter().map(|part| self.name(part)).collect::<Result<Vec<_>>>()?;
                let words: Vec<_> = parts.iter().map(|part| part.replace("_t", "").replace('*', "_ptr")).collect();
                let name = fresh_name(&format!("fn_{}", words.join("_")), &mut self.taken);
                let parameters = if parts.len() == 1 { "void".into() } else { parts[1..].join(", ") };
                writeln!(self.typedefs, "typedef {} (*{name})({parameters});", parts[0])?;
                name
            }
            (TyKind::FunctionPointer(_), _) => "void*".into(),
            (_, Some(primitive)) if ty.is_enum() => self.enumeration(ty, primitive)?,
            (_, Some(primitive)) => spelling(primitive).into(),
            _ if is_struct(ty) => {
                let name = fresh_name(&stem(ty), &mut self.taken);
                writeln!(self.typedefs, "typedef {} {name} {name};", keyword(ty))?;
                self.pending.push(ty);
                name
            }
            _ => bail!("C has no type for {ty}"),
        };
        self.names.insert(ty, name.clone());
        Ok(name)
    }

    /// A C enum would not have the same size, and its constants are only `int`.
    fn enumeration(&mut self, ty: Ty, primitive: Primitive) -> Result<String> {
        let name = fresh_name(&stem(ty), &mut self.taken);
        writeln!(self.typedefs, "typedef {} {name};", spelling(primitive))?;
        let mask = u64::MAX >> (64 - 8 * ty.value_size()?);
        for (member, bits) in ty.enum_members()? {
            let constant = fresh_name(&format!("{name}_{member}"), &mut self.taken);
            writeln!(self.typedefs, "#define {constant} (({name}){:#x})", bits & mask)?;
            self.macros.insert(constant);
        }
        Ok(name)
    }

    /// In C++ a member hides a type of its name, so such a type is spelled in another way.
    fn name_among(&mut self, ty: Ty, members: &[&str]) -> Result<String> {
        if let TyKind::Pointer(target) = ty.kind() {
            return Ok(self.name_among(target, members).unwrap_or("void".into()) + "*");
        }
        let name = self.name(ty)?;
        Ok(match ty.underlying().primitive() {
            _ if !members.contains(&name.as_str()) => name,
            Some(primitive) => spelling(primitive).into(),
            None => format!("{} {name}", keyword(ty)),
        })
    }

    /// Succeeds only if C lays the struct out as .NET does.
    fn define(&mut self, ty: Ty) -> Result<()> {
        if self.defined.contains(&ty) {
            return Ok(());
        }
        let layout = ty.layout()?;
        ensure!(layout.reference_offsets.is_empty() && !layout.has_byrefs, "{ty} holds references");
        ensure!(layout.alignment <= 8, "{ty} is aligned to more than 8 bytes, so pass a pointer to it");
        let (mut members, mut end, mut natural_alignment) = (Vec::new(), 0u32, 1);
        let mut is_natural = true;
        for &(field, offset) in &layout.fields {
            let (element, count) = elements(field.ty()?, layout.repeat)?;
            let alignment = element.value_alignment()?;
            let expected = if is_union(ty) { 0 } else { end.next_multiple_of(alignment.min(layout.alignment)) };
            is_natural &= offset == expected;
            (end, natural_alignment) =
                (end.max(offset + count * element.value_size()?), natural_alignment.max(alignment));
            self.by_value(element)?;
            // A property's field is called `<Name>k__BackingField`.
            members.push((element, field.name().trim_start_matches('<').split('>').next().unwrap_or_default(), count));
        }
        ensure!(
            is_natural && end.next_multiple_of(layout.alignment) == layout.size,
            "{ty} has gaps that C would not leave, so pass a pointer to it"
        );
        let (mut text, mut scope) = (format!("{} {} {{\n", keyword(ty), self.name(ty)?), self.macros.clone());
        let names: Vec<&str> = members.iter().map(|member| member.1).collect();
        for (element, name, count) in members {
            let (member_type, name) = (self.name_among(element, &names)?, fresh_name(name, &mut scope));
            writeln!(
                text,
                "    {member_type} {name}{};",
                if count == 1 { String::new() } else { format!("[{count}]") }
            )?;
        }
        text += "};\n";
        if layout.alignment < natural_alignment {
            text = format!("#pragma pack(push, {})\n{text}#pragma pack(pop)\n", layout.alignment);
        }
        writeln!(self.definitions, "{text}")?;
        self.defined.insert(ty);
        Ok(())
    }
}

/// A field as an array, if it is one of C#'s fixed buffers or is repeated.
fn elements(ty: Ty, repeat: u32) -> Result<(Ty, u32)> {
    let is_buffer = ty.has_attribute("System.Runtime.CompilerServices", "UnsafeValueTypeAttribute");
    let Some(first) = ty.instance_fields().next().filter(|_| is_buffer) else { return Ok((ty, repeat)) };
    Ok((first.ty()?, ty.value_size()? / first.ty()?.value_size()?))
}

fn is_struct(ty: Ty) -> bool {
    ty.kind() == TyKind::Named && ty.is_value_type() && ty.underlying().primitive().is_none()
}

fn is_union(ty: Ty) -> bool {
    has_explicit_layout(ty) && ty.layout().is_ok_and(|layout| layout.overlaps)
}

fn keyword(ty: Ty) -> &'static str {
    if is_union(ty) { "union" } else { "struct" }
}

fn stem(ty: Ty) -> String {
    let own = ty.name().split('`').next().unwrap_or_default().to_owned();
    ty.arguments().iter().fold(own, |name, &argument| format!("{name}_{}", stem(argument)))
}

/// The closest name that C allows and `scope` lacks.
fn fresh_name(wanted: &str, scope: &mut HashSet<String>) -> String {
    let mut name: String =
        wanted.chars().map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' }).collect();
    if name.starts_with(|first: char| first.is_ascii_digit()) {
        name.insert(0, '_');
    }
    while !is_free_name(&name) || !scope.insert(name.clone()) {
        name.push('_');
    }
    name
}

fn spelling(primitive: Primitive) -> &'static str {
    match primitive {
        Primitive::Void => "void",
        Primitive::Bool => "bool",
        Primitive::I8 => "int8_t",
        Primitive::U8 => "uint8_t",
        Primitive::I16 => "int16_t",
        Primitive::Char | Primitive::U16 => "uint16_t",
        Primitive::I32 => "int32_t",
        Primitive::U32 => "uint32_t",
        Primitive::I64 => "int64_t",
        Primitive::U64 => "uint64_t",
        Primitive::F32 => "float",
        Primitive::F64 => "double",
        Primitive::IntPtr => "intptr_t",
        Primitive::UIntPtr => "uintptr_t",
    }
}
