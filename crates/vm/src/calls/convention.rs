//! Where the arguments and the result of a signature travel, and moving them there and back.

use super::classes::{IS_ARM, Part, WORD, classify};
use super::machine::{self, FrameRecord, INTEGER_REGISTERS, Registers, VECTOR_REGISTERS};
use super::on_stack;
use crate::code::Code;
use crate::runtime::Thread;
use kiln_ir::Type;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;
use std::mem::{MaybeUninit, offset_of};

/// Where the caller passes the address of a result in memory.
const RESULT_ADDRESS: usize =
    if IS_ARM { offset_of!(Registers, result_address) } else { offset_of!(Registers, integers) };

/// Some bytes of a value, and where they travel.
#[derive(Clone, Copy)]
struct Piece {
    value: u32,
    offset: u32,
    /// From the start of the registers, or of the arguments on the stack.
    place: u32,
    size: u32,
    number: Number,
}

/// A large struct on ARM64: the caller makes a copy, and passes its address.
struct ByAddress {
    value: u32,
    size: u32,
    /// From the end of the arguments on the stack.
    copy: u32,
    /// Of the address.
    place: u32,
    is_on_stack: bool,
}

/// How a piece is widened to a word. Bytes are only copied.
#[derive(Clone, Copy, PartialEq)]
enum Number {
    I8,
    U8,
    I16,
    U16,
    I32,
    Word,
    Bytes,
}

/// How to make or receive a call with one signature.
#[derive(Default)]
pub struct Plan {
    in_registers: Vec<Piece>,
    on_stack: Vec<Piece>,
    stack_size: u32,
    by_address: Vec<ByAddress>,
    copies_size: u32,
    result: Vec<Piece>,
    /// The size of a result that is written to an address that the caller passes.
    result_in_memory: Option<u32>,
    thread_place: Option<u32>,
    pub(super) uses_vectors: bool,
    /// A hash of the signature.
    shape: u64,
}

/// The registers that are taken so far.
#[derive(Clone, Copy, Default)]
struct Taken {
    integers: u32,
    vectors: u32,
}

impl Plan {
    pub fn managed(parameters: &[Type], result: Type) -> Self {
        Self::new(true, parameters, result)
    }

    pub fn native(parameters: &[Type], result: Type) -> Self {
        Self::new(false, parameters, result)
    }

    fn new(takes_thread: bool, parameters: &[Type], result: Type) -> Self {
        let (mut plan, mut taken) = (Self::default(), Taken::default());
        match classify(result).and_then(|parts| Taken::default().assign(0, result, &parts)) {
            Some(pieces) => plan.result = pieces,
            None => (plan.result_in_memory, taken.integers) = (Some(result.size()), u32::from(!IS_ARM)),
        }
        plan.thread_place = takes_thread.then(|| taken.next(false));
        for (value, &ty) in (0..).zip(parameters) {
            let parts = classify(ty);
            if IS_ARM && parts.is_none() {
                let register = taken.assign(value, Type::I64, &[(0, WORD, false)]).map(|pieces| pieces[0].place);
                let place = register.unwrap_or_else(|| plan.take_stack(Type::I64));
                let (size, copy) = (ty.size(), plan.copies_size);
                plan.by_address.push(ByAddress { value, size, copy, place, is_on_stack: register.is_none() });
                plan.copies_size += size.next_multiple_of(WORD);
            } else if let Some(pieces) = parts.and_then(|parts| taken.assign(value, ty, &parts)) {
                plan.in_registers.extend(pieces);
            } else {
                let place = plan.take_stack(ty);
                plan.on_stack.push(Piece { value, offset: 0, place, size: ty.size(), number: Number::of(ty) });
            }
        }
        plan.uses_vectors = taken.vectors > 0;
        plan.shape = FxBuildHasher.hash_one((takes_thread, parameters, result));
        plan
    }

    fn take_stack(&mut self, ty: Type) -> u32 {
        let place = self.stack_size.next_multiple_of(if let Type::Vector(_, bytes) = ty { bytes.into() } else { WORD });
        self.stack_size = place + ty.size().next_multiple_of(WORD);
        place
    }

    /// Lets the compiler drop the code for them where there are none.
    fn by_address(&self) -> &[ByAddress] {
        if IS_ARM { &self.by_address } else { &[] }
    }

    /// Whether the two have one signature.
    pub fn is_like(&self, other: &Self) -> bool {
        self.shape == other.shape
    }

    /// Whether the result, if there is one, travels as a struct of two integers would.
    pub(super) fn returns_in_words(&self) -> bool {
        self.result_in_memory.is_none()
            && self.result.iter().all(|piece| piece.place >= offset_of!(Registers, integers) as u32)
    }

    /// Whether dropping the first integer argument of this call leaves the rest where `shorter` expects them, but for
    /// moving the integer registers.
    pub(super) fn shifts_to(&self, shorter: &Self) -> bool {
        let on_stack =
            |plan: &Self, dropped| plan.on_stack.iter().map(move |piece| piece.value + dropped).collect::<Vec<_>>();
        self.result_in_memory.is_none()
            && on_stack(self, 0) == on_stack(shorter, 1)
            && !self.by_address().iter().any(|value| value.is_on_stack)
    }

    /// Calls `code`, which sees `caller` as its caller's frame. A narrow or 32-bit result keeps its size.
    ///
    /// # Safety
    ///
    /// `code` has this signature, `argument` gives the address of each value, and `result` has room for one.
    #[inline]
    pub unsafe fn call(
        &self,
        thread: Thread,
        code: Code,
        caller: *const FrameRecord,
        argument: impl Fn(usize) -> *const u8,
        result: *mut u8,
    ) {
        let mut registers = MaybeUninit::<Registers>::uninit();
        let start = registers.as_mut_ptr().cast::<u8>();
        // SAFETY: each piece lies within its value, and within the registers or the bytes for the stack and the copies.
        unsafe {
            let send = |pieces: &[Piece], to: *mut u8| {
                pieces.iter().for_each(|piece| piece.send(argument(piece.value as usize), to));
            };
            start.add(RESULT_ADDRESS).cast::<*mut u8>().write(result);
            if let Some(place) = self.thread_place {
                start.add(place as usize).cast::<Thread>().write(thread);
            }
            send(&self.in_registers, start);
            let call =
                |stack| machine::call(start.cast(), code, stack, self.stack_size as usize, caller, self.uses_vectors);
            if self.stack_size == 0 && self.by_address().is_empty() {
                call(start);
            } else {
                on_stack((self.stack_size + self.copies_size) as usize, |stack| {
                    send(&self.on_stack, stack);
                    for value in self.by_address() {
                        let address = stack.add((self.stack_size + value.copy) as usize);
                        copy(argument(value.value as usize), address, value.size);
                        let places = if value.is_on_stack { stack } else { start };
                        places.add(value.place as usize).cast::<*mut u8>().write(address);
                    }
                    call(stack);
                });
            }
            for piece in &self.result {
                copy(start.add(piece.place as usize), result.add(piece.offset as usize), piece.size);
            }
        }
    }

    /// # Safety
    ///
    /// `registers` are those of a managed call with this signature.
    pub(super) unsafe fn thread(&self, registers: *mut Registers) -> Option<Thread> {
        // SAFETY: the place lies within the registers.
        self.thread_place.map(|place| unsafe { registers.byte_add(place as usize).cast::<Thread>().read() })
    }

    /// Stores each argument of a call that has been received. An integer is widened to a word.
    ///
    /// # Safety
    ///
    /// `registers` and `stack` are those of a call with this signature, and each parameter has room for a word or more.
    #[inline]
    pub(super) unsafe fn receive(
        &self,
        registers: *mut Registers,
        stack: *const u8,
        parameter: impl Fn(usize) -> *mut u8,
    ) {
        for (pieces, from) in [(&self.in_registers, registers.cast_const().cast()), (&self.on_stack, stack)] {
            for piece in pieces {
                // SAFETY: see above.
                unsafe {
                    let to = parameter(piece.value as usize).add(piece.offset as usize);
                    piece.number.widen(from.add(piece.place as usize), to, piece.size);
                }
            }
        }
        for value in self.by_address() {
            let places = if value.is_on_stack { stack } else { registers.cast_const().cast() };
            // SAFETY: see above.
            unsafe {
                let address = places.add(value.place as usize).cast::<*const u8>().read();
                copy(address, parameter(value.value as usize), value.size);
            }
        }
    }

    /// # Safety
    ///
    /// `registers` are as they were received, and `result` is the address of a value of the result's type.
    #[inline]
    pub(super) unsafe fn answer(&self, registers: *mut Registers, result: *const u8) {
        // SAFETY: see above. On x86-64 the address of a result in memory is already in the register that returns it.
        unsafe {
            if let Some(size) = self.result_in_memory {
                copy(result, registers.byte_add(RESULT_ADDRESS).cast::<*mut u8>().read(), size);
            }
            self.result.iter().for_each(|piece| piece.send(result, registers.cast()));
        }
    }
}

impl Piece {
    #[inline]
    unsafe fn send(&self, value: *const u8, places: *mut u8) {
        // SAFETY: the caller passes a value of the piece's type, and the area that its place counts from.
        unsafe { self.number.widen(value.add(self.offset as usize), places.add(self.place as usize), self.size) }
    }
}

impl Number {
    fn of(ty: Type) -> Self {
        match ty {
            Type::I8 => Self::I8,
            Type::U8 => Self::U8,
            Type::I16 => Self::I16,
            Type::U16 => Self::U16,
            Type::I32 | Type::F32 => Self::I32,
            _ if ty.size() == WORD => Self::Word,
            _ => Self::Bytes,
        }
    }

    #[inline]
    unsafe fn widen(self, from: *const u8, to: *mut u8, size: u32) {
        // SAFETY: the caller passes `size` bytes, and room for them or for a word.
        unsafe {
            let word = match self {
                Self::Word => from.cast::<i64>().read_unaligned(),
                Self::I32 => from.cast::<i32>().read_unaligned().into(),
                Self::I8 => from.cast::<i8>().read().into(),
                Self::U8 => from.read().into(),
                Self::I16 => from.cast::<i16>().read_unaligned().into(),
                Self::U16 => from.cast::<u16>().read_unaligned().into(),
                Self::Bytes => return copy(from, to, size),
            };
            to.cast::<i64>().write_unaligned(word);
        }
    }
}

/// The common sizes need no call.
#[inline]
unsafe fn copy(from: *const u8, to: *mut u8, size: u32) {
    // SAFETY: the caller passes two separate ranges of that size.
    unsafe {
        match size {
            4 => to.copy_from_nonoverlapping(from, 4),
            WORD => to.copy_from_nonoverlapping(from, WORD as usize),
            _ => to.copy_from_nonoverlapping(from, size as usize),
        }
    }
}

impl Taken {
    fn next(&mut self, is_vector: bool) -> u32 {
        let (count, start, size) = if is_vector {
            (&mut self.vectors, offset_of!(Registers, vectors), size_of::<machine::Vector>())
        } else {
            (&mut self.integers, offset_of!(Registers, integers), size_of::<u64>())
        };
        *count += 1;
        start as u32 + (*count - 1) * size as u32
    }

    /// `None` when the registers have run out.
    fn assign(&mut self, value: u32, ty: Type, parts: &[Part]) -> Option<Vec<Piece>> {
        let mut after = *self;
        let piece = |&(offset, size, is_vector): &Part| {
            let number = if size == WORD {
                Number::Word
            } else if size == ty.size() {
                Number::of(ty)
            } else {
                Number::Bytes
            };
            Piece { value, offset, place: after.next(is_vector), size, number }
        };
        let pieces = parts.iter().map(piece).collect();
        let most = Self { integers: INTEGER_REGISTERS as u32, vectors: VECTOR_REGISTERS as u32 };
        let fits = after.integers <= most.integers && after.vectors <= most.vectors;
        // On x86-64 a later, smaller value may still get what is left.
        if fits || IS_ARM {
            *self = Self { integers: after.integers.min(most.integers), vectors: after.vectors.min(most.vectors) };
        }
        fits.then_some(pieces)
    }
}
