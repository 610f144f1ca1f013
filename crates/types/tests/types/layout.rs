//! What the oracle cannot say about layout.

use kiln_types::{Primitive, Target};

use crate::fixtures::{library, load, universe};

#[test]
fn references_are_listed_through_structs_and_inline_arrays() {
    let assembly = load(&library("Layouts", &[]));
    let offsets = |name| &assembly.resolve_type_name(name).unwrap().layout().unwrap().reference_offsets;
    assert_eq!(offsets("Layouts.Variant"), &[0]);
    // Each element is a reference, then a byte padded to eight.
    assert_eq!(offsets("Layouts.Three`1[Layouts.Variant]"), &[0, 16, 32]);
    // The header, the base's byte, a short, then the struct at 16 with its two references first.
    assert_eq!(offsets("Layouts.Holder`1[Layouts.WithReferences]"), &[16, 24]);
}

#[test]
fn a_buffer_never_ends_where_its_object_does() {
    let assembly = load(&library("Layouts", &[]));
    let size = |name| assembly.resolve_type_name(name).unwrap().object_size().unwrap();
    assert_eq!(size("Layouts.EndsInBuffer"), 8 + 24 + 8);
    assert_eq!(size("Layouts.Three`1[System.Int64]"), 8 + 24 + 8);
    assert_eq!(size("Layouts.PaddingAfterBuffer"), 8 + 12 + 4);
    assert_eq!(size("Layouts.Padded"), 8 + 24);
    assert_eq!(size("Layouts.Empty"), 16);
}

#[test]
fn the_target_sizes_vectors() {
    let universe = universe(Target::ARM64);
    let vector = universe.core_type("System.Numerics.Vector`1").unwrap();
    assert_eq!(vector.instantiate(&[universe.primitive(Primitive::I32)]).unwrap().value_size(), Ok(16));
}

#[test]
fn dropped_fields_leave_derived_classes_too() {
    let assembly = load(&library("Layouts", &[]));
    assembly.universe().keep_only_fields(assembly.find_type("Layouts.Odd").unwrap(), Vec::new());
    let derived = assembly.find_type("Layouts.NothingLarger").unwrap();
    assert_eq!(derived.layout().unwrap().fields, [(derived.field("a").unwrap(), 8)]);
}
