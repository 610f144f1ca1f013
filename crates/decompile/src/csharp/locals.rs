//! The variables of a method: their names, and what C# lets code do through each `ref`.

use std::cell::Cell;

use kiln_metadata::Token;
use kiln_types::{Method, Primitive, Ty};
use rustc_hash::{FxHashMap, FxHashSet};

use super::scope::{Scope, without_arity};
use crate::companions::COMPILER_SERVICES;
use crate::expr::{Expr, Op, Var};
use crate::flow::Role;
use crate::numbers::{self, Class};
use crate::parameters::{self, Passing};
use crate::tree::{Kind, Stmt, Tree, walk};

pub struct Locals {
    /// Empty for a variable that the tree does not use.
    pub names: Vec<String>,
    pub read_only: Vec<bool>,
    method: Method,
    fresh_names: Cell<usize>,
}

impl Locals {
    /// `parameters` are the names in the method's declaration.
    pub fn of(tree: &Tree, parameters: &[String], scope: &Scope) -> Self {
        let (method, variables) = (tree.function.method, &tree.function.variables);
        let this = variables.first().filter(|first| first.role == Role::This).map(|_| "this".to_owned());
        let mut names: Vec<_> = this.into_iter().chain(parameters.iter().cloned()).collect();
        let mut read_only = vec![false; variables.len()];
        let first = names.len() - parameters.len();
        for (index, flag) in read_only.iter_mut().skip(first).take(parameters.len()).enumerate() {
            *flag = matches!(parameters::passing(method, index), Passing::In | Passing::RefReadOnly);
        }
        if first == 1 && !method.is_constructor() {
            let marked = [
                method.attribute(COMPILER_SERVICES, READ_ONLY),
                method.owner().attribute(COMPILER_SERVICES, READ_ONLY),
            ];
            read_only[0] = marked.iter().any(Option::is_some) && !scope.has_init_accessors(method.owner());
        }
        let generic_parameters = [method.arguments(), method.owner().arguments()].concat();
        let taken = names.iter().cloned().chain(generic_parameters.iter().map(|ty| scope.identifier(ty.name())));
        let sources =
            variables.iter().filter_map(|variable| variable.name.as_deref()).map(|name| scope.identifier(name));
        let (in_scope, reserved) = (taken.collect(), sources.collect());
        names.resize(variables.len(), String::new());
        let mut namer = Namer { tree, scope, names, in_scope, reserved, counts: FxHashMap::default() };
        namer.block(&[&tree.body]);

        let mut locals = Self { names: namer.names, read_only, method, fresh_names: Cell::new(0) };
        while locals.spread_read_only(tree) {}
        locals
    }

    /// Returns whether another variable turned out to need `ref readonly`.
    fn spread_read_only(&mut self, tree: &Tree) -> bool {
        let mut has_changed = false;
        walk(&tree.body, &mut |stmt| {
            let declared = if let Kind::Declare(var) = stmt.kind { Some(var).zip(stmt.value.as_ref()) } else { None };
            if let Some((var, value)) = declared.or(stmt.definition())
                && (numbers::class(tree.function.variables[var].ty) == Class::Ref && self.is_read_only(value))
            {
                has_changed |= !std::mem::replace(&mut self.read_only[var], true);
            }
        });
        has_changed
    }

    /// A name for a variable that only the text has.
    pub fn fresh_name(&self) -> String {
        format!("__value{}", self.fresh_names.replace(self.fresh_names.get() + 1) + 1)
    }

    /// Also `this` of a struct in a box, which is how it calls `base`.
    pub fn is_this(&self, expr: &Expr) -> bool {
        match (&expr.op, &expr.args[..]) {
            (Op::Box, [value]) => value.op == Op::Deref && self.is_this(&value.args[0]),
            _ => expr.var() == Some(0) && !self.method.is_static(),
        }
    }

    pub fn is_read_only(&self, reference: &Expr) -> bool {
        match (&reference.op, &reference.args[..]) {
            _ if !reference.is_ref() => false,
            (&Op::Var(var), _) => self.read_only[var],
            (&Op::Call(method, _), _) => parameters::returns_read_only(method),
            (&Op::Field(field), _) => parameters::is_marked(field.owner().assembly(), Token(field.token()), READ_ONLY),
            (Op::AddressOf, [Expr { op: Op::Field(field), .. }]) if field.is_read_only() => {
                let initializes = if field.is_static() { ".cctor" } else { ".ctor" };
                self.method.name() != initializes || self.method.owner() != field.owner()
            }
            (Op::AddressOf, [place]) => place.args.first().is_some_and(|inner| self.is_read_only(inner)),
            (_, args) => args.iter().any(|arg| self.is_read_only(arg)),
        }
    }

    /// Whether a `ref` leads to a variable that cannot move, whose address C# takes with `&`.
    pub fn is_fixed(&self, reference: &Expr) -> bool {
        let (Op::AddressOf, [place]) = (&reference.op, &reference.args[..]) else { return false };
        match (&place.op, &place.args[..]) {
            (Op::Var(_), _) => true,
            (Op::Field(_) | Op::Deref, [inner]) => numbers::class(inner.ty) <= Class::Pointer || self.is_fixed(inner),
            _ => false,
        }
    }
}

pub const READ_ONLY: &str = "IsReadOnlyAttribute";

struct Namer<'a> {
    tree: &'a Tree,
    scope: &'a Scope,
    names: Vec<String>,
    in_scope: FxHashSet<String>,
    /// The source's names, which made-up ones avoid.
    reserved: FxHashSet<String>,
    /// How often each stem was tried.
    counts: FxHashMap<String, usize>,
}

impl Namer<'_> {
    /// Lists that share one scope. A name is taken throughout it, even before its declaration.
    fn block(&mut self, lists: &[&[Stmt]]) {
        let statements = || lists.iter().copied().flatten();
        let declared = |stmt: &Stmt| if let Kind::Declare(var) = stmt.kind { Some(var) } else { None };
        self.with(statements().filter_map(declared).collect(), |namer| {
            for stmt in statements() {
                let bodies: Vec<_> = stmt.bodies.iter().map(Vec::as_slice).collect();
                match stmt.kind {
                    Kind::Switch(_) | Kind::For => namer.block(&bodies),
                    Kind::Catch(var) | Kind::Fixed(var) => namer.with(vec![var], |namer| namer.block(&bodies)),
                    _ => bodies.into_iter().for_each(|body| namer.block(&[body])),
                }
            }
        });
    }

    fn with(&mut self, vars: Vec<Var>, inside: impl FnOnce(&mut Self)) {
        vars.iter().for_each(|&var| self.name(var));
        inside(self);
        for var in vars {
            self.in_scope.remove(&self.names[var]);
        }
    }

    fn name(&mut self, var: Var) {
        let variable = &self.tree.function.variables[var];
        let source = variable.name.as_deref().filter(|&name| name != "_");
        let mut name = source.map(|name| self.scope.identifier(name)).filter(|name| !self.in_scope.contains(name));
        let stem = source.map_or_else(|| stem(variable.ty), str::to_owned);
        while name.is_none() {
            let count = *self.counts.entry(stem.clone()).and_modify(|count| *count += 1).or_insert(1);
            let candidate = self.scope.identifier(&if count == 1 { stem.clone() } else { format!("{stem}{count}") });
            let is_free = !self.in_scope.contains(&candidate) && !self.reserved.contains(&candidate);
            name = (is_free && !candidate.starts_with('@')).then_some(candidate);
        }
        self.names[var] = name.unwrap_or_default();
        self.in_scope.insert(self.names[var].clone());
    }
}

/// A name for a variable that has none, from its type: the last word of `TaskAwaiter` gives `awaiter`.
fn stem(ty: Ty) -> String {
    let name = without_arity(ty.name());
    let stem = match (numbers::class(ty), ty.primitive()) {
        (_, Some(Primitive::Bool)) => "flag",
        (_, Some(Primitive::Char)) => "character",
        (_, Some(_)) => "number",
        (Class::Pointer, _) => "pointer",
        (Class::Ref, _) => "reference",
        _ if ty.is_array() => "array",
        _ if name == "String" => "text",
        _ if name == "Object" => "obj",
        _ if name.starts_with("<>c__DisplayClass") => "closure",
        _ if name.contains(">d") => "machine",
        _ => name
            .rfind(char::is_uppercase)
            .map_or("", |start| &name[start..])
            .trim_end_matches(|it: char| !it.is_alphabetic()),
    };
    if stem.len() > 2 && stem.chars().all(char::is_alphabetic) { stem.to_lowercase() } else { "value".to_owned() }
}
