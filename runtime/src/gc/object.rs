//! Objects as the collector sees them: a size, and slots that hold references.

use core::num::NonZeroUsize;
use core::ops::Range;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;
use kiln_abi::{ArrayHeader, Descriptor, object_layout, type_flags};

pub(super) const WORD: usize = size_of::<usize>();

/// The low bit of a header marks the rest as the address of the object's copy.
const FORWARDED: usize = 1;

/// A managed object, in the heap or in static data. It stays valid across a collection only on a managed stack.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(transparent)]
pub struct Object(NonZeroUsize);

impl Object {
    /// # Safety
    /// An object starts at `address`.
    #[inline]
    pub(super) unsafe fn at(address: usize) -> Self {
        // SAFETY: no object lies at zero.
        Self(unsafe { NonZeroUsize::new_unchecked(address) })
    }

    #[inline]
    pub fn address(self) -> usize {
        self.0.get()
    }

    /// Keeps the object on this thread's stack or in its registers up to here, which pins it.
    #[inline]
    pub fn keep_alive(self) {
        // SAFETY: the assembly is empty.
        unsafe { core::arch::asm!("/* {0} */", in(reg) self.address(), options(nostack, preserves_flags)) };
    }

    #[inline]
    pub(super) fn header(self) -> usize {
        // SAFETY: every object starts with a header.
        unsafe { *(self.address() as *const usize) }
    }

    #[inline]
    pub(super) fn descriptor(self) -> &'static Descriptor {
        // SAFETY: the tracer, which alone meets forwarded objects, asks for `forwarding` first.
        unsafe { &*(self.header() as *const Descriptor) }
    }

    #[inline]
    pub(super) fn has(self, flag: u32) -> bool {
        self.descriptor().flags & flag != 0
    }

    /// Meaningful for arrays and strings; every other object is at least large enough to be asked.
    #[inline]
    pub(super) fn length(self) -> usize {
        // SAFETY: the smallest object is as large as an array's header.
        unsafe { (*(self.address() as *const ArrayHeader)).length as usize }
    }

    #[inline]
    pub(super) fn size(self) -> usize {
        self.size_by(self.descriptor())
    }

    #[inline]
    pub(super) fn size_by(self, descriptor: &Descriptor) -> usize {
        if descriptor.component_size == 0 {
            descriptor.base_size as usize
        } else {
            array_size(descriptor, self.length())
        }
    }

    #[inline]
    pub(super) fn extent(self) -> Range<usize> {
        self.address()..self.address() + self.size()
    }

    #[inline]
    fn shared_header(self) -> &'static AtomicUsize {
        // SAFETY: every object starts with an aligned header.
        unsafe { AtomicUsize::from_ptr(self.address() as *mut usize) }
    }

    /// The descriptor, or else where the running collection has moved the object.
    #[inline]
    pub(super) fn forwarding(self) -> Result<&'static Descriptor, Self> {
        let header = self.shared_header().load(Relaxed);
        // SAFETY: a header is a descriptor, unless `forward` wrote it.
        unsafe {
            if header & FORWARDED == 0 {
                Ok(&*(header as *const Descriptor))
            } else {
                Err(Self::at(header - FORWARDED))
            }
        }
    }

    #[inline]
    pub(super) fn forward(self, copy: Self) {
        self.shared_header().store(copy.address() + FORWARDED, Relaxed);
    }

    /// Fails with the copy of another tracer, which the caller may refer to but not read.
    #[inline]
    pub(super) fn forward_first(self, descriptor: &Descriptor, copy: Self) -> Result<(), Self> {
        let (header, forwarded) = (core::ptr::from_ref(descriptor) as usize, copy.address() + FORWARDED);
        match self.shared_header().compare_exchange(header, forwarded, Relaxed, Relaxed) {
            Ok(_) => Ok(()),
            // SAFETY: only forwarding changes a header.
            Err(earlier) => Err(unsafe { Self::at(earlier - FORWARDED) }),
        }
    }

    /// # Safety
    /// `size` is the object's, that many bytes at `destination` are unused, and the world is stopped.
    #[inline]
    pub(super) unsafe fn copy_to(self, destination: usize, size: usize) -> Self {
        let (from, to) = (self.address() as *mut u8, destination as *mut u8);
        // SAFETY: every copy stays within `size` bytes, of which there are at least 16.
        unsafe {
            // Two overlapping copies of a fixed size are much cheaper than a call.
            let copy_ends = |bytes: usize| {
                to.copy_from_nonoverlapping(from, bytes);
                to.add(size - bytes).copy_from_nonoverlapping(from.add(size - bytes), bytes);
            };
            match size {
                ..=32 => copy_ends(16),
                33..=64 => copy_ends(32),
                _ => to.copy_from_nonoverlapping(from, size),
            }
            Self::at(destination)
        }
    }

    /// The slots of an object whose references one word describes: no array, and no very large class.
    #[inline]
    pub(super) fn simple_slots(self) -> Option<impl Iterator<Item = Slot>> {
        let descriptor = self.descriptor();
        let is_simple = descriptor.component_size == 0 && descriptor.flags & type_flags::WIDE_REFERENCES == 0;
        is_simple.then(|| mapped_slots(self.address(), descriptor.references))
    }

    /// Visits the slots whose addresses lie in `range`, at a cost that does not depend on an array's length.
    #[inline(always)]
    pub(super) fn for_each_slot_in(self, range: Range<usize>, mut visit: impl FnMut(Slot)) {
        let descriptor = self.descriptor();
        if descriptor.flags & type_flags::CONTAINS_REFERENCES == 0 {
            return;
        }
        let (mut start, stride, end) = match descriptor.component_size as usize {
            0 => (self.address(), WORD, self.address() + WORD),
            stride => {
                let data = self.address() + descriptor.base_size as usize;
                let end = range.end.min(data + self.length() * stride);
                if stride == WORD {
                    for address in (range.start.max(data)..end).step_by(WORD) {
                        visit(Slot::word(address, 0));
                    }
                    return;
                }
                (data + range.start.saturating_sub(data) / stride * stride, stride, end)
            }
        };
        let (bits, indexes) = if descriptor.flags & type_flags::WIDE_REFERENCES == 0 {
            (descriptor.references, &[][..])
        } else {
            let list = descriptor.references as *const u32;
            // SAFETY: a wide map is a count followed by that many indexes.
            (0, unsafe { core::slice::from_raw_parts(list.add(1), *list as usize) })
        };
        while start < end {
            for slot in mapped_slots(start, bits).chain(indexes.iter().map(|&index| Slot::word(start, index))) {
                if range.contains(&slot.address()) {
                    visit(slot);
                }
            }
            start += stride;
        }
    }
}

#[inline]
fn mapped_slots(start: usize, bits: u64) -> impl Iterator<Item = Slot> {
    set_bits(bits).map(move |index| Slot::word(start, index))
}

/// The positions of the bits that are set, lowest first.
#[inline]
pub(super) fn set_bits(mut bits: u64) -> impl Iterator<Item = u32> {
    core::iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros())?;
        bits &= bits - 1;
        Some(position)
    })
}

/// At least one byte follows the last element, so a pointer to the end of the elements still points into the array.
/// A string's terminator serves as that byte. `memory.h` computes the same.
#[inline]
pub(super) fn array_size(descriptor: &Descriptor, length: usize) -> usize {
    const ALIGNMENT: usize = object_layout::ALIGNMENT as usize;
    let data_offset = descriptor.base_size as usize & !3;
    (data_offset + length * descriptor.component_size as usize + ALIGNMENT) & !(ALIGNMENT - 1)
}

/// A word that holds a reference or null.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Slot(*mut Option<Object>);

impl Slot {
    #[inline]
    fn word(start: usize, index: u32) -> Self {
        Self((start + index as usize * WORD) as *mut _)
    }

    #[inline]
    pub fn address(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub fn load(self) -> Option<Object> {
        // SAFETY: slots come only from reference maps and from the program's list of static roots. The program may be
        // writing this one, but it writes whole words.
        NonZeroUsize::new(unsafe { AtomicUsize::from_ptr(self.0.cast()) }.load(Relaxed)).map(Object)
    }

    #[inline]
    pub fn store(self, object: Object) {
        // SAFETY: as for `load`.
        unsafe { *self.0 = Some(object) }
    }
}
