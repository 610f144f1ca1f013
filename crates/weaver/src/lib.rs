//! Compiles C# that may hold inline IL.
//!
//! The stock compiler rejects inline IL, so the C# tool in `weaver/` takes its place. The tool is built and run only
//! when there are signs of inline IL; other programs never wait for it.

mod projects;
mod signs;
mod tool;

pub use projects::build_project;

use anyhow::Result;
use kiln_toolchain::{Assembly, Cache, Compilation, Dotnet, Substitute};
use signs::Sign;

pub fn compile(compilation: &Compilation, dotnet: &Dotnet, cache: &Cache) -> Result<Assembly> {
    let libraries = compilation.references.iter().map(|reference| &reference.path);
    let sign = signs::strongest(compilation.sources.iter().chain(libraries));
    if sign == Sign::None {
        return compilation.run(dotnet, cache);
    }
    let weaver = Substitute { version: &tool::version(), assembly: &|| Ok(tool::build(dotnet, cache)?.assembly()) };
    if sign == Sign::Call && !compilation.has_run(Some(&weaver), dotnet, cache)? {
        // The program may have an ordinary method of that name.
        if let Ok(assembly) = compilation.run(dotnet, cache) {
            return Ok(assembly);
        }
    }
    compilation.run_with(Some(&weaver), dotnet, cache)
}
