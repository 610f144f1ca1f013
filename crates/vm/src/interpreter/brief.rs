//! A short way into small functions of a few integers and references, such as the accessors that libraries emit.

use super::lower::Program;
use super::step::{Frame, Header, Place};
use super::{Routine, timing};
use crate::calls::FrameRecord;
use crate::runtime::Thread;
use kiln_ir::{Function, Role, Type};
use std::mem::MaybeUninit;

/// Every target passes this many arguments in registers after the thread.
pub const WORDS: usize = 5;
const CONSTANTS: usize = 8;
const VALUES: usize = 24;

/// What a function's frame starts with, if the function is brief.
pub struct Brief {
    constants: [u64; CONSTANTS],
    /// The parameters that have 32 bits.
    narrow: Box<[Place]>,
}

#[repr(C)]
struct Memory {
    constants: [u64; CONSTANTS],
    header: MaybeUninit<Header>,
    arguments: [u64; WORDS],
    _values: MaybeUninit<[u64; VALUES - WORDS]>,
}

impl Brief {
    /// The parameters must lie just after the frame's header.
    pub(super) fn of(role: Role, function: &Function, program: &Program) -> Option<Self> {
        let is_word = |ty: Type| matches!(ty, Type::I32 | Type::I64 | Type::Ref | Type::Addr);
        let types = function.types_of(function.parameters());
        let fits = role != Role::NativeEntry
            && !timing::is_wanted()
            && types.len() <= WORDS
            && types.iter().all(|&ty| is_word(ty))
            && (is_word(function.result) || function.result == Type::Void)
            && program.frame_size - size_of_val(&program.constants[..])
                <= size_of::<Header>() + size_of::<[u64; VALUES]>();
        let mut constants = [0; CONSTANTS];
        constants[CONSTANTS.checked_sub(program.constants.len()).filter(|_| fits)?..]
            .copy_from_slice(&program.constants);
        let narrow = program.parameters.iter().zip(types).filter(|(_, ty)| *ty == Type::I32).map(|(&place, _)| place);
        Some(Self { constants, narrow: narrow.collect() })
    }
}

impl Routine {
    /// Gives the word that holds the result, or `None` without running anything when there is no short way.
    ///
    /// # Safety
    ///
    /// As for [`Self::run`]. If the function is brief, `thread` and `arguments` are the integer registers of its call.
    #[inline(always)]
    pub unsafe fn run_briefly(
        &'static self,
        thread: Thread,
        caller: *const FrameRecord,
        arguments: impl FnOnce() -> [u64; WORDS],
    ) -> Option<u64> {
        let program = self.program()?;
        let Brief { constants, narrow } = program.brief.as_ref()?;
        let mut memory = Memory {
            constants: *constants,
            header: MaybeUninit::uninit(),
            arguments: arguments(),
            _values: MaybeUninit::uninit(),
        };
        let record = FrameRecord { caller, return_address: self.point.return_address() };
        // SAFETY: the memory is laid out as the program's frame, and holds its arguments. Every place has a whole word.
        unsafe {
            let frame = Frame::enter((&raw mut memory).cast::<u8>().add(size_of_val(constants)), &[], record, thread);
            narrow.iter().for_each(|&place| frame.set_integer(place, frame.get::<i32>(place)));
            Some(frame.execute(&program.steps).map_or(0, |result| result.cast::<u64>().read()))
        }
    }
}
