//! Divides the functions among units.

use crate::Context;
use crate::names::{Symbol, stable_hash};
use crate::text::words;
use kiln_ir::FunctionId;
use kiln_simplify::Profile;

pub struct Part {
    pub name: String,
    pub functions: Vec<FunctionId>,
    pub is_cold: bool,
}

/// Functions are sorted by name, and a unit ends after each whose hash is rare. So an edit moves no other boundary,
/// and programs that use the same part of the class library share its units.
pub fn partition(context: &Context) -> Vec<Part> {
    let (typical_length, longest) = match context.profile {
        Profile::Dev => (100, 400),
        Profile::Release => (200, 400),
    };
    let mut functions: Vec<FunctionId> = context.program.functions.keys().copied().collect();
    let group_of = |id: FunctionId| {
        if context.importer.past(id).is_surely_hot() && !context.facts.is_cold(id) {
            return (false, "hot", false);
        }
        let assembly = id.method.assembly();
        let is_library = !context.importer.origin(assembly).is_user();
        let is_specialised = is_library && context.importer.serves_user(id);
        (is_library && !is_specialised, if is_library { "library" } else { assembly.name() }, context.facts.is_cold(id))
    };
    functions.sort_by_cached_key(|&id| {
        let outermost = std::iter::successors(Some(id.method.owner()), |ty| ty.declaring_type()).last();
        (group_of(id), outermost.map(|ty| (ty.namespace(), ty.name())), context.names.of(Symbol::Function(id)))
    });
    let belong_together = |&a: &FunctionId, &b: &FunctionId| {
        let is_small_program = context.profile == Profile::Release && !group_of(a).0;
        group_of(a) == group_of(b) && (is_small_program || stable_hash(a) % typical_length != 0)
    };
    let parts = functions.chunk_by(belong_together).flat_map(|run| run.chunks(longest));
    let part = |functions: &[FunctionId]| {
        let (_, group, is_cold) = group_of(functions[0]);
        let name = format!("{}-{}", words(group), context.names.of(Symbol::Function(functions[0])));
        Part { name, functions: functions.to_vec(), is_cold }
    };
    parts.map(part).collect()
}
