//! Dominators against their definition, on random graphs.

use kiln_ir::cfg::Cfg;
use kiln_ir::{Block, Function, Symbols, parse};

fn random_graph(random: &mut fastrand::Rng) -> Function {
    let count = random.usize(2..16);
    let mut text = String::from("function void\nb0(v0: i32):\n  jump b1\n");
    for block in 1..count {
        let [first, second] = [block + 1, random.usize(1..=count)];
        let first = if random.usize(..4) == 0 { random.usize(1..=count) } else { first };
        text += &format!("b{block}:\n  branch(v0) b{first} b{second}\n");
    }
    parse(&format!("{text}b{count}:\n  return\n"), &Symbols::default()).unwrap()
}

fn reached_without(function: &Function, avoided: Block) -> Vec<Block> {
    let (mut reached, mut pending) = (Vec::new(), vec![Function::ENTRY]);
    while let Some(block) = pending.pop() {
        if block != avoided && !reached.contains(&block) {
            reached.push(block);
            pending.extend(function[block].terminator.successors());
        }
    }
    reached
}

#[test]
fn a_block_dominates_those_that_cannot_be_reached_without_it() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let function = random_graph(&mut random);
        let cfg = Cfg::new(&function);
        for &above in &cfg.order {
            let reached = reached_without(&function, above);
            for &below in &cfg.order {
                assert_eq!(cfg.dominates(above, below), !reached.contains(&below), "{above}, {below} in\n{function}");
            }
        }
    }
}
