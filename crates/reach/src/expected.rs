//! What an open program will probably reach through reflection, and so should have compiled.
//!
//! A wrong guess costs only size or speed: whatever is missing is interpreted.

use crate::instructions::named_intrinsics;
use crate::{Item, Program, Set};
use kiln_import::{Importer, Origin, signature_of};
use kiln_ir::descriptor::can_have_objects;
use kiln_ir::{FunctionId, Members, Role};
use kiln_metadata::rows;
use kiln_types::{Assembly, Context, Method, Signature, Ty, TyKind};

/// A property may have a deeper instantiation of its own class as its type.
pub(crate) const DEEPEST_DATA: u32 = 6;

/// What the code that is reached shows about its reflection.
#[derive(Default)]
pub(crate) struct Hints {
    /// The types that each of the user's assemblies names with `typeof`.
    pub named: Set<(Assembly, Ty)>,
    pub reflected: Set<(Members, Ty)>,
}

impl Hints {
    pub fn named_types(&self) -> Set<Ty> {
        self.named.iter().map(|&(_, ty)| ty).collect()
    }

    /// Of the delegates that code hands over as a plain `Delegate`.
    pub fn handlers(&self) -> Vec<&'static Signature> {
        let handlers = self.reflected.iter().filter(|(members, _)| *members == Members::Signature);
        handlers.filter_map(|(_, handler)| handler.method("Invoke").ok()?.signature().ok()).collect()
    }

    /// The types that may get to `library` as values: named by code that knows it, or bound to a handler.
    fn given_to(&self, library: Assembly, entry: Assembly) -> Vec<Ty> {
        let knows = |user: &Assembly| {
            let mut references = user.metadata().rows::<rows::AssemblyRef>().flatten();
            *user == entry || references.any(|(_, reference)| reference.name == library.name())
        };
        let mut users: Set<Assembly> = self.named.iter().map(|&(user, _)| user).collect();
        users.retain(knows);
        let named = self.named.iter().filter(|(user, _)| users.contains(user)).map(|&(_, ty)| ty);
        named
            .chain(
                self.handlers().into_iter().flat_map(|found| found.parameters.iter().chain([&found.result])).copied(),
            )
            .collect()
    }
}

pub(crate) fn expected(importer: &Importer, program: &Program, hints: &Hints) -> Vec<Item> {
    let (mut guesses, named) = (Guesses::new(importer), &hints.named_types());
    named_intrinsics(importer, program).into_iter().for_each(|method| guesses.add_method(method));
    if importer.settings().defers_user_code {
        return guesses.items;
    }
    importer.interpreted_in_training().iter().for_each(|&method| guesses.add_callable(method));
    let own: Vec<Ty> = importer.entry().types().into_iter().filter(|ty| !ty.is_open() && !is_generated(*ty)).collect();
    let used = program.described.iter().filter(|&&ty| importer.origin(ty.assembly()) == Origin::Program);
    let mut data = guesses.data_of(own.iter().chain(used).chain(named).copied());
    let instances = instances_of_definitions(named, &data);
    data.extend(guesses.data_of(instances.into_iter()));
    data.iter().for_each(|&ty| guesses.add_data_type(ty));
    if program.functions.keys().any(|id| importer.creates_attributes(id.method)) {
        guesses.add_attributes(&data);
    }

    for expectation in importer.expectations(&|ty| program.constructed.contains(&ty)) {
        let given = expectation.library.map(|library| {
            let roots = guesses.data_of(
                type_arguments_given_to(library, importer, program).chain(hints.given_to(library, importer.entry())),
            );
            let is_subclass =
                |ty: &&Ty| ty.base().ok().flatten().is_some_and(|base| guesses.is_users(base) && roots.contains(&base));
            guesses.data_of(roots.iter().chain(own.iter().filter(is_subclass)).copied())
        });
        given.iter().flatten().filter(|ty| !data.contains(*ty)).for_each(|&ty| guesses.add_data_type(ty));
        for &ty in given.as_ref().unwrap_or(&data) {
            expectation.for_data(importer, ty).into_iter().for_each(|pattern| guesses.add_pattern(pattern));
        }
    }
    guesses.items
}

pub(crate) struct Guesses<'a> {
    importer: &'a Importer,
    pub items: Vec<Item>,
}

/// Closures and state machines are reached by code alone, but anonymous types hold data.
fn is_generated(ty: Ty) -> bool {
    let mut owners = std::iter::successors(Some(ty), |ty| ty.declaring_type());
    owners.any(|ty| ty.name().starts_with('<') && !ty.name().contains("AnonymousType"))
}

fn is_accessor(method: Method) -> bool {
    !method.is_static() && (method.name().starts_with("get_") || method.name().starts_with("set_"))
}

/// As a container finds `Store<User>` for `IStore<User>`, when it was given `typeof(Store<>)`.
pub(crate) fn instances_of_definitions(named: &Set<Ty>, data: &Set<Ty>) -> Vec<Ty> {
    let mut instances = Vec::new();
    for &definition in named.iter().filter(|ty| ty.is_open() && ty.is_definition() && ty.kind() == TyKind::Named) {
        let ancestors = std::iter::successors(Some(definition), |ty| ty.base().ok().flatten());
        let supertypes = ancestors.chain(definition.interfaces().unwrap_or_default().iter().copied());
        for supertype in supertypes.filter(|supertype| supertype.arguments() == definition.arguments()) {
            let wanted = data.iter().filter(|ty| ty.definition() == supertype.definition());
            let is_allowed = |ty: &&Ty| ty.context().first_violation(definition.arguments()) == Ok(None);
            instances.extend(wanted.filter(is_allowed).filter_map(|ty| definition.instantiate(ty.arguments()).ok()));
        }
    }
    instances
}

fn type_arguments_given_to(library: Assembly, importer: &Importer, program: &Program) -> impl Iterator<Item = Ty> {
    let is_called_by_user = |id: &&FunctionId| {
        let caller = program.chain(Item::Function(**id)).next();
        matches!(caller, Some(Item::Function(caller)) if importer.origin(caller.method.assembly()).is_user())
    };
    let functions = program.functions.keys().filter(move |id| id.method.assembly() == library);
    functions
        .filter(move |id| is_called_by_user(id) || importer.serves_user(**id))
        .flat_map(|id| id.method.arguments())
        .copied()
}

impl<'a> Guesses<'a> {
    pub fn new(importer: &'a Importer) -> Self {
        Self { importer, items: Vec::new() }
    }

    fn is_users(&self, ty: Ty) -> bool {
        ty.kind() == TyKind::Named && self.importer.origin(ty.assembly()).is_user()
    }

    /// `roots`, and the types that a walk over their objects' members would meet.
    fn data_of(&self, roots: impl Iterator<Item = Ty>) -> Set<Ty> {
        let is_data = |ty: &Ty| {
            let is_value = ty.is_reference() || ty.is_value_type() && !ty.is_byref_like() && !ty.is_void();
            is_value && !ty.is_open() && !is_generated(*ty) && ty.depth() <= DEEPEST_DATA && ty.value_size().is_ok()
        };
        let (mut data, mut next): (Set<Ty>, _) = (roots.filter(is_data).collect(), 0);
        while let Some(&ty) = data.get_index(next) {
            let mut parts: Vec<Ty> = ty.arguments().iter().copied().chain(ty.element()).collect();
            if self.is_users(ty) {
                parts.extend(ty.base().ok().flatten().filter(|&base| self.is_users(base)));
                let is_visible = |is_public| is_public || self.importer.origin(ty.assembly()) == Origin::Program;
                let fields = ty.fields().iter().filter(|field| !field.is_static() && is_visible(false));
                parts.extend(fields.filter_map(|field| field.ty().ok()));
                let methods = ty.methods().iter().filter(|method| is_visible(method.is_public()));
                for method in methods.filter(|&&method| method.is_constructor() || is_accessor(method)) {
                    parts.extend(
                        method.signature().iter().flat_map(|found| found.parameters.iter().chain([&found.result])),
                    );
                }
            }
            data.extend(parts.into_iter().filter(is_data));
            next += 1;
        }
        data
    }

    fn add_data_type(&mut self, ty: Ty) {
        if !self.is_users(ty) {
            self.add_object(ty.nullable_argument().unwrap_or(ty));
            let is_collection = !ty.arguments().is_empty() && !ty.is_abstract();
            return ty
                .default_constructor()
                .filter(|_| is_collection)
                .into_iter()
                .for_each(|found| self.add_method(found));
        }
        self.add_instance(ty);
        let is_own = self.importer.origin(ty.assembly()) == Origin::Program;
        for &method in ty.methods().iter().filter(|&&method| is_own || is_accessor(method)) {
            self.add_method(method);
            if is_accessor(method) && ty.is_value_type() {
                self.add_function(FunctionId { method, role: Role::Unboxing });
            }
        }
    }

    /// Those on anything of the program's own, and those that the types of data have or inherit.
    fn add_attributes(&mut self, data: &Set<Ty>) {
        let classes = data.iter().flat_map(|&ty| std::iter::successors(Some(ty), |ty| ty.base().ok().flatten()));
        let on_data = classes.flat_map(Ty::attributes).filter_map(|attribute| attribute.constructor().ok());
        let entry = self.importer.entry();
        let rows = entry.metadata().rows::<rows::CustomAttribute>().flatten();
        let own = rows.filter_map(|(_, row)| entry.resolve_method(row.constructor.0, Context::EMPTY).ok());
        for constructor in on_data.chain(own).collect::<Set<Method>>() {
            if self.add_object(constructor.owner()) {
                let setters = constructor.owner().methods().iter().filter(|method| method.name().starts_with("set_"));
                setters.chain([&constructor]).for_each(|&method| self.add_method(method));
            }
        }
    }

    /// With what it takes to call the method on an object.
    fn add_callable(&mut self, method: Method) {
        self.add_method(method);
        if method.is_constructor() {
            self.add_object(method.owner());
        } else if method.is_virtual() && method.owner().is_value_type() && !method.owner().is_byref_like() {
            self.add_function(FunctionId { method, role: Role::Unboxing });
        }
    }

    pub fn add_call(&mut self, method: Method) {
        match method.slot_declaration() {
            Ok(selector) if method.is_virtual() && !method.owner().is_value_type() => {
                self.items.push(Item::Selector(selector))
            }
            _ => self.add_method(method),
        }
    }

    fn add_pattern(&mut self, pattern: Method) {
        match pattern.body() {
            Ok(Some(_)) => self.add_method(pattern),
            _ => pattern.signature().into_iter().for_each(|signature| self.add_instance(signature.result)),
        }
    }

    pub fn add_instance(&mut self, ty: Ty) {
        if self.add_object(ty) {
            ty.methods_named(".ctor").into_iter().for_each(|constructor| self.add_method(constructor));
        }
    }

    pub fn add_object(&mut self, ty: Ty) -> bool {
        let can_exist = can_have_objects(ty) && ty.interfaces().is_ok() && (ty.is_array() || ty.layout().is_ok());
        self.items.extend(can_exist.then_some(Item::Constructed(ty)));
        can_exist
    }

    pub fn add_method(&mut self, method: Method) {
        // A static constructor is reached with what it initialises.
        if matches!(method.body(), Ok(Some(_))) && method.name() != ".cctor" {
            self.add_function(method.into());
        }
    }

    fn add_function(&mut self, id: FunctionId) {
        if !id.method.is_open() && !id.method.is_abstract() && signature_of(id).is_ok() {
            self.items.push(Item::Function(id));
        }
    }
}
