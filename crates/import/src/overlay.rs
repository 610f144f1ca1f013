//! Binds the overlay's replacements to the members of the class library.

use kiln_types::{Assembly, Attribute, AttributeValue, Field, Method, Ty, TyKind, TypeError, Universe};
use rustc_hash::FxHashMap;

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

/// Keys are definitions.
pub(crate) struct Overlay {
    pub helpers: Ty,
    pub intrinsics: Ty,
    pub handler: Ty,
    replacements: FxHashMap<Method, Method>,
    accessors: FxHashMap<(Ty, &'static str), Method>,
    /// For each type that is replaced whole, the names of the methods that keep their IL.
    kept: FxHashMap<Ty, Vec<String>>,
    /// The reason for each.
    refused: FxHashMap<Method, String>,
}

impl Overlay {
    pub fn bind(universe: &'static Universe, assembly: Assembly) -> Result<Self, OverlayError> {
        let mut overlay = Self {
            helpers: assembly.find_type("Kiln.Helpers")?,
            intrinsics: assembly.find_type("Kiln.Intrinsics")?,
            handler: assembly.find_type("Kiln.Handler")?,
            replacements: FxHashMap::default(),
            accessors: FxHashMap::default(),
            kept: FxHashMap::default(),
            refused: FxHashMap::default(),
        };
        let mut problems = Vec::new();
        for class in assembly.types() {
            let Some(attribute) = find_attribute(class.attributes(), "ReplacesAttribute") else { continue };
            let target = overlay.bind_class(universe, attribute)?;
            for &method in class.methods().iter().filter(|method| method.is_public()) {
                if !overlay.bind_member(target, method)? {
                    problems.push(format!("{target} has no member that matches {method}"));
                }
            }
        }
        for attribute in assembly.attributes().into_iter().filter(|a| a.type_name() == (NAMESPACE, "RefusesAttribute"))
        {
            problems.extend(overlay.bind_refusals(universe, attribute)?);
        }
        if problems.is_empty() { Ok(overlay) } else { Err(OverlayError(problems)) }
    }

    fn bind_class(&mut self, universe: &'static Universe, attribute: Attribute) -> Result<Ty, OverlayError> {
        let arguments = attribute.arguments()?;
        let target = match &arguments.fixed[..] {
            [AttributeValue::Type(Some(target))] => *target,
            [name, assembly] => universe.assembly(text(assembly))?.find_type(text(name))?,
            _ => return Err(OverlayError(vec!["[Replaces] names no type".into()])),
        };
        let named = |name: &str| arguments.named.iter().find(|named| named.0 == name).map(|named| &named.1);
        if let Some(AttributeValue::Bool(true)) = named("Whole") {
            if !target.is_value_type() {
                universe.keep_only_fields(target, Vec::new());
            }
            self.kept.entry(target).or_default().extend(named("Keeps").map(texts).unwrap_or_default());
        }
        if let Some(fields) = named("Fields") {
            universe.keep_only_fields(target, texts(fields));
        }
        Ok(target)
    }

    /// False when `target` has no such member.
    fn bind_member(&mut self, target: Ty, method: Method) -> kiln_types::Result<bool> {
        let name = attribute_text(method, "NamedAttribute")?.unwrap_or_else(|| method.name().into());
        if method.has_attribute(NAMESPACE, "FieldAttribute") {
            let Ok(field) = target.field(&name) else { return Ok(false) };
            self.accessors.insert((target, field.name()), method);
            return Ok(true);
        }
        // The type of `this` is not compared, so a static overload that matches is the closer match.
        let (statics, instances): (Vec<_>, Vec<_>) =
            target.methods_named(&name).into_iter().partition(|original| original.is_static());
        for original in statics.into_iter().chain(instances) {
            if replaces(method, original)? {
                match attribute_text(method, "RefusedAttribute")? {
                    Some(reason) => _ = self.refused.insert(original, reason),
                    None => _ = self.replacements.insert(original, method),
                }
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Gives a problem for each name that matches nothing.
    fn bind_refusals(&mut self, universe: &'static Universe, attribute: Attribute) -> kiln_types::Result<Vec<String>> {
        let [name, reason, names] = &attribute.arguments()?.fixed[..] else { return Ok(Vec::new()) };
        let (target, names) = (universe.core_type(text(name))?, texts(names));
        let mut methods = if names.is_empty() { target.methods().to_vec() } else { Vec::new() };
        let mut problems = Vec::new();
        for name in names {
            let overloads = target.methods_named(&name);
            if overloads.is_empty() {
                problems.push(format!("{target} has no method {name} to refuse"));
            }
            methods.extend(overloads);
        }
        let unreplaced = methods.into_iter().filter(|method| !self.replacements.contains_key(method));
        self.refused.extend(unreplaced.map(|method| (method, text(reason).to_owned())));
        Ok(problems)
    }

    /// The overlay's method that stands for `method`, with the same type arguments.
    pub fn replacement(&self, method: Method) -> kiln_types::Result<Option<Method>> {
        let Some(&replacement) = self.replacements.get(&method.definition()) else { return Ok(None) };
        instantiate_like(replacement, method.owner(), method.arguments()).map(Some)
    }

    /// The method that gives the address of `field`.
    pub fn accessor(&self, field: Field) -> kiln_types::Result<Option<Method>> {
        let accessor = self.accessors.get(&(field.owner().definition(), field.name()));
        accessor.map(|&accessor| instantiate_like(accessor, field.owner(), &[])).transpose()
    }

    /// Why the overlay says that no program may call `method`.
    pub fn refusal(&self, method: Method) -> Option<&str> {
        self.refused.get(&method.definition()).map(String::as_str)
    }

    /// Whether the method's own body assumes a type that the overlay has replaced whole.
    pub fn drops(&self, method: Method) -> bool {
        self.kept.get(&method.owner().definition()).is_some_and(|kept| !kept.iter().any(|name| name == method.name()))
    }
}

fn instantiate_like(method: Method, owner: Ty, arguments: &[Ty]) -> kiln_types::Result<Method> {
    let is_generic_class = !method.owner().arguments().is_empty();
    let method =
        if is_generic_class { method.with_owner(method.owner().instantiate(owner.arguments())?) } else { method };
    if arguments.is_empty() { Ok(method) } else { method.instantiate(arguments) }
}

/// Compares signatures in terms of the original's generic parameters.
fn replaces(replacement: Method, original: Method) -> kiln_types::Result<bool> {
    let owner_arity = replacement.owner().arguments().len();
    if replacement.generic_arity() != original.generic_arity()
        || owner_arity != 0 && owner_arity != original.owner().arguments().len()
    {
        return Ok(false);
    }
    let ours = instantiate_like(replacement, original.owner(), original.arguments())?.signature()?;
    let theirs = original.signature()?;
    let parameters = ours.parameters.get(usize::from(theirs.has_this)..).unwrap_or(&ours.parameters);
    let same = |a: Ty, b: Ty| {
        a == b || matches!((a.kind(), b.kind()), (TyKind::FunctionPointer(_), TyKind::FunctionPointer(_)))
    };
    Ok(ours.parameters.len() == theirs.parameters.len() + usize::from(theirs.has_this)
        && same(ours.result, theirs.result)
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
