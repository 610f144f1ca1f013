//! Instructions with effects, and the transfers of control between blocks.

use super::Printer;
use super::expressions::Expression;
use crate::text::comment;
use kiln_ir::builtins::{FRAME_ADDRESS, STACK_ALLOCATE, STATEMENT};
use kiln_ir::descriptor::{array_sizes, object_size};
use kiln_ir::*;
use kiln_types::Method;

impl Printer<'_, '_> {
    /// `next` is the block that is printed right after this one.
    pub(super) fn block(&mut self, block: Block, next: Option<Block>) {
        let BlockData { instructions, terminator, .. } = &self.function[block];
        let last = instructions.last().copied();
        let last_throws = last.is_some_and(|last| self.function[last].op.may_throw());
        let is_call = last
            .is_some_and(|last| matches!(self.function[last].op, Op::Call(_) | Op::CallVirtual(_) | Op::CallIndirect));
        self.statement = self.running[block];
        for &value in instructions {
            if self.plan.is_inline(value) {
                continue;
            }
            self.current = Some(value);
            self.enter_statement(value);
            // A call whose result is returned, or that always throws, needs no test: the caller makes one.
            match terminator.exit {
                Exit::Return
                    if Some(value) == last
                        && is_call
                        && !self.is_debugged()
                        && terminator.operand.is_none_or(|result| result == value) =>
                {
                    let call = self.invocation(value);
                    let is_discarded = terminator.operand.is_none() && self.function[value].ty != Type::Void;
                    let statement = match self.sites.number(self.id, self.function, value) {
                        Some(site) if terminator.operand.is_some() => format!("RETURN_AT_SITE({site}, {call});"),
                        Some(_) => {
                            self.say_call(value, &call);
                            return self.leave();
                        }
                        None if is_discarded => format!("return (void){call};"),
                        None => format!("return {call};"),
                    };
                    return self.say(statement);
                }
                Exit::Unreachable if Some(value) == last && is_call && self.never_returns(value) => {
                    let call = self.invocation(value);
                    self.say_call(value, &call);
                    return self.leave();
                }
                Exit::Guard if Some(value) == last && last_throws => self.statement(value, Some(&terminator.edges[1])),
                _ => self.statement(value, None),
            }
        }
        self.current = terminator.operand;
        self.terminator(terminator, next);
    }

    fn never_returns(&self, call: Value) -> bool {
        let Op::Call(callee) = self.function[call].op else { return false };
        self.declarations.context.program.functions[&callee]
            .blocks
            .values()
            .all(|block| block.terminator.exit != Exit::Return)
    }

    fn statement(&mut self, value: Value, unwind: Option<&Edge>) {
        let Instruction { op, ty, ref operands, .. } = self.function[value];
        match (op, &operands[..]) {
            (Op::Store(storage, access), &[address, stored]) => self.store(storage, access, address, stored),
            (Op::Check(helper), &[condition]) => self.check(value, helper, condition, unwind),
            (Op::Initialize(class), _) => {
                let initializer = self.declarations.initializer(class);
                self.braced(format!("if (KILN_UNLIKELY(!IS_INITIALIZED({initializer})))"), |this| {
                    let call = this.helper_call(Helper::RunClassInitializer, &format!(", (int64_t)&{initializer}"));
                    this.say_call(value, &call);
                    this.test_for_exception(unwind);
                });
            }
            (Op::Refusal(refusal), _) => self.say(format!("// {}", comment(refusal.what))),
            (Op::Boxes(_) | Op::Reflected(..) | Op::Builtin(builtins::UNLIKELY), _) => {}
            _ => {
                let is_used = ty != Type::Void && (self.plan.uses[value] > 0 || matches!(op, Op::Box(_)));
                let expression = self.definition(value);
                let statement =
                    if is_used { format!("{} = {expression}", self.variable(value)) } else { expression.to_string() };
                self.say_call(value, &statement);
                if let (Op::Box(_), &[content]) = (op, &operands[..]) {
                    self.fill_box(value, content);
                }
                if self.declarations.context.facts.may_throw(op) {
                    self.test_for_exception(unwind);
                }
            }
        }
    }

    fn fill_box(&mut self, object: Value, content: Value) {
        let Op::Box(boxed) = self.function[object].op else { return };
        let ty = self.declarations.ty(Type::of(boxed).unwrap_or(self.function[content].ty));
        let statement = format!("*BOXED({ty}, {}) = {};", self.variable(object), self.value(content));
        self.say(statement);
    }

    /// The call that an instruction makes.
    pub(super) fn invocation(&mut self, value: Value) -> String {
        let Instruction { op, ty, ref operands, .. } = self.function[value];
        match op {
            Op::Call(callee) => format!("{}({})", self.declarations.function(callee), self.arguments(true, operands)),
            Op::CallVirtual(selector) => {
                let code = self.virtual_slot(selector, operands[0]);
                format!("{}({})", self.as_function(&code, true, operands, ty), self.arguments(true, operands))
            }
            Op::CallIndirect => {
                let code = self.value(operands[0]);
                format!(
                    "{}({})",
                    self.as_function(&code, true, &operands[1..], ty),
                    self.arguments(true, &operands[1..])
                )
            }
            Op::CallNative(native) => self.native_call(native, ty, operands),
            Op::Builtin(builtin) => {
                let prefix =
                    if [STACK_ALLOCATE, FRAME_ADDRESS, STATEMENT].contains(&builtin) { "kiln_" } else { "kiln::" };
                format!("{prefix}{}({})", builtin.name, self.exact_arguments(builtin.takes_thread, operands))
            }
            Op::New(class) if matches!(class.finalizer(), Ok(Some(_))) => {
                format!("kiln::allocate_finalizable(t, &{})", self.declarations.descriptor(class))
            }
            Op::New(class) | Op::Box(class) => {
                format!("kiln::allocate(t, &{}, {})", self.declarations.descriptor(class), object_size(class))
            }
            Op::NewInFrame(class) => {
                format!(
                    "kiln::create_in_frame(&{}, {})",
                    self.declarations.descriptor(class),
                    self.arguments(false, operands)
                )
            }
            Op::NewArray(array) => {
                let ((base, element), length) = (array_sizes(array), self.value(operands[0]));
                format!(
                    "kiln::allocate_array(t, &{}, {base}, {element}, {length})",
                    self.declarations.descriptor(array)
                )
            }
            _ => unreachable!("{op:?} is not a call"),
        }
    }

    pub(super) fn virtual_slot(&mut self, selector: Method, object: Value) -> Expression {
        let (object, slot) = (self.object(object), self.declarations.slot(selector));
        Expression::atom(if self.declarations.context.program.is_open {
            format!("kiln::open_slot({object}, {slot}, {:#x})", selector.stable_hash())
        } else {
            format!("SLOT({object}, {slot})")
        })
    }

    fn as_function(&mut self, code: &Expression, takes_thread: bool, arguments: &[Value], result: Type) -> String {
        let parameters = self.declarations.type_list(takes_thread, &self.function.types_of(arguments));
        format!("({})", code.cast(&format!("{} (*)({parameters})", self.declarations.ty(result))))
    }

    fn native_call(&mut self, native: Native, result: Type, operands: &[Value]) -> String {
        let (function, arguments) = match native.symbol {
            Some(symbol) => (
                self.declarations.native(symbol, native.effects, &self.function.types_of(operands), result).to_string(),
                operands,
            ),
            None => {
                let code = self.value(operands[0]);
                (self.as_function(&code, false, &operands[1..], result), &operands[1..])
            }
        };
        match (native.in_native_mode, self.exact_arguments(false, arguments)) {
            (false, arguments) => format!("{function}({arguments})"),
            (true, arguments) if arguments.is_empty() => format!("kiln::call_native(t, {function})"),
            (true, arguments) => format!("kiln::call_native(t, {function}, {arguments})"),
        }
    }

    fn check(&mut self, check: Value, helper: Helper, condition: Value, unwind: Option<&Edge>) {
        let test = format!("if (KILN_UNLIKELY({}))", self.condition(condition, false));
        let call = self.helper_call(helper, "");
        let statement = self.call_statement(check, &call);
        let Some(unwind) = unwind else {
            let (label, _) =
                self.traps.entry(statement).or_insert_with(|| (self.scope.declare(helper.word()), self.statement));
            let jump = format!("{test} goto {label};");
            return self.say(jump);
        };
        self.braced(test, |this| {
            this.say(statement);
            this.follow(unwind, None);
        });
    }

    /// The statement for the instruction `value`, which may call something that throws.
    fn call_statement(&mut self, value: Value, call: &str) -> String {
        let site = self.sites.number(self.id, self.function, value);
        site.map_or_else(|| format!("{call};"), |site| format!("AT_SITE({site}, {call});"))
    }

    fn say_call(&mut self, value: Value, call: &str) {
        let statement = self.call_statement(value, call);
        self.say(statement);
    }

    fn test_for_exception(&mut self, unwind: Option<&Edge>) {
        self.braced("if (THROWN)".into(), |this| match unwind {
            Some(unwind) => this.follow(unwind, None),
            None => this.leave(),
        });
    }

    fn terminator(&mut self, terminator: &Terminator, next: Option<Block>) {
        let edges = &terminator.edges[..];
        match (terminator.exit, terminator.operand) {
            (Exit::Jump | Exit::Guard, _) => self.follow(&edges[0], next),
            (Exit::Branch, Some(condition)) => {
                let is_aside = |edge: &Edge| self.plan.is_nested(edge.target);
                let aside = usize::from(is_aside(&edges[1]) || !is_aside(&edges[0]) && Some(edges[0].target) == next);
                let test = self.condition(condition, aside == 0);
                let test = match [aside, 1 - aside].map(|edge| self.plan.cold.contains(edges[edge].target)) {
                    [true, false] => format!("KILN_UNLIKELY({test})"),
                    [false, true] => format!("KILN_LIKELY({test})"),
                    _ => terminator
                        .share(aside)
                        .filter(|share| !EVEN_ODDS.contains(share))
                        .map_or_else(|| test.to_string(), |share| format!("CHANCE({}, {test})", chance(share))),
                };
                self.braced(format!("if ({test})"), |this| this.follow(&edges[aside], None));
                self.follow(&edges[1 - aside], next);
            }
            (Exit::Switch, Some(selector)) => {
                let (selector, default) = (self.value(selector), &edges[edges.len() - 1]);
                let share = |&case: &usize| terminator.share(case).unwrap_or_default();
                let has_own_target = |&case: &usize| edges.iter().filter(|&edge| *edge == edges[case]).count() == 1;
                let selector = match (0..edges.len() - 1).filter(|case| share(case) > 0.5).find(has_own_target) {
                    Some(case) => format!("CHANCE_OF({case}, {}, {selector})", chance(share(&case))),
                    None => selector.to_string(),
                };
                self.say(format!("switch ({selector}) {{"));
                for (case, edge) in edges.iter().enumerate().filter(|(_, edge)| *edge != default) {
                    self.braced(format!("case {case}:"), |this| this.follow(edge, None));
                }
                self.say("}");
                self.follow(default, next);
            }
            (Exit::Return, Some(result)) => {
                let result = self.value(result);
                self.say(format!("return {result};"));
            }
            (Exit::Return | Exit::Unwind, _) => self.leave(),
            _ => self.say("UNREACHABLE;"),
        }
    }

    /// Prints `head` and then what `body` says: on the same line if that is one statement, else in braces.
    fn braced(&mut self, head: String, body: impl FnOnce(&mut Self)) {
        let (outer, place) = (std::mem::take(&mut self.out), (self.current, self.statement));
        self.indent += 1;
        body(self);
        self.indent -= 1;
        let inner = std::mem::replace(&mut self.out, outer);
        (self.current, self.statement) = place;
        if inner.values.len() == 1 {
            return self.say(format!("{head} {}", inner.text.trim()));
        }
        self.say(format!("{head} {{"));
        self.out.append(inner);
        self.say("}");
    }

    fn follow(&mut self, edge: &Edge, next: Option<Block>) {
        self.pass_arguments(edge);
        if self.plan.is_nested(edge.target) {
            self.block(edge.target, next);
        } else if Some(edge.target) != next {
            self.labelled.insert(edge.target);
            self.say(format!("goto {};", edge.target));
        }
    }

    /// Assigns all the target's parameters as if at once.
    fn pass_arguments(&mut self, edge: &Edge) {
        let parameters = self.function[edge.target].parameters.iter().copied();
        let mut moves: Vec<(Value, Value)> =
            parameters.zip(edge.arguments.iter().copied()).filter(|(to, from)| to != from).collect();
        let (mut deferred, current) = (Vec::new(), self.current);
        while !moves.is_empty() {
            let is_still_read =
                |&(to, _): &(Value, Value)| moves.iter().any(|&(other, from)| other != to && self.reads(from, to));
            let ready = moves.iter().position(|assignment| !is_still_read(assignment));
            let (to, from) = moves.remove(ready.unwrap_or(0));
            let (mut variable, source) = (self.variable(to), self.value(from));
            if ready.is_none() {
                let temporary = self.declare_local(self.function[to].ty, None);
                deferred.push(format!("{} = {temporary};", std::mem::replace(&mut variable, temporary.clone())));
            }
            self.current = Some(from).filter(|&from| self.plan.is_inline(from));
            self.say(format!("{variable} = {source};"));
        }
        self.current = current;
        deferred.into_iter().for_each(|assignment| self.say(assignment));
    }

    fn reads(&self, expression: Value, variable: Value) -> bool {
        expression == variable
            || self.plan.is_inline(expression)
                && self.function[expression].operands.iter().any(|&operand| self.reads(operand, variable))
    }
}

/// Within these odds the C++ compiler is told none, and stays free to choose a conditional move.
const EVEN_ODDS: std::ops::Range<f32> = 0.15..0.85;

/// Never quite certain, since the next run may differ.
fn chance(share: f32) -> String {
    format!("{:.3}", share.clamp(0.001, 0.999))
}
