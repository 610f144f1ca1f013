//! Source files, read as the C# compiler reads them.

use anyhow::{Context, Result};
use std::fs;
use std::path::Path;

/// The text without its byte order mark, and with `\n` for each of C#'s line breaks.
pub fn read_source(path: &Path) -> Result<String> {
    Ok(decode(&fs::read(path).with_context(|| format!("cannot read {}", path.display()))?))
}

fn decode(bytes: &[u8]) -> String {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    let text = match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    };
    text.replace("\r\n", "\n").replace(['\r', '\u{85}', '\u{2028}', '\u{2029}'], "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_and_line_breaks_make_no_difference() {
        let saved = "\u{FEFF}é\r\nb\rc\u{2028}";
        let utf16 = |unit: fn(u16) -> [u8; 2]| saved.encode_utf16().flat_map(unit).collect::<Vec<_>>();
        for bytes in [saved.into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
            assert_eq!(decode(&bytes), "é\nb\nc\n");
        }
    }
}
