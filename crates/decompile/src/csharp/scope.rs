//! Names: how to spell them, and the shortest way to refer to a type from the place that is being printed.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use kiln_metadata::flags::type_def;
use kiln_metadata::rows;
use kiln_types::{Assembly, Method, Primitive, Ty, TyKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::code::list;
use super::members::Members;
use crate::Names;
use crate::selection::enclosing;

const KEYWORDS: &str = "abstract as base bool break byte case catch char checked class const continue decimal default \
    delegate do double else enum event explicit extern false finally fixed float for foreach goto if implicit in int \
    interface internal is lock long namespace new null object operator out override params private protected public \
    readonly ref return sbyte sealed short sizeof stackalloc static string struct switch this throw true try typeof \
    uint ulong unchecked unsafe ushort using virtual void volatile while field";

const IMPLICIT_USINGS: [&str; 7] = [
    "System",
    "System.Collections.Generic",
    "System.IO",
    "System.Linq",
    "System.Net.Http",
    "System.Threading",
    "System.Threading.Tasks",
];

pub struct Scope {
    pub is_legal: bool,
    pub namespace: &'static str,
    /// The type that is being printed.
    pub current: Option<Ty>,
    /// The variables and generic parameters of the method that is being printed.
    pub locals: FxHashSet<String>,
    keywords: FxHashSet<&'static str>,
    /// The namespaces in which the assembly knows a type of each name.
    homes: FxHashMap<&'static str, BTreeSet<&'static str>>,
    nested: FxHashSet<(Ty, &'static str)>,
    usings: RefCell<BTreeSet<&'static str>>,
    members: RefCell<FxHashMap<Ty, Rc<Members>>>,
}

impl Scope {
    pub fn new(assembly: Assembly, names: Names) -> Self {
        let (mut homes, mut nested) = (FxHashMap::<_, BTreeSet<_>>::default(), FxHashSet::default());
        for ty in assembly.types() {
            match ty.declaring_type() {
                Some(outer) => drop(nested.insert((outer, ty.name()))),
                None => drop(homes.entry(ty.name()).or_default().insert(ty.namespace())),
            }
        }
        for (_, rows::TypeRef { namespace, name, .. }) in assembly.metadata().rows().flatten() {
            homes.entry(name).or_default().extend(Some(namespace).filter(|namespace| !namespace.is_empty()));
        }
        // A `using` also brings in types that the assembly never mentions.
        let namespaces: FxHashSet<_> = homes.values().flatten().copied().chain(IMPLICIT_USINGS).collect();
        for (namespace, name) in
            referenced_types(assembly).into_iter().filter(|(namespace, _)| namespaces.contains(namespace))
        {
            homes.entry(name).or_default().insert(namespace);
        }
        Self {
            is_legal: names == Names::Legal,
            namespace: "",
            current: None,
            locals: FxHashSet::default(),
            keywords: KEYWORDS.split(' ').collect(),
            homes,
            nested,
            usings: RefCell::default(),
            members: RefCell::default(),
        }
    }

    pub fn usings(&self) -> Vec<String> {
        self.usings.borrow().iter().map(|namespace| self.namespace(namespace)).collect()
    }

    pub fn import(&self, namespace: &'static str) {
        self.usings.borrow_mut().extend(Some(namespace).filter(|namespace| !namespace.is_empty()));
    }

    pub fn members(&self, ty: Ty) -> Rc<Members> {
        let definition = ty.definition();
        self.members.borrow_mut().entry(definition).or_insert_with(|| Rc::new(Members::of(definition))).clone()
    }

    pub fn identifier(&self, name: &str) -> String {
        let is_allowed = |each: char| if self.is_legal { each.is_alphanumeric() } else { !each.is_control() };
        let text: String = name.chars().map(|each| if is_allowed(each) { each } else { '_' }).collect();
        match text.chars().next() {
            _ if self.keywords.contains(name) => format!("@{text}"),
            Some(first) if !first.is_numeric() => text,
            _ => format!("_{text}"),
        }
    }

    pub fn namespace(&self, namespace: &str) -> String {
        namespace.split('.').map(|part| self.identifier(part)).collect::<Vec<_>>().join(".")
    }

    /// The name in a type's declaration.
    pub fn simple_name(&self, ty: Ty) -> String {
        self.identifier(without_arity(ty.name()))
    }

    pub fn method_name(&self, method: Method) -> String {
        // Top-level statements have to become an entry point that C# knows.
        let is_main = self.is_legal && method.name() == "<Main>$" && method.owner().methods_named("Main").is_empty();
        self.identifier(if is_main { "Main" } else { method.name() })
    }

    pub fn type_arguments(&self, arguments: &[Ty]) -> String {
        if arguments.is_empty() {
            String::new()
        } else {
            format!("<{}>", list(arguments.iter().map(|&ty| self.ty(ty))))
        }
    }

    /// A type of the core library, to go before a dot.
    pub fn core_type(&self, like: Ty, name: &str) -> String {
        like.universe().core_type(name).map_or_else(|_| name.to_owned(), |ty| self.qualifier(ty))
    }

    pub fn ty(&self, ty: Ty) -> String {
        match ty.kind() {
            TyKind::Parameter { .. } => self.identifier(ty.name()),
            TyKind::Pointer(target) => self.ty(target) + "*",
            TyKind::ByRef(target) => format!("ref {}", self.ty(target)),
            TyKind::Array(_) | TyKind::MultiArray(..) => {
                let (element, ranks) = self.array_parts(ty);
                element + &ranks
            }
            TyKind::FunctionPointer(signature) => {
                let types = self.type_arguments(&[&signature.parameters[..], &[signature.result]].concat());
                format!("delegate*{}{types}", if signature.unmanaged { " unmanaged" } else { "" })
            }
            TyKind::Named => match ty.nullable_argument().filter(|value| value.underlying().primitive().is_some()) {
                Some(value) => self.ty(value) + "?",
                None => self.named(ty.definition(), Some(ty.arguments()), false),
            },
        }
    }

    /// The innermost element type, and the brackets from the outermost array in.
    pub fn array_parts(&self, mut ty: Ty) -> (String, String) {
        let mut ranks = String::new();
        while let Some(element) = ty.element().filter(|_| ty.is_array()) {
            let rank = if let TyKind::MultiArray(_, rank) = ty.kind() { rank.into() } else { 1usize };
            ranks += &format!("[{}]", ",".repeat(rank.saturating_sub(1)));
            ty = element;
        }
        (self.ty(ty), ranks)
    }

    /// A type where a variable or a member could also stand.
    pub fn qualifier(&self, ty: Ty) -> String {
        if ty.kind() == TyKind::Named { self.named(ty.definition(), Some(ty.arguments()), true) } else { self.ty(ty) }
    }

    /// As in `typeof(List<>)`.
    pub fn unbound(&self, ty: Ty) -> String {
        self.named(ty.definition(), None, false)
    }

    /// A nested type's first arguments belong to the types around it.
    fn named(&self, definition: Ty, arguments: Option<&[Ty]>, is_expression: bool) -> String {
        if let Some(keyword) = keyword(definition) {
            return keyword.to_owned();
        }
        let outer = definition.declaring_type();
        let count = definition.arguments().len();
        let inherited = outer.map_or(0, |outer| outer.arguments().len()).min(count);
        let own = match arguments {
            Some(arguments) => self.type_arguments(arguments.get(inherited..).unwrap_or_default()),
            None if count > inherited => format!("<{}>", ",".repeat(count - inherited - 1)),
            None => String::new(),
        };
        let name = self.simple_name(definition) + &own;
        let outer_arguments = arguments.map(|arguments| arguments.get(..inherited).unwrap_or_default());
        let finder = self.finder(definition.name(), is_expression);
        let namespace = definition.namespace();
        match outer {
            Some(outer) => {
                let here = self.current.and_then(|current| current.arguments().get(..inherited));
                let is_in_scope = finder == Some(Some(outer)) && outer_arguments == here;
                if is_in_scope { name } else { format!("{}.{name}", self.named(outer, outer_arguments, is_expression)) }
            }
            None if finder.is_none() && namespace == self.namespace => name,
            None if finder.is_none() && self.homes.get(definition.name()).is_none_or(|homes| homes.len() <= 1) => {
                self.import(namespace);
                name
            }
            None if namespace.is_empty() => format!("global::{name}"),
            None => {
                let root = namespace.split('.').next().unwrap_or(namespace);
                let is_hidden = self.finder(root, true).is_some() || self.homes.contains_key(root);
                format!("{}{}.{name}", if is_hidden { "global::" } else { "" }, self.namespace(namespace))
            }
        }
    }

    /// What a name means before namespaces are searched: a type nested in the given one, or with `None` something else.
    fn finder(&self, name: &'static str, is_expression: bool) -> Option<Option<Ty>> {
        if self.locals.contains(name) {
            return Some(None);
        }
        self.current.into_iter().flat_map(enclosing).flat_map(ancestors).find_map(|ty| {
            let is_other = ty.definition().arguments().iter().any(|parameter| parameter.name() == name)
                || (is_expression && self.members(ty).names.contains(name));
            if self.nested.contains(&(ty.definition(), name)) { Some(Some(ty)) } else { is_other.then_some(None) }
        })
    }
}

/// The namespace and name of each public type in the assemblies that `assembly` refers to.
fn referenced_types(assembly: Assembly) -> Vec<(&'static str, &'static str)> {
    let mut types = Vec::new();
    for (_, rows::AssemblyRef { name, .. }) in assembly.metadata().rows().flatten() {
        let Ok(image) = assembly.universe().assembly(name).map(Assembly::metadata) else { continue };
        let defined = image
            .rows::<rows::TypeDef>()
            .flatten()
            .filter(|(_, row)| row.flags & type_def::VISIBILITY_MASK == type_def::PUBLIC);
        types.extend(defined.map(|(_, row)| (row.namespace, row.name)));
        types.extend(image.rows::<rows::ExportedType>().flatten().map(|(_, row)| (row.namespace, row.name)));
    }
    types.retain(|(namespace, _)| !namespace.is_empty());
    types
}

/// A type, then its base classes.
pub fn ancestors(ty: Ty) -> impl Iterator<Item = Ty> {
    std::iter::successors(Some(ty), |ty| ty.base().ok().flatten())
}

pub fn without_arity(name: &str) -> &str {
    name.rsplit_once('`').filter(|(_, arity)| arity.parse::<u16>().is_ok()).map_or(name, |(name, _)| name)
}

pub fn keyword(ty: Ty) -> Option<&'static str> {
    Some(match ty.primitive() {
        Some(Primitive::Void) => "void",
        Some(Primitive::Bool) => "bool",
        Some(Primitive::Char) => "char",
        Some(Primitive::I8) => "sbyte",
        Some(Primitive::U8) => "byte",
        Some(Primitive::I16) => "short",
        Some(Primitive::U16) => "ushort",
        Some(Primitive::I32) => "int",
        Some(Primitive::U32) => "uint",
        Some(Primitive::I64) => "long",
        Some(Primitive::U64) => "ulong",
        Some(Primitive::F32) => "float",
        Some(Primitive::F64) => "double",
        Some(Primitive::IntPtr) => "nint",
        Some(Primitive::UIntPtr) => "nuint",
        None if ty == ty.universe().known.object => "object",
        None if ty == ty.universe().known.string => "string",
        None if ty.is("System", "Decimal") => "decimal",
        None => return None,
    })
}
