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

// The precompiled `alloc` crate names these two. A panic aborts, so nothing ever unwinds.
#[unsafe(no_mangle)]
extern "C" fn rust_eh_personality() {}

#[unsafe(no_mangle)]
extern "C" fn _Unwind_Resume() -> ! {
    unreachable!("the runtime never unwinds")
}
