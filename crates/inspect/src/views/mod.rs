//! A method at each stage, as lines that know their source.

mod asm;
mod lowered;
mod objdump;
mod selection;
mod translated;

pub(crate) use asm::METHODS_SECTION;
pub use asm::asm;
pub use lowered::{csharp, il};
pub(crate) use selection::absence;
pub use translated::{cpp, ir};

use crate::Place;
use selection::Selection;
use serde::Serialize;
use std::fmt;

#[derive(Serialize)]
pub struct View {
    /// What starts a comment in the view's language.
    pub comment: &'static str,
    /// Where code is that has no function of its own.
    pub notes: Vec<String>,
    pub sections: Vec<Section>,
}

/// One function, or one method with what the C# compiler made for it.
#[derive(Serialize)]
pub struct Section {
    pub title: String,
    pub lines: Vec<Line>,
}

#[derive(Serialize)]
pub struct Line {
    pub text: String,
    /// The statement that the line comes from, then those whose calls it was inlined through.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub source: Vec<Place>,
}

impl From<String> for Line {
    fn from(text: String) -> Self {
        Self { text, source: Vec::new() }
    }
}

impl fmt::Display for View {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.notes.iter().try_for_each(|note| writeln!(out, "{} {note}", self.comment))?;
        for (index, section) in self.sections.iter().enumerate() {
            if index > 0 || !self.notes.is_empty() {
                writeln!(out)?;
            }
            section.lines.iter().try_for_each(|line| writeln!(out, "{}", line.text))?;
        }
        Ok(())
    }
}
