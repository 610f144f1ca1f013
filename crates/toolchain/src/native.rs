//! Compiling C++ units side by side, and linking them.

use crate::cache::{Cache, Key};
use crate::cxx::{Cxx, Family};
use crate::flags::Flags;
use crate::folders::find_program;
use crate::process::run;
use crate::workers::Workers;
use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

/// The one header, which every unit includes.
pub const HEADER_NAME: &str = "kiln.h";

const COMPILER_VARIABLES: &[&str] =
    &["CCC_OVERRIDE_OPTIONS", "COMPILER_PATH", "CPATH", "CPLUS_INCLUDE_PATH", "GCC_EXEC_PREFIX"];

/// One C++ source file.
pub struct Unit {
    /// A file name without its extension.
    pub name: String,
    /// Starts with `#include "kiln.h"`.
    pub text: String,
    /// Whether the code rarely runs, so that its size matters more than its speed.
    pub cold: bool,
    /// Whether an optimised object file says which line each instruction comes from.
    pub line_table: bool,
}

impl Unit {
    pub fn file_name(&self) -> String {
        format!("{}.cpp", self.name)
    }
}

/// How units become an executable.
pub struct NativeBuild<'a> {
    pub cxx: &'a Cxx,
    pub cache: &'a Cache,
    /// The text of [`HEADER_NAME`].
    pub header: &'a str,
    /// The linker's arguments for the libraries to link.
    pub libraries: &'a [OsString],
    pub flags: Flags,
    pub workers: &'a Workers,
}

impl NativeBuild<'_> {
    pub fn build(&self, units: &[Unit], output: &Path) -> Result<()> {
        let objects = self.compile_all(units)?;
        tracing::info_span!("link").in_scope(|| self.link(&objects, &[], output))
    }

    /// Makes `key` depend on the tools and their options, and on the files that the linker finds for the libraries.
    pub fn identify(&self, key: &mut Key) -> Result<()> {
        self.cxx.identify(key.variables(COMPILER_VARIABLES).variables(&["LIBRARY_PATH"]))?;
        key.bytes(format!("{:?}", self.flags));
        if let Some(linker) = self.cxx.lld.clone().or_else(|| find_program("ld")) {
            key.stamp(&linker)?;
        }
        // A static executable takes in the C library, and a static library leaves them all to the program that links it.
        let target = self.flags.target;
        let has_inputs = if target.is_static { !target.is_library } else { !self.libraries.is_empty() };
        if has_inputs {
            self.linker_inputs()?.iter().try_for_each(|file| key.stamp(file).map(drop))?;
        }
        Ok(())
    }

    /// The objects, in the order of their units.
    pub fn compile_all(&self, units: &[Unit]) -> Result<Vec<PathBuf>> {
        let span = tracing::info_span!("c++", units = units.len(), compiled = tracing::field::Empty).entered();
        let include = self.cache.files("header", &[(HEADER_NAME, self.header.as_bytes())])?;
        let progress = ProgressBar::new(units.iter().map(|unit| unit.text.len() as u64).sum())
            .with_style(
                ProgressStyle::with_template("Compiling C++ [{bar:30}] {percent}% {elapsed}")?.progress_chars("=> "),
            )
            .with_finish(ProgressFinish::AndClear);
        progress.enable_steady_tick(std::time::Duration::from_millis(250));

        // Largest first, so that no core is left with a long job at the end.
        let mut queue: Vec<_> = units.iter().enumerate().collect();
        queue.sort_by_key(|(_, unit)| Reverse(unit.text.len()));
        let compiled = AtomicUsize::new(0);
        let objects = queue.into_iter().par_bridge().map(|(index, unit)| {
            let object = self.compile(unit, &include, &compiled)?;
            progress.inc(unit.text.len() as u64);
            Ok((index, object))
        });
        let mut objects = self.workers.pool(units.len())?.install(|| objects.collect::<Result<Vec<_>>>())?;
        span.record("compiled", compiled.into_inner());
        objects.sort();
        Ok(objects.into_iter().map(|(_, object)| object).collect())
    }

    fn compile(&self, unit: &Unit, include: &Path, compiled: &AtomicUsize) -> Result<PathBuf> {
        const OBJECT: &str = "unit.o";
        let flags = self.compile_flags(unit);
        let mut key = Key::new("object");
        key.bytes(&unit.name).bytes(&unit.text).path(self.in_cache(include)).bytes(flags.join(" "));
        self.cxx.identify(key.variables(COMPILER_VARIABLES))?;
        let entry = self.cache.entry(&key, |folder| {
            let _span = tracing::debug_span!("unit", name = unit.name, bytes = unit.text.len()).entered();
            compiled.fetch_add(1, Ordering::Relaxed);
            // The source has a lasting path, for the debugger and for error messages.
            let source = self.cache.file("source", &unit.file_name(), unit.text.as_bytes())?;
            let mut compile = self.workers.launch(self.cxx.command());
            // Paths are relative, so that an object does not say where the cache lies. g++ believes PWD.
            compile.current_dir(self.cache.folder()).env("PWD", "/proc/self/cwd").args(flags);
            compile.arg("-I").arg(self.in_cache(include)).arg("-c").arg(self.in_cache(&source));
            compile.arg("-o").arg(self.in_cache(&folder.join(OBJECT)));
            run(&mut compile, &format!("{} failed on the generated file {}:", self.cxx, source.display()))?;
            anyhow::ensure!(folder.join(OBJECT).is_file(), "{} wrote no object file", compile.get_program().display());
            Ok(())
        })?;
        Ok(entry.join(OBJECT))
    }

    fn in_cache<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(self.cache.folder()).unwrap_or(path)
    }

    fn compile_flags(&self, unit: &Unit) -> Vec<&'static str> {
        let mut flags = self.flags.compile(self.cxx.family);
        flags.push(self.flags.optimisation(unit.cold));
        flags.push(match self.cxx.family {
            Family::Clang => "-fdebug-compilation-dir=.",
            Family::Gcc => "-fdebug-prefix-map=/proc/self/cwd=.",
        });
        if unit.line_table && !self.flags.dev {
            // The version that every release of binutils reads.
            flags.extend(["-gdwarf-4", "-g1"]);
        }
        flags
    }

    fn link(&self, objects: &[PathBuf], options: &[OsString], output: &Path) -> Result<()> {
        let mut link = self.cxx.command();
        if let Some(folder) = self.cxx.lld.as_deref().and_then(Path::parent) {
            // Through a mapping, a full disk would show as a crash.
            link.args(["-fuse-ld=lld", "-Wl,--no-mmap-output-file", "-B"]).arg(folder);
        }
        let [before, after] = self.flags.system_libraries();
        link.args(self.flags.link()).args(options).args(objects).args(before).args(self.libraries).args(after);
        run(link.arg("-o").arg(output), &format!("{} failed to link the program:", self.cxx)).map(drop)
    }

    /// Only the linker knows where it looks, so it links the libraries alone and lists what it read.
    fn linker_inputs(&self) -> Result<BTreeSet<PathBuf>> {
        let scratch = self.cache.scratch()?;
        let (list, mut list_option) = (scratch.path().join("inputs"), OsString::from("--dependency-file="));
        list_option.push(&list);
        let options = ["-Wl,--unresolved-symbols=ignore-all".into(), "-Xlinker".into(), list_option];
        self.link(&[], &options, &scratch.path().join("program"))?;
        // It is a Makefile, which ends with an empty rule for each file.
        let unescape = |name: &str| PathBuf::from(name.replace("\\ ", " ").replace("\\#", "#").replace("$$", "$"));
        let list = fs::read(list)?;
        let list = String::from_utf8_lossy(&list);
        Ok(list.lines().filter_map(|line| line.strip_suffix(':')).map(unescape).filter(|file| file.exists()).collect())
    }
}
