//! Asks kiln's readers everything about a damaged file. Errors are expected; a panic, a hang, a huge allocation or
//! ill-formed IR is a fault.
//!
//! `cargo xtask fuzz-readers` sets `READER`, and for assemblies `FRAMEWORK` and `OVERLAY`.

mod loading;
mod tables;

use fastrand::Rng;
use kiln_metadata::{Image, Table, Token};
use std::ops::Range;
use std::sync::LazyLock;

const LONGEST_DAMAGE: usize = 24;

pub static READER: LazyLock<Reader> = LazyLock::new(|| match setting("READER").as_str() {
    "metadata" => Reader::Metadata,
    "il" => Reader::Il,
    "pdb" => Reader::Pdb,
    other => panic!("there is no reader {other}"),
});

#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    Metadata,
    Il,
    Pdb,
}

impl Reader {
    pub fn read(self, bytes: &[u8]) {
        match self {
            Self::Metadata => {
                tables::read_assembly(bytes);
                if let Some(assembly) = loading::load(bytes) {
                    loading::load_types(assembly);
                    loading::import_chosen(assembly, bytes);
                }
            }
            Self::Il => _ = loading::load(bytes).inspect(|&assembly| loading::import_chosen(assembly, bytes)),
            Self::Pdb => tables::read_pdb(bytes),
        }
    }

    /// A few bytes to change in place. These files are full of offsets, and would not survive an insertion.
    pub fn part_to_damage(self, bytes: &mut [u8], seed: u32) -> &mut [u8] {
        let mut random = Rng::with_seed(seed.into());
        if let ([.., choice], true) = (&mut *bytes, self != Self::Pdb && random.usize(..8) == 0) {
            *choice = random.u8(..);
        }
        let within = (self == Self::Il).then(|| chosen_body(bytes)).flatten().unwrap_or(0..bytes.len());
        let start = random.usize(within.start..=within.end);
        &mut bytes[start..within.end.min(start + random.usize(1..=LONGEST_DAMAGE))]
    }
}

/// Importing every method would be slow, so the file's last byte, which is padding, chooses one.
fn chosen_method(image: &Image, choice: u8) -> Token {
    Token::new(Table::MethodDef, 1 + u32::from(choice) % image.row_count(Table::MethodDef).max(1))
}

/// With its header and its clauses.
fn chosen_body(bytes: &[u8]) -> Option<Range<usize>> {
    const FAT_HEADER: usize = 12;
    const FAT_CLAUSE: usize = 24;
    let image = Image::parse(bytes).ok()?;
    let body = image.body(chosen_method(&image, *bytes.last()?)).ok()??;
    let start = body.code.as_ptr().addr().checked_sub(bytes.as_ptr().addr())?;
    let end = start + body.code.len() + FAT_CLAUSE * body.clauses.len();
    Some(start.saturating_sub(FAT_HEADER)..end.min(bytes.len()))
}

fn setting(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set"))
}
