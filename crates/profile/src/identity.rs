//! How a method is recognised in a later build. Saved profiles hold these digests, so they must never change.

use kiln_import::lasting_name;
use kiln_metadata::il;
use kiln_types::Method;

/// A digest of the opcodes and branch targets, which stays the same when tokens and constants change.
pub fn shape(method: Method) -> String {
    let mut bytes = Vec::new();
    for instruction in method.readable_instructions().into_iter().map(il::Instruction::canonical) {
        bytes.extend((instruction.opcode as u16).to_le_bytes());
        bytes.extend([instruction.offset].iter().chain(instruction.targets()).flat_map(|offset| offset.to_le_bytes()));
    }
    digest(&bytes)
}

/// Stands for all the instantiations of a method, for as long as its name and shape stay the same.
pub fn fingerprint(method: Method) -> String {
    digest(format!("{} {}", lasting_name(method.definition()), shape(method)).as_bytes())
}

fn digest(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex()[..8].to_owned()
}
