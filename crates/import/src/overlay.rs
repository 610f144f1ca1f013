//! Binds the overlay's replacements to the members of the class library.

use crate::Linkage;
use crate::failure::Failure;
use kiln_metadata::Table;
use kiln_types::{Assembly, Attribute, AttributeValue, Context, Field, Method, Ty, TyKind, TypeError, Universe};
use rustc_hash::FxHashMap;
use std::sync::OnceLock;

const NAMESPACE: &str = "Kiln";

/// The overlay does not fit the class library.
#[derive(Debug)]
pub struct OverlayError(Vec<String>);

impl std::fmt::Display for OverlayError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.0.join("\n"))
    }
}

impl std::error::Error for OverlayError {}

impl From<TypeError> for OverlayError {
    fn from(error: TypeError) -> Self {
        Self(vec![error.to_string()])
    }
}

pub(crate) struct Overlay {
    pub helpers: Ty,
    pub intrinsics: Ty,
    pub handler: Ty,
    linkage: Linkage,
    /// By definition.
    targets: FxHashMap<Ty, Target>,
}

/// What the overlay says about one type. Its members are bound on first use, so that an interpreter starts quickly.
#[derive(Default)]
struct Target {
    classes: Vec<Ty>,
    /// Each with the names of the methods; none means all.
    refusals: Vec<(Refusal, Vec<String>)>,
    /// For a type that is replaced whole, the names of the methods that keep their IL.
    kept: Option<Vec<String>>,
    members: OnceLock<Members>,
}

#[derive(Clone)]
struct Refusal {
    reason: String,
    /// Only a closed program refuses it.
    opens: bool,
}

#[derive(Default)]
struct Members {
    replacements: FxHashMap<Method, Method>,
    short_cuts: FxHashMap<Method, Method>,
    accessors: FxHashMap<&'static str, Method>,
    refused: FxHashMap<Method, Refusal>,
    problems: Vec<String>,
}

impl Overlay {
    pub fn read(universe: &'static Universe, assembly: Assembly, linkage: Linkage) -> Result<Self, OverlayError> {
        let mut overlay = Self {
            helpers: assembly.find_type("Kiln.Helpers")?,
            intrinsics: assembly.find_type("Kiln.Intrinsics")?,
            handler: assembly.find_type("Kiln.Handler")?,
            linkage,
            targets: FxHashMap::default(),
        };
        for token in assembly.metadata().tokens(Table::TypeDef) {
            let attributes: Vec<_> = assembly.attributes_of(token).collect();
            if overlay.applies(&attributes)
                && let Some(attribute) = find_attribute(attributes, "ReplacesAttribute")
            {
                match overlay.add_class(universe, assembly.resolve_type(token.0, Context::EMPTY)?, attribute) {
                    // A program carries only the assemblies that it refers to.
                    Err(TypeError::MissingAssembly { .. }) if linkage == Linkage::Interpreted => {}
                    added => added?,
                }
            }
        }
        for attribute in assembly.attributes() {
            let opens = match attribute.type_name() {
                (NAMESPACE, "RefusesAttribute") => false,
                (NAMESPACE, "OpensAttribute") if linkage == Linkage::Closed => true,
                _ => continue,
            };
            if let [name, reason, names] = &attribute.arguments()?.fixed[..] {
                let target = overlay.targets.entry(universe.core_type(text(name))?).or_default();
                target.refusals.push((Refusal { reason: text(reason).into(), opens }, texts(names)));
            }
        }
        Ok(overlay)
    }

    /// Binds every member, and fails if any has no target.
    pub fn check(&self) -> Result<(), OverlayError> {
        let members = self.targets.keys().filter_map(|&target| self.members(target));
        let mut problems: Vec<String> = members.flat_map(|members| members.problems.clone()).collect();
        problems.sort();
        if problems.is_empty() { Ok(()) } else { Err(OverlayError(problems)) }
    }

    /// Whether a class or method with these attributes is meant for this kind of program.
    fn applies(&self, attributes: &[Attribute]) -> bool {
        let other = if self.linkage == Linkage::Closed { "WhenOpenAttribute" } else { "WhenClosedAttribute" };
        attributes.iter().all(|attribute| attribute.type_name() != (NAMESPACE, other))
    }

    fn add_class(&mut self, universe: &'static Universe, class: Ty, attribute: Attribute) -> kiln_types::Result<()> {
        let arguments = attribute.arguments()?;
        let ty = match &arguments.fixed[..] {
            [AttributeValue::Type(Some(ty))] => *ty,
            [name, assembly] => universe.assembly(text(assembly))?.find_type(text(name))?,
            _ => return Err(TypeError::InvalidType { name: class.to_string(), message: "it names no target".into() }),
        };
        let target = self.targets.entry(ty).or_default();
        target.classes.push(class);
        let named = |name: &str| arguments.named.iter().find(|named| named.0 == name).map(|named| &named.1);
        if let Some(AttributeValue::Bool(true)) = named("Whole") {
            if !ty.is_value_type() {
                universe.keep_only_fields(ty, Vec::new());
            }
            target.kept.get_or_insert_default().extend(named("Keeps").map(texts).unwrap_or_default());
        }
        if let Some(fields) = named("Fields") {
            universe.keep_only_fields(ty, texts(fields));
        }
        Ok(())
    }

    fn members(&self, owner: Ty) -> Option<&Members> {
        let (ty, target) = self.targets.get_key_value(&owner.definition())?;
        Some(target.members.get_or_init(|| {
            let mut members = Members::default();
            let methods = target.classes.iter().flat_map(|class| class.methods());
            for &method in methods.filter(|method| method.is_public() && self.applies(&method.attributes())) {
                match members.bind(*ty, method, self.linkage) {
                    Ok(true) => {}
                    Ok(false) => members.problems.push(format!("{ty} has no member that matches {method}")),
                    Err(error) => members.problems.push(error.to_string()),
                }
            }
            target.refusals.iter().for_each(|(refusal, names)| members.refuse(*ty, refusal, names));
            members
        }))
    }

    /// The overlay's method that stands for `method`, with the same type arguments.
    pub fn replacement(&self, method: Method) -> kiln_types::Result<Option<Method>> {
        let found = self.members(method.owner()).and_then(|members| members.replacements.get(&method.definition()));
        found.map(|&replacement| instantiate_like(replacement, method.owner(), method.arguments())).transpose()
    }

    /// The overlay's method that may answer a call of `method` before its own IL runs.
    pub fn short_cut(&self, method: Method) -> kiln_types::Result<Option<Method>> {
        let found = self.members(method.owner()).and_then(|members| members.short_cuts.get(&method.definition()));
        found.map(|&short_cut| instantiate_like(short_cut, method.owner(), method.arguments())).transpose()
    }

    /// The method that gives the address of `field`.
    pub fn accessor(&self, field: Field) -> kiln_types::Result<Option<Method>> {
        let accessor = self.members(field.owner()).and_then(|members| members.accessors.get(field.name()));
        accessor.map(|&accessor| instantiate_like(accessor, field.owner(), &[])).transpose()
    }

    /// Why the overlay says that this kind of program may not call `method`.
    pub fn refusal(&self, method: Method) -> Option<Failure> {
        Some(self.members(method.owner())?.refused.get(&method.definition())?.of(method))
    }

    /// A failure if the method's own body assumes a type that the overlay has replaced whole.
    pub fn dropped(&self, method: Method) -> Option<Failure> {
        let kept = self.targets.get(&method.owner().definition())?.kept.as_ref()?;
        let refusal = || Refusal { reason: "reflection".into(), opens: self.linkage == Linkage::Closed };
        kept.iter().all(|name| name != method.name()).then(|| refusal().of(method))
    }
}

impl Refusal {
    fn of(&self, method: Method) -> Failure {
        let what = format!("{}: {}.{}", self.reason, method.owner(), method.name());
        if self.opens { Failure::Opens(what) } else { Failure::Unsupported(what) }
    }
}

impl Members {
    /// False when `target` has no such member.
    fn bind(&mut self, target: Ty, method: Method, linkage: Linkage) -> kiln_types::Result<bool> {
        let name = attribute_text(method, "NamedAttribute")?.unwrap_or_else(|| method.name().into());
        if method.has_attribute(NAMESPACE, "FieldAttribute") {
            let Ok(field) = target.field(&name) else { return Ok(false) };
            self.accessors.insert(field.name(), method);
            return Ok(true);
        }
        // The type of `this` is not compared, so a static overload that matches is the closer match.
        let (statics, instances): (Vec<_>, Vec<_>) =
            target.methods_named(&name).into_iter().partition(|original| original.is_static());
        let is_short_cut = method.has_attribute(NAMESPACE, "ShortCutAttribute");
        for original in statics.into_iter().chain(instances) {
            if replaces(method, original, is_short_cut)? {
                match (attribute_text(method, "RefusedAttribute")?, attribute_text(method, "OpensAttribute")?) {
                    (Some(reason), _) => _ = self.refused.insert(original, Refusal { reason, opens: false }),
                    (_, Some(_)) if linkage != Linkage::Closed => {}
                    (_, Some(reason)) => _ = self.refused.insert(original, Refusal { reason, opens: true }),
                    (None, None) if is_short_cut => _ = self.short_cuts.insert(original, method),
                    (None, None) => _ = self.replacements.insert(original, method),
                }
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn refuse(&mut self, target: Ty, refusal: &Refusal, names: &[String]) {
        let mut methods = if names.is_empty() { target.methods().to_vec() } else { Vec::new() };
        for name in names {
            let overloads = target.methods_named(name);
            if overloads.is_empty() {
                self.problems.push(format!("{target} has no method {name} to refuse"));
            }
            methods.extend(overloads);
        }
        let unreplaced = methods.into_iter().filter(|method| !self.replacements.contains_key(method));
        self.refused.extend(unreplaced.map(|method| (method, refusal.clone())));
    }
}

fn instantiate_like(method: Method, owner: Ty, arguments: &[Ty]) -> kiln_types::Result<Method> {
    let is_generic_class = !method.owner().arguments().is_empty();
    let method =
        if is_generic_class { method.with_owner(method.owner().instantiate(owner.arguments())?) } else { method };
    if arguments.is_empty() { Ok(method) } else { method.instantiate(arguments) }
}

/// Compares signatures in terms of the original's generic parameters.
fn replaces(replacement: Method, original: Method, is_short_cut: bool) -> kiln_types::Result<bool> {
    let owner_arity = replacement.owner().arguments().len();
    if replacement.generic_arity() != original.generic_arity()
        || owner_arity != 0 && owner_arity != original.owner().arguments().len()
    {
        return Ok(false);
    }
    let ours = instantiate_like(replacement, original.owner(), original.arguments())?.signature()?;
    let theirs = original.signature()?;
    let (result, all) = match ours.parameters.split_last() {
        _ if is_short_cut && theirs.result.is_void() => (theirs.result, &ours.parameters[..]),
        Some((result, rest)) if is_short_cut => (result.element().unwrap_or(*result), rest),
        _ => (ours.result, &ours.parameters[..]),
    };
    let parameters = all.get(usize::from(theirs.has_this)..).unwrap_or(all);
    let same = |a: Ty, b: Ty| {
        a == b || matches!((a.kind(), b.kind()), (TyKind::FunctionPointer(_), TyKind::FunctionPointer(_)))
    };
    Ok(all.len() == theirs.parameters.len() + usize::from(theirs.has_this)
        && same(result, theirs.result)
        && parameters.iter().zip(&theirs.parameters).all(|(&a, &b)| same(a, b)))
}

pub(crate) fn find_attribute(attributes: Vec<Attribute>, name: &str) -> Option<Attribute> {
    attributes.into_iter().find(|attribute| attribute.type_name() == (NAMESPACE, name))
}

fn attribute_text(method: Method, name: &str) -> kiln_types::Result<Option<String>> {
    let Some(attribute) = find_attribute(method.attributes(), name) else { return Ok(None) };
    Ok(attribute.arguments()?.fixed.first().map(|value| text(value).to_owned()))
}

pub(crate) fn text(value: &AttributeValue) -> &str {
    if let AttributeValue::String(Some(text)) = value { text } else { "" }
}

fn texts(value: &AttributeValue) -> Vec<String> {
    if let AttributeValue::Array(items) = value {
        items.iter().map(|item| text(item).into()).collect()
    } else {
        Vec::new()
    }
}
