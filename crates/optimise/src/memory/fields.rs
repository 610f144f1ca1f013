//! How the whole program uses each field.

use super::location::{self, Location, Region};
use cranelift_entity::SecondaryMap;
use kiln_ir::builtins::KEEP_ALIVE;
use kiln_ir::cfg::Cfg;
use kiln_ir::{Function, FunctionId, Op, Role, Type, Value};
use kiln_reach::Program;
use kiln_types::{Field, Ty};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub(super) struct Fields {
    /// The definitions of the classes that objects can have. Any other class is only a view of foreign objects.
    real: FxHashSet<Ty>,
    /// Their addresses are used for more than loads and stores.
    exposed: FxHashSet<Field>,
    /// Written at a time when other code may see them.
    changing: FxHashSet<Field>,
    /// Interpreted code may write any field, and take its address.
    is_open: bool,
}

impl Fields {
    pub fn of(program: &Program) -> Self {
        let mut fields = Self { is_open: program.is_open, ..Self::default() };
        for &class in &program.constructed {
            let ancestors = std::iter::successors(Some(class), |class| class.base().ok().flatten());
            fields.real.extend(ancestors.clone().map(Ty::definition));
            // Reading a field again after a call is what keeps the finalizer from running during that call.
            if matches!(class.finalizer(), Ok(Some(_))) {
                let own = ancestors.flat_map(Ty::fields).filter(|field| !field.is_static());
                fields.changing.extend(own.map(|field| field.definition()));
            }
        }
        let mut construction = Construction { program, leaks: FxHashMap::default(), late: Vec::new() };
        let mut own_writes = FxHashMap::default();
        for (&id, function) in &program.functions {
            fields.find_exposed(function);
            own_writes.insert(id, fields.find_changing(&mut construction, id, function));
        }
        construction.late.extend(program.selectors.values().flat_map(|selector| &selector.targets));
        while let Some(id) = construction.late.pop() {
            let Some(OwnWrites { written, constructors }) = own_writes.remove(&id) else { continue };
            fields.changing.extend(written);
            construction.late.extend(constructors);
        }
        fields
    }

    pub fn locate(&self, function: &Function, address: Value, storage: Type) -> Location {
        Location::new(function, address, storage, |field| match field.owner() {
            class if !self.real.contains(&class.definition()) => Region::Unknown,
            class if location::has_declared_layout(class) => Region::Pointed,
            _ => Region::Field(field.definition()),
        })
    }

    pub fn is_reachable_by_pointer(&self, region: Region) -> bool {
        self.is_open || region.field().is_none_or(|field| self.exposed.contains(&field))
    }

    /// Whether it keeps its value once its constructor, or static constructor, lets other code see it.
    pub fn is_settled(&self, region: Region) -> bool {
        !self.is_reachable_by_pointer(region) && region.field().is_some_and(|field| !self.changing.contains(&field))
    }

    fn find_exposed(&mut self, function: &Function) {
        for data in function.blocks.values() {
            let operands = data.instructions.iter().flat_map(|&value| escaping_operands(function, value));
            for address in operands.copied().chain(data.terminator.uses()).filter(|&x| function[x].ty == Type::Addr) {
                let field = self.locate(function, address, Type::Void).region.field();
                self.exposed.extend(field);
            }
        }
    }

    fn find_changing(&mut self, construction: &mut Construction, id: FunctionId, function: &Function) -> OwnWrites {
        let mut own = OwnWrites::default();
        let timeline = Timeline::new(construction, function);
        let receiver = function.parameters().first().copied().filter(|_| is_constructor(id));
        let is_private = |object: Value, at: Value| {
            let is_fresh = Some(object) == receiver || matches!(function[object].op, Op::New(_));
            location::is_in_frame(function, object) || is_fresh && timeline.is_unpublished(object, at)
        };
        for value in function.instructions() {
            let operands = &function[value].operands;
            if let Some(constructor) = constructor_called(function[value].op) {
                let object = location::root_of(function, operands[0]);
                if !is_private(object, value) {
                    construction.late.push(constructor);
                } else if Some(object) == receiver {
                    own.constructors.push(constructor);
                }
            } else if let Op::Store(..) = function[value].op {
                let Location { region, root, .. } = self.locate(function, operands[0], Type::Void);
                match region {
                    Region::Static(field) if construction.program.initializers.get(&field.owner()) == Some(&id) => {}
                    Region::Field(field) if is_private(root, value) => {
                        own.written.extend((Some(root) == receiver).then_some(field));
                    }
                    _ => self.changing.extend(region.field()),
                }
            }
        }
        for used in function.blocks.keys().flat_map(|block| function.uses_in(block)) {
            if let Some(kiln_ir::Constant::Function(pointed_to)) = function.constant(used) {
                construction.late.push(pointed_to);
            }
        }
        own
    }
}

impl Region {
    pub(super) fn field(self) -> Option<Field> {
        if let Self::Field(field) | Self::Static(field) = self { Some(field) } else { None }
    }
}

/// What a constructor does to its own object before anything else can see that.
#[derive(Default)]
struct OwnWrites {
    written: Vec<Field>,
    constructors: Vec<FunctionId>,
}

struct Construction<'a> {
    program: &'a Program,
    /// Whether a constructor may let other code see its object.
    leaks: FxHashMap<FunctionId, bool>,
    /// Functions that may be given an object that other code can already see.
    late: Vec<FunctionId>,
}

impl Construction<'_> {
    fn leaks(&mut self, constructor: FunctionId) -> bool {
        if let Some(&leaks) = self.leaks.get(&constructor) {
            return leaks;
        }
        self.leaks.insert(constructor, true);
        let function = &self.program.functions[&constructor];
        let leaks = Timeline::new(self, function).published[function.parameters()[0]].is_some();
        self.leaks.insert(constructor, leaks);
        leaks
    }
}

/// The instructions in reverse post-order, and where in that order each object first goes somewhere.
#[derive(Default)]
struct Timeline {
    times: SecondaryMap<Value, usize>,
    published: SecondaryMap<Value, Option<usize>>,
    loop_starts: Vec<usize>,
}

impl Timeline {
    fn new(construction: &mut Construction, function: &Function) -> Self {
        let (cfg, mut timeline, mut now) = (Cfg::new(function), Self::default(), 0);
        for &block in &cfg.order {
            now += 1;
            if cfg.latches(block).next().is_some() {
                timeline.loop_starts.push(now);
            }
            for &value in &function[block].instructions {
                now += 1;
                timeline.times[value] = now;
                let is_kept = constructor_called(function[value].op).is_some_and(|callee| !construction.leaks(callee));
                for &operand in &escaping_operands(function, value)[usize::from(is_kept)..] {
                    timeline.publish(function, operand, now);
                }
            }
            function[block].terminator.uses().for_each(|used| timeline.publish(function, used, now));
        }
        timeline
    }

    /// The address of a field gives access to no other field, so only the object itself counts.
    fn publish(&mut self, function: &Function, value: Value, now: usize) {
        if function[value].ty == Type::Ref {
            self.published[value].get_or_insert(now);
        }
    }

    fn is_unpublished(&self, object: Value, at: Value) -> bool {
        let (created, now) = (self.times[object], self.times[at]);
        let may_repeat = self.loop_starts.iter().any(|&start| created < start && start < now);
        self.published[object].is_none_or(|published| now <= published && !may_repeat)
    }
}

/// The operands that the instruction does more with than to look at them, or at what they point to.
fn escaping_operands(function: &Function, value: Value) -> &[Value] {
    let operands = &function[value].operands;
    match function[value].op {
        Op::Load(..) | Op::FieldAddress(_) | Op::Compare(_) | Op::Builtin(KEEP_ALIVE) => &[],
        Op::DescriptorOf | Op::IsInstance(_) | Op::IsExactly(_) => &[],
        Op::Store(..) => &operands[1..],
        _ => operands,
    }
}

fn is_constructor(id: FunctionId) -> bool {
    id.role == Role::Body && id.has_receiver() && id.method.name() == ".ctor"
}

pub(super) fn constructor_called(op: Op) -> Option<FunctionId> {
    if let Op::Call(callee) = op { is_constructor(callee).then_some(callee) } else { None }
}
