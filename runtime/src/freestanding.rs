//! What `std` would otherwise supply: an allocator and a panic handler.

use crate::platform;
use core::panic::PanicInfo;

#[global_allocator]
static ALLOCATOR: platform::SystemAllocator = platform::SystemAllocator;

#[panic_handler]
fn panic(info: &PanicInfo<'_>) -> ! {
    match info.location() {
        Some(location) => platform::fatal(format_args!("runtime failure at {location}: {}", info.message())),
        None => platform::fatal(format_args!("runtime failure: {}", info.message())),
    }
}

// The precompiled `alloc` crate names these two. A panic aborts, so nothing ever unwinds. They are weak because an open
// program also links `std`.
core::arch::global_asm!(
    ".weak rust_eh_personality, _Unwind_Resume",
    ".balign 4",
    "rust_eh_personality:",
    "_Unwind_Resume:",
    #[cfg(target_arch = "aarch64")]
    "udf 0",
    #[cfg(target_arch = "x86_64")]
    "ud2",
);
