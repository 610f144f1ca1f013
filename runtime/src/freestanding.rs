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
