//! The allocations, indirect calls and checks that a finished function still holds.

use super::reasons::Reasons;
use super::{Finding, Holder, Kind, Site};
use crate::compiled::allocates;
use crate::{Compiled, Map, Set, Subject};
use kiln_import::Origin;
use kiln_ir::{Block, Function, FunctionId, Helper, Op, Position, Value};
use kiln_metadata::il::Opcode;
use kiln_types::Method;

#[derive(Default)]
pub struct Costs {
    pub findings: Vec<Finding>,
    /// The sites that still allocate, in the heap or the frame.
    pub allocating: Set<Site>,
    pub indirect: Set<Site>,
    /// The sites that test an index, themselves or in what is inlined there.
    pub checked: Set<Site>,
    pub calls: Map<Site, Set<Method>>,
    /// What is called from code that has no IL, such as an inlined thunk.
    pub forwarded: Set<Method>,
}

pub fn find(compiled: &Compiled, subject: &Subject, holder: &Holder) -> Costs {
    let mut costs = Costs::default();
    for &(id, function) in &holder.functions {
        let reasons = Reasons::new(compiled, id, function);
        for &block in &reasons.cfg.order {
            for &value in &function[block].instructions {
                let Some(position) = function[value].position else {
                    if let Op::Call(callee) = function[value].op {
                        costs.forwarded.insert(callee.method);
                    }
                    continue;
                };
                let Some(site) = anchor(subject, id, function, position) else { continue };
                costs.note_site(compiled, function, function[value].op, position);
                if let Some((kind, what, why)) = describe(compiled, &reasons, block, value, position) {
                    let origin = |method: Method| compiled.importer().origin(method.assembly());
                    let in_library = position.method != site.0
                        && !origin(position.method).is_user()
                        && !boxes_machine(function[value].op);
                    let mut callers = function.positions_around(Some(position)).map(|outer| outer.method);
                    let inlined =
                        callers.find(|&method| origin(method) != Origin::Overlay).filter(|&method| method != site.0);
                    let inlined = inlined.map_or(String::new(), |method| format!(" in {method}"));
                    let text = compiled.names.short(format_args!("{what}{inlined}: {why}"));
                    costs.findings.push(Finding { site, kind, text, in_library });
                }
            }
        }
        for remark in function.remarks.iter().filter(|remark| !Reasons::explains_a_cost(remark)) {
            let position = remark.position.unwrap_or(Position::new(id.method, 0));
            let site = anchor(subject, id, function, position);
            costs.findings.extend(site.map(|site| Finding {
                site,
                kind: Kind::Note,
                in_library: false,
                text: compiled.names.short(&remark.text),
            }));
        }
    }
    costs
}

impl Costs {
    fn note_site(&mut self, compiled: &Compiled, function: &Function, op: Op, position: Position) {
        let site = (position.method, position.offset);
        if allocates(op) || matches!(op, Op::NewInFrame(_)) {
            self.allocating.insert(site);
        }
        if op == Op::Check(Helper::IndexOutOfRange) || library_thrower(compiled, op).is_some() {
            self.checked.extend(function.positions_around(Some(position)).map(|outer| (outer.method, outer.offset)));
        }
        match op {
            Op::CallVirtual(_) | Op::CallIndirect => _ = self.indirect.insert(site),
            Op::Call(callee) => _ = self.calls.entry(site).or_default().insert(callee.method),
            _ => {}
        }
    }
}

/// The subject's instruction that `position` belongs to. The overlay's code for a method stands at that one's start.
fn anchor(subject: &Subject, id: FunctionId, function: &Function, position: Position) -> Option<Site> {
    let own = function.positions_around(Some(position)).find(|outer| subject.includes(outer.method));
    own.map(|own| (own.method, own.offset)).or(subject.includes(id.method).then_some((id.method, 0)))
}

/// What the instruction costs, if it does, and why it is there.
fn describe(
    compiled: &Compiled,
    reasons: &Reasons,
    block: Block,
    value: Value,
    position: Position,
) -> Option<(Kind, String, String)> {
    let check = |what: &str, why: &str| (Kind::Check, what.into(), why.into());
    Some(match reasons.function[value].op {
        op if boxes_machine(op) => {
            (Kind::Allocation, "the state machine's box".into(), "it is made when the method first suspends".into())
        }
        Op::New(ty) | Op::NewArray(ty) => (Kind::Allocation, ty.to_string(), reasons.allocation(block, value)),
        Op::Box(ty) => (Kind::Box, ty.to_string(), reasons.allocation(block, value)),
        Op::NewInFrame(ty) => (Kind::OffHeap, ty.to_string(), "it is in the stack frame, as no callee keeps it".into()),
        Op::CallVirtual(selector) => (Kind::IndirectCall, selector.to_string(), reasons.indirect_call(block, value)),
        Op::CallIndirect => (Kind::IndirectCall, "a delegate or pointer".into(), reasons.indirect_call(block, value)),
        Op::Check(Helper::IndexOutOfRange) => check("bounds", &reasons.bounds(block, value)),
        Op::Check(Helper::NullReference | Helper::NullDelegateTarget) => check("null", &reasons.null(value)),
        Op::Check(Helper::DivideByZero) => check("division", "nothing here shows that the divisor is not 0"),
        Op::Check(Helper::Overflow) => check("overflow", "the ranges of the operands allow it"),
        Op::Check(Helper::ArrayTypeMismatch) => check("array type", "the array may be one of a derived class"),
        Op::Check(Helper::NotFinite) => check("finite", "the number may be infinite or NaN"),
        Op::Initialize(ty) => check(&format!("static constructor of {ty}"), &reasons.initializer(value)),
        Op::IsInstance(ty) | Op::IsExactly(ty) if is_cast(position) => {
            check(&format!("cast to {ty}"), "objects of other types can get here")
        }
        op => {
            let thrower = library_thrower(compiled, op)?;
            check(thrower.name(), "nothing here shows that the test before it passes")
        }
    })
}

/// The class library checks its arguments with a test, and a call that only throws.
fn library_thrower(compiled: &Compiled, op: Op) -> Option<Method> {
    let Op::Call(callee) = op else { return None };
    let traits = compiled.importer().traits(callee);
    (traits.never_returns && traits.origin == Origin::Framework).then_some(callee.method)
}

fn boxes_machine(op: Op) -> bool {
    matches!(op, Op::New(ty) if ty.name().starts_with("AsyncStateMachineBox"))
}

fn is_cast(position: Position) -> bool {
    let code = position.method.body().ok().flatten().map_or(&[][..], |body| body.code);
    let opcode = code.get(position.offset as usize).and_then(|&byte| Opcode::from_code(byte.into()));
    matches!(opcode, Some(Opcode::Castclass | Opcode::Unbox | Opcode::UnboxAny))
}
