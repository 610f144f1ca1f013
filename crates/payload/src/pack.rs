//! An assembly without its native code, compressed.
//!
//! The packed form is the file's length, then for each part that is kept its offset, its length, the length of its LZ4
//! block and that block. Each number has four bytes. The rest of the file unpacks as zeros that are never touched.

use kiln_metadata::Image;
use lz4_flex::block;
use std::ops::Range;

/// Parts that lie closer than this are joined.
const SMALLEST_GAP: usize = 1024;

pub fn pack(image: &Image) -> Vec<u8> {
    let (bytes, mut parts) = (image.bytes(), image.managed_parts());
    parts.sort_by_key(|part| part.start);
    let mut joined: Vec<Range<usize>> = Vec::new();
    for part in parts {
        match joined.last_mut() {
            Some(last) if part.start < last.end + SMALLEST_GAP => last.end = last.end.max(part.end),
            _ => joined.push(part),
        }
    }
    let mut packed = (bytes.len() as u32).to_le_bytes().to_vec();
    for part in joined {
        let block = block::compress(&bytes[part.clone()]);
        packed.extend([part.start, part.len(), block.len()].iter().flat_map(|&number| (number as u32).to_le_bytes()));
        packed.extend(block);
    }
    packed
}

/// `zeros` gives the memory for a file of a length.
pub fn unpack<'a>(mut packed: &[u8], zeros: impl FnOnce(usize) -> &'a mut [u8]) -> &'a [u8] {
    let bytes = zeros(take_number(&mut packed));
    while !packed.is_empty() {
        let [start, length, block_length] = [(); 3].map(|()| take_number(&mut packed));
        let (block, rest) = packed.split_at(block_length);
        block::decompress_into(block, &mut bytes[start..start + length]).expect("the compiler wrote the block");
        packed = rest;
    }
    bytes
}

fn take_number(packed: &mut &[u8]) -> usize {
    let (number, rest) = packed.split_first_chunk().expect("the compiler wrote the number");
    *packed = rest;
    u32::from_le_bytes(*number) as usize
}
