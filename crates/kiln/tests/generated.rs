//! Two small programs from the fuzzer. `cargo xtask fuzz` runs many large ones.

use kiln_fuzz::{Bench, Mode, Program};

const CASES: usize = 20;

fn agrees_with_dotnet(seed: u64, modes: &[Mode]) {
    let bench = Bench::new(env!("CARGO_BIN_EXE_kiln").as_ref()).unwrap();
    let mismatches = bench.compare(&Program::generate(seed, CASES), modes).unwrap();
    assert!(
        mismatches.is_empty(),
        "{mismatches:#?}\nShrink it: cargo xtask fuzz --seed {seed} --programs 1 --cases {CASES}"
    );
}

#[test]
fn with_inline_il() {
    agrees_with_dotnet(1, &[Mode::Interpreted, Mode::Release(None)]);
}

#[test]
fn in_plain_csharp() {
    agrees_with_dotnet(2, &[Mode::Dev, Mode::Release(None)]);
}
