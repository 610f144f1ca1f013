//! Whether files may hold inline IL, judged by their bytes. The weaver has the last word, and hands the rest to csc.

use memchr::memmem;
use std::fs;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sign {
    None,
    /// What looks like a call of an intrinsic. Without its declaration, the stock compiler is sure to reject a real one.
    Call,
    /// The attribute, in a source file or an assembly.
    Declaration,
}

/// Files that cannot be read are left for the compiler to report.
pub(crate) fn strongest(files: impl IntoIterator<Item = impl AsRef<Path>>) -> Sign {
    files.into_iter().flat_map(fs::read).map(in_content).max().unwrap_or(Sign::None)
}

/// The files that a compiler's errors lie in.
pub(crate) fn faulty_files(errors: &str) -> Vec<PathBuf> {
    let places = errors.lines().filter_map(|line| line.split_once("): error CS")?.0.rsplit_once('('));
    let mut files: Vec<_> = places.map(|(file, _)| PathBuf::from(file.trim_start())).collect();
    files.dedup();
    files
}

fn in_content(mut content: Vec<u8>) -> Sign {
    // Without its zeros, UTF-16 spells these words as UTF-8 does.
    if content.starts_with(b"\xFF\xFE") || content.starts_with(b"\xFE\xFF") {
        content.retain(|&byte| byte != 0);
    }
    if memmem::find(&content, b"CompilerIntrinsic").is_some() {
        return Sign::Declaration;
    }
    let is_assembly = content.starts_with(b"MZ\x90");
    if !is_assembly && has_call(&content) { Sign::Call } else { Sign::None }
}

fn has_call(source: &[u8]) -> bool {
    let calls_il = |at: usize| {
        !source[..at].last().is_some_and(u8::is_ascii_alphanumeric)
            && matches!(source[at + 2..].trim_ascii_start().first(), Some(b'(' | b'<'))
    };
    // A library may give the intrinsic another name, but hardly any IL loads nothing.
    let loads =
        |opcode: &&str| memmem::find_iter(source, opcode).any(|at| source[..at].trim_ascii_end().ends_with(b"("));
    memmem::find_iter(source, b"il").any(calls_il)
        || ["ldarg", "ldloc", "ldc.", "ldstr", "ldsfld", "ldnull", "@sizeof"].iter().any(loads)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signs_are_found_in_any_encoding() {
        for (text, expected) in [
            ("var il = method.GetILGenerator(); il.Emit(OpCodes.Ret); Fail(nil<int>());", Sign::None),
            ("return il<int>(add);", Sign::Call),
            ("il (nop);", Sign::Call),
            ("Asm.Emit(ldarg, x);", Sign::Call),
            ("[CompilerIntrinsic] static extern void asm(params object[] args);", Sign::Declaration),
        ] {
            let wide = |order: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(order).collect();
            for content in [text.into(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
                assert_eq!(in_content(content), expected, "{text}");
            }
        }
    }

    #[test]
    fn errors_name_their_files() {
        let errors = "app does not build:\n/a (1)/b.cs(3,9): error CS0103: The name 'il' (x) [/a/app.csproj]\n\
                      /a/c.cs(1,1): warning CS0168: unused";
        assert_eq!(faulty_files(errors), [PathBuf::from("/a (1)/b.cs")]);
    }
}
