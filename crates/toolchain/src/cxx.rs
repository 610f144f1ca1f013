//! Finding the C++ compiler and the linker.

use crate::cache::Key;
use crate::folders::{entries, find_program, program_folders, setting};
use crate::process::run;
use anyhow::{Context, Result, ensure};
use std::cmp::Reverse;
use std::collections::HashSet;
use std::fmt::{self, Display, Formatter};
use std::path::{Path, PathBuf};
use std::process::Command;

const HOW_TO_INSTALL: &str = "Install clang++ 19 or later, or g++ 12 or later (with your package manager, or `cargo xtask \
                              setup` in kiln's source folder), and put it on PATH or name it in CXX.";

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
    predefined_macros: String,
}

impl Cxx {
    /// The compiler that `CXX` names; else the newest clang++, or failing that g++, on `PATH` and in the tool folder.
    pub fn find() -> Result<Self> {
        match setting("CXX") {
            Some(name) => Self::named(&name).map_err(|error| {
                anyhow::anyhow!(
                    "CXX is {}, which is no usable C++ compiler: {error:#}\n{HOW_TO_INSTALL}",
                    name.display()
                )
            }),
            None => Self::newest(Family::Clang)
                .or_else(|| Self::newest(Family::Gcc))
                .with_context(|| format!("no C++ compiler was found.\n{HOW_TO_INSTALL}")),
        }
    }

    /// The newest usable compiler of one family on `PATH` and in the tool folder.
    pub fn newest(family: Family) -> Option<Self> {
        let mut seen = HashSet::new();
        program_folders()
            .iter()
            .flat_map(|folder| {
                let mut programs: Vec<_> = entries(folder).filter(|path| is_named_for(family, path)).collect();
                programs.sort();
                programs
            })
            .filter(|program| program.canonicalize().is_ok_and(|file| seen.insert(file)))
            .filter_map(|program| Self::probe(program).ok())
            .filter(|compiler| compiler.family == family)
            .min_by_key(|compiler| Reverse(compiler.major_version))
    }

    fn named(name: &Path) -> Result<Self> {
        let is_bare = name.components().count() == 1;
        let program = if is_bare { find_program(name) } else { Some(std::path::absolute(name)?) };
        Self::probe(program.context("it is not on PATH")?)
    }

    fn probe(program: PathBuf) -> Result<Self> {
        let macros =
            run(Command::new(&program).args(["-dM", "-E", "-x", "c++", "-"]), "it does not preprocess C++")?.stdout;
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
        Ok(Self { program, family, major_version, lld, predefined_macros: macros })
    }

    /// Makes `key` depend on this compiler.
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
        }
        command
    }
}

impl Display for Cxx {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{} {} ({})", self.family.program_name(), self.major_version, self.program.display())
    }
}

/// Whether the file is called `clang++` or `clang++-19`, say.
fn is_named_for(family: Family, path: &Path) -> bool {
    let suffix = path.file_name().and_then(|name| name.to_str()?.strip_prefix(family.program_name()));
    suffix.is_some_and(|suffix| suffix.is_empty() || suffix.strip_prefix('-').is_some_and(|v| v.parse::<u32>().is_ok()))
}
