//! An assembly without its native code, in pieces that are each unpacked on first use.
//!
//! The packed form is the number of pieces; then for each its offset in the file, its length and its stored length; then
//! the stored bytes of all. Each number has four bytes. A piece is an LZ4 block, unless its two lengths are equal.

use kiln_metadata::{Image, Parts, Pdb};
use lz4_flex::block;
use std::ops::Range;
use std::sync::OnceLock;

/// A piece takes further parts up to this length, which unpacks in some microseconds.
const USUAL_LENGTH: usize = 16 << 10;
/// Parts that lie further apart than this are not joined.
const LARGEST_GAP: usize = 1024;
/// Parts that share more than this are never separated.
const LARGEST_OVERLAP: usize = 256;

/// Metadata is read all over, so it can be left as it is, for the system to map only the pages that are touched.
pub fn pack(image: &Image, compresses_metadata: bool) -> Vec<u8> {
    let is_plain = |bytes: &[u8]| !compresses_metadata && bytes.as_ptr_range().contains(&image.raw.as_ptr());
    pack_pieces(image.bytes(), join(image.managed_parts()), is_plain)
}

/// A PDB is one piece.
pub fn pack_pdb(pdb: &Pdb) -> Vec<u8> {
    pack_pieces(pdb.bytes(), Vec::from_iter(Some(0..pdb.bytes().len())), |_| false)
}

/// The name under which the PDB of an assembly is carried among the assemblies.
pub fn pdb_key(assembly_key: &str) -> String {
    format!("{assembly_key}/.pdb")
}

fn pack_pieces(file: &[u8], pieces: Vec<Range<usize>>, is_plain: impl Fn(&[u8]) -> bool) -> Vec<u8> {
    let (mut packed, mut contents) = ((pieces.len() as u32).to_le_bytes().to_vec(), Vec::new());
    for piece in pieces {
        let bytes = &file[piece.clone()];
        let block = (!is_plain(bytes)).then(|| block::compress(bytes)).filter(|block| block.len() < bytes.len());
        let stored = block.as_deref().unwrap_or(bytes);
        packed
            .extend([piece.start, piece.len(), stored.len()].iter().flat_map(|&number| (number as u32).to_le_bytes()));
        contents.extend(stored);
    }
    [packed, contents].concat()
}

/// Each part lies whole in the last piece that does not start after it.
fn join(mut parts: Vec<Range<usize>>) -> Vec<Range<usize>> {
    parts.sort_by_key(|part| part.start);
    let (mut pieces, mut previous_start) = (Vec::<Range<usize>>::new(), 0);
    for part in parts {
        let belongs_to = |last: &Range<usize>| {
            let fits = part.start <= last.end + LARGEST_GAP && part.end <= last.start + USUAL_LENGTH;
            fits || part.start == previous_start || part.start + LARGEST_OVERLAP < last.end
        };
        match pieces.last_mut() {
            Some(last) if belongs_to(last) => last.end = last.end.max(part.end),
            _ => pieces.push(part.clone()),
        }
        previous_start = part.start;
    }
    pieces
}

/// Reads what [`pack`] wrote.
pub struct Packed<'a>(Vec<Piece<'a>>);

struct Piece<'a> {
    start: usize,
    length: usize,
    stored: &'a [u8],
    unpacked: OnceLock<Vec<u8>>,
}

impl<'a> Packed<'a> {
    pub fn new(packed: &'a [u8]) -> Self {
        let number = |index: usize| u32::from_le_bytes(packed.as_chunks().0[index]) as usize;
        let mut contents = &packed[size_of::<u32>() * (1 + 3 * number(0))..];
        let piece = |index| {
            let [start, length, stored_length] = [1, 2, 3].map(|column| number(3 * index + column));
            let stored;
            (stored, contents) = contents.split_at(stored_length);
            Piece { start, length, stored, unpacked: OnceLock::new() }
        };
        Self((0..number(0)).map(piece).collect())
    }
}

impl Parts for Packed<'_> {
    fn starting_at(&self, offset: usize) -> Option<&[u8]> {
        let Piece { start, length, stored, unpacked } =
            self.0[..self.0.partition_point(|piece| piece.start <= offset)].last()?;
        let unpack = || block::decompress(stored, *length).expect("the compiler wrote the block");
        if stored.len() == *length { stored } else { &unpacked.get_or_init(unpack)[..] }.get(offset - start..)
    }
}
