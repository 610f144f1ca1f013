//! The handle of a method, and finding a type's methods.

use std::sync::OnceLock;

use kiln_metadata::flags::{access, impl_map, method, method_impl};
use kiln_metadata::{Body, Token, il, rows};

use crate::emitted::BodyCell;
use crate::intern::{Instances, cached, empty_cells, handle, hash_number, hash_text, hash_types, leak};
use crate::signature::DeclaredSignature;
use crate::ty::depth_over;
use crate::{ArrayAccessor, Assembly, Attribute, Context, Result, Signature, Ty, TypeError};

handle! {
    /// A method of one exact type. Until it is instantiated, a generic method's arguments are its own parameters.
    Method(MethodData)
}

pub(crate) struct MethodData {
    hash: u64,
    owner: Ty,
    row: &'static MethodRow,
    /// Among the owner's methods.
    index: usize,
    arguments: &'static [Ty],
    /// What an instantiation was made from.
    generic: Option<Method>,
    instances: Instances<Method>,
    signature: OnceLock<Signature>,
}

/// What every instantiation of a method shares.
pub(crate) struct MethodRow {
    pub token: Token,
    pub row: rows::MethodDef<'static>,
    pub accessor: Option<ArrayAccessor>,
    pub emitted: Option<Box<BodyCell>>,
    pub signature: OnceLock<Box<DeclaredSignature>>,
    pub slot: OnceLock<Method>,
    pub parameters: OnceLock<&'static [Ty]>,
}

impl MethodRow {
    pub fn new(token: Token, row: rows::MethodDef<'static>) -> Self {
        let (signature, slot, parameters) = Default::default();
        Self { token, row, accessor: None, emitted: None, signature, slot, parameters }
    }
}

/// Where a P/Invoke leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NativeImport {
    pub library: &'static str,
    pub entry_point: &'static str,
    pub sets_last_error: bool,
}

impl Ty {
    /// Declared methods, static ones too.
    pub fn methods(self) -> &'static [Method] {
        let count = self.type_definition().map_or(0, |definition| definition.methods().len());
        self.0.methods.get_or_init(|| (0..count).map(|index| self.method_at(index)).collect())
    }

    /// In declaration order.
    pub fn methods_named(self, name: &str) -> Vec<Method> {
        self.overloads(name).collect()
    }

    /// The first declared method called `name`.
    pub fn method(self, name: &str) -> Result<Method> {
        self.overloads(name).next().ok_or_else(|| TypeError::MissingMethod { name: format!("{self}.{name}") })
    }

    /// The declared method with a MethodDef token.
    pub fn method_with_token(self, token: u32) -> Result<Method> {
        let method = self.assembly().method_definition(Token(token))?;
        if method.owner() != self.definition() {
            return Err(TypeError::MissingMethod { name: format!("{self}.{}", method.name()) });
        }
        Ok(method.with_owner(self))
    }

    pub fn class_constructor(self) -> Option<Method> {
        self.overloads(".cctor").find(|method| method.is_static())
    }

    /// The instance constructor without parameters, whatever its access.
    pub fn default_constructor(self) -> Option<Method> {
        let takes_nothing = |signature: &Signature| signature.parameters.is_empty() && !signature.vararg;
        self.overloads(".ctor").find(|method| method.definition().signature().is_ok_and(takes_nothing))
    }

    pub(crate) fn overloads(self, name: &str) -> impl DoubleEndedIterator<Item = Method> + use<> {
        let indexes = self.type_definition().map_or(&[][..], |definition| definition.overloads(name));
        indexes.iter().map(move |&index| self.method_at(index))
    }

    /// `index` must be that of one of the definition's methods.
    pub(crate) fn method_at(self, index: usize) -> Method {
        let definition = self.type_definition().expect("a type with methods has a definition");
        let cells = self.0.method_cells.get_or_init(|| empty_cells(definition.methods().len()));
        *cells[index].get_or_init(|| {
            let row = &definition.methods()[index];
            let overload = definition.overloads(row.row.name).partition_point(|&earlier| earlier < index);
            let hash = || method_hash(self.definition(), row, overload);
            let parameters = row.parameters.get_or_init(|| Ty::new_parameters(definition, row.token, !hash()));
            Method::new(self, row, index, overload, parameters)
        })
    }
}

/// `overload` tells apart the owner's methods of one name. Unlike a token, it survives most edits to the assembly.
fn method_hash(owner: Ty, row: &MethodRow, overload: usize) -> u64 {
    hash_number(hash_text(owner.stable_hash(), row.row.name), overload as u64)
}

impl Method {
    pub(crate) fn new(
        owner: Ty,
        row: &'static MethodRow,
        index: usize,
        overload: usize,
        parameters: &'static [Ty],
    ) -> Self {
        let hash = method_hash(owner, row, overload);
        let (instances, signature) = Default::default();
        Self(leak(MethodData { hash, owner, row, index, arguments: parameters, generic: None, instances, signature }))
    }

    /// `self` must be uninstantiated, and `arguments` as many as its parameters.
    pub(crate) fn instance(self, arguments: &[Ty]) -> Method {
        self.0.instances.intern(arguments, |arguments| {
            let hash = hash_types(self.stable_hash(), arguments);
            let (instances, signature) = Default::default();
            Self(leak(MethodData { hash, arguments, generic: Some(self), instances, signature, ..*self.0 }))
        })
    }

    pub(crate) fn row(self) -> &'static MethodRow {
        self.0.row
    }

    pub fn owner(self) -> Ty {
        self.0.owner
    }

    pub fn name(self) -> &'static str {
        self.row().row.name
    }

    pub fn assembly(self) -> Assembly {
        self.owner().assembly()
    }

    /// The MethodDef token, or 0 for an array's accessor.
    pub fn token(self) -> u32 {
        self.row().token.0
    }

    pub fn arguments(self) -> &'static [Ty] {
        self.0.arguments
    }

    pub fn generic_arity(self) -> usize {
        self.arguments().len()
    }

    /// On the same owner, over its own parameters.
    pub fn uninstantiated(self) -> Method {
        self.0.generic.unwrap_or(self)
    }

    /// On the owner's definition, over its own parameters.
    pub fn definition(self) -> Method {
        self.uninstantiated().with_owner(self.owner().definition())
    }

    /// The same method, with the same method arguments, on another instantiation of its owner.
    ///
    /// # Panics
    ///
    /// If `owner` has another definition.
    pub fn with_owner(self, owner: Ty) -> Method {
        if owner == self.owner() {
            return self;
        }
        if let Some(accessor) = self.array_accessor() {
            return owner.array_method(accessor, self.0.index);
        }
        assert_eq!(owner.definition(), self.owner().definition(), "'{self}' is not a method of '{owner}'");
        let method = owner.method_at(self.0.index);
        if self.0.generic.is_some() { method.instance(self.arguments()) } else { method }
    }

    /// The method that its owner declares after this one.
    pub fn next_declared(self) -> Option<Method> {
        match self.array_accessor() {
            Some(_) => self.owner().array_methods().into_iter().skip_while(|&method| method != self).nth(1),
            None => self.owner().methods().get(self.0.index + 1).copied(),
        }
    }

    /// A string's constructors have no bodies; each has a static method `Ctor` with the same parameters.
    pub fn string_factory(self) -> Result<Option<Method>> {
        let parameters = &self.signature()?.parameters;
        let is_alike = |factory: &Method| factory.signature().is_ok_and(|theirs| theirs.parameters == *parameters);
        Ok(self.owner().overloads("Ctor").find(is_alike))
    }

    pub fn context(self) -> Context {
        Context { type_arguments: self.owner().arguments(), method_arguments: self.arguments() }
    }

    /// How deeply the arguments of the method and its owner nest.
    pub fn depth(self) -> u32 {
        self.owner().depth().max(depth_over(self.arguments()))
    }

    /// Whether the owner or an argument mentions a generic parameter.
    pub fn is_open(self) -> bool {
        self.owner().is_open() || self.arguments().iter().any(|argument| argument.is_open())
    }

    pub fn signature(self) -> Result<&'static Signature> {
        let declared = &self.declared_signature()?.signature;
        if self.arguments().is_empty() && self.owner().is_definition() {
            return Ok(declared);
        }
        cached(&self.0.signature, || declared.substitute(self.context()))
    }

    /// One for each parameter but `this`; empty where metadata has none.
    pub fn parameter_names(self) -> Vec<&'static str> {
        let image = self.assembly().metadata();
        let mut names = vec![""; self.signature().map_or(0, |signature| signature.parameters.len())];
        let tokens = image.params(self.row().token).into_iter().flatten();
        for parameter in tokens.filter_map(|token| image.get::<rows::Param>(token).ok()) {
            if let Some(name) = usize::from(parameter.sequence).checked_sub(1).and_then(|at| names.get_mut(at)) {
                *name = parameter.name;
            }
        }
        names
    }

    pub fn generic_parameter_names(self) -> Vec<&'static str> {
        self.uninstantiated().arguments().iter().map(|parameter| parameter.name()).collect()
    }

    /// ECMA-335's `MethodAttributes`.
    pub fn attributes_flags(self) -> u16 {
        self.row().row.flags
    }

    /// ECMA-335's `MethodImplAttributes`.
    pub fn implementation_flags(self) -> u16 {
        self.row().row.impl_flags
    }

    /// Empty for an array's accessor.
    pub fn signature_blob(self) -> &'static [u8] {
        self.row().row.signature
    }

    fn has_flag(self, flag: u16) -> bool {
        self.row().row.flags & flag != 0
    }

    fn has_implementation_flag(self, flag: u16) -> bool {
        self.row().row.impl_flags & flag != 0
    }

    pub fn is_static(self) -> bool {
        self.has_flag(method::STATIC)
    }

    pub fn is_virtual(self) -> bool {
        self.has_flag(method::VIRTUAL)
    }

    pub(crate) fn is_new_slot(self) -> bool {
        self.has_flag(method::NEW_SLOT)
    }

    pub fn is_abstract(self) -> bool {
        self.has_flag(method::ABSTRACT)
    }

    pub fn is_final(self) -> bool {
        self.has_flag(method::FINAL)
    }

    pub fn is_public(self) -> bool {
        self.row().row.flags & access::MASK == access::PUBLIC
    }

    /// An instance constructor.
    pub fn is_constructor(self) -> bool {
        self.name() == ".ctor"
    }

    /// Whether CoreCLR keeps its caller's frame, so that it can see who calls it.
    pub fn inspects_caller(self) -> bool {
        self.has_flag(method::REQUIRE_SECURITY_OBJECT)
    }

    pub fn is_internal_call(self) -> bool {
        self.has_implementation_flag(method_impl::INTERNAL_CALL)
    }

    /// The methods of delegates and arrays.
    pub fn is_runtime_implemented(self) -> bool {
        self.row().row.impl_flags & method_impl::CODE_TYPE_MASK == method_impl::RUNTIME
    }

    pub fn is_synchronized(self) -> bool {
        self.has_implementation_flag(method_impl::SYNCHRONIZED)
    }

    pub fn is_no_inlining(self) -> bool {
        self.has_implementation_flag(method_impl::NO_INLINING)
    }

    pub fn is_aggressive_inlining(self) -> bool {
        self.has_implementation_flag(method_impl::AGGRESSIVE_INLINING)
    }

    pub fn is_runtime_async(self) -> bool {
        self.has_implementation_flag(method_impl::ASYNC)
    }

    pub fn array_accessor(self) -> Option<ArrayAccessor> {
        self.row().accessor
    }

    pub fn attributes(self) -> Vec<Attribute> {
        self.assembly().attributes_of(self.row().token).collect()
    }

    pub fn attribute(self, namespace: &str, name: &str) -> Option<Attribute> {
        self.assembly().find_attribute(self.token(), namespace, name)
    }

    /// `sequence` is 0 for the result, and counts the parameters from 1.
    pub fn parameter_attribute(self, sequence: u16, namespace: &str, name: &str) -> Option<Attribute> {
        let image = self.assembly().metadata();
        let is_wanted = |&token: &Token| image.get::<rows::Param>(token).is_ok_and(|row| row.sequence == sequence);
        self.assembly().find_attribute(image.params(self.row().token).ok()?.find(is_wanted)?.0, namespace, name)
    }

    pub fn has_attribute(self, namespace: &str, name: &str) -> bool {
        self.attribute(namespace, name).is_some()
    }

    /// `None` unless this is a P/Invoke with a readable target.
    pub fn native_import(self) -> Option<NativeImport> {
        let image = self.has_flag(method::PINVOKE).then(|| self.assembly().metadata())?;
        let map = image.impl_map(self.row().token).ok()??;
        Some(NativeImport {
            library: image.get::<rows::ModuleRef>(map.import_scope).ok()?.name,
            entry_point: if map.import_name.is_empty() { self.name() } else { map.import_name },
            sets_last_error: map.flags & impl_map::SETS_LAST_ERROR != 0,
        })
    }

    /// `None` for a method without IL.
    pub fn body(self) -> Result<Option<Body<'static>>> {
        if self.array_accessor().is_some() || self.is_emitted() {
            return self.emitted_body().map(|body| self.assembly().read(|_| Body::parse(body.bytes, 0))).transpose();
        }
        self.assembly().read(|image| image.body(self.row().token))
    }

    /// None if it has no body, or one that cannot be read.
    pub fn readable_instructions(self) -> Vec<il::Instruction> {
        self.body().ok().flatten().and_then(|body| il::decode(body.code).ok()).unwrap_or_default()
    }
}
