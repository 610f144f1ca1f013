//! The entry points of libSystem.Globalization.Native: cultures, collation and casing, from the system's ICU.
//!
//! Names, layouts and constants are those that .NET 10 declares in `Interop.Globalization`. ICU is loaded by the first
//! call that needs it, so a program that stays with the invariant culture and ordinal text runs without it.

#![expect(
    unsafe_op_in_unsafe_fn,
    reason = "all share one invariant: the class library passes pointers that are valid for the lengths beside them, \
              or terminated, and these go to the ICU function that was declared for them"
)]

#[macro_use]
mod icu;
mod calendars;
mod casing;
mod collation;
mod collation_rules;
mod locale;
mod locale_names;
mod normalization;
mod numbers;
mod search;
mod time_zones;

use alloc::vec::Vec;
use core::slice;
use icu::{Failure, Result};

/// UTF-16 text.
type Text = Vec<u16>;

fn utf16(text: &str) -> Text {
    text.encode_utf16().collect()
}

fn widen(ascii: &[u8]) -> Text {
    ascii.iter().map(|&byte| byte.into()).collect()
}

/// The class library passes null for empty text.
unsafe fn counted<'a>(text: *const u16, length: i32) -> &'a [u16] {
    if length == 0 { &[0][..0] } else { slice::from_raw_parts(text, length as usize) }
}

unsafe fn terminated<'a>(text: *const u16) -> &'a [u16] {
    let length = (0..).take_while(|&index| text.add(index).read() != 0).count();
    slice::from_raw_parts(text, length)
}

/// Writes the text and a terminator to the caller's buffer, and gives the text's length.
unsafe fn deliver(text: Result<Text>, buffer: *mut u16, capacity: i32) -> Result<i32> {
    let text = text?;
    if text.len() >= capacity as usize {
        return Err(Failure::BUFFER_TOO_SMALL);
    }
    buffer.copy_from_nonoverlapping(text.as_ptr(), text.len());
    buffer.add(text.len()).write(0);
    Ok(text.len() as i32)
}

/// A value of `Interop.Globalization.ResultCode`.
fn result_code<T>(result: Result<T>) -> i32 {
    match result {
        Ok(_) => 0,
        Err(Failure::BUFFER_TOO_SMALL) => 2,
        Err(_) => 1,
    }
}
