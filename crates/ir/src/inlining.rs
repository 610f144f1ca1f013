//! What a function remembers of the calls that were inlined into it.

use crate::{Function, FunctionId, Inlined, Instruction, Position};
use kiln_types::Method;

/// Calls that fold to nothing still leave their records, which can double with each level. So past this many, a
/// body's instructions count as those of the call that was inlined, whatever call inside it they came from.
const MOST_RECORDS: usize = 1 << 13;

/// A call that has been replaced with its callee's body.
#[derive(Clone, Copy, Debug)]
pub struct InlinedCall {
    pub callee: Method,
    pub position: Option<Position>,
}

/// How the instructions of a body are placed in the function that they are copied to. The default leaves them alone.
#[derive(Clone, Copy, Default)]
pub struct Inlining {
    frames: Inlined,
    /// The number of the call; those of the body's own inlined calls follow it.
    call: u32,
    forgets_inner_calls: bool,
}

impl Inlining {
    /// Records in `caller` that `body` replaces a call of `callee`.
    pub fn begin(caller: &mut Function, position: Option<Position>, callee: FunctionId, body: &Function) -> Self {
        let calls = &mut caller.inlined_calls;
        calls.push(InlinedCall { callee: callee.method, position });
        let forgets_inner_calls = calls.len() + body.inlined_calls.len() > MOST_RECORDS;
        let inlining = Self { frames: Inlined::at(callee, position), call: calls.len() as u32, forgets_inner_calls };
        if !forgets_inner_calls {
            let renumber = |inner: &InlinedCall| InlinedCall {
                position: inner.position.map(|position| inlining.renumber(position)).or(position),
                ..*inner
            };
            calls.extend(body.inlined_calls.iter().map(renumber));
        }
        inlining
    }

    /// The position that an instruction of the body has in the caller.
    pub fn place(self, instruction: &Instruction) -> Option<Position> {
        self.frames.place(instruction).map(|position| self.renumber(position))
    }

    fn renumber(self, position: Position) -> Position {
        Position { call: self.call + if self.forgets_inner_calls { 0 } else { position.call }, ..position }
    }
}

impl Function {
    /// `position`, then that of the inlined call that it lies in, and so on outwards.
    pub fn positions_around(&self, position: Option<Position>) -> impl Iterator<Item = Position> {
        std::iter::successors(position, |inner| {
            let outer = self.inlined_calls.get(inner.call.checked_sub(1)? as usize)?.position?;
            (outer.call < inner.call).then_some(outer)
        })
    }
}
