//! What each call may have written, of the memory that existed before it, when it returns without throwing.

use super::fields::Fields;
use super::location::{self, Content, Location, Region};
use super::{Effect, own_effect};
use cranelift_entity::EntitySet;
use kiln_ir::cfg::Cfg;
use kiln_ir::{Block, Exit, Function, Op};
use kiln_reach::Program;
use kiln_types::Field;
use rustc_hash::{FxHashMap, FxHashSet};

/// A call that writes more fields than this counts as writing anything.
const MOST_FIELDS: usize = 48;

#[derive(Clone, Default)]
pub(crate) struct Writes {
    anything: bool,
    fields: FxHashSet<Field>,
    /// What is written to those of `fields` that pointers can reach.
    exposed: Content,
    elements: Content,
    pointed: Content,
}

impl Writes {
    pub(super) fn may_change(&self, read: &Location, is_reachable_by_pointer: bool) -> bool {
        self.anything
            || is_reachable_by_pointer && self.pointed.meets(read.content)
            || match read.region {
                Region::Field(field) | Region::Static(field) => self.fields.contains(&field),
                Region::Elements => self.elements.meets(read.content),
                Region::Pointed => self.elements.with(self.exposed).meets(read.content),
                // A slot may hold an object.
                Region::Frame | Region::Unknown => !self.fields.is_empty() || self.elements.meets(read.content),
            }
    }

    fn add_effect(&mut self, fields: &Fields, function: &Function, effect: Effect) {
        match effect {
            Effect::Store(written) if location::is_new(function, written.root) => {}
            Effect::Store(Location { region, content, .. }) => match region {
                Region::Field(field) | Region::Static(field) if !fields.is_settled(region) => {
                    self.fields.insert(field);
                    if fields.is_reachable_by_pointer(region) {
                        self.exposed = self.exposed.with(content);
                    }
                }
                Region::Elements => self.elements = self.elements.with(content),
                Region::Pointed => self.pointed = self.pointed.with(content),
                Region::Unknown => self.anything = true,
                _ => {}
            },
            Effect::Bytes => self.pointed = Content::BOTH,
            Effect::Call { .. } | Effect::Anything => self.anything = true,
        }
    }

    /// True when that added something.
    fn include(&mut self, other: &Self) -> bool {
        if self.anything {
            return false;
        }
        let before = (self.fields.len(), self.exposed, self.elements, self.pointed);
        self.fields.extend(&other.fields);
        self.exposed = self.exposed.with(other.exposed);
        self.elements = self.elements.with(other.elements);
        self.pointed = self.pointed.with(other.pointed);
        self.anything = other.anything || self.fields.len() > MOST_FIELDS;
        self.anything || before != (self.fields.len(), self.exposed, self.elements, self.pointed)
    }
}

pub(super) struct Summaries(FxHashMap<Op, Writes>);

impl Summaries {
    pub fn of(program: &Program, fields: &Fields) -> Self {
        let mut writes: FxHashMap<Op, Writes> = FxHashMap::default();
        let mut callers: FxHashMap<Op, Vec<Op>> = FxHashMap::default();
        let dispatches = program
            .selectors
            .iter()
            .map(|(&selector, known)| (Op::CallVirtual(selector), known.targets.iter().copied().collect::<Vec<_>>()));
        let initializers = program.initializers.iter().map(|(&class, &id)| (Op::Initialize(class), vec![id]));
        for (op, targets) in dispatches.chain(initializers) {
            let anything = program.is_open && matches!(op, Op::CallVirtual(_));
            writes.insert(op, Writes { anything, ..Writes::default() });
            targets.into_iter().for_each(|target| callers.entry(Op::Call(target)).or_default().push(op));
        }
        for (&id, function) in &program.functions {
            let mut own = Writes::default();
            let returning = blocks_that_may_return(function);
            for data in returning.iter().map(|block| &function[block]) {
                // A throw runs the filters of every caller.
                own.anything |=
                    data.terminator.exit == Exit::Guard && returning.contains(data.terminator.edges[1].target);
                for &value in &data.instructions {
                    match function[value].op {
                        op @ (Op::Call(_) | Op::CallVirtual(_) | Op::Initialize(_)) => {
                            callers.entry(op).or_default().push(Op::Call(id));
                        }
                        _ => own_effect(fields, function, value)
                            .into_iter()
                            .for_each(|effect| own.add_effect(fields, function, effect)),
                    }
                }
            }
            writes.insert(Op::Call(id), own);
        }
        let mut pending: Vec<Op> = program.functions.keys().map(|&id| Op::Call(id)).collect();
        pending.extend(program.selectors.keys().map(|&selector| Op::CallVirtual(selector)));
        while let Some(callee) = pending.pop() {
            let written = writes[&callee].clone();
            let callers = callers.get(&callee).into_iter().flatten();
            pending.extend(callers.filter(|caller| writes.get_mut(caller).is_some_and(|own| own.include(&written))));
        }
        Self(writes)
    }

    pub fn get(&self, op: Op) -> Option<&Writes> {
        op.may_throw().then(|| self.0.get(&op)).flatten()
    }
}

fn blocks_that_may_return(function: &Function) -> EntitySet<Block> {
    let cfg = Cfg::new(function);
    let mut pending = cfg.order.clone();
    pending.retain(|&block| function[block].terminator.exit == Exit::Return);
    let mut returning = EntitySet::new();
    while let Some(block) = pending.pop() {
        if returning.insert(block) {
            pending.extend(&cfg.predecessors[block]);
        }
    }
    returning
}
