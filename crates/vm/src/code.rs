//! The address of each function: its compiled code, or a stub that enters the interpreter.

use crate::calls::{shifts, stubs};
use crate::failure::report;
use crate::image;
use crate::interpreter::Routine;
use crate::memo::Memo;
use crate::types::type_of;
use kiln_abi::Descriptor;
use kiln_ir::FunctionId;
use kiln_payload::Entity;
use kiln_types::{Method, Result};
use std::sync::LazyLock;

pub type Code = usize;

pub fn compiled_code(id: FunctionId) -> Option<Code> {
    image::find(Entity::Function(id))
}

/// The same for as long as the program runs.
pub fn code_of(id: FunctionId) -> Result<Code> {
    static CODE: Memo<FunctionId, Code> = Memo::new();
    CODE.get_or_compute(id, || match compiled_code(id) {
        Some(compiled) => Ok(compiled),
        None => shifts::take(id)?.map_or_else(|| Routine::of(id).map(Routine::stub), Ok),
    })
}

/// The method of the function that starts at `code`.
#[unsafe(export_name = "kiln_vm_method_at")]
pub extern "C" fn method_at(code: Code) -> Option<Method> {
    static BY_ADDRESS: LazyLock<Vec<(Code, u32)>> = LazyLock::new(|| {
        let named = image::entries().iter().filter(|entry| entry.name != 0);
        let mut functions: Vec<_> = named.map(|entry| (entry.address as Code, entry.name)).collect();
        functions.sort_unstable();
        functions
    });
    if let Some(method) = stubs::routine_at(code).map(|routine| routine.id.method).or(shifts::method_at(code)) {
        return Some(method);
    }
    let index = BY_ADDRESS.binary_search_by_key(&code, |function| function.0).ok()?;
    image::names().method(BY_ADDRESS[index].1).ok()
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_code_of(method: Method) -> Code {
    report(code_of(method.into())).unwrap_or(0)
}

/// Even if the method has compiled code, which may be what asks.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_interpreted_code(method: Method) -> Code {
    report(Routine::of(method.into())).map_or(0, Routine::stub)
}

/// With no arguments, a generic method stays uninstantiated.
///
/// # Safety
///
/// `arguments` points to `count` descriptors.
#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_vm_method_with_token(
    owner: *mut Descriptor,
    token: u32,
    arguments: *const *mut Descriptor,
    count: usize,
) -> Option<Method> {
    // SAFETY: see above.
    let arguments: Vec<_> = (0..count).map(|index| type_of(unsafe { *arguments.add(index) })).collect();
    let method = type_of(owner).method_with_token(token);
    report(method.and_then(|method| if count == 0 { Ok(method) } else { method.instantiate(&arguments) }))
}
