//! What a function is lowered to, and the frame that it works on.

use crate::calls::FrameRecord;
use crate::runtime::{Thread, kiln_stop_at_poll};
use std::mem::MaybeUninit;
use std::ptr::null;

/// A step that does `$body` and goes on to the next, or where the `Flow` that it gives says.
macro_rules! step {
    (|$frame:ident| -> Flow $body:block) => {
        $crate::interpreter::step::Step::new(move |$frame| {
            #[allow(unused_unsafe)]
            // SAFETY: each place holds a value of the type that verified IR gives it. What the program does with its
            // addresses is as safe as the same IR would be when compiled.
            unsafe {
                $body
            }
        })
    };
    (|$frame:ident| $body:expr) => {
        step!(|$frame| -> Flow {
            $body;
            $crate::interpreter::step::Flow::Next
        })
    };
}

/// An offset from a frame's header, with room for a word or more. Constants lie before the header, and values after it.
/// An `I32` is kept sign-extended, so that it compares and converts as an `I64` does.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Place(pub i32);

/// Most steps call the one that follows, which optimised code does with a jump. Where it does not, the stack still
/// stays small, since every loop and every call returns to [`Frame::execute`].
pub enum Flow {
    Next,
    /// To the step's target, which lies ahead.
    Jump,
    /// To the next step, by way of the caller.
    Resume,
    /// To the step's target, by way of the caller.
    Loop,
    /// Past that many steps.
    Skip(usize),
    Stop,
}

/// A closure that is stored in place.
pub struct Step {
    run: unsafe fn(*const Step, Frame) -> *const Step,
    /// In bytes from this step.
    pub target: isize,
    captured: [MaybeUninit<usize>; 3],
}

impl Step {
    pub fn new<F: Fn(Frame) -> Flow + Copy>(closure: F) -> Self {
        unsafe fn run<F: Fn(Frame) -> Flow>(step: *const Step, frame: Frame) -> *const Step {
            // SAFETY: `new` has stored an `F`, and lowering leads every way to a step of the same list.
            unsafe {
                let go = |next: *const Step| ((*next).run)(next, frame);
                match (*(*step).captured.as_ptr().cast::<F>())(frame) {
                    Flow::Next => go(step.add(1)),
                    Flow::Jump => go(step.byte_offset((*step).target)),
                    Flow::Skip(count) => go(step.add(1 + count)),
                    Flow::Resume => step.add(1),
                    Flow::Loop => step.byte_offset((*step).target),
                    Flow::Stop => null(),
                }
            }
        }
        const { assert!(size_of::<F>() <= size_of::<[usize; 3]>() && align_of::<F>() <= align_of::<usize>()) };
        let mut captured = [MaybeUninit::uninit(); 3];
        // SAFETY: the closure fits, as has just been asserted.
        unsafe { captured.as_mut_ptr().cast::<F>().write(closure) };
        Self { run: run::<F>, target: 0, captured }
    }
}

/// It lies below the function's handler records, as the frame of a compiled callee would.
#[repr(C, align(16))]
pub struct Header {
    /// What the function's callees see as their caller's frame.
    pub record: FrameRecord,
    pub thread: Thread,
    /// Null unless the function has returned.
    pub result: *const u8,
    /// The last block that `localloc` has given, which starts with the address of the one before.
    pub blocks: *mut libc::c_void,
}

#[derive(Clone, Copy)]
pub struct Frame(pub *mut Header);

impl Frame {
    /// # Safety
    ///
    /// `memory` is aligned to 16, with room for the constants, whose count is even, a header and the values.
    #[inline]
    pub unsafe fn enter(memory: *mut u8, constants: &[u64], record: FrameRecord, thread: Thread) -> Self {
        // SAFETY: see above.
        unsafe {
            // There are few, so a call of `memcpy` would cost more.
            for (index, &pair) in constants.as_chunks().0.iter().enumerate() {
                memory.cast::<[u64; 2]>().add(index).write_volatile(pair);
            }
            let header = memory.add(size_of_val(constants)).cast::<Header>();
            header.write(Header { record, thread, result: null(), blocks: std::ptr::null_mut() });
            Self(header)
        }
    }

    /// Gives the address of the result, unless the function throws.
    ///
    /// # Safety
    ///
    /// The frame was made for these steps.
    #[inline]
    pub unsafe fn execute(self, steps: &[Step]) -> Option<*const u8> {
        let mut step = steps.as_ptr();
        // SAFETY: see above.
        unsafe {
            self.poll();
            while !step.is_null() {
                step = ((*step).run)(step, self);
            }
            while !(*self.0).blocks.is_null() {
                let block = (*self.0).blocks;
                (*self.0).blocks = *block.cast();
                libc::free(block);
            }
            Some((*self.0).result).filter(|result| !result.is_null())
        }
    }

    #[inline]
    pub fn address(self, place: Place) -> *mut u8 {
        self.0.cast::<u8>().wrapping_offset(place.0 as isize)
    }
}

/// Each of these needs a frame that is running, and a place of it that holds a `T`, or has room for one.
impl Frame {
    #[inline]
    pub unsafe fn get<T>(self, place: Place) -> T {
        // SAFETY: see above.
        unsafe { self.address(place).cast::<T>().read() }
    }

    #[inline]
    pub unsafe fn set<T>(self, place: Place, value: T) {
        // SAFETY: see above.
        unsafe { self.address(place).cast::<T>().write(value) }
    }

    #[inline]
    pub unsafe fn set_integer(self, place: Place, value: impl Into<i64>) {
        // SAFETY: see above.
        unsafe { self.set(place, value.into()) }
    }

    #[inline]
    pub unsafe fn thread(self) -> Thread {
        // SAFETY: see above.
        unsafe { (*self.0).thread }
    }

    #[inline]
    pub unsafe fn poll(self) {
        // SAFETY: see above. The thread is in managed mode.
        unsafe {
            if (&raw const (*self.thread()).poll).read_volatile() != 0 {
                kiln_stop_at_poll(self.thread());
            }
        }
    }
}
