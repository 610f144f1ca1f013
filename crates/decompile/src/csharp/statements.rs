//! Statements, each on lines of its own.

use kiln_types::{Primitive, Ty};
use rustc_hash::FxHashMap;

use super::code::list;
use super::conversions::is_subtype;
use super::expressions::Expressions;
use crate::expr::{Expr, Op, Var};
use crate::flow::{Function, Values};
use crate::listing::Writer;
use crate::tree::{Kind, Label, Stmt, mentions};

/// A range with more values than this becomes one pattern.
const LISTED_CASES: i128 = 16;

pub struct Statements<'a, 'w> {
    out: &'a mut Writer<'w>,
    print: Expressions<'a>,
    function: &'a Function,
    /// That of the method, or `bool` in a filter.
    result: Ty,
    labels: FxHashMap<Label, String>,
    /// How many names have been made of each stem.
    counts: FxHashMap<String, usize>,
}

impl<'a, 'w> Statements<'a, 'w> {
    pub fn new(out: &'a mut Writer<'w>, print: Expressions<'a>, function: &'a Function, result: Ty) -> Self {
        Self { out, print, function, result, labels: FxHashMap::default(), counts: FxHashMap::default() }
    }

    pub fn block(&mut self, body: &[Stmt]) {
        self.out.open();
        self.list(body);
        self.out.close();
    }

    fn list(&mut self, body: &[Stmt]) {
        for (index, stmt) in body.iter().enumerate() {
            self.statement(stmt, index + 1 == body.len());
        }
    }

    fn statement(&mut self, stmt: &Stmt, is_last: bool) {
        let (print, value) = (self.print, stmt.value.as_ref());
        let condition = || value.map_or_else(String::new, |value| print.condition(value).text);
        let line = match stmt.kind {
            Kind::Do | Kind::Declare(_) => self.simple(stmt) + ";",
            Kind::Return => {
                value.map_or("return;".to_owned(), |value| format!("return {};", print.value(value, self.result)))
            }
            Kind::Throw => value.map_or("throw;".to_owned(), |value| format!("throw {};", self.thrown(value))),
            Kind::Break => "break;".to_owned(),
            Kind::Continue => "continue;".to_owned(),
            Kind::Goto(label) => {
                self.out.listing.gotos += 1;
                format!("goto {};", self.label(label))
            }
            Kind::Label(label) => {
                let label = self.label(label);
                self.out.outdent();
                self.out.line(format_args!("{label}:{}", if is_last { " ;" } else { "" }));
                return self.out.indent();
            }
            Kind::If => return self.choice(stmt, ""),
            Kind::Switch(ref cases) => return self.switch(stmt, cases),
            Kind::Try => return self.protected(&stmt.bodies[0], &stmt.bodies[1]),
            Kind::DoWhile => {
                self.out.line("do");
                self.block(&stmt.bodies[0]);
                return self.out.line_at(stmt.at, format_args!("while ({});", condition()));
            }
            Kind::Forever(_) => "while (true)".to_owned(),
            Kind::While => format!("while ({})", condition()),
            Kind::For => {
                let [first, step] = [0, 1].map(|part| list(stmt.bodies[part].iter().map(|stmt| self.simple(stmt))));
                format!("for ({first}; {}; {step})", condition())
            }
            Kind::Fixed(var) => format!(
                "fixed ({} = {})",
                self.declaration(var),
                value.map_or(String::new(), |it| self.pinned(it, var))
            ),
            Kind::Catch(var) => format!(
                "catch{}{}",
                self.caught(stmt, var),
                value.map_or(String::new(), |_| format!(" when ({})", condition()))
            ),
            Kind::Finally => "finally".to_owned(),
            Kind::Fault => "fault".to_owned(),
        };
        self.out.line_at(stmt.at, line);
        if let Some(body) = stmt.bodies.last() {
            self.block(body);
        }
    }

    /// An expression or a declaration.
    fn simple(&self, stmt: &Stmt) -> String {
        let Kind::Declare(var) = stmt.kind else {
            return stmt.value.as_ref().map_or_else(String::new, |value| self.print.statement(value));
        };
        let unset = Expr::leaf(Op::Default, self.function.variables[var].ty);
        match stmt.value.as_ref().or(Some(&unset).filter(|unset| unset.is_ref())) {
            Some(value) => format!("{} = {}", self.declaration(var), self.print.value(value, unset.ty)),
            None => self.declaration(var),
        }
    }

    fn declaration(&self, var: Var) -> String {
        let ty = self.print.scope.ty(self.function.variables[var].ty);
        let ty = if self.print.locals.read_only[var] { ty.replacen("ref ", "ref readonly ", 1) } else { ty };
        format!("{ty} {}", self.print.locals.names[var])
    }

    fn pinned(&self, source: &Expr, var: Var) -> String {
        let is_variable = source.is_ref() && source.ty.element() == self.function.variables[var].ty.element();
        let code = self.print.code(source);
        if is_variable { code.prefixed("&").text } else { code.text }
    }

    fn thrown(&self, value: &Expr) -> String {
        let exception = value.ty.universe().known.exception;
        self.print.converted(value, if is_subtype(value.ty, exception) { value.ty } else { exception }).text
    }

    fn unique(&mut self, stem: String) -> String {
        let count = *self.counts.entry(stem.clone()).and_modify(|count| *count += 1).or_insert(1);
        if count == 1 { stem } else { format!("{stem}_{count}") }
    }

    fn label(&mut self, label: Label) -> String {
        if !self.labels.contains_key(&label) {
            let stem =
                self.function.blocks.get(label).map_or("end".to_owned(), |block| format!("IL_{:04x}", block.offset));
            let name = self.unique(stem);
            self.labels.insert(label, name);
        }
        self.labels[&label].clone()
    }

    fn choice(&mut self, stmt: &Stmt, prefix: &str) {
        let test = stmt.value.as_ref().map_or_else(String::new, |test| self.print.condition(test).text);
        self.out.line_at(stmt.at, format_args!("{prefix}if ({test})"));
        self.block(&stmt.bodies[0]);
        match &stmt.bodies[1][..] {
            [] => {}
            [next] if next.kind == Kind::If => self.choice(next, "else "),
            otherwise => {
                self.out.line("else");
                self.block(otherwise);
            }
        }
    }

    fn switch(&mut self, stmt: &Stmt, cases: &[Values]) {
        let Some(subject) = &stmt.value else { return };
        let ty = if subject.is_bool() { subject.ty.universe().primitive(Primitive::I32) } else { subject.ty };
        let scope = self.print.scope;
        let constant = |value: i128| scope.integer(value as i64, ty, false);
        self.out.line_at(stmt.at, format_args!("switch ({})", self.print.exact(subject, ty)));
        self.out.open();
        for (values, body) in cases.iter().zip(&stmt.bodies) {
            for &(low, high) in values {
                if high - low < LISTED_CASES {
                    (low..=high).for_each(|value| self.out.line(format_args!("case {}:", constant(value))));
                } else {
                    let [low, high] = [low, high].map(|bound| constant(bound).within(super::code::Precedence::Unary));
                    self.out.line(format_args!("case >= {low} and <= {high}:"));
                }
            }
            if values.is_empty() {
                self.out.line("default:");
            }
            self.out.indent();
            self.list(body);
            self.out.outdent();
        }
        self.out.close();
    }

    /// What follows `catch`. Only IL can catch an `object`; C# sees it wrapped in an exception.
    fn caught(&self, catch: &Stmt, var: Var) -> String {
        let known = &self.result.universe().known;
        let is_used = mentions(std::slice::from_ref(catch), var) > 0;
        let ty = match self.function.variables[var].ty {
            ty if ty != known.object => ty,
            _ if !is_used => return String::new(),
            _ if self.print.scope.is_legal => known.exception,
            object => object,
        };
        let name = if is_used { format!(" {}", self.print.locals.names[var]) } else { String::new() };
        format!(" ({}{name})", self.print.scope.ty(ty))
    }

    fn protected(&mut self, body: &[Stmt], handlers: &[Stmt]) {
        let helpers: Vec<_> = handlers.iter().map(|handler| self.helper(handler)).collect();
        self.out.line("try");
        self.block(body);
        for (handler, helper) in handlers.iter().zip(helpers) {
            match (&handler.kind, helper) {
                (&Kind::Catch(var), Some(call)) => {
                    self.out.line_at(handler.at, format_args!("catch{} when ({call})", self.caught(handler, var)));
                    self.block(&handler.bodies[1]);
                }
                (_, Some(flag)) => {
                    // The filter only notes the exception, which keeps the order of outer filters and this block.
                    self.out.line(format_args!("catch when (!({flag} = true))"));
                    self.block(&[Stmt::plain(Kind::Throw)]);
                    self.out.line("finally");
                    self.out.open();
                    self.out.line(format_args!("if ({flag})"));
                    self.block(&handler.bodies[0]);
                    self.out.close();
                }
                (_, None) => self.statement(handler, false),
            }
        }
    }

    /// Declares what stands in for a handler that C# lacks: a function for a long filter, or a flag for `fault`.
    fn helper(&mut self, handler: &Stmt) -> Option<String> {
        match handler.kind {
            Kind::Catch(var) if !handler.bodies[0].is_empty() => {
                let name = self.unique("__filter".to_owned());
                let is_used = mentions(&handler.bodies[0], var) > 0;
                let [parameter, argument] = if is_used {
                    [self.declaration(var), self.print.locals.names[var].clone()]
                } else {
                    Default::default()
                };
                self.out.line_at(handler.at, format_args!("bool {name}({parameter})"));
                let boolean = self.result.universe().primitive(Primitive::Bool);
                let result = std::mem::replace(&mut self.result, boolean);
                self.block(&handler.bodies[0]);
                self.result = result;
                Some(format!("{name}({argument})"))
            }
            Kind::Fault if self.print.scope.is_legal => {
                let flag = self.unique("__faulted".to_owned());
                self.out.line(format_args!("bool {flag} = false;"));
                Some(flag)
            }
            _ => None,
        }
    }
}
