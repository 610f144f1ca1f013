//! Finding text in text as a culture does: `IndexOf`, `LastIndexOf`, `StartsWith` and `EndsWith`.

use super::collation::{IGNORE_CASE, SECONDARY, SortHandle, compare, ucol_getStrength};
use super::icu::{Handle, Owned, Result};
use super::{counted, utf16};
use crate::platform::Mutex;
use core::ops::Range;
use core::ptr::{null, null_mut};

/// The grapheme clusters of Unicode's annex 29, in ICU's rule language. A match cannot end inside one. The rule that
/// joins CR and LF is left out, since .NET finds "\n" in "\r\n".
const CLUSTER_RULES: &str = r"
    !!quoted_literals_only; !!chain; !!lookAheadHardBreak;
    $Base = [^\p{gcb=Control}\p{gcb=CR}\p{gcb=LF}];
    $Flag = [\p{gcb=Regional_Indicator}];
    $Indic = [\p{sc=Beng}\p{sc=Deva}\p{sc=Gujr}\p{sc=Mlym}\p{sc=Orya}\p{sc=Telu}];
    $Consonant = [$Indic & \p{Indic_Syllabic_Category=Consonant}];
    $Mark = [[\p{gcb=Extend} - \p{ccc=0}] \p{gcb=ZWJ}];
    [\p{gcb=L}] [\p{gcb=L}\p{gcb=V}\p{gcb=LV}\p{gcb=LVT}];
    [\p{gcb=LV}\p{gcb=V}] [\p{gcb=V}\p{gcb=T}];
    [\p{gcb=LVT}\p{gcb=T}] [\p{gcb=T}];
    $Base [\p{gcb=Extend}\p{gcb=ZWJ}\p{gcb=SpacingMark}];
    [\p{gcb=Prepend}] $Base;
    $Consonant $Mark* [$Indic & \p{Indic_Syllabic_Category=Virama}] $Mark* $Consonant;
    [\p{ExtPict}] [\p{gcb=Extend}]* [\p{gcb=ZWJ}] [\p{ExtPict}];
    ^[\p{gcb=Prepend}]* $Flag $Flag / $Flag;
    ^[\p{gcb=Prepend}]* $Flag $Flag;
    .;";

// The parts of a collation element.
const LETTER_WEIGHT: u32 = 0xFFFF_0000;
const ACCENT_WEIGHT: u32 = 0x0000_FF00;
const NO_MORE_ELEMENTS: u32 = u32::MAX;

icu! {
    #[checked] fn ubrk_openRules(rules: *const u16, length: i32, text: *const u16, text_length: i32, error: Handle) -> Handle;
    #[text] fn ubrk_getBinaryRules(clusters: Handle) -> u8;
    #[checked] fn ubrk_openBinaryRules(rules: *const u8, length: i32, text: *const u16, text_length: i32) -> Handle;
    fn ubrk_close(clusters: Handle);
    #[checked] fn usearch_openFromCollator(
        pattern: *const u16, length: i32, text: *const u16, text_length: i32, collator: Handle, clusters: Handle
    ) -> Handle;
    fn usearch_close(search: Handle);
    #[checked] fn usearch_setText(search: Handle, text: *const u16, length: i32) -> ();
    #[checked] fn usearch_setPattern(search: Handle, pattern: *const u16, length: i32) -> ();
    #[checked] fn usearch_first(search: Handle) -> i32;
    #[checked] fn usearch_last(search: Handle) -> i32;
    fn usearch_getMatchedLength(search: Handle) -> i32;
    #[checked] fn ucol_openElements(collator: Handle, text: *const u16, length: i32) -> Handle;
    fn ucol_closeElements(elements: Handle);
    #[checked] fn ucol_next(elements: Handle) -> u32;
    #[checked] fn ucol_previous(elements: Handle) -> u32;
    fn ucol_getOffset(elements: Handle) -> i32;
}

/// The rules take milliseconds to compile, so that is done once.
unsafe fn open_clusters() -> Result<Owned> {
    static COMPILED: Mutex<&[u8]> = Mutex::new(&[]);
    let mut compiled = COMPILED.lock();
    if compiled.is_empty() {
        let rules = utf16(CLUSTER_RULES);
        let first = Owned(ubrk_openRules(rules.as_ptr(), rules.len() as i32, null(), 0, null_mut())?, ubrk_close);
        *compiled = ubrk_getBinaryRules(first.0)?.leak();
    }
    Ok(Owned(ubrk_openBinaryRules(compiled.as_ptr(), compiled.len() as i32, null(), 0)?, ubrk_close))
}

/// Slow to open, so it is kept and given new text.
pub struct Search {
    search: Owned,
    _clusters: Owned,
}

#[derive(Clone, Copy, PartialEq)]
enum End {
    First,
    Last,
}

#[derive(Clone, Copy)]
struct Query<'a> {
    handle: &'a SortHandle,
    collator: Handle,
    options: u32,
    pattern: &'a [u16],
    text: &'a [u16],
    from: End,
}

impl Query<'_> {
    unsafe fn take_search(self) -> Result<Search> {
        let (pattern, pattern_length) = (self.pattern.as_ptr(), self.pattern.len() as i32);
        let (text, text_length) = (self.text.as_ptr(), self.text.len() as i32);
        let mut idle = self.handle.idle_searches.lock();
        let index = idle.iter().position(|&(collator, _)| collator == self.collator as usize);
        let reused = index.map(|index| idle.swap_remove(index).1);
        drop(idle);
        if let Some(reused) = reused {
            usearch_setText(reused.search.0, text, text_length)?;
            usearch_setPattern(reused.search.0, pattern, pattern_length)?;
            return Ok(reused);
        }
        let clusters = open_clusters()?;
        let search = usearch_openFromCollator(pattern, pattern_length, text, text_length, self.collator, clusters.0)?;
        Ok(Search { search: Owned(search, usearch_close), _clusters: clusters })
    }

    unsafe fn find(self) -> Option<Range<usize>> {
        let taken = self.take_search().ok()?;
        let start = if self.from == End::First { usearch_first(taken.search.0) } else { usearch_last(taken.search.0) };
        let length = usearch_getMatchedLength(taken.search.0);
        self.handle.idle_searches.lock().push((self.collator as usize, taken));
        let start = usize::try_from(start.ok()?).ok()?;
        Some(start..start + length as usize)
    }

    unsafe fn index(self) -> Option<Range<usize>> {
        let end = self.text.len();
        // ICU cannot search empty text, in which a pattern without weight is still found.
        if end == 0 {
            return (compare(self.collator, self.pattern, self.text) == 0).then_some(0..0);
        }
        // Backwards, it finds such a pattern before the last character, where .NET wants it after.
        let found = self.find()?;
        Some(if self.from == End::Last && found.is_empty() && found.start + 2 >= end { end..end } else { found })
    }

    /// The length of the match at the start or end of the text.
    unsafe fn affix(self) -> Option<usize> {
        if self.options <= IGNORE_CASE {
            return self.affix_by_elements();
        }
        let found = self.find()?;
        let (skipped, length) = match self.from {
            End::First => (&self.text[..found.start], found.end),
            End::Last => (&self.text[found.end..], self.text.len() - found.start),
        };
        Elements::open(self.collator, skipped, End::First)?.all(|element| element == 0).then_some(length)
    }

    /// Much faster than a search, but right only when no option but case changes the elements' meaning.
    unsafe fn affix_by_elements(self) -> Option<usize> {
        let compared = if ucol_getStrength(self.collator) == SECONDARY { LETTER_WEIGHT | ACCENT_WEIGHT } else { !0 };
        let mut text = Elements::open(self.collator, self.text, self.from)?;
        for wanted in Elements::open(self.collator, self.pattern, self.from)?.filter(|&element| element != 0) {
            text.find(|&element| element != 0).filter(|found| (found ^ wanted) & compared == 0)?;
        }
        let offset = ucol_getOffset(text.elements.0) as usize;
        if self.from == End::Last {
            return Some(self.text.len() - offset);
        }
        // "o" is not a prefix of "o" with an accent.
        let is_accent = |element| element & LETTER_WEIGHT == 0 && element & ACCENT_WEIGHT != 0;
        (!text.next().is_some_and(is_accent)).then_some(offset)
    }
}

/// The collation elements of a text. One that is 0 has no weight.
struct Elements {
    elements: Owned,
    from: End,
}

impl Elements {
    unsafe fn open(collator: Handle, text: &[u16], from: End) -> Option<Self> {
        let elements = ucol_openElements(collator, text.as_ptr(), text.len() as i32).ok()?;
        Some(Self { elements: Owned(elements, ucol_closeElements), from })
    }
}

impl Iterator for Elements {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        let step = if self.from == End::First { ucol_next } else { ucol_previous };
        // SAFETY: the iterator is open, and is dropped before its text.
        unsafe { step(self.elements.0) }.ok().filter(|&element| element != NO_MORE_ELEMENTS)
    }
}

/// `$answer` turns the query into the result and the matched length, which is stored if the caller wants it.
macro_rules! entry_point {
    ($name:ident, $from:expr, $not_found:literal, $answer:expr) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(
            handle: &SortHandle,
            pattern: *const u16,
            pattern_length: i32,
            text: *const u16,
            text_length: i32,
            options: u32,
            matched_length: *mut i32,
        ) -> i32 {
            let (pattern, text) = (counted(pattern, pattern_length), counted(text, text_length));
            let query = Query { handle, collator: handle.collator(options), options, pattern, text, from: $from };
            let Some((result, length)) = $answer(query) else { return $not_found };
            if !matched_length.is_null() {
                matched_length.write(length as i32);
            }
            result
        }
    };
}

unsafe fn index_and_length(query: Query<'_>) -> Option<(i32, usize)> {
    query.index().map(|found| (found.start as i32, found.len()))
}

unsafe fn true_and_length(query: Query<'_>) -> Option<(i32, usize)> {
    query.affix().map(|length| (1, length))
}

entry_point!(GlobalizationNative_IndexOf, End::First, -1, index_and_length);
entry_point!(GlobalizationNative_LastIndexOf, End::Last, -1, index_and_length);
entry_point!(GlobalizationNative_StartsWith, End::First, 0, true_and_length);
entry_point!(GlobalizationNative_EndsWith, End::Last, 0, true_and_length);
