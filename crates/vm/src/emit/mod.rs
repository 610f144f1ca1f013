//! What Reflection.Emit makes. `overlay/Open/Emit` is the other half.

mod methods;
mod modules;

/// Unpaired surrogates are kept.
fn utf16_units(bytes: &[u8]) -> Vec<u16> {
    bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect()
}
