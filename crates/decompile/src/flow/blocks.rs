//! Cuts IL into blocks and regions, and connects them. Each `try` gets an empty block that stands for it as a whole.

use std::ops::Range;

use kiln_metadata::il::{Instruction, Opcode, Operand};
use kiln_metadata::{Clause, ClauseKind};

use super::{Block, BlockId, Exit, Function, Handler, HandlerKind, Region, RegionId, RegionKind, Role, switches};
use crate::error::{Error, Result};
use crate::listing::Span;

/// Returns the instructions of each block.
pub fn build(function: &mut Function, code: &[Instruction], clauses: &[Clause]) -> Result<Vec<Range<usize>>> {
    let mut starts = vec![0];
    for (instruction, next) in code.iter().zip(code.iter().skip(1)) {
        starts.extend(ends_block(instruction).then_some(next.offset));
    }
    starts.extend(code.iter().flat_map(Instruction::targets));
    starts.extend(clauses.iter().flat_map(ranges).flat_map(|(range, _)| [range.start, range.end]));
    starts.retain(|&offset| code.binary_search_by_key(&offset, |instruction| instruction.offset).is_ok());
    starts.sort_unstable();
    starts.dedup();
    function.blocks = starts.iter().map(|&offset| Block { offset, ..Block::default() }).collect();

    let index = |offset: u32| code.partition_point(|instruction| instruction.offset < offset);
    let ends = starts.iter().skip(1).map(|&offset| index(offset)).chain([code.len()]);
    let contents: Vec<_> = starts.iter().zip(ends).map(|(&start, end)| index(start)..end).collect();

    let mut builder = Builder { function, code, starts, region_ranges: Vec::new() };
    builder.add_regions(clauses)?;
    builder.function.entry = builder.entry(0, 0)?;
    for clause in clauses {
        builder.add_handler(clause)?;
    }
    for (block, range) in contents.iter().enumerate() {
        builder.function.blocks[block].exit = builder.exit(block, range.end)?;
    }
    function.remove_unreachable();
    Ok(contents)
}

fn ends_block(instruction: &Instruction) -> bool {
    use Opcode::*;
    matches!(instruction.operand, Operand::Target(_) | Operand::Switch(_))
        || matches!(instruction.opcode, Ret | Throw | Rethrow | Endfinally | Endfilter | Jmp)
}

/// The protected range comes first.
fn ranges(clause: &Clause) -> Vec<(Range<u32>, RegionKind)> {
    let mut ranges = vec![(clause.try_start..clause.try_end, RegionKind::Try)];
    let handler = clause.handler_start..clause.handler_end;
    match clause.kind {
        ClauseKind::Catch(_) => ranges.push((handler, RegionKind::Catch)),
        ClauseKind::Filter(start) => {
            ranges.extend([(start..handler.start, RegionKind::Filter), (handler, RegionKind::Catch)]);
        }
        ClauseKind::Finally | ClauseKind::Fault => ranges.push((handler, RegionKind::Finally)),
    }
    ranges
}

struct Builder<'a> {
    function: &'a mut Function,
    code: &'a [Instruction],
    starts: Vec<u32>,
    region_ranges: Vec<Range<u32>>,
}

impl Builder<'_> {
    fn add_regions(&mut self, clauses: &[Clause]) -> Result<()> {
        let mut all: Vec<_> = clauses.iter().flat_map(ranges).collect();
        all.sort_by_key(|(range, _)| (range.start, !range.end));
        all.dedup();
        self.region_ranges.push(0..u32::MAX);
        for (range, kind) in all {
            let first = self.block_at(range.start)?;
            let (parent, region) = (self.function.blocks[first].region, self.function.regions.len());
            if range.is_empty() || range.end > self.region_ranges[parent].end || range == self.region_ranges[parent] {
                return Err(Error::InvalidIl(range.start, "exception blocks overlap"));
            }
            let end = self.starts.partition_point(|&start| start < range.end);
            self.function.blocks[first..end].iter_mut().for_each(|block| block.region = region);
            self.function.regions.push(Region { kind, parent, owner: self.function.blocks.len() });
            if kind == RegionKind::Try {
                let exit_at = Span { start: range.start, end: range.start };
                self.function.blocks.push(Block { offset: range.start, region: parent, exit_at, ..Block::default() });
            }
            self.region_ranges.push(range);
        }
        Ok(())
    }

    fn add_handler(&mut self, clause: &Clause) -> Result<()> {
        let mut entries = Vec::new();
        let mut protected = None;
        for (range, _) in ranges(clause) {
            let key = |range: &Range<u32>| (range.start, !range.end);
            let region = self.region_ranges.partition_point(|other| key(other) < key(&range));
            let Region { parent, owner, .. } = *protected.get_or_insert(self.function.regions[region]);
            if self.function.regions[region].parent != parent {
                return Err(Error::InvalidIl(range.start, "a handler lies apart from its try block"));
            }
            self.function.regions[region].owner = owner;
            entries.push((region, self.entry(range.start, region)?));
        }
        let method = self.function.method;
        let resolve = |token| method.assembly().resolve_type(token, method.context());
        let object = method.owner().universe().known.object;
        let (kind, filter) = match clause.kind {
            ClauseKind::Finally => (HandlerKind::Finally, None),
            ClauseKind::Fault => (HandlerKind::Fault, None),
            ClauseKind::Catch(token) => (self.catch(resolve(token)?), None),
            ClauseKind::Filter(start) => match self.type_test(start) {
                Some((token, rest)) => (self.catch(resolve(token)?), Some(self.entry(rest, entries[1].0)?)),
                None => (self.catch(object), Some(entries[1].1)),
            },
        };
        let handler = Handler { kind, filter, entry: entries[entries.len() - 1].1 };
        let (region, body) = entries[0];
        match &mut self.function.blocks[self.function.regions[region].owner].exit {
            Exit::Try(_, handlers) => handlers.push(handler),
            exit => *exit = Exit::Try(body, vec![handler]),
        }
        Ok(())
    }

    fn catch(&mut self, ty: kiln_types::Ty) -> HandlerKind {
        HandlerKind::Catch(self.function.add_variable(ty, Role::Exception))
    }

    /// The start of the filter of `catch (T) when`: the token of `T`, and where the condition begins.
    fn type_test(&self, start: u32) -> Option<(u32, u32)> {
        use Opcode::*;
        let at = |offset| self.code.partition_point(|instruction| instruction.offset < offset);
        let test = self.code.get(at(start)..at(start) + 6)?;
        let is_standard = test.iter().map(|each| each.opcode).eq([Isinst, Dup, Brtrue, Pop, LdcI4, Br])
            && test[4].operand == Operand::Int(0)
            && self.code[at(test[5].targets()[0])].opcode == Endfilter;
        match test[0].operand {
            Operand::Token(token) if is_standard => Some((token, test[2].targets()[0])),
            _ => None,
        }
    }

    fn block_at(&self, offset: u32) -> Result<BlockId> {
        self.starts.binary_search(&offset).map_err(|_| Error::InvalidIl(offset, "no instruction starts here"))
    }

    /// Where a jump from within `from` lands: at the outermost `try` that it enters, if any.
    fn entry(&self, offset: u32, from: RegionId) -> Result<BlockId> {
        let mut block = self.block_at(offset)?;
        loop {
            let region = self.function.blocks[block].region;
            if self.function.regions_from(from).any(|around| around == region) {
                return Ok(block);
            }
            if self.function.regions[region].kind != RegionKind::Try || self.region_ranges[region].start != offset {
                return Err(Error::InvalidIl(offset, "a jump enters an exception block"));
            }
            block = self.function.regions[region].owner;
        }
    }

    /// `end` is the index of the instruction after the block.
    fn exit(&self, block: BlockId, end: usize) -> Result<Exit> {
        let last = &self.code[end - 1];
        let region = self.function.blocks[block].region;
        let next = || match self.code.get(end) {
            Some(next) => self.entry(next.offset, region),
            None => Err(Error::InvalidIl(last.offset, "control runs past the end")),
        };
        Ok(match (last.opcode, &last.operand) {
            (Opcode::Br | Opcode::Leave, &Operand::Target(target)) => Exit::Goto(self.entry(target, region)?),
            (_, &Operand::Target(target)) => Exit::Branch(self.entry(target, region)?, next()?),
            (_, Operand::Switch(targets)) => {
                let cases = (0..).zip(targets).map(|(at, &target)| Ok((vec![(at, at)], self.entry(target, region)?)));
                switches::grouped(cases.chain([next().map(|default| (Vec::new(), default))]).collect::<Result<_>>()?)
            }
            (Opcode::Ret | Opcode::Endfilter | Opcode::Jmp, _) => Exit::Return,
            (Opcode::Throw | Opcode::Rethrow, _) => Exit::Throw,
            (Opcode::Endfinally, _) => Exit::EndFinally,
            _ => Exit::Goto(next()?),
        })
    }
}
