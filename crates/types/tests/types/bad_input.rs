//! Metadata that no single compilation would produce gives errors.

use kiln_metadata::Table;
use kiln_types::{Assembly, Context, MAXIMUM_DEPTH, Member, Result, Target, TypeError};

use crate::fixtures::{failure, library, load, newer_library, read, universe};

#[test]
fn cycles_are_errors() {
    let newer = |name, other| newer_library(name, &[library(other, &[])]);
    let ping = load(&newer("Ping", "Pong"));
    ping.universe().load(read(&newer("Pong", "Ping")).unwrap()).unwrap();
    let ty = |name| ping.find_type(name).unwrap();
    assert!(failure(ty("PingClass").layout()).ends_with("its base classes form a cycle or nest too deeply"));
    assert!(failure(ty("IPing").interfaces()).ends_with("its interfaces form a cycle or nest too deeply"));
    assert!(failure(ty("PingStruct").value_size()).ends_with("it contains itself or nests too deeply"));
    assert_eq!(failure(ping.find_type("Wanderer")), "'Wanderer' is invalid: its forwarders form a loop");
}

#[test]
fn instantiations_are_checked() {
    let universe = universe(Target::X64);
    let (pair, object) = (universe.core_type("System.ValueTuple`2").unwrap(), universe.known.object);
    assert!(failure(pair.instantiate(&[object])).ends_with("it takes 2 generic arguments, not 1"));
    assert!(failure(pair.instantiate(&[object, object.by_ref()])).ends_with("cannot be a generic argument"));
    assert_eq!(failure(pair.substitute(Context::EMPTY)), "'T1' is invalid: no such generic parameter is in scope");

    let deepest = (0..MAXIMUM_DEPTH).fold(object, |ty, _| pair.instantiate(&[ty, ty]).unwrap());
    assert!(deepest.to_string().len() < 10_000);
    assert!(failure(deepest.value_size()).ends_with("it is too large"));
    assert!(matches!(pair.instantiate(&[deepest, object]), Err(TypeError::TooDeep { .. })));
}

#[test]
fn malformed_names_and_tokens_are_errors() {
    let corelib = universe(Target::X64).corelib();
    for name in ["", "System.Int32[", "System.Nullable`1[[System.Int32]", "System.Int32]", "System.Int32, "] {
        assert!(failure(corelib.resolve_type_name(name)).ends_with("it is not the name of a type"), "{name}");
    }
    for token in [0, 0x0200_0000, 0x02FF_FFFF, 0x06FF_FFFF, 0x0AFF_FFFF, 0x7000_0001] {
        assert!(matches!(corelib.resolve_token(token, Context::EMPTY), Err(TypeError::BadImage { .. })), "{token:x}");
    }
}

/// Changes each byte of an assembly's metadata in turn.
#[test]
fn damage_never_panics() {
    let original = read(&library("Members", &[])).unwrap();
    let find = |text: &[u8]| original.windows(text.len()).position(|bytes| bytes == text).unwrap();
    let (start, name) = (find(b"BSJB"), find(b"Members\0"));
    let universe = universe(Target::X64);
    let mut rejected = 0;
    for offset in start..original.len() {
        let damaged = original.to_vec().leak();
        // With a name of its own, each copy can join the same universe.
        damaged[name..][..7].copy_from_slice(format!("M{offset:06}").as_bytes());
        damaged[offset] = damaged[offset].wrapping_add(1 << (offset % 8));
        rejected += match universe.load(damaged) {
            Err(TypeError::InvalidType { .. }) => 0,
            loaded => loaded.map_or(1, failures).min(1),
        };
    }
    assert_eq!(failures(load(&library("Members", &[]))), 0);
    assert!(rejected > 100, "only {rejected} changes were noticed");
}

fn failures(assembly: Assembly) -> usize {
    let arguments = &*vec![assembly.universe().known.object].leak();
    let context = Context { type_arguments: arguments, method_arguments: arguments };
    let tables = [Table::TypeDef, Table::TypeSpec, Table::MethodDef, Table::Field, Table::MemberRef, Table::MethodSpec];
    let tokens = tables.into_iter().flat_map(|table| assembly.metadata().tokens(table));
    tokens.filter(|token| assembly.resolve_token(token.0, context).and_then(examine).is_err()).count()
}

fn examine(member: Member) -> Result<()> {
    match member {
        Member::Type(ty) => {
            ty.interfaces()?;
            ty.finalizer()?;
            ty.attributes().iter().try_for_each(|attribute| attribute.arguments().map(drop))?;
            if !ty.is_open() {
                ty.layout()?;
            }
            Ok(())
        }
        Member::Method(method) => method.signature().and(method.owner().resolve_virtual(method)).map(drop),
        Member::Field(field) => field.ty().and(field.initial_data()).map(drop),
    }
}
