//! What `overlay/Open/Assemblies` asks about assemblies: their tables, their tokens, and loading more.

mod loading;
mod tables;
mod tokens;

pub use loading::pdb_of;

/// # Safety
/// `start` must be valid for `length` items while the result is in use, unless `length` is 0.
pub unsafe fn slice<'a, T>(start: *const T, length: usize) -> &'a [T] {
    // SAFETY: the caller's promise. C# passes null for an empty span, which a slice may not hold.
    if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, length) } }
}

/// # Safety
/// As for [`slice`].
unsafe fn text(start: *const u16, length: u32) -> String {
    // SAFETY: the caller's promise.
    String::from_utf16_lossy(unsafe { slice(start, length as usize) })
}
