//! Keeps explicit offsets from hiding a reference from the collector, or forging one.

use super::placement::Placed;
use crate::definition::LayoutKind;
use crate::{Result, Ty, TypeError};

/// Whether any of `members`, which are in order of offset, share bytes. A reference may share them only with another.
pub(super) fn check(ty: Ty, members: &[Placed]) -> Result<bool> {
    if ty.layout_kind() != LayoutKind::Explicit {
        return Ok(false);
    }
    let pointer_size = u64::from(ty.universe().target().pointer_size());
    let mut overlaps = false;
    for (index, member) in members.iter().enumerate() {
        let is_traced = member.shape.has_references() || member.shape.has_byrefs;
        let mut is_sound = !is_traced || member.offset.is_multiple_of(pointer_size);
        for later in members[index + 1..].iter().take_while(|later| later.offset < member.end()) {
            overlaps = true;
            let shared = later.offset..member.end().min(later.end());
            let references = |member: &'_ Placed| -> Vec<u64> {
                let offsets = member.shape.reference_offsets.iter().map(|&inner| member.offset + u64::from(inner));
                offsets.filter(|&offset| offset < shared.end && offset + pointer_size > shared.start).collect()
            };
            is_sound &= references(member) == references(later);
        }
        if !is_sound {
            let name = member.field.name();
            return Err(TypeError::invalid(
                ty,
                format_args!("a reference at field '{name}' is misaligned or overlaps a value that is not one"),
            ));
        }
    }
    Ok(overlaps)
}
