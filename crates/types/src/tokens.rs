//! What the tokens in a method's body mean.
//!
//! Each row is resolved once, with placeholders for generic parameters. A use then only substitutes its context.

use std::sync::OnceLock;

use kiln_metadata::signature::{self, Type};
use kiln_metadata::{Image, Table, Token, rows};

use crate::definition::ENCLOSING_LIMIT;
use crate::instantiate::substitute_all;
use crate::intern::{Memo, cached, empty_cells};
use crate::member_reference::Reference;
use crate::signature::Decoder;
use crate::{Assembly, Context, Field, Method, Result, Signature, Ty, TypeError};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Member {
    Type(Ty),
    Method(Method),
    Field(Field),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Local {
    pub ty: Ty,
    pub pinned: bool,
}

pub(crate) struct TokenCache {
    pub assemblies: RowCache<Assembly>,
    pub type_definitions: RowCache<Ty>,
    type_references: RowCache<Ty>,
    type_specifications: RowCache<Ty>,
    methods: RowCache<Method>,
    fields: RowCache<Field>,
    member_references: RowCache<Reference>,
    /// The generic method's token, and its arguments.
    method_specifications: RowCache<(Token, &'static [Ty])>,
    locals: RowCache<&'static [Local]>,
}

impl TokenCache {
    pub fn new(image: &Image) -> Self {
        Self {
            assemblies: RowCache::new(image, Table::AssemblyRef),
            type_definitions: RowCache::new(image, Table::TypeDef),
            type_references: RowCache::new(image, Table::TypeRef),
            type_specifications: RowCache::new(image, Table::TypeSpec),
            methods: RowCache::new(image, Table::MethodDef),
            fields: RowCache::new(image, Table::Field),
            member_references: RowCache::new(image, Table::MemberRef),
            method_specifications: RowCache::new(image, Table::MethodSpec),
            locals: RowCache::new(image, Table::StandAloneSig),
        }
    }
}

const ROWS_PER_PAGE: usize = 64;

type Page<T> = Box<[OnceLock<T>]>;

/// One value for each row of a table.
pub(crate) struct RowCache<T> {
    table: Table,
    /// Few of a large assembly's rows are ever used, so cells are made a page at a time.
    pages: Box<[OnceLock<Page<T>>]>,
    rows: u32,
    /// For the rows that a dynamic module gains.
    later: Memo<Token, T>,
}

impl<T: Copy> RowCache<T> {
    fn new(image: &Image, table: Table) -> Self {
        let rows = image.row_count(table);
        Self { table, pages: empty_cells(rows as usize / ROWS_PER_PAGE + 1), rows, later: Memo::default() }
    }

    fn cell(&self, row: u32) -> Option<&OnceLock<T>> {
        let page = self.pages.get(row as usize / ROWS_PER_PAGE).filter(|_| row <= self.rows)?;
        Some(&page.get_or_init(|| empty_cells(ROWS_PER_PAGE))[row as usize % ROWS_PER_PAGE])
    }

    /// A token that is not a row of the table is left for `load` to report.
    pub fn get_or_load(&self, token: Token, load: impl FnOnce() -> Result<T>) -> Result<T> {
        match self.cell(token.row()) {
            Some(cell) if token.is(self.table) => cached(cell, load).copied(),
            _ => self.later.get_or_compute(token, load),
        }
    }
}

impl Assembly {
    /// A TypeDef or TypeRef of a generic type gives its definition.
    pub fn resolve_type(self, token: u32, context: Context) -> Result<Ty> {
        let token = Token(token);
        let ty = self.open_type(token)?;
        if token.is(Table::TypeSpec) { ty.substitute(context) } else { Ok(ty) }
    }

    /// The assembly that a TypeRef names, and those that it is forwarded to, as far as they can be loaded.
    pub fn route_to_type(self, token: u32) -> Vec<Assembly> {
        let Ok(rows::TypeRef { scope, namespace, name }) = self.row(Token(token)) else { return Vec::new() };
        let first = scope.is(Table::AssemblyRef).then(|| self.referenced_assembly(scope).ok()).flatten();
        let route = std::iter::successors(first, |assembly| assembly.forwarded_to(namespace, name));
        route.take(crate::assembly::FORWARDER_LIMIT).collect()
    }

    /// Like [`Self::resolve_type`], where a generic definition without arguments is a mistake.
    pub(crate) fn resolve_complete_type(self, token: Token, context: Context) -> Result<Ty> {
        let ty = self.resolve_type(token.0, context)?;
        if token.is(Table::TypeSpec) { Ok(ty) } else { ty.instantiate(&[]) }
    }

    pub fn resolve_method(self, token: u32, context: Context) -> Result<Method> {
        match self.resolve_token(token, context)? {
            Member::Method(method) => Ok(method),
            _ => Err(self.unexpected(Token(token), "a method")),
        }
    }

    pub fn resolve_field(self, token: u32, context: Context) -> Result<Field> {
        match self.resolve_token(token, context)? {
            Member::Field(field) => Ok(field),
            _ => Err(self.unexpected(Token(token), "a field")),
        }
    }

    pub fn resolve_token(self, token: u32, context: Context) -> Result<Member> {
        let token = Token(token);
        match token.table() {
            Some(Table::TypeDef | Table::TypeRef | Table::TypeSpec) => {
                self.resolve_type(token.0, context).map(Member::Type)
            }
            Some(Table::MethodDef) => self.method_definition(token).map(Member::Method),
            Some(Table::Field) => self.field_definition(token).map(Member::Field),
            Some(Table::MemberRef) => {
                self.0.tokens.member_references.get_or_load(token, || Reference::load(self, token))?.resolve(context)
            }
            Some(Table::MethodSpec) => self.method_specification(token, context).map(Member::Method),
            _ => Err(self.unexpected(token, "a type or member")),
        }
    }

    /// The signature of a `calli`.
    pub fn resolve_signature(self, token: u32, context: Context) -> Result<Signature> {
        let row: rows::StandAloneSig = self.row(Token(token))?;
        Decoder::new(self).method(&self.read(|_| signature::method(row.signature))?)?.substitute(context)
    }

    /// Token 0 means no locals.
    pub fn resolve_locals(self, token: u32, context: Context) -> Result<Vec<Local>> {
        let Some(token) = Token(token).non_null() else { return Ok(Vec::new()) };
        let locals = self.0.tokens.locals.get_or_load(token, || {
            let row: rows::StandAloneSig = self.row(token)?;
            Ok(Decoder::new(self).locals(row.signature)?.leak())
        })?;
        locals.iter().map(|&local| Ok(Local { ty: local.ty.substitute(context)?, ..local })).collect()
    }

    /// With placeholders for a TypeSpec's generic parameters.
    pub(crate) fn open_type(self, token: Token) -> Result<Ty> {
        match token.table() {
            Some(Table::TypeDef) => self.type_definition(token),
            Some(Table::TypeRef) => self.type_reference(token, ENCLOSING_LIMIT),
            Some(Table::TypeSpec) => {
                let load = || Decoder::new(self).ty(&self.type_specification(token)?);
                self.0.tokens.type_specifications.get_or_load(token, load)
            }
            _ => Err(self.unexpected(token, "a type")),
        }
    }

    fn type_specification(self, token: Token) -> Result<Type> {
        self.read(|image| signature::type_spec(image.get::<rows::TypeSpec>(token)?.signature))
    }

    fn type_reference(self, token: Token, levels: usize) -> Result<Ty> {
        self.0.tokens.type_references.get_or_load(token, || {
            let rows::TypeRef { scope, namespace, name } = self.row(token)?;
            match scope.table() {
                Some(Table::AssemblyRef) => self.referenced_assembly(scope)?.top_level_type(namespace, name),
                Some(Table::Module) => self.top_level_type(namespace, name),
                Some(Table::TypeRef) if levels > 0 => {
                    self.type_reference(scope, levels - 1)?.nested_type(namespace, name)
                }
                Some(Table::TypeRef) => Err(self.malformed(format_args!("{token} encloses itself"))),
                _ => Err(TypeError::invalid(name, "it lies in another module, and .NET has one for each assembly")),
            }
        })
    }

    /// The namespace and name of a type, or of the generic type that a TypeSpec instantiates. It loads nothing.
    pub(crate) fn type_name(self, token: Token) -> Result<(&'static str, &'static str)> {
        match token.table() {
            Some(Table::TypeRef) => self.row(token).map(|row: rows::TypeRef| (row.namespace, row.name)),
            Some(Table::TypeSpec) => match self.type_specification(token)? {
                Type::Named { token, .. } if !token.is(Table::TypeSpec) => self.type_name(token),
                _ => Ok(("", "")),
            },
            _ => self.row(token).map(|row: rows::TypeDef| (row.namespace, row.name)),
        }
    }

    pub(crate) fn method_definition(self, token: Token) -> Result<Method> {
        self.0.tokens.methods.get_or_load(token, || {
            let owner = self.type_definition(self.read(|image| image.method_owner(token))?)?;
            let rows = owner.type_definition().map_or(&[][..], |definition| definition.methods());
            let index = rows.iter().position(|row| row.token == token);
            index.map(|index| owner.method_at(index)).ok_or_else(|| self.unexpected(token, "a member of its owner"))
        })
    }

    fn field_definition(self, token: Token) -> Result<Field> {
        self.0.tokens.fields.get_or_load(token, || {
            let owner = self.type_definition(self.read(|image| image.field_owner(token))?)?;
            let field = owner.fields().iter().find(|field| field.token() == token.0);
            field.copied().ok_or_else(|| self.unexpected(token, "a member of its owner"))
        })
    }

    fn method_specification(self, token: Token, context: Context) -> Result<Method> {
        let (generic, arguments) = self.0.tokens.method_specifications.get_or_load(token, || {
            let row: rows::MethodSpec = self.row(token)?;
            let trees = self.read(|_| signature::instantiation(row.instantiation))?;
            Ok((row.method, Decoder::new(self).types(&trees)?.leak()))
        })?;
        self.resolve_method(generic.0, context)?.instantiate(&substitute_all(arguments, context)?)
    }

    pub(crate) fn unexpected(self, token: Token, expected: &str) -> TypeError {
        self.malformed(format_args!("{token} is not {expected}"))
    }
}
