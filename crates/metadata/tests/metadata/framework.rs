//! Everything in the installed class library decodes.

use std::fs;

use anyhow::Context;
use kiln_metadata::il::{self, Opcode, Operand, OperandKind};
use kiln_metadata::rows::*;
use kiln_metadata::{Image, Result, Token, signature, translate_signature};
use kiln_toolchain::files_in;

use crate::fixtures::DOTNET;

#[test]
fn every_body_decodes_with_all_that_it_refers_to() -> anyhow::Result<()> {
    let mut bodies = 0;
    for path in files_in(&DOTNET.framework_dir, "dll")? {
        let bytes = fs::read(&path)?;
        let image = Image::parse(&bytes).with_context(|| path.display().to_string())?;
        assert_eq!(image.assembly()?.name, path.file_stem().unwrap());
        bodies += decode_bodies(&image).with_context(|| path.display().to_string())?;
    }
    assert!(bodies > 100_000, "only {bodies} bodies");
    Ok(())
}

#[test]
fn signatures_are_written_as_they_are_read() -> anyhow::Result<()> {
    let bytes = fs::read(DOTNET.framework_assembly("System.Private.CoreLib"))?;
    let image = Image::parse(&bytes)?;
    let methods = image.rows::<MethodDef>().map(|row| row.map(|(_, row)| row.signature));
    let fields = image.rows::<Field>().map(|row| row.map(|(_, row)| row.signature));
    // `int32[-3...2, -9000...]`, which C# cannot declare.
    let bounded: &[u8] = &[0x06, 0x14, 0x08, 2, 1, 6, 2, 0x7B, 0xDF, 0xFF, 0xB9, 0xB1];
    for blob in methods.chain(fields).chain([Ok(bounded)]) {
        let blob = blob?;
        assert_eq!(translate_signature(blob, |error| error, Ok)?, blob);
    }
    Ok(())
}

/// Returns how many there are.
pub fn decode_bodies(image: &Image) -> Result<usize> {
    let mut count = 0;
    for method in image.tokens(Table::MethodDef) {
        let Some(body) = image.body(method)? else { continue };
        if body.locals_token != 0 {
            signature::locals(image.get::<StandAloneSig>(Token(body.locals_token))?.signature)?;
        }
        for instruction in il::decode(body.code)? {
            if let Operand::Token(token) = instruction.operand {
                decode_operand(image, instruction.opcode, Token(token))?;
            }
        }
        count += 1;
    }
    Ok(count)
}

fn decode_operand(image: &Image, opcode: Opcode, token: Token) -> Result<()> {
    match opcode.operand_kind() {
        OperandKind::String => image.user_string(token).map(drop),
        OperandKind::Signature => signature::method(image.get::<StandAloneSig>(token)?.signature).map(drop),
        _ => decode_member(image, token),
    }
}

fn decode_member(image: &Image, token: Token) -> Result<()> {
    match token.table() {
        Some(Table::TypeDef) => image.get::<TypeDef>(token).map(drop),
        Some(Table::TypeRef) => image.get::<TypeRef>(token).map(drop),
        Some(Table::TypeSpec) => signature::type_spec(image.get::<TypeSpec>(token)?.signature).map(drop),
        Some(Table::Field) => signature::field(image.get::<Field>(token)?.signature).map(drop),
        Some(Table::MethodDef) => signature::method(image.get::<MethodDef>(token)?.signature).map(drop),
        Some(Table::MethodSpec) => signature::instantiation(image.get::<MethodSpec>(token)?.instantiation).map(drop),
        _ => match image.get::<MemberRef>(token)?.signature {
            blob if signature::is_field(blob) => signature::field(blob).map(drop),
            blob => signature::method(blob).map(drop),
        },
    }
}
