//! The passes that need no class library, on hand-written functions.

use kiln_ir::{Function, Symbols, parse, verify};
use kiln_simplify::{promote_slots, remove_dead_code, thread_jumps};

fn after(pass: fn(&mut Function) -> bool, text: &str) -> String {
    let mut function = parse(text, &Symbols::default()).unwrap();
    pass(&mut function);
    remove_dead_code(&mut function);
    verify(&function).unwrap();
    function.to_string()
}

const COUNTER: &str = "function i32
  slot s0 u8 1
b0(v0: i32):
  store plain u8(s0, v0)
  jump b1
b1:
  v1: i32 = load plain u8(s0)
  v2: i32 = add(v1, 1)
  store plain u8(s0, v2)
  branch(v1) b1 b2
b2:
  v3: i32 = load plain i8(s0)
  return(v3)
";

#[test]
fn a_promoted_slot_still_cuts_and_extends_narrow_integers() {
    let promoted = after(promote_slots, COUNTER);
    assert!(!promoted.contains("load") && !promoted.contains("store"), "{promoted}");
    assert_eq!((promoted.matches("to_u8").count(), promoted.matches("to_i8").count()), (2, 1), "{promoted}");
}

#[test]
fn a_slot_stays_when_its_address_is_handed_on_or_it_is_read_as_something_else() {
    for changed in [
        COUNTER.replace("  jump b1", "  builtin writes \"f\"(s0)\n  jump b1"),
        COUNTER.replace("plain i8", "plain i16"),
        COUNTER.replace("plain i8", "volatile i8"),
    ] {
        assert_eq!(after(promote_slots, &changed).matches("load").count(), 2, "{changed}");
    }
}

const TWO_ENTRIES: &str = "function i32
b0(v0: i32, v1: i32):
  branch(v1) b1(v0) b2(v0)
b1(v2: i32):
  branch(v1) b2(v2) b3(v2)
b2(v3: i32):
  jump b1(v3)
b3(v4: i32):
  return(v4)
";

#[test]
fn parameters_that_pass_one_value_around_a_cycle_are_that_value() {
    assert!(after(remove_dead_code, TWO_ENTRIES).contains("return(v0)"));
    assert!(after(remove_dead_code, &TWO_ENTRIES.replace("b2(v0)", "b2(v1)")).contains("return(v2)"));
}

const FLAG: &str = "function i32
b0(v0: i32, v1: i32):
  branch(v0) b1(0) b1(v1)
b1(v2: i32):
  branch(v2) b2 b3
b2:
  return(10)
b3:
  return(20)
";

#[test]
fn an_edge_skips_a_test_that_it_settles() {
    assert!(after(thread_jumps, FLAG).contains("branch(v0) b3 b1\n"));
    assert!(after(thread_jumps, &FLAG.replace("b1(0)", "b1(v0)")).contains("branch(v0) b1(v0) b1(v1)"));
}

#[test]
fn a_flag_that_is_used_later_follows_the_edge_that_skips_its_test() {
    let threaded = after(thread_jumps, &FLAG.replace("return(20)", "return(v2)"));
    assert!(threaded.contains("jump b3(0)") && threaded.contains("branch(v1) b2 b3(v1)"), "{threaded}");
}
