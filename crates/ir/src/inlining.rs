//! What a function remembers of the calls that were inlined into it.

use crate::{Exit, Function, FunctionId, Position, Value};
use kiln_types::Method;

/// Calls that fold to nothing still leave their records, which can double with each level. So past this many, only an
/// instruction that may throw keeps the calls inside a body. The others count as part of the call that was inlined.
const MOST_RECORDS: usize = 1 << 13;

/// A call that has been replaced with its callee's body.
#[derive(Clone, Copy, Debug)]
pub struct InlinedCall {
    pub callee: FunctionId,
    pub position: Option<Position>,
}

/// A function that is running, whether or not it has a frame of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Activation {
    pub id: FunctionId,
    /// The method whose IL it is in, and the offset that stack traces give.
    pub at: Option<(Method, u32)>,
}

/// How the instructions of a body are placed in the function that they are copied to. The default leaves them alone.
#[derive(Clone, Copy, Default)]
pub struct Inlining {
    position: Option<Position>,
    /// The number of the call; those of the body's own inlined calls follow it.
    call: u32,
    forgets_inner_calls: bool,
    /// How much of the callee's heat comes from this call, if that is known.
    share: Option<f32>,
    /// That of the call, if the body has none of its own and all of it runs each time.
    heat: Option<f32>,
}

impl Inlining {
    /// Records in `caller` that `body` replaces a call of `callee`.
    pub fn begin(caller: &mut Function, position: Option<Position>, callee: FunctionId, body: &Function) -> Self {
        let calls = &mut caller.inlined_calls;
        calls.push(InlinedCall { callee, position });
        let forgets_inner_calls = calls.len() + body.inlined_calls.len() > MOST_RECORDS;
        let share = position.filter(|_| body.heat > 0.0).map(|position| position.heat / body.heat);
        let share = share.filter(|&share| share > 0.0 && share < 1.0);
        let is_straight =
            || body.blocks.values().all(|block| !matches!(block.terminator.exit, Exit::Branch | Exit::Switch));
        let heat =
            position.map(|position| position.heat).filter(|&heat| heat > 0.0 && body.heat == 0.0 && is_straight());
        let inlining = Self { position, call: calls.len() as u32, forgets_inner_calls, share, heat };
        if !forgets_inner_calls {
            let renumber = |inner: &InlinedCall| InlinedCall {
                position: inner.position.map(|position| inlining.renumber(position)).or(position),
                ..*inner
            };
            calls.extend(body.inlined_calls.iter().map(renumber));
        }
        inlining
    }

    /// The position that an instruction of `body` has in `caller`.
    pub fn place(self, caller: &mut Function, body: &Function, instruction: Value) -> Option<Position> {
        match (body[instruction].position, body[instruction].op.may_throw()) {
            (position, true) if self.forgets_inner_calls => self.copy_calls_around(caller, body, position),
            (None, true) => self.position,
            (position, _) => position.map(|position| self.renumber(position)),
        }
    }

    fn renumber(self, position: Position) -> Position {
        let call = self.call + if self.forgets_inner_calls { 0 } else { position.call };
        Position { call, heat: self.heat.unwrap_or(position.heat * self.share.unwrap_or(1.0)), ..position }
    }

    fn copy_calls_around(self, caller: &mut Function, body: &Function, position: Option<Position>) -> Option<Position> {
        let Some(position) = position else { return self.position };
        let Some(inner) = body.call_around(position) else { return Some(self.renumber(position)) };
        let outer = self.copy_calls_around(caller, body, inner.position);
        caller.inlined_calls.push(InlinedCall { position: outer, ..inner });
        Some(Position { call: caller.inlined_calls.len() as u32, ..self.renumber(position) })
    }
}

impl Function {
    /// `position`, then that of the inlined call that it lies in, and so on outwards.
    pub fn positions_around(&self, position: Option<Position>) -> impl Iterator<Item = Position> {
        std::iter::successors(position, |&inner| self.call_around(inner)?.position)
    }

    /// What is running at `position` of this function, which is `id`, from the innermost inlined call outwards.
    pub fn activations(&self, id: FunctionId, mut position: Option<Position>) -> Vec<Activation> {
        let mut activations = Vec::new();
        loop {
            let at = position.map(|position| (position.method, position.reported_offset));
            let call = position.and_then(|position| self.call_around(position));
            activations.push(Activation { id: call.map_or(id, |call| call.callee), at });
            let Some(call) = call else { return activations };
            position = call.position;
        }
    }

    fn call_around(&self, position: Position) -> Option<InlinedCall> {
        let call = *self.inlined_calls.get(position.call.checked_sub(1)? as usize)?;
        call.position.is_none_or(|outer| outer.call < position.call).then_some(call)
    }
}
