//! Locale identifiers: reading them, listing them, and finding the user's.

use super::icu::{Failure, Handle, Owned, Result, checked};
use super::{Text, deliver, terminated, widen};
use crate::platform::environment_variable;
use alloc::vec::Vec;
use core::ffi::{CStr, c_char};
use core::ptr::null;

const LONGEST_LANGUAGE: usize = 11;

icu! {
    #[text] fn uloc_getName(locale: *const c_char) -> u8;
    #[text] fn uloc_canonicalize(locale: *const c_char) -> u8;
    #[text] fn uloc_getBaseName(locale: *const c_char) -> u8;
    #[text] fn uloc_getKeywordValue(locale: *const c_char, keyword: *const c_char) -> u8;
    #[text] pub fn uloc_getLanguage(locale: *const c_char) -> u8;
    fn uloc_getDefault() -> *const c_char;
    fn uloc_countAvailable() -> i32;
    fn uloc_getAvailable(index: i32) -> *const c_char;
    fn ures_open(package: *const c_char, locale: *const c_char, status: &mut i32) -> Handle;
    pub fn ures_close(bundle: Handle);
}

/// An identifier in ICU's form, such as `de_DE@collation=phonebook`, with a terminator.
pub struct Locale(Vec<u8>);

impl Locale {
    pub fn new(mut name: Vec<u8>) -> Self {
        name.push(0);
        Self(name)
    }

    /// From the name of a culture.
    pub unsafe fn named(name: *const u16) -> Result<Self> {
        Ok(Self::new(uloc_getName(Self::as_written(name)?.as_ptr())?))
    }

    unsafe fn as_written(name: *const u16) -> Result<Self> {
        let name = terminated(name);
        // A slash is never valid, and sends some versions of ICU into an endless loop.
        if name.iter().any(|&unit| unit > 0x7F || unit == u16::from(b'/')) {
            return Err(Failure::ILLEGAL_ARGUMENT);
        }
        let locale = Self::new(name.iter().map(|&unit| unit as u8).collect());
        if uloc_getLanguage(locale.as_ptr())?.len() > LONGEST_LANGUAGE {
            Err(Failure::ILLEGAL_ARGUMENT)
        } else {
            Ok(locale)
        }
    }

    pub fn as_ptr(&self) -> *const c_char {
        self.0.as_ptr().cast()
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0[..self.0.len() - 1]
    }

    pub unsafe fn resources(&self) -> Result<Owned> {
        Ok(Owned(checked(|status| ures_open(null(), self.as_ptr(), status))?, ures_close))
    }
}

/// .NET joins the parts of a name with hyphens.
pub fn culture_name(locale: &[u8]) -> Text {
    locale.iter().map(|&byte| if byte == b'_' { b'-' } else { byte }.into()).collect()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GlobalizationNative_GetLocaleName(name: *const u16, buffer: *mut u16, capacity: i32) -> i32 {
    let canonical = Locale::as_written(name).and_then(|locale| uloc_canonicalize(locale.as_ptr()));
    deliver(canonical.map(|name| culture_name(&name)), buffer, capacity).is_ok().into()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GlobalizationNative_GetDefaultLocaleName(buffer: *mut u16, capacity: i32) -> i32 {
    deliver(default_culture_name(), buffer, capacity).is_ok().into()
}

/// Empty for the POSIX locale, which .NET takes as the invariant culture.
unsafe fn default_culture_name() -> Result<Text> {
    // These are the variables that ICU reads, so that it need not be loaded to say the same.
    let setting = [c"LC_ALL", c"LC_MESSAGES", c"LANG"].into_iter().find_map(environment_variable);
    if setting.is_none_or(|setting| is_posix(setting.to_bytes())) {
        return Ok(Text::new());
    }
    let locale = uloc_getDefault();
    if CStr::from_ptr(locale) == c"en_US_POSIX" {
        return Ok(Text::new());
    }
    let mut name = culture_name(&uloc_getBaseName(locale)?);
    let collation = uloc_getKeywordValue(locale, c"collation".as_ptr())?;
    if !collation.is_empty() {
        name.push(b'_'.into());
        name.extend(widen(&collation));
    }
    Ok(name)
}

fn is_posix(setting: &[u8]) -> bool {
    matches!(setting.split(|&byte| byte == b'.').next(), Some(b"" | b"C" | b"POSIX")) && !setting.contains(&b'@')
}

/// Whether ICU has data for exactly this locale, and would not fall back on another.
#[unsafe(no_mangle)]
unsafe extern "C" fn GlobalizationNative_IsPredefinedLocale(name: *const u16) -> i32 {
    let Ok(locale) = Locale::named(name) else { return 0 };
    let mut status = 0;
    ures_close(ures_open(null(), locale.as_ptr(), &mut status));
    (status == 0).into()
}

/// Gives the length of a list in which each name follows its own length, and writes the list if there is a buffer.
#[unsafe(no_mangle)]
unsafe extern "C" fn GlobalizationNative_GetLocales(buffer: *mut u16, capacity: i32) -> i32 {
    let mut list = Text::new();
    for index in 0..uloc_countAvailable() {
        let name = culture_name(CStr::from_ptr(uloc_getAvailable(index)).to_bytes());
        list.push(name.len() as u16);
        list.extend(name);
    }
    if !buffer.is_null() {
        if list.len() > capacity as usize {
            return -1;
        }
        buffer.copy_from_nonoverlapping(list.as_ptr(), list.len());
    }
    list.len() as i32
}
