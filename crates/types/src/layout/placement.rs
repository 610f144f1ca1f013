//! The three ways to give fields their offsets: sequential, explicit and automatic.
//!
//! Offsets here leave out the object header, as CoreCLR's do. They are 64-bit, so that sums cannot overflow before the
//! size is checked.

use std::cmp::Reverse;

use super::Layout;
use crate::definition::LayoutKind;
use crate::{Field, Result, Ty, TypeError};

/// What placement needs to know about a field's type.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub size: u32,
    pub alignment: u32,
    pub reference_offsets: &'static [u32],
    pub has_byrefs: bool,
    pub buffer_end: u32,
    /// A value type other than a primitive or an enum.
    pub is_struct: bool,
}

impl Shape {
    pub fn scalar(size: u32) -> Self {
        Self { size, alignment: size, reference_offsets: &[], has_byrefs: false, buffer_end: 0, is_struct: false }
    }

    pub fn reference(size: u32) -> Self {
        Self { reference_offsets: &[0], ..Self::scalar(size) }
    }

    pub fn byref(size: u32) -> Self {
        Self { has_byrefs: true, ..Self::scalar(size) }
    }

    pub fn of_struct(layout: &'static Layout) -> Self {
        let &Layout { size, alignment, has_byrefs, buffer_end, ref reference_offsets, .. } = layout;
        Self { size, alignment, reference_offsets, has_byrefs, buffer_end, is_struct: true }
    }

    pub fn has_references(&self) -> bool {
        !self.reference_offsets.is_empty()
    }
}

pub(super) struct Placed {
    pub field: Field,
    pub shape: Shape,
    pub offset: u64,
}

impl Placed {
    pub fn end(&self) -> u64 {
        self.offset + u64::from(self.shape.size)
    }

    /// Puts the field at the next aligned offset, and moves `end` past it.
    fn append(&mut self, end: &mut u64, alignment: u32) {
        self.offset = end.next_multiple_of(alignment.into());
        *end = self.end();
    }
}

/// The bytes that a type's fields take, inherited ones included.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    pub size: u64,
    pub alignment: u32,
    /// Whether `size` is only the byte that an empty type is given, which a subclass reuses.
    is_empty: bool,
    /// Whether a derived class may still be sequential.
    is_sequential: bool,
}

impl Default for Extent {
    fn default() -> Self {
        Self { size: 0, alignment: 1, is_empty: true, is_sequential: true }
    }
}

impl Extent {
    fn used(self) -> u64 {
        if self.is_empty { 0 } else { self.size }
    }
}

pub(super) fn place(ty: Ty, base: Extent, members: &mut [Placed]) -> Result<Extent> {
    match ty.layout_kind() {
        LayoutKind::Explicit => place_explicitly(ty, base, members),
        LayoutKind::Sequential if base.is_sequential && !has_references(members) => {
            place_in_sequence(ty, base, members)
        }
        _ => Ok(place_automatically(ty, base, members)),
    }
}

fn has_references(members: &[Placed]) -> bool {
    members.iter().any(|member| member.shape.has_references())
}

fn place_in_sequence(ty: Ty, base: Extent, members: &mut [Placed]) -> Result<Extent> {
    let packing = ty.declared_layout()?.packing;
    let mut end = base.used();
    for member in members.iter_mut() {
        member.append(&mut end, member.shape.alignment.min(packing));
    }
    declared_extent(ty, base, members)
}

fn place_explicitly(ty: Ty, base: Extent, members: &mut [Placed]) -> Result<Extent> {
    if !ty.arguments().is_empty() {
        return Err(TypeError::invalid(ty, "a generic type cannot have explicit layout"));
    }
    for member in members.iter_mut() {
        let offset = member.field.declared_offset()?;
        let offset = offset.ok_or_else(|| TypeError::invalid(member.field, "it needs an explicit offset"))?;
        member.offset = base.used() + u64::from(offset);
    }
    let mut extent = Extent { is_sequential: false, ..declared_extent(ty, base, members)? };
    let pointer_size = ty.universe().target().pointer_size();
    let granule = if has_references(members) { pointer_size.into() } else { 1 };
    if ty.is_reference() {
        // CoreCLR skips the base class a second time, and ignores a class's declared size.
        let start = base.size.next_multiple_of(granule);
        members.iter_mut().for_each(|member| member.offset += start);
        extent.size = members.iter().map(Placed::end).fold(start, u64::max);
    } else if has_references(members) {
        extent.alignment = pointer_size;
    }
    Ok(Extent { size: extent.size.next_multiple_of(granule), ..extent })
}

/// Applies `Pack` and `Size`. A declared size is not rounded up to the alignment.
fn declared_extent(ty: Ty, base: Extent, members: &[Placed]) -> Result<Extent> {
    let declared = ty.declared_layout()?;
    let alignment = members.iter().map(|member| member.shape.alignment).fold(base.alignment, u32::max);
    let alignment = alignment.min(declared.packing);
    let end = members.iter().map(Placed::end).fold(base.used(), u64::max);
    let size = match declared.size {
        0 => end.next_multiple_of(alignment.into()),
        size => end.max(base.used() + u64::from(size)),
    };
    Ok(Extent { size: size.max(1), alignment, is_empty: size == 0, is_sequential: true })
}

/// References first, then scalars from the largest, then structs as declared.
fn place_automatically(ty: Ty, base: Extent, members: &mut [Placed]) -> Extent {
    let pointer_size = ty.universe().target().pointer_size();
    members.sort_by_key(|Placed { shape, .. }| {
        (shape.is_struct, (!shape.is_struct).then_some((Reverse(shape.size), !shape.has_references())))
    });
    let mut end = base.used();
    let scalar_count = members.partition_point(|member| !member.shape.is_struct);
    let filled = fill_gap(&mut end, &mut members[..scalar_count], pointer_size);
    for member in &mut members[filled..] {
        member.append(&mut end, member.shape.alignment);
    }
    if ty.is_reference() {
        return Extent { size: end, alignment: 1, is_empty: end == 0, is_sequential: ty == ty.universe().known.object };
    }
    let alignment = if end <= pointer_size.into() {
        end.next_power_of_two() as u32
    } else if has_references(members) {
        pointer_size
    } else {
        let alignment = |shape: Shape| if shape.is_struct { shape.alignment } else { pointer_size };
        members.iter().map(|member| alignment(member.shape)).fold(1, u32::max)
    };
    Extent { size: end.max(1).next_multiple_of(alignment.into()), alignment, is_empty: end == 0, is_sequential: false }
}

/// Uses small fields to reach alignment after a base class that ends unaligned. `scalars` starts sorted from the
/// largest; the fields placed move to its front, and their number is returned.
fn fill_gap(end: &mut u64, scalars: &mut [Placed], pointer_size: u32) -> usize {
    let mut filled = 0;
    while !end.is_multiple_of(pointer_size.into()) {
        let gap = 1 << end.trailing_zeros();
        let rest = &mut scalars[filled..];
        // At position 0, no larger field needs the alignment.
        let Some(index @ 1..) = rest.iter().position(|member| member.shape.size <= gap) else { break };
        rest[..=index].rotate_right(1);
        rest[0].append(end, rest[0].shape.alignment);
        filled += 1;
    }
    filled
}
