//! A client run without its library, or with a newer one than it was compiled against.

use kiln_metadata::File;
use kiln_metadata::{Table, Token, rows};
use kiln_types::{Assembly, Context, Member, Resolved, Result};

use crate::fixtures::{failure, library, load, newer_library, read};

fn client_alone() -> Assembly {
    load(&library("Client", &[library("Library", &[])]))
}

/// The client and the newer library.
fn upgraded() -> (Assembly, Assembly) {
    let client = client_alone();
    (client, client.universe().load(read(&newer_library("Library", &[])).unwrap()).unwrap())
}

fn reference(assembly: Assembly, name: &str) -> Result<Member> {
    let image = assembly.metadata();
    let token = image.tokens(Table::MemberRef).find(|&token| image.get::<rows::MemberRef>(token).unwrap().name == name);
    assembly.resolve_token(token.unwrap().0, Context::EMPTY)
}

#[test]
fn a_missing_assembly_fails_only_what_needs_it() {
    let client = client_alone();
    let user = client.find_type("User").unwrap();
    assert_eq!(user.layout().unwrap().size, 16);
    let declared = client.find_type("Base").unwrap().method("M").unwrap();
    assert_eq!(user.resolve_virtual(declared), Ok(Resolved::Method(user.methods_named("M")[1])));
    let missing = "assembly 'Library, Version=0.0.0.0, Culture=neutral, PublicKeyToken=null' was not found";
    assert_eq!(failure(user.method("M").unwrap().signature()), missing);
    assert_eq!(failure(client.find_type("Market").unwrap().base()), missing);
}

#[test]
fn missing_members_are_named() {
    let (client, _) = upgraded();
    assert_eq!(failure(reference(client, "Removed")), "method 'Void Changed`1.Removed(!0)' was not found");
    assert_eq!(failure(reference(client, "Gone")), "field 'Changed`1.Gone' was not found");
    let message = failure(client.find_type("User").unwrap().method("M").unwrap().signature());
    assert!(message.starts_with("type 'Deleted' was not found in assembly 'Library, "), "{message}");
}

#[test]
fn a_method_may_move_to_a_base_class() {
    let Ok(Member::Method(raised)) = reference(upgraded().0, "Raised") else { panic!("it should resolve") };
    assert_eq!(raised.to_string(), "Moved<System.Int32[]>.Raised(System.Int32[])");
}

#[test]
fn a_covariant_override_replaces_one_that_it_never_saw() {
    let (client, library) = upgraded();
    let market = client.find_type("Market").unwrap();
    let unseen = library.find_type("Grocer").unwrap().method("Buy").unwrap();
    assert_eq!(market.resolve_virtual(unseen), Ok(Resolved::Method(market.method("Buy").unwrap())));
}

#[test]
fn a_default_may_be_withdrawn() {
    let (client, library) = upgraded();
    let hi = library.find_type("IGreet").unwrap().method("Hi").unwrap();
    assert_eq!(client.find_type("Silent").unwrap().resolve_virtual(hi), Ok(Resolved::Abstract));
}

#[test]
fn types_that_became_invalid_are_rejected() {
    let (client, _) = upgraded();
    let layout = |name| failure(client.find_type(name).unwrap().layout());
    assert_eq!(layout("Derived"), "'Derived' is invalid: it cannot derive from 'Sealed'");
    assert_eq!(
        layout("Union"),
        "'Union' is invalid: a reference at field 'inner' is misaligned or overlaps a value that is not one"
    );
}

#[test]
fn two_assemblies_cannot_share_a_name() {
    let universe = upgraded().0.universe();
    let older = universe.load(read(&library("Library", &[])).unwrap());
    assert_eq!(failure(older), "'Library' is invalid: another assembly of that name is already loaded");
}

#[test]
fn assemblies_loaded_apart_share_a_name_and_nothing_else() {
    let (_, named) = upgraded();
    let universe = named.universe();
    let bytes = read(&library("Library", &[])).unwrap();
    let [first, second] = [(); 2].map(|()| universe.load_apart(File::Whole(bytes)).unwrap());
    let hashes = [named, first, second].map(|assembly| assembly.find_type("Grocer").unwrap().stable_hash());
    assert!(hashes[0] != hashes[1] && hashes[1] != hashes[2] && hashes[0] != hashes[2], "{hashes:?}");
    assert_eq!(universe.assembly("Library"), Ok(named));
}

#[test]
fn the_binder_decides_the_references_of_an_assembly_loaded_apart() {
    let (client, named) = upgraded();
    let universe = named.universe();
    let older = universe.load_apart(File::Whole(read(&library("Library", &[])).unwrap())).unwrap();
    universe.set_binder(Box::new(move |assembly, token| {
        match assembly.metadata().get::<rows::AssemblyRef>(Token(token)).unwrap().name {
            "Library" => Some(older),
            other => universe.assembly(other).ok(),
        }
    }));
    let apart =
        universe.load_apart(File::Whole(read(&library("Client", &[library("Library", &[])])).unwrap())).unwrap();
    let library_of = |client: Assembly| client.find_type("Market").unwrap().base().unwrap().unwrap().assembly();
    assert_eq!((library_of(client), library_of(apart)), (named, older));
}

#[test]
fn names_may_ignore_case() {
    let corelib = client_alone().universe().corelib();
    let found = corelib.find_nested_ignoring_case(["SYSTEM.collections.generic.list`1", "ENUMERATOR"].into_iter());
    assert_eq!(found, corelib.find_type("System.Collections.Generic.List`1+Enumerator"));
    assert!(corelib.find_nested_ignoring_case(["system.strings"].into_iter()).is_err());
}
