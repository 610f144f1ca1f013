//! The `csharp` view: declarations, statements and expressions as text.

mod attributes;
mod calls;
mod code;
mod constructors;
mod conversions;
mod expressions;
mod handles;
mod literals;
mod locals;
mod members;
mod methods;
mod operators;
mod scope;
mod statements;
mod types;
mod user_operators;

use self::scope::Scope;
use crate::listing::Writer;
use crate::selection::Selection;
use crate::{Decompiler, Listing, Names};

struct Printer<'a> {
    decompiler: &'a Decompiler<'a>,
    selection: &'a Selection,
    scope: Scope,
    out: Writer<'a>,
}

pub fn list(decompiler: &Decompiler, selection: &Selection, names: Names) -> Listing {
    let scope = Scope::new(decompiler.assembly, names);
    let mut printer = Printer { decompiler, selection, scope, out: Writer::new(decompiler, "    ") };
    printer.top_level();

    let mut heading = Writer::new(decompiler, "");
    if names == Names::Legal {
        heading.line("#pragma warning disable");
    }
    for namespace in printer.scope.usings() {
        heading.line(format_args!("using {namespace};"));
    }
    if !heading.listing.lines.is_empty() {
        heading.line("");
    }
    printer.out.listing.lines.splice(..0, heading.listing.lines);
    printer.out.listing
}
