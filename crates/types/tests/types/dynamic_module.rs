//! Assemblies that are built row by row.

use kiln_metadata::{Growing, Table, Token};
use kiln_types::{Assembly, Context, Target, Universe};

use crate::fixtures::{failure, names, universe};

const NONE: Token = Token(0);

fn define(universe: &'static Universe, name: &str) -> (Assembly, &'static Growing) {
    let tables = &*Box::leak(Box::<Growing>::default());
    tables.add_row(Table::Assembly, NONE, &[0, 1, 0, 0, 0, 0, 0, tables.add_text(name), 0]).unwrap();
    (universe.define_assembly(tables).unwrap(), tables)
}

fn add_class(assembly: Assembly, tables: &Growing, name: &str) -> Token {
    let object = assembly.refer_to_type(assembly.universe().corelib(), NONE, "System", "Object").unwrap();
    tables.add_row(Table::TypeDef, NONE, &[1, tables.add_text(name), 0, object.0, 0, 0]).unwrap()
}

#[test]
fn types_refer_to_each_other_before_they_are_complete() {
    let (assembly, tables) = define(universe(Target::X64), "Built");
    let [first, second] = ["First", "Second"].map(|name| add_class(assembly, tables, name));
    for (owner, name, class) in [(first, "next", second), (second, "previous", first), (first, "last", second)] {
        let signature = tables.add_blob(&[0x06, 0x12, (class.row() << 2) as u8]);
        tables.add_row(Table::Field, owner, &[6, tables.add_text(name), signature]).unwrap();
    }
    let first = assembly.complete_type(first.0).unwrap();
    assert_eq!(names(first.fields()), ["First.next", "First.last"]);
    assert_eq!(first.layout().unwrap().reference_offsets, [8, 16]);
    assert!(failure(first.fields()[0].ty()).starts_with("type 'Second' was not found"));
    assert!(assembly.find_type("Second").is_err());

    let second = assembly.complete_type(second.0).unwrap();
    assert_eq!((first.fields()[0].ty(), assembly.find_type("Second")), (Ok(second), Ok(second)));
}

#[test]
fn namesakes_stay_apart() {
    let universe = universe(Target::X64);
    let (user, _) = define(universe, "User");
    let [first, second] = [(); 2].map(|()| {
        let (assembly, tables) = define(universe, "Twin");
        let ty = assembly.complete_type(add_class(assembly, tables, "Same").0).unwrap();
        let reference = user.refer_to_type(assembly, NONE, "", "Same").unwrap();
        assert_eq!(user.resolve_type(reference.0, Context::EMPTY), Ok(ty));
        ty
    });
    assert_ne!(first.stable_hash(), second.stable_hash());
}
