//! Comparing text as a culture does, under `CompareOptions`.

use super::icu::{Handle, Owned, Result};
use super::locale::Locale;
use super::search::Search;
use super::{collation_rules, counted};
use crate::platform::{Mutex, fatal};
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ffi::{CStr, c_char, c_void};
use core::ptr::null_mut;
use core::sync::atomic::AtomicPtr;
use core::sync::atomic::Ordering::{AcqRel, Acquire};

pub const IGNORE_CASE: u32 = 1;
const IGNORE_NON_SPACE: u32 = 2;
pub const IGNORE_SYMBOLS: u32 = 4;
pub const IGNORE_KANA_TYPE: u32 = 8;
pub const IGNORE_WIDTH: u32 = 16;
const NUMERIC_ORDERING: u32 = 32;
/// The options above change the collator. `StringSort` is what ICU always does.
const VARIANTS: usize = 64;

// `UCollationStrength`: letters differ at the first level, accents at the second, case, kana and width at the third.
const PRIMARY: i32 = 0;
pub const SECONDARY: i32 = 1;

icu! {
    #[checked] fn ucol_open(locale: *const c_char) -> Handle;
    #[checked] fn ucol_openRules(rules: *const u16, length: i32, normalization: i32, strength: i32, error: Handle) -> Handle;
    fn ucol_close(collator: Handle);
    fn ucol_getRules(collator: Handle, length: &mut i32) -> *const u16;
    pub fn ucol_getStrength(collator: Handle) -> i32;
    #[checked] fn ucol_setAttribute(collator: Handle, attribute: i32, value: i32) -> ();
    #[checked] fn ucol_setMaxVariable(collator: Handle, group: i32) -> ();
    fn ucol_getVersion(collator: Handle, version: &mut i32);
    fn ucol_strcoll(collator: Handle, left: *const u16, left_length: i32, right: *const u16, right_length: i32) -> i32;
    fn ucol_getSortKey(collator: Handle, text: *const u16, length: i32, key: *mut u8, capacity: i32) -> i32;
}

/// One for each culture. It opens a collator for a set of options when that is first used.
pub struct SortHandle {
    locale: Locale,
    /// ICU lets threads share a collator that none of them changes.
    collators: [AtomicPtr<c_void>; VARIANTS],
    /// Each with its collator. A thread takes one out while it uses it.
    pub idle_searches: Mutex<Vec<(usize, Search)>>,
}

impl SortHandle {
    pub unsafe fn collator(&self, options: u32) -> Handle {
        let slot = &self.collators[options as usize % VARIANTS];
        let known = slot.load(Acquire);
        if !known.is_null() {
            return known;
        }
        // The entry points have no way to report this, and any answer would be a wrong one.
        let opened = self.open(options).unwrap_or_else(|_| fatal(format_args!("ICU cannot open a collator")));
        slot.compare_exchange(null_mut(), opened, AcqRel, Acquire)
            .inspect_err(|_| ucol_close(opened))
            .err()
            .unwrap_or(opened)
    }

    unsafe fn open(&self, options: u32) -> Result<Handle> {
        const DEFAULT: i32 = -1;
        // Attributes with their values.
        const SKIP_VARIABLE: (i32, i32) = (1, 20);
        const CASE_LEVEL_ON: (i32, i32) = (3, 17);
        const NUMERIC_ON: (i32, i32) = (7, 17);
        const STRENGTH: i32 = 5;
        const UP_TO_CURRENCY: i32 = 0x1003;

        let has = |option| options & option != 0;
        let mut collator = ucol_open(self.locale.as_ptr())?;
        if options == 0 {
            return Ok(collator);
        }
        let strength = if has(IGNORE_NON_SPACE) {
            PRIMARY
        } else if has(IGNORE_CASE) {
            SECONDARY
        } else {
            ucol_getStrength(collator)
        };
        let extra_rules = collation_rules::for_kana_and_width(options, strength)?;
        if !extra_rules.is_empty() {
            let plain = Owned(collator, ucol_close);
            let mut length = 0;
            let rules = [counted(ucol_getRules(plain.0, &mut length), length), &extra_rules].concat();
            collator = ucol_openRules(rules.as_ptr(), rules.len() as i32, DEFAULT, strength, null_mut())?;
        }
        let set = |wanted: bool, (attribute, value)| {
            if wanted { ucol_setAttribute(collator, attribute, value) } else { Ok(()) }
        };
        set(true, (STRENGTH, strength))?;
        set(strength <= SECONDARY && !has(IGNORE_CASE), CASE_LEVEL_ON)?;
        set(has(NUMERIC_ORDERING), NUMERIC_ON)?;
        set(has(IGNORE_SYMBOLS), SKIP_VARIABLE)?;
        if has(IGNORE_SYMBOLS) {
            ucol_setMaxVariable(collator, UP_TO_CURRENCY)?;
        }
        Ok(collator)
    }
}

pub unsafe fn compare(collator: Handle, left: &[u16], right: &[u16]) -> i32 {
    ucol_strcoll(collator, left.as_ptr(), left.len() as i32, right.as_ptr(), right.len() as i32)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GlobalizationNative_GetSortHandle(locale: *const c_char, handle: *mut *mut SortHandle) -> i32 {
    handle.write(Box::into_raw(Box::new(SortHandle {
        locale: Locale::new(CStr::from_ptr(locale).to_bytes().to_vec()),
        collators: [const { AtomicPtr::new(null_mut()) }; _],
        idle_searches: Mutex::new(Vec::new()),
    })));
    0
}

/// The class library closes only a handle that it failed to store, so nothing has been opened.
#[unsafe(no_mangle)]
unsafe extern "C" fn GlobalizationNative_CloseSortHandle(handle: *mut SortHandle) {
    drop(Box::from_raw(handle));
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GlobalizationNative_GetSortVersion(handle: &SortHandle) -> i32 {
    let mut version = 0;
    ucol_getVersion(handle.collator(0), &mut version);
    version
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GlobalizationNative_CompareString(
    handle: &SortHandle,
    left: *const u16,
    left_length: i32,
    right: *const u16,
    right_length: i32,
    options: u32,
) -> i32 {
    compare(handle.collator(options), counted(left, left_length), counted(right, right_length))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GlobalizationNative_GetSortKey(
    handle: &SortHandle,
    text: *const u16,
    length: i32,
    key: *mut u8,
    capacity: i32,
    options: u32,
) -> i32 {
    ucol_getSortKey(handle.collator(options), text, length, key, capacity)
}
