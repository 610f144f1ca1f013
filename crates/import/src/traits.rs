//! What can be said about a function without importing it.

use crate::{Effort, Importer, Origin, Past, asynchronous};
use kiln_ir::{FunctionId, Role};
use kiln_metadata::il::{self, Opcode};
use kiln_metadata::{Token, rows};
use kiln_types::{Method, Signature};

#[derive(Clone, Copy, Debug)]
pub struct Traits {
    /// The bytes of IL, or 0 when the compiler writes the body.
    pub il_size: usize,
    pub never_returns: bool,
    pub has_handlers: bool,
    pub wants_inlining: bool,
    pub forbids_inlining: bool,
    pub origin: Origin,
    pub effort: Effort,
    pub past: Past,
}

impl Importer {
    pub fn traits(&self, id: FunctionId) -> Traits {
        let past = self.past(id);
        let effort = match past {
            Past::Idle => Effort::Core,
            _ if past.is_surely_hot() => Effort::Full,
            _ => self.effort(id),
        };
        let id = id.original();
        let source = self.overlay.replacement(id.method).ok().flatten().unwrap_or(id.method);
        let forwards = self.forwards_async(id);
        let has_il = matches!(id.role, Role::Body | Role::NullReceiver) && !forwards;
        let body = has_il.then(|| source.body().ok().flatten()).flatten();
        Traits {
            il_size: body.as_ref().map_or(0, |body| body.code.len()),
            never_returns: id.role == Role::Body && self.never_returns(id.method),
            has_handlers: body.is_some_and(|body| !body.clauses.is_empty()),
            wants_inlining: source.is_aggressive_inlining()
                || forwards
                || id.role == Role::AsyncStart
                || asynchronous::inspects_task(id.method),
            forbids_inlining: !forwards && source.is_no_inlining()
                || id.role == Role::NullReceiver
                || self.is_seldom_run(id.method)
                || asynchronous::needs_frame(id),
            effort,
            past,
            origin: self.origin(id.method.assembly()),
        }
    }

    /// The positions of the arguments that are types whose members the method says that it may reflect on.
    pub fn reflected_arguments(&self, method: Method) -> Vec<usize> {
        let takes_type = |signature: &Signature| signature.parameters.contains(&self.universe.known.system_type);
        if self.is_open() || !method.signature().is_ok_and(takes_type) || self.overlay.refusal(method).is_some() {
            return Vec::new();
        }
        let (assembly, first) = (method.assembly(), usize::from(!method.is_static()));
        let is_marked = |&token: &Token| {
            assembly
                .attributes_of(token)
                .any(|attribute| attribute.type_name().1 == "DynamicallyAccessedMembersAttribute")
        };
        let marked = assembly.metadata().params(Token(method.token())).into_iter().flatten().filter(is_marked);
        let rows = marked.filter_map(|token| assembly.metadata().get::<rows::Param>(token).ok());
        rows.filter_map(|row| Some(first + usize::from(row.sequence.checked_sub(1)?))).collect()
    }

    pub(crate) fn keeps_frame(&self, id: FunctionId) -> bool {
        let is_waived =
            || self.overlay.replacement(id.method).ok().flatten().is_some_and(Method::is_aggressive_inlining);
        asynchronous::needs_frame(id) || id.method.is_no_inlining() && !self.forwards_async(id) && !is_waived()
    }

    fn never_returns(&self, method: Method) -> bool {
        let source = self.overlay.replacement(method).ok().flatten().unwrap_or(method);
        let Ok(Some(body)) = source.body() else { return false };
        // The bodies of intrinsics are often a lone `throw`, which is not what they do.
        !source.has_attribute("System.Runtime.CompilerServices", "IntrinsicAttribute")
            && !source.owner().has_attribute("System.Runtime.CompilerServices", "IntrinsicAttribute")
            && body.code.last() != Some(&(Opcode::Ret as u8))
            && il::decode(body.code).is_ok_and(|code| {
                let has = |opcodes: &[Opcode]| code.iter().any(|instruction| opcodes.contains(&instruction.opcode));
                let loops = code.iter().any(|from| from.targets().iter().any(|&target| target <= from.offset));
                has(&[Opcode::Throw]) && !has(&[Opcode::Ret, Opcode::Jmp]) && !loops
            })
    }
}
