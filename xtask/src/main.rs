//! Project chores: `cargo xtask COMMAND`.

mod applications;
mod bench;
mod chart;
mod commands;
mod demo;
mod dist;
mod frames;
mod fuzz;
mod game;
mod measure;
mod page;
mod readers;
mod rebuild;
mod roslyn;
mod scaling;
mod setup;
mod shipping;
mod soak;
mod test;
mod train;
mod web;

use anyhow::Result;
use clap::Parser;
use std::process::ExitCode;

/// Project chores. Each first installs the tools that are missing.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Install the .NET 10 SDK and a C++ compiler, if they are missing
    Setup {
        /// Also install a cross compiler, Rust's standard library and qemu for this target
        #[arg(long, value_name = "TRIPLE", value_parser = setup::target_named)]
        target: Option<kiln_toolchain::Target>,
    },
    /// Compile a sample, and run it beside `dotnet`
    Demo,
    /// Check formatting, run the linters, then run the tests
    Test,
    /// Compare the programs in tests/programs with `dotnet`, in every build mode
    Conformance(test::Conformance),
    /// Compare generated programs with `dotnet`, and shrink what differs
    Fuzz(fuzz::Options),
    /// Feed damaged assemblies and PDBs to kiln's readers, guided by coverage
    FuzzReaders(readers::Options),
    /// Run sixteen threads that allocate, lock, throw and await, and watch their results and memory
    Soak(soak::Options),
    /// Measure how compile time grows with the size of a method, a type or a program
    Scaling(scaling::Options),
    /// Test libraries and executables for each processor, under qemu
    Targets,
    /// Show every method of the programs in tests/programs in each view
    Views {
        /// Only the programs whose path contains this text
        filter: Option<String>,
    },
    /// Compare the F#, Visual Basic and ASP.NET Core projects in tests/applications with `dotnet`
    Applications(applications::Options),
    /// Compile the SDK's C# compiler, and compare its output and speed with `dotnet csc.dll`
    Roslyn(roslyn::Options),
    /// Test the explorer in headless Chromium
    Browser,
    /// Play the sample game under Xvfb, and compare a frame with `dotnet`'s
    Game,
    /// Compare the speed of the workloads in bench with CoreCLR's
    Bench(bench::Options),
    /// Draw the README's chart from the table in docs/performance.md
    Chart,
    /// Compare the pauses of a game's loop over a large heap with CoreCLR's
    Frames,
    /// Compare the requests per second of an ASP.NET Core API with CoreCLR's
    Web(web::Options),
    /// Make the class library's profile again, in crates/profile
    Train,
    /// Time rebuilds after small edits, and hello world's start
    Rebuild,
    /// Make the archive and the NuGet package, in target/dist
    Dist,
    /// Test emitted projects, the NuGet package, the cache and interrupted builds
    Shipping {
        /// Only the tests whose name contains this text
        filter: Option<String>,
    },
    /// Test a build through a distccd on loopback
    Distcc,
    /// Test kiln as installed from the archive, or by `cargo install --git`
    Installed { route: shipping::Route },
}

fn main() -> ExitCode {
    match perform(Task::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn perform(task: Task) -> Result<()> {
    let (dotnet, cxx) = setup::toolchain()?;
    match task {
        Task::Setup { target } => {
            println!(".NET {} ({})\n{cxx}", dotnet.runtime_version, dotnet.root.display());
            target.map_or(Ok(()), setup::target)
        }
        Task::Demo => demo::show(&dotnet),
        Task::Test => test::everything(&dotnet),
        Task::Conformance(selection) => test::conformance(&selection),
        Task::Fuzz(options) => fuzz::compare(&options),
        Task::FuzzReaders(options) => readers::fuzz(&dotnet, &options),
        Task::Soak(options) => soak::soak(&options),
        Task::Scaling(options) => scaling::report(&dotnet, &options),
        Task::Targets => test::targets(),
        Task::Views { filter } => test::views(filter),
        Task::Applications(options) => applications::compare(&dotnet, &options),
        Task::Roslyn(options) => roslyn::compare(&dotnet, &options),
        Task::Browser => page::test_in_browser(),
        Task::Game => game::compare(&dotnet),
        Task::Bench(options) => bench::compare(&dotnet, &options),
        Task::Chart => chart::write(),
        Task::Frames => frames::compare(&dotnet),
        Task::Web(options) => web::compare(&dotnet, &options),
        Task::Train => train::library(&dotnet),
        Task::Rebuild => rebuild::report(&dotnet),
        Task::Dist => dist::make(&dotnet).map(drop),
        Task::Shipping { filter } => shipping::test(&dotnet, filter),
        Task::Distcc => shipping::test_distcc(),
        Task::Installed { route } => shipping::test_installed(&dotnet, route),
    }
}
