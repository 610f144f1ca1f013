//! String literals and static objects.

use super::{code_address, define_table};
use crate::declarations::Declarations;
use crate::text::{comment, utf16_literal};
use kiln_ir::{Constant, Image, Table};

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
    for &object in &program.objects {
        let (name, words) = (declarations.object(object), words(declarations, object.contents()));
        line!(out, "// {}\nuintptr_t {name}[{}] = {{{}}};", comment(object), words.len(), words.join(", "));
    }
    out + &define_table(declarations, Table::Literals, "void*", |declarations| {
        program.literals.iter().map(|&text| format!("&{}", declarations.literal(text))).collect()
    })
}

fn words(declarations: &mut Declarations, image: &Image) -> Vec<String> {
    let number = |bytes: &[u8]| match bytes.iter().rev().fold(0, |word: u64, &byte| word << 8 | u64::from(byte)) {
        small @ 0..=9 => small.to_string(),
        word => format!("{word:#x}"),
    };
    let mut words: Vec<String> = image.bytes.chunks(8).map(number).collect();
    for &(offset, address) in &image.addresses {
        words[offset as usize / 8] = format!("(uintptr_t){}", pointer_to(declarations, address));
    }
    words
}

fn pointer_to(declarations: &mut Declarations, address: Constant) -> String {
    match address {
        Constant::String(text) => format!("&{}", declarations.literal(text)),
        Constant::Descriptor(ty) => format!("&{}", declarations.descriptor(ty)),
        Constant::Object(object) => declarations.object(object).to_string(),
        Constant::Function(id) => code_address(declarations, id),
        other => unreachable!("static data cannot refer to {other:?}"),
    }
}
