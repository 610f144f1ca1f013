//! The hardware intrinsics that interpreted code may call. The interpreter runs them as compiled functions.

use kiln_import::Importer;
use kiln_metadata::il::{self, Opcode, Operand};
use kiln_metadata::{Table, Token, rows};
use kiln_types::{Assembly, Context, Method, Ty};

/// Those that the core library calls, and those that the user's assemblies or any other with compiled code refer to.
pub(crate) fn named_intrinsics(importer: &Importer, program: &crate::Program) -> Vec<Method> {
    let (corelib, mut found) = (importer.universe().corelib(), crate::Set::default());
    let (classes, others): (Vec<Ty>, Vec<Ty>) = corelib.types().into_iter().partition(|&ty| is_instruction_set(ty));
    let declared: crate::Map<u32, Method> =
        classes.iter().flat_map(|ty| ty.methods()).map(|&method| (method.token(), method)).collect();
    for token in others.iter().flat_map(|ty| corelib.metadata().methods(Token(ty.token())).into_iter().flatten()) {
        let code = corelib.metadata().body(token).ok().flatten().and_then(|body| il::decode(body.code).ok());
        for call in code.unwrap_or_default().into_iter().filter(|instruction| instruction.opcode == Opcode::Call) {
            if let Operand::Token(callee) = call.operand {
                found.extend(declared.get(&callee));
            }
        }
    }
    let referred = |assembly: Assembly| {
        let names_one = move |row: &rows::MemberRef| {
            let parent =
                row.parent.is(Table::TypeRef).then(|| assembly.resolve_type(row.parent.0, Context::EMPTY).ok());
            parent.flatten().is_some_and(is_instruction_set)
        };
        let references = assembly.metadata().rows::<rows::MemberRef>().flatten().filter(move |(_, row)| names_one(row));
        references.filter_map(move |(token, _)| assembly.resolve_method(token.0, Context::EMPTY).ok())
    };
    let users = importer.settings().libraries.iter().copied().chain([importer.entry()]);
    let mut assemblies: crate::Set<Assembly> = users.chain(program.described.iter().map(|ty| ty.assembly())).collect();
    assemblies.extend(program.functions.keys().map(|id| id.method.assembly()));
    found.extend(assemblies.into_iter().flat_map(referred));
    found.into_iter().filter(|method: &Method| !method.is_open()).collect()
}

fn is_instruction_set(ty: Ty) -> bool {
    ty.declaring_type().unwrap_or(ty).namespace() == "System.Runtime.Intrinsics.X86"
}
