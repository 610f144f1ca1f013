//! The set of loaded assemblies, and the types that the runtime itself knows.

use std::ops::Deref;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use kiln_metadata::{File, Image};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::array_methods::ArrayMethods;
use crate::intern::{Memo, leak};
use crate::{Assembly, Binder, Primitive, Result, Signature, Target, Ty, TyKind, TypeError};

pub(crate) const CORELIB: &str = "System.Private.CoreLib";

/// Gives the file of the assembly with a simple name. It must not call back into the universe.
pub type Resolver = Box<dyn Fn(&str) -> Option<File<'static>> + Send + Sync>;

pub struct Universe {
    pub known: Late<KnownTypes>,
    corelib: Late<Assembly>,
    primitives: Late<Vec<Ty>>,
    target: Target,
    pub(crate) allows_any_depth: AtomicBool,
    resolver: Resolver,
    pub(crate) binder: OnceLock<Binder>,
    pub(crate) last_serial: AtomicU64,
    /// By simple name in lower case.
    assemblies: Mutex<FxHashMap<String, Assembly>>,
    /// Placeholders and multi-dimensional arrays. Other types hang from what they are made of.
    pub(crate) types_by_kind: Memo<TyKind, Ty>,
    /// By their number.
    pub(crate) method_placeholders: Memo<usize, &'static [Ty]>,
    pub(crate) function_pointers: Memo<Signature, Ty>,
    pub(crate) array_methods: ArrayMethods,
}

/// A part of the universe that refers back to it, and so is filled in just after the universe is made.
pub struct Late<T>(OnceLock<T>);

impl<T> Deref for Late<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.get().expect("`Universe::new` fills this before it returns")
    }
}

impl<T> Late<T> {
    fn fill(&self, value: T) {
        self.0.get_or_init(|| value);
    }
}

pub struct KnownTypes {
    pub object: Ty,
    pub string: Ty,
    pub value_type: Ty,
    pub enum_type: Ty,
    pub array: Ty,
    pub delegate: Ty,
    pub multicast_delegate: Ty,
    /// The generic definition.
    pub nullable: Ty,
    pub system_type: Ty,
    pub runtime_type: Ty,
    pub exception: Ty,
    pub typed_reference: Ty,
    pub(crate) array_helper: Ty,
    pub array_interfaces: [Ty; 5],
}

impl Universe {
    /// Loads `System.Private.CoreLib` through `resolver`.
    pub fn new(resolver: Resolver, target: Target) -> Result<&'static Self> {
        let universe = leak(Self {
            known: Late(OnceLock::new()),
            corelib: Late(OnceLock::new()),
            primitives: Late(OnceLock::new()),
            target,
            allows_any_depth: AtomicBool::new(false),
            resolver,
            binder: OnceLock::new(),
            last_serial: AtomicU64::new(0),
            assemblies: Mutex::default(),
            types_by_kind: Memo::default(),
            method_placeholders: Memo::default(),
            function_pointers: Memo::default(),
            array_methods: ArrayMethods::default(),
        });
        let corelib = universe.assembly(CORELIB)?;
        universe.corelib.fill(corelib);
        let system = |name| corelib.top_level_type("System", name);
        let generic = |name| corelib.top_level_type("System.Collections.Generic", name);
        universe.primitives.fill(Primitive::NAMED.iter().map(|&(_, name)| system(name)).collect::<Result<_>>()?);
        universe.known.fill(KnownTypes {
            object: system("Object")?,
            string: system("String")?,
            value_type: system("ValueType")?,
            enum_type: system("Enum")?,
            array: system("Array")?,
            delegate: system("Delegate")?,
            multicast_delegate: system("MulticastDelegate")?,
            nullable: system("Nullable`1")?,
            system_type: system("Type")?,
            runtime_type: system("RuntimeType")?,
            exception: system("Exception")?,
            typed_reference: system("TypedReference")?,
            array_helper: system("SZArrayHelper")?,
            array_interfaces: [
                generic("IList`1")?,
                generic("ICollection`1")?,
                generic("IEnumerable`1")?,
                generic("IReadOnlyList`1")?,
                generic("IReadOnlyCollection`1")?,
            ],
        });
        Ok(universe)
    }

    /// The assembly with a simple name, compared without case.
    pub fn assembly(&'static self, name: &str) -> Result<Assembly> {
        let key = name.to_lowercase();
        let mut assemblies = self.assemblies.lock();
        if let Some(&assembly) = assemblies.get(&key) {
            return Ok(assembly);
        }
        let found = (self.resolver)(name).map(|file| Assembly::new(self, Image::read(file), name, 0)).transpose()?;
        match found {
            Some(assembly) if assembly.name().to_lowercase() == key => Ok(*assemblies.entry(key).or_insert(assembly)),
            _ => Err(TypeError::MissingAssembly { display_name: name.to_owned() }),
        }
    }

    /// Adds an assembly that the resolver need not know. References to its name then find it.
    pub fn load(&'static self, bytes: &'static [u8]) -> Result<Assembly> {
        let parsed = Assembly::new(self, Image::parse(bytes), "(unnamed)", 0)?;
        let assembly = *self.assemblies.lock().entry(parsed.name().to_lowercase()).or_insert(parsed);
        if assembly != parsed && assembly.metadata().bytes() != bytes {
            return Err(TypeError::invalid(parsed, "another assembly of that name is already loaded"));
        }
        Ok(assembly)
    }

    /// Lifts [`crate::MAXIMUM_DEPTH`], for a running program, whose recursion ends by itself.
    pub fn allow_any_depth(&self) {
        self.allows_any_depth.store(true, Ordering::Relaxed);
    }

    pub fn corelib(&self) -> Assembly {
        *self.corelib
    }

    pub fn target(&self) -> Target {
        self.target
    }

    pub fn primitive(&self, primitive: Primitive) -> Ty {
        self.primitives[primitive as usize]
    }

    /// A type of the core library, named as for [`Assembly::find_type`].
    pub fn core_type(&self, name: &str) -> Result<Ty> {
        self.corelib().find_type(name)
    }
}
