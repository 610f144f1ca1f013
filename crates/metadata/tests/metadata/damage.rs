//! Damaged files give errors, never panics.

use std::cell::Cell;
use std::fs;

use kiln_metadata::rows::ManifestResource;
use kiln_metadata::{Image, Pdb, ResourceStrings, Result, Table, publicize};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::fixtures::{DOTNET, compile};
use crate::framework::decode_bodies;
use crate::listing;

const CASES: u32 = 5000;

/// Runs `read` on copies of `original` with a few bytes changed, and on each of its prefixes. Some copies must be
/// refused and some accepted, or else the damage is not reaching the reader's depths.
fn survives_damage(original: &[u8], read: impl Fn(&[u8]) -> Result<()>) {
    assert_eq!(read(original), Ok(()));
    let byte = prop_oneof![any::<u8>(), Just(0), Just(0xFF)];
    let config = ProptestConfig {
        cases: CASES,
        rng_seed: RngSeed::Fixed(335),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let refused = Cell::new(0);
    let outcome = TestRunner::new(config).run(&vec((0..original.len(), byte), 1..12), |changes| {
        let mut damaged = original.to_vec();
        for (offset, byte) in changes {
            damaged[offset] = byte;
        }
        refused.update(|count| count + u32::from(read(&damaged).is_err()));
        Ok(())
    });
    outcome.unwrap();
    assert!((1..CASES).contains(&refused.get()), "{} of {CASES} refused", refused.get());

    let refused_prefixes = (0..original.len()).filter(|&length| read(&original[..length]).is_err()).count();
    assert!(refused_prefixes > original.len() / 2);
}

#[test]
fn assemblies() -> anyhow::Result<()> {
    survives_damage(&fs::read(compile("Sample.cs", &["-debug:embedded"])?)?, |bytes| {
        let image = Image::parse(bytes)?;
        // All of these run, so that one's error does not hide another's panic.
        let outcomes = [
            listing::assembly(&image).map(drop),
            decode_bodies(&image).map(drop),
            image.tokens(Table::Field).try_for_each(|field| image.field_data(field, 12).map(drop)),
            image.resource_strings().map(drop),
            image.pdb_reference().map(drop),
            image.embedded_pdb().map(drop),
            publicize(bytes).map(drop),
        ];
        outcomes.into_iter().collect()
    });
    Ok(())
}

#[test]
fn pdbs() -> anyhow::Result<()> {
    let path = compile("Sample.cs", &[])?;
    let assembly = fs::read(&path)?;
    let image = Image::parse(&assembly)?;
    survives_damage(&fs::read(path.with_extension("pdb"))?, |bytes| {
        listing::pdb(&Pdb::parse(bytes)?, image.tokens(Table::MethodDef)).map(drop)
    });
    Ok(())
}

#[test]
fn resources() -> anyhow::Result<()> {
    let assembly = fs::read(DOTNET.framework_assembly("System.Linq"))?;
    let image = Image::parse(&assembly)?;
    let resources = image.rows::<ManifestResource>().collect::<Result<Vec<_>>>()?;
    let (_, messages) = resources.iter().find(|(_, resource)| resource.name.ends_with(".resources")).unwrap();
    assert_eq!(image.resource_strings()?.unwrap().get("NoElements")?, Some("Sequence contains no elements"));
    survives_damage(image.resource_data(messages)?.unwrap(), |bytes| {
        let strings = ResourceStrings::parse(bytes)?;
        ["NoElements", "NoMatch", "MoreThanOneMatch"].iter().try_for_each(|name| strings.get(name).map(drop))
    });
    Ok(())
}
