//! Where an indirect call went in a training run, in terms of this program.

use crate::guesses::Guess;
use crate::snapshot::Snapshot;
use kiln_import::lasting_name;
use kiln_ir::{Function, FunctionId, Op, Role, Value};
use kiln_reach::Program;
use kiln_simplify::accepts;
use kiln_types::Ty;
use rustc_hash::FxHashMap;

/// What the names in a profile stand for. Several things may share one.
#[derive(Default)]
pub(crate) struct Names {
    classes: FxHashMap<String, Vec<Ty>>,
    functions: FxHashMap<String, Vec<FunctionId>>,
}

impl Names {
    pub fn of(program: &Program) -> Self {
        let mut names = Self::default();
        program.constructed.iter().for_each(|&class| names.classes.entry(lasting_name(class)).or_default().push(class));
        let has_address = |id: &&FunctionId| matches!(id.role, Role::Body | Role::IgnoringTarget | Role::Unboxing);
        for &id in program.functions.keys().filter(has_address) {
            names.functions.entry(lasting_name(id.method)).or_default().push(id);
        }
        names
    }
}

pub(crate) struct Observed {
    /// The likeliest first.
    pub guesses: Vec<Guess>,
    /// Whether the run was one of this program.
    pub is_own: bool,
}

/// `None` if the call was not counted.
pub(crate) fn targets(program: &Snapshot, function: &Function, call: Value) -> Option<Observed> {
    let (call, mut guesses) = (&function[call], Vec::<Guess>::new());
    let past = program.importer.past_of_il(call.position?.method);
    for (name, share) in past.record()?.targets.get(&call.position?.offset)? {
        let found = if let Op::CallVirtual(selector) = call.op {
            let required = program.importer.receiver_type(selector);
            let mut classes = program.names().classes.get(name).into_iter().flatten();
            let class = classes.find(|class| class.can_cast_to(required).unwrap_or(false));
            class.and_then(|&class| Some(Guess::for_classes(program.importer.resolve(class, selector).ok()?, &[class])))
        } else {
            let mut functions = program.names().functions.get(name).into_iter().flatten();
            let fits = |&&target: &&FunctionId| accepts(target, function.types_of(&call.operands[1..]), call.ty);
            functions.find(fits).map(|&target| Guess::for_classes(target, &[]))
        };
        let Some(found) = found else { continue };
        match guesses.iter_mut().find(|guess| guess.target == found.target) {
            Some(same) => (same.class, same.share) = (None, same.share.map(|sum| sum + share)),
            None => guesses.push(Guess { share: Some(*share), ..found }),
        }
    }
    guesses.sort_by(|a, b| b.share.unwrap_or_default().total_cmp(&a.share.unwrap_or_default()));
    Some(Observed { guesses, is_own: past.is_own() })
}
