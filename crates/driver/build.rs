//! Builds the runtime's archive and gathers its header, for `src/runtime.rs` to embed.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// In the order in which they depend on each other.
const HEADERS: [&str; 4] = ["core.h", "memory.h", "simd.h", "x86.h"];

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?);
    for input in ["runtime", "crates/abi", "Cargo.toml"] {
        println!("cargo::rerun-if-changed={}", root.join(input).display());
    }

    let headers = HEADERS.iter().map(|name| root.join("runtime/include").join(name));
    fs::write(out.join("runtime.h"), headers.map(fs::read_to_string).collect::<Result<Vec<_>, _>>()?.join("\n"))?;

    // The outer cargo holds the lock of its own target folder. This one is shared by its builds and checks.
    let target = out.ancestors().nth(2).ok_or("OUT_DIR lies in a target folder")?.join("kiln-runtime-archive");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(&root).args(["rustc", "--package=kiln-runtime", "--profile=runtime", "--crate-type=staticlib"]);
    cargo.arg("--target").arg(env::var("TARGET")?).arg("--target-dir").arg(&target);
    // Programs link this archive, so it takes neither clippy nor the flags that were meant for kiln itself.
    cargo.env_remove("RUSTC_WORKSPACE_WRAPPER").env("CARGO_ENCODED_RUSTFLAGS", "");
    if !cargo.status()?.success() {
        return Err("the runtime does not build".into());
    }
    fs::copy(target.join(env::var("TARGET")?).join("runtime/libkiln_runtime.a"), out.join("libkiln_runtime.a"))?;
    Ok(())
}
