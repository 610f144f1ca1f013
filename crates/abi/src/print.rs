//! The layouts as C++ and as C#.

use crate::declare::{Constants, Record};
use crate::{descriptor, heap, object, open, program, thread};
use core::fmt::{self, Display, Formatter, Write};

/// Prints C++ structs and constants under their Rust names. The fixed-width integer types must be declared first.
pub struct CppDeclarations;

/// Prints a C# file in namespace `Kiln`, with names in Pascal case. Its structs are partial.
pub struct CSharpDeclarations;

fn records() -> impl Iterator<Item = &'static Record> {
    [object::RECORDS, descriptor::RECORDS, program::RECORDS, thread::RECORDS, heap::RECORDS, open::RECORDS]
        .into_iter()
        .flatten()
}

fn constants() -> impl Iterator<Item = &'static Constants> {
    [object::CONSTANTS, descriptor::CONSTANTS, heap::CONSTANTS].into_iter().flatten()
}

impl Display for CppDeclarations {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for record in records() {
            writeln!(out, "struct {};", record.name)?;
        }
        for record in records() {
            writeln!(out, "struct {} {{", record.name)?;
            for (name, ty) in record.fields {
                write!(out, "    {}{:*<depth$} {name}", ty.cpp, "", depth = ty.pointer_depth)?;
                match ty.array_length {
                    Some(length) => writeln!(out, "[{length}];")?,
                    None => writeln!(out, ";")?,
                }
            }
            writeln!(out, "}};")?;
        }
        for group in constants() {
            writeln!(out, "namespace {} {{", group.name)?;
            for (name, value) in group.values {
                writeln!(out, "constexpr {} {name} = {value};", group.ty.cpp)?;
            }
            writeln!(out, "}}")?;
        }
        Ok(())
    }
}

impl Display for CSharpDeclarations {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "namespace Kiln;")?;
        for record in records() {
            writeln!(out, "public unsafe partial struct {}\n{{", record.name)?;
            for (name, ty) in record.fields {
                let name = Pascal(name);
                match ty.array_length {
                    Some(length) => writeln!(out, "    public fixed {} {name}[{length}];", ty.csharp)?,
                    None => writeln!(out, "    public {}{:*<depth$} {name};", ty.csharp, "", depth = ty.pointer_depth)?,
                }
            }
            writeln!(out, "}}")?;
        }
        for group in constants() {
            writeln!(out, "public static class {}\n{{", Pascal(group.name))?;
            for (name, value) in group.values {
                writeln!(out, "    public const {} {} = {value};", group.ty.csharp, Pascal(name))?;
            }
            writeln!(out, "}}")?;
        }
        Ok(())
    }
}

struct Pascal(&'static str);

impl Display for Pascal {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for (index, letter) in self.0.split('_').flat_map(str::char_indices) {
            out.write_char(if index == 0 { letter.to_ascii_uppercase() } else { letter.to_ascii_lowercase() })?;
        }
        Ok(())
    }
}
