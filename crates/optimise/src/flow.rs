//! Type flow: which classes, and which delegate targets, reach each parameter, result and field.
//!
//! There is one set for each field, whatever the object, and one for each parameter, whoever calls. Reinterpreted
//! memory is not followed, so the sets are only *likely*, and what relies on them keeps a general way out.

use cranelift_entity::EntitySet;
use kiln_eval::Statics;
use kiln_import::Importer;
use kiln_ir::*;
use kiln_reach::Program;
use kiln_types::{Field, Method, Ty};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

const MOST_KINDS: usize = 12;

/// A class, with its code if it is a delegate's and that is known.
pub(crate) type Kind = (Ty, Option<FunctionId>);

/// `None` stands for too many.
pub(crate) type Kinds = Option<Vec<Kind>>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Callee {
    Function(FunctionId),
    /// All the targets of a virtual method. With sets of its own, a call costs the same however many those are.
    Any(Method),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Parameter(Callee, usize),
    Result(Callee),
    Field(Field),
    /// The elements of all arrays that are declared to hold this type.
    Elements(Ty),
}

#[derive(Default)]
pub(crate) struct Flow {
    sets: FxHashMap<Node, Kinds>,
    /// The virtual methods that each function is a target of.
    selectors: FxHashMap<FunctionId, Vec<Method>>,
    /// What the user's static constructors will leave in read-only fields.
    static_classes: FxHashMap<Field, Ty>,
}

impl Flow {
    pub fn of(importer: &Importer, statics: &Statics, program: &Program) -> Self {
        let mut flow = Self::default();
        for (&selector, known) in &program.selectors {
            known.targets.iter().for_each(|&target| flow.selectors.entry(target).or_default().push(selector));
        }
        let in_data = program.objects.iter().flat_map(|object| &object.contents().addresses).map(|address| address.1);
        let in_code = program
            .functions
            .values()
            .flat_map(|function| function.values.keys().filter_map(|value| function.constant(value)));
        for constant in in_data.chain(in_code) {
            if let Constant::Static(field) = constant
                && field.is_read_only()
                && importer.origin(field.owner().assembly()).is_user()
                && let Some(class) = statics.likely_class(importer, field)
                && program.constructed.contains(&class)
            {
                flow.static_classes.insert(field, class);
            }
            let Some((&id, function)) =
                (if let Constant::Function(id) = constant { program.functions.get_key_value(&id) } else { None })
            else {
                continue;
            };
            flow.sets.extend(
                (0..function.parameters().len()).map(|index| (Node::Parameter(Callee::Function(id), index), None)),
            );
        }
        let mut readers: FxHashMap<Node, Vec<usize>> = FxHashMap::default();
        let mut known_reads = FxHashSet::default();
        let (mut pending, mut is_pending): (VecDeque<usize>, _) =
            ((0..program.functions.len()).collect(), vec![true; program.functions.len()]);
        while let Some((index, (&id, function))) =
            pending.pop_front().and_then(|index| Some((index, program.functions.get_index(index)?)))
        {
            is_pending[index] = false;
            let mut reader = flow.reader(importer, program, id, function);
            let writes = reader.writes();
            for node in reader.read.into_iter().filter(|&node| known_reads.insert((node, index))) {
                readers.entry(node).or_default().push(index);
            }
            for (node, kinds) in writes {
                if join(flow.sets.entry(node).or_insert(Some(Vec::new())), kinds) {
                    let woken = readers
                        .get(&node)
                        .into_iter()
                        .flatten()
                        .filter(|&&reader| !std::mem::replace(&mut is_pending[reader], true));
                    pending.extend(woken);
                }
            }
        }
        flow
    }

    /// `function` is the current form of `id`, and may have changed since the sets were found.
    pub fn reader<'a>(
        &'a self,
        importer: &'a Importer,
        program: &'a Program,
        id: FunctionId,
        function: &'a Function,
    ) -> Reader<'a> {
        let mut sources: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
        for edge in function.blocks.values().flat_map(|block| &block.terminator.edges) {
            for (&parameter, &argument) in function[edge.target]
                .parameters
                .iter()
                .zip(&edge.arguments)
                .filter(|pair| function[*pair.0].ty == Type::Ref)
            {
                sources.entry(parameter).or_default().push(argument);
            }
        }
        let codes =
            function.instructions().filter_map(|store| match (function[store].op, &function[store].operands[..]) {
                (Op::Store(..), &[address, code]) => match function.constant(code)? {
                    Constant::Function(target) => Some((function.base_of(address), target)),
                    _ => None,
                },
                _ => None,
            });
        Reader {
            flow: self,
            importer,
            program,
            id,
            function,
            sources,
            codes: codes.collect(),
            read: Vec::new(),
            known: FxHashMap::default(),
        }
    }
}

/// Adds `more` to `kinds`. True when that changed them.
fn join(kinds: &mut Kinds, more: Kinds) -> bool {
    let Some(present) = kinds else { return false };
    let before = present.len();
    for &kind in more.iter().flatten() {
        if !present.contains(&kind) {
            present.push(kind);
        }
    }
    let has_grown = present.len() > before;
    kinds.take_if(|present| more.is_none() || present.len() > MOST_KINDS).is_some() || has_grown
}

/// Answers for the values of one function.
pub(crate) struct Reader<'a> {
    flow: &'a Flow,
    importer: &'a Importer,
    program: &'a Program,
    id: FunctionId,
    function: &'a Function,
    sources: FxHashMap<Value, Vec<Value>>,
    /// The code that is stored in each new delegate.
    codes: FxHashMap<Value, FunctionId>,
    /// The nodes that the answers so far depend on.
    read: Vec<Node>,
    known: FxHashMap<Value, Kinds>,
}

impl Reader<'_> {
    pub fn kinds(&mut self, value: Value) -> Kinds {
        if let Some(known) = self.known.get(&value) {
            return known.clone();
        }
        // A call's result can depend on itself, through a loop.
        self.known.insert(value, Some(Vec::new()));
        let (mut kinds, mut pending, mut seen) = (Some(Vec::new()), vec![value], EntitySet::new());
        while let Some(origin) = pending.pop() {
            match (self.sources.get(&origin), self.function[origin].op) {
                _ if !seen.insert(origin) => {}
                (Some(sources), _) => pending.extend(sources),
                (_, Op::Select) => pending.extend(&self.function[origin].operands[1..]),
                _ => _ = join(&mut kinds, self.kinds_at_origin(origin).or_else(|| self.declared_kinds(origin))),
            }
        }
        if let (Some(kinds), Some(declared)) = (&mut kinds, self.function.declared_type(value)) {
            kinds.retain(|kind| kind.0.can_cast_to(declared).unwrap_or(false));
        }
        self.known.insert(value, kinds.clone());
        kinds
    }

    fn declared_kinds(&self, value: Value) -> Kinds {
        let classes = self.program.hierarchy.search(self.function.declared_type(value)?);
        (classes.len() <= MOST_KINDS).then(|| classes.iter().map(|&class| (class, None)).collect())
    }

    fn kinds_at_origin(&mut self, value: Value) -> Kinds {
        let Instruction { op, ref operands, .. } = self.function[value];
        let nodes = match op {
            Op::Constant(constant) if constant.is_zero() => Vec::new(),
            Op::Constant(Constant::Object(object)) => {
                let mut addresses = object.contents().addresses.iter();
                let code = addresses
                    .find_map(|address| if let Constant::Function(code) = address.1 { Some(code) } else { None });
                return Some(vec![(object.class(), code)]);
            }
            Op::New(class) | Op::NewArray(class) | Op::Box(class) => {
                return Some(vec![(class, self.codes.get(&value).copied())]);
            }
            Op::Constant(_) | Op::DescriptorOf => {
                return Some(vec![(self.function.exact_class(value, self.id.method.owner())?, None)]);
            }
            Op::Parameter => {
                let index = self.function.parameters().iter().position(|&parameter| parameter == value)?;
                self.own_names().map(|callee| Node::Parameter(callee, index)).collect()
            }
            Op::Load(..) => match self.function.constant(operands[0]) {
                Some(Constant::Static(field)) => return Some(vec![(*self.flow.static_classes.get(&field)?, None)]),
                _ => vec![self.node_at(operands[0])?],
            },
            Op::Extract(field) => vec![Node::Field(field)],
            Op::Call(callee) => vec![Node::Result(Callee::Function(callee))],
            Op::CallVirtual(selector) => {
                self.targets(selector, operands[0]).into_iter().map(|(target, _)| Node::Result(target)).collect()
            }
            _ => return None,
        };
        let mut kinds = Some(Vec::new());
        for node in nodes {
            self.read.push(node);
            join(&mut kinds, self.flow.sets.get(&node).cloned().unwrap_or(Some(Vec::new())));
        }
        kinds
    }

    /// The callees that stand for this function.
    fn own_names(&self) -> impl Iterator<Item = Callee> {
        let selectors = self.flow.selectors.get(&self.id).into_iter().flatten();
        selectors.map(|&selector| Callee::Any(selector)).chain([Callee::Function(self.id)])
    }

    fn node_at(&self, address: Value) -> Option<Node> {
        match self.function[address].op {
            Op::FieldAddress(field) | Op::ThreadStatic(field) => Some(Node::Field(field)),
            Op::Index(Type::Ref) | Op::Elements => {
                Some(Node::Elements(self.function.declared_type(self.function.base_of(address))?.element()?))
            }
            _ => None,
        }
    }

    /// What a virtual call can run, each with what `this` then is.
    fn targets(&mut self, selector: Method, receiver: Value) -> Vec<(Callee, Kinds)> {
        let required = self.importer.receiver_type(selector);
        match self.kinds(receiver) {
            Some(kinds) => {
                let suitable = kinds.into_iter().filter(|kind| kind.0.can_cast_to(required).unwrap_or(false));
                suitable
                    .filter_map(|kind| {
                        Some((Callee::Function(self.importer.resolve(kind.0, selector).ok()?), Some(vec![kind])))
                    })
                    .collect()
            }
            None => vec![(Callee::Any(selector), None)],
        }
    }

    /// What the function adds to each node.
    fn writes(&mut self) -> Vec<(Node, Kinds)> {
        let function = self.function;
        let mut flows: Vec<(Node, Value)> = Vec::new();
        let mut writes = Vec::new();
        for Instruction { op, ty, operands, .. } in function.instructions().map(|value| &function[value]) {
            let arguments = |callee| {
                operands.iter().enumerate().map(move |(index, &argument)| (Node::Parameter(callee, index), argument))
            };
            match *op {
                Op::Store(Type::Ref, _) => flows.extend(self.node_at(operands[0]).map(|node| (node, operands[1]))),
                Op::MakeStruct => {
                    flows.extend(
                        ty.plain_fields()
                            .unwrap_or_default()
                            .iter()
                            .zip(operands)
                            .map(|(field, &part)| (Node::Field(field.0), part)),
                    );
                }
                Op::Call(callee) => flows.extend(arguments(Callee::Function(callee))),
                Op::CallVirtual(selector) => {
                    for (target, this) in self.targets(selector, operands[0]) {
                        writes.push((Node::Parameter(target, 0), this));
                        flows.extend(arguments(target).skip(1));
                    }
                }
                _ => {}
            }
            // Anything can be written through an address that is handed on.
            let handed_on = &operands[usize::from(matches!(op, Op::Load(..) | Op::Store(..) | Op::Index(_)))..];
            let fields = handed_on.iter().filter(|&&address| matches!(function[address].op, Op::FieldAddress(field) if Type::of_field(field) == Type::Ref));
            writes.extend(fields.filter_map(|&address| Some((self.node_at(address)?, None))));
        }
        let returns = function.blocks.values().filter(|block| block.terminator.exit == Exit::Return);
        for result in returns.filter_map(|block| block.terminator.operand) {
            flows.extend(self.own_names().map(|callee| (Node::Result(callee), result)));
        }
        writes.extend(
            flows
                .into_iter()
                .filter(|flow| function[flow.1].ty == Type::Ref)
                .map(|(node, value)| (node, self.kinds(value))),
        );
        writes
    }
}
