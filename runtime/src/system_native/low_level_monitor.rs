//! The lock and condition variable beneath the thread pool's own locks.

use core::ffi::c_void;

struct Monitor {
    mutex: libc::pthread_mutex_t,
    condition: libc::pthread_cond_t,
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_LowLevelMonitor_Create() -> *mut Monitor {
    let monitor = libc::malloc(size_of::<Monitor>()).cast::<Monitor>();
    if !monitor.is_null() {
        monitor.write(Monitor { mutex: libc::PTHREAD_MUTEX_INITIALIZER, condition: libc::PTHREAD_COND_INITIALIZER });
    }
    monitor
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_LowLevelMonitor_Destroy(monitor: *mut Monitor) {
    libc::pthread_cond_destroy(&raw mut (*monitor).condition);
    libc::pthread_mutex_destroy(&raw mut (*monitor).mutex);
    libc::free(monitor.cast::<c_void>());
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_LowLevelMonitor_Acquire(monitor: *mut Monitor) {
    libc::pthread_mutex_lock(&raw mut (*monitor).mutex);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_LowLevelMonitor_Release(monitor: *mut Monitor) {
    libc::pthread_mutex_unlock(&raw mut (*monitor).mutex);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_LowLevelMonitor_Wait(monitor: *mut Monitor) {
    libc::pthread_cond_wait(&raw mut (*monitor).condition, &raw mut (*monitor).mutex);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_LowLevelMonitor_Signal_Release(monitor: *mut Monitor) {
    libc::pthread_cond_signal(&raw mut (*monitor).condition);
    SystemNative_LowLevelMonitor_Release(monitor);
}
