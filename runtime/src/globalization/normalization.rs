//! Unicode normalisation, and international domain names, which build on it.

use super::icu::{Failure, Handle, Owned, Result, checked};

pub const COMPATIBILITY_COMPOSED: i32 = 5;

icu! {
    #[checked] fn unorm2_getNFCInstance() -> Handle;
    #[checked] fn unorm2_getNFDInstance() -> Handle;
    #[checked] fn unorm2_getNFKCInstance() -> Handle;
    #[checked] fn unorm2_getNFKDInstance() -> Handle;
    #[checked] fn unorm2_isNormalized(form: Handle, text: *const u16, length: i32) -> bool;
    fn unorm2_normalize(form: Handle, text: *const u16, length: i32, target: *mut u16, size: i32, status: &mut i32) -> i32;
    #[checked] fn uidna_openUTS46(options: u32) -> Handle;
    fn uidna_close(converter: Handle);
    fn uidna_nameToASCII(
        converter: Handle, name: *const u16, length: i32, target: *mut u16, size: i32, report: &mut Report, status: &mut i32
    ) -> i32;
    fn uidna_nameToUnicode(
        converter: Handle, name: *const u16, length: i32, target: *mut u16, size: i32, report: &mut Report, status: &mut i32
    ) -> i32;
}

/// For a `System.Text.NormalizationForm`.
pub unsafe fn normalizer(form: i32) -> Result<Handle> {
    match form {
        1 => unorm2_getNFCInstance(),
        2 => unorm2_getNFDInstance(),
        COMPATIBILITY_COMPOSED => unorm2_getNFKCInstance(),
        6 => unorm2_getNFKDInstance(),
        _ => Err(Failure::ILLEGAL_ARGUMENT),
    }
}

/// The length of a result, whether or not it fitted in the buffer.
fn full_length(fill: impl FnOnce(&mut i32) -> i32) -> Option<i32> {
    let mut length = 0;
    matches!(checked(|status| length = fill(status)), Ok(()) | Err(Failure::BUFFER_TOO_SMALL)).then_some(length)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GlobalizationNative_IsNormalized(form: i32, text: *const u16, length: i32) -> i32 {
    normalizer(form).and_then(|form| unorm2_isNormalized(form, text, length)).map_or(-1, i32::from)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GlobalizationNative_NormalizeString(
    form: i32,
    text: *const u16,
    length: i32,
    target: *mut u16,
    capacity: i32,
) -> i32 {
    let Ok(form) = normalizer(form) else { return 0 };
    full_length(|status| unorm2_normalize(form, text, length, target, capacity, status)).unwrap_or(0)
}

/// `UIDNAInfo`.
#[repr(C)]
#[derive(Default)]
struct Report {
    size: u16,
    flags: [u8; 2],
    errors: u32,
    reserved: [i32; 2],
}

/// The class library's flags are ICU's lowest two options. Gives 0 for a name that is not valid.
unsafe fn convert_domain_name(
    options: u32,
    allowed_errors: u32,
    convert: impl FnOnce(Handle, &mut Report, &mut i32) -> i32,
) -> i32 {
    const CHECK_JOINERS: u32 = 0x08;
    let Ok(converter) = uidna_openUTS46(options | CHECK_JOINERS) else { return 0 };
    let converter = Owned(converter, uidna_close);
    let mut report = Report { size: size_of::<Report>() as u16, ..Report::default() };
    let length = full_length(|status| convert(converter.0, &mut report, status));
    length.filter(|_| report.errors & !allowed_errors == 0).unwrap_or(0)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GlobalizationNative_ToAscii(
    flags: u32,
    name: *const u16,
    length: i32,
    target: *mut u16,
    capacity: i32,
) -> i32 {
    const NONTRANSITIONAL: u32 = 0x10;
    const HYPHENS_THIRD_AND_FOURTH: u32 = 0x20;
    convert_domain_name(flags | NONTRANSITIONAL, HYPHENS_THIRD_AND_FOURTH, |converter, report, status| {
        uidna_nameToASCII(converter, name, length, target, capacity, report, status)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GlobalizationNative_ToUnicode(
    flags: u32,
    name: *const u16,
    length: i32,
    target: *mut u16,
    capacity: i32,
) -> i32 {
    const NONTRANSITIONAL: u32 = 0x20;
    convert_domain_name(flags | NONTRANSITIONAL, 0, |converter, report, status| {
        uidna_nameToUnicode(converter, name, length, target, capacity, report, status)
    })
}
