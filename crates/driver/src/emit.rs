//! A program as a CMake project, which needs neither .NET nor kiln.

use crate::{Hooks, Job, Native, Options, generated_folder, header, library, native_libraries, runtime};
use anyhow::{Context, Result, ensure};
use kiln_toolchain::{CmakeProject, HEADER_NAME};
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// The project's files, by their paths in it.
#[derive(Default)]
struct Files(BTreeMap<String, Vec<u8>>);

/// Returns whether the program is closed or open, and why.
pub fn emit(options: &Options, folder: &Path, warn: &mut dyn FnMut(&str)) -> Result<String> {
    let _span = tracing::info_span!("emit").entered();
    ensure!(
        folder.is_dir() || !folder.exists(),
        "the output {} is not a folder; name a folder with -o",
        folder.display()
    );
    let job = Job::new(options, warn)?;
    let Native { units, names, is_open, interface, summary } = Native::of(&job.translate(&Hooks::default())?);
    let file_name = library::file_name(job.name(), options.target);
    let mut files = Files::default();

    files.add(format!("src/{HEADER_NAME}"), header());
    let (mut sources, mut cold_sources) = (Vec::new(), Vec::new());
    for unit in units {
        let list = if unit.cold { &mut cold_sources } else { &mut sources };
        list.push(files.add(format!("src/{}", unit.file_name()), unit.text));
    }
    if let Some(interface) = interface {
        files.add(format!("include/{}", library::header_of(file_name.as_ref()).display()), interface.header);
    }
    runtime::SOURCES.iter().for_each(|&(path, content)| _ = files.add(format!("runtime/{path}"), content));

    let scratch = job.cache.scratch()?;
    let remarks = job.native_libraries.copy(&names, scratch.path())?;
    // Two of the user's archives may have one name.
    let unshared = job.linked.unshared().enumerate().map(|(index, file)| files.copy(file, &format!("lib/{index}-")));
    let project = CmakeProject {
        file_name: &file_name.to_string_lossy(),
        flags: options.flags(),
        sources,
        cold_sources,
        linked_files: unshared.collect::<Result<_>>()?,
        linked_shared: job
            .linked
            .shared
            .iter()
            .map(|file| native_libraries::loaded_name(file))
            .collect::<Result<_>>()?,
        linked_names: &job.linked.names,
        beside: files.copy_libraries(&job.native_libraries.copied_to(scratch.path()))?,
        runtime: files.copy_libraries(&runtime::archives(&job.cache, options.target, is_open)?)?,
    };
    files.add("CMakeLists.txt".into(), project.text()?);
    tracing::info_span!("write").in_scope(|| generated_folder::write(folder, &files.0))?;
    Ok(summary + &remarks)
}

impl Files {
    fn add(&mut self, path: String, content: impl Into<Vec<u8>>) -> String {
        self.0.insert(path.clone(), content.into());
        path
    }

    fn copy(&mut self, file: &Path, prefix: &str) -> Result<String> {
        let content = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
        Ok(self.add(format!("{prefix}{}", file.file_name().unwrap_or_default().display()), content))
    }

    fn copy_libraries(&mut self, libraries: &[impl AsRef<Path>]) -> Result<Vec<String>> {
        libraries.iter().map(|library| self.copy(library.as_ref(), "lib/")).collect()
    }
}
