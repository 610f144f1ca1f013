//! The methods that a report is about.

use crate::Set;
use crate::search::Query;
use anyhow::Result;
use kiln_decompile::Decompiler;
use kiln_driver::{Job, Loaded};
use kiln_ir::{Function, FunctionId};
use kiln_types::{Assembly, Method, Ty};
use std::path::PathBuf;

/// Method definitions.
pub struct Subject {
    /// What the name matched. `None` stands for the whole of the program's assembly.
    pub(crate) named: Option<Vec<Method>>,
    /// With their state machines, lambdas and local functions.
    pub(crate) methods: Set<Method>,
}

impl Subject {
    /// Looks in the program and its libraries, and then in the class library.
    pub fn find(job: &Job, loaded: &Loaded, name: Option<&str>) -> Result<Self> {
        let Some(name) = name else {
            let methods = loaded.importer.entry().types().into_iter().flat_map(|ty| ty.methods().iter().copied());
            return Ok(Self { named: None, methods: methods.collect() });
        };
        let (query, mut types) = (Query::new(name), own_types(job, loaded));
        let mut named = query.methods(&types);
        // A bare name would match all over the class library.
        if named.is_empty() && name.contains(['.', ':']) {
            types.extend(library_types(job, loaded)?);
            named = query.methods(&types);
        }
        if named.is_empty() {
            return Err(query.unknown("method", &types));
        }
        let with_companions = |&method: &Method| {
            [method].into_iter().chain(decompiler(loaded, method.assembly()).companions(method).methods)
        };
        Ok(Self { methods: named.iter().flat_map(with_companions).collect(), named: Some(named) })
    }

    pub(crate) fn includes(&self, method: Method) -> bool {
        self.methods.contains(&method.definition())
    }

    /// The instantiations of the subject's methods whose code the function holds, or held until it folded away.
    pub(crate) fn inside(&self, id: FunctionId, function: &Function) -> Set<Method> {
        let calls = &function.inlined_calls;
        let positions = function.instructions().map(|value| function[value].position);
        let sources = positions.chain(calls.iter().map(|call| call.position)).flatten().map(|at| at.method);
        let methods: Set<Method> =
            [id.method].into_iter().chain(calls.iter().map(|call| call.callee.method)).chain(sources).collect();
        methods.into_iter().filter(|&method| self.includes(method)).collect()
    }
}

pub(crate) fn decompiler(loaded: &Loaded, assembly: Assembly) -> Decompiler<'_> {
    Decompiler::new(assembly, loaded.sources.pdb(assembly))
}

pub(crate) fn own_types(job: &Job, loaded: &Loaded) -> Vec<Ty> {
    loaded.importer.entry().types().into_iter().chain(types_in(&job.references, loaded)).collect()
}

pub(crate) fn library_types(job: &Job, loaded: &Loaded) -> Result<Vec<Ty>> {
    let framework = types_in(&kiln_toolchain::files_in(&job.dotnet.framework_dir, "dll")?, loaded);
    Ok(framework.into_iter().chain(loaded.importer.settings().overlay.types()).collect())
}

fn types_in(files: &[PathBuf], loaded: &Loaded) -> Vec<Ty> {
    let universe = loaded.importer.universe();
    let assemblies = files.iter().filter_map(|path| universe.assembly(path.file_stem()?.to_str()?).ok());
    assemblies.flat_map(Assembly::types).collect()
}
