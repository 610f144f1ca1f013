//! Most programs have no array whose indexes start anywhere but at 0, and so need not subtract where they start.

use cranelift_entity::SecondaryMap;
use kiln_abi::object_layout::ARRAY_DATA_OFFSET;
use kiln_import::Importer;
use kiln_ir::builtins::ARRAY_LOWER_BOUND;
use kiln_ir::{Constant, Function, Helper, Op, StaticObject, Type};
use kiln_reach::Program;
use kiln_types::TyKind;

fn are_zero(importer: &Importer, program: &Program) -> bool {
    let starts_at_zero = |object: &StaticObject| {
        let TyKind::MultiArray(_, rank) = object.class().kind() else { return true };
        let bound = |position: u32| object.contents().read(ARRAY_DATA_OFFSET + position * Type::I32.size(), Type::I32);
        (u32::from(rank)..2 * u32::from(rank)).all(|position| bound(position) == Some(Constant::I32(0)))
    };
    !program.is_open
        && !program.functions.contains_key(&importer.helper(Helper::SetLowerBounds))
        && program.objects.iter().all(starts_at_zero)
}

/// True when it replaced a lower bound.
pub(crate) fn fold_lower_bounds(importer: &Importer, program: &Program, function: &mut Function) -> bool {
    let bounds: Vec<_> =
        function.instructions().filter(|&value| function[value].op == Op::Builtin(ARRAY_LOWER_BOUND)).collect();
    if bounds.is_empty() || !are_zero(importer, program) {
        return false;
    }
    let (zero, mut replacements) = (function.add_constant(Constant::I32(0)), SecondaryMap::new());
    bounds.into_iter().for_each(|bound| replacements[bound] = Some(zero));
    function.replace_uses(&replacements);
    true
}
