//! The type system and the importer. They free nothing, so a process can only make so many runs.

use crate::{chosen_method, setting};
use kiln_import::{Importer, Linkage, Profiling, Settings};
use kiln_metadata::File;
use kiln_types::{Assembly, Attribute, Method, Primitive, Target, Ty, Universe};
use std::fs;
use std::sync::LazyLock;

static IMPORTER: LazyLock<Importer> = LazyLock::new(|| {
    let framework = setting("FRAMEWORK");
    let file = |path: String| Some(&*fs::read(path).ok()?.leak());
    let resolver = move |name: &str| file(format!("{framework}/{}.dll", name.replace('/', ""))).map(File::Whole);
    let universe = Universe::new(Box::new(resolver), Target::HOST).expect("FRAMEWORK holds the class library");
    let overlay = universe.load(file(setting("OVERLAY")).expect("OVERLAY is a file")).expect("OVERLAY is an assembly");
    let settings = Settings {
        entry: overlay,
        overlay,
        libraries: Vec::new(),
        linkage: Linkage::Closed,
        framework: Default::default(),
        runtime_symbols: Default::default(),
        is_linked: Box::new(|_| false),
        runtime_options: Vec::new(),
        defers_user_code: false,
        debuggable: false,
        expands_formats: true,
        splits_async: true,
        pdb: Box::new(|_| None),
        instrument: None,
        profiling: Profiling::Off,
    };
    Importer::new(universe, settings).expect("the overlay fits the class library")
});

pub fn load(bytes: &[u8]) -> Option<Assembly> {
    IMPORTER.universe().load_apart(File::Whole(bytes.to_vec().leak())).ok()
}

pub fn load_types(assembly: Assembly) {
    _ = (assembly.entry_point(), assembly.module_initializer());
    read_attributes(assembly.attributes());
    for definition in assembly.types() {
        _ = (definition.to_string(), definition.check_soundness(&|ty| ty.assembly() == assembly));
        read_attributes(definition.attributes());
        let Some(ty) = closed(definition) else { continue };
        _ = (ty.layout(), ty.object_size(), ty.finalizer(), ty.slots(), ty.enum_members(), ty.is_bitwise_comparable());
        for &interface in ty.interfaces().unwrap_or_default() {
            _ = ty.can_cast_to(interface);
            interface.methods().iter().take(3).for_each(|&method| _ = ty.resolve_virtual(method));
        }
        for field in ty.fields() {
            _ = (field.ty(), field.offset(), field.initial_data());
        }
        for method in ty.methods() {
            _ = (method.to_string(), method.parameter_names(), method.native_import(), method.slot_declaration());
            read_attributes(method.attributes());
        }
    }
}

pub fn import_chosen(assembly: Assembly, bytes: &[u8]) {
    let Some(method) = closed_method(assembly, bytes[bytes.len() - 1]) else { return };
    if let Ok(function) = IMPORTER.import(method.into())
        && let Err(error) = kiln_ir::verify(&function)
    {
        panic!("{method} is imported as broken IR: {error}\n{function}");
    }
}

fn read_attributes(attributes: Vec<Attribute>) {
    attributes.iter().for_each(|attribute| _ = attribute.arguments());
}

fn closed_method(assembly: Assembly, choice: u8) -> Option<Method> {
    let token = chosen_method(assembly.metadata(), choice);
    let owner = assembly.metadata().method_owner(token).ok()?;
    let method =
        closed(assembly.types().into_iter().find(|ty| ty.token() == owner.0)?)?.method_with_token(token.0).ok()?;
    match method.generic_arity() {
        0 => Some(method),
        count => method.instantiate(&integers(count)).ok(),
    }
}

fn closed(definition: Ty) -> Option<Ty> {
    match definition.arguments().len() {
        0 => Some(definition),
        count => definition.instantiate(&integers(count)).ok(),
    }
}

fn integers(count: usize) -> Vec<Ty> {
    vec![IMPORTER.universe().primitive(Primitive::I32); count]
}
