//! Signatures: turning metadata's trees into types, and comparing methods by them.

use std::borrow::Cow;

use kiln_metadata::signature::{self, Convention, ElementType, MethodSignature, Type};
use kiln_metadata::{Table, Token};

use crate::instantiate::substitute_all;
use crate::intern::cached;
use crate::{Assembly, Context, LoadedTypes, Local, Method, Primitive, Result, Ty, Universe};

/// Custom modifiers are left out.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub has_this: bool,
    pub unmanaged: bool,
    pub vararg: bool,
    pub result: Ty,
    /// Without `this`.
    pub parameters: Vec<Ty>,
}

impl Signature {
    /// The result, then the parameters.
    pub fn parts(&self) -> Vec<Ty> {
        [&[self.result], &self.parameters[..]].concat()
    }
}

/// A signature with everything else that tells overloads apart.
pub(crate) struct DeclaredSignature {
    pub signature: Signature,
    generic_arity: u32,
    marks: Marks,
}

/// Each with the position of the result or parameter that has it.
type Marks = Vec<(usize, Mark)>;

/// A detail of the result's or a parameter's type that the type's identity leaves out.
#[derive(PartialEq)]
enum Mark {
    /// Known by name, so that its assembly need not load.
    Modifier {
        is_required: bool,
        name: (&'static str, &'static str),
    },
    Convention(Convention),
}

impl DeclaredSignature {
    pub fn plain(signature: Signature) -> Self {
        Self { signature, generic_arity: 0, marks: Vec::new() }
    }

    /// Reads a signature in terms of the generic parameters of the definition `owner`.
    pub fn read(assembly: Assembly, blob: &[u8], owner: Ty) -> Result<Self> {
        let mut tree = assembly.read(|_| signature::method(blob))?;
        tree.parameters.truncate(tree.sentinel.unwrap_or(usize::MAX));
        let mut decoder = Decoder::new(assembly);
        decoder.type_arguments = Some(owner.arguments());
        let signature = decoder.method(&tree)?;
        Ok(Self { signature, generic_arity: tree.generic_arity, marks: decoder.marks })
    }

    /// The first of `candidates` that is declared like this, but with the types of `types`.
    ///
    /// A candidate whose signature does not load mentions a type that `types` does not, so it is passed over.
    pub fn first_match(&self, types: &Signature, mut candidates: impl Iterator<Item = Method>) -> Option<Method> {
        candidates.find(|candidate| {
            candidate.declared_signature().is_ok_and(|declared| {
                declared.signature.parameters.len() == types.parameters.len()
                    && (declared.generic_arity, &declared.marks) == (self.generic_arity, &self.marks)
                    && candidate.positional_signature().is_ok_and(|signature| *signature == *types)
            })
        })
    }
}

impl Method {
    pub(crate) fn declared_signature(self) -> Result<&'static DeclaredSignature> {
        let row = self.row();
        let read = || DeclaredSignature::read(self.assembly(), row.row.signature, self.owner().definition());
        cached(&row.signature, || read().map(Box::new)).map(|declared| &**declared)
    }

    /// With placeholders for the method's generic parameters, so that it compares with other methods' by position.
    fn positional_signature(self) -> Result<Cow<'static, Signature>> {
        if self.arguments().is_empty() {
            return self.signature().map(Cow::Borrowed);
        }
        let method_arguments = self.owner().universe().method_placeholders(self.generic_arity());
        self.declared_signature()?.signature.substitute(Context { method_arguments, ..self.context() }).map(Cow::Owned)
    }

    /// The first of `candidates` with this method's signature. All must be uninstantiated.
    pub(crate) fn first_alike(self, candidates: impl Iterator<Item = Method>) -> Result<Option<Method>> {
        let mut candidates = candidates.peekable();
        if candidates.peek().is_none() {
            return Ok(None);
        }
        Ok(self.declared_signature()?.first_match(&*self.positional_signature()?, candidates))
    }
}

/// Turns trees into types. Generic parameters become placeholders, to be [substituted](Ty::substitute) later.
pub(crate) struct Decoder<'a> {
    assembly: Assembly,
    loaded: Option<LoadedTypes<'a>>,
    /// When present, these stand for the type's parameters in place of placeholders.
    type_arguments: Option<&'static [Ty]>,
    marks: Marks,
    /// Counts the results and parameters read so far.
    position: usize,
}

impl<'a> Decoder<'a> {
    pub fn new(assembly: Assembly) -> Self {
        Self { assembly, loaded: None, type_arguments: None, marks: Vec::new(), position: 0 }
    }

    pub fn with_loaded(assembly: Assembly, loaded: LoadedTypes<'a>) -> Self {
        Self { loaded: Some(loaded), ..Self::new(assembly) }
    }

    pub fn locals(&mut self, blob: &[u8]) -> Result<Vec<Local>> {
        let trees = self.assembly.read(|_| signature::locals(blob))?;
        trees.iter().map(|tree| Ok(Local { ty: self.ty(tree)?, pinned: is_pinned(tree) })).collect()
    }

    pub fn method(&mut self, tree: &MethodSignature) -> Result<Signature> {
        let result = self.ty(&tree.result)?;
        let mut parameters = Vec::with_capacity(tree.parameters.len());
        for parameter in tree.parameters.iter().skip(tree.explicit_this.into()) {
            self.position += 1;
            parameters.push(self.ty(parameter)?);
        }
        let (unmanaged, vararg) = (tree.convention.is_unmanaged(), tree.convention == Convention::VarArg);
        Ok(Signature { has_this: tree.has_this, unmanaged, vararg, result, parameters })
    }

    pub fn types(&mut self, trees: &[Type]) -> Result<Vec<Ty>> {
        trees.iter().map(|tree| self.ty(tree)).collect()
    }

    pub fn ty(&mut self, tree: &Type) -> Result<Ty> {
        let universe = self.assembly.universe();
        Ok(match *tree {
            Type::Element(element) => universe.element_type(element),
            Type::Named { token, ref arguments, .. } => self.named(token)?.instantiate(&self.types(arguments)?)?,
            Type::TypeParameter(position) => {
                let placeholder = || universe.placeholder(position, false);
                match self.type_arguments {
                    Some(type_arguments) => placeholder().substitute(Context { type_arguments, ..Context::EMPTY })?,
                    None => placeholder(),
                }
            }
            Type::MethodParameter(position) => universe.placeholder(position, true),
            Type::Array(ref element) => self.ty(element)?.array(),
            Type::MultiArray { ref element, rank, .. } => self.ty(element)?.multi_array(rank),
            Type::Pointer(ref element) => self.ty(element)?.pointer(),
            Type::ByRef(ref element) => self.ty(element)?.by_ref(),
            Type::FunctionPointer(ref signature) => {
                self.marks.push((self.position, Mark::Convention(signature.convention)));
                universe.function_pointer(self.method(signature)?)
            }
            Type::Modified { modifier, is_required, ref inner } => {
                let name = self.assembly.type_name(modifier)?;
                self.marks.push((self.position, Mark::Modifier { is_required, name }));
                self.ty(inner)?
            }
            Type::Pinned(ref inner) => self.ty(inner)?,
        })
    }

    /// As in CoreCLR, a signature may not name a TypeSpec, which could name itself.
    fn named(&self, token: Token) -> Result<Ty> {
        if token.is(Table::TypeSpec) {
            let loaded = self.loaded.and_then(|loaded| loaded(token));
            return loaded.ok_or_else(|| self.assembly.malformed(format_args!("a signature refers to {token}")));
        }
        self.assembly.resolve_type(token.0, Context::EMPTY)
    }
}

fn is_pinned(tree: &Type) -> bool {
    match tree {
        Type::Modified { inner, .. } => is_pinned(inner),
        other => matches!(other, Type::Pinned(_)),
    }
}

impl Assembly {
    /// The type of a field, or the type and then the parameters of a property, from the blob of either.
    pub fn resolve_member_signature(self, blob: &[u8], context: Context) -> Result<Vec<Ty>> {
        substitute_all(&self.member_signature(blob)?.0, context)
    }

    /// Whether two such blobs say the same, with generic parameters compared by position.
    pub fn member_signatures_match(self, blob: &[u8], other: Assembly, other_blob: &[u8]) -> Result<bool> {
        Ok(blob.first() == other_blob.first() && self.member_signature(blob)? == other.member_signature(other_blob)?)
    }

    fn member_signature(self, blob: &[u8]) -> Result<(Vec<Ty>, Marks)> {
        let mut decoder = Decoder::new(self);
        let types = decoder.types(&self.read(|_| signature::parts(blob))?)?;
        Ok((types, decoder.marks))
    }
}

impl Universe {
    fn method_placeholders(&'static self, count: usize) -> &'static [Ty] {
        let create = || &*(0..count as u32).map(|at| self.placeholder(at, true)).collect::<Vec<_>>().leak();
        self.method_placeholders.intern(count, create)
    }

    pub(crate) fn element_type(&self, element: ElementType) -> Ty {
        match (Primitive::from_element(element), element) {
            (Some(primitive), _) => self.primitive(primitive),
            (None, ElementType::String) => self.known.string,
            (None, ElementType::TypedReference) => self.known.typed_reference,
            (None, _) => self.known.object,
        }
    }
}
