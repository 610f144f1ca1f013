//! Gives each way into a short block its own copy of it. The compiler shares such blocks where the source had no
//! `goto`, as for `x?.M()` on a generic `x`, or for the last arm of a `switch` on patterns.

use super::inline::Inliner;
use super::{Block, BlockId, Exit, Function, Role};
use crate::expr::{Expr, Op};

const STEP_LIMIT: usize = 2;
/// For the operations in a block, and for the copies of it.
const SIZE_LIMIT: usize = 16;

impl Function {
    /// Returns whether any of the blocks that are wanted could be copied.
    pub fn copy_blocks(&mut self, is_wanted: impl Fn(BlockId, &Block) -> bool) -> bool {
        let count = self.blocks.len();
        let mentions = Inliner::new(&self.variables, &self.blocks).mentions;
        let mut sources = vec![Vec::new(); count];
        for (id, block) in self.blocks.iter().enumerate() {
            block.exit.targets().into_iter().for_each(|target| sources[target].push(id));
        }
        for (id, sources) in sources.iter().enumerate() {
            let block = self.blocks[id].clone();
            let is_plain = |&source: &BlockId| source != id && self.blocks[source].region == block.region;
            if !(2..SIZE_LIMIT).contains(&sources.len())
                || !sources.iter().all(is_plain)
                || !self.is_short(&block)
                || !is_wanted(id, &block)
            {
                continue;
            }
            for &source in sources {
                let mut copy = block.clone();
                // A value that each path leaves on the stack for this block alone can now be used where it is made.
                if let Some((var, _)) = self.blocks[source].steps.last().and_then(|last| last.expr.definition())
                    && self.variables[var].role == Role::Merge
                    && mentions.get(var)
                        == Some(&(sources.len() + block.exprs().map(|it| it.mentions(var)).sum::<usize>()))
                {
                    let own = self.add_variable(self.variables[var].ty, Role::Stack);
                    self.blocks[source].exprs_mut().chain(copy.exprs_mut()).for_each(|expr| expr.rename(var, own));
                }
                let new = self.blocks.len();
                self.blocks[source].exit.redirect(|target| if target == id { new } else { target });
                self.blocks.push(copy);
            }
        }
        self.blocks.len() > count
    }

    /// What a declaration has to initialise cannot be repeated.
    fn is_short(&self, block: &Block) -> bool {
        let mut size = 0;
        let mut is_unfit = |part: &Expr| {
            size += 1;
            let pins = part
                .definition()
                .is_some_and(|(var, value)| self.variables[var].role == Role::Pinned && !value.is_zero());
            size > SIZE_LIMIT || pins || part.op == Op::StackAlloc
        };
        matches!(block.exit, Exit::Goto(_) | Exit::Return | Exit::Throw)
            && block.steps.len() <= STEP_LIMIT
            && !block.exprs().any(|expr| expr.any(&mut is_unfit))
    }
}
