//! Loading shared libraries.

use crate::platform::{load_library, loading_obstacle};
use core::ffi::{c_char, c_void};
use core::ptr::null;

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_LoadLibrary(file: *const c_char) -> *mut c_void {
    load_library(file)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetLoadLibraryError() -> *const c_char {
    loading_obstacle().map_or_else(|| libc::dlerror().cast_const(), |reason| reason.as_ptr())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetProcAddress(library: *mut c_void, name: *const c_char) -> *mut c_void {
    libc::dlsym(library, name)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_FreeLibrary(library: *mut c_void) {
    libc::dlclose(library);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetDefaultSearchOrderPseudoHandle() -> *mut c_void {
    load_library(null())
}
