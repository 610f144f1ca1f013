//! The ids that pass each type test. They change with every new type, so they are data, and stay out of the code's text.

use crate::Context;
use crate::declarations::Declarations;
use crate::names::Symbol;
use kiln_ir::Op;
use kiln_simplify::Profile;
use kiln_types::Ty;
use rustc_hash::FxHashSet;
use std::rc::Rc;

enum Ids {
    Range { first: u32, count: u32 },
    Bits(Vec<u32>),
}

impl Ids {
    fn of(context: &Context, target: Ty) -> Option<Self> {
        let instances = context.numbering.instances.search(target);
        let ids = || instances.iter().map(|ty| context.numbering.ids[ty]);
        let (first, count) = (ids().min()?, instances.len() as u32);
        if ids().max() == Some(first + count - 1) {
            return Some(Self::Range { first, count });
        }
        let mut words = vec![0u32; context.numbering.ids.len() / 32 + 1];
        ids().for_each(|id| words[id as usize / 32] |= 1 << (id % 32));
        Some(Self::Bits(words))
    }

    fn declare(&self, declarations: &mut Declarations, target: Ty) -> Rc<str> {
        declarations.symbol(Symbol::Instances(target), |_, name| match self {
            Self::Range { .. } => format!("extern const uint32_t {name}_first, {name}_count;"),
            Self::Bits(_) => format!("extern const uint32_t {name}[];"),
        })
    }
}

/// Whether `object` has one of the compiled types that can be cast to `target`.
pub fn test_of_ids(declarations: &mut Declarations, object: &str, target: Ty) -> String {
    let Some(ids) = Ids::of(declarations.context, target) else { return "false".into() };
    let name = ids.declare(declarations, target);
    match ids {
        Ids::Range { .. } => format!("kiln::has_type_in_range({object}, {name}_first, {name}_count)"),
        Ids::Bits(_) => format!("kiln::has_type_in_set({object}, {name})"),
    }
}

/// The linker drops those that no test came to need.
pub fn print(declarations: &mut Declarations) -> String {
    let (context, mut out, mut seen) = (declarations.context, String::new(), FxHashSet::default());
    let functions = context.program.functions.values().filter(|_| context.profile == Profile::Release);
    for op in functions.flat_map(|function| function.instructions().map(|value| function[value].op)) {
        if let Op::IsInstance(target) = op
            && seen.insert(target)
            && let Some(ids) = Ids::of(context, target)
        {
            let name = ids.declare(declarations, target);
            match ids {
                Ids::Range { first, count } => {
                    line!(out, "const uint32_t {name}_first = {first}, {name}_count = {count};")
                }
                Ids::Bits(words) => {
                    let words: Vec<String> = words.iter().map(|word| format!("{word:#x}")).collect();
                    line!(out, "const uint32_t {name}[] = {{{}}};", words.join(", "));
                }
            }
        }
    }
    out
}
