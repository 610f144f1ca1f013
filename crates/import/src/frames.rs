//! The frames that stack traces have, spelled as CoreCLR spells them.

use crate::{Importer, Origin};
use kiln_ir::{Activation, FunctionId, Role};
use kiln_metadata::{Clause, ClauseKind};
use kiln_types::{AttributeValue, Method, Ty, TyKind};

const COMPILER_SERVICES: &str = "System.Runtime.CompilerServices";

#[derive(Default)]
pub struct FrameText {
    /// The type, the method and its parameters.
    pub parts: [String; 3],
    pub is_async: bool,
    /// A `StackTrace` has the frame, but leaves it out of its text.
    pub is_hidden: bool,
}

impl Importer {
    /// `None` for a function that no trace has.
    pub fn frame_text(&self, id: FunctionId) -> Option<FrameText> {
        self.has_frame(id).then(|| describe(id))
    }

    /// The frames that CoreCLR would have for these activations, innermost first.
    pub fn frames(&self, activations: &[Activation]) -> Vec<Frame> {
        let mut frames = Vec::new();
        for &Activation { id, at } in activations {
            let (is_listed, at) = (self.has_frame(id), at.map(|(method, offset)| (method.definition(), offset)));
            let frame = Frame { id: FunctionId { method: id.method.definition(), ..id.original() }, at, is_listed };
            if is_listed || !frame.catching_clauses().is_empty() {
                frames.push(frame);
            }
            // A start also does the work of the builder, and of the method that calls that.
            if is_listed && id.role == Role::AsyncStart {
                let builder = self.universe.core_type("System.Runtime.CompilerServices.AsyncMethodBuilderCore");
                let callers = builder.and_then(|builder| builder.method("Start")).into_iter().chain([id.method]);
                frames.extend(callers.map(|method| Frame { id: method.definition().into(), at: None, is_listed }));
            }
        }
        frames
    }

    /// Whether traces have every frame of the function's assembly, inlined or not.
    pub fn traces_exactly(&self, id: FunctionId) -> bool {
        let assembly = id.method.assembly();
        assembly == self.entry() || self.pdb(assembly).is_some()
    }

    /// The class library's hidden frames are not worth their room.
    fn has_frame(&self, id: FunctionId) -> bool {
        let (id, origin) = (id.original(), self.origin(id.method.assembly()));
        matches!(id.role, Role::Body | Role::NullReceiver | Role::Filter(_) | Role::AsyncStart | Role::AsyncStep)
            && origin != Origin::Overlay
            && !id.method.is_runtime_implemented()
            && !self.forwards_async(id)
            && (origin.is_user() || !is_hidden(id))
    }
}

/// One frame of a stack trace. A generic method is given by its definition.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Frame {
    pub id: FunctionId,
    /// As in [`Activation`].
    pub at: Option<(Method, u32)>,
    /// A frame that traces leave out still matters if it can catch, since the trace then ends with it.
    pub is_listed: bool,
}

impl Frame {
    pub fn text(self) -> FrameText {
        describe(self.id)
    }

    /// How many handler records it has in the thread's chain.
    pub fn linked_clauses(self) -> u16 {
        let protects =
            |clause: &&Clause| self.at.is_some_and(|(_, offset)| (clause.try_start..clause.try_end).contains(&offset));
        self.catching_clauses().iter().filter(protects).count() as u16
    }

    fn catching_clauses(self) -> Vec<Clause> {
        let body = self.at.and_then(|(method, _)| method.body().ok().flatten());
        let mut clauses = body.map(|body| body.clauses).unwrap_or_default();
        clauses.retain(|clause| matches!(clause.kind, ClauseKind::Catch(_) | ClauseKind::Filter(_)));
        clauses
    }

    /// -1 when it is not known.
    pub fn il_offset(self) -> i32 {
        self.at.map_or(-1, |(_, offset)| offset as i32)
    }
}

fn is_hidden(FunctionId { method, role }: FunctionId) -> bool {
    let (namespace, name) = ("System.Diagnostics", "StackTraceHiddenAttribute");
    // A start stands for the state machine's frame, which does not share the method's attributes.
    role != Role::AsyncStart
        && (method.is_aggressive_inlining()
            || method.has_attribute(namespace, name)
            || method.owner().has_attribute(namespace, name))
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
        parameters += &format!(")+{}(", id.method.name());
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
        is_hidden: is_hidden(id),
    }
}

/// The iterator or async method whose state machine has `method`, with the attribute that says so.
fn source_of(method: Method) -> (Method, Option<&'static str>) {
    let machine = method.owner();
    let source_name = machine.name().strip_prefix('<').and_then(|name| name.rsplit_once('>'));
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

/// `Type.FullName` with a dot for each plus, escaped or not.
fn full_name(ty: Ty) -> String {
    let escaped = |name: &str| -> String {
        let spell = |letter| "\\,+&*[]".contains(letter).then_some('\\').into_iter().chain([letter]);
        name.chars().flat_map(spell).map(|letter| if letter == '+' { '.' } else { letter }).collect()
    };
    match (ty.declaring_type(), ty.namespace()) {
        (Some(outer), _) => format!("{}.{}", full_name(outer), escaped(ty.name())),
        (None, "") => escaped(ty.name()),
        (None, namespace) => escaped(&format!("{namespace}.{}", ty.name())),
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
