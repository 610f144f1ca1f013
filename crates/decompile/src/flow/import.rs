//! Turns the evaluation stack into variables, block by block.

use kiln_metadata::Body;
use kiln_metadata::il::{self, Instruction, Opcode, Operand};
use kiln_types::{Method, Ty, TyKind};

use super::{Block, BlockId, Exit, Function, HandlerKind, Region, RegionKind, Role, Step, blocks};
use crate::error::{Error, Result};
use crate::expr::{Expr, Op, Var};
use crate::listing::Span;
use crate::listing::Symbols;
use crate::numbers::{self, Class};

/// It bounds the depth of every tree that is made of a method.
const INSTRUCTION_LIMIT: usize = 200_000;

pub struct Importer {
    pub function: Function,
    /// Only values that nothing can change: constants, addresses of variables, and variables that are assigned once.
    pub stack: Vec<Expr>,
    pub block: BlockId,
    /// From the first instruction that no step accounts for, to the end of the current one.
    pub at: Span,
    pub constrained: Option<Ty>,
    pub argument_count: usize,
    pub local_count: usize,
    /// For each argument.
    pub is_reassigned: Vec<bool>,
}

pub fn import(method: Method, body: &Body, symbols: &Symbols) -> Result<Function> {
    let code: Vec<_> = il::decode(body.code)?.into_iter().map(Instruction::canonical).collect();
    if code.len() > INSTRUCTION_LIMIT {
        return Err(Error::TooLong(INSTRUCTION_LIMIT));
    }
    let mut importer = Importer::new(method, body, &code, symbols)?;
    let contents = blocks::build(&mut importer.function, &code, &body.clauses)?;
    let count = importer.function.blocks.len();
    let mut arrivals = vec![Vec::new(); count];
    let mut entry_stacks: Vec<Option<Vec<Expr>>> = vec![None; count];
    let entrances = importer.function.entrances();
    for block in importer.function.order() {
        let offset = importer.function.blocks[block].offset;
        (importer.block, importer.at) = (block, Span { start: offset, end: offset });
        importer.stack = importer.meet(&std::mem::take(&mut arrivals[block]), entrances[block])?;
        entry_stacks[block] = Some(importer.stack.clone());
        for index in contents.get(block).cloned().unwrap_or_default() {
            importer.at.end = code.get(index + 1).map_or(body.code.len() as u32, |next| next.offset);
            importer.instruction(&code[index])?;
        }
        importer.function.blocks[block].exit_at = importer.at;
        for (target, stack) in importer.departures() {
            match &entry_stacks[target] {
                Some(expected) => importer.copy_along(block, target, &stack, expected)?,
                None => arrivals[target].push((block, stack)),
            }
        }
    }
    Ok(importer.function)
}

impl Importer {
    fn new(method: Method, body: &Body, code: &[Instruction], symbols: &Symbols) -> Result<Self> {
        let regions = vec![Region { kind: RegionKind::Method, parent: 0, owner: 0 }];
        let mut function =
            Function { method, variables: Vec::new(), blocks: Vec::new(), regions, entry: 0, state: None };
        let (owner, signature) = (method.owner(), method.signature()?);
        if signature.has_this {
            function.add_variable(if owner.is_value_type() { owner.by_ref() } else { owner }, Role::This);
        }
        for &ty in &signature.parameters {
            function.add_variable(ty, Role::Parameter);
        }
        let argument_count = function.variables.len();
        let locals = method.assembly().resolve_locals(body.locals_token, method.context())?;
        for local in &locals {
            match (local.pinned, local.ty.kind()) {
                (true, TyKind::ByRef(target)) => function.add_variable(target.pointer(), Role::Pinned),
                (true, _) => function.add_variable(local.ty, Role::Pinned),
                (false, _) => function.add_variable(local.ty, Role::Local),
            };
        }
        // Roslyn's own locals have names such as `CS$<>8__locals0`.
        for local in symbols.locals.iter().filter(|local| !local.name.starts_with("CS$")) {
            if let Some(variable) = function.variables.get_mut(argument_count + usize::from(local.index)) {
                variable.name = Some(local.name.to_owned());
            }
        }
        let mut is_reassigned = vec![false; argument_count];
        for instruction in code {
            if let (Opcode::Starg | Opcode::Ldarga, &Operand::Variable(at)) = (instruction.opcode, &instruction.operand)
                && let Some(flag) = is_reassigned.get_mut(usize::from(at))
            {
                *flag = true;
            }
        }
        let (stack, at, local_count) = (Vec::new(), Span::default(), locals.len());
        Ok(Self { function, stack, block: 0, at, constrained: None, argument_count, local_count, is_reassigned })
    }

    pub fn invalid(&self, why: &'static str) -> Error {
        Error::InvalidIl(self.at.start, why)
    }

    /// The successors of the current block, each with the stack that it gets.
    fn departures(&self) -> Vec<(BlockId, Vec<Expr>)> {
        let exit = &self.function.blocks[self.block].exit;
        let Exit::Try(body, handlers) = exit else {
            return exit.targets().into_iter().map(|target| (target, self.stack.clone())).collect();
        };
        let mut departures = vec![(*body, self.stack.clone())];
        for handler in handlers {
            let stack = match handler.kind {
                HandlerKind::Catch(exception) => vec![self.function.read_of(exception)],
                HandlerKind::Finally | HandlerKind::Fault => Vec::new(),
            };
            departures.extend(handler.filter.into_iter().chain([handler.entry]).map(|entry| (entry, stack.clone())));
        }
        departures
    }

    /// The stack at the start of the current block. Edges that have not arrived yet close loops.
    fn meet(&mut self, arrivals: &[(BlockId, Vec<Expr>)], entrances: usize) -> Result<Vec<Expr>> {
        let Some((_, first)) = arrivals.first() else { return Ok(Vec::new()) };
        let mut stack = first.clone();
        for (position, value) in stack.iter_mut().enumerate() {
            let values: Vec<_> = arrivals.iter().filter_map(|(_, stack)| stack.get(position)).collect();
            if arrivals.len() < entrances || values.iter().any(|other| *other != value) {
                let merge = self.function.add_variable(common_type(&values), Role::Merge);
                *value = self.function.read_of(merge);
            }
        }
        for (source, values) in arrivals {
            self.copy_along(*source, self.block, values, &stack)?;
        }
        Ok(stack)
    }

    /// Assigns `values` to the `merges` that differ from them, on the way from one block to another.
    fn copy_along(&mut self, source: BlockId, target: BlockId, values: &[Expr], merges: &[Expr]) -> Result<()> {
        if values.len() != merges.len() {
            return Err(Error::InvalidIl(
                self.function.blocks[target].offset,
                "paths meet with stacks of different sizes",
            ));
        }
        let Block { region, exit_at: at, .. } = self.function.blocks[source];
        let (mut steps, mut copies) = (Vec::new(), Vec::new());
        for (value, merge) in values.iter().zip(merges).filter(|(value, merge)| value != merge) {
            let mut value = value.clone();
            if merges.contains(&value)
                && value.var().is_some_and(|var| self.function.variables[var].role == Role::Merge)
            {
                let saved = self.function.add_variable(value.ty, Role::Stack);
                steps.push(Step { expr: Expr::assign(self.function.read_of(saved), value), at });
                value = self.function.read_of(saved);
            }
            copies.push(Step { expr: Expr::assign(merge.clone(), value), at });
        }
        steps.extend(copies);
        let edge = self.function.blocks.len();
        let from = &mut self.function.blocks[source];
        if steps.is_empty() || matches!(from.exit, Exit::Goto(_) | Exit::Try(..)) {
            from.steps.extend(steps);
        } else {
            from.exit.redirect(|old| if old == target { edge } else { old });
            let exit = Exit::Goto(target);
            self.function.blocks.push(Block { offset: at.start, region, steps, exit, value: None, exit_at: at });
        }
        Ok(())
    }

    pub fn pop(&mut self) -> Result<Expr> {
        self.stack.pop().ok_or_else(|| self.invalid("the stack is empty"))
    }

    pub fn pop_many(&mut self, count: usize) -> Result<Vec<Expr>> {
        let start = self.stack.len().checked_sub(count).ok_or_else(|| self.invalid("the stack is too short"))?;
        Ok(self.stack.split_off(start))
    }

    pub fn pop_array<const N: usize>(&mut self) -> Result<[Expr; N]> {
        Ok(self.pop_many(N)?.try_into().expect("`pop_many` gives as many as it is asked for"))
    }

    pub fn emit(&mut self, expr: Expr) {
        self.function.blocks[self.block].steps.push(Step { expr, at: self.at });
        self.at.start = self.at.end;
    }

    /// Evaluates `value` now, into a new variable.
    pub fn save(&mut self, value: Expr, role: Role) -> Expr {
        let var = self.function.add_variable(value.ty, role);
        self.emit(Expr::assign(self.function.read_of(var), value));
        self.function.read_of(var)
    }

    /// Evaluates `value` now, and pushes the result if there is one.
    pub fn push(&mut self, value: Expr) {
        if value.ty.is_void() {
            return self.emit(value);
        }
        let saved = self.save(value, Role::Stack);
        self.stack.push(saved);
    }

    pub fn variable(&self, instruction: &Instruction) -> Result<Var> {
        let is_argument = matches!(instruction.opcode, Opcode::Ldarg | Opcode::Ldarga | Opcode::Starg);
        let (first, count) =
            if is_argument { (0, self.argument_count) } else { (self.argument_count, self.local_count) };
        match instruction.operand {
            Operand::Variable(index) if usize::from(index) < count => Ok(first + usize::from(index)),
            _ => Err(self.invalid("there is no such variable")),
        }
    }
}

/// A type that can hold each of the values. Constants adapt to the others.
fn common_type(values: &[&Expr]) -> Ty {
    let is_open_minded = |value: &Expr| matches!(value.op, Op::Int(_) | Op::Null);
    let first = values.iter().find(|value| !is_open_minded(value)).unwrap_or(&values[0]).ty;
    values.iter().fold(first, |common, value| match (&value.op, numbers::class(common)) {
        _ if value.ty == common => common,
        (Op::Null, _) | (Op::Int(_), Class::Pointer | Class::Ref) => common,
        (&Op::Int(constant), _) if numbers::fits(constant, common) => common,
        (_, Class::Object) => common_base(common, value.ty),
        (_, Class::Pointer | Class::Ref | Class::Other) => common,
        _ => numbers::promoted(numbers::wider(common, value.ty), false),
    })
}

fn common_base(first: Ty, second: Ty) -> Ty {
    let holds_both = |&ty: &Ty| [first, second].iter().all(|each| each.can_cast_to(ty).unwrap_or(false));
    let bases = std::iter::successors(Some(first), |ty| ty.base().ok().flatten());
    [second].into_iter().chain(bases).find(holds_both).unwrap_or(first.universe().known.object)
}
