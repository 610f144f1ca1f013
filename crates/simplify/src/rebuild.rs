//! Copies a function through the folding builder, in reverse post-order.
//!
//! That one walk propagates constants, drops unreachable code, merges blocks, reuses equal values, removes checks that
//! earlier tests imply, and inlines.

use crate::inlining::Site;
use crate::{Surroundings, statics};
use cranelift_entity::{EntitySet, SecondaryMap};
use kiln_ir::cfg::Cfg;
use kiln_ir::*;
use kiln_types::{Method, TyKind};

pub(crate) fn rebuild(surroundings: &dyn Surroundings, id: FunctionId, source: &Function) -> Function {
    let mut out = Builder::new(&source.types_of(source.parameters()), source.result);
    out.function.keeps_frame = source.keeps_frame;
    out.function.remarks = source.remarks.clone();
    let parameters = out.parameters();
    if id.has_receiver() {
        out.assume_not_null(parameters[0]);
    }
    let is_cold = id.method.name() == ".cctor";
    let site = Site { is_cold, in_loop: false, in_user_code: surroundings.traits(id).origin.is_user(), nesting: 0 };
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
            let Instruction { op, ty, operands, position, .. } = &self.source[value];
            let operands: Operands = operands.iter().map(|&operand| self.value(operand)).collect();
            self.out.position = *position;
            let copy = self.instruction(*op, *ty, &operands, site);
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
            (exit, _) => Terminator::new(exit, operand, terminator.edges.iter().map(|edge| self.edge(edge))),
        };
        self.out.terminate(copy);
    }

    fn instruction(&mut self, op: Op, ty: Type, operands: &[Value], site: Site) -> Value {
        if !self.out.is_reachable() {
            return self.out.zero(ty);
        }
        let world = self.surroundings.world();
        let instances = |target| world.and_then(|world| world.instances(target));
        let is_undescribed = |ty| world.is_some_and(|world| !world.describes(ty));
        match op {
            Op::Call(callee) => return self.call(callee, ty, operands, site),
            Op::Initialize(class) => match self.surroundings.statics().evaluate(self.surroundings.importer(), class) {
                Some(Ok(_)) => return self.out.zero(ty),
                Some(Err(reason)) => {
                    let text = format!("the static constructor of {class} runs at run time: {reason}");
                    self.out.function.remark(self.out.position, text);
                }
                None => {}
            },
            Op::Load(storage, _) => {
                if let Some(value) = statics::fold_load(self.surroundings, self.out, storage, operands[0]) {
                    return value;
                }
            }
            Op::CallIndirect => {
                if let Some(Constant::Function(callee)) = self.out.function.constant(operands[0])
                    && self.accepts(callee, ty, &operands[1..])
                {
                    return self.call(callee, ty, &operands[1..], site);
                }
            }
            Op::CallVirtual(selector) | Op::VirtualTarget(selector) => {
                match self.targets(selector, operands[0]).as_deref() {
                    Some(&[target]) if op == Op::CallVirtual(selector) => return self.call(target, ty, operands, site),
                    Some(&[target]) => return self.out.constant(Constant::Function(target)),
                    Some([]) => self.out.terminate(Terminator::default()),
                    _ => {}
                }
            }
            Op::IsInstance(target) if instances(target).is_some_and(<[_]>::is_empty) => return self.out.bool(false),
            Op::Compare(condition @ (Condition::Equal | Condition::NotEqual))
                if operands.iter().filter_map(|&x| self.out.function.named_type(x)).any(is_undescribed) =>
            {
                return self.out.bool(condition == Condition::NotEqual);
            }
            // The overlay can make multi-dimensional array types at run time.
            Op::IsExactly(target)
                if !matches!(target.kind(), TyKind::MultiArray(..))
                    && instances(target)
                        .is_some_and(|instances| instances.iter().all(|&instance| instance == target)) =>
            {
                return self.out.bool(true);
            }
            _ => {}
        }
        self.out.emit(op, ty, operands)
    }

    /// A function pointer can be cast to any signature, so a call through it need not fit.
    fn accepts(&self, callee: FunctionId, result: Type, arguments: &[Value]) -> bool {
        let signature = (self.out.function.types_of(arguments), result);
        callee.role != Role::NativeEntry
            && kiln_import::signature_of(callee).is_ok_and(|declared| declared == signature)
    }

    fn targets(&self, selector: Method, receiver: Value) -> Option<Vec<FunctionId>> {
        let importer = self.surroundings.importer();
        let required = importer.receiver_type(selector);
        match self.out.function.exact_class(receiver, required) {
            Some(class) if class.can_cast_to(required).ok()? => Some(vec![importer.resolve(class, selector).ok()?]),
            _ => self.surroundings.world()?.only_targets(selector),
        }
    }

    fn call(&mut self, callee: FunctionId, ty: Type, arguments: &[Value], site: Site) -> Value {
        if let Some(result) = self.surroundings.importer().fold_call(self.out, callee, arguments) {
            return result;
        }
        let body = self.surroundings.inspect(callee);
        if let Some(body) = &body
            && self.surroundings.should_inline(callee, body, site, &self.out.function, arguments)
        {
            let after = self.out.add_block(if ty == Type::Void { &[] } else { std::slice::from_ref(&ty) });
            let site = Site { nesting: site.nesting + 1, ..site };
            Copier::new(self.surroundings, self.out, &body.function, site, Some(after)).copy(arguments);
            let result = self.out.enter_merge(after).first().copied();
            return result.unwrap_or_else(|| self.out.zero(ty));
        }
        let result = self.out.emit(Op::Call(callee), ty, arguments);
        if self.surroundings.traits(callee).never_returns || body.is_some_and(|body| !body.shape.returns) {
            self.out.terminate(Terminator::default());
        }
        result
    }

    fn define(&mut self, original: Value, copy: Value) {
        self.values[original] = Some(copy);
        let name = &mut self.out.function[copy].name;
        *name = name.or(self.source[original].name);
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
        let parameters = &self.source[original].parameters;
        *self.blocks[original].get_or_insert_with(|| self.out.add_block(&self.source.types_of(parameters)))
    }

    fn edge(&mut self, edge: &Edge) -> Edge {
        Edge {
            target: self.block(edge.target),
            arguments: edge.arguments.iter().map(|&value| self.value(value)).collect(),
        }
    }
}
