//! IL to IR for one instantiation; intrinsics; binding the overlay.
//!
//! Importing does not fail on an instruction that cannot be compiled. It leaves a [`kiln_ir::Op::Refusal`] there,
//! which matters only if it survives folding.

mod asynchronous;
mod body;
mod effort;
mod emit;
mod expectations;
mod failure;
mod frames;
mod generated;
mod interop;
mod intrinsics;
mod overlay;
mod profiling;
mod sources;
mod traits;

pub use asynchronous::TaskPart;
pub use effort::Effort;
pub use emit::is_made_at_run_time;
pub use expectations::{Expectation, instantiate_to_fit};
pub use failure::describe;
pub use frames::{Frame, FrameText};
pub use interop::Export;
pub use overlay::OverlayError;
pub use profiling::{Guide, Past, Probe, Profiling, Record, lasting_name};
pub use sources::{Statement, Statements};
pub use traits::Traits;

use emit::{Emitter, Typed};
use failure::Failure;
use kiln_ir::{Builder, Function, FunctionId, Helper, Role, Type, Value};
use kiln_metadata::{Pdb, rows};
use kiln_types::{Assembly, Method, Resolved, Ty, Universe};
use overlay::Overlay;
use rustc_hash::FxHashMap;
use std::collections::HashSet;

/// What the importer needs to know beyond the assemblies themselves.
pub struct Settings {
    pub entry: Assembly,
    pub overlay: Assembly,
    /// What the program may load by name: its other assemblies, their satellites, and those that the user named.
    pub libraries: Vec<Assembly>,
    pub linkage: Linkage,
    /// The simple names of the class library's assemblies.
    pub framework: HashSet<String>,
    /// The C functions that the runtime defines.
    pub runtime_symbols: HashSet<String>,
    /// Whether one of the user's P/Invokes is bound at link time.
    pub is_linked: Box<dyn Fn(kiln_types::NativeImport) -> bool + Send + Sync>,
    pub runtime_options: Vec<(String, String)>,
    /// Leaves all the user's methods to the interpreter.
    pub defers_user_code: bool,
    /// Keeps the variables of the user's methods where a debugger finds them.
    pub debuggable: bool,
    /// Parses constant composite formats at compile time.
    pub expands_formats: bool,
    /// Gives async methods a start of their own, and async iterators a step.
    pub splits_async: bool,
    /// The debug information of one of the user's assemblies.
    pub pdb: Box<dyn Fn(Assembly) -> Option<&'static Pdb<'static>> + Send + Sync>,
    pub instrument: Option<Instrument>,
    pub profiling: Profiling,
}

/// Changes a function that has just been imported.
pub type Instrument = fn(&Importer, FunctionId, &mut Function);

/// What kind of program the code is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// Reachability sees all that it can run.
    Closed,
    /// It also carries metadata, a type loader and an interpreter.
    Open,
    /// An open program that is running. Its interpreter has no vector instructions.
    Interpreted,
}

/// Whose code an assembly holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Overlay,
    Framework,
    Library,
    Program,
}

impl Origin {
    pub fn is_user(self) -> bool {
        self >= Self::Library
    }
}

pub struct Importer {
    universe: &'static Universe,
    settings: Settings,
    overlay: Overlay,
    helpers: FxHashMap<Helper, Method>,
    /// Whether the program's own assembly names `OutOfMemoryException`. An interpreter takes no notice.
    expects_out_of_memory: bool,
}

impl Importer {
    pub fn new(universe: &'static Universe, settings: Settings) -> Result<Self, OverlayError> {
        let overlay = Overlay::read(universe, settings.overlay, settings.linkage)?;
        if settings.linkage != Linkage::Interpreted {
            overlay.check()?;
        }
        let helpers = Helper::ALL.iter().map(|&helper| Ok((helper, overlay.helpers.method(helper.word())?)));
        let helpers = helpers.collect::<kiln_types::Result<_>>()?;
        let mut named = settings.entry.metadata().rows::<rows::TypeRef>().flatten();
        let expects_out_of_memory = settings.linkage != Linkage::Interpreted
            && named.any(|(_, row)| (row.namespace, row.name) == ("System", "OutOfMemoryException"));
        Ok(Self { universe, settings, overlay, expects_out_of_memory, helpers })
    }

    pub fn universe(&self) -> &'static Universe {
        self.universe
    }

    /// The assembly that holds the program's entry point.
    pub fn entry(&self) -> Assembly {
        self.settings.entry
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn is_open(&self) -> bool {
        self.settings.linkage != Linkage::Closed
    }

    pub fn origin(&self, assembly: Assembly) -> Origin {
        if assembly == self.settings.overlay {
            Origin::Overlay
        } else if assembly == self.settings.entry {
            Origin::Program
        } else if assembly == self.universe.corelib() || self.settings.framework.contains(assembly.name()) {
            Origin::Framework
        } else {
            Origin::Library
        }
    }

    /// The function that the runtime calls to start the program.
    pub fn start(&self) -> kiln_types::Result<FunctionId> {
        self.helper_named(if self.universe.target().is_library { "StartLibrary" } else { "Start" })
    }

    /// A method of `Kiln.Helpers`.
    pub fn helper_named(&self, name: &str) -> kiln_types::Result<FunctionId> {
        Ok(self.overlay.helpers.method(name)?.into())
    }

    /// The C functions that the overlay calls.
    pub fn overlay_symbols(&self) -> Vec<String> {
        let methods = self.settings.overlay.types().into_iter().flat_map(Ty::methods);
        let imports =
            methods.filter_map(|method| overlay::find_attribute(method.attributes(), "RuntimeImportAttribute"));
        imports.filter_map(|import| Some(overlay::text(import.arguments().ok()?.fixed.first()?).to_owned())).collect()
    }

    pub fn helper(&self, helper: Helper) -> FunctionId {
        self.helpers[&helper].into()
    }

    /// The static constructor that has to run before `ty` is used, if it does anything.
    pub fn class_constructor(&self, ty: Ty) -> Option<Method> {
        let constructor = ty.class_constructor()?;
        let is_empty = |method: Method| matches!(method.body(), Ok(Some(body)) if body.code.len() == 1);
        (!self.overlay.replacement(constructor).ok().flatten().is_some_and(is_empty)).then_some(constructor)
    }

    /// Fails only when the function's own signature cannot be loaded.
    pub fn import(&self, id: FunctionId) -> kiln_types::Result<Function> {
        let (parameters, result) = signature_of(id)?;
        let mut widenings = body::Widenings::default();
        loop {
            let mut builder = Builder::new(&parameters, result);
            builder.function.keeps_frame = self.keeps_frame(id);
            // An array's interface methods belong to a class that the array is no instance of.
            if matches!(id.role, Role::Body | Role::NullReceiver | Role::AsyncStart)
                && id.method.owner().name() != "SZArrayHelper"
            {
                for (parameter, ty) in builder.parameters().into_iter().zip(argument_types(id.method)?) {
                    builder.function[parameter].declared = Some(ty);
                }
            }
            let mut emitter = Emitter::new(self, &mut builder, id.method);
            match generated::define(&mut emitter, id, &mut widenings) {
                Err(Failure::StackWidened) => continue,
                Err(failure) if is_made_at_run_time(id.method) => {
                    builder = Builder::new(&parameters, result);
                    Emitter::new(self, &mut builder, id.method).stop(failure);
                }
                Err(failure) => emitter.stop(failure),
                Ok(()) => {}
            }
            self.count_targets(&mut builder.function);
            if let Some(instrument) = self.settings.instrument {
                instrument(self, id, &mut builder.function);
            }
            return Ok(builder.function);
        }
    }

    /// A body for `method` that leaves its work to the interpreter.
    pub fn defer(&self, method: Method) -> kiln_types::Result<Function> {
        let (parameters, result) = signature_of(method.into())?;
        let mut builder = Builder::new(&parameters, result);
        builder.function.keeps_frame = true;
        let mut emitter = Emitter::new(self, &mut builder, method);
        if let Err(failure) = emitter.call_interpreted(method) {
            emitter.stop(failure);
        }
        Ok(builder.function)
    }

    /// What a virtual call of `selector` runs on an object of exactly type `ty`, which can be cast to its owner.
    pub fn resolve(&self, ty: Ty, selector: Method) -> kiln_types::Result<FunctionId> {
        let for_type = FunctionId { method: selector, role: Role::ForType(ty) };
        if selector.is_static() {
            return Ok(for_type);
        }
        Ok(match ty.resolve_virtual(selector)? {
            Resolved::Method(method) if method.owner().is_value_type() => FunctionId { method, role: Role::Unboxing },
            Resolved::Method(method) => method.into(),
            Resolved::Abstract | Resolved::Ambiguous => for_type,
        })
    }

    /// The type that the receiver of a virtual call of `selector` can be cast to.
    pub fn receiver_type(&self, selector: Method) -> Ty {
        intrinsics::per_type_receiver(self, selector).unwrap_or(selector.owner())
    }

    /// Expands a call of an intrinsic that applies now that more is known about its arguments.
    pub fn fold_call(&self, builder: &mut Builder, callee: FunctionId, arguments: &[Value]) -> Option<Value> {
        if self.settings.expands_formats
            && callee.role == Role::Body
            && intrinsics::formats::applies(self, callee.method)
        {
            let out = &mut Emitter::new(self, builder, callee.method);
            return intrinsics::formats::expand(out, callee.method, arguments).ok()?;
        }
        if callee.role != Role::Body || !intrinsics::depends_on_constants(callee.method) {
            return None;
        }
        let arguments: Vec<Typed> = arguments.iter().map(|&value| value.into()).collect();
        intrinsics::expand(&mut Emitter::new(self, builder, callee.method), callee.method, &arguments).ok()?
    }
}

/// The storage of each argument of `method`, `this` included.
pub fn argument_storage(method: Method) -> kiln_types::Result<Vec<Type>> {
    argument_types(method)?.into_iter().map(Type::of).collect()
}

/// Refuses a method that nothing could call.
fn check_signature(method: Method) -> kiln_types::Result<()> {
    let signature = method.signature()?;
    let problem = if signature.has_this == method.is_static() {
        "its flags and its signature disagree on whether it is static"
    } else if signature.parameters.iter().any(|parameter| parameter.is_void()) {
        "a parameter has type void"
    } else if method.is_static() && method.name() == "Invoke" && method.owner().is_delegate() {
        "a delegate's Invoke is static"
    } else {
        return Ok(());
    };
    Err(kiln_types::TypeError::InvalidType { name: method.to_string(), message: problem.into() })
}

fn argument_types(method: Method) -> kiln_types::Result<Vec<Ty>> {
    check_signature(method)?;
    let (signature, owner) = (method.signature()?, method.owner());
    let this = signature.has_this.then(|| if owner.is_value_type() { owner.by_ref() } else { owner });
    Ok(this.into_iter().chain(signature.parameters.iter().copied()).collect())
}

fn result_type(method: Method) -> kiln_types::Result<Type> {
    Ok(Type::of(method.signature()?.result)?.widened())
}

/// The types of a function's parameters and of its result.
pub fn signature_of(id: FunctionId) -> kiln_types::Result<(Vec<Type>, Type)> {
    let mut parameters: Vec<Type> = argument_storage(id.method)?.into_iter().map(Type::widened).collect();
    match id.role {
        Role::Filter(_) => return Ok((vec![Type::Ref, Type::Addr], Type::I32)),
        Role::AsyncStart => return Ok((parameters, Type::of(asynchronous::outcome_type(id.method)?)?)),
        Role::AsyncStep => return Ok((vec![Type::Ref, Type::I32], Type::I32)),
        Role::NativeEntry => return Ok(interop::entry_signature(id.method)),
        Role::Unboxing => parameters[0] = Type::Ref,
        Role::IgnoringTarget => parameters.insert(0, Type::Ref),
        _ => {}
    }
    Ok((parameters, result_type(id.method)?))
}
