//! The `CMakeLists.txt` that builds units as [`NativeBuild`](crate::NativeBuild) does.

use crate::cxx::Family;
use crate::flags::{BESIDE_ITSELF, Flags};
use anyhow::{Result, ensure};

const TEMPLATE: &str = include_str!("template.cmake");

/// Its files are relative to the project's folder.
pub struct CmakeProject<'a> {
    /// Of the executable or library.
    pub file_name: &'a str,
    pub flags: Flags,
    pub sources: Vec<String>,
    pub cold_sources: Vec<String>,
    /// The user's objects and archives.
    pub linked_files: Vec<String>,
    /// Shared libraries that are linked.
    pub linked_shared: Vec<String>,
    /// Libraries that the linker is to find.
    pub linked_names: &'a [String],
    /// Shared libraries that go beside the output.
    pub beside: Vec<String>,
    pub runtime: Vec<String>,
}

impl CmakeProject<'_> {
    pub fn text(&self) -> Result<String> {
        let (flags, target) = (self.flags, self.flags.target);
        let [gcc, clang] = [Family::Gcc, Family::Clang].map(|family| flags.compile(family));
        let (common, gcc): (Vec<_>, Vec<_>) = gcc.into_iter().partition(|flag| clang.contains(flag));
        let clang = clang.into_iter().filter(|flag| !common.contains(flag)).collect();
        // CMake would garble the search path's dollar sign in an option.
        let (search_path, link): (Vec<_>, Vec<_>) = flags.link().into_iter().partition(|&flag| flag == BESIDE_ITSELF);
        let has_search_path = !search_path.is_empty() || !self.linked_shared.is_empty();
        let [first_libraries, last_libraries] = flags.system_libraries();
        let kind = match (target.is_library, target.is_static) {
            (false, _) => "EXECUTABLE",
            (true, false) => "SHARED",
            (true, true) => "STATIC",
        };
        fn names(files: &[String]) -> Vec<&str> {
            files.iter().map(String::as_str).collect()
        }
        let shared = self.linked_shared.iter().map(|name| format!("-l:{name}"));
        let by_name: Vec<_> = shared.chain(self.linked_names.iter().map(|name| format!("-l{name}"))).collect();
        let variables = [
            ("NAME", vec![self.file_name]),
            ("KIND", vec![kind]),
            ("TARGET", vec![target.triple()]),
            ("OPTIONS", common.clone()),
            ("GCC_OPTIONS", gcc),
            ("CLANG_OPTIONS", clang),
            ("OPTIMISATION", vec![flags.optimisation(false)]),
            ("COLD_OPTIMISATION", vec![flags.optimisation(true)]),
            ("LINK_OPTIONS", link),
            ("SEARCH_PATH", Vec::from_iter(has_search_path.then_some("$ORIGIN"))),
            ("FIRST_LIBRARIES", first_libraries),
            ("LINKED_FILES", names(&self.linked_files)),
            ("LINKED_NAMES", names(&by_name)),
            ("RUNTIME", names(&self.runtime)),
            ("LAST_LIBRARIES", last_libraries),
            ("BESIDE", names(&self.beside)),
            ("SOURCES", names(&self.sources)),
            ("COLD_SOURCES", names(&self.cold_sources)),
        ];
        let settings = variables.iter().map(|(name, values)| set(name, values)).collect::<Result<String>>()?;
        Ok(TEMPLATE.replacen("# SETTINGS\n", &settings, 1))
    }
}

fn set(name: &str, values: &[&str]) -> Result<String> {
    let separator = if values.len() > 3 { "\n  " } else { " " };
    let values = values.iter().map(|value| Ok(format!("{separator}{}", quoted(value)?))).collect::<Result<String>>()?;
    Ok(format!("set(KILN_{name}{values})\n"))
}

/// Some text would be read again as a list or an expression, by CMake or in the files that it writes.
fn quoted(text: &str) -> Result<String> {
    let is_safe = !text.contains(|c: char| c.is_control() || ";\\\"[]".contains(c))
        && !["$<", "$(", "${"].iter().any(|start| text.contains(start));
    ensure!(is_safe, "CMake cannot take the name {text:?}; rename it without ; \\ \" [ ] $< $( or ${{");
    Ok(format!("\"{}\"", text.replace('$', "\\$")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text_or_are_refused() {
        assert_eq!(quoted("a (b) $ENV{c} #é").unwrap(), r#""a (b) \$ENV{c} #é""#);
        for name in ["a;b", "a\")", "$<CONFIG>", "$(shell x)", "a\nb"] {
            assert!(quoted(name).is_err(), "{name}");
        }
    }
}
