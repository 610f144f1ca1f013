//! The methods that a library shows to C.

use super::declared::INTEROP;
use crate::Importer;
use kiln_ir::{FunctionId, Role};
use kiln_types::{AttributeValue, Method, Ty};

pub struct Export {
    pub name: String,
    pub function: FunctionId,
}

impl Importer {
    /// The entry assembly's `[UnmanagedCallersOnly]` methods that have an `EntryPoint`, in the order of their declaration.
    pub fn exports(&self) -> Vec<Export> {
        let export = |&method: &Method| {
            let arguments = method.attribute(INTEROP, "UnmanagedCallersOnlyAttribute")?.arguments().ok()?;
            let (_, value) = arguments.named.into_iter().find(|(name, _)| name == "EntryPoint")?;
            let AttributeValue::String(Some(name)) = value else { return None };
            Some(Export { name, function: FunctionId { method, role: Role::NativeEntry } })
        };
        self.entry().types().into_iter().flat_map(Ty::methods).filter_map(export).collect()
    }
}
