//! Roslyn accepts a publicized CoreLib as its only reference.

use anyhow::Result;
use kiln_metadata::publicize;
use kiln_toolchain::{Assembly, Compilation, Reference};

use crate::fixtures::{CACHE, CORELIB, DOTNET, source};

fn compile_against(corelib: &[u8]) -> Result<Assembly> {
    let path = CACHE.file("reference", "System.Private.CoreLib.dll", corelib)?;
    let compilation = Compilation {
        name: "Internals".to_owned(),
        sources: vec![source("Internals.cs")],
        references: vec![Reference { path, alias: None }],
        options: vec!["-target:library".to_owned()],
        source_root: None,
    };
    compilation.run(&DOTNET, &CACHE)
}

#[test]
fn internals_compile_only_once_publicized() -> Result<()> {
    compile_against(&publicize(&CORELIB)?)?;
    let refusal = format!("{:#}", compile_against(&CORELIB).err().unwrap());
    assert!(refusal.contains("cannot change access modifiers"), "{refusal}");
    Ok(())
}
