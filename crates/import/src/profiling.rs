//! Counting what a training run does, and telling the optimiser what one did.
//!
//! *Heat* is how often something ran, on a scale where 1 and above is hot.

use crate::Importer;
use kiln_ir::builtins::{COUNT, COUNT_TARGET};
use kiln_ir::{Constant, Function, FunctionId, HOT, Op, Role, Type};
use kiln_types::Method;
use rustc_hash::FxHashMap;
use std::fmt::Display;

pub enum Profiling {
    Off,
    /// Gives the number of each probe's counter.
    Counting(Box<dyn Fn(Method, Probe) -> usize + Send + Sync>),
    Guided(Box<dyn Guide>),
}

/// Something in a method's IL that is counted, by its offset.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Probe {
    Entry,
    Block(u32),
    Edge { from: u32, to: u32 },
    Targets(u32),
}

pub trait Guide: Send + Sync {
    fn past(&self, method: Method, is_users: bool) -> Past;

    /// What the training run had no compiled code for.
    fn interpreted(&self) -> &[Method];
}

/// What a method did in the training run.
#[derive(Clone, Copy, Debug)]
pub enum Past {
    Unknown,
    Idle,
    HotBeforeEdit,
    Ran(&'static Record),
    /// There was none, but the method is hot in other programs, and does this there.
    Typical(&'static Record),
    /// Likewise, in this very instantiation.
    Trained(&'static Record),
}

#[derive(Debug)]
pub struct Record {
    /// The heat of the method's entry, and of each block that ran.
    pub calls: f32,
    pub blocks: FxHashMap<u32, f32>,
    /// For each branch and indirect call that ran, where it went and in what share of its runs, the largest first.
    pub branches: FxHashMap<u32, Vec<(u32, f32)>>,
    pub targets: FxHashMap<u32, Vec<(String, f32)>>,
}

impl Record {
    pub fn is_hot(&self) -> bool {
        self.blocks.values().any(|&heat| heat >= HOT)
    }
}

impl Past {
    pub fn is_hot(self) -> bool {
        match self {
            Self::Unknown | Self::Idle => false,
            Self::HotBeforeEdit | Self::Typical(_) | Self::Trained(_) => true,
            Self::Ran(record) => record.is_hot(),
        }
    }

    /// Whether it was hot in this program, or is in any that uses it much.
    pub fn is_surely_hot(self) -> bool {
        self.is_hot() && !matches!(self, Self::Typical(_))
    }

    /// Whether its counts are from a run of this very program.
    pub fn is_own(self) -> bool {
        matches!(self, Self::Ran(_))
    }

    pub fn is_idle(self) -> bool {
        matches!(self, Self::Idle)
    }

    pub fn record(self) -> Option<&'static Record> {
        if let Self::Ran(record) | Self::Typical(record) | Self::Trained(record) = self { Some(record) } else { None }
    }
}

/// The name by which a profile knows a type or method. The C# compiler numbers what it generates by the place of the
/// member in its class, which any edit can change, so that number is left out.
pub fn lasting_name(named: impl Display) -> String {
    const NUMBERED: [&str; 3] = [">d__", ">b__", "<>c__DisplayClass"];
    let (name, mut lasting) = (named.to_string(), String::new());
    let mut letters = name.chars().peekable();
    while let Some(letter) = letters.next() {
        lasting.push(letter);
        if letter == '|' || NUMBERED.iter().any(|start| lasting.ends_with(start)) {
            let number: String = std::iter::from_fn(|| letters.next_if(char::is_ascii_digit)).collect();
            // A lambda or local function in a closure's class has only its own number, which does last.
            if (letter == '|' || lasting.ends_with(">b__")) && letters.peek() != Some(&'_') {
                lasting += &number;
            }
        }
    }
    lasting
}

impl Importer {
    /// A stub has the past of the method that it leads to.
    pub fn past(&self, id: FunctionId) -> Past {
        if !matches!(self.settings.profiling, Profiling::Guided(_)) || matches!(id.role, Role::ForType(_)) {
            return Past::Unknown;
        }
        let source = self.overlay.replacement(id.method).ok().flatten().unwrap_or(id.method);
        let own = self.past_of_il(source);
        if !matches!(own, Past::Ran(_) | Past::Trained(_)) {
            return own;
        }
        // All but the start of an async method is in its machine.
        match crate::asynchronous::started_by(source) {
            Some(Ok(machine)) if self.past_of_il(machine.move_next).is_hot() => self.past_of_il(machine.move_next),
            _ => own,
        }
    }

    pub fn past_of_il(&self, method: Method) -> Past {
        match &self.settings.profiling {
            Profiling::Guided(guide) if matches!(method.body(), Ok(Some(_))) => {
                guide.past(method, self.origin(method.assembly()).is_user())
            }
            _ => Past::Unknown,
        }
    }

    pub fn interpreted_in_training(&self) -> &[Method] {
        if let Profiling::Guided(guide) = &self.settings.profiling { guide.interpreted() } else { &[] }
    }

    /// The instruction that counts a probe, and its operand, in a training build.
    pub(crate) fn counter(&self, method: Method, probe: Probe) -> Option<(Op, Constant)> {
        let Profiling::Counting(place) = &self.settings.profiling else { return None };
        let builtin = if let Probe::Targets(_) = probe { COUNT_TARGET } else { COUNT };
        Some((Op::Builtin(builtin), Constant::I64(place(method, probe) as i64)))
    }

    pub(crate) fn count_targets(&self, function: &mut Function) {
        if !matches!(self.settings.profiling, Profiling::Counting(_)) {
            return;
        }
        for block in function.blocks.keys() {
            for value in std::mem::take(&mut function[block].instructions) {
                if let (op @ (Op::CallVirtual(_) | Op::CallIndirect), Some(at)) =
                    (function[value].op, function[value].position)
                    && let Some((count, number)) = self.counter(at.method, Probe::Targets(at.offset))
                {
                    let (number, mut target) = (function.add_constant(number), function[value].operands[0]);
                    if op != Op::CallIndirect {
                        target = function.append(block, Op::DescriptorOf, Type::Ref, &[target]);
                    }
                    function.append(block, count, Type::Void, &[number, target]);
                }
                function[block].instructions.push(value);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::lasting_name;

    #[test]
    fn a_name_does_not_depend_on_the_place_of_its_member() {
        let names = [
            "A.<Run>d__12.MoveNext()",
            "A.<>c.<Run>b__3_1(int)",
            "A.<>c__DisplayClass3_0.<Run>b__2()",
            "A.<Run>g__Sum|7_0()",
        ];
        let lasting = [
            "A.<Run>d__.MoveNext()",
            "A.<>c.<Run>b___1(int)",
            "A.<>c__DisplayClass_0.<Run>b__2()",
            "A.<Run>g__Sum|_0()",
        ];
        assert_eq!(names.map(lasting_name), lasting);
    }
}
