//! Building a project with the weaver as its compiler.

use crate::signs::{self, Sign};
use crate::tool;
use anyhow::{Result, bail};
use kiln_toolchain::{BuiltProject, Cache, Dotnet, ProjectBuild, files_in};
use std::fs;

/// Where the weaver leaves a file for each assembly with inline IL, which holds that assembly's errors.
const REPORTS_VARIABLE: &str = "KILN_WEAVER_REPORTS";

/// Only MSBuild knows a project's files, so the stock build goes first, unless an earlier build has found inline IL.
pub fn build_project(mut build: ProjectBuild, dotnet: &Dotnet, cache: &Cache) -> Result<BuiltProject> {
    // MSBuild would not notice that the compiler has changed.
    let artifacts = build.folder().join(tool::version());
    let reports = artifacts.join("reports");
    let known = if reports.is_dir() { files_in(&reports, "txt")? } else { Vec::new() };
    if known.is_empty() {
        let stock = build.run();
        let needs_weaver = match &stock {
            Ok(output) => signs::strongest([&output.path]) == Sign::Declaration,
            Err(error) => signs::strongest(signs::faulty_files(&format!("{error:#}"))) != Sign::None,
        };
        if !needs_weaver {
            return Ok(build.finish(stock?));
        }
    }

    fs::create_dir_all(&reports)?;
    known.iter().try_for_each(|report| fs::write(report, ""))?;
    build.use_compiler(&tool::build(dotnet, cache)?.script(), &artifacts, (REPORTS_VARIABLE, &reports));
    let woven = build.run();
    let errors = files_in(&reports, "txt")?.iter().map(fs::read_to_string).collect::<Result<String, _>>()?;
    if !errors.is_empty() {
        bail!("{} does not build; fix these errors:\n{}", build.project.display(), errors.trim_end());
    }
    Ok(build.finish(woven?))
}
