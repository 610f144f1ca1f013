//! What users install: an archive, and the NuGet package.

use crate::commands::{built, release_kiln, root, run};
use crate::measure::measure;
use anyhow::Result;
use kiln_toolchain::Dotnet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const DOCUMENTS: [&str; 6] = ["README.md", "CHANGELOG.md", "LICENSE-APACHE", "LICENSE-MIT", "docs", "samples"];
/// Where each shell looks, below a prefix such as `/usr/local`.
const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "share/bash-completion/completions/kiln"),
    ("fish", "share/fish/vendor_completions.d/kiln.fish"),
    ("zsh", "share/zsh/site-functions/_kiln"),
];

/// Returns the archive, which has the package beside it.
pub fn make(dotnet: &Dotnet) -> Result<PathBuf> {
    let (kiln, output, scratch) = (release_kiln()?, built("dist")?, tempfile::tempdir()?);
    let name = format!("kiln-{VERSION}-{}-linux", std::env::consts::ARCH);
    let prefix = scratch.path().join(&name);
    for folder in [&output, &prefix.join("bin"), &prefix.join("share/doc/kiln")] {
        fs::create_dir_all(folder)?;
    }
    fs::copy(&kiln, prefix.join("bin/kiln"))?;
    run(Command::new("cp").arg("--recursive").args(DOCUMENTS).arg(prefix.join("share/doc/kiln")))?;
    for (shell, place) in COMPLETIONS {
        let path = prefix.join(place);
        fs::create_dir_all(path.parent().unwrap_or(&prefix))?;
        fs::write(path, measure(Command::new(&kiln).args(["completions", shell]))?.stdout)?;
    }
    let archive = output.join(format!("{name}.tar.gz"));
    let mut tar = Command::new("tar");
    tar.args(["--create", "--gzip", "--sort=name", "--owner=0", "--group=0", "--numeric-owner", "--file"]);
    run(tar.arg(&archive).arg("--directory").arg(scratch.path()).arg(name))?;
    let package = pack(dotnet, &kiln, &output)?;
    println!("{}\n{}", archive.display(), package.display());
    Ok(archive)
}

/// Puts the NuGet package with this kiln into `feed`.
pub fn pack(dotnet: &Dotnet, kiln: &Path, feed: &Path) -> Result<PathBuf> {
    let scratch = tempfile::tempdir()?;
    let stripped = scratch.path().join("kiln");
    run(Command::new("strip").arg(kiln).arg("-o").arg(&stripped))?;
    let mut pack = dotnet.command();
    pack.arg("pack").arg(root().join("msbuild")).arg("-nodeReuse:false").env("PackageOutputPath", feed);
    // MSBuild reads properties from the environment, where a path needs no escaping.
    pack.env("KilnExecutable", stripped).env("ArtifactsPath", scratch.path().join("artifacts"));
    run(pack.arg(format!("-property:Version={VERSION}")))?;
    Ok(feed.join(format!("Kiln.Build.{VERSION}.nupkg")))
}
