//! Static fields, and the list of the references in them.

use crate::Context;
use crate::declarations::Declarations;
use crate::text::bytes_literal;
use kiln_ir::Type;
use kiln_simplify::Profile;
use kiln_types::Field;

fn initial_data(field: Field) -> Option<&'static [u8]> {
    field.initial_data().ok().flatten()
}

pub fn static_declarator(declarations: &mut Declarations, field: Field, name: &str) -> String {
    match initial_data(field) {
        // The string literal that fills it ends with a zero.
        Some(data) => format!("uint8_t {name}[{}]", data.len() + 1),
        None => format!("{} {name}", declarations.ty(Type::of_field(field))),
    }
}

/// Each static reference, as a field and an offset into it.
pub fn roots(context: &Context) -> impl Iterator<Item = (Field, u32)> {
    let shared = context.program.statics.iter().filter(|field| !field.is_thread_static());
    shared.flat_map(|&field| Type::of_field(field).reference_offsets().iter().map(move |&offset| (field, offset)))
}

pub fn print(declarations: &mut Declarations) -> String {
    let (context, mut out) = (declarations.context, String::new());
    for &field in &context.program.statics {
        if !field.is_thread_static() {
            let name = declarations.static_field(field);
            let declarator = static_declarator(declarations, field, &name);
            match initial_data(field) {
                // Other units assume this alignment of any array of 16 bytes or more, as the x86-64 ABI lets them.
                Some(data) => line!(out, "alignas(16) {declarator} = {};", bytes_literal(data)),
                None => line!(out, "{declarator};"),
            }
        } else if context.profile == Profile::Dev {
            let offset = context.numbering.thread_static_offsets[&field];
            line!(out, "const uint32_t {} = {offset};", declarations.thread_static_offset(field));
        }
    }
    line!(out, "\nObject** kiln_static_roots[] = {{");
    for (field, offset) in roots(context) {
        line!(out, "    (Object**)((Addr)&{} + {offset}),", declarations.static_field(field));
    }
    out + "    nullptr,\n};\n"
}
