//! `--static`.

use crate::{build, refuse, source, succeed};
use anyhow::Result;
use std::process::Command;
use tempfile::TempDir;

#[test]
fn a_static_executable_says_what_it_cannot_load() -> Result<()> {
    let folder = TempDir::new()?;
    let kiln = |options| build(folder.path(), &source("Alone.cs"), options);
    refuse(&mut kiln(&["--dev", "--static"]), "kiln does not support loading libc for abs")?;
    succeed(&mut kiln(&["--dev", "--static", "--link", "c"]))?;

    let program = || Command::new(folder.path().join("Alone"));
    assert_eq!(
        succeed(&mut program())?,
        "3\nno shared C library\na program that was built with --static cannot load shared libraries\n"
    );
    let cultured = program().arg("tr-TR").env_remove("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT").output()?;
    let message = String::from_utf8(cultured.stderr)?;
    assert!(!cultured.status.success() && message.contains("ICU library. Build it without --static"), "{message}");
    Ok(())
}
