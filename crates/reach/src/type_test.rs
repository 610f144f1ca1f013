//! Branches that can be taken only in a program that has a certain type.

use kiln_ir::{Block, Condition, Exit, Function, Op, Value};
use kiln_types::Ty;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Needs {
    /// An object that can be cast to the type, as for `x is T`.
    Instance(Ty),
    /// Some other use of the type's descriptor, as for `type == typeof(T)`.
    Descriptor(Ty),
}

#[derive(Clone, Copy)]
pub(crate) struct TypeTest {
    pub needs: Needs,
    /// The number of the edge that is taken when the test passes.
    pub passed: usize,
    /// The constant that the test compares with.
    pub descriptor: Option<Value>,
}

pub(crate) fn type_test_of(function: &Function, block: Block) -> Option<TypeTest> {
    let terminator = &function[block].terminator;
    let condition = &function[terminator.operand.filter(|_| terminator.exit == Exit::Branch)?];
    let instance_test = |op, passed| match op {
        Op::IsInstance(ty) => Some(TypeTest { needs: Needs::Instance(ty), passed, descriptor: None }),
        _ => None,
    };
    match (condition.op, &condition.operands[..]) {
        (Op::Compare(Condition::Equal), &[test, zero]) if function.integer(zero) == Some(0) => {
            instance_test(function[test].op, 1)
        }
        (Op::Compare(relation @ (Condition::Equal | Condition::NotEqual)), operands) => {
            let (value, ty) = operands.iter().find_map(|&value| Some((value, function.named_type(value)?)))?;
            let passed = usize::from(relation == Condition::NotEqual);
            Some(TypeTest { needs: Needs::Descriptor(ty), passed, descriptor: Some(value) })
        }
        (op, _) => instance_test(op, 0),
    }
}
