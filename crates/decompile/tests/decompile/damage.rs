//! A damaged assembly gives errors in its listings, never a panic.

use anyhow::Result;
use kiln_decompile::{Decompiler, Listing, Names, Subject};
use libtest_mimic::Trial;

use crate::fixtures::{Build, UNIVERSE, compile, fixture, load};

pub fn trials() -> Vec<Trial> {
    let mut trials = crate::trials![invalid_il_is_reported_in_its_place];
    trials.push(crate::trial("some_changed_bytes", || change_bytes(397)));
    trials.push(crate::trial("many_changed_bytes", || change_bytes(13)).with_ignored_flag(true));
    trials
}

/// `None` if it does not even load.
fn listings(bytes: Vec<u8>) -> Option<[Listing; 2]> {
    UNIVERSE.load_apart(kiln_metadata::File::Whole(bytes.leak())).ok().map(|assembly| {
        let decompiler = Decompiler::new(assembly, None);
        for &method in assembly.types().iter().flat_map(|ty| ty.methods()) {
            decompiler.state_diagram(method);
        }
        [decompiler.il(Subject::Assembly), decompiler.csharp(Subject::Assembly, Names::Legal)]
    })
}

fn invalid_il_is_reported_in_its_place() -> Result<()> {
    const POP: u8 = 0x26;
    let path = compile(&fixture("Views"), Build::Release)?;
    let code = load(&path)?.0.find_type("Program")?.method("Total")?.body()?.unwrap().code;
    let mut bytes = std::fs::read(path)?;
    let start = bytes.windows(code.len()).position(|window| window == code).unwrap();
    bytes[start] = POP;

    let [il, csharp] = listings(bytes).unwrap();
    assert!(il.errors.is_empty() && il.to_string().contains("IL_0000: pop"));
    assert_eq!(
        csharp.errors,
        ["Program.Total(System.Int32[], System.Int32): invalid IL at IL_0000: the stack is empty"]
    );
    assert!(csharp.to_string().contains("static int Tangled("));
    Ok(())
}

/// Changes one in `stride` of the bytes, each in a copy of its own.
fn change_bytes(stride: usize) -> Result<()> {
    let mut reported = 0;
    for name in ["Views", "Structured"] {
        let original = std::fs::read(compile(&fixture(name), Build::Release)?)?;
        for position in (0..original.len()).step_by(stride) {
            let mut bytes = original.clone();
            bytes[position] ^= 1 << (position % 7);
            reported += listings(bytes).iter().flatten().filter(|listing| !listing.errors.is_empty()).count();
        }
    }
    assert!(reported > 0);
    Ok(())
}
