//! Native threads.

use alloc::boxed::Box;
use core::ffi::c_void;
use core::mem::MaybeUninit;
use core::ops::Range;
use core::ptr::null_mut;

/// Starts a thread that nobody joins. A `stack_size` of 0 asks for the system's default. The error is an `errno`.
pub fn spawn<F: FnOnce() + Send + 'static>(stack_size: usize, body: F) -> Result<(), i32> {
    extern "C" fn run<F: FnOnce()>(body: *mut c_void) -> *mut c_void {
        // SAFETY: `spawn` handed its box to this thread.
        super::with_signal_stack(unsafe { Box::from_raw(body.cast::<F>()) });
        null_mut()
    }

    let body = Box::into_raw(Box::new(body));
    let mut attributes = MaybeUninit::uninit();
    let attributes = attributes.as_mut_ptr();
    // SAFETY: the attributes are initialised before use, and the box is taken back only if no thread got it.
    unsafe {
        libc::pthread_attr_init(attributes);
        libc::pthread_attr_setdetachstate(attributes, libc::PTHREAD_CREATE_DETACHED);
        if stack_size != 0 {
            libc::pthread_attr_setstacksize(attributes, stack_size.max(libc::PTHREAD_STACK_MIN));
        }
        let error = libc::pthread_create(MaybeUninit::uninit().as_mut_ptr(), attributes, run::<F>, body.cast());
        libc::pthread_attr_destroy(attributes);
        if error != 0 {
            drop(Box::from_raw(body));
            return Err(error);
        }
    }
    Ok(())
}

/// The addresses of the calling thread's stack. Slow on the main thread, where the C library reads `/proc`.
pub fn stack_bounds() -> Option<Range<usize>> {
    let mut attributes = MaybeUninit::uninit();
    let (mut low, mut size) = (null_mut(), 0);
    // SAFETY: the attributes are read only once `pthread_getattr_np` has filled them.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) != 0 {
            return None;
        }
        libc::pthread_attr_getstack(attributes.as_ptr(), &mut low, &mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    Some(low as usize..low as usize + size)
}

/// A pointer that each thread has its own copy of, at first null.
#[derive(Clone, Copy)]
pub struct ThreadLocal(libc::pthread_key_t);

impl ThreadLocal {
    /// When a thread ends, `on_exit` receives its pointer unless that is null.
    pub fn new(on_exit: unsafe extern "C" fn(*mut c_void)) -> Option<Self> {
        let mut key = 0;
        // SAFETY: `key` is writable.
        (unsafe { libc::pthread_key_create(&mut key, Some(on_exit)) } == 0).then_some(Self(key))
    }

    pub fn get(self) -> *mut c_void {
        // SAFETY: keys are never deleted.
        unsafe { libc::pthread_getspecific(self.0) }
    }

    /// # Safety
    /// `value` is null, or something that `on_exit` accepts.
    pub unsafe fn set(self, value: *mut c_void) {
        // SAFETY: keys are never deleted.
        unsafe { libc::pthread_setspecific(self.0, value) };
    }
}

/// Lets another thread run.
pub fn yield_processor() {
    // SAFETY: `sched_yield` has no preconditions.
    unsafe { libc::sched_yield() };
}

/// From now on, when the calling thread wakes, it takes no core from a running one. Its share of time stays the same.
pub fn give_way_on_waking() {
    // SAFETY: the parameters are all integers, and this policy wants them zero.
    unsafe { libc::pthread_setschedparam(libc::pthread_self(), libc::SCHED_BATCH, &core::mem::zeroed()) };
}

/// Names the calling thread with as much of `name` as the system keeps.
pub fn name_thread(name: impl Iterator<Item = char>) {
    let mut bytes = [0; 16];
    let mut length = 0;
    for letter in name {
        if length + letter.len_utf8() >= bytes.len() {
            break;
        }
        length += letter.encode_utf8(&mut bytes[length..]).len();
    }
    // SAFETY: the last byte is still zero.
    unsafe { libc::pthread_setname_np(libc::pthread_self(), bytes.as_ptr().cast()) };
}

/// Makes every running thread of the process execute a memory barrier.
pub fn process_wide_barrier() {
    for command in [libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED] {
        // SAFETY: these commands touch no memory.
        let result = unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) };
        assert!(result == 0, "the system has no process-wide memory barrier");
    }
}
