//! The helpers that a web framework will probably call from the code that it makes for a program's handlers.
//!
//! A framework finds those once, in a static constructor: by name, or as part of an expression tree.

use crate::expected::Guesses;
use crate::{Item, Program};
use kiln_import::{Importer, instantiate_to_fit};
use kiln_metadata::il::{Instruction, Opcode, Operand};
use kiln_types::{Member, Method, Signature};

pub(crate) fn helpers(importer: &Importer, program: &Program, handlers: &[&Signature]) -> Vec<Item> {
    let mut guesses = Guesses::new(importer);
    let constructors = program.initializers.values().map(|id| id.method).filter(|_| !handlers.is_empty());
    for helper in constructors.filter(|method| method.assembly() != importer.universe().corelib()).flat_map(named_in) {
        let Ok(signature) = helper.signature() else { continue };
        if !helper.is_open() {
            guesses.add_call(helper);
            continue;
        }
        // A generic helper gives a handler its argument, or takes its result.
        for handler in handlers {
            let arguments = handler.parameters.iter().map(|&parameter| (signature.result, parameter));
            let results = signature.parameters.iter().map(|&parameter| (parameter, handler.result));
            let fitting = arguments.chain(results).filter(|(_, ty)| !ty.is_void());
            fitting
                .filter_map(|(pattern, ty)| instantiate_to_fit(helper, &[pattern], &[ty]))
                .for_each(|it| guesses.add_call(it));
        }
    }
    guesses.items
}

fn named_in(method: Method) -> Vec<Method> {
    let code = method.readable_instructions();
    let token_of =
        |instruction: Option<&Instruction>, opcode| match instruction.filter(|it| it.opcode == opcode)?.operand {
            Operand::Token(token) => Some(token),
            _ => None,
        };
    let named_at = |at: usize| {
        match method.assembly().resolve_token(token_of(code.get(at), Opcode::Ldtoken)?, method.context()).ok()? {
            // An expression tree names a generic method with stand-ins for its type arguments.
            Member::Method(named) if named.owner().arguments().is_empty() => Some(vec![named.definition()]),
            Member::Type(owner) if !owner.is_open() => {
                let name = method.assembly().user_string(token_of(code.get(at + 2), Opcode::Ldstr)?).ok()?;
                let name = String::from_utf16_lossy(&name);
                Some([owner.methods_named(&name), owner.methods_named(&format!("get_{name}"))].concat())
            }
            _ => None,
        }
    };
    (0..code.len()).filter_map(named_at).flatten().collect()
}
