//! The work list.

use crate::expected::Hints;
use crate::handlers::helpers;
use crate::services::services;
use crate::type_test::{Needs, type_test_of};
use crate::{Hierarchy, Item, Map, Program, Refused, Set, writes};
use cranelift_entity::EntitySet;
use kiln_eval::Statics;
use kiln_import::Importer;
use kiln_ir::{
    Block, Boxes, Constant, Function, FunctionId, Helper, ObjectName, Op, Outcome, Refusal, Role, StaticObject, Table,
    Type, Value, intern,
};
use kiln_types::{Assembly, Field, Method, Ty, TyKind, TypeError};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// How often a method may be reached from itself over deeper types, before that is taken to have no end.
const GROWTH_WHEN_CLOSED: usize = 12;
/// Fewer, since the interpreter takes over from there, and recursion that branches doubles at each step.
const GROWTH_WHEN_OPEN: usize = 3;
/// The interpreter calls these for single instructions, so they cannot be interpreted themselves.
const INTERPRETER_HELPERS: [&str; 4] = ["Throw", "Rethrow", "Refuse", "StaticAddress"];

/// Gives the IR of each function that is reached.
pub type Bodies<'a> = &'a dyn Fn(FunctionId) -> kiln_types::Result<Arc<Function>>;

/// What to do with the code behind a type test that no object passes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TypeTests {
    Follow,
    /// Leaves it out. The result then holds facts for another pass, and cannot be printed.
    Trust,
}

/// Stops at the first refusal that fails the build or opens the program. An open program also gets what reflection
/// is expected to ask for: `expected` if an earlier walk has worked that out.
pub fn reach(
    importer: &Importer,
    statics: &Statics,
    bodies: Bodies,
    type_tests: TypeTests,
    expected: Option<&Set<Item>>,
) -> kiln_types::Result<Program> {
    let start = importer.start()?;
    let program = Program {
        start,
        is_open: importer.is_open(),
        evaluated: Set::default(),
        expected: Set::default(),
        deferred: Set::default(),
        functions: Map::default(),
        helpers: Map::default(),
        described: Set::default(),
        constructed: Set::default(),
        hierarchy: Hierarchy::default(),
        selectors: Map::default(),
        objects: Set::default(),
        statics: Set::default(),
        initial_values: Map::default(),
        written: Set::default(),
        initializers: Map::default(),
        literals: Set::default(),
        tables: Set::default(),
        refusals: Vec::new(),
        reasons: Map::default(),
    };
    let (pending, visited, selectors_by_receiver, waiting, hints, boxes) = Default::default();
    let mut walk = Walk {
        importer,
        statics,
        bodies,
        type_tests,
        program,
        pending,
        cause: None,
        visited,
        selectors_by_receiver,
        waiting,
        hints,
        boxes,
        is_guessing: false,
        has_failed: false,
    };
    walk.mark(Item::Function(start));
    walk.mark(Item::Constructed(importer.universe().known.runtime_type));
    walk.mark(Item::Constructed(importer.universe().known.string));
    if importer.is_open() {
        Helper::ALL.iter().for_each(|&helper| walk.use_helper(helper));
        for name in INTERPRETER_HELPERS {
            walk.mark(Item::Function(importer.helper_named(name)?));
        }
    }
    walk.finish();
    if importer.is_open() {
        walk.is_guessing = true;
        match expected {
            Some(expected) => _ = walk.expect(expected.iter().copied()),
            None => walk.guess(),
        }
    }
    if !importer.is_open() {
        walk.blame_recursion();
    }
    Ok(walk.program)
}

enum Work {
    Item(Item),
    Block(FunctionId, Block),
}

struct Walk<'a> {
    importer: &'a Importer,
    statics: &'a Statics,
    bodies: Bodies<'a>,
    type_tests: TypeTests,
    program: Program,
    /// A stack, so that generic recursion meets the depth limit before it spreads.
    pending: Vec<Work>,
    cause: Option<Item>,
    visited: FxHashMap<FunctionId, EntitySet<Block>>,
    selectors_by_receiver: FxHashMap<Ty, Vec<Method>>,
    /// The blocks behind type tests that nothing passes yet.
    waiting: FxHashMap<Needs, Vec<(FunctionId, Block)>>,
    hints: Hints,
    boxes: Set<Boxes>,
    /// What is reached from here on may never run, so nothing in it fails the build.
    is_guessing: bool,
    has_failed: bool,
}

impl Walk<'_> {
    fn mark(&mut self, item: Item) {
        if let indexmap::map::Entry::Vacant(entry) = self.program.reasons.entry(item) {
            entry.insert(self.cause);
            self.pending.push(Work::Item(item));
        }
    }

    fn guess(&mut self) {
        let items = crate::expected::expected(self.importer, &self.program, &self.hints);
        self.expect(items);
        while self.expect(services(self.importer, &self.program, &self.hints.reflected))
            || self.expect(helpers(self.importer, &self.program, &self.hints.handlers()))
        {}
    }

    /// Whether that reached anything new.
    fn expect(&mut self, items: impl IntoIterator<Item = Item>) -> bool {
        self.cause = None;
        for item in items {
            self.program.expected.insert(item);
            self.mark(item);
        }
        let is_new = !self.pending.is_empty();
        self.finish();
        is_new && !self.has_failed
    }

    fn finish(&mut self) {
        while !self.pending.is_empty() && !self.has_failed {
            self.drain();
            self.apply_requests();
        }
    }

    fn drain(&mut self) {
        while let Some(work) = self.pending.pop().filter(|_| !self.has_failed) {
            self.cause = Some(match work {
                Work::Item(item) => item,
                Work::Block(id, _) => Item::Function(id),
            });
            match work {
                Work::Item(Item::Function(id)) => match self.body(id) {
                    Ok(function) => {
                        self.program.functions.insert(id, function);
                        self.scan_from(id, Function::ENTRY);
                    }
                    Err(error) => self.fail(id, &error),
                },
                Work::Item(Item::Selector(selector)) => self.add_selector(selector),
                Work::Item(Item::Constructed(ty)) => self.construct(ty),
                Work::Item(Item::Described(ty)) => self.describe(ty),
                Work::Item(Item::Object(object)) => self.add_object(object),
                Work::Block(id, block) => self.scan_from(id, block),
            }
        }
    }

    fn callers_of(&self, id: FunctionId) -> impl Iterator<Item = FunctionId> {
        self.program.chain(Item::Function(id)).filter_map(|item| match item {
            Item::Function(caller) => Some(caller),
            _ => None,
        })
    }

    fn growth_of(&self, id: FunctionId) -> usize {
        id.method.growth_after(self.callers_of(id).map(|caller| caller.method))
    }

    /// A recursion may make a type too large before it has gone on for long. An open program never compiles that far.
    fn blame_recursion(&mut self) {
        let Some(&Refused { refusal: Refusal { outcome: Outcome::FailsBuild, .. }, function, .. }) =
            self.program.obstacle()
        else {
            return;
        };
        let growing = self.callers_of(function).chain([function]).find(|&id| self.growth_of(id) >= GROWTH_WHEN_OPEN);
        if let Some(growing) = growing {
            self.program.refusals.retain(|refused| refused.refusal.outcome != Outcome::FailsBuild);
            self.fail(growing, &TypeError::TooDeep { name: growing.method.definition().to_string() });
        }
    }

    fn body(&mut self, id: FunctionId) -> kiln_types::Result<Arc<Function>> {
        let is_deferred = self.importer.settings().defers_user_code && self.is_users(id.method.owner())
            || self.importer.is_seldom_run(id.method);
        let growth = self.growth_of(id);
        match (self.program.is_open, if is_deferred { usize::MAX } else { growth }) {
            (false, GROWTH_WHEN_CLOSED..) => Err(TypeError::TooDeep { name: id.method.definition().to_string() }),
            (true, GROWTH_WHEN_OPEN..) if id.original().role == Role::Body => {
                self.program.deferred.insert(id);
                self.importer.defer(id.method).map(Arc::new)
            }
            _ => (self.bodies)(id),
        }
    }

    fn scan_from(&mut self, id: FunctionId, first: Block) {
        let function = self.program.functions[&id].clone();
        let mut visited = self.visited.remove(&id).unwrap_or_default();
        let mut blocks = vec![first];
        while let Some(block) = blocks.pop() {
            if !visited.insert(block) {
                continue;
            }
            writes::find(&function, block, &mut self.program.written);
            for &value in &function[block].instructions {
                self.scan_instruction(id, &function, value);
            }
            let closed =
                type_test_of(&function, block).filter(|test| self.cannot_pass_yet(id.method.assembly(), test.needs));
            // Being compared with does not make a type's descriptor available to anything else.
            let mut compared = closed.and_then(|test| test.descriptor);
            for value in function.uses_in(block) {
                if let (Some(constant), None) = (function.constant(value), compared.take_if(|other| *other == value)) {
                    self.scan_constant(id.method.assembly(), constant);
                }
            }
            for (number, successor) in function[block].terminator.successors().enumerate() {
                match closed {
                    Some(test) if number == test.passed => {
                        self.waiting.entry(test.needs).or_default().push((id, successor))
                    }
                    _ => blocks.push(successor),
                }
            }
        }
        self.visited.insert(id, visited);
    }

    fn cannot_pass_yet(&mut self, tester: Assembly, needs: Needs) -> bool {
        self.type_tests == TypeTests::Trust
            && match needs {
                Needs::Instance(ty) => self.program.hierarchy.add_target(ty).is_empty(),
                // A type that the user's code names must also be found by reflection.
                Needs::Descriptor(ty) => {
                    !self.program.described.contains(&ty) && !self.importer.origin(tester).is_user()
                }
            }
    }

    fn open(&mut self, needs: Needs) {
        let opened = self.waiting.remove(&needs).unwrap_or_default();
        self.pending.extend(opened.into_iter().map(|(id, block)| Work::Block(id, block)));
    }

    fn scan_instruction(&mut self, id: FunctionId, function: &Function, value: Value) {
        let op = function[value].op;
        op.helper().into_iter().for_each(|helper| self.use_helper(helper));
        match op {
            Op::Call(callee) => self.mark(Item::Function(callee)),
            Op::CallVirtual(selector) | Op::VirtualTarget(selector) => self.mark(Item::Selector(selector)),
            Op::New(ty) | Op::NewArray(ty) | Op::Box(ty) | Op::Constructed(ty) => self.mark(Item::Constructed(ty)),
            Op::IsInstance(ty) | Op::IsExactly(ty) => {
                self.program.hierarchy.add_target(ty);
                self.mark(Item::Described(ty));
            }
            Op::Initialize(ty) => self.initialize(ty),
            Op::ThreadStatic(field) => _ = self.program.statics.insert(field),
            Op::Boxes(boxes) => _ = self.boxes.insert(boxes),
            Op::Reflected(members, ty) => _ = self.hints.reflected.insert((members, ty)),
            Op::Refusal(mut refusal) => {
                if self.is_guessing {
                    refusal.outcome = Outcome::EndsProgram;
                }
                self.has_failed |= refusal.outcome != Outcome::EndsProgram;
                self.program.refusals.push(Refused { refusal, function: id, position: function[value].position });
            }
            _ => {}
        }
    }

    fn scan_constant(&mut self, user: Assembly, constant: Constant) {
        match constant {
            Constant::String(text) => _ = self.program.literals.insert(text),
            Constant::Descriptor(ty) => {
                if self.importer.origin(user).is_user() {
                    self.hints.named.insert((user, ty));
                }
                self.mark(Item::Described(ty));
            }
            Constant::Object(object) => self.mark(Item::Object(object)),
            Constant::Function(id) => self.mark(Item::Function(id)),
            Constant::Static(field) => self.add_static(field),
            Constant::ThreadId => self.use_helper(Helper::ThreadId),
            Constant::Table(table) => _ = self.program.tables.insert(table),
            _ => {}
        }
    }

    /// Interpreted code must find all that a static constructor has left, or else none of it and run that again.
    fn keep_evaluated(&mut self, ty: Ty) {
        if self.program.is_open
            && let Some(values) = self.statics.values_of(self.importer, ty)
            && self.program.evaluated.insert(ty)
        {
            ty.fields().iter().filter(|field| values.contains_key(field)).for_each(|&field| self.add_static(field));
        }
    }

    fn add_static(&mut self, field: Field) {
        if matches!(field.initial_data(), Ok(None)) {
            self.keep_evaluated(field.owner());
        }
        if self.program.statics.insert(field)
            && matches!(field.initial_data(), Ok(None))
            && let Some(image) =
                self.statics.values_of(self.importer, field.owner()).and_then(|values| values.get(&field))
        {
            self.program.initial_values.insert(field, image);
            image.addresses.iter().for_each(|&(_, address)| self.scan_constant(field.owner().assembly(), address));
        }
    }

    fn add_object(&mut self, object: StaticObject) {
        self.program.objects.insert(object);
        if let ObjectName::Built(owner, _) = object.name() {
            self.keep_evaluated(owner);
        }
        self.mark(Item::Constructed(object.class()));
        // The first address is the header.
        for &(_, address) in &object.contents().addresses[1..] {
            self.scan_constant(object.name().owner().assembly(), address);
        }
    }

    fn use_helper(&mut self, helper: Helper) {
        let callee = self.importer.helper(helper);
        self.program.helpers.insert(helper, callee);
        self.mark(Item::Function(callee));
    }

    fn initialize(&mut self, ty: Ty) {
        if let Some(constructor) =
            self.importer.class_constructor(ty).filter(|_| self.statics.values_of(self.importer, ty).is_none())
        {
            self.program.initializers.insert(ty, constructor.into());
            self.mark(Item::Function(constructor.into()));
            self.mark(Item::Described(ty));
        }
    }

    fn add_selector(&mut self, selector: Method) {
        let receiver = self.importer.receiver_type(selector);
        self.program.selectors.entry(selector).or_default();
        self.selectors_by_receiver.entry(receiver).or_default().push(selector);
        for ty in self.program.hierarchy.add_target(receiver).to_vec() {
            self.implement(ty, selector);
        }
    }

    fn construct(&mut self, ty: Ty) {
        self.program.constructed.insert(ty);
        self.mark(Item::Described(ty));
        for target in self.program.hierarchy.add_member(ty) {
            for selector in self.selectors_by_receiver.get(&target).cloned().unwrap_or_default() {
                self.implement(ty, selector);
            }
            self.open(Needs::Instance(target));
        }
    }

    fn implement(&mut self, ty: Ty, selector: Method) {
        match self.importer.resolve(ty, selector) {
            Ok(target) => {
                let known = &mut self.program.selectors[&selector];
                known.implementations.push((ty, target));
                known.targets.insert(target);
                self.mark(Item::Function(target));
            }
            Err(error) => self.fail(selector.into(), &error),
        }
    }

    fn describe(&mut self, ty: Ty) {
        self.program.described.insert(ty);
        self.open(Needs::Descriptor(ty));
        let is_named = ty.kind() == TyKind::Named;
        let neighbours = [
            kiln_ir::descriptor::base(ty),
            ty.element(),
            is_named.then(|| ty.underlying()),
            is_named.then(|| ty.definition()),
            ty.parameter_owner().or(ty.declaring_type()),
        ];
        for neighbour in neighbours.into_iter().flatten().chain(kiln_ir::descriptor::arguments(ty)) {
            self.mark(Item::Described(neighbour));
        }
    }

    /// Marks what the overlay has said that it may create or run by descriptor.
    fn apply_requests(&mut self) {
        self.cause = None;
        let is_array = |ty: &Ty| matches!(ty.kind(), TyKind::Array(_) | TyKind::MultiArray(..));
        let (mut wanted, named): (Vec<Ty>, _) = (Vec::new(), self.hints.named_types());
        if self.program.tables.contains(&Table::ArrayDescriptors) {
            // A program also comes by an element type through `GetType`.
            let instantiated = self.program.constructed.iter().filter(|&&ty| ty.is_enum() || self.is_users(ty));
            let elements = named.iter().chain(instantiated);
            wanted.extend(elements.filter(|&&ty| can_be_on_the_heap(ty)).map(|ty| ty.array()));
            wanted.extend(
                self.program.described.iter().filter(|ty| is_array(ty) && ty.element().is_some_and(can_be_on_the_heap)),
            );
        }
        if self.boxes.contains(&Boxes::ArrayElements) {
            let elements = self.program.constructed.iter().filter(|ty| is_array(ty)).filter_map(|ty| ty.element());
            wanted.extend(elements.filter(|ty| ty.is_value_type()).map(|ty| ty.nullable_argument().unwrap_or(ty)));
        }
        if self.boxes.contains(&Boxes::Enums) {
            wanted.extend(self.program.described.iter().filter(|ty| ty.is_enum() && !ty.is_open()));
        }
        wanted.into_iter().for_each(|ty| self.mark(Item::Constructed(ty)));
        if self.program.tables.contains(&Table::ClassInitializers) {
            let described = self.program.described.iter().filter(|&&ty| self.is_users(ty));
            let types: Vec<Ty> = named.iter().chain(described).filter(|ty| !ty.is_open()).copied().collect();
            types.into_iter().for_each(|ty| self.initialize(ty));
        }
    }

    fn is_users(&self, ty: Ty) -> bool {
        ty.kind() == TyKind::Named && self.importer.origin(ty.assembly()).is_user()
    }

    fn fail(&mut self, function: FunctionId, error: &TypeError) {
        let (what, outcome) = match error {
            TypeError::TooDeep { name } if !self.program.is_open => {
                (format!("generic recursion without a bound: {name}"), Outcome::OpensProgram)
            }
            _ => (kiln_import::describe(error), Outcome::FailsBuild),
        };
        let refusal = Refusal { what: intern(&what), outcome };
        self.program.refusals.push(Refused { refusal, function, position: None });
        self.has_failed = true;
    }
}

fn can_be_on_the_heap(ty: Ty) -> bool {
    let fits_an_array = |storage: Type| (1..=u16::MAX.into()).contains(&storage.size()) && storage != Type::Addr;
    !ty.is_open() && !ty.is_byref_like() && Type::of(ty).is_ok_and(fits_an_array)
}
