//! Making a static library.

use crate::cxx::binary_utility;
use crate::native::NativeBuild;
use crate::process::run;
use anyhow::Result;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

impl NativeBuild<'_> {
    /// Makes an archive of one object, in which only `exports` are global. So it clashes with nothing in the program
    /// that links it, be that another kiln library or other Rust code.
    pub fn archive(&self, objects: &[PathBuf], exports: &[String], output: &Path) -> Result<()> {
        const FAILURE: &str = "the static library could not be made:";
        let _span = tracing::info_span!("link").entered();
        let utility = |name| binary_utility(name, self.cxx.target).map(Command::new);
        let scratch = self.cache.scratch()?;
        let merged = scratch.path().join("library.o");

        let mut link = utility("ld")?;
        link.args(["-r", "--gc-sections", "--force-group-allocation", "-z", "noexecstack", "-o"]).arg(&merged);
        link.args((!self.flags.dev).then_some("--strip-debug"))
            .args(exports.iter().map(|name| format!("--undefined={name}")));
        link.args(objects);
        // A library that was given by its name is left to the final link.
        for (number, library) in self.libraries.iter().map(Path::new).filter(|path| path.is_absolute()).enumerate() {
            let members = run(utility("ar")?.arg("t").arg(library), FAILURE).map(|it| it.stdout).unwrap_or_default();
            // Rust's archives carry their own `fmod`, `cbrt` and the like, which must not replace the C library's.
            let builtins: Vec<_> = members.lines().filter(|name| name.starts_with("compiler_builtins-")).collect();
            if builtins.is_empty() {
                link.arg(library);
            } else {
                let copy = scratch.path().join(format!("{number}.a"));
                fs::copy(library, &copy)?;
                run(utility("ar")?.arg("d").arg(&copy).args(builtins), FAILURE)?;
                link.arg(copy);
            }
        }
        run(&mut link, FAILURE)?;

        let mut trim = utility("objcopy")?;
        trim.args(exports.iter().map(|name| format!("--keep-global-symbol={name}")));
        run(trim.arg("--remove-section=.llvm*").arg(&merged), FAILURE)?;
        run(utility("ar")?.arg("rcsD").arg(output).arg(&merged), FAILURE).map(drop)
    }
}
