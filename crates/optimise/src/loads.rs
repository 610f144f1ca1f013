//! Replaces each load whose result an earlier load or store has settled on every path.

use crate::loops::awaited_loads;
use crate::memory::{Effect, Location, Memory};
use cranelift_entity::{EntitySet, SecondaryMap};
use kiln_ir::cfg::{Cfg, Loop};
use kiln_ir::{Access, Block, Conversion, Exit, Function, Op, Type, Value};

/// A value that is kept longer than this many others is unlikely to be in a register still.
const MOST_REMEMBERED: usize = 32;

#[derive(Clone, Copy)]
struct Known {
    location: Location,
    value: Value,
}

/// True when a load was replaced.
pub(crate) fn eliminate(memory: &Memory, function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let (loops, cold) = (cfg.loops(), cfg.cold_blocks_by_shape(function));
    let mut awaited = EntitySet::new();
    awaited.extend(loops.iter().flat_map(|found| awaited_loads(function, found, &cold)));
    let mut at_end: SecondaryMap<Block, Vec<Known>> = SecondaryMap::new();
    let mut replacements: SecondaryMap<Value, Option<Value>> = SecondaryMap::new();
    let mut changed = false;
    for &block in &cfg.order {
        let mut known = at_start(memory, function, &cfg, &loops, &at_end, block);
        for index in 0..function[block].instructions.len() {
            let value = function[block].instructions[index];
            function[value].operands.iter_mut().for_each(|used| *used = replacements[*used].unwrap_or(*used));
            if let Some(location) = memory.read_by(function, value) {
                match known.iter().find(|earlier| earlier.location.is_same(&location) && !awaited.contains(value)) {
                    Some(earlier) => {
                        replacements[value] = reuse(function, value, location.storage, earlier.value);
                        changed = true;
                    }
                    None => remember(&mut known, Known { location, value }),
                }
            } else if let Some(effect) = memory.effect(function, value) {
                known.retain(|earlier| !memory.may_change(function, &effect, &earlier.location));
                if let (Effect::Store(location), Op::Store(_, Access::Plain)) = (effect, function[value].op)
                    && location.is_tracked(function)
                {
                    remember(&mut known, Known { location, value: function[value].operands[1] });
                }
            }
        }
        at_end[block] = known;
    }
    function.replace_uses(&replacements);
    changed
}

/// Gives what replaces `load`, or turns it into the cut that narrow memory makes.
fn reuse(function: &mut Function, load: Value, storage: Type, held: Value) -> Option<Value> {
    let Some(narrowing) = Conversion::narrowing(storage) else { return Some(held) };
    function[load].op = Op::Convert(narrowing);
    function[load].operands[0] = held;
    None
}

fn remember(known: &mut Vec<Known>, new: Known) {
    if known.len() == MOST_REMEMBERED {
        known.remove(0);
    }
    known.push(new);
}

fn at_start(
    memory: &Memory,
    function: &Function,
    cfg: &Cfg,
    loops: &[Loop],
    at_end: &SecondaryMap<Block, Vec<Known>>,
    block: Block,
) -> Vec<Known> {
    let headed = loops.iter().find(|found| found.header == block);
    let mut entries =
        cfg.predecessors[block].iter().filter(|source| headed.is_none_or(|found| !found.latches.contains(source)));
    let Some(&first) = entries.next().filter(|_| headed.is_none_or(|found| found.is_natural)) else {
        return Vec::new();
    };
    let mut known = at_end[first].clone();
    for &source in entries {
        known.retain(|a| at_end[source].iter().any(|b| a.value == b.value && a.location.is_same(&b.location)));
    }
    let throws_here = |&source: &Block| {
        let terminator = &function[source].terminator;
        terminator.exit == Exit::Guard && terminator.edges[1].target == block
    };
    if cfg.predecessors[block].iter().any(throws_here) {
        known.retain(|earlier| !memory.may_change(function, &Effect::Anything, &earlier.location));
    }
    if let Some(found) = headed.filter(|_| !known.is_empty()) {
        for (_, effect) in memory.effects_in(function, &found.blocks) {
            known.retain(|earlier| !memory.may_change(function, &effect, &earlier.location));
        }
    }
    known
}
