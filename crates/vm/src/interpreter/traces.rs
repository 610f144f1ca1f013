//! Interpreted frames in stack traces. Such a frame's return address is its routine's, with the top bit set.

use super::Routine;
use crate::calls::is_bridge;
use crate::memo::Memo;
use crate::runtime::static_text;
use crate::vm;
use kiln_abi::InlinedFrame;
use kiln_import::{FrameText, Origin};
use kiln_ir::FunctionId;
use kiln_types::Method;
use std::ffi::c_char;
use std::ptr::null_mut;

const MARK: usize = 1 << (usize::BITS - 1);

pub(super) static NAMES: Memo<FunctionId, usize> = Memo::new();

pub(super) fn return_address_in(routine: &'static Routine) -> usize {
    std::ptr::from_ref(routine) as usize | MARK
}

fn function_at(return_address: usize) -> Option<FunctionId> {
    // SAFETY: no code lies at a marked address, so `return_address_in` made it, from a routine that is never freed.
    (return_address & MARK != 0).then(|| unsafe { (*((return_address & !MARK) as *const Routine)).id })
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_owns_frame(return_address: usize) -> bool {
    return_address & MARK != 0 || is_bridge(return_address)
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_method_of_frame(return_address: usize) -> Option<Method> {
    function_at(return_address).map(|id| id.method)
}

/// Null for a frame that traces hide.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_name_of_frame(return_address: usize) -> *mut InlinedFrame {
    let name = |FrameText { parts, is_async }| {
        let [type_name, method_name, parameters] = parts.map(|text| static_text(&text));
        let name = InlinedFrame {
            type_name,
            method_name,
            parameters,
            is_async: is_async.into(),
            token: 0,
            assembly_name: null_mut(),
            caller: null_mut(),
        };
        Box::into_raw(Box::new(name)) as usize
    };
    let find = |id| NAMES.get_or_compute(id, || Ok(vm().importer.frame_text(id).map_or(0, name))).ok();
    function_at(return_address).and_then(find).unwrap_or(0) as _
}

/// The simple name, which is followed by a zero in the metadata; null for the overlay.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_assembly_of_frame(return_address: usize) -> *const c_char {
    let assembly = function_at(return_address).map(|id| id.method.assembly());
    let shown = assembly.filter(|&assembly| vm().importer.origin(assembly) != Origin::Overlay);
    shown.map_or(null_mut(), |assembly| assembly.name().as_ptr().cast())
}
