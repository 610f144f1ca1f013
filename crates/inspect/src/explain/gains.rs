//! What a method's IL asks for, and its finished functions do without.

use super::costs::Costs;
use super::{Finding, Holder, Kind, Site};
use crate::{Compiled, Map, Set};
use kiln_import::Origin;
use kiln_metadata::il::{Instruction, Opcode, Operand};
use kiln_types::{Method, Ty};

pub fn find(compiled: &Compiled, holder: &Holder, costs: &Costs) -> impl Iterator<Item = Finding> + use<> {
    let mut inlined: Map<Site, Set<Method>> = Map::default();
    let mut sources = Set::default();
    for (_, function) in &holder.functions {
        for call in &function.inlined_calls {
            let Some(position) = call.position.filter(|_| !costs.forwarded.contains(&call.callee.method)) else {
                continue;
            };
            inlined.entry((position.method, position.offset)).or_default().insert(call.callee.method);
        }
        sources.extend(function.instructions().filter_map(|value| Some(function[value].position?.method)));
    }
    let mut survey = Survey { compiled, costs, inlined, findings: Vec::new() };
    for &method in &holder.methods {
        // What was inlined may be only a thunk or a forwarder of the method, whose own code is elsewhere.
        let is_whole = || {
            let is_called =
                costs.forwarded.contains(&method) || costs.calls.values().any(|callees| callees.contains(&method));
            !is_called && compiled.importer().traits(method.into()).il_size > 0
        };
        if sources.contains(&method) || is_whole() {
            method
                .readable_instructions()
                .into_iter()
                .for_each(|instruction| _ = survey.instruction(method, instruction));
        }
    }
    survey.findings.into_iter()
}

struct Survey<'a> {
    compiled: &'a Compiled<'a>,
    costs: &'a Costs,
    inlined: Map<Site, Set<Method>>,
    findings: Vec<Finding>,
}

impl Survey<'_> {
    /// An operand that cannot be loaded has made the instruction a refusal, about which there is nothing to say.
    fn instruction(&mut self, method: Method, instruction: Instruction) -> kiln_types::Result<()> {
        let site = (method, instruction.offset);
        let token = if let Operand::Token(token) = instruction.operand { token } else { 0 };
        let ty = || method.assembly().resolve_type(token, method.context());
        let callee = || method.assembly().resolve_method(token, method.context());
        match instruction.opcode {
            Opcode::Newarr => self.allocation(site, ty()?.array(), ""),
            Opcode::Box if ty()?.is_value_type() && ty()?.nullable_argument().is_none() => {
                self.allocation(site, ty()?, "the box of ");
            }
            Opcode::Newobj => {
                let class = callee()?.owner();
                if class.is_array() || class == class.universe().known.string {
                    self.add(site, Kind::Allocation, format!("{class}: its length is not known to escape analysis"));
                } else if !class.is_value_type() {
                    self.allocation(site, class, "");
                }
                self.direct_call(site);
            }
            Opcode::Call | Opcode::Callvirt => {
                let callee = callee()?;
                let is_overridable = callee.is_virtual() && !callee.is_final() && !callee.owner().is_sealed();
                let is_invocation = callee.owner().is_delegate() && callee.name() == "Invoke";
                if is_indexer(callee) && !self.costs.calls.contains_key(&site) {
                    self.index(site, &format!("an index into {}", callee.owner()));
                } else if instruction.opcode == Opcode::Callvirt && is_overridable || is_invocation {
                    self.indirect_call(site, &callee.to_string());
                } else {
                    self.direct_call(site);
                }
            }
            Opcode::Calli => self.indirect_call(site, "the function pointer"),
            opcode if ["ldelem", "stelem"].iter().any(|stem| opcode.name().starts_with(stem)) => {
                self.index(
                    site,
                    if opcode.name().starts_with("st") { "a store into an array" } else { "an array index" },
                );
            }
            _ => {}
        }
        Ok(())
    }

    fn allocation(&mut self, site: Site, ty: Ty, prefix: &str) {
        if !self.costs.allocating.contains(&site) {
            let how = match self.compiled.seen.allocations.contains(&site) {
                true => "its fields are plain values",
                false => "it is folded away, or made at compile time",
            };
            self.add(site, Kind::OffHeap, format!("{prefix}{ty}: {how}"));
        }
    }

    fn index(&mut self, site: Site, what: &str) {
        if !self.costs.checked.contains(&site) {
            self.add(site, Kind::InBounds, format!("{what} needs no check"));
        }
    }

    fn direct_call(&mut self, site: Site) {
        let object = site.0.owner().universe().known.object;
        for callee in self.written(self.inlined.get(&site)) {
            if !(callee.is_constructor() && callee.owner() == object) {
                self.add(site, Kind::Inlined, callee.to_string());
            }
        }
    }

    fn indirect_call(&mut self, site: Site, what: &str) {
        let (inlined, called) = (self.written(self.inlined.get(&site)), self.written(self.costs.calls.get(&site)));
        let called = called.iter().filter(|target| !inlined.contains(target)).map(Method::to_string);
        let targets: Vec<String> = inlined.iter().map(|target| format!("{target}, inlined")).chain(called).collect();
        if !targets.is_empty() {
            let verb = if self.costs.indirect.contains(&site) {
                "tests whether it can go straight to"
            } else {
                "goes straight to"
            };
            self.add(site, Kind::Devirtualized, format!("{what} {verb} {}", targets.join("; or ")));
        }
    }

    /// Leaves out the helpers that the compiler put in.
    fn written(&self, methods: Option<&Set<Method>>) -> Vec<Method> {
        let is_written = |method: &Method| self.compiled.importer().origin(method.assembly()) != Origin::Overlay;
        methods.into_iter().flatten().copied().filter(is_written).collect()
    }

    fn add(&mut self, site: Site, kind: Kind, text: String) {
        self.findings.push(Finding { site, kind, text: self.compiled.names.short(text), in_library: false });
    }
}

fn is_indexer(method: Method) -> bool {
    let owner = method.owner();
    let is_sequence = matches!(owner.name(), "Span`1" | "ReadOnlySpan`1" | "String" | "List`1")
        && owner.assembly() == owner.universe().corelib();
    method.array_accessor().is_some() || is_sequence && matches!(method.name(), "get_Item" | "set_Item" | "get_Chars")
}
