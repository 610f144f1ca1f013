//! Static fields, and the list of the references in them.

use super::objects;
use crate::Context;
use crate::declarations::Declarations;
use crate::names::Symbol;
use crate::text::bytes_literal;
use kiln_ir::{Constant, Type};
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

/// Each static reference, as a variable or an object, and an offset into it.
pub fn roots(context: &Context) -> impl Iterator<Item = (Constant, u32)> {
    let shared = context.program.statics.iter().filter(|field| !field.is_thread_static());
    let in_fields = shared.map(|&field| (Constant::Static(field), Type::of_field(field).reference_offsets().to_vec()));
    let in_objects = context.program.objects.iter().map(|&object| (Constant::Object(object), object.roots()));
    in_fields.chain(in_objects).flat_map(|(holder, offsets)| offsets.into_iter().map(move |offset| (holder, offset)))
}

pub fn print(declarations: &mut Declarations) -> String {
    let (context, mut out) = (declarations.context, String::new());
    for &field in &context.program.statics {
        if let Some(image) = context.program.initial_values.get(&field).filter(|image| image.stored_size() > 0) {
            // Words can spell out any value; the units that use the field declare it with its own type.
            let words = objects::words(declarations, image);
            let name = declarations
                .symbol(Symbol::Static(field), |_, name| format!("extern uintptr_t {name}[{}];", words.len()));
            let alignment = if words.len() > 1 { "alignas(16) " } else { "" };
            line!(out, "{alignment}uintptr_t {name}[{}] = {};", words.len(), objects::initializer(&words));
        } else if !field.is_thread_static() {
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
    for (holder, offset) in roots(context) {
        line!(out, "    (Object**)((Addr){} + {offset}),", objects::pointer_to(declarations, holder));
    }
    out + "    nullptr,\n};\n"
}
