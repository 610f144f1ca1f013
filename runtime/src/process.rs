//! What `overlay/Platform` asks of the process.

use crate::gc::Thread;
use crate::platform;
use core::ffi::c_char;

#[unsafe(no_mangle)]
extern "C" fn kiln_exit(thread: Thread, code: i32) {
    thread.blocking(|| platform::exit(code));
}

#[unsafe(no_mangle)]
extern "C" fn kiln_environment() -> *const *const c_char {
    platform::environment()
}

#[unsafe(no_mangle)]
pub extern "C" fn kiln_processor_count() -> u32 {
    let setting = platform::environment_variable(c"DOTNET_PROCESSOR_COUNT");
    let requested = setting.and_then(|text| text.to_str().ok()?.parse::<u16>().ok()).filter(|&count| count != 0);
    requested.map_or_else(platform::processor_count, u32::from)
}

/// Gives 0 or an `errno`.
///
/// # Safety
/// The bytes are pinned.
#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_write_all(thread: Thread, file: i32, bytes: *const u8, count: usize) -> i32 {
    // SAFETY: the caller's promise.
    let bytes = unsafe { core::slice::from_raw_parts(bytes, count) };
    thread.blocking(|| platform::write_all(file, bytes)).err().unwrap_or(0)
}
