//! Exception clauses, and the lock of a synchronized method.
//!
//! While the `try` block of a `catch` or filter runs, its record is in the thread's chain of handlers. A throw picks
//! the record that will catch, and then each frame on the way visits the landing pads of its clauses from the inside
//! out. A `finally` block exists once; a variable says where to go on after it.

use super::{Part, Translator};
use crate::emit::Typed;
use crate::failure::{Result, invalid};
use kiln_ir::builtins::{CATCHER, ENTER_TRY, LEAVE_TRY, RESUME_UNWINDING, TAKE_EXCEPTION};
use kiln_ir::{Block, Constant, Edge, Exit, FunctionId, Role, SlotData, Terminator, Type, Value};
use kiln_metadata::{Clause, ClauseKind};
use kiln_types::Ty;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Regions {
    /// The block that runs before the first instruction.
    pub prologue: Option<Block>,
    states: Vec<ClauseState>,
    /// The clauses whose landing pads are in use but not yet built.
    unbuilt: Vec<usize>,
    /// The address of the variables that the method shares with its filters.
    shared: Option<Value>,
    /// The object that a synchronized method locks, and the landing pad that unlocks it.
    lock: Option<(Value, Block)>,
}

/// The values are the addresses of slots.
struct ClauseState {
    pad: Option<Block>,
    /// The handler record of a `catch` or filter; the suspended catcher of a `finally` or fault.
    record: Value,
    exception: Value,
    /// For a `finally` or fault: 0 to go on unwinding, else the number of a continuation.
    way_out: Value,
    end: Option<Block>,
    continuations: Vec<Block>,
    continuation_by_target: FxHashMap<u32, usize>,
}

fn protects(clause: &Clause, offset: u32) -> bool {
    (clause.try_start..clause.try_end).contains(&offset)
}

fn is_in_handler(clause: &Clause, offset: u32) -> bool {
    (clause.handler_start..clause.handler_end).contains(&offset)
}

fn catches(clause: &Clause) -> bool {
    matches!(clause.kind, ClauseKind::Catch(_) | ClauseKind::Filter(_))
}

impl<'a> Translator<'a> {
    pub(super) fn declare_shared_record(&mut self, words: u32) {
        self.regions.shared = match self.part {
            Part::Filter(_) => Some(self.out.parameters()[1]),
            Part::Whole => (words > 0).then(|| {
                let record = SlotData::buffer(Type::I64, words, "shared");
                let slot = self.out.function.slots.push(record);
                self.out.constant(Constant::Slot(slot))
            }),
        };
    }

    pub(super) fn shared_record(&mut self) -> Value {
        self.regions.shared.unwrap_or_else(|| self.out.zero(Type::Addr))
    }

    pub(super) fn begin_method(&mut self) -> Result<()> {
        let (method, owner) = (self.declared, self.declared.owner());
        let triggers = method.is_static() || method.is_constructor() || owner.is_value_type() || owner.is_interface();
        if triggers && !owner.is_before_field_init() {
            self.out.initialize(owner);
        }
        self.out.enter_emitted_body();
        let handler = Type::of(self.out.importer.overlay.handler)?;
        for clause in &self.body.clauses {
            let kinds = [
                (if catches(clause) { handler } else { Type::Addr }, "clause"),
                (Type::Ref, "exception"),
                (Type::I32, "way_out"),
            ];
            let [record, exception, way_out] = kinds.map(|(ty, name)| {
                let slot = self.out.function.add_slot(ty, Some(name));
                self.out.constant(Constant::Slot(slot))
            });
            let (continuations, continuation_by_target) = Default::default();
            self.regions.states.push(ClauseState {
                pad: None,
                record,
                exception,
                way_out,
                end: None,
                continuations,
                continuation_by_target,
            });
        }
        if method.is_synchronized() {
            let object = if method.is_static() { self.out.descriptor(owner) } else { self.read_argument(0) };
            self.call_monitor("Enter", object)?;
            self.regions.lock = Some((object, self.out.add_block(&[])));
        }
        // The prologue ends here, so that what the first instructions establish is not taken to hold everywhere.
        let first = self.out.add_block(&[]);
        self.regions.prologue = self.out.current_block();
        self.out.jump(first, &[]);
        self.out.enter(first, self.regions.prologue);
        Ok(())
    }

    pub(super) fn end_method(&mut self) -> Result<()> {
        let Some((object, _)) = self.regions.lock else { return Ok(()) };
        let unwind = self.out.unwind.take();
        self.call_monitor("Exit", object)?;
        self.out.unwind = unwind;
        Ok(())
    }

    fn call_monitor(&mut self, name: &str, object: Value) -> Result<()> {
        for method in self.out.importer.universe.core_type("System.Threading.Monitor")?.methods_named(name) {
            if method.signature()?.parameters.len() == 1 {
                self.out.call(method, &[object.into()])?;
            }
        }
        Ok(())
    }

    /// The clauses that are active in this function; a filter runs outside all of them.
    fn clauses(&self) -> impl DoubleEndedIterator<Item = (usize, Clause)> + use<'a> {
        self.body.clauses[..self.regions.states.len()].iter().copied().enumerate()
    }

    pub(super) fn landing_pad_at(&mut self, offset: u32) -> Option<Edge> {
        self.landing_pad_after(0, offset)
    }

    fn landing_pad_after(&mut self, skipped: usize, offset: u32) -> Option<Edge> {
        let Some((index, _)) = self.clauses().skip(skipped).find(|(_, clause)| protects(clause, offset)) else {
            return self.regions.lock.map(|(_, pad)| pad.into());
        };
        let pad = self.regions.states[index].pad.get_or_insert_with(|| {
            self.regions.unbuilt.push(index);
            self.out.add_block(&[])
        });
        Some((*pad).into())
    }

    /// Links the records of the clauses that protect `target` but not `from`, outermost first.
    pub(super) fn enter_try_blocks(&mut self, from: Option<u32>, target: u32) -> Result<()> {
        let is_entered = |clause: &Clause| protects(clause, target) && !from.is_some_and(|from| protects(clause, from));
        for (index, clause) in self.clauses().rev().filter(|(_, clause)| is_entered(clause)) {
            if target != clause.try_start && !from.is_some_and(|from| self.handles_exceptions_of(&clause, from)) {
                return invalid("a jump into the middle of a try block");
            }
            let (mut caught, mut filter, mut shared) =
                (self.out.zero(Type::Ref), self.out.i64(0), self.out.zero(Type::Addr));
            match clause.kind {
                ClauseKind::Catch(token) if self.caught_type(token)?.is_none() || self.out.wraps_thrown_objects() => {
                    if let Some(ty) = self.caught_type(token)? {
                        caught = self.out.descriptor(ty);
                    }
                }
                ClauseKind::Catch(_) | ClauseKind::Filter(_) => {
                    let id = FunctionId { method: self.declared, role: Role::Filter(index as u32) };
                    (filter, shared) = (self.out.constant(Constant::Function(id)), self.shared_record());
                }
                ClauseKind::Finally | ClauseKind::Fault => continue,
            }
            self.out.builtin(ENTER_TRY, Type::Void, &[self.regions.states[index].record, caught, filter, shared]);
        }
        Ok(())
    }

    /// Whether `offset` is in a `catch` of the clause's try block, from which `leave` may go anywhere in that block.
    fn handles_exceptions_of(&self, clause: &Clause, offset: u32) -> bool {
        let is_sibling = |other: &Clause| (other.try_start, other.try_end) == (clause.try_start, clause.try_end);
        self.clauses().any(|(_, other)| catches(&other) && is_sibling(&other) && is_in_handler(&other, offset))
    }

    /// `None` for a clause that catches everything. Whatever is thrown travels as an `Exception`.
    fn caught_type(&self, token: u32) -> Result<Option<Ty>> {
        let ty = self.out.method.type_operand(token)?;
        let universe = ty.universe();
        let catches_all =
            ty == universe.known.object || ty == universe.known.exception && self.out.wraps_thrown_objects();
        Ok((!catches_all).then_some(ty))
    }

    pub(super) fn leave(&mut self) -> Result<()> {
        let (from, target) = (self.instruction().offset, self.instruction().targets()[0]);
        self.stack.clear();
        for (index, clause) in self.clauses().filter(|(_, clause)| protects(clause, from) && !protects(clause, target))
        {
            if catches(&clause) {
                self.out.builtin(LEAVE_TRY, Type::Void, &[self.regions.states[index].record]);
            } else if clause.kind == ClauseKind::Finally && !self.run_finally(index, target)? {
                return Ok(());
            }
        }
        self.go_to(Some(from), target)
    }

    /// Jumps to a `finally` block. Continues after it, unless the way from there to `target` is already built.
    fn run_finally(&mut self, index: usize, target: u32) -> Result<bool> {
        let state = &mut self.regions.states[index];
        let count = state.continuations.len();
        let number = *state.continuation_by_target.entry(target).or_insert(count);
        self.start_finally(index, number as i32 + 1)?;
        if number == count {
            let continuation = self.out.add_block(&[]);
            self.regions.states[index].continuations.push(continuation);
            self.out.enter(continuation, self.regions.prologue);
        }
        Ok(number == count)
    }

    fn start_finally(&mut self, index: usize, way_out: i32) -> Result<()> {
        let way_out = self.out.i32(way_out);
        self.out.store(Type::I32, self.regions.states[index].way_out, way_out);
        self.start_handler(index, None)
    }

    fn start_handler(&mut self, index: usize, exception: Option<Typed>) -> Result<()> {
        let clause = self.body.clauses[index];
        self.stack = exception.into_iter().collect();
        // Coming from the try block enters just the try blocks that start with the handler.
        self.go_to(Some(clause.try_start), clause.handler_start)
    }

    fn innermost_handler(&self, accepts: fn(&Clause) -> bool) -> Result<usize> {
        let offset = self.instruction().offset;
        self.clauses()
            .find(|(_, clause)| accepts(clause) && is_in_handler(clause, offset))
            .map_or_else(|| invalid("not inside a handler"), |found| Ok(found.0))
    }

    pub(super) fn end_finally(&mut self) -> Result<()> {
        let index = self.innermost_handler(|clause| !catches(clause))?;
        let end = *self.regions.states[index].end.get_or_insert_with(|| self.out.add_block(&[]));
        self.out.jump(end, &[]);
        Ok(())
    }

    pub(super) fn rethrow(&mut self) -> Result<()> {
        let index = self.innermost_handler(catches)?;
        let exception = self.out.load(Type::Ref, self.regions.states[index].exception);
        self.out.throw_with("Rethrow", &[exception])
    }

    /// False when there was nothing left to build.
    pub(super) fn build_landing_pads(&mut self) -> Result<bool> {
        let unbuilt = std::mem::take(&mut self.regions.unbuilt);
        for &index in &unbuilt {
            let (clause, ClauseState { pad, record, exception, .. }) =
                (self.body.clauses[index], &self.regions.states[index]);
            let (Some(pad), record, exception) = (*pad, *record, *exception) else { continue };
            self.out.enter(pad, self.regions.prologue);
            self.out.unwind = self.landing_pad_after(index + 1, clause.try_start);
            let catcher = self.out.builtin(CATCHER, Type::Addr, &[]);
            if catches(&clause) {
                self.build_catch(index, catcher)?;
            } else {
                let pending = self.out.builtin(TAKE_EXCEPTION, Type::Ref, &[]);
                self.out.store(Type::Addr, record, catcher);
                self.out.store(Type::Ref, exception, pending);
                self.start_finally(index, 0)?;
            }
        }
        Ok(!unbuilt.is_empty())
    }

    fn build_catch(&mut self, index: usize, catcher: Value) -> Result<()> {
        let (clause, record) = (self.body.clauses[index], self.regions.states[index].record);
        self.out.builtin(LEAVE_TRY, Type::Void, &[record]);
        // No search for a catcher goes past a clause that catches everything.
        let is_elsewhere = match clause.kind {
            ClauseKind::Catch(token) if self.caught_type(token)?.is_none() => self.out.bool(false),
            _ => self.out.compare(kiln_ir::Condition::NotEqual, catcher, record),
        };
        self.out.when(is_elsewhere, |out| {
            out.terminate(Terminator::new(Exit::Unwind, None, []));
            Ok(())
        })?;
        // Later clauses of the same try block do not protect this handler.
        let is_sibling = |other: &Clause| {
            catches(other) && protects(other, clause.try_start) && !protects(other, clause.handler_start)
        };
        if let Some((outermost, _)) = self.clauses().skip(index + 1).filter(|(_, other)| is_sibling(other)).last() {
            self.out.builtin(LEAVE_TRY, Type::Void, &[self.regions.states[outermost].record]);
        }
        let exception = self.out.builtin(TAKE_EXCEPTION, Type::Ref, &[]);
        self.out.store(Type::Ref, self.regions.states[index].exception, exception);
        let thrown = self.out.thrown_object(exception)?;
        self.start_handler(index, Some(thrown.into()))
    }

    /// Builds what follows each `finally` block, now that all the ways through it are known.
    pub(super) fn finish_regions(&mut self) -> Result<()> {
        for (index, clause) in self.clauses() {
            let ClauseState { end: Some(end), record, exception, way_out, .. } = self.regions.states[index] else {
                continue;
            };
            let resume = self.out.add_block(&[]);
            self.out.enter(end, self.regions.prologue);
            let way_out = self.out.load(Type::I32, way_out);
            let ways = std::iter::once(&resume).chain(&self.regions.states[index].continuations);
            self.out.terminate(Terminator::new(Exit::Switch, Some(way_out), ways.map(|&block| block.into())));
            self.out.enter_merge(resume);
            self.out.unwind = self.landing_pad_after(index + 1, clause.try_start);
            let (exception, catcher) = (self.out.load(Type::Ref, exception), self.out.load(Type::Addr, record));
            self.resume_unwinding(exception, catcher);
        }
        if let Some((_, pad)) = self.regions.lock {
            self.out.enter(pad, self.regions.prologue);
            self.out.unwind = None;
            let catcher = self.out.builtin(CATCHER, Type::Addr, &[]);
            let exception = self.out.builtin(TAKE_EXCEPTION, Type::Ref, &[]);
            self.end_method()?;
            self.resume_unwinding(exception, catcher);
        }
        Ok(())
    }

    fn resume_unwinding(&mut self, exception: Value, catcher: Value) {
        self.out.builtin(RESUME_UNWINDING, Type::Void, &[exception, catcher]);
        self.out.terminate(Terminator::new(Exit::Unwind, None, []));
    }
}
