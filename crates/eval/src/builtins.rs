//! The functions of the C++ header and of the runtime that affect nothing but the memory that they are given.

use crate::datum::Datum;
use crate::interpreter::described_by;
use crate::machine::{Machine, Outcome, stop};
use crate::numbers::{self, float, float_of, integer};
use crate::vectors;
use kiln_abi::object_layout::ARRAY_DATA_OFFSET;
use kiln_ir::{Binary, Condition, Type};

/// Copying or filling this many bytes counts as one step.
const BYTES_PER_STEP: usize = 64;

pub(crate) fn run(machine: &mut impl Machine, full_name: &str, ty: Type, operands: &[Datum]) -> Outcome<Datum> {
    let (name, template) = full_name.split_once('<').unwrap_or((full_name, ""));
    match (name, operands) {
        // These matter only to the collector, to other threads, or once something is thrown.
        ("keep_alive" | "poll" | "write_barrier" | "write_barrier_range" | "enter_try" | "leave_try", _)
        | ("full_fence" | "acquire_fence" | "release_fence", _) => Ok(Datum::VOID),
        ("count" | "count_target", _) => Ok(Datum::VOID),

        ("stack_allocate", [size]) if size.is_null() => Ok(size.clone()),
        ("stack_allocate", [size]) => machine.reserve(size.integer()? as u64),
        ("allocate_described", [class]) => machine.allocate(described_by(machine, class)?, None),
        ("allocate_described_array", [class, length]) => {
            machine.allocate(described_by(machine, class)?, Some(length.integer()? as u64))
        }
        ("array_length" | "array_lower_bound", [array, index]) => {
            machine.load(&array.plus(i64::from(ARRAY_DATA_OFFSET) + 4 * index.integer()?)?, Type::I32)
        }

        ("copy_bytes" | "memmove" | "kiln_move_references", [destination, source, size]) => {
            if let size @ 1.. = count_bytes(machine, size)? {
                let bytes = machine.read(source, size)?;
                machine.write(destination, &bytes)?;
            }
            Ok(destination.clone())
        }
        ("fill_bytes" | "memset", [destination, byte, size]) => {
            if let size @ 1.. = count_bytes(machine, size)? {
                machine.write(destination, &vec![byte.integer()? as u8; size].into())?;
            }
            Ok(destination.clone())
        }
        ("exchange" | "compare_exchange" | "fetch_add" | "fetch_and" | "fetch_or", [address, value, rest @ ..]) => {
            let storage = match template {
                "int8_t>" => Type::I8,
                "uint8_t>" => Type::U8,
                "int16_t>" => Type::I16,
                "uint16_t>" => Type::U16,
                _ => ty,
            };
            let old = machine.load(address, storage)?;
            machine.store(address, storage, &updated(name, ty, &old, value, rest.first())?).map(|()| old)
        }

        ("simd::broadcast" | "simd::create", _) => vectors::create(ty, operands, name == "simd::broadcast"),
        ("fused_multiply_add", [x, y, z]) => {
            let (x, y, z) = (float_of(x)?, float_of(y)?, float_of(z)?);
            float(ty, if ty == Type::F32 { (x as f32).mul_add(y as f32, z as f32).into() } else { x.mul_add(y, z) })
        }
        ("is_finite", [x]) => Ok(Datum::bool(float_of(x)?.is_finite())),
        ("square_root", [x]) => float(ty, float_of(x)?.sqrt()),
        ("absolute", [x]) => float(ty, float_of(x)?.abs()),
        ("floor", [x]) => float(ty, float_of(x)?.floor()),
        ("ceiling", [x]) => float(ty, float_of(x)?.ceil()),
        ("truncate", [x]) => float(ty, float_of(x)?.trunc()),
        ("round_to_even", [x]) => float(ty, float_of(x)?.round_ties_even()),
        ("leading_zeros" | "trailing_zeros" | "count_ones" | "log2", [x]) => {
            let width = x.number()?.ty();
            let (bits, width) = (kiln_ir::arithmetic::unsigned(width, x.integer()?), 8 * width.size());
            let count = match name {
                "leading_zeros" => bits.leading_zeros() - (u64::BITS - width),
                "trailing_zeros" => bits.trailing_zeros().min(width),
                "count_ones" => bits.count_ones(),
                _ => (bits | 1).ilog2(),
            };
            Ok(integer(ty, count.into()))
        }
        ("current_thread", _) => stop("throws, or calls the runtime"),
        _ => stop(format!("calls {name}")),
    }
}

fn count_bytes(machine: &mut impl Machine, size: &Datum) -> Outcome<usize> {
    let size = size.integer()? as usize;
    machine.spend(size / BYTES_PER_STEP).map(|()| size)
}

/// What an atomic operation leaves in memory.
fn updated(operation: &str, ty: Type, old: &Datum, value: &Datum, expected: Option<&Datum>) -> Outcome<Datum> {
    match (operation, expected) {
        ("fetch_add", _) => numbers::binary(Binary::Add, ty, old, value),
        ("fetch_and", _) => numbers::binary(Binary::And, ty, old, value),
        ("fetch_or", _) => numbers::binary(Binary::Or, ty, old, value),
        (_, Some(expected)) if numbers::compare(Condition::Equal, old, expected)?.integer()? == 0 => Ok(old.clone()),
        _ => Ok(value.clone()),
    }
}
