//! What this crate uses of the runtime, which is linked beside it.

use kiln_abi::{Descriptor, ManagedEntry, ObjectHeader, ThreadContext, type_flags};
use std::alloc::{Layout, alloc_zeroed, handle_alloc_error};

pub type Thread = *mut ThreadContext;
pub type Object = *mut ObjectHeader;

unsafe extern "C" {
    pub safe fn kiln_current_thread() -> Thread;
    pub fn kiln_allocate(thread: Thread, ty: *mut Descriptor) -> Object;
    pub fn kiln_allocate_array(thread: Thread, ty: *mut Descriptor, length: usize) -> Object;
    pub safe fn kiln_write_barrier(slot: usize);
    pub fn kiln_move_references(destination: *mut u8, source: *const u8, bytes: usize);
    pub fn kiln_gc_add_root(slot: usize);
    pub fn kiln_gc_pin_forever(object: Object);
    pub safe fn kiln_map_dense_memory(bytes: usize, alignment: usize) -> *mut u8;
    pub fn kiln_stop_at_poll(thread: Thread);
    pub fn kiln_enter_native(thread: Thread);
    pub fn kiln_wait_for_collection(thread: Thread);
    pub fn kiln_enter_managed(entry: *mut ManagedEntry, stack_top: usize) -> Thread;
    pub fn kiln_leave_managed(thread: Thread, entry: *mut ManagedEntry);
}

/// As `kiln::allocate` does for compiled code.
///
/// # Safety
///
/// The thread is the current one, in managed mode, and the type is no array.
#[inline]
pub unsafe fn allocate(thread: Thread, ty: *mut Descriptor) -> Object {
    // SAFETY: the memory between the cursor and the limit is zeroed, and this thread's own.
    unsafe {
        let object: Object = (*thread).allocation_cursor.cast();
        let end = (*thread).allocation_cursor.wrapping_add((*ty).base_size as usize);
        if end > (*thread).allocation_limit || (*ty).flags & type_flags::HAS_FINALIZER != 0 {
            return kiln_allocate(thread, ty);
        }
        ((*thread).allocation_cursor, (*object).descriptor) = (end, ty);
        object
    }
}

/// Zeroed memory outside the heap, which is never freed. The collector takes an object there for static data.
pub fn allocate_static(size: usize) -> *mut u8 {
    let layout = Layout::from_size_align(size.max(1), 16).expect("no type is that large");
    // SAFETY: the size is not zero.
    let memory = unsafe { alloc_zeroed(layout) };
    if memory.is_null() { handle_alloc_error(layout) } else { memory }
}

/// Text that ends with a zero, and is never freed.
pub fn static_text(text: &str) -> *mut std::ffi::c_char {
    format!("{text}\0").leak().as_mut_ptr().cast()
}
