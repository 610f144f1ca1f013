//! Assemblies that a running program builds row by row. A type of one can be loaded once it is declared complete.

use std::sync::atomic::Ordering::Relaxed;

use kiln_metadata::{Growing, Image, Table, Token, rows, translate_signature};
use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use crate::assembly::{TypeIndex, TypeKey, key_token, qualified};
use crate::definition::ENCLOSING_LIMIT;
use crate::intern::Memo;
use crate::{Assembly, Result, Ty, Universe};

const NO_OWNER: Token = Token(0);

#[derive(Default)]
pub(crate) struct DynamicModule {
    complete: Mutex<FxHashSet<Token>>,
    /// The complete types.
    pub index: Mutex<TypeIndex>,
    references: Memo<Assembly, Token>,
    /// See [`Assembly::enclosing_definition`].
    stand_ins: Memo<Token, Ty>,
}

impl Universe {
    /// `tables` must hold the Assembly row. The result is [apart](Assembly::is_apart).
    pub fn define_assembly(&'static self, tables: &'static Growing) -> Result<Assembly> {
        let serial = self.last_serial.fetch_add(1, Relaxed) + 1;
        Assembly::new(self, Ok(Image::over(tables)), "(unnamed)", serial)
    }
}

impl Assembly {
    pub fn is_dynamic(self) -> bool {
        self.0.dynamic.is_some()
    }

    /// Says that the type's own rows, and those of its members, will not change.
    pub fn complete_type(self, token: u32) -> Result<Ty> {
        let (module, token) = (self.dynamic_module()?.0, Token(token));
        let rows::TypeDef { namespace, name, .. } = self.row(token)?;
        let enclosing = self.read(|image| image.enclosing_type(token))?;
        module.complete.lock().insert(token);
        module.index.lock().insert(TypeKey { enclosing, namespace, name }, token);
        self.type_definition(token)
    }

    /// Withdraws a type that proved invalid, so that no name or token leads to it.
    pub fn reject_type(self, token: u32) {
        if let Some(module) = &self.0.dynamic {
            module.complete.lock().remove(&Token(token));
            module.index.lock().retain(|_, other| other.0 != token);
        }
    }

    fn is_incomplete(self, token: Token) -> bool {
        self.0.dynamic.as_ref().is_some_and(|module| !module.complete.lock().contains(&token))
    }

    pub(crate) fn check_complete(self, token: Token) -> Result<()> {
        if !self.is_incomplete(token) {
            return Ok(());
        }
        let rows::TypeDef { namespace, name, .. } = self.row(token)?;
        Err(self.missing_type(qualified(namespace, name)))
    }

    /// A nested type may be completed before the type around it, for which a class with no members then stands in.
    pub(crate) fn enclosing_definition(self, token: Token, levels: usize) -> Result<Ty> {
        let Some(module) = self.0.dynamic.as_ref().filter(|_| self.is_incomplete(token)) else {
            return self.type_definition_within(token, levels);
        };
        module.stand_ins.get_or_compute(token, || {
            Ok(self.hollow_class(token, self.row(token)?, self.declaring_definition(token, levels)?))
        })
    }

    fn dynamic_module(self) -> Result<(&'static DynamicModule, &'static Growing)> {
        self.0.dynamic.as_deref().zip(self.metadata().growing()).ok_or_else(|| self.malformed("it is not dynamic"))
    }
}

impl Ty {
    /// The nested types that were given a stand-in for this one.
    pub fn nested_types_completed_earlier(self) -> Vec<Ty> {
        let (assembly, token) = (self.assembly(), Token(self.token()));
        let had_stand_in = assembly.0.dynamic.as_ref().is_some_and(|module| module.stand_ins.contains(&token));
        let nested = had_stand_in.then(|| assembly.metadata().children(Table::TypeDef, token).ok()).flatten();
        nested.into_iter().flatten().filter_map(|nested| assembly.type_definition(nested).ok()).collect()
    }
}

/// Making references from a dynamic assembly. They go by name, and so load no type.
impl Assembly {
    /// A TypeRef to a type of `target`. `enclosing` is the reference to the type around it, or null.
    pub fn refer_to_type(self, target: Assembly, enclosing: Token, namespace: &str, name: &str) -> Result<Token> {
        let tables = self.dynamic_module()?.1;
        let scope = if enclosing.is_null() { self.refer_to_assembly(target)? } else { enclosing };
        self.add_row(Table::TypeRef, &[scope.0, tables.add_text(name), tables.add_text(namespace)])
    }

    /// A MemberRef, through `parent`, to the method or field that `source` defines with `token`.
    pub fn refer_to_member(self, parent: Token, source: Assembly, token: Token) -> Result<Token> {
        let (name, signature) = match token.table() {
            Some(Table::Field) => source.row(token).map(|row: rows::Field| (row.name, row.signature))?,
            Some(Table::MemberRef) => source.row(token).map(|row: rows::MemberRef| (row.name, row.signature))?,
            _ => source.row(token).map(|row: rows::MethodDef| (row.name, row.signature))?,
        };
        let translate = |token| self.translate_type(source, token, ENCLOSING_LIMIT);
        let signature = translate_signature(signature, |error| source.malformed(error), translate)?;
        let tables = self.dynamic_module()?.1;
        self.add_row(Table::MemberRef, &[parent.0, tables.add_text(name), tables.add_blob(&signature)])
    }

    fn translate_type(self, source: Assembly, token: Token, levels: usize) -> Result<Token> {
        if source == self || token.is_null() {
            return Ok(token);
        }
        let levels = levels.checked_sub(1).ok_or_else(|| source.malformed(format_args!("{token} encloses itself")))?;
        let (namespace, name, scope) = if token.is(Table::TypeRef) {
            source.row(token).map(|row: rows::TypeRef| (row.namespace, row.name, row.scope))?
        } else {
            let rows::TypeDef { namespace, name, .. } = source.row(token)?;
            (namespace, name, source.read(|image| image.enclosing_type(token))?.unwrap_or(NO_OWNER))
        };
        let (target, enclosing) = match scope.table() {
            Some(Table::AssemblyRef) => (source.referenced_assembly(scope)?, NO_OWNER),
            Some(Table::TypeDef | Table::TypeRef) => (source, self.translate_type(source, scope, levels)?),
            _ => (source, NO_OWNER),
        };
        self.refer_to_type(target, enclosing, namespace, name)
    }

    /// Two targets that share a name get a reference each.
    fn refer_to_assembly(self, target: Assembly) -> Result<Token> {
        if target == self {
            return Ok(Token::new(Table::Module, 1));
        }
        let (module, tables) = self.dynamic_module()?;
        module.references.get_or_compute(target, || {
            let row = target.read(|image| image.assembly())?;
            let [major, minor, build, revision] = [row.major, row.minor, row.build, row.revision].map(u32::from);
            let (name, culture) = (tables.add_text(row.name), tables.add_text(row.culture));
            let key = tables.add_blob(&key_token(row.public_key));
            let token = self.add_row(Table::AssemblyRef, &[major, minor, build, revision, 0, key, name, culture, 0])?;
            self.bind_reference(token.0, target);
            Ok(token)
        })
    }

    fn add_row(self, table: Table, cells: &[u32]) -> Result<Token> {
        self.dynamic_module()?.1.add_row(table, NO_OWNER, cells).map_err(|error| self.malformed(error))
    }
}
