//! The slow paths of allocation. `memory.h` has the fast one, which bumps a cursor through zeroed memory.

use super::blocks::{Age, Blocks, Grant, Purpose};
use super::collect::{Request, collect};
use super::heap::{HEAP, OLDEST_GENERATION};
use super::object::array_size;
use super::roots::wipe_dead_stack;
use super::space::BLOCK;
use super::{Object, Thread, finalize, space, stress};
use crate::platform;
use core::ops::Range;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use kiln_abi::{ArrayHeader, Descriptor, object_layout, type_flags};

/// Whether an object has been made in the reserve. Compiled code that tests this throws an `OutOfMemoryException`.
#[unsafe(export_name = "kiln_allocation_has_failed")]
static HAS_FAILED: AtomicBool = AtomicBool::new(false);

#[unsafe(no_mangle)]
pub extern "C" fn kiln_forget_failed_allocation() {
    HAS_FAILED.store(false, Relaxed);
}

fn zero(range: Range<usize>) {
    // SAFETY: only memory that was granted to this thread is passed.
    unsafe { (range.start as *mut u8).write_bytes(0, range.len()) };
}

#[derive(Clone, Copy, PartialEq)]
enum Contents {
    Zeroed,
    /// Whatever was there, where that saves time.
    Any,
}

/// Memory for an object, which must get its header before the thread next stops.
#[inline]
fn allocate(thread: Thread, size: usize, contents: Contents) -> Option<usize> {
    let address = find_memory(thread, size, contents);
    wipe_dead_stack::<128>();
    address
}

#[inline(never)]
fn find_memory(thread: Thread, size: usize, contents: Contents) -> Option<usize> {
    if stress::is_due() {
        collect(thread, Request::Stress);
    }
    if size > BLOCK {
        let grant = obtain(thread, |blocks| blocks.take_large(size))?;
        let start = grant.range.start;
        if contents == Contents::Zeroed {
            zero(start..grant.dirty.end.min(start + size));
        }
        thread.with_cursors(|cursors| cursors.count_large(size));
        return Some(start);
    }
    loop {
        match thread.with_cursors(|cursors| cursors.allocate(size, Purpose::Nursery)) {
            Ok(address) => return Some(address),
            Err(purpose) => {
                let grant = obtain(thread, |blocks| blocks.take(purpose, Age::Young))?;
                match grant.used_lines {
                    0 => zero(grant.dirty.clone()),
                    _ => space().holes(grant.range.clone()).for_each(zero),
                }
                thread.with_cursors(|cursors| cursors.accept(grant, purpose));
            }
        }
    }
}

/// Takes memory from the heap, collecting first if the budget is spent, and again if the heap is full.
fn obtain(thread: Thread, take: impl Fn(&mut Blocks) -> Option<Grant>) -> Option<Grant> {
    // The first full collection finds the sparse blocks, and the second empties them.
    let mut last_resorts = 0..2;
    let mut heap = HEAP.lock();
    let mut request = heap.policy.wants_collection().then_some(Request::Budget);
    loop {
        if let Some(request) = request {
            drop(heap);
            collect(thread, request);
            heap = HEAP.lock();
        }
        if let Some(grant) = take(&mut heap.blocks) {
            heap.policy.charge(grant.free_bytes());
            heap.statistics.objects_size += grant.free_bytes() as u64;
            return Some(grant);
        }
        last_resorts.next()?;
        request = Some(Request::Generation(OLDEST_GENERATION));
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn kiln_allocate(thread: Thread, descriptor: &'static Descriptor) -> Object {
    let size = descriptor.base_size as usize;
    let address = allocate(thread, size, Contents::Zeroed).unwrap_or_else(|| allocate_in_reserve(thread, size));
    // SAFETY: the memory is this thread's, and the header makes it an object.
    let object = unsafe {
        *(address as *mut &Descriptor) = descriptor;
        Object::at(address)
    };
    if descriptor.flags & type_flags::HAS_FINALIZER != 0 {
        finalize::register(object);
    }
    object
}

/// Compiled code takes for granted that it gets an object, so the failure can only be noted.
#[cold]
fn allocate_in_reserve(thread: Thread, size: usize) -> usize {
    // Other threads may use up what was opened for this one.
    while size <= BLOCK && { HEAP.lock().blocks.open_reserve() } {
        if let Some(address) = allocate(thread, size, Contents::Zeroed) {
            HAS_FAILED.store(true, Relaxed);
            return address;
        }
    }
    platform::fatal(format_args!("out of memory: the heap has reached its limit of {} bytes", space().limit))
}

#[unsafe(no_mangle)]
pub extern "C" fn kiln_allocate_array(
    thread: Thread,
    descriptor: &'static Descriptor,
    length: usize,
) -> Option<Object> {
    allocate_array(thread, descriptor, length, Contents::Zeroed)
}

#[unsafe(no_mangle)]
extern "C" fn kiln_allocate_uninitialized_array(
    thread: Thread,
    descriptor: &'static Descriptor,
    length: usize,
) -> Option<Object> {
    let has_references = descriptor.flags & type_flags::CONTAINS_REFERENCES != 0;
    allocate_array(thread, descriptor, length, if has_references { Contents::Zeroed } else { Contents::Any })
}

fn allocate_array(
    thread: Thread,
    descriptor: &'static Descriptor,
    length: usize,
    contents: Contents,
) -> Option<Object> {
    if length > object_layout::MAXIMUM_ARRAY_LENGTH as usize || array_size(descriptor, length) > space().limit {
        return None;
    }
    let Some(address) = allocate(thread, array_size(descriptor, length), contents) else {
        // The caller throws, which takes room too.
        HEAP.lock().blocks.open_reserve();
        kiln_forget_failed_allocation();
        return None;
    };
    let header =
        ArrayHeader { descriptor: core::ptr::from_ref(descriptor).cast_mut(), length: length as u32, padding: 0 };
    // SAFETY: the memory is this thread's, and the header makes it an array.
    unsafe {
        (address as *mut ArrayHeader).write(header);
        Some(Object::at(address))
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn kiln_gc_thread_allocated_bytes(thread: Thread) -> u64 {
    thread.with_cursors(|cursors| cursors.allocated_bytes())
}
