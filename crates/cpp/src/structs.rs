//! C++ structs with exactly the layouts that the type system chose.

use crate::declarations::Declarations;
use crate::names::Symbol;
use crate::text::{Scope, comment};
use kiln_ir::{Type, has_explicit_layout, layout_of};
use kiln_types::{Field, Ty};

/// A field that the struct for its declaring type has as a member.
#[derive(Clone)]
pub struct Member {
    pub field: Field,
    pub name: String,
    offset: u32,
    storage: Type,
}

/// A class's struct has only the fields that the class itself declares; all before them is opaque.
pub fn members_of(ty: Ty) -> Vec<Member> {
    let mut scope = Scope::default();
    let own = layout_of(ty).fields.iter().filter(|(field, _)| field.owner() == ty);
    own.map(|&(field, offset)| Member {
        field,
        name: scope.declare(field.name()),
        offset,
        storage: Type::of_field(field),
    })
    .collect()
}

/// The heap aligns objects to 8 bytes, so C++ must not assume more.
pub fn alignment_of(storage: Type) -> u32 {
    match storage {
        Type::Struct(ty) => {
            let layout = layout_of(ty);
            layout.alignment.min(8).min(1 << layout.size.trailing_zeros())
        }
        Type::Vector(..) => 1,
        scalar => scalar.size(),
    }
}

pub fn define(declarations: &mut Declarations, ty: Ty, members: &[Member]) -> String {
    let (layout, name) = (layout_of(ty), declarations.context.names.of(Symbol::Struct(ty)));
    let alignment = if ty.is_value_type() { alignment_of(Type::Struct(ty)) } else { 8 };
    let is_misplaced = |member: &Member| {
        !member.offset.is_multiple_of(alignment_of(member.storage)) || alignment_of(member.storage) > alignment
    };
    let is_packed = layout.overlaps || members.iter().any(is_misplaced);
    // C++ need not copy padding, so bytes that may hold data are members.
    let keeps_gaps = is_packed || has_explicit_layout(ty);
    let (mut body, mut end) = (String::new(), 0u32);
    let gap = |from: u32, to: u32| {
        if from < to { format!("uint8_t kiln_bytes_{from}[{}]; ", to - from) } else { String::new() }
    };
    for (number, Member { name, offset, storage, .. }) in members.iter().enumerate() {
        let declaration = format!("{} {name};", declarations.ty(*storage));
        if layout.overlaps {
            line!(
                body,
                "        struct {{ {}{declaration} }};",
                gap(0, *offset).replace("bytes_0", &format!("before_{number}"))
            );
        } else {
            let natural = if keeps_gaps { end } else { end.next_multiple_of(alignment_of(*storage)) };
            line!(body, "    {}{declaration}", if natural == *offset { String::new() } else { gap(end, *offset) });
        }
        end = end.max(offset + storage.size());
    }
    if layout.overlaps {
        body = format!("    union {{\n        {}\n{body}    }};\n", gap(0, layout.size));
    } else if let ([element], 2..) = (members, layout.repeat) {
        line!(body, "    {} kiln_rest[{}];", declarations.ty(element.storage), layout.repeat - 1);
    } else if ty.is_value_type()
        && (members.is_empty() || Type::Struct(ty).plain_fields().is_none() || layout.alignment > alignment)
        && end < layout.size
    {
        line!(body, "    {}", gap(end, layout.size));
    }
    let mut text = format!("// {}\nstruct alignas({alignment}) {name} {{\n{body}}};\n", comment(ty));
    if is_packed {
        text = format!("#pragma pack(push, 1)\n{text}#pragma pack(pop)\n");
    }
    if ty.is_value_type() {
        line!(text, "static_assert(sizeof({name}) == {});", layout.size);
    }
    text
}
