//! The places of a body that a training build counts, and that a guided build knows the counts of.

use super::{Part, Translator};
use crate::Probe;
use kiln_ir::{Function, HOT, Op, SELDOM, Type, Value};
use std::sync::Arc;

impl Translator<'_> {
    pub(super) fn note_entry(&mut self) {
        if self.part == Part::Whole {
            self.count(Probe::Entry);
            self.out.function.heat = self.out.function.heat.max(self.past.record().map_or(0.0, |record| record.calls));
        }
    }

    pub(super) fn note_block(&mut self, offset: u32) {
        self.count(Probe::Block(offset));
        let heat = self.past.record().and_then(|record| record.blocks.get(&offset)).copied();
        // What other programs seldom run, this one may run all the time.
        self.heat = heat.filter(|&heat| heat >= HOT || self.past.is_own()).unwrap_or_default();
    }

    pub(super) fn note_edge(&mut self, to: u32) {
        self.count(Probe::Edge { from: self.instruction().offset, to });
    }

    /// For the current instruction, which goes to one of these offsets.
    pub(super) fn odds_of(&self, operand: Value, targets: &[u32]) -> Option<Arc<[f32]>> {
        let ways = self.past.record()?.branches.get(&self.instruction().offset)?;
        // What other programs' predicates answered says nothing about this one's.
        if !self.past.is_own() && comes_from_delegate(&self.out.function, operand) {
            return None;
        }
        let share = |target: &u32| ways.iter().find(|way| way.0 == *target).map_or(0.0, |way| way.1);
        // A way that other programs never took, this one may.
        let least = if self.past.is_own() { 0.0 } else { SELDOM };
        Some(targets.iter().map(|target| share(target).max(least)).collect())
    }

    fn count(&mut self, probe: Probe) {
        if let Some((count, number)) = self.out.importer.counter(self.out.method, probe) {
            let number = self.out.constant(number);
            self.out.emit(count, Type::Void, &[number]);
        }
    }
}

fn comes_from_delegate(function: &Function, value: Value) -> bool {
    let is_derived = |value: &Value| matches!(function[*value].op, Op::Compare(_) | Op::Convert(_));
    let sources = std::iter::successors(Some(value), |value| is_derived(value).then(|| function[*value].operands[0]));
    sources.map(|source| function[source].op).any(|op| match op {
        Op::Call(callee) => callee.method.owner().is_delegate(),
        _ => op == Op::CallIndirect,
    })
}
