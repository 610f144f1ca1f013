//! A culture's calendars, its date and time patterns, and the names in them.

use super::icu::{self, Failure, Handle, Owned, Result};
use super::locale::{Locale, ures_close};
use super::{Text, counted, deliver, result_code, utf16};
use alloc::vec;
use alloc::vec::Vec;
use core::ffi::{CStr, c_char};
use core::ptr::{null, null_mut};

/// `System.Globalization.CalendarId` for each of ICU's calendars. The other ids use the first one's data.
const CALENDARS: [(u16, &CStr); 9] = [
    (1, c"gregorian"),
    (3, c"japanese"),
    (4, c"roc"),
    (5, c"dangi"),
    (6, c"islamic"),
    (7, c"buddhist"),
    (8, c"hebrew"),
    (22, c"persian"),
    (23, c"islamic-umalqura"),
];

// `UDateFormatStyle`.
const NONE: i32 = -1;
const FULL: i32 = 0;
const LONG: i32 = 1;
const MEDIUM: i32 = 2;
const SHORT: i32 = 3;

// `UDateFormatSymbolType`.
const ERAS: i32 = 0;
const MONTHS: i32 = 1;
const SHORT_MONTHS: i32 = 2;
const HALVES_OF_DAY: i32 = 5;
const STANDALONE_MONTHS: i32 = 10;
const STANDALONE_SHORT_MONTHS: i32 = 11;
const STANDALONE_WEEKDAYS: i32 = 13;
const STANDALONE_SHORT_WEEKDAYS: i32 = 14;
const STANDALONE_SHORTER_WEEKDAYS: i32 = 21;

// `UCalendarDateFields`.
const ERA: i32 = 0;
const YEAR: i32 = 1;
const MONTH: i32 = 2;
const DAY_OF_MONTH: i32 = 5;
const EXTENDED_YEAR: i32 = 19;

icu! {
    #[checked] pub fn ucal_open(zone: *const u16, length: i32, locale: *const c_char, kind: i32) -> Handle;
    pub fn ucal_close(calendar: Handle);
    #[checked] pub fn ucal_get(calendar: Handle, field: i32) -> i32;
    fn ucal_set(calendar: Handle, field: i32, value: i32);
    #[checked] fn ucal_add(calendar: Handle, field: i32, amount: i32) -> ();
    fn ucal_getAttribute(calendar: Handle, attribute: i32) -> i32;
    #[checked] fn ucal_getKeywordValuesForLocale(key: *const c_char, locale: *const c_char, common: bool) -> Handle;
    #[checked] pub fn udat_open(
        time: i32, date: i32, locale: *const c_char, zone: *const u16, zone_length: i32, pattern: *const u16, length: i32
    ) -> Handle;
    pub fn udat_close(format: Handle);
    fn udat_setCalendar(format: Handle, calendar: Handle);
    fn udat_countSymbols(format: Handle, kind: i32) -> i32;
    #[text] fn udat_getSymbols(format: Handle, kind: i32, index: i32) -> u16;
    #[text] fn udat_toPattern(format: Handle, localized: bool) -> u16;
    #[checked] fn udatpg_open(locale: *const c_char) -> Handle;
    fn udatpg_close(generator: Handle);
    #[text] fn udatpg_getBestPattern(generator: Handle, skeleton: *const u16, length: i32) -> u16;
    #[checked] fn uldn_open(locale: *const c_char, dialects: i32) -> Handle;
    fn uldn_close(names: Handle);
    #[text] fn uldn_keyValueDisplayName(names: Handle, key: *const c_char, value: *const c_char) -> u16;
    #[checked] fn uloc_setKeywordValue(key: *const c_char, value: *const c_char, locale: *mut u8, capacity: i32) -> i32;
    #[checked] fn ures_getByKey(bundle: Handle, key: *const c_char, reused: Handle) -> Handle;
    fn ures_getSize(bundle: Handle) -> i32;
    #[checked] fn ures_getStringByIndex(bundle: Handle, index: i32, length: &mut i32) -> *const u16;
}

fn calendar_name(id: u16) -> &'static CStr {
    CALENDARS.iter().find(|&&(known, _)| known == id).unwrap_or(&CALENDARS[0]).1
}

unsafe fn open_calendar(locale: *const c_char) -> Result<Owned> {
    Ok(Owned(ucal_open(null(), 0, locale, 0)?, ucal_close))
}

unsafe fn open_format(locale: &Locale, time: i32, date: i32) -> Result<Owned> {
    Ok(Owned(udat_open(time, date, locale.as_ptr(), null(), 0, null(), 0)?, udat_close))
}

/// As a `DayOfWeek`.
pub unsafe fn first_day_of_week(locale: &Locale) -> Result<i32> {
    const FIRST_DAY_OF_WEEK: i32 = 1;
    Ok(ucal_getAttribute(open_calendar(locale.as_ptr())?.0, FIRST_DAY_OF_WEEK) - 1)
}

/// As a `CalendarWeekRule`.
pub unsafe fn first_week_rule(locale: &Locale) -> Result<i32> {
    const MINIMAL_DAYS_IN_FIRST_WEEK: i32 = 2;
    Ok(match ucal_getAttribute(open_calendar(locale.as_ptr())?.0, MINIMAL_DAYS_IN_FIRST_WEEK) {
        7 => 1,
        4.. => 2,
        _ => 0,
    })
}

pub unsafe fn half_of_day(locale: &Locale, index: i32) -> Result<Text> {
    udat_getSymbols(open_format(locale, MEDIUM, MEDIUM)?.0, HALVES_OF_DAY, index)
}

unsafe fn pattern(locale: &Locale, time: i32, date: i32) -> Result<Text> {
    udat_toPattern(open_format(locale, time, date)?.0, false)
}

unsafe fn best_pattern(locale: &Locale, skeleton: &str) -> Result<Text> {
    let generator = Owned(udatpg_open(locale.as_ptr())?, udatpg_close);
    udatpg_getBestPattern(generator.0, utf16(skeleton).as_ptr(), skeleton.len() as i32)
}

unsafe fn symbols(locale: &Locale, calendar: &CStr, kind: i32, first: i32) -> Result<Vec<Text>> {
    let mut with_calendar = locale.as_bytes().to_vec();
    with_calendar.resize(with_calendar.len() + "@calendar=\0".len() + calendar.count_bytes(), 0);
    let capacity = with_calendar.len() as i32;
    uloc_setKeywordValue(c"calendar".as_ptr(), calendar.as_ptr(), with_calendar.as_mut_ptr(), capacity)?;
    let format = open_format(locale, MEDIUM, MEDIUM)?;
    udat_setCalendar(format.0, open_calendar(with_calendar.as_ptr().cast())?.0);
    (first..udat_countSymbols(format.0, kind)).map(|index| udat_getSymbols(format.0, kind, index)).collect()
}

/// ICU's C functions do not give these, so they come from the locale's resources, if it has them itself.
unsafe fn narrow_eras(locale: &Locale, calendar: &CStr) -> Result<Vec<Text>> {
    let mut bundle = locale.resources()?;
    for key in [c"calendar", calendar, c"eras", c"narrow"] {
        bundle = Owned(ures_getByKey(bundle.0, key.as_ptr(), null_mut())?, ures_close);
    }
    let era = |index| {
        let mut length = 0;
        ures_getStringByIndex(bundle.0, index, &mut length).ok().map(|name| counted(name, length).to_vec())
    };
    Ok((0..ures_getSize(bundle.0)).filter_map(era).collect())
}

/// What a `CalendarDataType` value names.
unsafe fn calendar_data(name: *const u16, calendar: u16, item: i32) -> Result<Vec<Text>> {
    const NATIVE_NAME: i32 = 1;
    const MONTH_DAY: i32 = 2;
    const SHORT_DATES: i32 = 3;
    const LONG_DATES: i32 = 4;
    const YEAR_MONTHS: i32 = 5;
    const DAY_NAMES: i32 = 6;
    const ABBREVIATED_DAY_NAMES: i32 = 7;
    const MONTH_NAMES: i32 = 8;
    const ABBREVIATED_MONTH_NAMES: i32 = 9;
    const SHORTEST_DAY_NAMES: i32 = 10;
    const GENITIVE_MONTH_NAMES: i32 = 11;
    const ABBREVIATED_GENITIVE_MONTH_NAMES: i32 = 12;
    const ERA_NAMES: i32 = 13;
    const ABBREVIATED_ERA_NAMES: i32 = 14;

    let (locale, calendar) = (&Locale::named(name)?, calendar_name(calendar));
    let date = |style| pattern(locale, NONE, style);
    let names = |kind| symbols(locale, calendar, kind, 0);
    // ICU numbers the days from 1.
    let day_names = |kind| symbols(locale, calendar, kind, 1);
    match item {
        NATIVE_NAME => {
            let names = Owned(uldn_open(locale.as_ptr(), 0)?, uldn_close);
            Ok(vec![uldn_keyValueDisplayName(names.0, c"calendar".as_ptr(), calendar.as_ptr())?])
        }
        MONTH_DAY => Ok(vec![best_pattern(locale, "MMMMd")?]),
        SHORT_DATES => Ok(vec![date(SHORT)?, date(MEDIUM)?, best_pattern(locale, "yMd")?]),
        LONG_DATES => Ok(vec![date(FULL)?, date(LONG)?]),
        YEAR_MONTHS => Ok(vec![best_pattern(locale, "yMMMM")?]),
        DAY_NAMES => day_names(STANDALONE_WEEKDAYS),
        ABBREVIATED_DAY_NAMES => day_names(STANDALONE_SHORT_WEEKDAYS),
        SHORTEST_DAY_NAMES => day_names(STANDALONE_SHORTER_WEEKDAYS),
        MONTH_NAMES => names(STANDALONE_MONTHS),
        ABBREVIATED_MONTH_NAMES => names(STANDALONE_SHORT_MONTHS),
        GENITIVE_MONTH_NAMES => names(MONTHS),
        ABBREVIATED_GENITIVE_MONTH_NAMES => names(SHORT_MONTHS),
        ERA_NAMES => names(ERAS),
        ABBREVIATED_ERA_NAMES => narrow_eras(locale, calendar).or_else(|_| names(ERAS)),
        _ => Err(Failure::ILLEGAL_ARGUMENT),
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GlobalizationNative_GetCalendarInfo(
    name: *const u16,
    calendar: u16,
    item: i32,
    buffer: *mut u16,
    capacity: i32,
) -> i32 {
    result_code(deliver(calendar_data(name, calendar, item).map(|texts| texts.concat()), buffer, capacity))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GlobalizationNative_EnumCalendarInfo(
    found: extern "C" fn(*const u16, Handle),
    name: *const u16,
    calendar: u16,
    item: i32,
    context: Handle,
) -> i32 {
    let Ok(texts) = calendar_data(name, calendar, item) else { return 0 };
    for mut text in texts {
        text.push(0);
        found(text.as_ptr(), context);
    }
    1
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GlobalizationNative_GetLocaleTimeFormat(
    name: *const u16,
    short: i32,
    buffer: *mut u16,
    capacity: i32,
) -> i32 {
    let style = if short != 0 { SHORT } else { MEDIUM };
    deliver(Locale::named(name).and_then(|locale| pattern(&locale, style, NONE)), buffer, capacity).is_ok().into()
}

/// Gives how many it wrote, the preferred one first.
#[unsafe(no_mangle)]
unsafe extern "C" fn GlobalizationNative_GetCalendars(name: *const u16, ids: *mut u16, capacity: i32) -> i32 {
    let in_use = Locale::named(name)
        .and_then(|locale| ucal_getKeywordValuesForLocale(c"calendar".as_ptr(), locale.as_ptr(), true));
    let Ok(in_use) = in_use else { return 0 };
    let known = icu::strings(in_use).filter_map(|name| CALENDARS.iter().find(|known| known.1.to_bytes() == name));
    known.take(capacity as usize).enumerate().map(|(index, &(id, _))| ids.add(index).write(id)).count() as i32
}

unsafe fn japanese_calendar() -> Result<Owned> {
    open_calendar(c"ja_JP@calendar=japanese".as_ptr())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GlobalizationNative_GetLatestJapaneseEra() -> i32 {
    let era = japanese_calendar().and_then(|calendar| {
        ucal_set(calendar.0, EXTENDED_YEAR, 9999);
        ucal_get(calendar.0, ERA)
    });
    era.unwrap_or(0)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GlobalizationNative_GetJapaneseEraStartDate(
    era: i32,
    year: &mut i32,
    month: &mut i32,
    day: &mut i32,
) -> i32 {
    japanese_era_start(era).map(|start| [*year, *month, *day] = start).is_ok().into()
}

/// ICU has no function for this, so it is the first day of the era's first year that lies in the era.
unsafe fn japanese_era_start(era: i32) -> Result<[i32; 3]> {
    let calendar = japanese_calendar()?;
    for (field, value) in [(ERA, era), (YEAR, 1), (MONTH, 0), (DAY_OF_MONTH, 1)] {
        ucal_set(calendar.0, field, value);
    }
    let get = |field| ucal_get(calendar.0, field);
    for _ in 0..366 {
        if get(ERA)? == era {
            return Ok([get(EXTENDED_YEAR)?, get(MONTH)? + 1, get(DAY_OF_MONTH)?]);
        }
        ucal_add(calendar.0, DAY_OF_MONTH, 1)?;
    }
    Err(Failure::ILLEGAL_ARGUMENT)
}
