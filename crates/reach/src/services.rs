//! The objects that a container or a web framework will probably make, for the types that code has handed to it.

use crate::expected::{DEEPEST_DATA, Guesses, instances_of_definitions};
use crate::{Item, Program, Set};
use kiln_import::Importer;
use kiln_ir::Members;
use kiln_types::{Method, Ty};

/// What is reached from these may hand over further types.
pub(crate) fn services(importer: &Importer, program: &Program, reflected: &Set<(Members, Ty)>) -> Vec<Item> {
    let having = |wanted| reflected.iter().filter(move |(members, _)| *members == wanted).map(|&(_, ty)| ty);
    let registered: Set<Ty> = having(Members::Constructors).collect();
    let mut guesses = Guesses::new(importer);
    for ty in having(Members::Methods).flat_map(|ty| std::iter::successors(Some(ty), |ty| ty.base().ok().flatten())) {
        ty.methods().iter().filter(|method| method.is_public()).for_each(|&method| guesses.add_method(method));
    }

    let injected = program.functions.keys().map(|id| id.method).filter(|method| method.is_constructor());
    let mut wanted: Set<Ty> = injected.flat_map(parameters).chain(program.described.iter().copied()).collect();
    wanted.retain(|ty| !ty.is_open() && ty.depth() <= DEEPEST_DATA);
    for ty in registered.iter().copied().chain(instances_of_definitions(&registered, &wanted)) {
        guesses.add_instance(ty);
        // All the services of one type come as an array.
        let lists = ty.methods_named(".ctor").into_iter().flat_map(parameters).filter(|ty| ty.is_array_interface());
        lists.filter(|list| !list.is_open()).for_each(|list| _ = guesses.add_object(list.arguments()[0].array()));
    }
    guesses.items
}

fn parameters(method: Method) -> impl Iterator<Item = Ty> {
    method.signature().into_iter().flat_map(|signature| signature.parameters.iter().copied())
}
