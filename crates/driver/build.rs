//! Builds the archives that programs link and gathers their header and source, for `src/runtime.rs` to embed.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};
use walkdir::WalkDir;

/// In the order in which they depend on each other.
const HEADERS: [&str; 5] = ["core.h", "memory.h", "simd.h", "x86.h", "features.h"];
const VM_CRATES: [&str; 9] = ["abi", "metadata", "types", "ir", "import", "eval", "simplify", "payload", "vm"];

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?);
    let crates = VM_CRATES.map(|name| format!("crates/{name}/src"));
    for input in ["runtime", "Cargo.toml"].into_iter().chain(crates.iter().map(String::as_str)) {
        println!("cargo::rerun-if-changed={}", root.join(input).display());
    }

    let headers = HEADERS.iter().map(|name| root.join("runtime/include").join(name));
    fs::write(out.join("runtime.h"), headers.map(fs::read_to_string).collect::<Result<Vec<_>, _>>()?.join("\n"))?;

    list_sources(&root, &out)?;

    let vm_profile = if env::var("PROFILE")? == "release" { "runtime" } else { "vm-dev" };
    println!("cargo::rustc-env=KILN_VM_PROFILE={vm_profile}");
    build_archive(&root, &out, "runtime", "runtime")?;
    build_archive(&root, &out, "vm", vm_profile)
}

/// Writes a Rust expression for the files of a workspace that holds only the two archives' crates.
fn list_sources(root: &Path, out: &Path) -> Result<(), Box<dyn Error>> {
    let manifest = |folder: &str| fs::read_to_string(root.join(folder).join("Cargo.toml"));
    let workspace = manifest("")?.replace(", \"xtask\"]", "]");
    let mut list = format!("&[(\"Cargo.toml\", {workspace:?}.as_bytes()),\n");
    let mut files = vec![root.join("Cargo.lock")];
    for member in VM_CRATES.iter().map(|name| format!("crates/{name}")).chain(["runtime".into()]) {
        // The tests need crates that are left out.
        let manifest = manifest(&member)?;
        let tables: Vec<_> = manifest.split("\n[").filter(|table| !table.starts_with("dev-dependencies")).collect();
        writeln!(list, "(\"{member}/Cargo.toml\", {:?}.as_bytes()),", tables.join("\n["))?;
        for entry in WalkDir::new(root.join(member).join("src")).sort_by_file_name() {
            files.extend(Some(entry?.into_path()).filter(|path| path.is_file()));
        }
    }
    for file in files {
        writeln!(list, "({:?}, include_bytes!({file:?})),", file.strip_prefix(root)?)?;
    }
    Ok(fs::write(out.join("sources.rs"), list + "]")?)
}

fn build_archive(root: &Path, out: &Path, name: &str, profile: &str) -> Result<(), Box<dyn Error>> {
    // The outer cargo holds the lock of its own target folder. This one is shared by its builds and checks.
    let target = out.ancestors().nth(2).ok_or("OUT_DIR lies in a target folder")?.join("kiln-runtime-archive");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(root).args(["rustc", "--package", &format!("kiln-{name}"), "--profile", profile]);
    cargo.args(["--crate-type=staticlib", "--target", &env::var("TARGET")?]).arg("--target-dir").arg(&target);
    // Programs link this archive, so it takes neither clippy nor the flags that were meant for kiln itself.
    cargo.env_remove("RUSTC_WORKSPACE_WRAPPER").env("CARGO_ENCODED_RUSTFLAGS", "");
    if !cargo.status()?.success() {
        return Err(format!("kiln-{name} does not build").into());
    }
    let file = format!("libkiln_{name}.a");
    fs::copy(target.join(env::var("TARGET")?).join(profile).join(&file), out.join(&file))?;
    Ok(())
}
