//! What a PDB says about a method. Whatever is missing or damaged is left out.

use crate::{Importer, Linkage};
use kiln_metadata::{LocalName, Pdb, SequencePoint, Token};
use kiln_types::{Assembly, Method};

/// Where a statement starts. Lines and columns count from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Statement {
    pub file: String,
    pub line: u32,
    pub column: u16,
}

/// The statements of a method that has some.
pub struct Statements {
    pdb: &'static Pdb<'static>,
    points: Vec<SequencePoint>,
}

impl Statements {
    /// The statement that the IL at `offset` belongs to, unless the C# compiler made that code up.
    pub fn at(&self, offset: u32) -> Option<Statement> {
        self.statement(self.points_up_to(offset).last()?)
    }

    /// As [`Self::at`], but code that was made up counts as part of the statement before it.
    pub fn at_or_before(&self, offset: u32) -> Option<Statement> {
        self.points_up_to(offset).iter().rev().find_map(|point| self.statement(point))
    }

    /// The statement whose IL comes first.
    pub fn first(&self) -> Option<Statement> {
        self.points.iter().find_map(|point| self.statement(point))
    }

    /// Where the method ends, in the file of its first statement. Optimised IL seldom has a point for the closing brace.
    pub fn closing_line(&self) -> Option<u32> {
        let document = self.points.iter().find(|point| point.span.is_some())?.document;
        let spans = self.points.iter().filter(|point| point.document == document).filter_map(|point| point.span);
        let (first, last) = (spans.clone().next()?, spans.max_by_key(|span| (span.end_line, span.end_column))?);
        let is_brace = last.start_line == last.end_line && last.start_column + 1 == last.end_column;
        Some(if is_brace || last.start_line == first.start_line { last.end_line } else { last.end_line + 1 })
    }

    pub(crate) fn one_starts_at(&self, offset: u32) -> bool {
        self.points_up_to(offset).last().is_some_and(|point| point.offset == offset && point.span.is_some())
    }

    fn points_up_to(&self, offset: u32) -> &[SequencePoint] {
        &self.points[..self.points.partition_point(|point| point.offset <= offset)]
    }

    fn statement(&self, point: &SequencePoint) -> Option<Statement> {
        let (span, file) = (point.span?, self.pdb.document_path(point.document).ok()?);
        Some(Statement { file, line: span.start_line, column: span.start_column.try_into().ok()? })
    }
}

impl Importer {
    pub fn pdb(&self, assembly: Assembly) -> Option<&'static Pdb<'static>> {
        self.origin(assembly).is_user().then(|| (self.settings.pdb)(assembly))?
    }

    pub fn statements(&self, method: Method) -> Option<Statements> {
        let pdb = self.pdb_of(method)?;
        let points = pdb.sequence_points(Token(method.token())).ok()?;
        points.iter().any(|point| point.span.is_some()).then_some(Statements { pdb, points })
    }

    /// An interpreter has no use for names, so it is spared unpacking the PDB.
    pub(crate) fn local_names(&self, method: Method) -> Vec<LocalName<'static>> {
        let pdb = (self.settings.linkage != Linkage::Interpreted).then(|| self.pdb_of(method)).flatten();
        pdb.and_then(|pdb| pdb.local_names(Token(method.token())).ok()).unwrap_or_default()
    }

    /// The methods that the runtime gives an array have no row in any PDB.
    fn pdb_of(&self, method: Method) -> Option<&'static Pdb<'static>> {
        (!method.owner().is_array()).then(|| self.pdb(method.assembly()))?
    }
}
