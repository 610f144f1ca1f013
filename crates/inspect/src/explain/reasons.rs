//! Why a cost remains in one function.

use crate::{Compiled, Map, Set};
use kiln_ir::cfg::Cfg;
use kiln_ir::{Block, Function, FunctionId, Helper, Op, Position, Remark, Value};
use kiln_types::Method;

// How the passes' remarks start.
const HEAP: &str = "on the heap";
const INDIRECT: &str = "indirect";
const LOOP: &str = "the loop keeps its bounds checks";
const INITIALIZER: &str = "the static constructor of";

const RARE_PATH: &str = "it is on a path that throws or is rarely taken";

pub struct Reasons<'a> {
    compiled: &'a Compiled<'a>,
    id: FunctionId,
    pub function: &'a Function,
    pub cfg: Cfg,
    cold: Set<Block>,
    /// Inner loops come first.
    loops: Vec<Set<Block>>,
    /// For each copy of an IL instruction, what it became and where.
    parts: Map<(Method, u32, u32), Vec<(Block, Op)>>,
}

impl<'a> Reasons<'a> {
    pub fn new(compiled: &'a Compiled<'a>, id: FunctionId, function: &'a Function) -> Self {
        let cfg = Cfg::new(function);
        let cold = cfg.cold_blocks(function);
        let cold = cfg.order.iter().copied().filter(|&block| cold.contains(block)).collect();
        let mut loops: Vec<Set<Block>> =
            cfg.loops().into_iter().map(|found| found.blocks.into_iter().collect()).collect();
        loops.sort_by_key(Set::len);
        let mut parts: Map<_, Vec<_>> = Map::default();
        for &block in &cfg.order {
            for instruction in function[block].instructions.iter().map(|&value| &function[value]) {
                if let Some(Position { method, offset, call, .. }) = instruction.position {
                    parts.entry((method, offset, call)).or_default().push((block, instruction.op));
                }
            }
        }
        Self { compiled, id, function, cfg, cold, loops, parts }
    }

    /// Whether the remark is shown as the reason for a cost, and only if that cost remains.
    pub fn explains_a_cost(remark: &Remark) -> bool {
        [HEAP, INDIRECT, LOOP, INITIALIZER].iter().any(|topic| remark.text.starts_with(topic))
    }

    pub fn allocation(&self, block: Block, value: Value) -> String {
        let instruction = &self.function[value];
        let (Op::New(ty) | Op::NewArray(ty) | Op::Box(ty)) = instruction.op else { return String::new() };
        let recorded =
            self.recorded(HEAP, value).map(|reason| reason.strip_prefix(&format!("{ty}: ")).unwrap_or(reason));
        if let Some(reason) = self.left_out("escape") {
            reason
        } else if let Some(reason) = recorded.filter(|reason| !reason.is_empty()) {
            reason.into()
        } else if self.cold.contains(&block) {
            RARE_PATH.into()
        } else if matches!(ty.finalizer(), Ok(Some(_))) {
            "it has a finalizer".into()
        } else if instruction.op == Op::NewArray(ty) && self.function.integer(instruction.operands[0]).is_none() {
            "its length is not a constant".into()
        } else {
            self.escaping_use(value).unwrap_or_else(|| "it is too large, or lives across too many paths".into())
        }
    }

    pub fn indirect_call(&self, block: Block, value: Value) -> String {
        let instruction = &self.function[value];
        if let Some(reason) = self.left_out("guesses") {
            reason
        } else if instruction.is_left_alone {
            "it is made only when the target is none of those that are tested for".into()
        } else if let Some(reason) = self.recorded(INDIRECT, value) {
            reason.into()
        } else if self.cold.contains(&block) {
            RARE_PATH.into()
        } else {
            "its target is not known, and the function has no room left to test for likely ones".into()
        }
    }

    pub fn bounds(&self, block: Block, value: Value) -> String {
        const UNPROVED: &str = "nothing here shows that the index is below the length";
        let innermost = self.loops.iter().find(|blocks| blocks.contains(&block));
        let mut in_loop = innermost.into_iter().flatten().flat_map(|&block| &self.function[block].instructions);
        if let Some(reason) = self.left_out("checks") {
            reason
        } else if innermost.is_some() && self.has_unchecked_copy(value) {
            "only for the odd turn; the loop has a copy without it, for the turns that are known to pass".into()
        } else if let Some(reason) = in_loop.find_map(|&other| self.recorded(LOOP, other)) {
            format!("{UNPROVED}, and the loop has no copy without checks: {reason}")
        } else if self.cold.contains(&block) {
            RARE_PATH.into()
        } else {
            UNPROVED.into()
        }
    }

    pub fn null(&self, check: Value) -> String {
        let function = self.function;
        let condition = &function[function[check].operands[0]];
        let Some(&tested) = condition.operands.first() else { return "the reference is null on this path".into() };
        let name = function[tested].name.unwrap_or("the reference");
        match function[tested].op {
            _ if function.parameters().contains(&tested) => format!("a caller may pass null for {name}"),
            Op::Parameter => format!("{name} may be null on one of the paths that join here"),
            Op::Call(callee) => format!("{} may return null", callee.method),
            Op::CallVirtual(selector) => format!("{selector} may return null"),
            Op::Load(..) => match function[function[tested].operands[0]].op {
                Op::FieldAddress(field) | Op::Constant(kiln_ir::Constant::Static(field)) => {
                    format!("the field {field} may hold null")
                }
                _ => format!("{name} is read from memory that may hold null"),
            },
            _ => format!("nothing here shows that {name} is not null"),
        }
    }

    pub fn initializer(&self, value: Value) -> String {
        let recorded = self.recorded(INITIALIZER, value).map(|reason| format!("it runs at run time: {reason}"));
        recorded.or_else(|| self.left_out("static-constructors")).unwrap_or_else(|| "it runs at run time".into())
    }

    fn recorded(&self, topic: &str, value: Value) -> Option<&'a str> {
        let site = |position: Option<Position>| position.map(|position| (position.method, position.offset));
        let here = site(self.function[value].position);
        let mut remarks = self.function.remarks.iter().rev();
        let remark = remarks.find(|remark| site(remark.position) == here && remark.text.starts_with(topic))?;
        Some(remark.text.split_once(": ")?.1)
    }

    /// Why the pass that removes such a cost has not looked at this function.
    fn left_out(&self, pass: &str) -> Option<String> {
        let options = self.compiled.job.options;
        if options.dev {
            Some("--dev does not optimise".into())
        } else if options.disabled_passes.iter().any(|disabled| disabled == pass) {
            Some(format!("the pass {pass} is disabled"))
        } else if self.compiled.translation.facts.is_cold(self.id) {
            Some("the function runs only in static constructors or around exceptions".into())
        } else {
            None
        }
    }

    fn escaping_use(&self, object: Value) -> Option<String> {
        let function = self.function;
        let mut users = function.instructions().map(|value| &function[value]);
        let by_instruction = users.find_map(|user| match user.op {
            _ if !user.operands.contains(&object) => None,
            Op::Call(callee) => Some(format!("it is passed to {}", callee.method)),
            Op::CallVirtual(selector) => Some(format!("it is passed to {selector}")),
            Op::CallIndirect => Some("it is passed to a delegate".into()),
            Op::Store(..) => Some("it is stored in memory".into()),
            _ => None,
        });
        let is_returned = function.blocks.values().any(|block| block.terminator.operand == Some(object));
        by_instruction.or(is_returned.then(|| "it is returned".into()))
    }

    /// Whether the same access is also made where no check of it comes first.
    fn has_unchecked_copy(&self, check: Value) -> bool {
        let Some(Position { method, offset, call, .. }) = self.function[check].position else { return false };
        let parts = &self.parts[&(method, offset, call)];
        let checks = || parts.iter().filter(|(_, op)| *op == Op::Check(Helper::IndexOutOfRange));
        let mut accesses = parts.iter().filter(|(_, op)| matches!(op, Op::Index(_)));
        accesses.any(|&(access, _)| !checks().any(|&(check, _)| self.cfg.dominates(check, access)))
    }
}
