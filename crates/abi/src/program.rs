//! The tables that the compiler emits for a whole program.

use crate::{ClassInitializer, Descriptor, ObjectHeader};
use core::ffi::{c_char, c_void};

records! {
    /// What the generated `main`, or each export, hands to the runtime.
    ProgramImage {
        /// A managed `static int(int argc, byte** argv)`.
        start: *mut c_void,
        /// The address of every reference in a static field.
        static_roots: *mut *mut *mut ObjectHeader,
        static_root_count: usize,
        /// The bytes of thread-static fields that follow each `ThreadContext`.
        thread_statics_size: usize,
        /// A `void()` that completes the static objects.
        fill_objects: *mut c_void,
        features: *mut ProcessorFeature,
        feature_count: usize,
        /// 0 in a static executable.
        has_loader: u32,
        /// The collector's settings from `runtimeconfig.json`. 0 is the default.
        is_batch: u32,
        heap_limit: u64,
        heap_limit_percent: u64,
    }

    /// Instructions that not every x86-64 processor has, and the bit of `cpuid`'s answer that stands for them.
    ProcessorFeature {
        name: *mut c_char,
        /// Whether the C++ compiler was allowed to use them.
        is_used: u8,
        leaf: u32,
        subleaf: u8,
        /// 0 to 3 for eax, ebx, ecx and edx.
        word: u8,
        bit: u8,
        /// The bits of XCR0 that say that the system saves their registers.
        state: u32,
    }

    /// A list that is emitted only when the overlay asks for it.
    Table {
        items: *mut c_void,
        count: usize,
    }

    /// Names the function that starts at `code` as `{type_name}.{method_name}({parameters})`. The three are offsets
    /// into `FrameNames::text`; a `method_name` of 0 hides the frame.
    FrameName {
        code: *mut c_void,
        type_name: u32,
        method_name: u32,
        parameters: u32,
        /// The offset of the assembly's simple name; such names come first in the text. 0 for the overlay's frames.
        assembly_name: u16,
        /// As in `FrameMethod`.
        is_async: u8,
        is_hidden: u8,
    }

    /// Every managed function, in no order. Together they cover `code_start..code_end`.
    FrameNames {
        frames: *mut FrameName,
        count: usize,
        text: *mut c_char,
        code_start: *mut c_void,
        code_end: *mut c_void,
        /// In order of address.
        marks_start: *mut CallMark,
        marks_end: *mut CallMark,
    }

    /// Stands right after a call. A function has one for each call that a trace can pass through, or none at all.
    /// Each offset counts from its own field.
    CallMark {
        code_offset: i32,
        site_offset: i32,
    }

    /// Where a method is when it makes a call.
    CallSite {
        /// Null for a method that traces leave out.
        method: *mut FrameMethod,
        /// How many records earlier the site lies at which the method was inlined; 0 if it was not.
        caller_distance: u32,
        /// -1 when it is not known.
        il_offset: i32,
        /// Both are 0 without a PDB.
        line: u32,
        column: u16,
        /// How many `catch` clauses and filters of the method protect the call.
        clauses: u16,
    }

    /// A method in a stack trace, named as in `FrameName`.
    FrameMethod {
        type_name: *mut c_char,
        method_name: *mut c_char,
        parameters: *mut c_char,
        assembly_name: *mut c_char,
        /// Empty without a PDB.
        file_name: *mut c_char,
        /// 0 in a closed program.
        token: u32,
        /// 1 for the state machine of an async method, which is named after that method.
        is_async: u8,
        /// 1 when a `StackTrace` has the frame, but its text does not.
        is_hidden: u8,
    }

    /// An item of the table behind `RuntimeHelpers.RunClassConstructor`.
    NamedInitializer {
        descriptor: *mut Descriptor,
        initializer: *mut ClassInitializer,
    }
}
