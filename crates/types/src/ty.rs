//! The handle of a type, and the questions that need no other type to be loaded.

use std::sync::OnceLock;

use kiln_metadata::flags::type_def;
use kiln_metadata::{Token, rows};

use crate::definition::{Category, TypeDefinition, Variance};
use crate::intern::{handle, hash_number, hash_text, hash_types, leak};
use crate::{Assembly, Attribute, Context, Field, Layout, Method, Primitive, Signature, Universe};

handle! {
    /// A type. A generic definition is the type over its own parameters.
    Ty(TypeData)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TyKind {
    /// A class, interface, struct, enum or primitive.
    Named,
    /// One dimension, counted from zero.
    Array(Ty),
    /// With its rank, which may be 1.
    MultiArray(Ty, u8),
    Pointer(Ty),
    ByRef(Ty),
    FunctionPointer(&'static Signature),
    /// Each generic definition, of a type or of a method, has parameters of its own.
    Parameter {
        position: u32,
        of_method: bool,
    },
}

pub(crate) struct TypeData {
    hash: u64,
    universe: &'static Universe,
    kind: TyKind,
    depth: u32,
    is_open: bool,
    /// A generic parameter's GenericParam row.
    parameter: Token,
    /// For a generic parameter, that of the type which declares it or its method.
    definition: Option<&'static TypeDefinition>,
    /// The definition of an instantiation.
    generic: Option<Ty>,
    arguments: &'static [Ty],
    name: &'static str,
    array: OnceLock<Ty>,
    pointer: OnceLock<Ty>,
    by_ref: OnceLock<Ty>,
    pub base: OnceLock<Option<Ty>>,
    pub declared_interfaces: OnceLock<Box<[Ty]>>,
    pub interfaces: OnceLock<Box<[Ty]>>,
    pub layout: OnceLock<Box<Layout>>,
    pub is_sound: OnceLock<()>,
    pub fields: OnceLock<Box<[Field]>>,
    pub method_cells: OnceLock<Box<[OnceLock<Method>]>>,
    pub methods: OnceLock<Box<[Method]>>,
}

impl TypeData {
    /// `parts` are the types that this one is made of.
    fn new(universe: &'static Universe, kind: TyKind, seed: u64, parts: &[Ty]) -> Self {
        Self {
            hash: hash_types(seed, parts),
            universe,
            kind,
            depth: depth_over(parts),
            is_open: matches!(kind, TyKind::Parameter { .. }) || parts.iter().any(|part| part.is_open()),
            parameter: Token(0),
            definition: None,
            generic: None,
            arguments: &[],
            name: "",
            array: OnceLock::new(),
            pointer: OnceLock::new(),
            by_ref: OnceLock::new(),
            base: OnceLock::new(),
            declared_interfaces: OnceLock::new(),
            interfaces: OnceLock::new(),
            layout: OnceLock::new(),
            is_sound: OnceLock::new(),
            fields: OnceLock::new(),
            method_cells: OnceLock::new(),
            methods: OnceLock::new(),
        }
    }
}

/// The depth of something made of `parts`.
pub(crate) fn depth_over(parts: &[Ty]) -> u32 {
    parts.iter().map(|part| part.depth() + 1).max().unwrap_or(0)
}

/// Making types. The callers of the `new_` functions intern the result.
impl Ty {
    pub(crate) fn new_definition(definition: &'static TypeDefinition, hash: u64) -> Self {
        let universe = definition.assembly.universe();
        let arguments = Self::new_parameters(definition, definition.token, hash);
        let data = TypeData::new(universe, TyKind::Named, hash, arguments);
        Ty(leak(TypeData { hash, definition: Some(definition), arguments, name: definition.row.name, ..data }))
    }

    /// The generic parameters of `owner`, which is `definition` or one of its methods.
    pub(crate) fn new_parameters(definition: &'static TypeDefinition, owner: Token, hash: u64) -> &'static [Ty] {
        let assembly = definition.assembly;
        let parameters = (0..).zip(assembly.metadata().generic_params(owner)).map(|(position, parameter)| {
            let kind = TyKind::Parameter { position, of_method: owner != definition.token };
            let name = assembly.row(parameter).map_or("", |row: rows::GenericParam| row.name);
            let data = TypeData::new(assembly.universe(), kind, hash_number(hash, position.into()), &[]);
            Ty(leak(TypeData { parameter, definition: Some(definition), name, ..data }))
        });
        parameters.collect::<Vec<_>>().leak()
    }

    pub(crate) fn new_instance(generic: Ty, arguments: &'static [Ty]) -> Self {
        let data = TypeData::new(generic.universe(), TyKind::Named, generic.stable_hash(), arguments);
        Ty(leak(TypeData {
            definition: generic.0.definition,
            generic: Some(generic),
            arguments,
            name: generic.name(),
            ..data
        }))
    }

    fn new_wrapper(self, kind: TyKind, seed: u64) -> Self {
        Ty(leak(TypeData::new(self.universe(), kind, seed, &[self])))
    }

    pub fn array(self) -> Ty {
        *self.0.array.get_or_init(|| self.new_wrapper(TyKind::Array(self), hash_text(0, "[]")))
    }

    pub fn multi_array(self, rank: u8) -> Ty {
        let kind = TyKind::MultiArray(self, rank);
        self.universe().types_by_kind.intern(kind, || self.new_wrapper(kind, hash_text(rank.into(), "[,]")))
    }

    pub fn pointer(self) -> Ty {
        *self.0.pointer.get_or_init(|| self.new_wrapper(TyKind::Pointer(self), hash_text(0, "*")))
    }

    pub fn by_ref(self) -> Ty {
        *self.0.by_ref.get_or_init(|| self.new_wrapper(TyKind::ByRef(self), hash_text(0, "&")))
    }
}

impl Universe {
    pub fn function_pointer(&'static self, signature: Signature) -> Ty {
        self.function_pointers.intern(signature.clone(), || {
            let convention = [signature.has_this, signature.unmanaged, signature.vararg].map(u64::from);
            let seed = convention.into_iter().fold(hash_text(0, "delegate*"), hash_number);
            let parts = signature.parts();
            Ty(leak(TypeData::new(self, TyKind::FunctionPointer(leak(signature)), seed, &parts)))
        })
    }

    /// A generic parameter that belongs to no particular type or method.
    pub fn placeholder(&'static self, position: u32, of_method: bool) -> Ty {
        let kind = TyKind::Parameter { position, of_method };
        let hash = || hash_text(position.into(), if of_method { "!!" } else { "!" });
        self.types_by_kind.intern(kind, || Ty(leak(TypeData::new(self, kind, hash(), &[]))))
    }
}

impl Ty {
    pub fn universe(self) -> &'static Universe {
        self.0.universe
    }

    pub fn kind(self) -> TyKind {
        self.0.kind
    }

    pub(crate) fn type_definition(self) -> Option<&'static TypeDefinition> {
        self.0.definition.filter(|_| matches!(self.kind(), TyKind::Named))
    }

    fn category(self) -> Option<Category> {
        self.type_definition().map(|definition| definition.category)
    }

    /// As in metadata, such as ``List`1``. Empty for arrays and pointers.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// Empty for a nested type, and for one that is not [`TyKind::Named`].
    pub fn namespace(self) -> &'static str {
        self.type_definition().map_or("", |definition| definition.row.namespace)
    }

    /// Compares names only: any assembly may define a type with these.
    pub fn is(self, namespace: &str, name: &str) -> bool {
        self.type_definition().is_some() && self.name() == name && self.namespace() == namespace
    }

    /// An array or pointer belongs to its element's assembly.
    pub fn assembly(self) -> Assembly {
        match (self.0.definition, self.element()) {
            (Some(definition), _) => definition.assembly,
            (None, Some(element)) => element.assembly(),
            (None, None) => self.universe().corelib(),
        }
    }

    /// The TypeDef token, or 0.
    pub fn token(self) -> u32 {
        self.type_definition().map_or(0, |definition| definition.token.0)
    }

    /// The definition of the enclosing type.
    pub fn declaring_type(self) -> Option<Ty> {
        let (declaring, assembly) = (self.type_definition()?.declaring?, self.assembly());
        // It may have been a stand-in for an incomplete type.
        let complete = assembly.is_dynamic().then(|| assembly.type_definition(Token(declaring.token())).ok());
        Some(complete.flatten().unwrap_or(declaring))
    }

    /// ECMA-335's `TypeAttributes`, or 0 for a type that is not [`TyKind::Named`].
    pub fn attributes_flags(self) -> u32 {
        self.type_definition().map_or(0, |definition| definition.row.flags)
    }

    pub fn arguments(self) -> &'static [Ty] {
        self.0.arguments
    }

    /// The generic definition of an instantiation. Any other type is its own.
    pub fn definition(self) -> Ty {
        self.0.generic.unwrap_or(self)
    }

    pub fn is_definition(self) -> bool {
        self.0.generic.is_none()
    }

    pub fn context(self) -> Context {
        Context { type_arguments: self.arguments(), method_arguments: &[] }
    }

    /// How deeply arguments and elements nest: 0 for `int`, 2 for `List<int[]>`.
    pub fn depth(self) -> u32 {
        self.0.depth
    }

    /// Whether this is a generic parameter or mentions one.
    pub fn is_open(self) -> bool {
        self.0.is_open
    }

    /// The type that declares this generic parameter, or the method that does.
    pub fn parameter_owner(self) -> Option<Ty> {
        let definition = self.parameter_position().and(self.0.definition)?;
        definition.assembly.type_definition(definition.token).ok()
    }

    /// The GenericParam token, or 0.
    pub fn parameter_token(self) -> u32 {
        self.0.parameter.0
    }

    pub fn parameter_position(self) -> Option<u32> {
        match self.kind() {
            TyKind::Parameter { position, .. } => Some(position),
            _ => None,
        }
    }

    /// What an array holds, or a pointer or byref points to.
    pub fn element(self) -> Option<Ty> {
        match self.kind() {
            TyKind::Array(inner) | TyKind::MultiArray(inner, _) | TyKind::Pointer(inner) | TyKind::ByRef(inner) => {
                Some(inner)
            }
            _ => None,
        }
    }

    pub fn nullable_argument(self) -> Option<Ty> {
        self.arguments().first().copied().filter(|_| self.definition() == self.universe().known.nullable)
    }

    /// `None` for enums.
    pub fn primitive(self) -> Option<Primitive> {
        match self.category()? {
            Category::Primitive(primitive) => Some(primitive),
            _ => None,
        }
    }

    /// An enum's integer type. Any other type is its own.
    pub fn underlying(self) -> Ty {
        match self.category() {
            Some(Category::Enum(primitive)) => self.universe().primitive(primitive),
            _ => self,
        }
    }

    /// Structs, enums and primitives, `void` among them. Pointers are neither these nor references.
    pub fn is_value_type(self) -> bool {
        matches!(self.category(), Some(Category::Struct | Category::Primitive(_) | Category::Enum(_)))
    }

    /// Whether a variable of this type is an object reference.
    pub fn is_reference(self) -> bool {
        self.is_array() || matches!(self.category(), Some(Category::Class | Category::Interface | Category::Delegate))
    }

    /// Of any rank.
    pub fn is_array(self) -> bool {
        matches!(self.kind(), TyKind::Array(_) | TyKind::MultiArray(..))
    }

    pub fn is_enum(self) -> bool {
        matches!(self.category(), Some(Category::Enum(_)))
    }

    pub fn is_interface(self) -> bool {
        self.category() == Some(Category::Interface)
    }

    pub fn is_delegate(self) -> bool {
        self.category() == Some(Category::Delegate)
    }

    pub fn is_void(self) -> bool {
        self.primitive() == Some(Primitive::Void)
    }

    pub fn is_abstract(self) -> bool {
        self.attributes_flags() & type_def::ABSTRACT != 0
    }

    /// False for arrays. A variable of a sealed delegate type may still hold another, if it [has
    /// variance](Self::has_variance).
    pub fn is_sealed(self) -> bool {
        self.attributes_flags() & type_def::SEALED != 0
    }

    pub fn is_before_field_init(self) -> bool {
        self.attributes_flags() & type_def::BEFORE_FIELD_INIT != 0
    }

    pub fn is_byref_like(self) -> bool {
        let is_marked = || self.has_attribute("System.Runtime.CompilerServices", "IsByRefLikeAttribute");
        self.is_value_type()
            && self.type_definition().is_some_and(|definition| *definition.is_byref_like.get_or_init(is_marked))
    }

    /// Whether any generic parameter is `in` or `out`.
    pub fn has_variance(self) -> bool {
        self.variances().iter().any(|&variance| variance != Variance::Invariant)
    }

    pub(crate) fn variances(self) -> &'static [Variance] {
        self.type_definition().map_or(&[], |definition| &definition.variances)
    }

    pub fn attributes(self) -> Vec<Attribute> {
        self.assembly().attributes_of(Token(self.token())).collect()
    }

    pub fn attribute(self, namespace: &str, name: &str) -> Option<Attribute> {
        self.assembly().find_attribute(self.token(), namespace, name)
    }

    pub fn has_attribute(self, namespace: &str, name: &str) -> bool {
        self.attribute(namespace, name).is_some()
    }
}
