//! We read what .NET's own readers do.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use kiln_metadata::il::{Opcode, OperandKind};
use kiln_metadata::{Image, Pdb, Table};

use crate::fixtures::{CORELIB, CORELIB_PATH, DOTNET, compile};
use crate::listing;

fn ask(question: &str, file: Option<&Path>) -> Result<String> {
    let output = DOTNET.command().arg(compile("Oracle.cs", &[])?).arg(question).args(file).output()?;
    ensure!(output.status.success() && !output.stdout.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

fn assert_same_lines(ours: &[String], theirs: &str) {
    for (ours, theirs) in ours.iter().zip(theirs.lines()) {
        assert_eq!(ours, theirs);
    }
    assert_eq!(ours.len(), theirs.lines().count());
}

#[test]
fn definitions_and_bodies() -> Result<()> {
    // CoreLib is a 64-bit ReadyToRun image with wide indexes; the sample is plain IL with narrow ones.
    for path in [&*CORELIB_PATH, &compile("Sample.cs", &[])?] {
        let ours = listing::assembly(&Image::parse(&fs::read(path)?)?)?;
        assert_same_lines(&ours, &ask("assembly", Some(path))?);
    }
    Ok(())
}

#[test]
fn sequence_points_and_locals() -> Result<()> {
    for assembly in [compile("Sample.cs", &[])?, compile("Oracle.cs", &[])?] {
        let path = assembly.with_extension("pdb");
        let methods = Image::parse(&fs::read(assembly)?)?.tokens(Table::MethodDef);
        let ours = listing::pdb(&Pdb::parse(&fs::read(&path)?)?, methods)?;
        assert_same_lines(&ours, &ask("pdb", Some(&path))?);
    }
    Ok(())
}

#[test]
fn resource_strings() -> Result<()> {
    let strings = Image::parse(&CORELIB)?.resource_strings()?.unwrap();
    for entry in ask("strings", None)?.split_terminator('\0') {
        let (name, text) = entry.split_once('=').unwrap();
        assert_eq!(strings.get(name)?, Some(text), "{name}");
    }
    assert_eq!(strings.get("NoSuchMessage")?, None);
    Ok(())
}

#[test]
fn opcodes() -> Result<()> {
    // `no.` is in the standard, but not in System.Reflection.Emit.
    let opcodes = (0..=u16::MAX).filter_map(Opcode::from_code).filter(|&opcode| opcode != Opcode::No);
    let describe = |opcode: Opcode| format!("{} {} {}", opcode as u16, opcode.name(), emit_name(opcode.operand_kind()));
    assert_same_lines(&opcodes.map(describe).collect::<Vec<_>>(), &ask("opcodes", None)?);
    Ok(())
}

fn emit_name(kind: OperandKind) -> &'static str {
    match kind {
        OperandKind::None => "InlineNone",
        OperandKind::I8 | OperandKind::U8 => "ShortInlineI",
        OperandKind::I32 => "InlineI",
        OperandKind::I64 => "InlineI8",
        OperandKind::F32 => "ShortInlineR",
        OperandKind::F64 => "InlineR",
        OperandKind::ShortVariable => "ShortInlineVar",
        OperandKind::Variable => "InlineVar",
        OperandKind::ShortTarget => "ShortInlineBrTarget",
        OperandKind::Target => "InlineBrTarget",
        OperandKind::Switch => "InlineSwitch",
        OperandKind::Type => "InlineType",
        OperandKind::Method => "InlineMethod",
        OperandKind::Field => "InlineField",
        OperandKind::Member => "InlineTok",
        OperandKind::Signature => "InlineSig",
        OperandKind::String => "InlineString",
    }
}
