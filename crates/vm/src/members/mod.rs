//! What reflection asks about types, methods and fields. `overlay/Open/Members` is the other half.
//!
//! A function that can fail gives null or -1, and leaves the reason with [`report`].

mod delegates;
mod fields;
mod methods;
mod signatures;
mod types;

use std::cell::RefCell;

use kiln_abi::Descriptor;
use kiln_types::{Result, Ty};

use crate::failure::report;
use crate::types::{descriptor_of, type_of};

/// A count and then that many words, which last until the thread's next list.
type List = *const usize;

fn list(words: impl FnOnce() -> Result<Vec<usize>>) -> List {
    thread_local!(static LAST: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) });
    let Some(words) = report(words()) else { return std::ptr::null() };
    LAST.with_borrow_mut(|last| {
        last.clear();
        last.push(words.len());
        last.extend(words);
        last.as_ptr()
    })
}

fn list_of_types(types: impl FnOnce() -> Result<Vec<Ty>>) -> List {
    list(|| types()?.into_iter().map(|ty| Ok(descriptor_of(ty)? as usize)).collect())
}

fn descriptor(ty: Result<Ty>) -> *mut Descriptor {
    report(ty.and_then(descriptor_of)).unwrap_or_default()
}

fn number(answer: impl FnOnce() -> Result<usize>) -> isize {
    report(answer()).map_or(-1, |number| number as isize)
}

fn bytes(bytes: &'static [u8], length: &mut i32) -> *const u8 {
    *length = bytes.len() as i32;
    bytes.as_ptr()
}

/// # Safety
///
/// `items` must point to `count` descriptors.
unsafe fn types_at(items: *const *mut Descriptor, count: usize) -> Vec<Ty> {
    // SAFETY: the caller's promise.
    (0..count).map(|index| type_of(unsafe { *items.add(index) })).collect()
}
