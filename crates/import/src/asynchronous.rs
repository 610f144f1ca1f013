//! Recognises the state machines that the C# compiler writes for async methods, and the library's parts of a task.
//!
//! Only that compiler's machines are rewritten, since only their use of the builder is known. No C# identifier can
//! spell the names of their fields.

use crate::{Importer, Origin};
use kiln_ir::{FunctionId, Op, Role};
use kiln_metadata::ClauseKind;
use kiln_metadata::il::{self, Opcode, Operand};
use kiln_types::{Field, Method, Primitive, Result, Ty};

const COMPILER_SERVICES: &str = "System.Runtime.CompilerServices";
const TASKS: &str = "System.Threading.Tasks";
const SOURCES: &str = "System.Threading.Tasks.Sources";

/// A state machine with one of the library's builders of tasks, value tasks or async iterators.
#[derive(Clone, Copy)]
pub(crate) struct Machine {
    pub ty: Ty,
    pub move_next: Method,
    pub builder: Field,
    /// The builder's field that holds the box, once there is one.
    pub task: Field,
    /// The type argument of that task.
    pub result: Ty,
    /// What an iterator completes for each element.
    pub promise: Option<Field>,
}

/// What the optimiser needs to know of a task that is complete from the start.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TaskPart {
    /// The field of flags, with the value that it has.
    State(i32),
    Result,
}

impl Machine {
    pub fn of(ty: Ty) -> Option<Self> {
        const BUILDERS: [&str; 3] =
            ["AsyncTaskMethodBuilder", "AsyncValueTaskMethodBuilder", "AsyncIteratorMethodBuilder"];
        let builder = ty.name().starts_with('<').then(|| ty.field("<>t__builder").ok())??;
        let builder_type = builder.ty().ok()?;
        let is_known = is_core(builder_type, COMPILER_SERVICES) && BUILDERS.contains(&stem(builder_type));
        let task = is_known.then(|| builder_type.field("m_task").ok())??;
        let machine = Self {
            ty,
            move_next: ty.method("MoveNext").ok()?,
            builder,
            task,
            result: *task.ty().ok()?.arguments().first()?,
            promise: ty.field("<>v__promiseOfValueOrEnd").ok(),
        };
        machine.has_usual_shape().ok()?.then_some(machine)
    }

    /// The rewrite relies on this, which the names alone do not promise.
    fn has_usual_shape(self) -> Result<bool> {
        let is_iterator = stem(self.builder.ty()?) == "AsyncIteratorMethodBuilder";
        let promise_fits = match self.promise {
            Some(promise) => {
                let is_usual = is_of_bool(promise.ty()?, SOURCES, "ManualResetValueTaskSourceCore");
                is_iterator && is_usual && !self.ty.is_value_type()
            }
            None => !is_iterator,
        };
        Ok(promise_fits
            && takes_only_this(self.move_next)?
            && self.move_next.signature()?.result.is_void()
            && self.move_next.body()?.is_some()
            && !self.ty.fields().iter().any(|field| field.is_static()))
    }

    /// Whether `method` is this iterator's `MoveNextAsync`.
    pub fn is_advanced_by(self, method: Method) -> Result<bool> {
        Ok(self.promise.is_some()
            && method.name().ends_with(".MoveNextAsync")
            && takes_only_this(method)?
            && is_of_bool(method.signature()?.result, TASKS, "ValueTask"))
    }
}

impl Importer {
    /// Whether the function does no more than call the method's start or step.
    pub(crate) fn forwards_async(&self, id: FunctionId) -> bool {
        let is_step = |machine: Machine| machine.promise.is_some() && machine.move_next == id.method;
        self.splits(id.method)
            && id.role == Role::Body
            && (Machine::of(id.method.owner()).is_some_and(is_step) || matches!(started_by(id.method), Some(Ok(_))))
    }

    pub(crate) fn splits(&self, method: Method) -> bool {
        self.settings.splits_async && matches!(self.overlay.replacement(method), Ok(None))
    }

    /// Whether the instruction turns the pair that a start gives into a task.
    pub fn makes_task(&self, op: Op) -> bool {
        matches!(op, Op::Call(callee) if callee.method.owner() == self.overlay.helpers && callee.method.name() == "ToTask")
    }

    pub fn task_part(&self, field: Field) -> Option<TaskPart> {
        const RAN_TO_COMPLETION: i32 = 0x100_0000;
        match field.name() {
            _ if !is_core(field.owner(), TASKS) || stem(field.owner()) != "Task" => None,
            "m_stateFlags" => Some(TaskPart::State(RAN_TO_COMPLETION)),
            "m_result" => Some(TaskPart::Result),
            _ => None,
        }
    }

    /// Whether an `await` makes this call only when it has no result at hand.
    pub fn awaits_slowly(&self, op: Op) -> bool {
        match op {
            Op::CallVirtual(selector) => is_core(selector.owner(), SOURCES),
            Op::Call(FunctionId { method, .. }) => match self.origin(method.assembly()) {
                Origin::Overlay => matches!(method.name(), "AwaitOnCompleted" | "AwaitUnsafeOnCompleted" | "ToTask"),
                _ => {
                    method.name() == "HandleNonSuccessAndDebuggerNotification"
                        || method.name().contains(".IValueTaskSource")
                }
            },
            _ => false,
        }
    }
}

/// For an async method that is no iterator: its machine, or why it cannot have a start.
pub(crate) fn started_by(method: Method) -> Option<std::result::Result<Machine, &'static str>> {
    let body = method.body().ok()?.filter(|body| body.locals_token != 0)?;
    method.attribute(COMPILER_SERVICES, "AsyncStateMachineAttribute")?;
    let locals = method.locals(body.locals_token).ok()?;
    let Some(machine) = locals.first().and_then(|local| Machine::of(local.ty)) else {
        return Some(Err("it is not C# with the builder of Task or ValueTask"));
    };
    let only_fills_and_starts = |instruction: il::Instruction| {
        use Opcode::*;
        let instruction = instruction.canonical();
        match (instruction.opcode, instruction.operand) {
            (Call, Operand::Token(token)) => {
                method.method_operand(token).is_ok_and(|callee| callee.owner() == machine.task.owner())
            }
            (opcode, _) => matches!(opcode, Ldloca | Ldarg | Ldobj | LdcI4 | Stfld | Ldflda | Ret),
        }
    };
    let task = machine.task.owner().method("get_Task").and_then(|getter| Ok(getter.signature()?.result));
    Some(if !machine.ty.is_value_type() {
        Err("it was compiled without optimisation")
    } else if task.ok() != Some(method.signature().ok()?.result) {
        Err("it returns something other than its builder's task")
    } else if !body.clauses.is_empty() || !il::decode(body.code).ok()?.into_iter().all(only_fills_and_starts) {
        Err("it does more than start its state machine")
    } else {
        Ok(machine)
    })
}

/// In code whose calls have no sites, a trace ends with the whole function that catches. A start with a `catch` of its own
/// could see that.
pub(crate) fn needs_frame(id: FunctionId) -> bool {
    let catches_once = |machine: Machine| {
        let clauses = machine.move_next.body().ok().flatten().map(|body| body.clauses).unwrap_or_default();
        clauses.iter().filter(|clause| clause.kind != ClauseKind::Finally).count() == 1
    };
    match id.role {
        Role::AsyncStart => !started_by(id.method).is_some_and(|machine| machine.is_ok_and(catches_once)),
        role => role == Role::AsyncStep,
    }
}

/// `(Task<T>, T)`, for a method that returns a task or value task of `T`.
pub(crate) fn outcome_type(method: Method) -> Result<Ty> {
    let universe = method.owner().universe();
    let result = match method.signature()?.result.arguments() {
        &[result] => result,
        _ => universe.core_type("System.Threading.Tasks.VoidTaskResult")?,
    };
    let task = universe.core_type("System.Threading.Tasks.Task`1")?.instantiate(&[result])?;
    universe.core_type("System.ValueTuple`2")?.instantiate(&[task, result])
}

/// Whether the method lies between an `await` and the fields of its task, where a call would hide them.
pub(crate) fn inspects_task(method: Method) -> bool {
    matches!(method.name(), "GetAwaiter" | "ConfigureAwait" | "get_IsCompleted" | "GetResult" | "get_Result")
        && method.assembly() == method.owner().universe().corelib()
        && method.owner().name().contains("Task")
}

fn takes_only_this(method: Method) -> Result<bool> {
    Ok(!method.is_static() && method.generic_arity() == 0 && method.signature()?.parameters.is_empty())
}

/// Whether `ty` is the core library's `name<bool>`.
fn is_of_bool(ty: Ty, namespace: &str, name: &str) -> bool {
    is_core(ty, namespace) && stem(ty) == name && ty.arguments() == [ty.universe().primitive(Primitive::Bool)]
}

fn is_core(ty: Ty, namespace: &str) -> bool {
    ty.namespace() == namespace && ty.assembly() == ty.universe().corelib()
}

/// The name without the number of type parameters.
pub(crate) fn stem(ty: Ty) -> &'static str {
    ty.name().trim_end_matches("`1")
}
