//! Loads and stores. Alignment and cache hints change no result, so every access is a plain unaligned one.

use super::super::Expansion;
use super::rules::{Operation, function, lane_of, pure};
use crate::emit::Emitter;
use crate::failure::Result;
use kiln_ir::{Effects, Helper, Lane, Type, Value, intern};

/// `[pointer, elements?]`
pub(super) fn load(out: &mut Emitter, operation: &Operation) -> Expansion {
    let address = address(out, operation, 0)?;
    Ok(Some(out.load(operation.result, address)))
}

/// `[vector, pointer, elements?]`
pub(super) fn store(out: &mut Emitter, operation: &Operation) -> Expansion {
    let address = address(out, operation, 1)?;
    out.store(operation.subject, address, operation.values[0]);
    Ok(Some(out.void()))
}

/// `[pointer, value]`
pub(super) fn store_to(out: &mut Emitter, &Operation { values, .. }: &Operation) -> Expansion {
    let (address, storage) = (out.dereference(values[0])?, out.ty(values[1]));
    out.store(storage, address, values[1]);
    Ok(Some(out.void()))
}

fn address(out: &mut Emitter, operation: &Operation, position: usize) -> Result<Value> {
    let start = out.dereference(operation.values[position])?;
    let Some(&elements) = operation.values.get(position + 1) else { return Ok(start) };
    let element = operation.parameters[position].element().map_or(Ok(Type::U8), Type::of)?;
    Ok(out.index(element, start, elements))
}

/// `[pointer]` Reads only as many narrow integers as the result has lanes.
pub(super) fn load_extending(out: &mut Emitter, operation: &Operation) -> Expansion {
    let Some(narrow) = operation.parameters[0].element().and_then(Lane::of) else { return Ok(None) };
    let name = intern(&format!("x86::load_extending<{}>", narrow.vector_name(16)));
    let operands = [out.dereference(operation.values[0])?, out.zero(operation.result)];
    Ok(Some(function(out, name, Effects::Reads, operation.result, &operands)))
}

/// `[pointer, mask, vector?]` The pointer may be null when the mask chooses no lane.
pub(super) fn access_masked(out: &mut Emitter, operation: &Operation) -> Expansion {
    let mut values = operation.values.to_vec();
    values[0] = out.convert_implicitly(values[0], Type::Addr)?;
    let is_null = out.is_zero(values[0]);
    out.when(is_null, |out| {
        let chosen = pure(out, "simd::sign_bits", Type::I32, &values[1..2]);
        let is_untouched = out.is_zero(chosen);
        out.check(is_untouched, Helper::NullReference);
        Ok(())
    })?;
    let (name, effects) = match lane_of(operation.result) {
        Some(_) => ("x86::load_masked", Effects::Reads),
        None => ("x86::store_masked", Effects::Writes),
    };
    Ok(Some(function(out, name, effects, operation.result, &values)))
}

/// The base may be null, with whole addresses for indices.
pub(super) fn gather(out: &mut Emitter, operation: &Operation) -> Expansion {
    let mut values = operation.values.to_vec();
    // The IL throws for any other scale, and calls itself with a constant for these.
    if !matches!(values.last().and_then(|&scale| out.function.integer(scale)), Some(1 | 2 | 4 | 8)) {
        return Ok(None);
    }
    let base = usize::from(!operation.is_pointer(0));
    values[base] = out.convert_implicitly(values[base], Type::Addr)?;
    Ok(Some(function(out, "x86::gather<>", Effects::Reads, operation.result, &values)))
}
