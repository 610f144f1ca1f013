//! Translates one IL body, visiting only the code that folding leaves reachable.
//!
//! Variables become stack slots, which a later pass promotes to values. The evaluation stack becomes block parameters.

mod cached_delegates;
mod flow;
mod instructions;
mod invocations;
mod machines;
mod memory;
mod positions;
mod probes;
mod regions;
mod tail_calls;
mod varargs;
mod variables;

use crate::emit::{Emitter, Typed, is_made_at_run_time};
use crate::failure::{Failure, Result, invalid};
use crate::{Past, Statements};
use flow::Label;
use kiln_ir::{Position, Type, Value};
use kiln_metadata::il::{self, Instruction, Opcode, Operand};
use kiln_metadata::{Body, ClauseKind};
use kiln_types::{Field, Member, Method, Ty};
use regions::Regions;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use variables::Variable;

pub(crate) use machines::Rewrite;

/// The type of a stack entry, by offset and depth, where it is wider than what the first path brings.
pub(crate) type Widenings = FxHashMap<(u32, usize), Type>;

/// Which code of a method to translate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    Whole,
    Filter(usize),
}

#[derive(Clone, Copy, Default)]
struct Prefixes {
    constrained: Option<Ty>,
    volatile: bool,
    unaligned: bool,
    read_only: bool,
    tail: bool,
}

struct Translator<'a> {
    out: Emitter<'a>,
    /// The method that callers name; the code may be that of its replacement.
    declared: Method,
    part: Part,
    body: &'a Body<'static>,
    code: &'a [Instruction],
    /// The index of the instruction being translated.
    cursor: usize,
    stack: Vec<Typed>,
    prefixes: Prefixes,
    arguments: Vec<Variable>,
    locals: Vec<Variable>,
    labels: FxHashMap<u32, Label>,
    /// The offsets of the labels that have been reached but not translated.
    pending: BTreeSet<u32>,
    regions: Regions,
    rewrite: Option<Rewrite>,
    /// 1 when the method is a link in a chain of tail calls. None when it never adds to one.
    is_tail_called: Option<Value>,
    widenings: &'a mut Widenings,
    /// See [`Position::reported_offset`].
    reported_offset: u32,
    /// Present when a debugger must be able to stop at each.
    statements: Option<Statements>,
    past: Past,
    /// Of the block being translated.
    heat: f32,
}

/// Translates the IL of the emitter's method as the body of `declared`.
pub(crate) fn translate(
    out: &mut Emitter,
    declared: Method,
    part: Part,
    rewrite: Option<Rewrite>,
    widenings: &mut Widenings,
) -> Result<()> {
    let source = out.method;
    let Some(body) = source.body()? else { return invalid("the method has no body") };
    let code: Vec<_> = il::decode(body.code)?.into_iter().map(Instruction::canonical).collect();
    let start = match part {
        Part::Filter(clause) => match body.clauses.get(clause).map(|clause| clause.kind) {
            Some(ClauseKind::Filter(offset)) => offset,
            Some(ClauseKind::Catch(token)) => {
                return out.filter_by_type(source.type_operand(token)?);
            }
            _ => return invalid("no such filter"),
        },
        Part::Whole => 0,
    };
    let statements = out.importer.settings.debuggable.then(|| out.importer.statements(source)).flatten();
    let past = out.importer.past_of_il(source);
    let mut translator = Translator {
        out: out.for_method(source),
        declared,
        part,
        body: &body,
        code: &code,
        cursor: 0,
        stack: Vec::new(),
        prefixes: Prefixes::default(),
        arguments: Vec::new(),
        locals: Vec::new(),
        labels: flow::find_labels(&code, &body, start)?,
        pending: BTreeSet::new(),
        regions: Regions::default(),
        rewrite,
        is_tail_called: None,
        widenings,
        reported_offset: start,
        statements,
        past,
        heat: 0.0,
    };
    translator.out.position = Some(Position::new(source, start));
    translator.run(start)
}

impl<'a> Translator<'a> {
    fn run(&mut self, start: u32) -> Result<()> {
        self.declare_variables()?;
        match self.part {
            Part::Whole if self.uses_varargs()? => return self.out.throw_with("ThrowVarargsNotSupported", &[]),
            Part::Whole => {
                self.join_tail_calls()?;
                self.begin_method()?;
            }
            Part::Filter(_) => {
                let exception = self.out.parameters()[0];
                let thrown = self.out.thrown_object(exception)?;
                self.push(thrown);
            }
        }
        self.note_entry();
        self.go_to(None, start)?;
        loop {
            while let Some(offset) = self.pending.pop_first() {
                self.translate_block(offset)?;
            }
            if !self.build_landing_pads()? {
                return self.finish_regions();
            }
        }
    }

    fn translate_block(&mut self, offset: u32) -> Result<()> {
        self.enter_label(offset);
        self.note_block(offset);
        self.cursor = self.code.partition_point(|instruction| instruction.offset < offset);
        while self.out.is_reachable() {
            let instruction = self.instruction();
            self.begin_instruction();
            match self.translate_instruction().and_then(|()| self.advance()) {
                Err(Failure::StackWidened) => return Err(Failure::StackWidened),
                Err(failure @ (Failure::Invalid(_) | Failure::Type(_) | Failure::Rejected(..)))
                    if is_made_at_run_time(self.out.method) =>
                {
                    return Err(failure);
                }
                Err(Failure::Invalid(problem)) => {
                    self.out.stop(Failure::Invalid(format!("IL_{:04x}: {problem}", instruction.offset)));
                }
                Err(failure) => self.out.stop(failure),
                Ok(()) => {}
            }
        }
        Ok(())
    }

    fn advance(&mut self) -> Result<()> {
        if !self.out.is_reachable() {
            return Ok(());
        }
        let next = self.next_offset()?;
        if self.labels.contains_key(&next) {
            return self.go_to(Some(self.instruction().offset), next);
        }
        self.cursor += 1;
        Ok(())
    }

    fn instruction(&self) -> &'a Instruction {
        &self.code[self.cursor]
    }

    fn next_offset(&self) -> Result<u32> {
        self.code.get(self.cursor + 1).map_or_else(|| invalid("the code runs past its end"), |next| Ok(next.offset))
    }

    /// The instruction that many places on, if nothing can jump in between.
    fn peek(&self, distance: usize) -> Option<&'a Instruction> {
        let following = self.code.get(self.cursor + 1..=self.cursor + distance)?;
        following.iter().all(|next| !self.labels.contains_key(&next.offset)).then(|| following.last())?
    }

    fn is_next(&self, opcodes: &[Opcode]) -> bool {
        self.peek(1).is_some_and(|next| opcodes.contains(&next.opcode))
    }

    fn push(&mut self, value: impl Into<Typed>) {
        self.stack.push(value.into());
    }

    fn pop(&mut self) -> Result<Typed> {
        self.stack.pop().map_or_else(|| invalid("the stack is empty"), Ok)
    }

    fn pop_value(&mut self) -> Result<Value> {
        Ok(self.pop()?.value)
    }

    fn pop_as(&mut self, storage: Type) -> Result<Value> {
        let top = self.pop()?;
        self.out.coerce(top, storage)
    }

    fn pop_many(&mut self, count: usize) -> Result<Vec<Typed>> {
        self.stack
            .len()
            .checked_sub(count)
            .map_or_else(|| invalid("the stack is empty"), |rest| Ok(self.stack.split_off(rest)))
    }

    fn token(&self) -> u32 {
        token_of(self.instruction())
    }

    fn type_operand(&self) -> Result<Ty> {
        let ty = self.out.method.type_operand(self.token())?;
        self.out.check_usable(Member::Type(ty))?;
        let needs_no_value =
            matches!(self.instruction().opcode, Opcode::Sizeof | Opcode::Isinst | Opcode::Castclass | Opcode::Newarr);
        match ty {
            _ if ty.is_open() => invalid(format!("{ty} is not a complete type")),
            _ if ty.is_void() && !needs_no_value => invalid("a value of type void"),
            _ => Ok(ty),
        }
    }

    fn field_operand(&self) -> Result<Field> {
        self.field_named_by(self.instruction())
    }

    fn field_named_by(&self, instruction: &Instruction) -> Result<Field> {
        let field = self.out.method.field_operand(token_of(instruction))?;
        self.out.check_usable(Member::Field(field))?;
        if field.owner().is_open() { invalid(format!("{field} is not in a complete type")) } else { Ok(field) }
    }

    fn method_named_by(&self, instruction: &Instruction) -> Result<Method> {
        let method = self.out.method.method_operand(token_of(instruction))?;
        self.out.check_usable(Member::Method(method))?;
        crate::check_signature(method)?;
        let is_open = method.owner().is_open() || method.arguments().iter().any(|argument| argument.is_open());
        if is_open { invalid(format!("{method} lacks type arguments")) } else { Ok(method) }
    }
}

fn token_of(instruction: &Instruction) -> u32 {
    if let Operand::Token(token) = instruction.operand { token } else { 0 }
}
