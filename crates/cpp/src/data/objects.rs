//! String literals and static objects.

use super::{code_address, define_table};
use crate::declarations::Declarations;
use crate::text::{comment, utf16_literal};
use kiln_ir::{Constant, Image, Table, Type};

const WORDS_PER_LINE: usize = 6;

pub fn print(declarations: &mut Declarations) -> String {
    let (program, mut out) = (declarations.context.program, String::new());
    let string = declarations.descriptor(declarations.context.importer.universe().known.string);
    for &text in &program.literals {
        let (name, length) = (declarations.literal(text), text.len());
        line!(
            out,
            "alignas(8) kiln::StringLiteral<{length}> {name} = {{&{string}, {length}, {}}};",
            utf16_literal(text)
        );
    }
    let mut assignments = String::new();
    for &object in &program.objects {
        line!(out, "// {}", comment(object));
        let name = declarations.object(object);
        out += &define(declarations, &name, object.contents(), &mut assignments);
    }
    line!(out, "\nvoid kiln_fill_objects() {{\n{assignments}}}");
    out + &define_table(declarations, Table::Literals, "void*", |declarations| {
        program.literals.iter().map(|&text| format!("&{}", declarations.literal(text))).collect()
    })
}

/// Leaves a sparse object to start as zeros, and adds the statements that fill in the rest.
fn define(declarations: &mut Declarations, name: &str, image: &Image, assignments: &mut String) -> String {
    let words = words(declarations, image);
    if !image.is_sparse() {
        return format!("uintptr_t {name}[{}] = {};\n", words.len(), initializer(&words));
    }
    for (index, word) in words.iter().enumerate().filter_map(|(index, word)| Some((index, word.as_ref()?))) {
        line!(assignments, "    {name}[{index}] = {word};");
    }
    format!("uintptr_t {name}[{}];\n", words.len())
}

pub(super) fn initializer(words: &[Option<String>]) -> String {
    let line = |words: &[Option<String>]| {
        words.iter().map(|word| word.as_deref().unwrap_or("0")).collect::<Vec<_>>().join(", ")
    };
    format!("{{{}}}", words.chunks(WORDS_PER_LINE).map(line).collect::<Vec<_>>().join(",\n    "))
}

/// `None` is zero.
pub(super) fn words(declarations: &mut Declarations, image: &Image) -> Vec<Option<String>> {
    let number = |bytes: &[u8]| Constant::decode(Type::I64, bytes)?.integer().filter(|&word| word != 0);
    let mut words: Vec<_> = image.bytes.chunks(8).map(|bytes| number(bytes).map(|word| format!("{word:#x}"))).collect();
    for &(offset, address) in &image.addresses {
        words[offset as usize / 8] = Some(format!("(uintptr_t){}", pointer_to(declarations, address)));
    }
    words
}

pub(super) fn pointer_to(declarations: &mut Declarations, address: Constant) -> String {
    match address {
        Constant::String(text) => format!("&{}", declarations.literal(text)),
        Constant::Descriptor(ty) => format!("&{}", declarations.descriptor(ty)),
        Constant::Object(object) => declarations.object(object).to_string(),
        Constant::Static(field) => format!("&{}", declarations.static_field(field)),
        Constant::Function(id) => code_address(declarations, id),
        other => unreachable!("static data cannot refer to {other:?}"),
    }
}
