//! The methods that the compiler expands itself. This is the one place that knows library members by name.

mod atomics;
mod compiler;
mod dynamic_code;
pub(crate) mod formats;
mod manifests;
mod math;
mod memory;
mod objects;
pub(crate) mod reflection;
mod resources;
mod simd;
mod tasks;
mod types;

pub(crate) use compiler::per_type_receiver;

use crate::emit::{Emitter, Typed};
use crate::failure::Result;
use crate::{Origin, generated};
use kiln_ir::{Constant, StaticObject, Value};
use kiln_types::{Field, Method};

/// A call whose arguments have their declared types.
#[derive(Clone, Copy)]
struct Call<'a> {
    method: Method,
    name: &'static str,
    arguments: &'a [Typed],
    values: &'a [Value],
}

/// `None` leaves the call as it is, and has emitted nothing that matters.
type Expansion = Result<Option<Value>>;

pub(crate) fn expand(out: &mut Emitter, method: Method, arguments: &[Typed]) -> Expansion {
    let values: Vec<Value> = arguments.iter().map(|argument| argument.value).collect();
    let (call, owner) = (Call { method, name: method.name(), arguments, values: &values }, method.owner());
    if method.is_runtime_implemented() && owner.is_delegate() {
        return match call.name {
            "Invoke" => generated::invoke(out, method, &values).map(Some),
            _ => out
                .throw_with("ThrowPlatformNotSupported", &[])
                .map(|()| crate::result_type(method).ok().map(|ty| out.zero(ty))),
        };
    }
    if owner == out.importer.overlay.intrinsics {
        return compiler::expand(out, call);
    }
    if owner.name() == "NativeForms" && owner.assembly() == out.importer.settings.overlay {
        return crate::interop::expand(out, method, &values).map(Some);
    }
    if owner.name() == "SR" && out.importer.origin(owner.assembly()) == Origin::Framework {
        return resources::expand(out, call);
    }
    if owner.assembly() != out.importer.universe.corelib() {
        return Ok(None);
    }
    if let Some(answer) = reflection::expand(out, method, arguments)? {
        return Ok(Some(answer));
    }
    let expander = match (owner.namespace(), owner.name()) {
        ("System.Runtime.CompilerServices", "Unsafe") => memory::expand_unsafe,
        ("System.Runtime.InteropServices", "MemoryMarshal") | ("System", "SpanHelpers") => memory::expand_spans,
        ("System.Runtime.InteropServices", "Marshal") => memory::expand_marshal,
        ("System.Runtime.CompilerServices", "RuntimeHelpers") => objects::expand_runtime_helpers,
        ("System.Runtime.CompilerServices", "RuntimeFeature") => dynamic_code::expand,
        ("System", "Object" | "String" | "Enum" | "Array" | "GC" | "Environment")
        | ("System.Reflection", "Assembly" | "MethodBase") => objects::expand,
        ("System.Threading.Tasks", "Task") => tasks::expand,
        ("System", "Type" | "RuntimeType" | "Nullable") => types::expand,
        ("System.Threading", "Interlocked" | "Volatile" | "Thread") => atomics::expand,
        ("System", "Math" | "MathF" | "Double" | "Single") | ("System.Numerics", "BitOperations") => math::expand,
        _ => simd::expand,
    };
    expander(out, call)
}

/// Whether a call that was not expanded may yet be, once inlining has made its arguments constant.
pub(crate) fn depends_on_constants(method: Method) -> bool {
    let owner = method.owner();
    let is_core = owner.assembly() == owner.universe().corelib();
    reflection::applies(method) || is_core && matches!(owner.name(), "Nullable" | "SR" | "SpanHelpers")
}

/// The value of a static field that the virtual machine fills in, or that holds the receiver of a class's lambdas.
pub(crate) fn field_value(field: Field) -> Option<Constant> {
    let owner = field.owner();
    match (owner.name(), field.name()) {
        (closure, "<>9") if closure.starts_with("<>c") && owner.layout().ok()?.fields.is_empty() => {
            StaticObject::shared(owner).ok().map(Constant::Object)
        }
        _ if owner.assembly() != owner.universe().corelib() => None,
        ("String", "Empty") => Some(Constant::string("")),
        ("IntPtr" | "UIntPtr", "Zero") => Some(Constant::I64(0)),
        ("BitConverter", "IsLittleEndian") => Some(Constant::I32(1)),
        _ => None,
    }
}
