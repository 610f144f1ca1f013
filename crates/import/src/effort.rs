//! How much code and build time a function is worth.

use crate::{Importer, Linkage, Origin};
use kiln_ir::{FunctionId, Hint, Role};
use kiln_metadata::Table;
use kiln_types::{Assembly, Method};

/// An assembly with more methods than this runs few of them often, and full effort would multiply its code.
const MOST_METHODS_FOR_FULL_EFFORT: u32 = 3000;
const MOST_METHODS_FOR_RESTRAINED_EFFORT: u32 = 12_000;
/// The time that the C++ compiler takes to optimise a function can grow with the square of its length.
const MOST_INSTRUCTIONS_OPTIMISED: usize = 60_000;

/// Methods that lead to much of the class library and that few programs run, by their types' names and their own.
const SELDOM_RUN: [(&str, &str); 6] = [
    ("XmlDownloadManager", "GetNonFileStreamAsync"),
    ("HttpConnectionPool", "TrySendUsingHttp3Async"),
    ("ObjectStorage", "ConvertObjectToXml"),
    ("ObjectStorage", "ConvertXmlToObject"),
    ("SqlUdtStorage", "ConvertObjectToXml"),
    ("SqlUdtStorage", "ConvertXmlToObject"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    /// Every program has much of the core library, and runs little of it.
    Core,
    /// A program uses another part of the class library on purpose.
    Library,
    /// For the largest of the user's assemblies.
    Sparing,
    /// For the user's large assemblies.
    Restrained,
    Full,
}

impl Effort {
    /// Whether the function serves one of the user's assemblies that is too large for full effort.
    pub fn is_reduced(self) -> bool {
        matches!(self, Self::Sparing | Self::Restrained)
    }
}

impl Importer {
    /// The library's code over one of the user's types counts as the user's own.
    pub fn effort(&self, id: FunctionId) -> Effort {
        let effort_for = |assembly: Assembly| match self.origin(assembly) {
            Origin::Overlay => Effort::Core,
            Origin::Framework if assembly == self.universe.corelib() => Effort::Core,
            Origin::Framework => Effort::Library,
            _ => match assembly.metadata().row_count(Table::MethodDef) {
                ..=MOST_METHODS_FOR_FULL_EFFORT => Effort::Full,
                count if count <= MOST_METHODS_FOR_RESTRAINED_EFFORT => Effort::Restrained,
                _ => Effort::Sparing,
            },
        };
        let served = assemblies_involved(id).map(effort_for).filter(|&effort| effort > Effort::Library);
        served.fold(effort_for(id.method.assembly()), Effort::max)
    }

    /// Whether the function is the user's own, or the library's over one of the user's types.
    pub fn serves_user(&self, id: FunctionId) -> bool {
        self.effort(id) > Effort::Library
    }

    /// Whether the method is so long that it is likely to be a generated table, and no profile says that it is hot.
    pub fn is_too_long_to_optimise(&self, id: FunctionId) -> bool {
        id.method.body().is_ok_and(|body| body.is_some_and(|body| body.code.len() > MOST_INSTRUCTIONS_OPTIMISED))
            && id.method.readable_instructions().len() > MOST_INSTRUCTIONS_OPTIMISED
            && !self.past(id).is_surely_hot()
    }

    /// Whether an open program leaves the method, and what only it reaches, to the interpreter.
    pub fn is_seldom_run(&self, method: Method) -> bool {
        self.settings.linkage == Linkage::Open
            && SELDOM_RUN.contains(&(method.owner().name(), method.name()))
            && self.origin(method.assembly()) == Origin::Framework
            && !self.interpreted_in_training().contains(&method)
    }
}

/// Those of the types that the function is a member of, is instantiated over or is made for.
fn assemblies_involved(id: FunctionId) -> impl Iterator<Item = Assembly> {
    let mut pending: Vec<_> = id.method.arguments().iter().copied().chain([id.method.owner()]).collect();
    match id.role {
        Role::ForType(ty) => pending.push(ty),
        Role::ForMethod(method) => pending.push(method.owner()),
        Role::ForField(field) => pending.push(field.owner()),
        Role::Copy(hints) => pending.extend(hints.iter().flatten().map(|hint| match *hint {
            Hint::Class(class) | Hint::Type(class) => class,
            Hint::Delegate(delegate) => delegate.name().owner(),
        })),
        _ => {}
    }
    let mut seen = rustc_hash::FxHashSet::default();
    std::iter::from_fn(move || {
        loop {
            let ty = pending.pop()?;
            match ty.element() {
                _ if !seen.insert(ty) => {}
                Some(element) => pending.push(element),
                None => {
                    pending.extend(ty.arguments());
                    return Some(ty.assembly());
                }
            }
        }
    })
}
