//! The text form, the verifier and the folding builder, on hand-written functions.

use kiln_ir::*;

const COUNT_DOWN: &str = r#"function i64 keeps_frame
  slot s0 vector u8 16 1
b0(v0: i32, v1: ref):
  store unaligned vector u8 16(s0, zero vector u8 16)
  jump b1(v0, -1L)
b1(v2: i32, v3: i64):
  v4: i32 = ugt(v2, 0)
  branch(v4) b2 b3
b2:
  v5: i32 = sub(v2, 1)
  v6: i64 = call_indirect(v3, "a\0022\d800", f64 0x3ff0000000000000, thread_id)
  guard b1(v5, v6) b4
b4:
  v7: ref = thread_builtin writes "take_exception"
  unwind
b3:
  check ThrowOverflow(v2)
  return(v3)
"#;

fn read(text: &str) -> Function {
    parse(text, &Symbols::default()).unwrap()
}

#[test]
fn printing_gives_back_what_was_parsed() {
    let function = read(COUNT_DOWN);
    assert_eq!(verify(&function), Ok(()));
    assert_eq!(function.to_string(), COUNT_DOWN);
}

#[test]
fn the_parser_names_the_line_and_the_cause() {
    for (from, to, expected) in [
        ("ugt", "bigger", "line 7: unknown instruction `bigger`"),
        ("v3: i64", "v3: i65", "line 6: unknown type `i65`"),
        ("(v2, 1)", "(v2, 1", "line 10: expected `)`"),
        ("check ThrowOverflow(v2)", "initialize \"Unknown\"", "line 17: unknown name \"Unknown\""),
        ("\\0022", "\\22", "line 11: an escape has four digits"),
    ] {
        let error = parse(&COUNT_DOWN.replace(from, to), &Symbols::default()).unwrap_err();
        assert_eq!(error.to_string(), expected);
    }
}

#[test]
fn the_verifier_finds_each_kind_of_fault() {
    for (from, to, expected) in [
        ("return(v3)", "return(v6)", "b3, terminator: an operand is not defined on every path"),
        ("sub(v2, 1)", "sub(v5, 1)", "b2, instruction 1: an operand is not defined on every path"),
        ("sub(v2, 1)", "sub(v2, 1L)", "b2, instruction 1: the types do not suit the instruction"),
        ("return(v3)", "return(v2)", "b3, terminator: the operand or the number of edges is wrong"),
        ("b1(v0, -1L)", "b1(v0)", "b0, terminator: the arguments of an edge do not match the parameters of its target"),
        ("b2 b3", "b2 b0(v0, v1)", "b1, terminator: an edge leads to the entry block"),
        ("call_indirect", "builtin pure \"f\"", "b2, terminator: the instruction before a guard cannot throw"),
        ("v6) b4", "v6) b1(v5, v6)", "b2, terminator: a result is used after its instruction threw"),
        ("  unwind", "  return(v6)", "b4, terminator: an operand is not defined on every path"),
    ] {
        assert_eq!(verify(&read(&COUNT_DOWN.replace(from, to))).unwrap_err().to_string(), expected);
    }
}

#[test]
fn constants_fold_with_the_meaning_that_they_have_in_il() {
    let mut out = Builder::new(&[], Type::Void);
    for (op, x, y, expected) in [
        (Op::Binary(Binary::Add), i32::MAX, 1, i32::MIN),
        (Op::Binary(Binary::ShiftLeft), 1, 33, 2),
        (Op::Binary(Binary::ShiftRightUnsigned), -8, 1, 0x7FFF_FFFC),
        (Op::Binary(Binary::DivideUnsigned), -1, 2, i32::MAX),
        (Op::Binary(Binary::Remainder), -7, 2, -1),
        (Op::Compare(Condition::LessUn), -1, 1, 0),
        (Op::Overflows(Overflow::Multiply), 65536, 32768, 1),
        (Op::Overflows(Overflow::MultiplyUnsigned), 65536, 32768, 0),
    ] {
        let operands = [out.i32(x), out.i32(y)];
        let result = out.emit(op, Type::I32, &operands);
        assert_eq!(out.function.constant(result), Some(Constant::I32(expected)), "{op:?}");
    }
}

#[test]
fn a_test_of_floats_is_not_inverted_as_if_they_were_ordered() {
    let mut out = Builder::new(&[Type::F64, Type::F64], Type::Void);
    let [x, y] = out.parameters()[..] else { panic!("there are two parameters") };
    let is_less = out.compare(Condition::Less, x, y);
    out.assume(is_less, false);
    let (at_least, at_least_or_unordered) =
        (out.compare(Condition::GreaterEqual, x, y), out.compare(Condition::GreaterEqualUn, x, y));
    assert_eq!((out.known_integer(at_least), out.known_integer(at_least_or_unordered)), (None, Some(1)));
}
