//! The size of a native value, and how the System V convention for x86-64, or AAPCS64, passes it.

use super::overlay_type;
use kiln_ir::Type;
use kiln_types::{Primitive, Result, Ty, Universe};

/// A larger struct is passed in memory.
const REGISTER_BYTES: u32 = 16;
/// On ARM64 a struct of up to this many floats of one size is passed in as many registers, so it may be larger.
const MOST_FLOATS: u32 = 4;
const DESCRIBED_BYTES: u32 = 8 * MOST_FLOATS;

#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub size: u32,
    pub alignment: u32,
    /// Of the first bytes, a bit for each that belongs to an integer, and for each that belongs to a float.
    integers: u32,
    floats: u32,
    /// A bit for each size of float within.
    float_sizes: u32,
    /// The largest scalar within, and whether packing has put any at an odd place.
    largest: u32,
    is_misaligned: bool,
}

impl Shape {
    pub const EMPTY: Self =
        Self { size: 0, alignment: 1, integers: 0, floats: 0, float_sizes: 0, largest: 1, is_misaligned: false };
    pub const POINTER: Self = Self::integer(8);

    pub const fn integer(size: u32) -> Self {
        Self { size, alignment: size, integers: (1 << size) - 1, largest: size, ..Self::EMPTY }
    }

    pub const fn float(size: u32) -> Self {
        Self { integers: 0, floats: (1 << size) - 1, float_sizes: size, ..Self::integer(size) }
    }

    /// Of a value that crosses as it is in managed memory.
    pub fn of(ty: Ty) -> Result<Self> {
        let storage = Type::of(ty)?;
        if !matches!(storage, Type::Struct(_) | Type::Vector(..)) {
            return Ok(if storage.is_float() { Self::float(storage.size()) } else { Self::integer(storage.size()) });
        }
        let layout = ty.layout()?;
        let mut shape = Self::EMPTY;
        for &(field, offset) in layout.fields.iter().filter(|_| layout.size <= DESCRIBED_BYTES) {
            let field = Self::of(field.ty()?)?;
            // C# declares only the first element of a fixed buffer.
            let is_buffer = ty.has_attribute("System.Runtime.CompilerServices", "UnsafeValueTypeAttribute");
            shape.add(field.repeated(if is_buffer { layout.size / field.size } else { layout.repeat }), offset);
        }
        Ok(Self { size: layout.size, alignment: layout.alignment, ..shape })
    }

    pub fn repeated(self, count: u32) -> Self {
        let mut shape = Self::EMPTY;
        (0..count.min(DESCRIBED_BYTES)).for_each(|index| shape.add(self, index.saturating_mul(self.size)));
        Self { size: self.size.saturating_mul(count), alignment: self.alignment, ..shape }
    }

    /// Makes room for a member. The caller settles the alignment.
    pub fn add(&mut self, member: Self, offset: u32) {
        self.size = self.size.max(offset.saturating_add(member.size));
        self.integers |= member.integers.checked_shl(offset).unwrap_or(0);
        self.floats |= member.floats.checked_shl(offset).unwrap_or(0);
        self.float_sizes |= member.float_sizes;
        self.largest = self.largest.max(member.largest);
        self.is_misaligned |= member.is_misaligned || !offset.is_multiple_of(member.largest);
    }

    /// How many floats it has, if it is what AAPCS64 calls a homogeneous aggregate of them.
    fn uniform_floats(self) -> Option<u32> {
        let count = self.float_sizes.is_power_of_two().then(|| self.size / self.float_sizes)?;
        (count <= MOST_FLOATS && self.integers == 0 && self.floats.count_ones() == self.size).then_some(count)
    }

    /// A type that the C++ compiler passes as C would pass this value. In registers it may be larger.
    pub fn carrier(self, universe: &'static Universe) -> Result<Type> {
        let is_arm = universe.target().is_arm();
        if let Some(count) = self.uniform_floats().filter(|_| is_arm) {
            let float = universe.primitive(if self.float_sizes == 4 { Primitive::F32 } else { Primitive::F64 });
            return Type::of(
                (1..count).try_fold(float, |head, _| overlay_type(universe, "Registers", &[head, float]))?,
            );
        }
        let packed = |first: Ty, second: Ty| overlay_type(universe, "Bytes", &[first, second]);
        let register = |index: u32| {
            let [integers, floats] = [self.integers, self.floats].map(|bits| (bits >> (8 * index)) as u8);
            universe.primitive(if floats != 0 && integers == 0 && !is_arm { Primitive::F64 } else { Primitive::I64 })
        };
        Type::of(match self.size {
            size if size > REGISTER_BYTES => bytes(universe, size)?,
            size if self.is_misaligned && !is_arm => {
                let odd = packed(bytes(universe, 1)?, bytes(universe, 2)?)?;
                if size > 3 { packed(odd, bytes(universe, size - 3)?)? } else { odd }
            }
            ..=8 => register(0),
            _ => overlay_type(universe, "Registers", &[register(0), register(1)])?,
        })
    }
}

fn bytes(universe: &'static Universe, size: u32) -> Result<Ty> {
    Ok(universe.primitive(match size {
        1 => Primitive::U8,
        2 => Primitive::U16,
        4 => Primitive::U32,
        8 => Primitive::U64,
        _ => {
            let first = size.next_power_of_two() / 2;
            let head = bytes(universe, first)?;
            let tail = if size == 2 * first { head } else { bytes(universe, size - first)? };
            return overlay_type(universe, "Bytes", &[head, tail]);
        }
    }))
}

/// Whether the C++ type that is printed for `storage` has exactly the members that C would declare.
pub(super) fn is_printed_as_in_c(storage: Type) -> bool {
    match storage {
        Type::Struct(_) => storage.plain_fields().is_some_and(|fields| {
            fields.iter().all(|&(field, offset)| {
                let is_aligned = field.ty().and_then(Ty::value_alignment).is_ok_and(|unit| offset.is_multiple_of(unit));
                is_aligned && is_printed_as_in_c(Type::of_field(field))
            })
        }),
        _ => true,
    }
}
