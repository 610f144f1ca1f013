//! The one table of an open program's literals and interned strings. None of them ever moves.

use crate::image;
use crate::memo::Memo;
use crate::runtime::{Object, allocate_static, kiln_gc_add_root, kiln_gc_pin_forever};
use crate::types::descriptor_of;
use kiln_abi::ArrayHeader;
use kiln_abi::object_layout::STRING_DATA_OFFSET;
use kiln_payload::Entity;

/// Those that were not compiled.
static STRINGS: Memo<&'static [u16], usize> = Memo::new();

fn find(text: &[u16]) -> Option<usize> {
    image::find(Entity::Literal(text)).or_else(|| STRINGS.0.read().get(text).copied())
}

pub fn literal(text: &'static [u16]) -> usize {
    find(text).unwrap_or_else(|| {
        let descriptor = descriptor_of(crate::vm().universe.known.string).expect("every program has strings");
        let memory = allocate_static(size_of::<ArrayHeader>() + size_of_val(text));
        // SAFETY: the memory has room for the header, the characters and a zero after them.
        unsafe {
            memory.cast::<ArrayHeader>().write(ArrayHeader { descriptor, length: text.len() as u32, padding: 0 });
            memory.add(STRING_DATA_OFFSET as usize).cast::<u16>().copy_from(text.as_ptr(), text.len());
        }
        *STRINGS.0.write().entry(text).or_insert(memory as usize)
    })
}

/// Gives the interned string that equals `string`. If there is none, gives null or interns this one.
///
/// # Safety
///
/// `string` is a string.
#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_vm_intern(string: Object, may_add: bool) -> usize {
    // SAFETY: the string is on the caller's stack, and so stays in place; if it is added, it stays there for ever.
    let text = unsafe {
        let length = (*string.cast::<ArrayHeader>()).length as usize;
        std::slice::from_raw_parts(string.byte_add(STRING_DATA_OFFSET as usize).cast::<u16>(), length)
    };
    let add = || {
        // SAFETY: the new root is never freed, and holds an object.
        unsafe {
            kiln_gc_pin_forever(string);
            kiln_gc_add_root(Box::into_raw(Box::new(string)) as usize);
        }
        string as usize
    };
    find(text).or_else(|| may_add.then(|| *STRINGS.0.write().entry(text).or_insert_with(add))).unwrap_or(0)
}
