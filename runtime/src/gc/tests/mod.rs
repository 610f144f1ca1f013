//! The collector against a model, through the entry points that compiled code uses.
//!
//! Stacks are conservative, so a stale word may keep an object alive or in place. Tests of death and of movement
//! therefore use many objects and allow a few exceptions.

mod lifetimes;
mod model;
mod objects;

use super::allocate::{kiln_allocate, kiln_allocate_array, kiln_gc_thread_allocated_bytes};
use super::barrier::{kiln_move_references, kiln_write_barrier};
use super::collect::{Request, collect};
use super::finalize::{kiln_gc_reregister_for_finalize, kiln_gc_set_finalize, kiln_gc_wait_for_finalizers};
use super::handles::{Handle, kiln_handle_free, kiln_handle_new, kiln_handle_set};
use super::heap::HEAP;
use super::side_words::{kiln_gc_hash_code, kiln_gc_pin_forever, kiln_gc_suppress_finalize};
use super::testing::{STATIC_FIELD, descriptor, new_object, run};
use super::verify::{Fault, verify};
use super::{Object, Thread, attached, monitor_word, on_monitor_death, stress, world};
use kiln_abi::{Descriptor, handle_kind, type_flags};
use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

const YOUNG: Request = Request::Generation(0);
const FULL: Request = Request::Generation(2);
const MANY: usize = 1000;
const MOST: usize = MANY - 20;

// Word 2 of every test object that has a name holds it.
const NODE: &Descriptor = &descriptor(40, 0, 0b11010, 0);
const MORTAL: &Descriptor = &descriptor(40, 0, 0b11010, type_flags::HAS_FINALIZER);
const CRITICAL: &Descriptor = &descriptor(40, 0, 0b11010, type_flags::HAS_FINALIZER | type_flags::CRITICAL_FINALIZER);
const BYTES: &Descriptor = &descriptor(16, 1, 0, 0);
const REFERENCES: &Descriptor = &descriptor(16, 8, 1, 0);
/// Elements of a number and two references.
const ENTRIES: &Descriptor = &descriptor(16, 24, 0b110, 0);

fn word(object: Object, index: usize) -> *mut usize {
    (object.address() + index * 8) as *mut usize
}

fn name(object: Object) -> usize {
    // SAFETY: the object has this word.
    unsafe { *word(object, 2) }
}

fn named(object: Object, name: usize) -> Object {
    // SAFETY: the object has this word.
    unsafe { *word(object, 2) = name };
    object
}

fn load(object: Object, index: usize) -> Option<Object> {
    // SAFETY: the word is a slot of the object.
    unsafe { *word(object, index).cast() }
}

fn store_without_barrier(object: Object, index: usize, value: Option<Object>) {
    // SAFETY: the word is a slot of the object.
    unsafe { *word(object, index).cast() = value };
}

fn store(object: Object, index: usize, value: Option<Object>) {
    store_without_barrier(object, index, value);
    kiln_write_barrier(word(object, index) as usize);
}

fn node(thread: Thread, name: usize) -> Object {
    named(kiln_allocate(thread, NODE), name)
}

fn array(thread: Thread, descriptor: &'static Descriptor, length: usize) -> Object {
    kiln_allocate_array(thread, descriptor, length).unwrap()
}

struct Root(&'static Handle);

impl Root {
    fn new(kind: u32, object: Object) -> Self {
        Self(kiln_handle_new(kind, Some(object), None))
    }

    fn strong(object: Object) -> Self {
        Self::new(handle_kind::NORMAL, object)
    }

    fn get(&self) -> Object {
        self.0.target.get().unwrap()
    }

    fn is_alive(&self) -> bool {
        self.0.target.get().is_some()
    }
}

impl Drop for Root {
    fn drop(&mut self) {
        kiln_handle_free(self.0);
    }
}

fn many<T>(make: impl FnMut(usize) -> T) -> Vec<T> {
    (0..MANY).map(make).collect()
}

fn dead(roots: &[Root]) -> usize {
    roots.iter().filter(|root| !root.is_alive()).count()
}

fn verify_now(thread: Thread) -> Result<usize, Fault> {
    let mut outcome = Ok(0);
    world::stop(thread, || true, |_| outcome = verify(&HEAP.lock().blocks));
    outcome
}

/// Runs `between` before each of the young collections that a background marking lasts.
fn collect_in_background(thread: Thread, mut between: impl FnMut()) {
    collect(thread, Request::Background);
    while HEAP.lock().statistics.was_in_background == 0 {
        between();
        collect(thread, YOUNG);
    }
}
