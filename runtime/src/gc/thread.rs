//! A thread that may run managed code, and its moves between managed and native mode.

use super::cursor::Cursors;
use super::object::WORD;
use super::space::LINE;
use super::{globals, space, stress, world};
use crate::machine::{SAVED_REGISTERS, kiln_enter_native};
use alloc::alloc::{Layout, alloc_zeroed, dealloc, handle_alloc_error};
use core::ffi::c_void;
use core::mem::{MaybeUninit, offset_of};
use core::ops::Range;
use core::ptr::null_mut;
use core::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use core::sync::atomic::{AtomicU32, AtomicU64};
use kiln_abi::{ManagedEntry, ThreadContext};

/// An attached thread. Only that thread uses it, and the collector while the world is stopped.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Thread(*mut ThreadContext);

// SAFETY: other threads touch only its atomic fields, until it is in native mode and they have stopped the world.
unsafe impl Send for Thread {}

/// The thread statics follow it.
#[repr(C)]
struct Record {
    cursors: Cursors,
    /// The allocated bytes as of the last slow path, for other threads to read.
    published_bytes: AtomicU64,
    context: Aligned,
}

#[repr(C, align(64))]
struct Aligned(ThreadContext);

/// Runs `body` in managed mode on the calling thread, which has fresh thread statics for that time.
pub fn attached<R>(body: impl FnOnce(Thread) -> R) -> R {
    let thread = Thread::attach();
    let result = thread.managed(|| body(thread));
    thread.detach();
    result
}

impl Thread {
    #[inline]
    pub fn context(self) -> *mut ThreadContext {
        self.0
    }

    /// Runs `work` in native mode, where it must leave the heap alone and may wait for as long as it likes. The return
    /// may wait for a collection. Keeps the `errno` that `work` leaves.
    #[inline]
    pub fn blocking<R>(self, work: impl FnOnce() -> R) -> R {
        call_through(work, |work| self.run_native(work))
    }

    /// Not inlined, and calling through a pointer, so that nothing in the recorded frames changes during `work`.
    #[inline(never)]
    fn run_native(self, work: &mut dyn FnMut()) {
        // SAFETY: this frame stays until `leave_native`.
        unsafe { kiln_enter_native(self) };
        core::hint::black_box(work)();
        self.leave_native();
    }

    /// Runs `work` in managed mode, from native mode.
    pub(super) fn managed<R>(self, work: impl FnOnce() -> R) -> R {
        call_through(work, |work| self.run_managed(work))
    }

    #[inline(never)]
    fn run_managed(self, work: &mut dyn FnMut()) {
        let mut entry = MaybeUninit::uninit();
        let stack_top = entry.as_ptr() as usize;
        let entry = self.enter_managed(&mut entry, stack_top);
        core::hint::black_box(work)();
        kiln_leave_managed(self, entry);
    }

    fn enter_managed(self, entry: &mut MaybeUninit<ManagedEntry>, stack_top: usize) -> &ManagedEntry {
        let context = self.0;
        // SAFETY: the collector only reads these fields, and they are changed only once it cannot be running.
        unsafe {
            let entry = entry.write(ManagedEntry {
                native_frame: (&raw const (*context).native_frame).read(),
                stack_top: (*context).stack_top,
                handlers: (*context).handlers,
            });
            self.leave_native();
            (*context).handlers = null_mut();
            if entry.stack_top == 0 {
                (*context).stack_top = stack_top;
            }
            entry
        }
    }

    #[inline]
    fn leave_native(self) {
        self.in_native_mode().store(0, SeqCst);
        if self.poll().load(SeqCst) != 0 {
            world::kiln_wait_for_collection(self);
        }
    }

    /// Makes the calling thread known to the collector, in native mode and with no managed frames.
    pub(super) fn attach() -> Self {
        // SAFETY: the layout is not empty, and a record of zeros is valid.
        let thread = unsafe {
            let record = alloc_zeroed(record_layout()).cast::<Record>();
            if record.is_null() {
                handle_alloc_error(record_layout());
            }
            let context = &raw mut (*record).context.0;
            (*context).in_native_mode = 1;
            (*context).line_states = space().lines.at(0).as_ptr();
            (*context).line_mask = space().size / LINE - 1;
            globals().current_thread.set(context.cast());
            Self(context)
        };
        world::add(thread);
        thread
    }

    fn detach(self) {
        world::remove(self);
        // SAFETY: the collector has forgotten the thread, and `attach` allocated its record.
        unsafe {
            globals().current_thread.set(null_mut());
            dealloc(self.record().cast(), record_layout());
        }
    }

    fn record(self) -> *mut Record {
        self.0.wrapping_byte_sub(offset_of!(Record, context)).cast()
    }

    /// Lends the cursors, of which the main one otherwise lives in the context. `work` must not collect.
    #[inline]
    pub(super) fn with_cursors<R>(self, work: impl FnOnce(&mut Cursors) -> R) -> R {
        // SAFETY: the caller is this thread, or keeps it from running.
        unsafe {
            let cursors = &mut (*self.record()).cursors;
            cursors.main.hole.start = (*self.0).allocation_cursor as usize;
            let result = work(cursors);
            (*self.0).allocation_cursor = cursors.main.hole.start as *mut u8;
            // Stress mode counts allocations, so it sends them all down the slow path.
            (*self.0).allocation_limit = if stress::is_on() { null_mut() } else { cursors.main.hole.end as *mut u8 };
            self.published_bytes().store(cursors.allocated_bytes(), Relaxed);
            result
        }
    }

    pub(super) fn published_bytes(&self) -> &AtomicU64 {
        // SAFETY: the record lives as long as the thread is attached.
        unsafe { &(*self.record()).published_bytes }
    }

    pub(super) fn poll(&self) -> &AtomicU32 {
        // SAFETY: this field is only ever accessed atomically.
        unsafe { AtomicU32::from_ptr(&raw mut (*self.0).poll) }
    }

    pub(super) fn in_native_mode(&self) -> &AtomicU32 {
        // SAFETY: this field is only ever accessed atomically.
        unsafe { AtomicU32::from_ptr(&raw mut (*self.0).in_native_mode) }
    }

    /// Every word that may be a reference held by this thread, which must be stopped.
    pub(super) fn for_each_root_word(self, mut visit: impl FnMut(usize)) {
        fn extent<T>(field: *const T) -> Range<usize> {
            field as usize..field as usize + size_of::<T>()
        }
        let statics = extent(self.0).end;
        // SAFETY: all four ranges are readable. Native code may be writing its own part of the stack meanwhile.
        unsafe {
            for range in [
                (*self.0).native_frame.stack_pointer..(*self.0).stack_top,
                extent((&raw const (*self.0).native_frame.registers).cast::<[u64; SAVED_REGISTERS]>()),
                extent(&raw const (*self.0).exception),
                statics..statics + globals().image.thread_statics_size,
            ] {
                range.step_by(WORD).for_each(|address| visit((address as *const usize).read_volatile()));
            }
        }
    }
}

fn record_layout() -> Layout {
    let size = size_of::<Record>() + globals().image.thread_statics_size.next_multiple_of(WORD);
    Layout::from_size_align(size, align_of::<Record>()).expect("the thread statics fit in memory")
}

/// Hands `work` to `run` without its type, so that there is one copy of `run`.
#[inline]
fn call_through<R>(work: impl FnOnce() -> R, run: impl FnOnce(&mut dyn FnMut())) -> R {
    let (mut work, mut result) = (Some(work), None);
    run(&mut || result = work.take().map(|work| work()));
    result.expect("the work ran once")
}

/// Detaches a thread that native code made, and that `kiln_enter_managed` attached.
pub(super) unsafe extern "C" fn detach_at_exit(context: *mut c_void) {
    Thread(context.cast()).detach();
}

/// For native code that runs in managed mode and was not handed the context.
#[unsafe(no_mangle)]
extern "C" fn kiln_current_thread() -> *mut c_void {
    globals().current_thread.get()
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn kiln_enter_managed(entry: &mut MaybeUninit<ManagedEntry>, stack_top: usize) -> Thread {
    let context = globals().current_thread.get();
    let thread = if context.is_null() { Thread::attach() } else { Thread(context.cast()) };
    thread.enter_managed(entry, stack_top);
    thread
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn kiln_leave_managed(thread: Thread, entry: &ManagedEntry) {
    let context = thread.0;
    // SAFETY: the thread is still in managed mode, so no collector reads its context.
    unsafe {
        (&raw mut (*context).native_frame).copy_from_nonoverlapping(&entry.native_frame, 1);
        (*context).stack_top = entry.stack_top;
        (*context).handlers = entry.handlers;
    }
    thread.in_native_mode().store(1, Release);
}
