//! Handles: references that native code and the class library hold from outside the heap.

use super::collect::Scope;
use super::trace::Tracer;
use super::{Object, space};
use crate::platform::Mutex;
use alloc::vec::Vec;
use core::mem::offset_of;
use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use kiln_abi::{HandleTargets, handle_kind, object_layout};

const HANDLES_PER_PAGE: usize = 128;

/// A free handle has no targets, so every phase of a collection passes over it.
#[derive(Default)]
#[repr(C)]
pub struct Handle {
    pub target: Reference,
    pub dependent: Reference,
    kind: AtomicU32,
    /// It is in `Handles::young`.
    listed: AtomicBool,
}

const _: () = assert!(offset_of!(Handle, dependent) == offset_of!(HandleTargets, dependent));

#[derive(Default)]
#[repr(transparent)]
pub struct Reference(AtomicUsize);

impl Reference {
    pub fn get(&self) -> Option<Object> {
        decode(self.0.load(Acquire))
    }

    fn set(&self, object: Option<Object>) {
        self.0.store(encode(object), Release);
    }
}

fn encode(object: Option<Object>) -> usize {
    object.map_or(0, Object::address)
}

fn decode(address: usize) -> Option<Object> {
    // SAFETY: a reference holds only what `encode` made.
    (address != 0).then(|| unsafe { Object::at(address) })
}

pub struct Handles {
    pages: Vec<&'static [Handle]>,
    free: Vec<&'static Handle>,
    /// The handles that were given a young object. A young collection looks at no others.
    young: Vec<&'static Handle>,
}

pub static HANDLES: Mutex<Handles> = Mutex::new(Handles { pages: Vec::new(), free: Vec::new(), young: Vec::new() });

impl Handles {
    fn take_free(&mut self) -> &'static Handle {
        loop {
            if let Some(handle) = self.free.pop() {
                return handle;
            }
            let page = (0..HANDLES_PER_PAGE).map(|_| Handle::default()).collect::<Vec<_>>().leak();
            self.pages.push(page);
            self.free.extend(page.iter().rev());
        }
    }

    fn free(&mut self, handle: &'static Handle) {
        handle.target.set(None);
        handle.dependent.set(None);
        self.free.push(handle);
    }

    /// Does what the finalizer of a dead `WeakReference` would. Its one field is a handle with two tag bits, of which
    /// the lowest says that it tracks resurrection.
    pub fn finalize_weak_reference(&mut self, weak_reference: Object) {
        let field = (weak_reference.address() + object_layout::HEADER_SIZE as usize) as *mut usize;
        // SAFETY: the world is stopped, and the field holds a handle unless the constructor never ran.
        unsafe {
            if let Some(handle) = ((*field & !3) as *const Handle).as_ref() {
                self.free(handle);
            }
            *field &= 1;
        }
    }

    fn list_as_young(&mut self, handle: &'static Handle) {
        if !handle.listed.load(Relaxed) {
            handle.listed.store(true, Relaxed);
            self.young.push(handle);
        }
    }

    /// The handles that a collection must look at. Afterwards none refers to a young object.
    pub fn take_affected(&mut self, scope: Scope) -> Affected {
        let mut handles = core::mem::take(&mut self.young);
        handles.iter().for_each(|handle| handle.listed.store(false, Relaxed));
        if scope == Scope::Full {
            handles.clear();
            handles.extend(self.pages.iter().copied().flatten().filter(|handle| handle.target.get().is_some()));
        }
        Affected(handles)
    }
}

pub struct Affected(Vec<&'static Handle>);

impl Affected {
    fn of_kind(&self, kind: u32) -> impl Iterator<Item = (&'static Handle, Object)> {
        let of_kind = self.0.iter().filter(move |handle| handle.kind.load(Relaxed) == kind);
        of_kind.filter_map(|&handle| Some((handle, handle.target.get()?)))
    }

    pub fn pin(&self, tracer: &mut Tracer<'_>) {
        self.of_kind(handle_kind::PINNED).for_each(|(_, target)| tracer.pin(target));
    }

    pub fn keep_strong(&self, tracer: &mut Tracer<'_>) {
        self.of_kind(handle_kind::NORMAL).for_each(|(handle, target)| handle.target.set(Some(tracer.keep(target))));
    }

    /// Finishes the trace, keeping each dependent whose target is reached, which may reach further targets.
    pub fn finish_with_dependents(&self, tracer: &mut Tracer<'_>) {
        tracer.run();
        let mut waiting: Vec<_> = self.of_kind(handle_kind::DEPENDENT).collect();
        loop {
            let before = waiting.len();
            waiting.retain(|&(handle, target)| {
                let is_reached = tracer.survivor(target).is_some();
                if is_reached {
                    handle.dependent.set(handle.dependent.get().map(|dependent| tracer.keep(dependent)));
                    tracer.run();
                }
                !is_reached
            });
            if waiting.len() == before {
                return;
            }
            // A chain that runs against the list would otherwise take one pass for each link.
            waiting.reverse();
        }
    }

    /// Follows the targets that moved, and forgets those that were not reached.
    pub fn update_weak(&self, tracer: &Tracer<'_>, kind: u32) {
        for (handle, target) in self.of_kind(kind) {
            let survivor = tracer.survivor(target);
            handle.target.set(survivor);
            if survivor.is_none() {
                handle.dependent.set(None);
            }
        }
    }
}

fn is_young(object: Option<Object>) -> bool {
    object.is_some_and(|object| space().is_unmarked(object))
}

/// The write barrier of handles.
fn remember(handle: &'static Handle, stored: Option<Object>) {
    if is_young(stored) && !handle.listed.load(Relaxed) {
        HANDLES.lock().list_as_young(handle);
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn kiln_handle_new(kind: u32, target: Option<Object>, dependent: Option<Object>) -> &'static Handle {
    let mut handles = HANDLES.lock();
    let handle = handles.take_free();
    handle.kind.store(kind, Relaxed);
    handle.target.set(target);
    handle.dependent.set(target.and(dependent));
    if is_young(target) || is_young(dependent) {
        handles.list_as_young(handle);
    }
    handle
}

#[unsafe(no_mangle)]
pub extern "C" fn kiln_handle_free(handle: &'static Handle) {
    HANDLES.lock().free(handle);
}

/// A dependent handle's target may only be cleared, and then its dependent goes too.
#[unsafe(no_mangle)]
pub extern "C" fn kiln_handle_set(handle: &'static Handle, target: Option<Object>) {
    handle.target.set(target);
    handle.dependent.set(None);
    remember(handle, target);
}

#[unsafe(no_mangle)]
pub extern "C" fn kiln_handle_set_dependent(handle: &'static Handle, dependent: Option<Object>) {
    handle.dependent.set(handle.target.get().and(dependent));
    remember(handle, dependent);
}

#[unsafe(no_mangle)]
extern "C" fn kiln_handle_compare_exchange(
    handle: &'static Handle,
    target: Option<Object>,
    expected: Option<Object>,
) -> Option<Object> {
    let (Ok(previous) | Err(previous)) =
        handle.target.0.compare_exchange(encode(expected), encode(target), AcqRel, Acquire);
    remember(handle, target);
    decode(previous)
}
