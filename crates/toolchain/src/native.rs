//! Compiling C++ units on all cores, and linking them.

use crate::cache::{Cache, Key};
use crate::cxx::{Cxx, Family};
use crate::process::run;
use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;
use std::cmp::Reverse;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// The one header, which every unit includes.
pub const HEADER_NAME: &str = "kiln.h";

const COMMON_FLAGS: &[&str] = &[
    "-std=c++20",
    "-march=x86-64-v3",
    "-w",
    // IL's meaning: memory is reinterpreted freely, integers wrap, and each floating-point operation is rounded.
    "-fno-strict-aliasing",
    "-fwrapv",
    "-ffp-contract=off",
    "-fno-math-errno",
    // Stack traces follow frame pointers, and need each caller's frame.
    "-fno-omit-frame-pointer",
    "-momit-leaf-frame-pointer",
    "-fno-optimize-sibling-calls",
    // Compiled code checks its own bounds, and carries exceptions in a flag.
    "-fno-exceptions",
    "-fno-rtti",
    "-fno-stack-protector",
    "-fcf-protection=none",
    "-fno-pie",
    "-ffunction-sections",
    "-fdata-sections",
];

/// Without a profile, clang takes branches to be predictable, and turns conditional moves back into them.
const CLANG_RELEASE_FLAGS: &[&str] = &["-mllvm", "-x86-cmov-converter=false"];

const GCC_RELEASE_FLAGS: &[&str] = &[
    "-fvect-cost-model=dynamic",
    // Copying or clearing no bytes may be given null, from which g++ would conclude that the pointer is not null.
    "-fno-delete-null-pointer-checks",
    // A method is known by its address, so it must stay one function that is no other's.
    "-fno-ipa-cp-clone",
    "-fno-ipa-sra",
    "-fno-partial-inlining",
    "-fno-ipa-icf",
    "-fno-reorder-blocks-and-partition",
];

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
    pub dev: bool,
}

impl NativeBuild<'_> {
    pub fn build(&self, units: &[Unit], output: &Path) -> Result<()> {
        self.link(&self.compile_all(units)?, output)
    }

    /// The objects, in the order of their units.
    pub fn compile_all(&self, units: &[Unit]) -> Result<Vec<PathBuf>> {
        let _span = tracing::info_span!("c++", units = units.len()).entered();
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
        let compiled = queue.into_iter().par_bridge().map(|(index, unit)| {
            let object = self.compile(unit, &include)?;
            progress.inc(unit.text.len() as u64);
            Ok((index, object))
        });
        let mut objects = compiled.collect::<Result<Vec<_>>>()?;
        objects.sort();
        Ok(objects.into_iter().map(|(_, object)| object).collect())
    }

    fn compile(&self, unit: &Unit, include: &Path) -> Result<PathBuf> {
        const OBJECT: &str = "unit.o";
        let flags = self.flags(unit);
        let mut key = Key::new("object");
        self.cxx.identify(key.bytes(&unit.text).path(include).bytes(flags.join(" ")))?;
        let entry = self.cache.entry(&key, |folder| {
            let _span = tracing::debug_span!("unit", name = unit.name, bytes = unit.text.len()).entered();
            // The source has a lasting path, for the debugger and for error messages.
            let source = self.cache.file("source", &unit.file_name(), unit.text.as_bytes())?;
            let mut compile = self.cxx.command();
            compile.args(flags).arg("-I").arg(include).arg("-c").arg(&source).arg("-o").arg(folder.join(OBJECT));
            run(&mut compile, &format!("{} failed on the generated file {}:", self.cxx, source.display())).map(drop)
        })?;
        Ok(entry.join(OBJECT))
    }

    fn flags(&self, unit: &Unit) -> Vec<&'static str> {
        let mut flags = COMMON_FLAGS.to_vec();
        if self.dev {
            flags.extend(["-O0", "-g"]);
        } else {
            flags.extend([if unit.cold { "-Os" } else { "-O2" }, "-fno-asynchronous-unwind-tables"]);
            flags.extend(if self.cxx.family == Family::Gcc { GCC_RELEASE_FLAGS } else { CLANG_RELEASE_FLAGS });
            if unit.line_table {
                // The version that every release of binutils reads.
                flags.extend(["-gdwarf-4", "-g1"]);
            }
        }
        flags
    }

    fn link(&self, objects: &[PathBuf], output: &Path) -> Result<()> {
        let _span = tracing::info_span!("link").entered();
        let mut link = self.cxx.command();
        if let Some(folder) = self.cxx.lld.as_deref().and_then(Path::parent) {
            link.arg("-fuse-ld=lld").arg("-B").arg(folder);
        }
        // Identical functions are not folded: delegates and stack traces tell methods apart by address.
        link.args(["-no-pie", "-nodefaultlibs", "-Wl,--gc-sections,--as-needed,-z,noexecstack"]);
        if !self.dev {
            link.arg("-Wl,--strip-debug");
        }
        // libm also comes before the archives, because Rust's carry their own `fmod`, `cbrt` and the like.
        link.args(objects).arg("-lm").args(self.libraries).args([
            "-lm",
            "-lpthread",
            "-ldl",
            "-lc",
            "-lgcc",
            "-lgcc_eh",
        ]);
        run(link.arg("-o").arg(output), &format!("{} failed to link the program:", self.cxx)).map(drop)
    }
}
