//! Which registers a value wants: by section 3.2.3 of the System V convention for x86-64, or by AAPCS64.
//!
//! A struct is classified as the compiler prints it, with a byte array in each gap that may hold data.

use kiln_ir::{Type, layout_of};

pub(super) const WORD: u32 = 8;
pub(super) const IS_ARM: bool = cfg!(target_arch = "aarch64");

/// The offset and size of what a register holds, and whether that is a vector register.
pub(super) type Part = (u32, u32, bool);

/// `None` for a value that never travels in registers.
pub(super) fn classify(ty: Type) -> Option<Vec<Part>> {
    const LARGEST: u32 = 64;
    let (size, mut scalars) = (ty.size(), Vec::new());
    if size > LARGEST {
        return None;
    }
    flatten(ty, 0, &mut scalars);
    if IS_ARM { for_arm64(size, &scalars) } else { for_x64(size, &scalars) }
}

fn for_x64(size: u32, scalars: &[(u32, Type)]) -> Option<Vec<Part>> {
    if let [(0, Type::Vector(_, bytes))] = *scalars
        && u32::from(bytes) == size
    {
        return Some(vec![(0, size, true)]);
    }
    if scalars.iter().any(|&(offset, scalar)| !offset.is_multiple_of(scalar.size())) {
        return None;
    }
    in_words(size, |start| {
        scalars.iter().filter(|(offset, _)| (start..start + WORD).contains(offset)).all(|(_, scalar)| scalar.is_float())
    })
}

/// Up to four floats or vectors of one size get a register each.
fn for_arm64(size: u32, scalars: &[(u32, Type)]) -> Option<Vec<Part>> {
    let is_alike = |&(_, scalar): &(u32, Type)| {
        (scalar.is_float() || matches!(scalar, Type::Vector(..))) && scalar.size() * scalars.len() as u32 == size
    };
    if (1..=4).contains(&scalars.len()) && scalars.iter().all(is_alike) {
        return Some(scalars.iter().map(|&(offset, scalar)| (offset, scalar.size(), true)).collect());
    }
    in_words(size, |_| false)
}

fn in_words(size: u32, is_vector: impl Fn(u32) -> bool) -> Option<Vec<Part>> {
    let word = |start: u32| (start, WORD.min(size - start), is_vector(start));
    (size <= 2 * WORD).then(|| (0..size).step_by(WORD as usize).map(word).collect())
}

fn flatten(ty: Type, start: u32, scalars: &mut Vec<(u32, Type)>) {
    let Type::Struct(class) = ty else { return scalars.extend((ty != Type::Void).then_some((start, ty))) };
    let (layout, mut covered) = (layout_of(class), Vec::new());
    for &(field, offset) in &layout.fields {
        let storage = Type::of_field(field);
        for offset in (0..layout.repeat).map(|index| offset + index * storage.size()) {
            flatten(storage, start + offset, scalars);
            covered.push(offset..offset + storage.size());
        }
    }
    if ty.plain_fields().is_none_or(<[_]>::is_empty) {
        let is_gap = |byte: &u32| layout.overlaps || !covered.iter().any(|range| range.contains(byte));
        scalars.extend((0..layout.size).filter(is_gap).map(|byte| (start + byte, Type::U8)));
    }
}
