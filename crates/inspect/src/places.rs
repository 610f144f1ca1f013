//! From IL offsets to lines of source.

use kiln_decompile::{Decompiler, is_compiler_made};
use kiln_driver::Sources;
use kiln_ir::{Function, Position};
use kiln_metadata::{SourceSpan, Token};
use kiln_types::Method;
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::cell::RefCell;
use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

/// The lines of one statement, counting from 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct Place {
    pub file: String,
    pub line: u32,
    pub end_line: u32,
}

impl Place {
    fn new(file: String, span: SourceSpan) -> Self {
        Self { file, line: span.start_line, end_line: span.end_line }
    }

    /// From the current folder, when the file lies below it.
    pub(crate) fn short_path(&self) -> &Path {
        let path = Path::new(&self.file);
        std::env::current_dir().ok().and_then(|current| path.strip_prefix(current).ok()).unwrap_or(path)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.short_path().display(), self.line)
    }
}

pub(crate) struct Places {
    sources: Arc<Sources>,
    statements: RefCell<FxHashMap<Method, Statements>>,
}

/// The offset at which each statement of a method starts.
type Statements = Rc<[(u32, Place)]>;

impl Places {
    pub fn new(sources: Arc<Sources>) -> Self {
        Self { sources, statements: RefCell::default() }
    }

    /// Code that the C# compiler made up counts as part of the statement before it.
    pub fn at(&self, method: Method, offset: u32) -> Option<Place> {
        let statements = self.statements(method);
        Some(statements[..statements.partition_point(|(start, _)| *start <= offset)].last()?.1.clone())
    }

    /// The statements that a range of IL is part of. One line of lowered C# can stand for several.
    pub fn over(&self, method: Method, offsets: Range<u32>) -> Vec<Place> {
        let statements = self.statements(method);
        let later = statements.iter().filter(|(start, _)| offsets.start < *start && *start < offsets.end);
        self.at(method, offsets.start).into_iter().chain(later.map(|(_, place)| place.clone())).collect()
    }

    /// As [`Self::at`], but what comes before any statement counts as the first one. So do the methods that only
    /// serve a state machine, whose statements are all in its `MoveNext`.
    pub fn near(&self, method: Method, offset: u32) -> Option<Place> {
        let first = |method| self.statements(method).iter().map(|(_, place)| place).min().cloned();
        let machine = || match Decompiler::new(method.assembly(), None).state_machine(method.definition()) {
            Some(machine) => Some(machine.move_next),
            None => method.owner().method("MoveNext").ok().filter(|_| is_compiler_made(method.owner().name())),
        };
        self.at(method, offset).or_else(|| first(method)).or_else(|| first(machine()?))
    }

    pub fn has_symbols(&self, method: Method) -> bool {
        self.sources.pdb(method.assembly()).is_some()
    }

    /// The statement that an instruction comes from, then those whose calls it was inlined through.
    pub fn around(&self, function: &Function, position: Option<Position>) -> Vec<Place> {
        function.positions_around(position).filter_map(|position| self.at(position.method, position.offset)).collect()
    }

    fn statements(&self, method: Method) -> Statements {
        let mut all = self.statements.borrow_mut();
        all.entry(method.definition()).or_insert_with(|| self.read(method).unwrap_or_default()).clone()
    }

    fn read(&self, method: Method) -> Option<Statements> {
        let pdb = self.sources.pdb(method.assembly())?;
        let points = pdb.sequence_points(Token(method.token())).ok()?.into_iter();
        let statements = points
            .filter_map(|point| Some((point.offset, Place::new(pdb.document_path(point.document).ok()?, point.span?))));
        Some(statements.collect())
    }
}
