//! The names that stack traces show, spelled as CoreCLR spells them.

use crate::{Importer, Origin};
use kiln_ir::{FunctionId, Role};
use kiln_types::{AttributeValue, Method, Ty, TyKind};

const COMPILER_SERVICES: &str = "System.Runtime.CompilerServices";

#[derive(Default)]
pub struct FrameText {
    /// The type, the method and its parameters.
    pub parts: [String; 3],
    pub is_async: bool,
}

impl Importer {
    pub fn shows_frame(&self, id: FunctionId) -> bool {
        self.origin(id.method.assembly()) != Origin::Overlay && is_shown(id)
    }

    /// `None` for a function that traces hide.
    pub fn frame_text(&self, id: FunctionId) -> Option<FrameText> {
        self.shows_frame(id).then(|| describe(id))
    }
}

fn is_shown(id: FunctionId) -> bool {
    let (method, hidden) = (id.method, ("System.Diagnostics", "StackTraceHiddenAttribute"));
    let is_method = matches!(id.original().role, Role::Body | Role::NullReceiver | Role::Filter(_) | Role::AsyncStep);
    // A start stands for the state machine's frame, which does not share the method's attributes.
    id.role == Role::AsyncStart
        || is_method
            && !method.is_aggressive_inlining()
            && !method.has_attribute(hidden.0, hidden.1)
            && !method.owner().has_attribute(hidden.0, hidden.1)
}

fn describe(id: FunctionId) -> FrameText {
    let (method, state_machine) = source_of(id.method.definition());
    let parameters = method.signature().map(|signature| &signature.parameters[..]).unwrap_or_default();
    let names = method.parameter_names().into_iter().chain(std::iter::repeat(""));
    let parameters: Vec<String> = parameters
        .iter()
        .zip(names)
        .map(|(&ty, name)| format!("{} {name}", short_name(ty)).trim_end().into())
        .collect();
    let mut parameters = parameters.join(", ");
    if matches!(state_machine, Some("IteratorStateMachineAttribute" | "AsyncIteratorStateMachineAttribute")) {
        parameters += ")+MoveNext(";
    }
    let generic = method.generic_parameter_names();
    let name =
        if generic.is_empty() { method.name().into() } else { format!("{}[{}]", method.name(), generic.join(",")) };
    let [owner, name] = match method.emitted_body() {
        Some(body) => [String::new(), body.name.clone()],
        None => [full_name(method.owner()), name],
    };
    FrameText {
        parts: [owner, name, parameters],
        is_async: id.role == Role::AsyncStart || state_machine.is_some_and(|attribute| attribute.starts_with("Async")),
    }
}

/// The iterator or async method that `method` is the state machine of, with the attribute that says so.
fn source_of(method: Method) -> (Method, Option<&'static str>) {
    let machine = method.owner();
    let source_name =
        machine.name().strip_prefix('<').and_then(|name| name.rsplit_once('>')).filter(|_| method.name() == "MoveNext");
    let candidates = machine.declaring_type().zip(source_name).map(|(outer, (name, _))| outer.methods_named(name));
    for candidate in candidates.unwrap_or_default() {
        for name in
            ["AsyncStateMachineAttribute", "IteratorStateMachineAttribute", "AsyncIteratorStateMachineAttribute"]
        {
            let arguments =
                candidate.attribute(COMPILER_SERVICES, name).and_then(|attribute| attribute.arguments().ok());
            if arguments.is_some_and(
                |arguments| matches!(arguments.fixed[..], [AttributeValue::Type(Some(ty))] if ty == machine),
            ) {
                return (candidate, Some(name));
            }
        }
    }
    (method, None)
}

fn full_name(ty: Ty) -> String {
    match (ty.declaring_type(), ty.namespace()) {
        (Some(outer), _) => format!("{}.{}", full_name(outer), ty.name()),
        (None, "") => ty.name().into(),
        (None, namespace) => format!("{namespace}.{}", ty.name()),
    }
}

fn short_name(ty: Ty) -> String {
    match ty.kind() {
        TyKind::Array(element) => format!("{}[]", short_name(element)),
        TyKind::MultiArray(element, rank) => {
            format!("{}[{}]", short_name(element), ",".repeat(usize::from(rank) - 1))
        }
        TyKind::Pointer(element) => format!("{}*", short_name(element)),
        TyKind::ByRef(element) => format!("{}&", short_name(element)),
        _ => ty.name().into(),
    }
}
