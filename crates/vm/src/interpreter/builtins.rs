//! The functions of the C++ header that the importer calls, by the same names.

use super::lower::Lowering;
use super::numbers::{Number, unary};
use super::step::{Place, Step};
use crate::runtime::{kiln_allocate, kiln_allocate_array, kiln_write_barrier};
use kiln_abi::Handler;
use kiln_abi::object_layout::ARRAY_DATA_OFFSET;
use kiln_ir::{Type, Value};
use kiln_types::Result;
use std::ptr::null_mut;
use std::sync::atomic::{self, Ordering::SeqCst};

/// Before the memory of a `localloc`, which stays aligned.
const BLOCK_HEADER: usize = 16;

impl Lowering<'_> {
    pub fn builtin(&mut self, value: Value, name: &str) -> Result<()> {
        if matches!(name, "keep_alive" | "unlikely") {
            // No value's place is used again.
            return Ok(());
        }
        let operands = &self.function[value].operands;
        let first = operands.first().map_or(Type::Void, |&first| self.function[first].ty);
        let (to, places) = (self.place(value), self.places(operands));
        let step = (of_thread(name, to, &places).or_else(|| of_memory(name, to, &places)))
            .or_else(|| of_numbers(name, first, to, &places))
            .or_else(|| atomic_operation(name, to, &places));
        step.map(|step| self.push(step)).map_or_else(|| self.refuse(format_args!("the operation {name}")), Ok)
    }
}

fn of_thread(name: &str, to: Place, operands: &[Place]) -> Option<Step> {
    Some(match (name, operands) {
        ("current_thread", []) => step!(|frame| frame.set(to, frame.thread())),
        ("frame_address", []) => step!(|frame| frame.set(to, (*frame.0).record.caller)),
        ("poll", []) => step!(|frame| frame.poll()),
        ("enter_try", &[record, caught, filter, shared]) => step!(|frame| {
            let (record, previous) = (frame.get::<*mut Handler>(record), (*frame.thread()).handlers);
            record.write(Handler {
                previous,
                catch_type: frame.get(caught),
                filter: frame.get(filter),
                shared: frame.get(shared),
            });
            (*frame.thread()).handlers = record;
        }),
        ("leave_try", &[record]) => {
            step!(|frame| (*frame.thread()).handlers = (*frame.get::<*mut Handler>(record)).previous)
        }
        ("catcher", []) => step!(|frame| frame.set(to, (*frame.thread()).catcher)),
        ("take_exception", []) => {
            step!(|frame| frame.set(to, (&raw mut (*frame.thread()).exception).replace(null_mut())))
        }
        ("resume_unwinding", &[exception, catcher]) => step!(|frame| {
            (*frame.thread()).exception = frame.get(exception);
            (*frame.thread()).catcher = frame.get(catcher);
        }),
        _ => return None,
    })
}

fn of_memory(name: &str, to: Place, operands: &[Place]) -> Option<Step> {
    Some(match (name, operands) {
        ("allocate_described", &[class]) => {
            step!(|frame| frame.set(to, kiln_allocate(frame.thread(), frame.get(class))))
        }
        ("allocate_described_array", &[class, length]) => {
            step!(|frame| frame.set(to, kiln_allocate_array(frame.thread(), frame.get(class), frame.get(length))))
        }
        ("array_length" | "array_lower_bound", &[array, index]) => step!(|frame| {
            let shape = frame.get::<*const i32>(array).byte_add(ARRAY_DATA_OFFSET as usize);
            shape.add(frame.get(index)).read().store(frame, to)
        }),
        ("stack_allocate", &[size]) => step!(|frame| {
            let size: usize = frame.get(size);
            let block = libc::malloc(size.saturating_add(BLOCK_HEADER));
            if block.is_null() {
                crate::failure::fatal("Stack overflow.");
            }
            block.cast::<*mut libc::c_void>().write((&raw mut (*frame.0).blocks).replace(block));
            frame.set(to, if size == 0 { null_mut() } else { block.add(BLOCK_HEADER) })
        }),
        ("copy_bytes", &[destination, source, size]) => {
            step!(|frame| libc::memmove(frame.get(destination), frame.get(source), frame.get(size)))
        }
        ("fill_bytes", &[destination, byte, size]) => {
            step!(|frame| libc::memset(frame.get(destination), frame.get(byte), frame.get(size)))
        }
        ("bytes_equal", &[x, y, size]) => {
            step!(|frame| (libc::memcmp(frame.get(x), frame.get(y), frame.get(size)) == 0).store(frame, to))
        }
        ("write_barrier", &[slot]) => step!(|frame| kiln_write_barrier(frame.get(slot))),
        ("full_fence" | "acquire_fence" | "release_fence", []) => step!(|_frame| atomic::fence(SeqCst)),
        _ => return None,
    })
}

fn of_numbers(name: &str, ty: Type, to: Place, operands: &[Place]) -> Option<Step> {
    macro_rules! of_float {
        ($float:ty) => {
            match (name, operands) {
                ("square_root", &[x]) => unary(to, x, <$float>::sqrt),
                ("absolute", &[x]) => unary(to, x, <$float>::abs),
                ("floor", &[x]) => unary(to, x, <$float>::floor),
                ("ceiling", &[x]) => unary(to, x, <$float>::ceil),
                ("truncate", &[x]) => unary(to, x, <$float>::trunc),
                ("round_to_even", &[x]) => unary(to, x, <$float>::round_ties_even),
                ("is_finite", &[x]) => unary(to, x, <$float>::is_finite),
                ("fused_multiply_add", &[x, y, z]) => {
                    step!(|frame| frame.get::<$float>(x).mul_add(frame.get(y), frame.get(z)).store(frame, to))
                }
                _ => return None,
            }
        };
    }
    macro_rules! of_integer {
        ($unsigned:ty) => {
            match (name, operands) {
                ("leading_zeros", &[x]) => unary(to, x, <$unsigned>::leading_zeros),
                ("trailing_zeros", &[x]) => unary(to, x, <$unsigned>::trailing_zeros),
                ("count_ones", &[x]) => unary(to, x, <$unsigned>::count_ones),
                ("log2", &[x]) => unary(to, x, |x: $unsigned| (x | 1).ilog2()),
                _ => return None,
            }
        };
    }
    Some(match ty {
        Type::F32 => of_float!(f32),
        Type::F64 => of_float!(f64),
        Type::I32 => of_integer!(u32),
        Type::I64 => of_integer!(u64),
        _ => return None,
    })
}

fn atomic_operation(name: &str, to: Place, operands: &[Place]) -> Option<Step> {
    let (operation, cpp_type) = name.strip_suffix('>')?.split_once('<')?;
    macro_rules! on {
        ($atomic:ident) => {{
            macro_rules! apply {
                ($method:ident, $address:ident, $value:ident) => {
                    step!(|frame| atomic::$atomic::from_ptr(frame.get($address))
                        .$method(frame.get($value), SeqCst)
                        .store(frame, to))
                };
            }
            match (operation, operands) {
                ("exchange", &[address, value]) => apply!(swap, address, value),
                ("fetch_add", &[address, value]) => apply!(fetch_add, address, value),
                ("fetch_and", &[address, value]) => apply!(fetch_and, address, value),
                ("fetch_or", &[address, value]) => apply!(fetch_or, address, value),
                ("compare_exchange", &[address, value, expected]) => step!(|frame| {
                    let variable = atomic::$atomic::from_ptr(frame.get(address));
                    let (Ok(previous) | Err(previous)) =
                        variable.compare_exchange(frame.get(expected), frame.get(value), SeqCst, SeqCst);
                    previous.store(frame, to)
                }),
                _ => return None,
            }
        }};
    }
    Some(match cpp_type {
        "int8_t" => on!(AtomicI8),
        "uint8_t" => on!(AtomicU8),
        "int16_t" => on!(AtomicI16),
        "uint16_t" => on!(AtomicU16),
        "int32_t" => on!(AtomicI32),
        "int64_t" | "Object*" => on!(AtomicI64),
        _ => return None,
    })
}
