//! A culture's number symbols and layouts, and its other numeric facts (`CultureData.LocaleNumberData`).

use super::icu::{Failure, Handle, Owned, Result};
use super::locale::Locale;
use super::{Text, calendars};
use alloc::vec::Vec;
use core::ffi::c_char;
use core::ptr::{null, null_mut};

// `UNumberFormatStyle`.
const DECIMAL: i32 = 1;
const CURRENCY: i32 = 2;
const PERCENT: i32 = 3;

// `UNumberFormatAttribute`.
const MAX_FRACTION_DIGITS: i32 = 6;
const GROUPING_SIZE: i32 = 10;
const SECONDARY_GROUPING_SIZE: i32 = 15;

icu! {
    #[checked] fn unum_open(style: i32, pattern: *const u16, length: i32, locale: *const c_char, error: Handle) -> Handle;
    fn unum_close(format: Handle);
    fn unum_getAttribute(format: Handle, attribute: i32) -> i32;
    #[text] fn unum_getSymbol(format: Handle, symbol: i32) -> u16;
    #[text] fn unum_toPattern(format: Handle, localized: bool) -> u16;
    fn uloc_getLCID(locale: *const c_char) -> i32;
    #[checked] fn uloc_getCharacterOrientation(locale: *const c_char) -> i32;
    #[checked] fn ulocdata_getMeasurementSystem(locale: *const c_char) -> i32;
}

unsafe fn open(locale: &Locale, style: i32) -> Result<Owned> {
    Ok(Owned(unum_open(style, null(), 0, locale.as_ptr(), null_mut())?, unum_close))
}

/// The symbol that a `LocaleStringData` value names.
pub unsafe fn symbol(locale: &Locale, item: u32) -> Result<Text> {
    const DIGITS: u32 = 19;
    /// `UNumberFormatSymbol` for each item.
    const SYMBOLS: [(u32, i32); 13] = [
        (12, 2),   // list separator
        (14, 0),   // decimal separator
        (15, 1),   // group separator
        (20, 8),   // currency symbol
        (21, 9),   // ISO currency code
        (22, 10),  // decimal separator for money
        (23, 17),  // group separator for money
        (80, 7),   // plus
        (81, 6),   // minus
        (105, 15), // not a number
        (106, 14), // infinity
        (118, 3),  // per cent
        (119, 12), // per mille
    ];
    const ZERO: i32 = 4;
    const ONE: i32 = 18;

    let format = open(locale, DECIMAL)?;
    if item != DIGITS {
        let &(_, symbol) = SYMBOLS.iter().find(|&&(known, _)| known == item).ok_or(Failure::ILLEGAL_ARGUMENT)?;
        return unum_getSymbol(format.0, symbol);
    }
    // A digit may take two units, so each is followed by a separator.
    let mut digits = Text::new();
    for symbol in [ZERO].into_iter().chain(ONE..ONE + 9) {
        digits.extend(unum_getSymbol(format.0, symbol)?);
        digits.push(0xFFFF);
    }
    Ok(digits)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GlobalizationNative_GetLocaleInfoInt(name: *const u16, item: u32, value: &mut i32) -> i32 {
    Locale::named(name).and_then(|locale| fact(&locale, item)).map(|fact| *value = fact).is_ok().into()
}

unsafe fn fact(locale: &Locale, item: u32) -> Result<i32> {
    const LANGUAGE_ID: u32 = 1;
    const USES_US_MEASURES: u32 = 13;
    const IS_RIGHT_TO_LEFT: u32 = 112;
    const FRACTION_DIGITS: u32 = 17;
    const CURRENCY_FRACTION_DIGITS: u32 = 25;
    const NEGATIVE_NUMBER: u32 = 4112;
    const POSITIVE_CURRENCY: u32 = 27;
    const NEGATIVE_CURRENCY: u32 = 28;
    const POSITIVE_PERCENT: u32 = 117;
    const NEGATIVE_PERCENT: u32 = 116;
    const FIRST_DAY_OF_WEEK: u32 = 4108;
    const FIRST_WEEK_OF_YEAR: u32 = 4109;

    // `NumberFormatInfo` documents these layouts, and numbers them in this order.
    let layout = |style, negative, layouts: &str| {
        let layout = layout(&unum_toPattern(open(locale, style)?.0, false)?, negative);
        Ok(layouts.split('|').position(|known| known.as_bytes() == layout).map(|index| index as i32))
    };
    let currency = "($n)|-$n|$-n|$n-|(n$)|-n$|n-$|n$-|-n $|-$ n|n $-|$ n-|$ -n|n- $|($ n)|(n $)|$- n";
    let percent = "-n %|-n%|-%n|%-n|%n-|n-%|n%-|-% n|n %-|% n-|% -n|n- %";
    Ok(match item {
        LANGUAGE_ID => uloc_getLCID(locale.as_ptr()),
        USES_US_MEASURES => (ulocdata_getMeasurementSystem(locale.as_ptr())? == 1).into(),
        IS_RIGHT_TO_LEFT => (uloc_getCharacterOrientation(locale.as_ptr())? == 1).into(),
        FRACTION_DIGITS => unum_getAttribute(open(locale, DECIMAL)?.0, MAX_FRACTION_DIGITS),
        CURRENCY_FRACTION_DIGITS => unum_getAttribute(open(locale, CURRENCY)?.0, MAX_FRACTION_DIGITS),
        NEGATIVE_NUMBER => layout(DECIMAL, true, "(n)|-n|- n|n-|n -")?.unwrap_or(1),
        POSITIVE_CURRENCY => layout(CURRENCY, false, "$n|n$|$ n|n $")?.unwrap_or(0),
        NEGATIVE_CURRENCY => layout(CURRENCY, true, currency)?.unwrap_or(0),
        POSITIVE_PERCENT => layout(PERCENT, false, "n %|n%|%n|% n")?.unwrap_or(0),
        NEGATIVE_PERCENT => layout(PERCENT, true, percent)?.unwrap_or(0),
        FIRST_DAY_OF_WEEK => calendars::first_day_of_week(locale)?,
        FIRST_WEEK_OF_YEAR => calendars::first_week_rule(locale)?,
        _ => return Err(Failure::ILLEGAL_ARGUMENT),
    })
}

/// Reduces an ICU pattern such as `¤#,##0.00;(¤#,##0.00)` to the order of its parts, such as `($n)`.
fn layout(pattern: &[u16], negative: bool) -> Vec<u8> {
    let mut halves = pattern.split(|&unit| unit == u16::from(b';'));
    let half = if negative { halves.next_back() } else { halves.next() };
    let mut layout = Vec::new();
    for &unit in half.unwrap_or_default() {
        let part = match u8::try_from(unit) {
            Ok(b'#' | b'0') => b'n',
            Ok(0xA4) => b'$',
            Ok(b' ' | 0xA0) => b' ',
            Ok(part @ (b'-' | b'(' | b')' | b'%')) => part,
            _ => continue,
        };
        if !layout.contains(&part) {
            layout.push(part);
        }
    }
    if negative && !layout.contains(&b'-') && !layout.contains(&b'(') {
        layout.insert(0, b'-');
    }
    layout
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GlobalizationNative_GetLocaleInfoGroupingSizes(
    name: *const u16,
    item: u32,
    primary: &mut i32,
    secondary: &mut i32,
) -> i32 {
    const MONETARY: u32 = 24;
    let style = if item == MONETARY { CURRENCY } else { DECIMAL };
    let Ok(format) = Locale::named(name).and_then(|locale| open(&locale, style)) else { return 0 };
    *primary = unum_getAttribute(format.0, GROUPING_SIZE);
    *secondary = unum_getAttribute(format.0, SECONDARY_GROUPING_SIZE);
    1
}

#[cfg(test)]
mod tests {
    fn layouts(pattern: &str) -> [String; 2] {
        let pattern = crate::globalization::utf16(pattern);
        [false, true].map(|negative| String::from_utf8(super::layout(&pattern, negative)).unwrap())
    }

    #[test]
    fn a_pattern_is_reduced_to_the_order_of_its_parts() {
        assert_eq!(layouts("¤#,##0.00;(¤#,##0.00)"), ["$n", "($n)"]);
        assert_eq!(layouts("#,##0.00\u{a0}¤"), ["n $", "-n $"]);
        assert_eq!(layouts("\u{200f}%#,##0;\u{200f}%#,##0-"), ["%n", "%n-"]);
    }
}
