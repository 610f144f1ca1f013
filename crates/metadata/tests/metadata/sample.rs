//! What we read from `programs/Sample.cs` is what it says.

use std::fs;

use anyhow::Result;
use kiln_metadata::il::{self, Opcode, Operand};
use kiln_metadata::{Cause, Cell, Image, Pdb, Platform, Table, Token};

use crate::fixtures::compile;

#[test]
fn strings_keep_unpaired_surrogates() -> Result<()> {
    let bytes = fs::read(compile("Sample.cs", &[])?)?;
    let image = Image::parse(&bytes)?;
    let parse = image.tokens(Table::MethodDef).find(|&method| image.method_name(method) == Ok("Parse")).unwrap();
    let instructions = il::decode(image.body(parse)?.unwrap().code)?;
    let load = instructions.iter().find(|instruction| instruction.opcode == Opcode::Ldstr).unwrap();
    let Operand::Token(token) = load.operand else { panic!("{load:?}") };
    assert_eq!(image.user_string(Token(token))?, [0x68, 0xE9, 0xD800]);
    Ok(())
}

#[test]
fn field_data_is_found_and_bounded() -> Result<()> {
    let bytes = fs::read(compile("Sample.cs", &[])?)?;
    let image = Image::parse(&bytes)?;
    let primes = image.tokens(Table::Field).find(|&field| image.field_rva(field) != Ok(None)).unwrap();
    assert_eq!(image.field_data(primes, 12)?.unwrap(), [2_i32, 3, 5].map(i32::to_le_bytes).as_flattened());
    assert_eq!(image.field_data(primes, u32::MAX).unwrap_err().cause, Cause::Truncated);
    Ok(())
}

#[test]
fn the_assembly_names_its_separate_pdb() -> Result<()> {
    let path = compile("Sample.cs", &[])?;
    let bytes = fs::read(&path)?;
    let image = Image::parse(&bytes)?;
    let reference = image.pdb_reference()?.unwrap();
    assert!(reference.path.ends_with("Sample.pdb"), "{reference:?}");
    assert_eq!(reference.id, Pdb::parse(&fs::read(path.with_extension("pdb"))?)?.id());
    assert_eq!(image.embedded_pdb()?, None);
    Ok(())
}

#[test]
fn an_embedded_pdb_gives_lines_and_names() -> Result<()> {
    let bytes = fs::read(compile("Sample.cs", &["-debug:embedded"])?)?;
    let image = Image::parse(&bytes)?;
    let pdb_bytes = image.embedded_pdb()?.unwrap();
    let pdb = Pdb::parse(&pdb_bytes)?;
    assert_eq!(pdb.id(), image.pdb_reference()?.unwrap().id);

    let main = image.entry_point().unwrap();
    assert_eq!(image.method_name(main)?, "Main");
    let first = pdb.sequence_points(main)?[0];
    assert_eq!(first.span.map(|span| (span.start_line, span.start_column)), Some((8, 9)));
    assert!(pdb.document_path(first.document)?.ends_with("/Sample.cs"));
    assert_eq!(pdb.local_names(main)?.iter().map(|local| local.name).collect::<Vec<_>>(), ["total", "argument"]);

    let mut swollen = bytes.clone();
    let size_at = bytes.windows(4).position(|part| part == b"MPDB").unwrap() + 4;
    swollen[size_at..][..4].fill(0xFF);
    assert!(Image::parse(&swollen)?.embedded_pdb().unwrap_err().to_string().contains("past 256 MB"));
    Ok(())
}

#[test]
fn rows_lead_to_their_children_and_back() -> Result<()> {
    let bytes = fs::read(compile("Sample.cs", &[])?)?;
    let image = Image::parse(&bytes)?;
    let only = |table, parent| -> Result<Token> {
        let children = image.children(table, parent)?;
        assert!(children.len() == 1 && image.parent(children[0])? == parent, "{children:?}");
        Ok(children[0])
    };
    let sample = image.parent(image.entry_point().unwrap())?;
    assert!(image.parent(sample)?.is_null());
    let [overlaid, generic] = image.children(Table::TypeDef, sample)?[..] else { panic!("two types are nested") };
    assert_eq!(image.cell(only(Table::ClassLayout, overlaid)?, b"class_size")?, Cell::Number(16));
    assert_eq!(image.cell(only(Table::Property, generic)?, b"name")?, Cell::Text("Item"));
    assert_eq!(image.cell(only(Table::Event, generic)?, b"name")?, Cell::Text("Disposed"));
    assert_eq!(image.cell(only(Table::GenericParam, generic)?, b"owner")?, Cell::Token(generic));
    assert_eq!(image.cell(sample, b"signature").unwrap_err().cause, Cause::Missing("such column"));
    assert_eq!(image.platform()?, Platform::NEUTRAL);
    Ok(())
}
