//! Changing case one code point at a time, so that the length never changes.

const DOTTED_CAPITAL_I: u32 = 0x130;
const DOTLESS_I: u32 = 0x131;
const LONG_S: u32 = 0x17F;

icu! {
    fn u_toupper(letter: u32) -> u32;
    fn u_tolower(letter: u32) -> u32;
}

unsafe fn simple(letter: u32, upper: bool) -> u32 {
    match (u8::try_from(letter), upper) {
        (Ok(ascii @ ..0x80), true) => ascii.to_ascii_uppercase().into(),
        (Ok(ascii @ ..0x80), false) => ascii.to_ascii_lowercase().into(),
        (_, true) => u_toupper(letter),
        (_, false) => u_tolower(letter),
    }
}

/// Never turns another letter into an ASCII one by way of I.
unsafe fn invariant(letter: u32, upper: bool) -> u32 {
    if matches!(letter, DOTTED_CAPITAL_I | DOTLESS_I) { letter } else { simple(letter, upper) }
}

unsafe fn turkish(letter: u32, upper: bool) -> u32 {
    match (u8::try_from(letter), upper) {
        (Ok(b'i'), true) => DOTTED_CAPITAL_I,
        (Ok(b'I'), false) => DOTLESS_I,
        _ => simple(letter, upper),
    }
}

/// `source` and `target` may be the same.
unsafe fn change(source: *const u16, length: i32, target: *mut u16, upper: i32, rule: unsafe fn(u32, bool) -> u32) {
    let mut written = 0;
    for letter in char::decode_utf16((0..length as usize).map(|index| source.add(index).read())) {
        let mut units = [0; 2];
        let units = match letter {
            Ok(letter) => char::from_u32(rule(letter.into(), upper != 0)).unwrap_or(letter).encode_utf16(&mut units),
            Err(error) => &mut [error.unpaired_surrogate()][..],
        };
        for &unit in units.iter().take(length as usize - written) {
            target.add(written).write(unit);
            written += 1;
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GlobalizationNative_ChangeCase(
    source: *const u16,
    length: i32,
    target: *mut u16,
    _: i32,
    upper: i32,
) {
    change(source, length, target, upper, simple);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GlobalizationNative_ChangeCaseInvariant(
    source: *const u16,
    length: i32,
    target: *mut u16,
    _: i32,
    upper: i32,
) {
    change(source, length, target, upper, invariant);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GlobalizationNative_ChangeCaseTurkish(
    source: *const u16,
    length: i32,
    target: *mut u16,
    _: i32,
    upper: i32,
) {
    change(source, length, target, upper, turkish);
}

/// The upper case of 256 code points, for `OrdinalIgnoreCase`.
#[unsafe(no_mangle)]
unsafe extern "C" fn GlobalizationNative_InitOrdinalCasingPage(page: u32, target: *mut u16) {
    for (index, letter) in (page * 256..).take(256).enumerate() {
        target.add(index).write(if letter == LONG_S { letter } else { invariant(letter, true) } as u16);
    }
}
