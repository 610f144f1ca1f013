//! The names of time zones. Their rules come from the tz database, which the class library reads itself.

use super::calendars::{ucal_close, ucal_get, ucal_open, udat_close, udat_open};
use super::icu::{self, Failure, Handle, Owned, Result};
use super::locale::Locale;
use super::{Text, deliver, result_code, terminated, utf16, widen};
use core::ffi::c_char;
use core::ptr::{null, null_mut};

// `UCalendarDisplayNameType`.
const STANDARD: i32 = 0;
const DAYLIGHT: i32 = 2;

// Date patterns that print the zone.
const GENERIC: &str = "vvvv";
const LOCATION: &str = "VVVV";
const CITY: &str = "VVV";

icu! {
    fn ucal_getNow() -> f64;
    #[text] fn ucal_getTimeZoneDisplayName(calendar: Handle, kind: i32, locale: *const c_char) -> u16;
    #[checked] fn ucal_openTimeZoneIDEnumeration(kind: i32, region: *const c_char, offset: &i32) -> Handle;
    #[text] fn ucal_getTimeZoneIDForWindowsID(id: *const u16, length: i32, region: *const c_char) -> u16;
    #[text] fn ucal_getWindowsTimeZoneID(id: *const u16, length: i32) -> u16;
    fn udat_format(format: Handle, time: f64, text: *mut u16, size: i32, field: Handle, status: &mut i32) -> i32;
}

#[derive(Clone, Copy)]
struct Zone<'a> {
    id: &'a [u16],
    language: &'a Locale,
}

impl Zone<'_> {
    unsafe fn calendar(self) -> Result<Owned> {
        Ok(Owned(ucal_open(self.id.as_ptr(), self.id.len() as i32, self.language.as_ptr(), 0)?, ucal_close))
    }

    unsafe fn name(self, kind: i32) -> Result<Text> {
        ucal_getTimeZoneDisplayName(self.calendar()?.0, kind, self.language.as_ptr())
    }

    unsafe fn print(self, pattern: &str) -> Result<Text> {
        const BY_PATTERN: i32 = -2;
        let (id, id_length, pattern) = (self.id.as_ptr(), self.id.len() as i32, utf16(pattern));
        let format = udat_open(
            BY_PATTERN,
            BY_PATTERN,
            self.language.as_ptr(),
            id,
            id_length,
            pattern.as_ptr(),
            pattern.len() as i32,
        )?;
        let (format, now) = (Owned(format, udat_close), ucal_getNow());
        icu::text(&mut |buffer, capacity, status| udat_format(format.0, now, buffer, capacity, null_mut(), status))
    }

    /// ICU calls a zone without daylight saving by its standard name, as in "Mountain Standard Time" for Phoenix.
    /// .NET takes the shorter name of a zone that shares its standard time, as in "Mountain Time".
    unsafe fn generic_name(self) -> Result<Text> {
        const ZONE_OFFSET: i32 = 15;
        const CANONICAL_LOCATIONS: i32 = 2;
        let name = self.print(GENERIC)?;
        if name != self.name(STANDARD)? {
            return Ok(name);
        }
        let offset = ucal_get(self.calendar()?.0, ZONE_OFFSET)?;
        for id in icu::strings(ucal_openTimeZoneIDEnumeration(CANONICAL_LOCATIONS, null(), &offset)?) {
            let other = Zone { id: &widen(&id), ..self };
            if other.name(STANDARD)? == name {
                let shared = other.print(GENERIC)?;
                if shared.len() < name.len() && shared != other.print(LOCATION)? {
                    return Ok(shared);
                }
            }
        }
        Ok(name)
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GlobalizationNative_GetTimeZoneDisplayName(
    culture: *const u16,
    id: *const u16,
    kind: i32,
    buffer: *mut u16,
    capacity: i32,
) -> i32 {
    let name = Locale::named(culture).and_then(|language| {
        let zone = Zone { id: terminated(id), language: &language };
        // `Interop.Globalization.TimeZoneDisplayNameType`.
        match kind {
            0 => zone.generic_name(),
            1 => zone.name(STANDARD),
            2 => zone.name(DAYLIGHT),
            3 => zone.print(LOCATION),
            4 => zone.print(CITY),
            _ => Err(Failure::ILLEGAL_ARGUMENT),
        }
    });
    result_code(deliver(name, buffer, capacity))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GlobalizationNative_WindowsIdToIanaId(
    id: *const u16,
    region: *const c_char,
    buffer: *mut u16,
    capacity: i32,
) -> i32 {
    deliver(ucal_getTimeZoneIDForWindowsID(id, -1, region), buffer, capacity).unwrap_or(0)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GlobalizationNative_IanaIdToWindowsId(id: *const u16, buffer: *mut u16, capacity: i32) -> i32 {
    deliver(ucal_getWindowsTimeZoneID(id, -1), buffer, capacity).unwrap_or(0)
}
