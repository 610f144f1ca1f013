//! The heap verifier, which runs before each collection in stress mode.
//!
//! It checks every object, old and young, and every static field: each has a plausible descriptor, each reference
//! leads to the start of an object, and each reference from an old object to a young one is in a logged line.

use super::blocks::{Block, Blocks};
use super::object::{Slot, WORD};
use super::space::{BLOCK, LINE, line_state};
use super::{Object, roots, space};
use core::ffi::CStr;
use core::fmt::{self, Display, Formatter};
use core::sync::atomic::Ordering::Relaxed;
use kiln_abi::{Descriptor, object_layout};

#[derive(Debug, PartialEq)]
pub enum Fault {
    BadHeader {
        object: usize,
    },
    /// With no `holder`, the slot is a static field.
    BadReference {
        holder: Option<Object>,
        slot: usize,
        target: usize,
    },
    MissedBarrier {
        holder: Object,
        slot: usize,
        target: Object,
    },
}

/// Returns how many objects and slots it checked. The world must be stopped.
pub fn verify(blocks: &Blocks) -> Result<usize, Fault> {
    let mut work = roots::static_slots().count();
    roots::static_slots().try_for_each(|slot| check_slot(blocks, None, slot))?;
    let mut check = |object: Object| {
        if !has_plausible_header(object) {
            return Err(Fault::BadHeader { object: object.address() });
        }
        let mut outcome = Ok(object.size());
        work += 1;
        object.for_each_slot_in(object.extent(), |slot| {
            work += 1;
            if let Err(fault) = check_slot(blocks, Some(object), slot) {
                outcome = Err(fault);
            }
        });
        outcome
    };
    for start in blocks.extent().step_by(BLOCK) {
        match blocks.at(start) {
            Block::Free | Block::LargeTail => {}
            Block::Large { .. } => _ = space().large_object_at(start).map(&mut check).transpose()?,
            Block::Small { has_young, .. } => {
                for line in (start..start + BLOCK).step_by(LINE) {
                    space().marked_objects_in_line(line).try_for_each(|object| check(object).map(drop))?;
                }
                for mut hole in space().holes(start..start + BLOCK).take_while(|_| has_young) {
                    while let Some(object) = roots::first_young_object(hole.clone()) {
                        hole.start += check(object)?;
                    }
                }
            }
        }
    }
    Ok(work)
}

fn check_slot(blocks: &Blocks, holder: Option<Object>, slot: Slot) -> Result<(), Fault> {
    let Some(target) = slot.load() else { return Ok(()) };
    if !is_object(blocks, target) {
        return Err(Fault::BadReference { holder, slot: slot.address(), target: target.address() });
    }
    if let Some(holder) = holder
        && space().is_unmarked(target)
        && !space().is_unmarked(holder)
        && space().lines.at(slot.address()).load(Relaxed) != line_state::LOGGED
    {
        return Err(Fault::MissedBarrier { holder, slot: slot.address(), target });
    }
    Ok(())
}

fn is_object(blocks: &Blocks, target: Object) -> bool {
    let address = target.address();
    if !is_plausible_address(address) {
        return false;
    }
    if !space().is_unmarked(target) {
        return true;
    }
    match blocks.at(address) {
        Block::Small { has_young, .. } => has_young && space().is_line_free(address) && has_plausible_header(target),
        Block::Large { .. } => address.is_multiple_of(BLOCK),
        Block::Free | Block::LargeTail => false,
    }
}

fn is_plausible_address(address: usize) -> bool {
    address.is_multiple_of(WORD) && (1 << 12..1 << 56).contains(&address)
}

fn has_plausible_header(object: Object) -> bool {
    is_plausible_address(object.header())
        && !space().contains(object.header())
        && object.size() >= object_layout::MINIMUM_SIZE as usize
        && object.size().is_multiple_of(WORD)
}

impl Display for Fault {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::BadHeader { object } => write!(out, "the object at {object:#x} has no valid descriptor"),
            Self::BadReference { holder: None, slot, target } => {
                write!(out, "the static field at {slot:#x} holds {target:#x}, which is no object")
            }
            Self::BadReference { holder: Some(holder), slot, target } => {
                write!(out, "{} holds {target:#x}, which is no object", Field(holder, slot))
            }
            Self::MissedBarrier { holder, slot, target } => {
                let target = TypeName(target.descriptor());
                write!(out, "{} was given a young {target} with no write barrier", Field(holder, slot))
            }
        }
    }
}

struct Field(Object, usize);

impl Display for Field {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Self(holder, slot) = *self;
        write!(
            out,
            "offset {} of the {} at {:#x}",
            slot - holder.address(),
            TypeName(holder.descriptor()),
            holder.address()
        )
    }
}

struct TypeName(&'static Descriptor);

impl Display for TypeName {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        // SAFETY: these pointers are null or lead to static data.
        unsafe {
            match (self.0.definition.as_ref(), self.0.element.as_ref()) {
                (Some(definition), _) => out.write_str(CStr::from_ptr(definition.name).to_str().unwrap_or("object")),
                (None, Some(element)) => write!(out, "{}[]", Self(element)),
                (None, None) => out.write_str("object"),
            }
        }
    }
}
