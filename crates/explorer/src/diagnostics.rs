//! Finds the places in a compiler's error message.

use crate::protocol::{Diagnostic, Event};
use std::path::{Path, PathBuf};

/// Each of `files` lies in a folder of its own, below the same one. The message then calls it by its name alone.
pub fn failure(message: &str, files: &[PathBuf]) -> Event {
    let (mut lines, mut diagnostics) = (Vec::<String>::new(), Vec::new());
    for line in message.lines() {
        let found = files.iter().enumerate().find_map(|(index, path)| Some((index, path, split_at_path(line, path)?)));
        let Some((file, path, (before, after))) = found else {
            lines.push(line.into());
            continue;
        };
        if let Some((line, column, text)) = position(after) {
            // Where the place has a line to itself, the complaint is on the one before.
            let text = if text.is_empty() { lines.last().map_or("", String::as_str) } else { text };
            if !text.starts_with("warning") {
                diagnostics.push(Diagnostic {
                    file,
                    line,
                    column,
                    message: text.trim_start_matches("error").trim_start_matches([':', ' ']).into(),
                });
            }
        }
        lines.push(format!("{before}{}{after}", path.file_name().unwrap_or_default().display()));
    }
    Event::Failure { message: lines.join("\n"), diagnostics }
}

/// A compiler leaves out the part of a path that leads to the current folder.
fn split_at_path<'a>(line: &'a str, path: &Path) -> Option<(&'a str, &'a str)> {
    let relative = std::env::current_dir().ok().and_then(|current| path.strip_prefix(current).ok());
    [Some(path), relative].into_iter().flatten().find_map(|path| line.split_once(path.to_str()?))
}

/// Reads `(3,7): text`, `:3:7` or `:3: text`.
fn position(text: &str) -> Option<(u32, Option<u32>, &str)> {
    let rest = text.trim_start_matches(|letter: char| letter.is_ascii_digit() || "(),:".contains(letter));
    let mut numbers = text[..text.len() - rest.len()].split(['(', ')', ',', ':']).filter_map(|part| part.parse().ok());
    Some((numbers.next()?, numbers.next(), rest.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_place_is_found() {
        let files = ["/no where/0/a.cs", "/no where/1/a.cs"].map(PathBuf::from);
        let text = "fix these:\n/no where/1/a.cs(3,7): error CS1002: ; expected\n/no where/1/a.cs(1,1): warning CS1: w\n\
            /no where/0/a.cs:4: reflection\nerror: underflow\n --> /no where/0/a.cs:5:9";
        let Event::Failure { message, diagnostics } = failure(text, &files) else { panic!("not a failure") };
        let found: Vec<_> = diagnostics.iter().map(|it| (it.file, it.line, it.column, it.message.as_str())).collect();
        assert_eq!(
            found,
            [(1, 3, Some(7), "CS1002: ; expected"), (0, 4, None, "reflection"), (0, 5, Some(9), "underflow")]
        );
        assert!(message.starts_with("fix these:\na.cs(3,7): error") && message.ends_with(" --> a.cs:5:9"), "{message}");
    }
}
