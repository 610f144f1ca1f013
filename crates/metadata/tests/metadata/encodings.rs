//! Encodings that compilers seldom produce, and the errors for wrong ones, on bytes written by hand.

use kiln_metadata::il::{self, Instruction, Opcode, Operand};
use kiln_metadata::signature::{self, Convention, ElementType, Type};
use kiln_metadata::{Body, Cause, Clause, ClauseKind, Image, Reader, Result};

fn message<T>(result: Result<T>) -> String {
    result.err().expect("the input is wrong").to_string()
}

/// The examples are those of ECMA-335, II.23.2.
#[test]
fn compressed_integers() {
    let unsigned: [(&[u8], u32); _] = [
        (&[0x7F], 0x7F),
        (&[0x80, 0x80], 0x80),
        (&[0xAE, 0x57], 0x2E57),
        (&[0xC0, 0x00, 0x40, 0x00], 0x4000),
        (&[0xDF, 0xFF, 0xFF, 0xFF], 0x1FFF_FFFF),
    ];
    for (bytes, value) in unsigned {
        assert_eq!(Reader::new(bytes, "a number").compressed(), Ok(value));
    }
    let signed: [(&[u8], i32); _] = [
        (&[0x06], 3),
        (&[0x7B], -3),
        (&[0x01], -64),
        (&[0x80, 0x80], 64),
        (&[0x80, 0x01], -8192),
        (&[0xDF, 0xFF, 0xFF, 0xFE], 268_435_455),
        (&[0xC0, 0x00, 0x00, 0x01], -268_435_456),
    ];
    for (bytes, value) in signed {
        assert_eq!(Reader::new(bytes, "a number").compressed_signed(), Ok(value));
    }
}

#[test]
fn abbreviations_become_general_forms() -> Result<()> {
    let code = [0x03, 0x15, 0x1F, 0xFB, 0x13, 0xC8, 0x2B, 0xF8, 0x45, 1, 0, 0, 0, 0, 0, 0, 0, 0xFE, 0x14, 0x2A];
    let expected = [
        (0, Opcode::Ldarg, Operand::Variable(1)),
        (1, Opcode::LdcI4, Operand::Int(-1)),
        (2, Opcode::LdcI4, Operand::Int(-5)),
        (4, Opcode::Stloc, Operand::Variable(200)),
        (6, Opcode::Br, Operand::Target(0)),
        (8, Opcode::Switch, Operand::Switch(vec![17])),
        (17, Opcode::Tail, Operand::None),
        (19, Opcode::Ret, Operand::None),
    ];
    assert_eq!(
        il::decode(&code)?.into_iter().map(Instruction::canonical).collect::<Vec<_>>(),
        expected.map(|(offset, opcode, operand)| Instruction { offset, opcode, operand })
    );
    Ok(())
}

#[test]
fn wrong_il_is_named_with_its_offset() {
    assert_eq!(message(il::decode(&[0x00, 0x24])), "invalid opcode 0x24 at offset 0x1 of a method's IL");
    let into_an_operand = [0x1F, 0x00, 0x2B, 0xFD];
    assert_eq!(message(il::decode(&into_an_operand)), "invalid branch target 0x1 at offset 0x2 of a method's IL");
    let enormous_switch = [0x45, 0xFF, 0xFF, 0xFF, 0xFF];
    assert_eq!(message(il::decode(&enormous_switch)), "the data ends too early at offset 0x5 of a method's IL");
}

#[test]
fn array_shapes_and_extra_arguments() -> Result<()> {
    let int = Type::Element(ElementType::I32);
    assert_eq!(
        signature::type_spec(&[0x14, 0x08, 3, 1, 5, 2, 0x06, 0x7B])?,
        Type::MultiArray { element: Box::new(int.clone()), rank: 3, sizes: vec![5], lower_bounds: vec![3, -3] }
    );
    let call = signature::method(&[0x05, 2, 0x01, 0x08, 0x41, 0x08])?;
    assert_eq!((call.convention, call.sentinel, call.parameters), (Convention::VarArg, Some(1), vec![int; 2]));
    Ok(())
}

#[test]
fn signatures_cannot_exhaust_the_stack_or_memory() {
    for nesting in [&[0x1D][..], &[0x15], &[0x1F, 0x04], &[0x1B, 0x00, 0x00], &[0x15, 0x12, 0x04, 0x01]] {
        assert_eq!(signature::type_spec(&nesting.repeat(100_000)).unwrap_err().cause, Cause::TooDeep);
    }
    assert_eq!(signature::locals(&[0x07, 0xDF, 0xFF, 0xFF, 0xFF, 0x08]).unwrap_err().cause, Cause::Truncated);
}

#[test]
fn clauses_must_lie_within_the_code() -> Result<()> {
    let body = |handler_length| {
        let header = [0x0B, 0x30, 1, 0, 2, 0, 0, 0, 0, 0, 0, 0];
        let code_and_padding = [0x00, 0xDC, 0, 0];
        let section = [0x01, 16, 0, 0, 4, 0, 0, 0, 1, 1, 0, handler_length, 0, 0, 0, 0];
        Body::parse(&[&header[..], &code_and_padding, &section].concat(), 0).map(|body| body.clauses)
    };
    let fault = Clause { kind: ClauseKind::Fault, try_start: 0, try_end: 1, handler_start: 1, handler_end: 2 };
    assert_eq!(body(1)?, [fault]);
    assert_eq!(message(body(2)), "invalid exception block starting at 0x1 at offset 0x1c of a method body");
    Ok(())
}

#[test]
fn other_files_are_not_assemblies() {
    for bytes in [&b""[..], b"MZ", &b"class Program { }".repeat(10)] {
        assert!(message(Image::parse(bytes)).starts_with("not a .NET assembly: "));
    }
}
