//! Works out how often each block and branch of a method ran from the counts of some of its edges.
//!
//! What flows into a block flows out, and each exit leads back to the entry. The counts come from several runs and do not
//! quite add up, so a difference below zero is taken as zero.

use crate::file::MethodCounts;
use kiln_metadata::il::{Instruction, Opcode};
use std::collections::{BTreeMap, BTreeSet};

struct Edge {
    from: u32,
    to: u32,
    /// The offset of the instruction that chooses it.
    branch: Option<u32>,
    is_exit: bool,
    count: Option<u64>,
}

/// Leaves out what the counts do not settle. `None` if they are not for this code.
pub fn complete(code: &[Instruction], counted: &[(u32, u32, u64)]) -> Option<MethodCounts> {
    let mut edges = edges_of(code);
    for &(from, to, count) in counted {
        edges.iter_mut().find(|edge| (edge.from, edge.to) == (from, to))?.count = Some(count);
    }
    let mut sides: BTreeMap<u32, [Vec<usize>; 2]> = BTreeMap::new();
    for (index, edge) in edges.iter().enumerate() {
        sides.entry(edge.to).or_default()[0].push(index);
        sides.entry(edge.from).or_default()[1].push(index);
    }
    let (mut counts, mut pending) = (MethodCounts::default(), Vec::from_iter(sides.keys().copied()));
    while let Some(block) = pending.pop() {
        let total =
            |side: &Vec<usize>| side.iter().try_fold(0, |sum: u64, &at| Some(sum.saturating_add(edges[at].count?)));
        let Some(runs) = sides[&block].iter().filter_map(total).max() else { continue };
        counts.blocks.insert(block, runs);
        for side in &sides[&block] {
            let unknown: Vec<usize> = side.iter().copied().filter(|&index| edges[index].count.is_none()).collect();
            let rest = side.iter().filter_map(|&index| edges[index].count).fold(runs, u64::saturating_sub);
            if unknown.len() == 1 || runs == 0 {
                for index in unknown {
                    edges[index].count = Some(rest);
                    pending.extend([edges[index].from, edges[index].to]);
                }
            }
        }
    }
    let unsettled: BTreeSet<u32> = edges.iter().filter(|edge| edge.count.is_none()).map(|edge| edge.from).collect();
    for edge in edges.iter().filter(|edge| !unsettled.contains(&edge.from)) {
        let count = edge.count.unwrap_or_default();
        counts.calls = counts.calls.saturating_add(if edge.is_exit { count } else { 0 });
        edge.branch
            .into_iter()
            .for_each(|branch| _ = counts.branches.entry(branch).or_default().insert(edge.to, count));
    }
    Some(counts)
}

fn edges_of(code: &[Instruction]) -> Vec<Edge> {
    use Opcode::*;
    let targets: BTreeSet<u32> = code.iter().flat_map(Instruction::targets).copied().collect();
    let (mut edges, mut from) = (Vec::new(), 0);
    for (index, instruction) in code.iter().enumerate() {
        let next = code.get(index + 1).map(|next| next.offset);
        let is_exit = matches!(instruction.opcode, Ret | Throw | Jmp);
        let mut ways: BTreeSet<u32> = instruction.targets().iter().copied().chain(is_exit.then_some(0)).collect();
        if ways.is_empty() && next.is_none_or(|next| !targets.contains(&next)) {
            continue;
        }
        ways.extend(next.filter(|_| !is_exit && instruction.opcode != Br));
        let branch = (ways.len() > 1).then_some(instruction.offset);
        edges.extend(ways.into_iter().map(|to| Edge { from, to, branch, is_exit, count: None }));
        from = next.unwrap_or_default();
    }
    edges
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `0: ldarg.0; brfalse 6` `3: nop; br 7` `6: nop` `7: ret`
    fn diamond() -> Vec<Instruction> {
        let code = kiln_metadata::il::decode(&[0x02, 0x2C, 3, 0x00, 0x2B, 1, 0x00, 0x2A]).unwrap();
        code.into_iter().map(Instruction::canonical).collect()
    }

    #[test]
    fn the_other_edges_follow_from_those_outside_a_spanning_tree() {
        let counts = complete(&diamond(), &[(3, 7, 30), (7, 0, 100)]).unwrap();
        assert_eq!((counts.calls, Vec::from_iter(counts.blocks)), (100, vec![(0, 100), (3, 30), (6, 70), (7, 100)]));
        assert_eq!(counts.branches[&1], BTreeMap::from([(3, 30), (6, 70)]));
    }

    #[test]
    fn counts_that_do_not_fit_give_nothing_or_zero() {
        assert!(complete(&diamond(), &[(2, 7, 30)]).is_none());
        assert_eq!(complete(&diamond(), &[(3, 7, 120), (7, 0, 100)]).unwrap().branches[&1][&6], 0);
        assert!(complete(&diamond(), &[(7, 0, 100)]).unwrap().branches.is_empty());
    }
}
