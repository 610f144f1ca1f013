//! Copies a function through the folding builder, in reverse post-order.
//!
//! That one walk propagates constants, drops unreachable code, merges blocks, reuses equal values, removes checks that
//! earlier tests imply, and inlines.

use crate::inlining::Site;
use crate::{Settled, Surroundings, copies, settle};
use cranelift_entity::{EntitySet, SecondaryMap};
use kiln_import::Effort;
use kiln_ir::cfg::Cfg;
use kiln_ir::*;

/// Beyond this, a method that is not known to be hot keeps its room for its own calls: heat that comes from an inlined
/// callee may tell only of its other callers.
const LARGEST_UNCOUNTED_CALLER: usize = 600;

pub(crate) fn rebuild(surroundings: &dyn Surroundings, id: FunctionId, source: &Function) -> Function {
    let mut out = Builder::like(source);
    let parameters = out.parameters();
    if id.has_receiver() {
        out.assume_not_null(parameters[0]);
    }
    let is_cold = id.method.name() == ".cctor" || id.role == Role::NullReceiver;
    let trusts_heat =
        || surroundings.traits(id).past.is_hot() || source.instructions().count() <= LARGEST_UNCOUNTED_CALLER;
    let site = Site {
        is_cold,
        in_loop: false,
        heat: 0.0,
        takes_hot_calls: source.takes_hot_calls && trusts_heat(),
        in_hot_method: surroundings.traits(id).past.is_surely_hot(),
        effort: surroundings.traits(id).effort,
        in_async_start: id.role == Role::AsyncStart,
        nesting: 0,
        inlined: Inlining::default(),
    };
    Copier::new(surroundings, &mut out, source, site, None).copy(&parameters);
    out.function
}

struct Copier<'a> {
    surroundings: &'a dyn Surroundings,
    out: &'a mut Builder,
    source: &'a Function,
    site: Site,
    /// Where an inlined body goes on.
    after_return: Option<Block>,
    values: SecondaryMap<Value, Option<Value>>,
    blocks: SecondaryMap<Block, Option<Block>>,
    slots: SecondaryMap<Slot, Option<Slot>>,
}

impl<'a> Copier<'a> {
    fn new(
        surroundings: &'a dyn Surroundings,
        out: &'a mut Builder,
        source: &'a Function,
        site: Site,
        after_return: Option<Block>,
    ) -> Self {
        let (values, blocks) =
            (SecondaryMap::with_capacity(source.values.len()), SecondaryMap::with_capacity(source.blocks.len()));
        Self { surroundings, out, source, site, after_return, values, blocks, slots: SecondaryMap::new() }
    }

    fn copy(mut self, arguments: &[Value]) {
        let cfg = Cfg::new(self.source);
        let cold = cfg.cold_blocks(self.source);
        let mut looping = EntitySet::new();
        looping.extend(cfg.loops().into_iter().flat_map(|found| found.blocks));
        let mut starts: SecondaryMap<Block, Option<Block>> = SecondaryMap::new();
        for &block in &cfg.order {
            let values = if block == Function::ENTRY { arguments.into() } else { self.enter(block, &cfg, &starts) };
            starts[block] = self.out.current_block();
            if self.out.is_reachable() {
                for (&parameter, value) in self.source[block].parameters.iter().zip(values) {
                    self.define(parameter, value);
                }
                let (is_cold, in_loop) = (cold.contains(block), looping.contains(block));
                let site =
                    Site { is_cold: self.site.is_cold || is_cold, in_loop: self.site.in_loop || in_loop, ..self.site };
                self.copy_block(block, site);
            }
        }
    }

    fn enter(&mut self, block: Block, cfg: &Cfg, starts: &SecondaryMap<Block, Option<Block>>) -> Operands {
        let is_natural = cfg.latches(block).all(|latch| cfg.dominates(block, latch));
        if is_natural && self.blocks[block].is_none() {
            return Operands::new();
        }
        let copy = self.block(block);
        if cfg.latches(block).next().is_none() {
            return self.out.enter_merge(copy);
        }
        if is_natural {
            self.out.enter_loop(copy);
        } else if let Some(dominator) = cfg.dominator(block).and_then(|dominator| starts[dominator]) {
            // Code that comes later may yet jump here, even if nothing has so far.
            self.out.enter(copy, Some(dominator));
        }
        self.out.function[copy].parameters[..].into()
    }

    fn copy_block(&mut self, block: Block, site: Site) {
        let BlockData { instructions, terminator, .. } = &self.source[block];
        let outer_unwind = self.out.unwind.clone();
        for (index, &value) in instructions.iter().enumerate() {
            if terminator.exit == Exit::Guard && index + 1 == instructions.len() {
                self.out.unwind = Some(self.edge(&terminator.edges[1]));
            }
            let Instruction { op, ty, operands, .. } = &self.source[value];
            let operands: Operands = operands.iter().map(|&operand| self.value(operand)).collect();
            self.out.position = site.inlined.place(&mut self.out.function, self.source, value);
            let heat = self.out.position.map_or(0.0, |position| position.heat);
            let copy = self.instruction(*op, *ty, &operands, Site { heat, ..site });
            self.define(value, copy);
        }
        self.out.unwind = outer_unwind;
        if !self.out.is_reachable() {
            return;
        }
        let operand = terminator.operand.map(|operand| self.value(operand));
        let copy = match (terminator.exit, self.after_return) {
            (Exit::Guard, _) => Terminator::jump(self.edge(&terminator.edges[0])),
            (Exit::Return, Some(after)) => Terminator::jump(Edge::new(after, operand.as_slice())),
            _ => terminator.copy_with(operand, terminator.edges.iter().map(|edge| self.edge(edge))),
        };
        self.out.terminate(copy);
    }

    fn instruction(&mut self, op: Op, ty: Type, operands: &[Value], site: Site) -> Value {
        if !self.out.is_reachable() {
            return self.out.zero(ty);
        }
        match settle(self.surroundings, self.out, op, ty, operands) {
            Settled::Value(result) => return result,
            Settled::Call(callee, skipped) => return self.call(callee, ty, &operands[skipped..], site),
            Settled::Impossible => self.out.terminate(Terminator::default()),
            Settled::Open => {}
        }
        self.out.emit(op, ty, operands)
    }

    fn call(&mut self, callee: FunctionId, ty: Type, arguments: &[Value], site: Site) -> Value {
        if let Some(result) = self.surroundings.importer().fold_call(self.out, callee, arguments) {
            return result;
        }
        if let Some(copy) =
            copies::for_reflected_types(self.surroundings.importer(), callee, &self.out.function, arguments)
        {
            return self.call(copy, ty, arguments, site);
        }
        let body = site.admits(callee).then(|| self.surroundings.inspect(callee, site)).flatten();
        if let Some(body) = &body
            && !std::ptr::eq(&*body.function, self.source)
            && self.surroundings.should_inline(callee, body, site, &self.out.function, arguments)
        {
            let after = self.out.add_block(if ty == Type::Void { &[] } else { std::slice::from_ref(&ty) });
            let inlined = Inlining::begin(&mut self.out.function, self.out.position, callee, &body.function);
            let site = Site { nesting: site.nesting + 1, inlined, ..site };
            Copier::new(self.surroundings, self.out, &body.function, site, Some(after)).copy(arguments);
            let result = self.out.enter_merge(after).first().copied();
            return result.unwrap_or_else(|| self.out.zero(ty));
        }
        if !site.is_cold
            && site.effort == Effort::Full
            && let Some(copy) = self.surroundings.copy_for(callee, &self.out.function, arguments)
        {
            return self.call(copy, ty, arguments, site);
        }
        let result = self.out.emit(Op::Call(callee), ty, arguments);
        if self.surroundings.traits(callee).never_returns || body.is_some_and(|body| !body.shape.returns) {
            self.out.terminate(Terminator::default());
        }
        result
    }

    fn define(&mut self, original: Value, copy: Value) {
        self.values[original] = Some(copy);
        self.out.function[copy].describe_like(&self.source[original]);
    }

    fn value(&mut self, original: Value) -> Value {
        if let Some(copy) = self.values[original] {
            return copy;
        }
        let constant = match self.source.constant(original) {
            Some(Constant::Slot(slot)) => {
                Constant::Slot(*self.slots[slot].get_or_insert_with(|| self.out.function.slots.push(self.source[slot])))
            }
            Some(constant) => constant,
            // Its definition turned out to be unreachable, and so is this use.
            None => Constant::zero(self.source[original].ty),
        };
        *self.values[original].insert(self.out.constant(constant))
    }

    fn block(&mut self, original: Block) -> Block {
        *self.blocks[original].get_or_insert_with(|| {
            let copy = self.out.add_block(&self.source.types_of(&self.source[original].parameters));
            self.out.function.declare_parameters_like(copy, self.source, original);
            copy
        })
    }

    fn edge(&mut self, edge: &Edge) -> Edge {
        Edge {
            target: self.block(edge.target),
            arguments: edge.arguments.iter().map(|&value| self.value(value)).collect(),
        }
    }
}
