//! A loaded assembly: its identity, and finding its types by name.

use std::cmp::Reverse;
use std::sync::OnceLock;

use kiln_metadata::{Image, Table, Token, rows};
use rustc_hash::FxHashMap;

use crate::dynamic_module::DynamicModule;
use crate::intern::{cached, handle, hash_text, leak};
use crate::tokens::TokenCache;
use crate::{Attribute, Context, Method, Result, Ty, TypeError, Universe};

/// More forwarders in a row than this are taken for a loop.
pub(crate) const FORWARDER_LIMIT: usize = 64;

handle!(Assembly(AssemblyData));

pub(crate) struct AssemblyData {
    hash: u64,
    /// Numbers those that were loaded apart, from 1.
    pub serial: u64,
    universe: &'static Universe,
    image: Image<'static>,
    name: &'static str,
    display_name: String,
    type_index: OnceLock<TypeIndex>,
    spellings: OnceLock<Spellings>,
    pub tokens: TokenCache,
    pub dynamic: Option<Box<DynamicModule>>,
    pub emitted_methods_class: OnceLock<Ty>,
}

/// Gives a TypeDef, or for a forwarded type the AssemblyRef to look in.
pub(crate) type TypeIndex = FxHashMap<TypeKey<'static>, Token>;

/// A type's namespace and name, by its enclosing type and its full name in lower case.
type Spellings = FxHashMap<(Option<Token>, String), (&'static str, &'static str)>;

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct TypeKey<'a> {
    pub enclosing: Option<Token>,
    pub namespace: &'a str,
    pub name: &'a str,
}

impl Assembly {
    /// `expected_name` stands for the assembly in errors that keep its own name from being read.
    pub(crate) fn new(
        universe: &'static Universe,
        image: kiln_metadata::Result<Image<'static>>,
        expected_name: &str,
        serial: u64,
    ) -> Result<Self> {
        let malformed = |error: kiln_metadata::Error| TypeError::BadImage {
            assembly: expected_name.to_owned(),
            message: error.to_string(),
        };
        let image = image.map_err(malformed)?;
        let rows::Assembly { name, major, minor, build, revision, culture, public_key, .. } =
            image.assembly().map_err(malformed)?;
        Ok(Self(leak(AssemblyData {
            hash: hash_text(serial, name),
            serial,
            universe,
            name,
            display_name: display_name(name, [major, minor, build, revision], culture, &key_token(public_key)),
            type_index: OnceLock::new(),
            spellings: OnceLock::new(),
            tokens: TokenCache::new(&image),
            dynamic: image.growing().map(|_| Box::default()),
            emitted_methods_class: OnceLock::new(),
            image,
        })))
    }

    pub fn universe(self) -> &'static Universe {
        self.0.universe
    }

    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// With version, culture and public key token.
    pub fn display_name(self) -> &'static str {
        &self.0.display_name
    }

    pub fn metadata(self) -> &'static Image<'static> {
        &self.0.image
    }

    /// Finds "Namespace.Outer+Inner", following forwarders. The name is taken literally, with no escapes or arguments.
    pub fn find_type(self, name: &str) -> Result<Ty> {
        self.find_nested(name.split('+'))
    }

    /// `path` is a name with its namespace, then the names of nested types.
    pub fn find_nested<'a>(self, mut path: impl Iterator<Item = &'a str>) -> Result<Ty> {
        let outermost = path.next().unwrap_or_default();
        let (namespace, name) = outermost.rsplit_once('.').unwrap_or(("", outermost));
        path.try_fold(self.top_level_type(namespace, name)?, |outer, name| outer.nested_type("", name))
    }

    /// Like [`Self::find_nested`], with no regard to case.
    pub fn find_nested_ignoring_case<'a>(self, mut path: impl Iterator<Item = &'a str>) -> Result<Ty> {
        let outermost = path.next().unwrap_or_default();
        let (namespace, name) = outermost.rsplit_once('.').unwrap_or(("", outermost));
        let (namespace, name) = self.respell(TypeKey { enclosing: None, namespace, name })?;
        path.try_fold(self.top_level_type(namespace, name)?, |outer, name| {
            let key = TypeKey { enclosing: Some(Token(outer.token())), namespace: "", name };
            outer.nested_type("", outer.assembly().respell(key)?.1)
        })
    }

    /// The namespace and name of the first type that differs from `key` only in case, or else those of `key`.
    fn respell<'a>(self, key: TypeKey<'a>) -> Result<(&'a str, &'a str)> {
        let fold = |key: &TypeKey| (key.enclosing, qualified(key.namespace, key.name).to_lowercase());
        let collect = || {
            self.search_index(|index| {
                let mut types: Vec<_> = index.iter().collect();
                types.sort_by_key(|&(_, token)| Reverse(token));
                types.into_iter().map(|(key, _)| (fold(key), (key.namespace, key.name))).collect::<Spellings>()
            })
        };
        // A dynamic module may gain types at any time.
        let spellings = if self.is_dynamic() { &collect()? } else { cached(&self.0.spellings, collect)? };
        Ok(spellings.get(&fold(&key)).copied().unwrap_or((key.namespace, key.name)))
    }

    pub(crate) fn top_level_type(self, namespace: &str, name: &str) -> Result<Ty> {
        let mut assembly = self;
        for _ in 0..FORWARDER_LIMIT {
            match assembly.look_up(TypeKey { enclosing: None, namespace, name })? {
                Some(token) if token.is(Table::TypeDef) => return assembly.type_definition(token),
                Some(reference) => assembly = assembly.referenced_assembly(reference)?,
                None => return Err(assembly.missing_type(qualified(namespace, name))),
            }
        }
        Err(TypeError::invalid(qualified(namespace, name), "its forwarders form a loop"))
    }

    pub(crate) fn forwarded_to(self, namespace: &str, name: &str) -> Option<Assembly> {
        let token = self.look_up(TypeKey { enclosing: None, namespace, name }).ok()??;
        token.is(Table::AssemblyRef).then(|| self.referenced_assembly(token).ok())?
    }

    pub(crate) fn missing_type(self, name: String) -> TypeError {
        TypeError::MissingType { name, assembly: self.display_name().to_owned() }
    }

    fn look_up(self, key: TypeKey) -> Result<Option<Token>> {
        self.search_index(|index| index.get(&key).copied())
    }

    fn search_index<T>(self, search: impl FnOnce(&TypeIndex) -> T) -> Result<T> {
        match &self.0.dynamic {
            Some(module) => Ok(search(&module.index.lock())),
            None => cached(&self.0.type_index, || self.read(index_types)).map(search),
        }
    }

    /// The types defined here, nested ones too, leaving out any whose rows are damaged.
    pub fn types(self) -> Vec<Ty> {
        self.metadata().tokens(Table::TypeDef).filter_map(|token| self.type_definition(token).ok()).collect()
    }

    pub fn entry_point(self) -> Result<Option<Method>> {
        self.metadata().entry_point().map(|token| self.resolve_method(token.0, Context::EMPTY)).transpose()
    }

    /// `<Module>`, which is always the first type.
    pub fn global_type(self) -> Option<Ty> {
        self.type_definition(Token::new(Table::TypeDef, 1)).ok()
    }

    pub fn module_initializer(self) -> Option<Method> {
        self.global_type()?.class_constructor()
    }

    pub fn attributes(self) -> Vec<Attribute> {
        self.attributes_of(Token::new(Table::Assembly, 1)).collect()
    }

    pub fn user_string(self, token: u32) -> Result<Vec<u16>> {
        self.read(|image| image.user_string(Token(token)))
    }

    /// Asks the image something, blaming this assembly for a failure.
    pub(crate) fn read<T>(self, ask: impl FnOnce(&'static Image<'static>) -> kiln_metadata::Result<T>) -> Result<T> {
        ask(self.metadata()).map_err(|error| self.malformed(error))
    }

    pub(crate) fn row<R: kiln_metadata::Row<'static>>(self, token: Token) -> Result<R> {
        self.read(|image| image.get(token))
    }

    pub(crate) fn malformed(self, message: impl std::fmt::Display) -> TypeError {
        TypeError::BadImage { assembly: self.name().to_owned(), message: message.to_string() }
    }
}

impl Ty {
    pub(crate) fn nested_type(self, namespace: &str, name: &str) -> Result<Ty> {
        let assembly = self.assembly();
        match assembly.look_up(TypeKey { enclosing: Some(Token(self.token())), namespace, name })? {
            Some(token) => assembly.type_definition(token),
            None => Err(assembly.missing_type(format!("{}+{name}", qualified(self.namespace(), self.name())))),
        }
    }
}

fn index_types(image: &Image<'static>) -> kiln_metadata::Result<TypeIndex> {
    let nesting = image.rows::<rows::NestedClass>().map(|row| row.map(|(_, row)| (row.nested, row.enclosing)));
    let enclosing: FxHashMap<Token, Token> = nesting.collect::<kiln_metadata::Result<_>>()?;
    let mut index = FxHashMap::default();
    index.reserve((image.row_count(Table::TypeDef) + image.row_count(Table::ExportedType)) as usize);
    for row in image.rows() {
        // Nested types follow the outermost one, so their rows add nothing.
        let (_, rows::ExportedType { namespace, name, implementation, .. }) = row?;
        if implementation.is(Table::AssemblyRef) {
            index.insert(TypeKey { enclosing: None, namespace, name }, implementation);
        }
    }
    for row in image.rows() {
        let (token, rows::TypeDef { namespace, name, .. }) = row?;
        index.insert(TypeKey { enclosing: enclosing.get(&token).copied(), namespace, name }, token);
    }
    Ok(index)
}

pub(crate) fn qualified(namespace: &str, name: &str) -> String {
    if namespace.is_empty() { name.to_owned() } else { format!("{namespace}.{name}") }
}

/// The last eight bytes of the key's SHA-1 digest, reversed (ECMA-335 II.6.2.1.3).
pub(crate) fn key_token(public_key: &[u8]) -> Vec<u8> {
    if public_key.is_empty() {
        return Vec::new();
    }
    sha1_smol::Sha1::from(public_key).digest().bytes().into_iter().rev().take(8).collect()
}

pub(crate) fn display_name(
    name: &str,
    [major, minor, build, revision]: [u16; 4],
    culture: &str,
    key_token: &[u8],
) -> String {
    let culture = if culture.is_empty() { "neutral" } else { culture };
    let digits: String = key_token.iter().map(|byte| format!("{byte:02x}")).collect();
    let token = if digits.is_empty() { "null" } else { &digits };
    format!("{name}, Version={major}.{minor}.{build}.{revision}, Culture={culture}, PublicKeyToken={token}")
}
