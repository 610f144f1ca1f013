//! Opens up a copy of an assembly, so that C# can be compiled against its internals.

use std::collections::HashSet;

use crate::flags::{access, field, method, method_semantics, type_def};
use crate::rows::{Event, Field, MethodDef, MethodImpl, TypeDef};
use crate::schema::{Column, column};
use crate::{Image, Result, Table, Token};

/// A copy of an assembly in which types, fields and methods are public, and no field is read-only. It is meant only
/// as a reference for the C# compiler. Tokens and signatures are unchanged, so the result binds to the original.
///
/// Finalizers and explicit interface implementations keep their access: C# cannot name them, and it recognises them by
/// it. Where an event and its backing field share a name, the name means the field, and the event takes the name of
/// its `add` accessor.
pub fn publicize(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut copy = Patched { image: &Image::parse(bytes)?, original: bytes, bytes: bytes.to_vec() };
    open_types(&mut copy)?;
    open_fields(&mut copy)?;
    open_methods(&mut copy)?;
    rename_clashing_events(&mut copy)?;
    Ok(copy.bytes)
}

struct Patched<'a> {
    image: &'a Image<'a>,
    original: &'a [u8],
    bytes: Vec<u8>,
}

impl Patched<'_> {
    fn set(&mut self, column: Column, token: Token, value: impl Into<u32>) -> Result<()> {
        let cell = self.image.tables.cell_bytes(column, token)?;
        let start = cell.as_ptr().addr() - self.original.as_ptr().addr();
        self.bytes[start..][..cell.len()].copy_from_slice(&value.into().to_le_bytes()[..cell.len()]);
        Ok(())
    }
}

fn open_types(copy: &mut Patched) -> Result<()> {
    // The first row is `<Module>`, which is not a real type.
    for row in copy.image.rows::<TypeDef>().skip(1) {
        let (token, TypeDef { flags, .. }) = row?;
        let is_nested = flags & type_def::VISIBILITY_MASK >= type_def::NESTED_PUBLIC;
        let visibility = if is_nested { type_def::NESTED_PUBLIC } else { type_def::PUBLIC };
        copy.set(column!(TypeDef.flags), token, flags & !type_def::VISIBILITY_MASK | visibility)?;
    }
    Ok(())
}

fn open_fields(copy: &mut Patched) -> Result<()> {
    for row in copy.image.rows::<Field>() {
        let (token, Field { flags, .. }) = row?;
        copy.set(column!(Field.flags), token, flags & !(access::MASK | field::INIT_ONLY) | access::PUBLIC)?;
    }
    Ok(())
}

fn open_methods(copy: &mut Patched) -> Result<()> {
    let implementations: HashSet<Token> =
        copy.image.rows::<MethodImpl>().map(|row| Ok(row?.1.body)).collect::<Result<_>>()?;
    for row in copy.image.rows::<MethodDef>() {
        let (token, MethodDef { flags, name, .. }) = row?;
        let is_finalizer = name == "Finalize" && flags & method::VIRTUAL != 0;
        let is_explicit = flags & access::MASK == access::PRIVATE && implementations.contains(&token);
        if !is_finalizer && !is_explicit {
            copy.set(column!(MethodDef.flags), token, flags & !access::MASK | access::PUBLIC)?;
        }
    }
    Ok(())
}

/// The string heap cannot grow in place, so the new name has to be one that is already there.
fn rename_clashing_events(copy: &mut Patched) -> Result<()> {
    let image = copy.image;
    for event in image.tokens(Table::Event) {
        let name = image.get::<Event>(event)?.name;
        for accessor in image.accessors(event) {
            let accessor = accessor?;
            if accessor.semantics & method_semantics::ADD == 0 {
                continue;
            }
            for field in image.fields(image.method_owner(accessor.method)?)? {
                if image.get::<Field>(field)?.name == name {
                    copy.set(column!(Event.name), event, image.tables.cell(column!(MethodDef.name), accessor.method)?)?;
                }
            }
        }
    }
    Ok(())
}
