//! What an address is part of.

use kiln_ir::{Constant, Conversion, Function, Op, Type, Value, offset_of};
use kiln_types::{Field, Ty};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Region {
    /// A field of a class, as its generic definition, since the library casts between instantiations.
    Field(Field),
    Static(Field),
    /// The contents of an array or a box.
    Elements,
    Frame,
    /// Anywhere that a pointer can lead.
    Pointed,
    /// Part of an object that is treated as what it is not.
    Unknown,
}

/// Whether memory may hold references, and whether it may hold other data.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Content(u8);

impl Content {
    const DATA: Self = Self(1);
    const REFERENCES: Self = Self(2);
    pub const BOTH: Self = Self(3);

    fn of(storage: Type, region: Region) -> Self {
        match storage {
            Type::Ref | Type::Addr => Self::REFERENCES,
            _ if storage.size() < 8 || storage.is_float() => Self::DATA,
            _ if region == Region::Elements && storage.reference_offsets().is_empty() => Self::DATA,
            _ => Self::BOTH,
        }
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Location {
    pub address: Value,
    pub storage: Type,
    pub region: Region,
    pub content: Content,
    /// The object, slot, static field or pointer that the address is computed from.
    pub root: Value,
    /// From the root, or from the first element, when it is constant.
    offset: Option<i64>,
}

impl Location {
    /// `region_of` says what a field of a class is part of.
    pub(super) fn new(function: &Function, address: Value, storage: Type, region_of: impl Fn(Field) -> Region) -> Self {
        let (mut root, mut offset, mut is_indexed) = (address, Some(0i64), false);
        let mut named = None;
        // An access that starts in a field must also end in it.
        let within = |region: Region, field: Field, offset: Option<i64>, is_indexed: bool| match region {
            Region::Field(_) | Region::Static(_) if is_indexed => Region::Pointed,
            Region::Field(_) | Region::Static(_)
                if offset.is_some_and(|at| at + i64::from(storage.size()) > Type::of_field(field).size().into()) =>
            {
                Region::Unknown
            }
            _ => region,
        };
        while let Some(inner) = step_inwards(function, root) {
            let distance = match function[root].op {
                Op::FieldAddress(field) => {
                    if !field.owner().is_value_type() {
                        let region = within(region_of(field), field, offset, is_indexed);
                        named = Some(if named.is_none() { region } else { Region::Unknown });
                    }
                    Some(offset_of(field).into())
                }
                Op::Index(element) => {
                    is_indexed = true;
                    let index =
                        function.integer(function[root].operands[1]).and_then(|index| i32::try_from(index).ok());
                    index.map(|index| i64::from(index) * i64::from(element.size()))
                }
                Op::Elements | Op::BoxData => {
                    named = Some(if named.is_none() { Region::Elements } else { Region::Unknown });
                    Some(0)
                }
                _ => Some(0),
            };
            offset = offset.zip(distance).and_then(|(offset, distance)| offset.checked_add(distance));
            root = inner;
        }
        let region = named.unwrap_or_else(|| match function[root].op {
            Op::Constant(Constant::Static(field)) | Op::ThreadStatic(field) => {
                within(Region::Static(field), field, offset, is_indexed)
            }
            Op::Constant(Constant::Slot(_)) => Region::Frame,
            _ if function[root].ty == Type::Ref => Region::Unknown,
            _ => Region::Pointed,
        });
        Self { address, storage, region, content: Content::of(storage, region), root, offset }
    }

    /// Native memory can change with no store in sight: the collector clears weak handles, for one.
    pub fn is_tracked(&self, function: &Function) -> bool {
        self.region != Region::Unknown && !matches!(function[self.root].op, Op::Convert(Conversion::Bitcast))
    }

    pub fn is_same(&self, other: &Self) -> bool {
        let is_same_place =
            self.offset.is_some() && (self.root, self.region, self.offset) == (other.root, other.region, other.offset);
        self.storage == other.storage && (self.address == other.address || is_same_place)
    }

    /// For two locations with one root.
    pub(super) fn may_overlap(&self, other: &Self) -> bool {
        if self.region != other.region && self.region.field().zip(other.region.field()).is_none() {
            return true;
        }
        let Some((a, b)) = self.offset.zip(other.offset) else { return self.content.meets(other.content) };
        a < b + i64::from(other.storage.size()) && b < a + i64::from(self.storage.size())
    }
}

/// The value that `address` is directly computed from, or is another view of.
fn step_inwards(function: &Function, address: Value) -> Option<Value> {
    let inner = *function[address].operands.first()?;
    match function[address].op {
        Op::FieldAddress(_) | Op::Index(_) | Op::Elements | Op::BoxData => Some(inner),
        Op::Convert(Conversion::Bitcast) if matches!(function[inner].ty, Type::Ref | Type::Addr) => Some(inner),
        _ => None,
    }
}

pub(super) fn root_of(function: &Function, mut address: Value) -> Value {
    while let Some(inner) = step_inwards(function, address) {
        address = inner;
    }
    address
}

pub(super) fn is_in_frame(function: &Function, root: Value) -> bool {
    matches!(function[root].op, Op::Constant(Constant::Slot(_)))
}

/// Whether the memory did not exist when the function was called.
pub(super) fn is_new(function: &Function, root: Value) -> bool {
    is_in_frame(function, root) || matches!(function[root].op, Op::New(_) | Op::NewArray(_) | Op::Box(_))
}

/// For two different roots.
pub(super) fn are_distinct(function: &Function, a: Value, b: Value) -> bool {
    // A pass may have made two values for one constant.
    let is_copy = function.constant(a).is_some() && function[a].op == function[b].op;
    let is_apart = |new: Value, other: Value| {
        is_new(function, new) && (is_new(function, other) || function.parameters().contains(&other))
    };
    !is_copy && (is_apart(a, b) || is_apart(b, a))
}

/// Whether the program fixed where the fields of a class lie, so that it may step from one to the next.
pub(super) fn has_declared_layout(class: Ty) -> bool {
    const SEQUENTIAL_OR_EXPLICIT: u32 = 0x18;
    class.attributes_flags() & SEQUENTIAL_OR_EXPLICIT != 0
}
