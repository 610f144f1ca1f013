//! Lines of text, each tied to the IL and the source that it stands for.

use std::fmt::{self, Display};

use kiln_metadata::{LocalName, SequencePoint, SourceSpan, Token};
use kiln_types::Method;

use crate::Decompiler;
use crate::error::Error;

#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub lines: Vec<Line>,
    /// The paths of the source files, as the PDB has them.
    pub documents: Vec<String>,
    /// What could not be shown, and why. Each is also a comment in the lines.
    pub errors: Vec<String>,
    /// How many `goto` statements the C# needed.
    pub gotos: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// With its indentation.
    pub text: String,
    /// The definition of the method that the line is part of.
    pub method: Option<Method>,
    /// In that method's IL.
    pub offset: Option<u32>,
    /// How many bytes of IL from `offset` on the line stands for.
    pub length: u32,
    /// `None` for code that the compiler made up.
    pub source: Option<Source>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Source {
    /// An index in [`Listing::documents`].
    pub document: usize,
    pub span: SourceSpan,
}

/// A range of IL offsets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn join(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    fn last(self) -> u32 {
        self.end.saturating_sub(1).max(self.start)
    }
}

impl Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines.iter().try_for_each(|line| writeln!(f, "{}", line.text))
    }
}

/// What the PDB says about one method. A damaged PDB says nothing.
#[derive(Default)]
pub(crate) struct Symbols<'a> {
    pub points: Vec<SequencePoint>,
    pub locals: Vec<LocalName<'a>>,
}

impl<'a> Decompiler<'a> {
    pub(crate) fn symbols(&self, method: Method) -> Symbols<'a> {
        let Some(pdb) = &self.pdb else { return Symbols::default() };
        let token = Token(method.token());
        Symbols {
            points: pdb.sequence_points(token).unwrap_or_default(),
            locals: pdb.local_names(token).unwrap_or_default(),
        }
    }
}

impl Symbols<'_> {
    pub fn source(&self, offset: u32) -> Option<Source> {
        let point = self.points[..self.points.partition_point(|point| point.offset <= offset)].last()?;
        Some(Source { document: (point.document.row() as usize).checked_sub(1)?, span: point.span? })
    }
}

/// Builds a listing line by line.
pub(crate) struct Writer<'a> {
    decompiler: &'a Decompiler<'a>,
    pub listing: Listing,
    indent: &'static str,
    depth: usize,
    method: Option<Method>,
    pub symbols: Symbols<'a>,
    wants_gap: bool,
}

impl<'a> Writer<'a> {
    pub fn new(decompiler: &'a Decompiler<'a>, indent: &'static str) -> Self {
        let paths = decompiler.pdb.iter().flat_map(|pdb| pdb.documents().map(|token| pdb.document_path(token)));
        let listing = Listing { documents: paths.map(Result::unwrap_or_default).collect(), ..Listing::default() };
        Self { decompiler, listing, indent, depth: 0, method: None, symbols: Symbols::default(), wants_gap: false }
    }

    /// The lines that follow belong to `method`.
    pub fn set_method(&mut self, method: Option<Method>) {
        self.method = method;
        self.symbols = method.map(|method| self.decompiler.symbols(method)).unwrap_or_default();
    }

    pub fn line(&mut self, text: impl Display) {
        self.line_at(None, text);
    }

    pub fn line_at(&mut self, at: Option<Span>, text: impl Display) {
        if std::mem::take(&mut self.wants_gap) {
            self.listing.lines.push(Line { text: String::new(), method: None, offset: None, length: 0, source: None });
        }
        let text = format!("{}{text}", self.indent.repeat(self.depth));
        let source = at.and_then(|at| self.symbols.source(at.start).or(self.symbols.source(at.last())));
        let (offset, length) = (at.map(|at| at.start), at.map_or(0, |at| at.end - at.start));
        self.listing.lines.push(Line { text, method: self.method, offset, length, source });
    }

    /// Asks for an empty line, unless a block starts or ends here.
    pub fn gap(&mut self) {
        self.wants_gap = self.listing.lines.last().is_some_and(|line| line.text.trim_start() != "{");
    }

    pub fn indent(&mut self) {
        self.depth += 1;
    }

    pub fn outdent(&mut self) {
        self.depth = self.depth.saturating_sub(1);
    }

    pub fn open(&mut self) {
        self.line("{");
        self.indent();
    }

    pub fn close(&mut self) {
        self.wants_gap = false;
        self.outdent();
        self.line("}");
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Records that `place` could not be shown, and closes the blocks that it opened below `depth`.
    pub fn fail(&mut self, depth: usize, place: impl Display, error: &Error) {
        let message = format!("{place}: {error}");
        self.line(format_args!("// error: {}", message.escape_debug()));
        self.listing.errors.push(message);
        while self.depth > depth {
            self.close();
        }
    }
}

/// The items with commas between them.
pub(crate) fn commas<E>(items: impl IntoIterator<Item = Result<String, E>>) -> Result<String, E> {
    Ok(items.into_iter().collect::<Result<Vec<_>, E>>()?.join(", "))
}
