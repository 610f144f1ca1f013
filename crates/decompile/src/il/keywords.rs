//! The words that stand for the bits of flag columns (ECMA-335 II.23.1), and the words that names must avoid.

use kiln_metadata::il::Opcode;

/// A mask, the value under it, and its keyword.
pub type Keywords = &'static [(u32, u32, &'static str)];

const fn bit(bit: u32, keyword: &'static str) -> (u32, u32, &'static str) {
    (bit, bit, keyword)
}

pub const TYPE: Keywords = &[
    bit(0x20, "interface"),
    (0x7, 0, "private"),
    (0x7, 1, "public"),
    (0x7, 2, "nested public"),
    (0x7, 3, "nested private"),
    (0x7, 4, "nested family"),
    (0x7, 5, "nested assembly"),
    (0x7, 6, "nested famandassem"),
    (0x7, 7, "nested famorassem"),
    (0x18, 0, "auto"),
    (0x18, 0x8, "sequential"),
    (0x18, 0x10, "explicit"),
    (0x3_0000, 0, "ansi"),
    (0x3_0000, 0x1_0000, "unicode"),
    (0x3_0000, 0x2_0000, "autochar"),
    bit(0x80, "abstract"),
    bit(0x100, "sealed"),
    bit(0x400, "specialname"),
    bit(0x1000, "import"),
    bit(0x2000, "serializable"),
    bit(0x10_0000, "beforefieldinit"),
];

pub const ACCESS: Keywords = &[
    (0x7, 0, "privatescope"),
    (0x7, 1, "private"),
    (0x7, 2, "famandassem"),
    (0x7, 3, "assembly"),
    (0x7, 4, "family"),
    (0x7, 5, "famorassem"),
    (0x7, 6, "public"),
];

pub const FIELD: Keywords = &[
    bit(0x10, "static"),
    bit(0x20, "initonly"),
    bit(0x40, "literal"),
    bit(0x80, "notserialized"),
    bit(0x200, "specialname"),
    bit(0x400, "rtspecialname"),
];

pub const METHOD: Keywords = &[
    bit(0x20, "final"),
    bit(0x80, "hidebysig"),
    bit(0x800, "specialname"),
    bit(0x1000, "rtspecialname"),
    bit(0x100, "newslot"),
    bit(0x200, "strict"),
    bit(0x400, "abstract"),
    bit(0x40, "virtual"),
    bit(0x10, "static"),
];

pub const IMPLEMENTATION: Keywords = &[
    (0x3, 0, "cil"),
    (0x3, 1, "native"),
    (0x3, 3, "runtime"),
    (0x4, 0, "managed"),
    (0x4, 0x4, "unmanaged"),
    bit(0x80, "preservesig"),
    bit(0x1000, "internalcall"),
    bit(0x20, "synchronized"),
    bit(0x8, "noinlining"),
    bit(0x40, "nooptimization"),
    bit(0x100, "aggressiveinlining"),
    bit(0x200, "aggressiveoptimization"),
    bit(0x2000, "async"),
];

pub const IMPORT: Keywords = &[
    bit(0x1, "nomangle"),
    (0x6, 0x2, "ansi"),
    (0x6, 0x4, "unicode"),
    (0x6, 0x6, "autochar"),
    bit(0x40, "lasterr"),
    (0x700, 0x100, "winapi"),
    (0x700, 0x200, "cdecl"),
    (0x700, 0x300, "stdcall"),
    (0x700, 0x400, "thiscall"),
    (0x700, 0x500, "fastcall"),
];

pub const PARAMETER: Keywords = &[bit(0x1, "[in]"), bit(0x2, "[out]"), bit(0x10, "[opt]")];

pub const GENERIC_PARAMETER: Keywords = &[
    bit(0x1, "+"),
    bit(0x2, "-"),
    bit(0x4, "class"),
    bit(0x8, "valuetype"),
    bit(0x20, "byreflike"),
    bit(0x10, ".ctor"),
];

pub const ACCESSOR: Keywords = &[
    bit(0x1, ".set"),
    bit(0x2, ".get"),
    bit(0x4, ".other"),
    bit(0x8, ".addon"),
    bit(0x10, ".removeon"),
    bit(0x20, ".fire"),
];

const OTHER_WORDS: &str = "algorithm alignment any array as assert at blob bool bytearray callconv catch cf char \
    currency custom date decimal default demand deny enum error extends extern false fault field filter finally fixed \
    flags float float32 float64 forwarder handler implements in init instance int int16 int32 int64 int8 legacy \
    library marshal method modopt modreq nested null nullref object off on opt out pinned pinvokeimpl property record \
    request stream string struct to true type typedref uint uint16 uint32 uint64 uint8 unsigned value vararg variant \
    vector void with";

/// Each keyword that applies, with a space after it.
pub fn spell(keywords: Keywords, flags: impl Into<u32>) -> String {
    let flags = flags.into();
    keywords.iter().filter(|&&(mask, value, _)| flags & mask == value).flat_map(|&(.., word)| [word, " "]).collect()
}

pub fn reserved() -> impl Iterator<Item = &'static str> {
    let flags = [TYPE, ACCESS, FIELD, METHOD, IMPLEMENTATION, IMPORT, GENERIC_PARAMETER].into_iter().flatten();
    let opcodes = (0..=0xFF).chain(0xFE00..=0xFEFF).filter_map(Opcode::from_code).map(Opcode::name);
    flags.map(|&(.., word)| word).chain(opcodes).chain(OTHER_WORDS.split(' '))
}
