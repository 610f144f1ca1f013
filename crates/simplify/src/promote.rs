//! Turns stack slots whose address goes nowhere into SSA values, one for each field of a struct.
//!
//! Parameters are placed on the iterated dominance frontier of a variable's stores, where it is live: Cytron et al.,
//! "Efficiently Computing Static Single Assignment Form and the Control Dependence Graph".

mod variables;

use cranelift_entity::{EntitySet, SecondaryMap};
use kiln_ir::cfg::Cfg;
use kiln_ir::{Block, Constant, Conversion, Function, Op, Position, Type, Value};
use smallvec::SmallVec;
use variables::Variables;

/// True when a slot was promoted.
pub fn promote_slots(function: &mut Function) -> bool {
    if function.slots.is_empty() {
        return false;
    }
    let cfg = Cfg::new(function);
    let variables = Variables::find(function, &cfg);
    if !variables.is_any_accessed() {
        return false;
    }
    let merges = place_parameters(function, &cfg, &variables);
    let current = vec![None; variables.count()];
    let (replacements, undo, instructions) = Default::default();
    Renamer { function, variables: &variables, merges, current, undo, replacements, instructions, position: None }
        .run(&cfg);
    true
}

/// For each block, the variables that it merges, with their new parameters.
type Merges = SecondaryMap<Block, Vec<(usize, Value)>>;

fn place_parameters(function: &mut Function, cfg: &Cfg, variables: &Variables) -> Merges {
    let mut writers: Vec<SmallVec<[Block; 2]>> = vec![SmallVec::new(); variables.count()];
    let mut readers = writers.clone();
    for &block in &cfg.order {
        for &value in &function[block].instructions {
            for variable in variables.accessed_by(value) {
                let is_store = matches!(function[value].op, Op::Store(..));
                if writers[variable].last() != Some(&block) {
                    (if is_store { &mut writers } else { &mut readers })[variable].push(block);
                }
            }
        }
    }
    let frontiers = dominance_frontiers(cfg);
    let mut merges = Merges::new();
    for (variable, (writers, mut readers)) in
        writers.into_iter().zip(readers).enumerate().filter(|(_, uses)| !uses.1.is_empty())
    {
        let (mut written, mut live, mut merged) = (EntitySet::new(), EntitySet::new(), EntitySet::new());
        written.extend(writers.iter().copied());
        while let Some(block) = readers.pop() {
            if live.insert(block) {
                readers.extend(cfg.predecessors[block].iter().copied().filter(|&source| !written.contains(source)));
            }
        }
        let mut pending = writers;
        while let Some(block) = pending.pop() {
            for &merge in frontiers[block].iter().filter(|&&merge| live.contains(merge) && merged.insert(merge)) {
                let parameter = function.add_value(Op::Parameter, variables.storage(variable).widened(), &[]);
                function[parameter].name = variables.name(variable);
                function[parameter].declared = variables.declared(variable);
                function[merge].parameters.push(parameter);
                merges[merge].push((variable, parameter));
                pending.push(merge);
            }
        }
    }
    merges
}

fn dominance_frontiers(cfg: &Cfg) -> SecondaryMap<Block, SmallVec<[Block; 2]>> {
    let mut frontiers: SecondaryMap<Block, SmallVec<[Block; 2]>> = SecondaryMap::new();
    for &merge in cfg.order.iter().filter(|&&block| cfg.predecessors[block].len() > 1) {
        for &source in &cfg.predecessors[merge] {
            for block in std::iter::successors(Some(source), |&block| cfg.dominator(block)) {
                if Some(block) == cfg.dominator(merge) || frontiers[block].last() == Some(&merge) {
                    break;
                }
                frontiers[block].push(merge);
            }
        }
    }
    frontiers
}

struct Renamer<'a> {
    function: &'a mut Function,
    variables: &'a Variables,
    merges: Merges,
    current: Vec<Option<Value>>,
    /// What `current` held before each assignment on the path down the dominator tree.
    undo: Vec<(usize, Option<Value>)>,
    replacements: SecondaryMap<Value, Option<Value>>,
    /// The new contents of the block being rewritten.
    instructions: Vec<Value>,
    position: Option<Position>,
}

impl Renamer<'_> {
    fn run(mut self, cfg: &Cfg) {
        let mut children: SecondaryMap<Block, SmallVec<[Block; 2]>> = SecondaryMap::new();
        for &block in &cfg.order {
            if let Some(parent) = cfg.dominator(block) {
                children[parent].push(block);
            }
        }
        let mut pending = vec![(Function::ENTRY, 0)];
        while let Some((block, assignments)) = pending.pop() {
            for (variable, earlier) in self.undo.drain(assignments..).rev() {
                self.current[variable] = earlier;
            }
            self.rewrite(block);
            pending.extend(children[block].iter().map(|&child| (child, self.undo.len())));
        }
        self.function.replace_uses(&self.replacements);
    }

    fn rewrite(&mut self, block: Block) {
        for (variable, parameter) in self.merges[block].clone() {
            self.assign(variable, parameter);
        }
        for value in std::mem::take(&mut self.function[block].instructions) {
            self.position = self.function[value].position;
            match (self.function[value].op, self.variables.first_accessed_by(value)) {
                (Op::Load(storage, _), Some(mut first)) => {
                    self.replacements[value] = Some(self.read(storage, &mut first))
                }
                (Op::Store(..), Some(_)) if variables::is_clearing(self.function, value) => {
                    for variable in self.variables.accessed_by(value) {
                        let zero = self.function.add_constant(Constant::zero(self.variables.storage(variable)));
                        self.assign(variable, zero);
                    }
                }
                (Op::Store(storage, _), Some(mut first)) => {
                    self.write(storage, &mut first, self.function[value].operands[1])
                }
                _ => self.instructions.push(value),
            }
        }
        self.function[block].instructions = std::mem::take(&mut self.instructions);
        for number in 0..self.function[block].terminator.edges.len() {
            for (variable, _) in self.merges[self.function[block].terminator.edges[number].target].clone() {
                let argument = self.value_of(variable);
                self.function[block].terminator.edges[number].arguments.push(argument);
            }
        }
    }

    /// Puts together a value from the variables that start at `next`, and advances past them.
    fn read(&mut self, storage: Type, next: &mut usize) -> Value {
        if let Some(fields) = variables::parts_of(storage) {
            let parts: Vec<Value> = fields.iter().map(|&(field, _)| self.read(Type::of_field(field), next)).collect();
            return self.emit(Op::MakeStruct, storage, &parts);
        }
        let variable = std::mem::replace(next, *next + 1);
        let value = self.value_of(variable);
        if self.variables.storage(variable) == storage { value } else { self.reinterpret(value, storage) }
    }

    fn write(&mut self, storage: Type, next: &mut usize, value: Value) {
        for &(field, _) in variables::parts_of(storage).unwrap_or_default() {
            let part = self.emit(Op::Extract(field), Type::of_field(field).widened(), &[value]);
            self.write(Type::of_field(field), next, part);
        }
        if variables::parts_of(storage).is_none() {
            let variable = std::mem::replace(next, *next + 1);
            let value = self.reinterpret(value, self.variables.storage(variable));
            self.function[value].name = self.function[value].name.or(self.variables.name(variable));
            self.assign(variable, value);
        }
    }

    fn reinterpret(&mut self, value: Value, storage: Type) -> Value {
        match Conversion::narrowing(storage) {
            None if self.function[value].ty == storage => value,
            conversion => {
                self.emit(Op::Convert(conversion.unwrap_or(Conversion::Bitcast)), storage.widened(), &[value])
            }
        }
    }

    fn value_of(&mut self, variable: usize) -> Value {
        self.current[variable]
            .unwrap_or_else(|| self.function.add_constant(Constant::zero(self.variables.storage(variable))))
    }

    fn assign(&mut self, variable: usize, value: Value) {
        self.undo.push((variable, self.current[variable].replace(value)));
    }

    fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let value = self.function.add_value(op, ty, operands);
        self.function[value].position = self.position;
        self.instructions.push(value);
        value
    }
}
