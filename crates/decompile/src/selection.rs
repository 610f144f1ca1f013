//! Which types and members a listing shows. Both views walk the same tree of types.

use kiln_types::{Field, Method, Ty};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Decompiler, Subject};

#[derive(Default)]
pub struct Selection {
    pub is_assembly: bool,
    /// The types to show within each type, and at the top level, in metadata order.
    nested: FxHashMap<Option<Ty>, Vec<Ty>>,
    /// Other types appear only as the frame around some of their members.
    whole: FxHashSet<Ty>,
    methods: FxHashSet<Method>,
    fields: FxHashSet<Field>,
}

impl Selection {
    pub fn of(decompiler: &Decompiler, subject: Subject) -> Self {
        let mut selection = Self { is_assembly: subject == Subject::Assembly, ..Self::default() };
        match subject {
            Subject::Assembly => selection.whole.extend(decompiler.assembly.types()),
            Subject::Type(root) => {
                let is_inside = |&ty: &Ty| enclosing(ty).any(|outer| outer == root.definition());
                selection.whole.extend(decompiler.assembly.types().into_iter().filter(is_inside));
            }
            Subject::Method(method) => {
                let companions = decompiler.companions(method);
                selection.whole.extend(companions.types);
                selection.methods.extend(companions.methods.into_iter().chain([method.definition()]));
                selection.fields.extend(companions.fields);
            }
        }
        let owners = selection.methods.iter().map(|method| method.owner());
        let owners = owners.chain(selection.fields.iter().map(|field| field.owner()));
        let mut shown: Vec<_> = owners.chain(selection.whole.iter().copied()).flat_map(enclosing).collect();
        shown.retain(|ty| ty.token() != 0 && ty.assembly() == decompiler.assembly);
        shown.sort_by_key(|ty| ty.token());
        shown.dedup();
        for ty in shown {
            selection.nested.entry(ty.declaring_type()).or_default().push(ty);
        }
        selection
    }

    pub fn types_in(&self, outer: Option<Ty>) -> &[Ty] {
        self.nested.get(&outer).map_or(&[], Vec::as_slice)
    }

    pub fn is_whole(&self, ty: Ty) -> bool {
        self.whole.contains(&ty)
    }

    pub fn has_method(&self, method: Method) -> bool {
        self.is_whole(method.owner()) || self.methods.contains(&method)
    }

    pub fn has_field(&self, field: Field) -> bool {
        self.is_whole(field.owner()) || self.fields.contains(&field)
    }
}

/// A type, then the types around it from the inside out.
pub fn enclosing(ty: Ty) -> impl Iterator<Item = Ty> {
    std::iter::successors(Some(ty), |ty| ty.declaring_type())
}
