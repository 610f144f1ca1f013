//! Finding the C++ compiler and the linker.

use crate::cache::Key;
use crate::flags::machine_flag;
use crate::folders::{entries, find_program, program_folders, setting};
use crate::process::run;
use anyhow::{Context, Result, ensure};
use kiln_abi::Target;
use std::cmp::Reverse;
use std::collections::HashSet;
use std::fmt::{self, Display, Formatter};
use std::path::{Path, PathBuf};
use std::process::Command;

const LIST_MACROS: [&str; 5] = ["-dM", "-E", "-x", "c++", "-"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Clang,
    Gcc,
}

impl Family {
    fn program_name(self) -> &'static str {
        match self {
            Self::Clang => "clang++",
            Self::Gcc => "g++",
        }
    }

    fn oldest_supported(self) -> u32 {
        match self {
            Self::Clang => 19,
            Self::Gcc => 12,
        }
    }
}

/// A C++ compiler that kiln can use.
#[derive(Clone, Debug)]
pub struct Cxx {
    pub program: PathBuf,
    pub family: Family,
    pub major_version: u32,
    /// `ld.lld`. Without it the compiler's default linker is used.
    pub lld: Option<PathBuf>,
    pub target: Target,
    predefined_macros: String,
}

impl Cxx {
    /// For this machine.
    pub fn find() -> Result<Self> {
        Self::for_target(Target::HOST)
    }

    /// The compiler that `CXX` names; else the newest clang++, or failing that g++, on `PATH` and in the tool folder.
    pub fn for_target(target: Target) -> Result<Self> {
        ensure!(
            !target.is_native || !target.is_foreign() && !target.is_arm(),
            "--cpu native is for building on an x86-64 machine for itself, not for {}",
            target.triple()
        );
        let advice = how_to_install(target);
        match setting("CXX") {
            Some(name) => Self::named(&name, target).map_err(|error| {
                anyhow::anyhow!("CXX is {}, which is no usable C++ compiler: {error:#}\n{advice}", name.display())
            }),
            None => Self::newest_for(Family::Clang, target)
                .or_else(|| Self::newest_for(Family::Gcc, target))
                .with_context(|| format!("no C++ compiler was found.\n{advice}")),
        }
    }

    /// For this machine.
    pub fn newest(family: Family) -> Option<Self> {
        Self::newest_for(family, Target::HOST)
    }

    /// The newest usable compiler of one family on `PATH` and in the tool folder.
    pub fn newest_for(family: Family, target: Target) -> Option<Self> {
        let name = match family {
            Family::Clang => family.program_name().into(),
            Family::Gcc => gnu_name(family.program_name(), target),
        };
        let mut seen = HashSet::new();
        program_folders()
            .iter()
            .flat_map(|folder| {
                let mut programs: Vec<_> = entries(folder).filter(|path| is_named(&name, path)).collect();
                programs.sort();
                programs
            })
            .filter(|program| program.canonicalize().is_ok_and(|file| seen.insert(file)))
            .filter_map(|program| Self::probe(program).and_then(|compiler| compiler.aimed_at(target)).ok())
            .filter(|compiler| compiler.family == family)
            .min_by_key(|compiler| Reverse(compiler.major_version))
    }

    fn named(name: &Path, target: Target) -> Result<Self> {
        let is_bare = name.components().count() == 1;
        let program = if is_bare { find_program(name) } else { Some(std::path::absolute(name)?) };
        Self::probe(program.context("it is not on PATH")?)?.aimed_at(target)
    }

    fn aimed_at(mut self, target: Target) -> Result<Self> {
        self.target = target;
        // The macros then also tell what `native` means here, and whether the target's C library is installed.
        if target.is_foreign() || target.is_native {
            let mut command = self.command();
            command
                .args(target.is_native.then(|| machine_flag(target)))
                .args(["-include", "stdint.h"])
                .args(LIST_MACROS);
            self.predefined_macros = run(&mut command, &format!("it does not compile for {}", target.triple()))?.stdout;
        }
        let definition = if target.is_arm() { "#define __aarch64__ " } else { "#define __x86_64__ " };
        ensure!(self.predefined_macros.contains(definition), "it does not compile for {}", target.triple());
        Ok(self)
    }

    fn probe(program: PathBuf) -> Result<Self> {
        let macros = run(Command::new(&program).args(LIST_MACROS), "it does not preprocess C++")?.stdout;
        let number = |name: &str| {
            let definition = format!("#define {name} ");
            macros.lines().find_map(|line| line.strip_prefix(&definition)?.parse::<u32>().ok())
        };
        let (family, major_version) = (number("__clang_major__").map(|major| (Family::Clang, major)))
            .or_else(|| Some((Family::Gcc, number("__GNUC__")?)))
            .context("it is neither clang++ nor g++")?;
        ensure!(major_version >= family.oldest_supported(), "{} {major_version} is too old", family.program_name());
        // Distributions keep each LLVM version in its own folder, where the compiler's link leads.
        let own_lld = program.canonicalize()?.with_file_name("ld.lld");
        let lld = if own_lld.is_file() { Some(own_lld) } else { find_program("ld.lld") };
        Ok(Self { program, family, major_version, lld, target: Target::HOST, predefined_macros: macros })
    }

    /// Makes `key` depend on this compiler, and on the processor that it compiles for.
    pub fn identify(&self, key: &mut Key) -> Result<()> {
        key.stamp(&self.program)?.bytes(&self.predefined_macros);
        Ok(())
    }

    /// The compiler, set to use the system's C library.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        // The linker would take a search path from this variable.
        command.env_remove("LD_RUN_PATH");
        if self.family == Family::Clang {
            // conda's configuration file adds a search path into the toolchain to every executable.
            command.args(["--no-default-config", "--sysroot=/"]);
            command.args(self.target.is_foreign().then(|| format!("--target={}", self.target.triple())));
        }
        command
    }
}

impl Display for Cxx {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{} {} ({})", self.family.program_name(), self.major_version, self.program.display())
    }
}

/// One of binutils' programs, such as `objdump`, for the target's files.
pub fn binary_utility(name: &str, target: Target) -> Result<PathBuf> {
    let package = if target.is_foreign() { format!("binutils-{}", target.triple()) } else { "binutils".into() };
    let name = gnu_name(name, target);
    find_program(&name).with_context(|| {
        format!("{name} was not found. Install {package} with your package manager, and put it on PATH.")
    })
}

fn gnu_name(name: &str, target: Target) -> String {
    if target.is_foreign() { format!("{}-{name}", target.triple()) } else { name.into() }
}

fn how_to_install(target: Target) -> String {
    let triple = target.triple();
    if target.is_foreign() {
        return format!(
            "Install g++ 12 or later for {triple}, with its C library (Debian's g++-{triple}, or `cargo xtask setup \
             --target {triple}` in kiln's source folder). clang++ needs it too."
        );
    }
    "Install clang++ 19 or later, or g++ 12 or later (with your package manager, or `cargo xtask setup` in kiln's source \
     folder), and put it on PATH or name it in CXX."
        .into()
}

/// Whether the file is called `clang++` or `clang++-19`, say.
fn is_named(program: &str, path: &Path) -> bool {
    let suffix = path.file_name().and_then(|name| name.to_str()?.strip_prefix(program));
    suffix.is_some_and(|suffix| suffix.is_empty() || suffix.strip_prefix('-').is_some_and(|v| v.parse::<u32>().is_ok()))
}
