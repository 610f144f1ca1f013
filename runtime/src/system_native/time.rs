//! Clocks.

const NANOSECONDS_PER_SECOND: i64 = 1_000_000_000;

fn nanoseconds(clock: libc::clockid_t) -> i64 {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `now` is writable.
    unsafe { libc::clock_gettime(clock, &mut now) };
    now.tv_sec * NANOSECONDS_PER_SECOND + now.tv_nsec
}

#[unsafe(no_mangle)]
extern "C" fn SystemNative_GetTimestamp() -> i64 {
    crate::platform::monotonic_nanoseconds() as i64
}

/// In milliseconds.
#[unsafe(no_mangle)]
extern "C" fn SystemNative_GetLowResolutionTimestamp() -> i64 {
    nanoseconds(libc::CLOCK_MONOTONIC_COARSE) / 1_000_000
}

/// In units of 100 ns since 1970.
#[unsafe(no_mangle)]
extern "C" fn SystemNative_GetSystemTimeAsTicks() -> i64 {
    nanoseconds(libc::CLOCK_REALTIME) / 100
}

/// As the ticks of a `DateTime`.
#[unsafe(no_mangle)]
extern "C" fn SystemNative_GetBootTimeTicks() -> i64 {
    const UNIX_EPOCH: i64 = 621_355_968_000_000_000;
    UNIX_EPOCH + (nanoseconds(libc::CLOCK_REALTIME_COARSE) - nanoseconds(libc::CLOCK_BOOTTIME)) / 100
}

/// Times in nanoseconds.
#[repr(C)]
struct CpuSample {
    taken_at: i64,
    kernel: i64,
    user: i64,
}

/// Replaces `sample` with a new one, and gives the percentage of one processor that was used between the two.
#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetCpuUtilization(sample: &mut CpuSample) -> f64 {
    let mut usage: libc::rusage = core::mem::zeroed();
    libc::getrusage(libc::RUSAGE_SELF, &mut usage);
    let in_nanoseconds = |time: libc::timeval| time.tv_sec * NANOSECONDS_PER_SECOND + time.tv_usec * 1000;
    let now = CpuSample {
        taken_at: nanoseconds(libc::CLOCK_MONOTONIC),
        kernel: in_nanoseconds(usage.ru_stime),
        user: in_nanoseconds(usage.ru_utime),
    };
    let elapsed = now.taken_at - sample.taken_at;
    let busy = (now.kernel - sample.kernel) + (now.user - sample.user);
    *sample = now;
    if elapsed > 0 { busy as f64 * 100.0 / elapsed as f64 } else { 0.0 }
}
