//! Tailoring for `IgnoreKanaType` and `IgnoreWidth`.
//!
//! ICU tells case, kana and width apart at one level, so it can only ignore all three or none. .NET has an option for
//! each. Rules make the pairs equal where that level is on, or different where it is off.

use super::Text;
use super::collation::{IGNORE_CASE, IGNORE_KANA_TYPE, IGNORE_SYMBOLS, IGNORE_WIDTH, SECONDARY};
use super::icu::{Handle, Result};
use super::normalization::{COMPATIBILITY_COMPOSED, normalizer};

const HIRAGANA_TO_KATAKANA: u16 = 0x60;

icu! {
    #[text] fn unorm2_getRawDecomposition(form: Handle, letter: u32) -> u16;
}

/// Empty when the strength alone gives what the options ask for.
pub unsafe fn for_kana_and_width(options: u32, strength: i32) -> Result<Text> {
    let has = |option| options & option != 0;
    let told_apart = strength > SECONDARY;
    let relation = if told_apart { b'=' } else { b'<' };
    let decomposition = |letter: u16| unorm2_getRawDecomposition(normalizer(COMPATIBILITY_COMPOSED)?, letter.into());
    let mut rules = Text::new();

    if has(IGNORE_KANA_TYPE) == told_apart {
        for hiragana in (0x3041..=0x3096).chain([0x309D, 0x309E]) {
            // A voiced kana is ordered by its parts, and a rule of its own would contradict theirs.
            if told_apart || decomposition(hiragana)?.is_empty() {
                add(&mut rules, hiragana, relation, hiragana + HIRAGANA_TO_KATAKANA);
            }
        }
    }
    if has(IGNORE_WIDTH) == told_apart {
        // All but the backslash and the sound marks.
        let variants =
            [0xFF01..=0xFF3B, 0xFF3D..=0xFF5E, 0xFFE0..=0xFFE6, 0xFF61..=0xFF6F, 0xFF71..=0xFF9D, 0xFFA0..=0xFFDC];
        for variant in variants.into_iter().flatten() {
            let [usual] = decomposition(variant)?[..] else { continue };
            let is_symbol = is_syntax(usual) || matches!(variant, 0xFF61..=0xFF65 | 0xFFE0..=0xFFE6);
            // Moving a symbol among the letters would keep it from being ignored.
            if told_apart || !(is_symbol && has(IGNORE_SYMBOLS)) {
                add(&mut rules, usual, relation, variant);
            }
        }
        if !told_apart && has(IGNORE_CASE) {
            // The rules above have also parted the two cases of the wide letters.
            (0xFF21..=0xFF3A).for_each(|capital| add(&mut rules, capital + 0x20, b'=', capital));
        }
    }
    if !rules.is_empty() {
        // ICU does not apply the last rule, so that is one without effect.
        add(&mut rules, b'a'.into(), b'=', b'a'.into());
    }
    Ok(rules)
}

fn add(rules: &mut Text, anchor: u16, relation: u8, moved: u16) {
    rules.push(b'&'.into());
    if is_syntax(anchor) {
        rules.push(b'\\'.into());
    }
    rules.extend([anchor, relation.into(), moved]);
}

fn is_syntax(unit: u16) -> bool {
    u8::try_from(unit).is_ok_and(|byte| byte.is_ascii_punctuation())
}
