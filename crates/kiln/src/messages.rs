//! kiln's own messages, which go to standard error.

use anstyle::AnsiColor;
use clap::ValueEnum;
use std::fmt::Display;
use std::io::Write;
use std::sync::OnceLock;

static CHOSEN: OnceLock<Format> = OnceLock::new();

/// How a message starts, its colour, and its code in MSBuild's format.
const SEVERITIES: [(&str, AnsiColor, &str); 2] =
    [("error", AnsiColor::Red, "KILN0001"), ("warning", AnsiColor::Yellow, "KILN0002")];

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Human,
    Msbuild,
}

impl Format {
    pub fn choose(self) {
        CHOSEN.get_or_init(|| self);
    }
}

/// Unlike `eprintln!`, goes on when nobody reads standard error. Colours reach only a terminal, without `NO_COLOR`.
pub fn tell(message: impl Display) {
    let message = message.to_string();
    let marked =
        SEVERITIES.iter().find_map(|severity| Some((severity, message.strip_prefix(severity.0)?.strip_prefix(": ")?)));
    let line = match marked {
        Some(((name, _, code), text)) if CHOSEN.get() == Some(&Format::Msbuild) => for_msbuild(name, code, text),
        Some(((name, colour, _), text)) => {
            let style = colour.on_default().bold();
            format!("{style}{name}:{style:#} {text}")
        }
        None => message,
    };
    writeln!(anstream::stderr(), "{line}").ok();
}

/// MSBuild and editors read one line for each message, as `ORIGIN : error CODE: TEXT`.
fn for_msbuild(severity: &str, code: &str, text: &str) -> String {
    // The C# compiler's own errors are in that format.
    if text.lines().any(|line| line.contains(": error CS")) {
        return text.to_owned();
    }
    let text = text.lines().map(str::trim).collect::<Vec<_>>().join(" ");
    match place_in(&text) {
        Some((file, line)) => {
            let rest = text.strip_prefix(&format!("{file}:{line}: ")).unwrap_or(&text);
            format!("{file}({line}): {severity} {code}: {rest}")
        }
        None => format!("kiln : {severity} {code}: {text}"),
    }
}

/// The first `/path/file.cs:line`.
fn place_in(text: &str) -> Option<(&str, &str)> {
    let (end, extension) = [".cs:", ".fs:", ".vb:"].iter().filter_map(|it| Some((text.find(it)?, it))).min()?;
    let after = &text[end + extension.len()..];
    let line = after.split(|c: char| !c.is_ascii_digit()).next().filter(|line| !line.is_empty())?;
    Some((&text[text[..end].find('/')?..end + extension.len() - 1], line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn msbuild_gets_one_line_that_starts_with_the_place() {
        for (text, expected) in [
            ("/my app/a.cs:12: no varargs", "/my app/a.cs(12): error K1: no varargs"),
            ("--closed, but /a.fs:3 needs it", "/a.fs(3): error K1: --closed, but /a.fs:3 needs it"),
            ("cannot read /a.cs: gone.\n  Look again.", "kiln : error K1: cannot read /a.cs: gone. Look again."),
            ("fix these:\na.cs(1,2): error CS1002: ;", "fix these:\na.cs(1,2): error CS1002: ;"),
        ] {
            assert_eq!(for_msbuild("error", "K1", text), expected);
        }
    }
}
