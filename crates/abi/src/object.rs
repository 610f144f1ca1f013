//! Managed objects, on the heap or in static data.

use crate::Descriptor;

records! {
    /// The start of every object. Its fields, or a boxed value, follow.
    ObjectHeader {
        descriptor: *mut Descriptor,
    }

    /// The start of an array. A multi-dimensional one continues with a 32-bit length for each dimension, then a lower
    /// bound for each. A string keeps its length in the same place, and its characters start at `padding`.
    ArrayHeader {
        descriptor: *mut Descriptor,
        length: u32,
        padding: u32,
    }
}

constants! {
    object_layout: u32 {
        HEADER_SIZE = 8,
        ALIGNMENT = 8,
        MINIMUM_SIZE = 16,
        ARRAY_DATA_OFFSET = 16,
        STRING_DATA_OFFSET = 12,
        MAXIMUM_ARRAY_LENGTH = 0x7FFF_FFC7,
    }
}
