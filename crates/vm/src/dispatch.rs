//! Virtual calls that no compiled table answers.

use crate::code::{Code, code_of};
use crate::failure::{fatal, report};
use crate::memo::PairMemo;
use crate::types::type_of;
use crate::{image, vm};
use kiln_abi::{Descriptor, SelectorEntry};
use kiln_ir::FunctionId;
use kiln_types::{Method, Result, Ty};
use std::sync::atomic::{AtomicUsize, Ordering};

/// By descriptor and the selector's stable hash.
static TARGETS: PairMemo = PairMemo::new();

#[inline]
pub fn virtual_code(class: *mut Descriptor, selector: Method) -> Result<Code> {
    let compute = || code_of(vm().importer.resolve(type_of(class), selector)?);
    TARGETS.get_or_compute([class as usize, selector.stable_hash() as usize], compute)
}

#[unsafe(no_mangle)]
pub extern "C" fn kiln_vm_virtual_code(class: *mut Descriptor, method: Method) -> Code {
    report(virtual_code(class, method)).unwrap_or(0)
}

/// Compiled code calls this when it finds a slot empty.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_find_slot(class: *mut Descriptor, slot: u32, selector: u64) -> Code {
    static SLOTS: PairMemo = PairMemo::new();
    let found = SLOTS.get_or_compute([class as usize, selector as usize], || fill_slot(class, slot, selector));
    found.unwrap_or_else(|error| fatal(error))
}

fn fill_slot(class: *mut Descriptor, slot: u32, key: u64) -> Result<Code> {
    let all = image::selectors();
    let sharing = &all[all.partition_point(|entry| entry.slot < slot)..all.partition_point(|entry| entry.slot <= slot)];
    let called =
        sharing.iter().find(|entry| entry.key == key).expect("the compiler lists each selector that is called");
    let ty = type_of(class);
    let target = vm().importer.resolve(ty, image::names().method(called.name)?)?;
    let code = code_of(target)?;
    // SAFETY: descriptors are never freed.
    if slot < unsafe { (*class).slot_count }.into() && all_lead_to(target, ty, sharing)? {
        // SAFETY: that many slots follow the descriptor, and compiled code only reads them.
        unsafe { AtomicUsize::from_ptr(class.add(1).cast::<usize>().add(slot as usize)) }
            .store(code, Ordering::Release);
    }
    Ok(code)
}

/// Methods share a slot when no compiled type has two of them, but a type that was made at run time may.
fn all_lead_to(target: FunctionId, ty: Ty, selectors: &[SelectorEntry]) -> Result<bool> {
    let ancestors = std::iter::successors(Some(ty), |ty| ty.base().ok().flatten());
    let supertypes = ancestors.chain(ty.interfaces()?.iter().copied());
    let families: Vec<u64> = supertypes.map(|ty| ty.definition().stable_hash()).collect();
    for entry in selectors.iter().filter(|entry| families.contains(&entry.family)) {
        let (importer, selector) = (&vm().importer, image::names().method(entry.name)?);
        if ty.can_cast_to(importer.receiver_type(selector))? && importer.resolve(ty, selector)? != target {
            return Ok(false);
        }
    }
    Ok(true)
}
