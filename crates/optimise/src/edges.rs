//! Small changes to the flow of control.

use cranelift_entity::SecondaryMap;
use kiln_ir::*;

/// Puts an empty block on an edge.
pub(crate) fn split_edge(function: &mut Function, source: Block, edge: usize) -> Block {
    let between = function.add_block(&[]);
    let edge = std::mem::replace(&mut function[source].terminator.edges[edge], between.into());
    function[between].terminator = Terminator::jump(edge);
    between
}

/// A call that has been taken out of its block, to be replaced with several ways that all lead to `after`.
pub(crate) struct CallSite {
    pub original: Instruction,
    /// Its parameter is the call's result.
    pub after: Block,
    unwind: Option<Edge>,
}

impl CallSite {
    /// Leaves `block` with what precedes the call at `index`, and without a terminator.
    pub fn cut(function: &mut Function, block: Block, index: usize) -> Self {
        let rest = function[block].instructions.split_off(index + 1);
        let call = function[block].instructions.remove(index);
        let original = function[call].clone();
        let mut terminator = std::mem::take(&mut function[block].terminator);
        let unwind = (rest.is_empty() && terminator.exit == Exit::Guard).then(|| terminator.edges.remove(1));
        if unwind.is_some() {
            terminator.exit = Exit::Jump;
        }
        // The call's value lives on as the parameter of the block where the ways meet.
        let parameters = if original.ty == Type::Void { Vec::new() } else { vec![call] };
        function[call].declared = function.declared_type(call);
        (function[call].op, function[call].operands) = (Op::Parameter, Operands::new());
        Self { original, after: function.blocks.push(BlockData { parameters, instructions: rest, terminator }), unwind }
    }

    /// Adds an instruction that has the call's position.
    pub fn append(&self, function: &mut Function, block: Block, op: Op, ty: Type, operands: &[Value]) -> Value {
        let value = function.append(block, op, ty, operands);
        function[value].position = self.original.position;
        value
    }

    /// Ends `block` with a call that stands for the original, and gives that call.
    pub fn call_from(&self, function: &mut Function, block: Block, op: Op, operands: &[Value]) -> Value {
        let result = self.append(function, block, op, self.original.ty, operands);
        function[result].is_left_alone = true;
        let onward = Edge::new(self.after, (self.original.ty != Type::Void).then_some(result).as_slice());
        let exit = if self.unwind.is_some() { Exit::Guard } else { Exit::Jump };
        function[block].terminator = Terminator::new(exit, None, [onward].into_iter().chain(self.unwind.clone()));
        result
    }
}

/// A new block with the same parameters as `model`.
pub(crate) fn block_like(function: &mut Function, model: Block) -> Block {
    let parameters = function[model].parameters.clone();
    let block = function.add_block(&[]);
    function[block].parameters = parameters.iter().map(|&own| function.values.push(function[own].clone())).collect();
    block
}

pub(crate) fn redirect(function: &mut Function, sources: &[Block], from: Block, to: Block) {
    for &source in sources {
        let edges = function[source].terminator.edges.iter_mut();
        edges.filter(|edge| edge.target == from).for_each(|edge| edge.target = to);
    }
}

/// Leads the edges from `sources` to `target` through one new block.
pub(crate) fn funnel(function: &mut Function, sources: &[Block], target: Block) -> Block {
    let between = block_like(function, target);
    function[between].terminator = Terminator::jump(Edge::new(target, &function[between].parameters));
    redirect(function, sources, target, between);
    between
}

/// Copies blocks whose values are used nowhere else. Edges between them lead to the copies.
pub(crate) fn copy_blocks(function: &mut Function, blocks: &[Block]) -> Vec<Block> {
    let mut values: SecondaryMap<Value, Option<Value>> = SecondaryMap::new();
    let mut targets: SecondaryMap<Block, Option<Block>> = SecondaryMap::new();
    let mut copies = Vec::new();
    for &block in blocks {
        let mut data = function[block].clone();
        for value in data.parameters.iter_mut().chain(&mut data.instructions) {
            *value = *values[*value].insert(function.values.push(function[*value].clone()));
        }
        copies.push(*targets[block].insert(function.blocks.push(data)));
    }
    for &copy in &copies {
        rename_uses(function, copy, |value| values[value].unwrap_or(value));
        function[copy]
            .terminator
            .edges
            .iter_mut()
            .for_each(|edge| edge.target = targets[edge.target].unwrap_or(edge.target));
    }
    copies
}

/// Passes each value of `blocks` that other blocks use through a slot, so that `blocks` can be copied; promoting the
/// slots then merges the copies' values. Gives the blocks, with those that had to be added to them.
pub(crate) fn keep_in_slots(function: &mut Function, blocks: &[Block]) -> Vec<Block> {
    let mut homes: SecondaryMap<Value, Option<Block>> = SecondaryMap::new();
    for &block in blocks {
        let data = &function[block];
        data.parameters.iter().chain(&data.instructions).for_each(|&value| homes[value] = Some(block));
    }
    let mut addresses: SecondaryMap<Value, Option<Value>> = SecondaryMap::new();
    let mut kept = Vec::new();
    for block in function.blocks.keys().filter(|block| !blocks.contains(block)) {
        let mut loads: Vec<(Value, Value)> = Vec::new();
        for used in function.uses_in(block).filter(|&used| homes[used].is_some()).collect::<Vec<_>>() {
            let Instruction { ty, name, .. } = function[used];
            let address = *addresses[used].get_or_insert_with(|| {
                kept.push(used);
                let slot = function.add_slot(ty, name);
                function.add_constant(Constant::Slot(slot))
            });
            if loads.iter().all(|load| load.0 != used) {
                loads.push((used, function.add_value(Op::Load(ty, Access::Plain), ty, &[address])));
            }
        }
        rename_uses(function, block, |value| loads.iter().find(|load| load.0 == value).map_or(value, |load| load.1));
        function[block].instructions.splice(..0, loads.iter().map(|load| load.1));
    }
    let mut blocks = blocks.to_vec();
    for (value, (home, address)) in
        kept.into_iter().filter_map(|value| Some((value, homes[value].zip(addresses[value])?)))
    {
        let store = function.add_value(Op::Store(function[value].ty, Access::Plain), Type::Void, &[address, value]);
        blocks.extend(insert_after(function, home, value, store));
    }
    blocks
}

/// Places `new` where `value`, which `home` defines, first exists. Gives the block that it added for that, if any.
pub(crate) fn insert_after(function: &mut Function, home: Block, value: Value, new: Value) -> Option<Block> {
    let data = &mut function[home];
    let after = data.instructions.iter().position(|&own| own == value).map_or(0, |index| index + 1);
    if after == 0 || after < data.instructions.len() || data.terminator.exit != Exit::Guard {
        data.instructions.insert(after, new);
        return None;
    }
    // The result of a guarded call exists only along the first edge.
    let between = split_edge(function, home, 0);
    function[between].instructions.push(new);
    Some(between)
}

fn rename_uses(function: &mut Function, block: Block, rename: impl Fn(Value) -> Value) {
    let Function { blocks, values, .. } = function;
    let BlockData { instructions, terminator: Terminator { operand, edges, .. }, .. } = &mut blocks[block];
    for &value in instructions.iter() {
        values[value].operands.iter_mut().for_each(|used| *used = rename(*used));
    }
    operand
        .iter_mut()
        .chain(edges.iter_mut().flat_map(|edge| &mut edge.arguments))
        .for_each(|used| *used = rename(*used));
}
