//! Calls between managed and native code, and the marshalling of their values.
//!
//! The converters are C#, in `overlay/Interop`. This side chooses one for each value, and writes the stubs that use them.

mod callbacks;
mod calls;
mod conversion;
mod declared;
mod exports;
mod forms;
mod plan;
mod shape;
mod structures;

pub(crate) use callbacks::{enter, entry_signature};
pub(crate) use calls::{call_import, call_pointer, invoke_native};
pub use exports::Export;
pub(crate) use forms::{constant_size, expand};

use crate::emit::{Emitter, Typed};
use crate::failure::{Failure, Result};
use kiln_ir::{Constant, SlotData, Terminator, Type, Value};
use kiln_types::{Ty, TypeError, Universe};

/// Why a value cannot cross. All but the last are exceptions that CoreCLR throws when the call is made.
enum Problem {
    /// What is wrong with a parameter or a field, which its signature or struct then names.
    Reason(String),
    /// A method of `Stubs` that throws, and the message.
    Throws(&'static str, String),
    Failure(Failure),
}

type Marshalled<T> = std::result::Result<T, Problem>;

fn rejected<T>(reason: impl Into<String>) -> Marshalled<T> {
    Err(Problem::Reason(reason.into()))
}

impl<T: Into<Failure>> From<T> for Problem {
    fn from(failure: T) -> Self {
        Self::Failure(failure.into())
    }
}

/// A type of the overlay's namespace.
fn overlay_type(universe: &'static Universe, name: &str, arguments: &[Ty]) -> std::result::Result<Ty, TypeError> {
    let overlay = universe.assembly("Kiln.Overlay")?;
    match arguments.len() {
        0 => overlay.find_type(&format!("Kiln.{name}")),
        arity => overlay.find_type(&format!("Kiln.{name}`{arity}"))?.instantiate(arguments),
    }
}

impl Emitter<'_> {
    fn call_overlay(&mut self, class: &str, name: &str, type_arguments: &[Ty], arguments: &[Value]) -> Result<Value> {
        let method = overlay_type(self.importer.universe, class, &[])?.method(name)?;
        let method = if type_arguments.is_empty() { method } else { method.instantiate(type_arguments)? };
        self.call(method, &arguments.iter().map(|&value| value.into()).collect::<Vec<Typed>>())
    }

    fn call_stub(&mut self, name: &str, arguments: &[Value]) -> Result<Value> {
        self.call_overlay("Stubs", name, &[], arguments)
    }

    /// Ends the current block with what `problem` does at run time, and gives a stand-in for the result.
    fn throw_problem(&mut self, problem: Problem, result: Type) -> Result<Value> {
        let (stub, message) = match problem {
            Problem::Reason(message) => ("ThrowDirective", message),
            Problem::Throws(stub, message) => (stub, message),
            Problem::Failure(failure) => return Err(failure),
        };
        let message = self.constant(Constant::string(&message));
        self.call_stub(stub, &[message])?;
        self.terminate(Terminator::default());
        Ok(self.zero(result))
    }

    /// The address of memory in the frame, whose first `cleared` bytes are zero.
    fn native_buffer(&mut self, size: u32, cleared: u32) -> Value {
        let slot = self.function.slots.push(SlotData::buffer(Type::I64, size.div_ceil(8).max(1), "native"));
        let address = self.constant(Constant::Slot(slot));
        let (zero, cleared) = (self.i32(0), self.i64(cleared.next_multiple_of(8).into()));
        self.fill_bytes(address, zero, cleared);
        address
    }

    /// The address of the contents of an object, which may be null, for native code to read or change.
    fn first_field(&mut self, class: Ty, object: Value) -> Result<Value> {
        // A read-only field whose address is never taken counts as constant.
        for &(field, _) in class.layout()?.fields.iter().filter(|(field, _)| field.is_read_only()) {
            let address = self.field_address(object, field);
            self.builtin(kiln_ir::builtins::KEEP_ALIVE, Type::Void, &[address]);
        }
        self.call_stub("FirstField", &[object])
    }

    /// The address of a new variable that holds zero.
    fn zeroed(&mut self, storage: Type) -> Value {
        let zero = self.zero(storage);
        self.spill(storage, zero)
    }

    fn new_held(&mut self) -> Result<Value> {
        let held = Type::of(overlay_type(self.importer.universe, "Held", &[])?)?;
        Ok(self.zeroed(held))
    }
}
