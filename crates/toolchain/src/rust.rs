//! Finding a Rust toolchain that has another target's standard library, and building the runtime with it.

use crate::cache::{Cache, Key};
use crate::folders::{program_folders, tool_folder};
use crate::process::run;
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish};
use kiln_abi::Target;
use std::fmt::{self, Display, Formatter};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

pub struct Rust {
    /// Holds `cargo` and `rustc`.
    programs: PathBuf,
    version: String,
    target: Target,
}

impl Rust {
    /// Where `cargo xtask setup` puts a toolchain. It brings a C compiler, so it is kept apart from the other tools.
    pub fn private_root() -> Result<PathBuf> {
        Ok(tool_folder()?.join("rust"))
    }

    /// The first that will do on `PATH`, or else the private one.
    pub fn for_target(target: Target) -> Result<Self> {
        let mut folders = program_folders().into_iter().chain(Self::private_root().map(|root| root.join("bin")));
        folders.find_map(|programs| Self::probe(programs, target)).with_context(|| {
            format!(
                "the runtime for {0} is built on first use, by Rust {2} or later with that target's standard library. \
                 Run `rustup target add {1}`, or `cargo xtask setup --target {0}` in kiln's source folder.",
                target.triple(),
                target.rust_triple(),
                env!("CARGO_PKG_RUST_VERSION")
            )
        })
    }

    fn probe(programs: PathBuf, target: Target) -> Option<Self> {
        // rustup would let the current folder choose the toolchain.
        let ask = |arguments: &[&str]| {
            let answer = run(Command::new(programs.join("rustc")).current_dir("/").args(arguments), "");
            answer.ok().map(|printed| printed.stdout)
        };
        let version = programs.join("cargo").is_file().then(|| ask(&["-V"]))??;
        // A standard library can be there and yet be for another version of the compiler.
        let scratch = tempfile::tempdir().ok()?;
        ask(&[
            "-",
            "--crate-type=lib",
            "--emit=metadata",
            "--target",
            target.rust_triple(),
            "--out-dir",
            scratch.path().to_str()?,
        ])?;
        Some(Self { programs, version, target })
    }

    /// Builds one package of the workspace that has these files, and puts its archive at `output`.
    pub fn build_archive(
        &self,
        cache: &Cache,
        files: &[(&str, &[u8])],
        package: &str,
        profile: &str,
        output: &Path,
    ) -> Result<()> {
        let workspace = cache.workspace(Key::new("cargo").bytes(&self.version).bytes(self.target.triple()))?;
        let root = &workspace.folder;
        for &(name, content) in files {
            // What is unchanged keeps its time, so that cargo need not build it again.
            let path = root.join(name);
            if fs::read(&path).ok().as_deref() != Some(content) {
                fs::create_dir_all(path.parent().unwrap_or(root))
                    .and_then(|()| fs::write(&path, content))
                    .with_context(|| format!("cannot write {}", path.display()))?;
            }
        }
        let (triple, products) = (self.target.rust_triple(), root.join("target"));
        let mut cargo = Command::new(self.programs.join("cargo"));
        cargo.current_dir(root).args(["rustc", "--quiet", "--package", package, "--profile", profile]);
        cargo.args(["--crate-type=staticlib", "--target", triple]).arg("--target-dir").arg(&products);
        // Flags and wrappers that are meant for the user's own Rust must not reach the runtime.
        cargo.env_remove("RUSTC_WORKSPACE_WRAPPER").env("CARGO_ENCODED_RUSTFLAGS", "").env("CARGO_INCREMENTAL", "0");
        cargo.env("RUSTC", self.programs.join("rustc"));
        cargo.env("PATH", env::join_paths([self.programs.clone()].into_iter().chain(program_folders()))?);
        let progress = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        progress.set_message(format!("Building {package} for {}, this once", self.target.triple()));
        progress.enable_steady_tick(Duration::from_millis(250));
        run(&mut cargo, &format!("{self} failed to build {package} for {}:", self.target.triple()))?;
        let archive = products.join(triple).join(profile).join(format!("lib{}.a", package.replace('-', "_")));
        fs::copy(&archive, output).map(drop).with_context(|| format!("cannot copy {}", archive.display()))
    }
}

impl Display for Rust {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{} ({})", self.version, self.programs.display())
    }
}
