//! The chain that keeps something in a program, or that makes the program open.

use crate::search::Query;
use crate::subject::{library_types, own_types};
use crate::views::absence;
use crate::{Compiled, Map, Place};
use anyhow::Result;
use kiln_ir::{Constant, Function, FunctionId, Instruction, Op, Position};
use kiln_reach::{Item, Program};
use kiln_types::{Method, Ty};
use serde::Serialize;
use std::fmt;

const CALLS: &str = "calls";

#[derive(Serialize)]
pub struct Chain {
    pub conclusion: String,
    /// From the start of the program. Empty when nothing keeps what was asked for.
    pub steps: Vec<Step>,
}

#[derive(Serialize)]
pub struct Step {
    /// What the step before does to this one.
    pub relation: &'static str,
    pub name: String,
    /// Where it does so.
    pub source: Option<Place>,
}

/// One chain for each method, type or assembly that has this name. For `open`, the one that makes it open.
pub fn why(compiled: &Compiled, name: &str) -> Result<Vec<Chain>> {
    let (job, loaded, query) = (compiled.job, compiled.loaded(), Query::new(name));
    let tracer = Tracer { compiled, program: compiled.program() };
    if name == "open" {
        return Ok(vec![tracer.opening()]);
    }
    let chains_among = |types: &[Ty]| -> Vec<Chain> {
        let named = query.types(types);
        match named.is_empty() {
            true => query.methods(types).into_iter().map(|method| tracer.method(method)).collect(),
            false => named.into_iter().map(|ty| tracer.ty(ty)).collect(),
        }
    };
    let mut types = own_types(job, loaded);
    let mut chains = chains_among(&types);
    if chains.is_empty() {
        types.extend(library_types(job, loaded)?);
        let assembly = types.iter().map(|ty| ty.assembly()).find(|assembly| assembly.name() == name);
        chains = match assembly {
            Some(assembly) => vec![tracer.first(name, |item| owner(item).assembly() == assembly)],
            None => chains_among(&types),
        };
    }
    if chains.is_empty() {
        return Err(query.unknown("method, type or assembly", &types));
    }
    if chains.iter().any(|chain| !chain.steps.is_empty()) {
        chains.retain(|chain| !chain.steps.is_empty());
    }
    Ok(chains)
}

struct Tracer<'a> {
    compiled: &'a Compiled<'a>,
    program: &'a Program,
}

impl Tracer<'_> {
    fn opening(&self) -> Chain {
        let (conclusion, steps) = match &self.compiled.translation.opening {
            Some(opening) => (format!("The program is open, since {}", opening.cause), self.steps(&opening.chain)),
            None if self.program.is_open => ("The program is open, since an option asks for that".into(), Vec::new()),
            None => ("The program is closed: all that it can run is known when it is built".into(), Vec::new()),
        };
        Chain { conclusion, steps }
    }

    fn ty(&self, ty: Ty) -> Chain {
        let name = ty.to_string();
        let created = self.first(&name, |item| matches!(item, Item::Constructed(made) if made.definition() == ty));
        if created.steps.is_empty() { self.first(&name, |item| owner(item).definition() == ty) } else { created }
    }

    fn method(&self, method: Method) -> Chain {
        let name = method.to_string();
        let kept = self.first(&name, |item| match item {
            Item::Function(id) => id.method.definition() == method,
            Item::Selector(selector) => method.is_abstract() && selector.definition() == method,
            _ => false,
        });
        if !kept.steps.is_empty() {
            return kept;
        }
        let inlined = self.program.functions.iter().find_map(|(&id, function)| {
            Some((id, function, function.inlined_calls.iter().find(|call| call.callee.method.definition() == method)?))
        });
        let Some((id, function, call)) = inlined else {
            return Chain { conclusion: format!("{name} {}", absence(method)), steps: Vec::new() };
        };
        let mut steps = self.steps_to(Item::Function(id));
        self.add_steps(&mut steps, function, call.position, "inlines", self.compiled.names.short(call.callee.method));
        Chain { conclusion: format!("{name} is in the program only where it is inlined"), steps }
    }

    /// The shortest of the chains that first reached a wanted item.
    fn first(&self, name: &str, is_wanted: impl Fn(Item) -> bool) -> Chain {
        let mut depths: Map<Item, usize> = Map::default();
        for (&item, reason) in &self.program.reasons {
            depths.insert(item, reason.and_then(|reason| depths.get(&reason)).map_or(0, |depth| depth + 1));
        }
        match depths.into_iter().filter(|&(item, _)| is_wanted(item)).min_by_key(|&(_, depth)| depth) {
            Some((item, _)) => Chain { conclusion: format!("{name} is in the program"), steps: self.steps_to(item) },
            None => Chain { conclusion: format!("{name} is not in the program"), steps: Vec::new() },
        }
    }

    fn steps_to(&self, last: Item) -> Vec<Step> {
        self.steps(&[last].into_iter().chain(self.program.chain(last)).collect::<Vec<_>>())
    }

    /// `items` end with a root. Those of an attempt at a closed program have no code here, and so get no places.
    fn steps(&self, items: &[Item]) -> Vec<Step> {
        let (mut steps, mut cause) = (Vec::new(), None);
        for &item in items.iter().rev() {
            let name = match item {
                Item::Function(id) => self.compiled.names.function(id),
                Item::Selector(method) => self.compiled.names.short(method),
                Item::Object(object) => self.compiled.names.short(object.class()),
                _ => self.compiled.names.short(owner(item)),
            };
            let relation = relation(cause, item);
            match cause.replace(item) {
                Some(Item::Function(id)) if self.program.functions.contains_key(&id) => {
                    let function = &self.program.functions[&id];
                    let user = user_of(function, item);
                    let is_call = |user: &Instruction| matches!((user.op, item), (Op::Call(id), Item::Function(callee)) if id == callee);
                    let relation = if relation == CALLS && !user.is_some_and(is_call) { "refers to" } else { relation };
                    self.add_steps(&mut steps, function, user.and_then(|user| user.position), relation, name);
                }
                _ => steps.push(Step { relation, name, source: None }),
            }
        }
        steps
    }

    /// A step for each inlined call around `position`, and then one for what is done there.
    fn add_steps(
        &self,
        steps: &mut Vec<Step>,
        function: &Function,
        position: Option<Position>,
        relation: &'static str,
        name: String,
    ) {
        let place = |position: Position| self.compiled.places.at(position.method, position.offset);
        let positions: Vec<Position> = function.positions_around(position).collect();
        for pair in positions.windows(2).rev() {
            let name = self.compiled.names.short(pair[0].method);
            steps.push(Step { relation: "inlines", name, source: place(pair[1]) });
        }
        steps.push(Step { relation, name, source: position.and_then(place) });
    }
}

fn relation(cause: Option<Item>, item: Item) -> &'static str {
    match (cause, item) {
        (None, Item::Function(_)) => "starts at",
        (None, _) => "always has",
        (Some(Item::Selector(_)), Item::Function(_)) => "can run",
        (Some(Item::Constructed(_)), Item::Function(_)) => "overrides with",
        (Some(Item::Object(_)), Item::Function(_)) => "points to",
        (_, Item::Function(_)) => CALLS,
        (_, Item::Selector(_)) => "calls virtual",
        (Some(Item::Object(_)), Item::Constructed(_)) => "is of type",
        (_, Item::Constructed(_)) => "creates",
        (_, Item::Described(_)) => "needs type",
        (_, Item::Object(_)) => "uses static",
    }
}

fn owner(item: Item) -> Ty {
    match item {
        Item::Function(FunctionId { method, .. }) | Item::Selector(method) => method.owner(),
        Item::Constructed(ty) | Item::Described(ty) => ty,
        Item::Object(object) => object.class(),
    }
}

/// The function's first instruction that refers to the item.
fn user_of(function: &Function, item: Item) -> Option<&Instruction> {
    let refers = |op: Op| match (op, item) {
        (Op::Call(id) | Op::Constant(Constant::Function(id)), Item::Function(wanted)) => id == wanted,
        (Op::Initialize(ty), Item::Function(wanted)) => ty.class_constructor() == Some(wanted.method),
        (Op::CallVirtual(method) | Op::VirtualTarget(method), Item::Selector(wanted)) => method == wanted,
        (Op::New(ty) | Op::NewArray(ty) | Op::Box(ty) | Op::NewInFrame(ty), Item::Constructed(wanted)) => ty == wanted,
        (Op::IsInstance(ty) | Op::IsExactly(ty), Item::Described(wanted)) => ty == wanted,
        (Op::Constant(Constant::Descriptor(ty)), Item::Described(wanted)) => ty == wanted,
        (Op::Constant(Constant::Object(object)), Item::Object(wanted)) => object == wanted,
        _ => false,
    };
    let mut instructions = function.instructions().map(|value| &function[value]);
    let is_constant = |&operand: &kiln_ir::Value| function.constant(operand).is_some_and(|c| refers(Op::Constant(c)));
    instructions.find(|instruction| refers(instruction.op) || instruction.operands.iter().any(is_constant))
}

impl fmt::Display for Chain {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}{}", self.conclusion, if self.steps.is_empty() { "." } else { ":" })?;
        for Step { relation, name, source } in &self.steps {
            let source = source.as_ref().map_or(String::new(), |place| format!("  at {place}"));
            writeln!(out, "{relation:>16}  {name}{source}")?;
        }
        Ok(())
    }
}
