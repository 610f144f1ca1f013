//! The strings that describe a culture (`CultureData.LocaleStringData`).

use super::icu::{self, Failure, Result};
use super::locale::{Locale, culture_name, uloc_getLanguage};
use super::{Text, calendars, counted, deliver, numbers, widen};
use core::ffi::{CStr, c_char};

const ENGLISH: *const c_char = c"en".as_ptr();
/// The warning that ICU had no data in the language that was asked for.
const USING_DEFAULT: i32 = -127;
const CURRENCY_LONG_NAME: i32 = 1;

type Display = unsafe fn(*const c_char, *const c_char, *mut u16, i32, &mut i32) -> i32;

icu! {
    fn uloc_getDisplayName(locale: *const c_char, language: *const c_char, text: *mut u16, size: i32, status: &mut i32) -> i32;
    fn uloc_getDisplayLanguage(locale: *const c_char, language: *const c_char, text: *mut u16, size: i32, status: &mut i32) -> i32;
    fn uloc_getDisplayCountry(locale: *const c_char, language: *const c_char, text: *mut u16, size: i32, status: &mut i32) -> i32;
    #[text] fn uloc_getParent(locale: *const c_char) -> u8;
    #[text] fn uloc_getCountry(locale: *const c_char) -> u8;
    fn uloc_getISO3Language(locale: *const c_char) -> *const c_char;
    fn uloc_getISO3Country(locale: *const c_char) -> *const c_char;
    #[text] fn ucurr_forLocale(locale: *const c_char) -> u16;
    #[checked] fn ucurr_getName(code: *const u16, language: *const c_char, style: i32, choice: &mut u8, length: &mut i32) -> *const u16;
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GlobalizationNative_GetLocaleInfoString(
    name: *const u16,
    item: u32,
    buffer: *mut u16,
    capacity: i32,
    reader: *const u16,
) -> i32 {
    deliver(Locale::named(name).and_then(|locale| describe(&locale, item, reader)), buffer, capacity).is_ok().into()
}

unsafe fn describe(locale: &Locale, item: u32, reader: *const u16) -> Result<Text> {
    const LOCALIZED_NAME: u32 = 2;
    const ENGLISH_NAME: u32 = 114;
    const NATIVE_NAME: u32 = 115;
    const LOCALIZED_LANGUAGE: u32 = 111;
    const ENGLISH_LANGUAGE: u32 = 4097;
    const NATIVE_LANGUAGE: u32 = 4;
    const ENGLISH_COUNTRY: u32 = 4098;
    const NATIVE_COUNTRY: u32 = 8;
    const ENGLISH_CURRENCY: u32 = 4103;
    const NATIVE_CURRENCY: u32 = 4104;
    const AM: u32 = 40;
    const PM: u32 = 41;
    const LANGUAGE_CODE: u32 = 89;
    const THREE_LETTER_LANGUAGE_CODE: u32 = 103;
    const COUNTRY_CODE: u32 = 90;
    const THREE_LETTER_COUNTRY_CODE: u32 = 104;
    const PARENT: u32 = 109;

    let id = locale.as_ptr();
    match item {
        LOCALIZED_NAME => display(uloc_getDisplayName, id, Locale::named(reader)?.as_ptr()),
        ENGLISH_NAME => display(uloc_getDisplayName, id, ENGLISH),
        NATIVE_NAME => display(uloc_getDisplayName, id, id),
        LOCALIZED_LANGUAGE => display(uloc_getDisplayLanguage, id, Locale::named(reader)?.as_ptr()),
        ENGLISH_LANGUAGE => display(uloc_getDisplayLanguage, id, ENGLISH),
        NATIVE_LANGUAGE => display(uloc_getDisplayLanguage, id, id),
        ENGLISH_COUNTRY => display(uloc_getDisplayCountry, id, ENGLISH),
        NATIVE_COUNTRY => display(uloc_getDisplayCountry, id, id),
        ENGLISH_CURRENCY => currency_name(id, c"en_US".as_ptr()),
        NATIVE_CURRENCY => currency_name(id, id),
        AM | PM => calendars::half_of_day(locale, (item == PM).into()),
        LANGUAGE_CODE => Ok(widen(&uloc_getLanguage(id)?)),
        THREE_LETTER_LANGUAGE_CODE => Ok(widen(CStr::from_ptr(uloc_getISO3Language(id)).to_bytes())),
        COUNTRY_CODE => Ok(widen(&uloc_getCountry(id)?)),
        THREE_LETTER_COUNTRY_CODE => Ok(widen(CStr::from_ptr(uloc_getISO3Country(id)).to_bytes())),
        PARENT => Ok(culture_name(&uloc_getParent(id)?)),
        _ => numbers::symbol(locale, item),
    }
}

/// In English when ICU does not have the language.
unsafe fn display(function: Display, locale: *const c_char, language: *const c_char) -> Result<Text> {
    let mut warning = 0;
    let text = icu::text(&mut |buffer, capacity, status| {
        let length = function(locale, language, buffer, capacity, status);
        warning = *status;
        length
    });
    if warning == USING_DEFAULT && CStr::from_ptr(language) != c"en" {
        display(function, locale, ENGLISH)
    } else {
        text
    }
}

unsafe fn currency_name(locale: *const c_char, language: *const c_char) -> Result<Text> {
    let mut code = ucurr_forLocale(locale)?;
    if code.is_empty() {
        return Err(Failure::ILLEGAL_ARGUMENT);
    }
    code.push(0);
    let mut length = 0;
    let name = ucurr_getName(code.as_ptr(), language, CURRENCY_LONG_NAME, &mut 0, &mut length)?;
    Ok(counted(name, length).to_vec())
}
