//! How many processors the process may use.

use super::control_groups::processor_quota;

/// Those that it may be scheduled on, or fewer when its control group has a smaller quota.
pub fn processor_count() -> u32 {
    // SAFETY: all zeros is an empty set, and its size is passed with it.
    let allowed = unsafe {
        let mut set = core::mem::zeroed();
        match libc::sched_getaffinity(0, size_of_val(&set), &mut set) {
            0 => libc::CPU_COUNT(&set) as u32,
            _ => libc::sysconf(libc::_SC_NPROCESSORS_ONLN) as u32,
        }
    };
    processor_quota().map_or(allowed, |quota| quota.clamp(1, allowed))
}
