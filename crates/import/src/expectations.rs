//! What the overlay says that libraries instantiate through reflection, for a type of data.

use crate::Importer;
use crate::overlay::{find_attribute, text};
use kiln_types::{Assembly, Method, Ty, TyKind};

/// Only this many of a constructor's parameters are compared.
const COMPARED_PARAMETERS: usize = 5;

/// A class with `[Expects]`.
pub struct Expectation {
    /// The assembly whose data it is about; `None` for all data.
    pub library: Option<Assembly>,
    patterns: &'static [Method],
}

impl Importer {
    /// Whether this is where reflection makes the objects of attributes.
    pub fn creates_attributes(&self, method: Method) -> bool {
        (method.owner().name(), method.name()) == ("CustomAttribute", "AddCustomAttributes")
    }

    /// Those that apply to a program in which objects of certain types exist.
    pub fn expectations(&self, exists: &dyn Fn(Ty) -> bool) -> Vec<Expectation> {
        let read = |class: Ty| {
            let library = match &find_attribute(class.attributes(), "ExpectsAttribute")?.arguments().ok()?.fixed[..] {
                [name, assembly] => {
                    let assembly = self.universe.assembly(text(assembly)).ok()?;
                    exists(assembly.find_type(text(name)).ok()?).then_some(Some(assembly))?
                }
                _ => None,
            };
            Some(Expectation { library, patterns: class.methods() })
        };
        self.settings.overlay.types().into_iter().filter_map(read).collect()
    }
}

impl Expectation {
    /// The instantiation of the first pattern that fits.
    pub fn for_data(&self, importer: &Importer, data: Ty) -> Option<Method> {
        self.patterns.iter().find_map(|&pattern| {
            if !pattern.has_attribute("Kiln", "ByConstructorAttribute") {
                return apply(pattern, &[data]);
            }
            let constructors = data.methods_named(".ctor").into_iter().filter(|constructor| constructor.is_public());
            let lists = constructors.filter_map(|constructor| Some(&constructor.signature().ok()?.parameters[..]));
            let mut lists = lists.chain(data.is_value_type().then_some(&[][..]));
            let is_users = data.kind() == TyKind::Named && importer.origin(data.assembly()).is_user();
            is_users.then(|| {
                lists.find_map(|list| apply(pattern, &[&[data], &list[..list.len().min(COMPARED_PARAMETERS)]].concat()))
            })?
        })
    }
}

fn apply(pattern: Method, types: &[Ty]) -> Option<Method> {
    instantiate_to_fit(pattern, &pattern.signature().ok()?.parameters, types)
}

/// The instantiation of a generic method of a plain type in which these parts of its signature are `types`.
pub fn instantiate_to_fit(method: Method, parts: &[Ty], types: &[Ty]) -> Option<Method> {
    let mut found = vec![None; method.generic_arity()];
    (method.owner().arguments().is_empty() && parts.len() == types.len() && unify(parts, types, &mut found))
        .then_some(())?;
    let instance = method.instantiate(&found.into_iter().collect::<Option<Vec<_>>>()?).ok()?;
    (instance.context().first_violation(method.arguments()) == Ok(None)).then_some(instance)
}

fn unify(patterns: &[Ty], types: &[Ty], found: &mut [Option<Ty>]) -> bool {
    patterns.iter().zip(types).all(|(&pattern, &ty)| match (pattern.kind(), ty.kind()) {
        (TyKind::Parameter { position, .. }, _) => *found[position as usize].get_or_insert(ty) == ty,
        (TyKind::Array(pattern), TyKind::Array(element)) => unify(&[pattern], &[element], found),
        _ => pattern.definition() == ty.definition() && unify(pattern.arguments(), ty.arguments(), found),
    })
}
