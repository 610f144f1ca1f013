//! Users' text as C++ identifiers, literals and comments.

use rustc_hash::FxHashSet;
use std::fmt::Write;

/// C++'s keywords, and the names that function bodies use for other things.
const RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await \
    co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype default delete \
    do double dynamic_cast else enum explicit export extern false float for friend goto if import inline int long \
    module mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register \
    reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template this \
    thread_local throw true try typedef typeid typename typeof union unsigned using virtual void volatile while xor \
    xor_eq Addr Object Thread kiln linux main t unix";

/// The ASCII letters and digits of `text`, with one underscore for each run of anything else.
pub fn words(text: &str) -> String {
    let text = text.replace("k__BackingField", "");
    text.split(|letter: char| !letter.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("_")
}

/// Hands out identifiers that differ from each other and from what C++ and the header reserve.
#[derive(Default)]
pub struct Scope(FxHashSet<String>);

impl Scope {
    pub fn declare(&mut self, wanted: &str) -> String {
        let mut stem = words(wanted);
        if wanted.starts_with('_') && stem.starts_with(|first: char| first.is_ascii_lowercase()) {
            stem.insert(0, '_');
        } else if !stem.starts_with(|first: char| first.is_ascii_alphabetic()) {
            stem.insert(0, 'n');
        }
        if is_reserved(&stem) {
            stem.push('_');
        }
        let mut name = stem.clone();
        // Starting from the size skips the numbers that are probably taken, so many equal names stay cheap.
        for number in (2..10).chain(self.0.len()..) {
            if self.0.insert(name.clone()) {
                break;
            }
            name = format!("{}_{number}", stem.trim_end_matches('_'));
        }
        name
    }
}

fn is_reserved(name: &str) -> bool {
    static WORDS: std::sync::LazyLock<FxHashSet<&str>> = std::sync::LazyLock::new(|| RESERVED.split(' ').collect());
    let may_be_macro = name.len() > 3 && !name.contains(|letter: char| letter.is_ascii_lowercase());
    let may_be_vector = name.starts_with(['i', 'u', 'f'])
        && name[1..].split_once('x').is_some_and(|(bits, _)| bits.parse::<u8>().is_ok());
    may_be_macro || may_be_vector || name.ends_with("_t") || name.starts_with("kiln_") || WORDS.contains(name)
}

/// The text of a line comment, which no character can end early or continue.
pub fn comment(text: impl std::fmt::Display) -> String {
    let is_harmless =
        |letter: char| letter == ' ' || letter.is_alphanumeric() || letter.is_ascii_graphic() && letter != '\\';
    text.to_string().chars().map(|letter| if is_harmless(letter) { letter } else { '\u{FFFD}' }).collect()
}

pub fn bytes_literal(bytes: &[u8]) -> String {
    let mut literal = String::from('"');
    for &byte in bytes {
        _ = if is_plain(byte.into()) { literal.write_char(byte.into()) } else { write!(literal, "\\{byte:03o}") };
    }
    literal + "\""
}

/// For `#line` and symbols, where C++ allows no numeric escapes.
pub fn name_literal(name: &str) -> String {
    let mut literal = String::from('"');
    for letter in name.replace('\0', "\u{FFFD}").chars() {
        _ = match letter {
            '"' | '\\' | '?' => write!(literal, "\\{letter}"),
            ' '..='~' => literal.write_char(letter),
            _ => write!(literal, "\\U{:08x}", u32::from(letter)),
        };
    }
    literal + "\""
}

pub fn utf16_literal(units: &[u16]) -> String {
    let mut literal = String::from("u\"");
    for &unit in units {
        _ = match unit {
            _ if is_plain(unit) => literal.write_char((unit as u8).into()),
            0..=0o777 => write!(literal, "\\{unit:03o}"),
            // A hexadecimal escape would swallow the digits after it, so the literal is closed and reopened.
            _ => write!(literal, "\\x{unit:04x}\"\""),
        };
    }
    literal + "\""
}

fn is_plain(unit: u16) -> bool {
    u8::try_from(unit).is_ok_and(|byte| matches!(byte, b' '..=b'~') && !b"\"\\?".contains(&byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_avoid_keywords_macros_and_each_other() {
        let mut scope = Scope::default();
        let wanted = [
            "int",
            "<Name>k__BackingField",
            "Name",
            "_size",
            "__linux__",
            "INT32_MAX",
            "größe",
            "",
            "1st",
            "u8x16",
            "t",
        ];
        let declared = wanted.map(|name| scope.declare(name));
        assert_eq!(
            declared,
            ["int_", "Name", "Name_2", "_size", "_linux", "INT32_MAX_", "gr_e", "n", "n1st", "u8x16_", "t_"]
        );
    }

    #[test]
    fn literals_and_comments_keep_text_as_text() {
        assert_eq!(name_literal("a\"\\\n??/é"), r#""a\"\\\U0000000a\?\?/\U000000e9""#);
        assert_eq!(bytes_literal("a\"\\\n??/é".as_bytes()), r#""a\042\134\012\077\077/\303\251""#);
        assert_eq!(utf16_literal(&[0xD800, b'a'.into(), 0, b'1'.into()]), r#"u"\xd800""a\0001""#);
        assert_eq!(comment("a\\\nb */ é"), "a\u{FFFD}\u{FFFD}b */ é");
    }
}
