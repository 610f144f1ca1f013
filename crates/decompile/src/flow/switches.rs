//! Rebuilds a `switch` from the jump tables and comparisons that it was compiled to.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{Block, BlockId, Exit, Function, Style, Values};
use crate::expr::{Binary, Comparison, Expr, Op};
use crate::numbers::{self, Class};

/// Comparisons that send more values than this to a case were written as comparisons.
const CASE_VALUE_LIMIT: i128 = 256;

/// Where a block goes for each value of an integer.
pub struct Test<'a> {
    pub subject: &'a Expr,
    pub cases: Vec<(Values, BlockId)>,
    pub default: BlockId,
}

impl<'a> Test<'a> {
    pub fn of(block: &'a Block) -> Option<Self> {
        let value = block.value.as_ref()?;
        match (&block.exit, &value.op) {
            (Exit::Switch(cases), _) => {
                let ((_, default), cases) = cases.split_last()?;
                Self::over(value, cases.iter().cloned(), *default)
            }
            (&Exit::Branch(yes, no), &Op::Compare { op, unsigned }) => {
                let ty = numbers::promoted(value.args[0].ty, unsigned);
                let (least, greatest) = numbers::range(ty);
                let bound = numbers::value(value.args[1].int()?, ty);
                let (range, inside, outside) = match op {
                    Comparison::Equal => ((bound, bound), yes, no),
                    Comparison::NotEqual => ((bound, bound), no, yes),
                    Comparison::Less => ((bound, greatest), no, yes),
                    Comparison::GreaterOrEqual => ((bound, greatest), yes, no),
                    Comparison::Greater => ((least, bound), no, yes),
                    Comparison::LessOrEqual => ((least, bound), yes, no),
                };
                Self::over(&value.args[0], [(vec![range], inside)].into_iter(), outside)
            }
            _ => None,
        }
    }

    /// `value` may be the subject less a constant, which wraps.
    fn over(value: &'a Expr, cases: impl Iterator<Item = (Values, BlockId)>, default: BlockId) -> Option<Self> {
        let (subject, base) = match (&value.op, &value.args[..]) {
            (Op::Binary { op: Binary::Subtract, checked: false }, [subject, Expr { op: Op::Int(base), .. }]) => {
                (subject, i128::from(*base))
            }
            _ => (value, 0),
        };
        let period: i128 = match numbers::class(subject.ty) {
            _ if subject.is_bool() => return None,
            Class::Int32 => 1 << 32,
            Class::Int64 => 1 << 64,
            _ => return None,
        };
        let domain = [numbers::range(subject.ty)];
        let shifted = |values: Values| {
            let turns = (-2..=2).map(|turn| base + turn * period);
            let all: Values =
                turns.flat_map(|by| values.iter().map(move |(low, high)| (low + by, high + by))).collect();
            intersection(&all, &domain)
        };
        Some(Self { subject, cases: cases.map(|(values, target)| (shifted(values), target)).collect(), default })
    }

    pub fn target(&self, value: i128) -> BlockId {
        let case = self.cases.iter().find(|(values, _)| !intersection(values, &[(value, value)]).is_empty());
        case.map_or(self.default, |&(_, target)| target)
    }

    /// Deals out the values that reach the block.
    fn split(&self, arriving: &[(i128, i128)]) -> Vec<(Values, BlockId)> {
        let claimed = normalized(self.cases.iter().flat_map(|(values, _)| values).copied().collect());
        let starts = [i128::MIN].into_iter().chain(claimed.iter().map(|&(_, high)| high + 1));
        let rest: Values = starts.zip(claimed.iter().map(|&(low, _)| low - 1).chain([i128::MAX])).collect();
        let all = self.cases.iter().map(|(values, target)| (values, *target)).chain([(&rest, self.default)]);
        all.map(|(values, target)| (intersection(values, arriving), target)).collect()
    }
}

pub fn recover(function: &mut Function, style: Style) {
    let entrances = function.entrances();
    // The tests below one that starts no switch would each be gathered again.
    let mut is_declined = vec![false; function.blocks.len()];
    for root in function.order() {
        let Some(found) = (!is_declined[root]).then(|| gather(function, root, &entrances, style)).flatten() else {
            continue;
        };
        if let Gathered { switch: None, absorbed } = found {
            absorbed.into_iter().for_each(|id| is_declined[id] = true);
        } else if let Gathered { switch: Some((subject, exit)), absorbed } = found {
            for id in absorbed {
                let at = std::mem::take(&mut function.blocks[id]).exit_at;
                function.blocks[root].exit_at = function.blocks[root].exit_at.join(at);
            }
            (function.blocks[root].value, function.blocks[root].exit) = (Some(subject), exit);
        }
    }
    function.remove_unreachable();
}

struct Gathered {
    /// Its subject and cases, if the tests are best shown as a switch.
    switch: Option<(Expr, Exit)>,
    /// The blocks after the first that test the same variable.
    absorbed: BTreeSet<BlockId>,
}

fn gather(function: &Function, root: BlockId, entrances: &[usize], style: Style) -> Option<Gathered> {
    let first = Test::of(&function.blocks[root])?;
    let subject = first.subject;
    let (mut cases, mut absorbed) = (Vec::new(), BTreeSet::new());
    let mut pending = first.split(&[numbers::range(subject.ty)]);
    while let Some((values, id)) = pending.pop() {
        let block = &function.blocks[id];
        let is_part = block.steps.is_empty() && entrances[id] == 1 && block.region == function.blocks[root].region;
        match Test::of(block).filter(|test| is_part && test.subject == subject && subject.var().is_some()) {
            Some(test) => {
                pending.extend(test.split(&values));
                absorbed.insert(id);
            }
            None if values.is_empty() => {}
            None => cases.push((values, id)),
        }
    }
    let count = |values: &Values| values.iter().map(|(low, high)| high - low + 1).sum::<i128>();
    let default = cases.iter().max_by_key(|(values, _)| count(values))?.1;
    cases.push((Vec::new(), default));
    let exit = grouped(cases);
    let Exit::Switch(cases) = &exit else { return None };

    let has_table = absorbed.iter().chain([&root]).any(|&id| matches!(function.blocks[id].exit, Exit::Switch(_)));
    let is_absorbed = |id: &BlockId| absorbed.contains(id);
    let is_search =
        absorbed.iter().chain([&root]).any(|&id| function.blocks[id].exit.targets().iter().all(is_absorbed));
    let is_dispatch = cases.len() > 2 && subject.var().is_some_and(|var| function.state == Some(var));
    let looks_like_one = style.switches_on_comparisons
        && (is_search || is_dispatch)
        && cases.iter().all(|(values, _)| count(values) <= CASE_VALUE_LIMIT);
    Some(Gathered { switch: (has_table || looks_like_one).then(|| (subject.clone(), exit)), absorbed })
}

/// One case for each target. The last of `cases` is the default.
pub fn grouped(mut cases: Vec<(Values, BlockId)>) -> Exit {
    let default = cases.pop().map(|(_, target)| target);
    let mut by_target = FxHashMap::<BlockId, Values>::default();
    for (values, target) in cases.into_iter().filter(|&(_, target)| Some(target) != default) {
        by_target.entry(target).or_default().extend(values);
    }
    let mut cases: Vec<_> = by_target.into_iter().map(|(target, values)| (normalized(values), target)).collect();
    cases.sort();
    Exit::Switch(cases.into_iter().chain(default.map(|target| (Vec::new(), target))).collect())
}

fn normalized(mut values: Values) -> Values {
    values.sort_unstable();
    values.dedup_by(|next, last| {
        let touches = next.0 <= last.1 + 1;
        last.1 = if touches { last.1.max(next.1) } else { last.1 };
        touches
    });
    values
}

fn intersection(first: &[(i128, i128)], second: &[(i128, i128)]) -> Values {
    let pairs = first.iter().flat_map(|a| second.iter().map(move |b| (a.0.max(b.0), a.1.min(b.1))));
    pairs.filter(|(low, high)| low <= high).collect()
}
