//! Installing the tools that are missing.

use crate::commands::run;
use anyhow::{Context, Result};
use kiln_toolchain::{Cxx, Dotnet, Family, Rust, Target, find_program, setting, tool_folder};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

const DOTNET_INSTALL_SCRIPT: &str = "https://dot.net/v1/dotnet-install.sh";

/// Finds .NET and a C++ compiler, after installing them if need be. A tool that the user chose is never replaced.
pub fn toolchain() -> Result<(Dotnet, Cxx)> {
    if Dotnet::chosen_root().is_ok() && Dotnet::find().is_err() {
        conda_install(&["dotnet-sdk=10.0"]).unwrap_or_else(install_dotnet_by_script)?;
    }
    if setting("CXX").is_none() && Cxx::find().is_err() {
        clang()?;
    }
    Ok((Dotnet::find()?, Cxx::find()?))
}

/// Installs clang unless it is there.
pub fn clang() -> Result<()> {
    if Cxx::newest(Family::Clang).is_some() {
        return Ok(());
    }
    conda_install(&["clangxx>=19", "lld"]).unwrap_or_else(|| system_install(&["clang-19", "lld-19"], &["clang", "lld"]))
}

pub fn target_named(triple: &str) -> Result<Target> {
    let found = Target::ALL.into_iter().find(|target| [target.triple(), target.rust_triple()].contains(&triple));
    found.with_context(|| format!("the targets are {}", Target::ALL.map(Target::triple).join(" and ")))
}

/// Installs what it takes to build for a target and to run the result, unless it is there.
pub fn target(target: Target) -> Result<()> {
    let (triple, rust_triple) = (target.triple(), target.rust_triple());
    if find_program(if target.is_arm() { "qemu-aarch64" } else { "qemu-x86_64" }).is_none() {
        system_install(&["qemu-user"], &["qemu-user"])?;
    }
    if !target.is_foreign() {
        return Ok(());
    }
    if Cxx::newest_for(Family::Gcc, target).is_none() {
        system_install(&[&format!("g++-{triple}")], &[&format!("gcc-c++-{triple}")])?;
    }
    if Rust::for_target(target).is_err() && run(Command::new("rustup").args(["target", "add", rust_triple])).is_err() {
        // Conda would pair the compiler with any version of the library.
        let packages =
            ["rust".into(), format!("rust-std-{rust_triple}")].map(|name| name + "=" + env!("CARGO_PKG_RUST_VERSION"));
        conda_install_into(&Rust::private_root()?, &[&packages[0], &packages[1]])
            .with_context(|| format!("neither rustup nor conda could install Rust for {rust_triple}"))??;
    }
    println!("{triple}: {}, {}", Cxx::for_target(target)?, Rust::for_target(target)?);
    Ok(())
}

/// Adds ASP.NET Core to the .NET in the tool folder. Microsoft's SDK comes with it, but conda-forge's does not.
pub fn asp_net_core(dotnet: &Dotnet) -> Result<()> {
    let find = || dotnet.framework_dirs(&["Microsoft.AspNetCore.App".into()]).map(drop);
    if find().is_err() && dotnet.root == Dotnet::private_root()? {
        // The package may ask for an earlier patch of the runtime than it needs.
        conda_install(&["--no-deps", "dotnet-aspnetcore=10.0"]).transpose()?;
    }
    find()
}

/// A program whose package has its name everywhere.
pub fn program(name: &str) -> Result<PathBuf> {
    if find_program(name).is_none() {
        conda_install(&[name]).unwrap_or_else(|| system_install(&[name], &[name]))?;
    }
    find_program(name).with_context(|| format!("{name} was not found after its installation"))
}

pub fn cmake() -> Result<()> {
    if find_program("cmake").is_some() && find_program("make").is_some() {
        return Ok(());
    }
    conda_install(&["cmake", "make"]).unwrap_or_else(|| system_install(&["cmake", "make"], &["cmake", "make"]))
}

pub fn distcc() -> Result<()> {
    if find_program("distccd").is_some() { Ok(()) } else { system_install(&["distcc"], &["distcc", "distcc-server"]) }
}

pub fn wrk() -> Result<()> {
    if find_program("wrk").is_some() { Ok(()) } else { system_install(&["wrk"], &["wrk"]) }
}

pub fn npm() -> Result<PathBuf> {
    if find_program("npm").is_none() {
        conda_install(&["nodejs>=20"]).unwrap_or_else(|| system_install(&["nodejs", "npm"], &["nodejs", "npm"]))?;
    }
    find_program("npm").context("npm was not found after its installation")
}

/// The browser that `CHROMIUM` names, or else one on `PATH`.
pub fn chromium() -> Result<PathBuf> {
    let find = || {
        setting("CHROMIUM")
            .or_else(|| ["chromium", "chromium-browser", "google-chrome"].into_iter().find_map(find_program))
    };
    if find().is_none() {
        system_install(&["chromium"], &["chromium"])?;
    }
    find().context("Chromium was not found after its installation; name it in CHROMIUM")
}

/// Installs Xvfb and SDL2 unless they are there.
pub fn virtual_display() -> Result<()> {
    // SAFETY: the name is terminated, and loading SDL2 starts nothing.
    let has_sdl = !unsafe { libc::dlopen(c"libSDL2-2.0.so.0".as_ptr(), libc::RTLD_LAZY) }.is_null();
    if has_sdl && find_program("xvfb-run").is_some() {
        return Ok(());
    }
    system_install(&["xvfb", "xauth", "libsdl2-2.0-0"], &["xorg-x11-server-Xvfb", "SDL2"])
}

/// Installs into the tool folder. None when there is no conda client.
fn conda_install(packages: &[&str]) -> Option<Result<()>> {
    tool_folder().map_or_else(|error| Some(Err(error)), |tools| conda_install_into(&tools, packages))
}

fn conda_install_into(folder: &Path, packages: &[&str]) -> Option<Result<()>> {
    let client = ["micromamba", "mamba", "conda"].into_iter().find_map(find_program)?;
    Some(mark_as_environment(folder).and_then(|()| {
        let mut install = Command::new(client);
        install.args(["install", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"]);
        run(install.arg(folder).args(packages))
    }))
}

/// Conda's own `create` would refuse or empty a folder that is in use.
fn mark_as_environment(tools: &Path) -> Result<()> {
    let records = tools.join("conda-meta");
    fs::create_dir_all(&records)
        .and_then(|()| File::options().create(true).append(true).open(records.join("history")))
        .with_context(|| format!("cannot write to {}", tools.display()))?;
    Ok(())
}

fn install_dotnet_by_script() -> Result<()> {
    let script = tempfile::NamedTempFile::new()?;
    run(Command::new("curl").args(["--fail", "--location", DOTNET_INSTALL_SCRIPT, "--output"]).arg(script.path()))?;
    let options = ["--channel", "10.0", "--no-path", "--install-dir"];
    run(Command::new("bash").arg(script.path()).args(options).arg(Dotnet::private_root()?))
}

fn system_install(debian_packages: &[&str], other_packages: &[&str]) -> Result<()> {
    if find_program("apt-get").is_some() {
        run(as_root("apt-get").arg("update"))?;
        return run(as_root("apt-get").args(["install", "--yes"]).args(debian_packages));
    }
    let managers = [("dnf", ["install", "-y"]), ("zypper", ["install", "-y"]), ("pacman", ["-S", "--noconfirm"])];
    let (manager, options) = (managers.into_iter().find(|(manager, _)| find_program(manager).is_some()))
        .with_context(|| format!("no package manager was found; install {}", other_packages.join(" and ")))?;
    run(as_root(manager).args(options).args(other_packages))
}

fn as_root(program: &str) -> Command {
    // SAFETY: geteuid has no preconditions.
    if unsafe { libc::geteuid() } == 0 {
        return Command::new(program);
    }
    let mut sudo = Command::new("sudo");
    sudo.arg(program);
    sudo
}
