//! Whole-program analyses, and the passes that prepare functions for the collector.

mod barriers;
mod calls;
mod polls;
mod roots;

pub use barriers::elide_barriers;
pub use calls::Facts;
pub use polls::insert_polls;
pub use roots::root_bases;

use kiln_import::Importer;
use kiln_reach::{Program, TypeTests, reach};
use kiln_simplify::{Profile, Simplifier, verify};
use std::rc::Rc;

/// Finds and optimises the whole program. With a refusal that fails the build, the result is incomplete.
pub fn build(importer: &Importer, profile: Profile) -> kiln_types::Result<(Program, Facts)> {
    let mut program = find_program(importer, profile)?;
    if program.refusals.iter().any(|refused| refused.refusal.fails_build) {
        return Ok((program, Facts::default()));
    }
    let facts = if profile == Profile::Release { Facts::of(&program) } else { Facts::default() };
    for (&id, function) in &mut program.functions {
        let function = Rc::make_mut(function);
        insert_polls(function, facts.is_recursive(id));
        elide_barriers(function);
        // Unoptimised C++ keeps every variable in its frame.
        if profile == Profile::Release {
            root_bases(function);
        }
        verify(id, "prepare for the collector", function);
    }
    Ok((program, facts))
}

fn find_program(importer: &Importer, profile: Profile) -> kiln_types::Result<Program> {
    let local = Simplifier::new(importer, profile);
    if profile == Profile::Dev {
        return reach(&local, TypeTests::Follow);
    }
    let world = reach(&local, TypeTests::Trust)?;
    if world.refusals.iter().any(|refused| refused.refusal.fails_build) {
        return Ok(world);
    }
    reach(&local.knowing(&world), TypeTests::Follow)
}
